//! The inputs and options of a random program, as the directives of a case.

use dxspv::Stage;
use fastrand::Rng;

use crate::generator::{Interface, VECTORS};

fn list(count: u32, word: impl FnMut(u32) -> String) -> String {
    (0..count).map(word).collect::<Vec<_>>().join(" ")
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(0..choices.len())]
}

pub fn directives(interface: &Interface, seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let constants = list(4 * VECTORS, |at| match at / 4 % 2 {
        1 => format!("{:?}", rng.i32(-16..=4) as f32 / 4.0),
        _ if rng.u8(0..6) == 0 => rng.u32(..).to_string(),
        _ => rng.u32(0..4).to_string(),
    });
    let invocations = interface.invocations();
    let [words, more_words] =
        [invocations, VECTORS * invocations].map(|count| list(count, |_| rng.u32(..).to_string()));
    let mut lines = vec![format!("cb0 = {constants}"), format!("t0 = {words}")];
    if interface.stage == Stage::Compute {
        lines.push(format!("u0 = {more_words}"));
        lines.push(match seed % 4 {
            1 => r#"options {"without_features": ["shaderFloatControls2"]}"#.into(),
            2 => r#"options {"target": "vulkan1.1"}"#.into(),
            _ => "options".into(),
        });
        return lines.join("\n");
    }
    // Doubles, two that have exact reciprocals, and a bias for the level of detail.
    let doubles = list(4, |_| format!("{:?}d", f64::from(rng.i32(-40..=40)) / 8.0));
    lines.push(format!("cb1 = {doubles} 4.0d -0.5d {}", pick(&mut rng, &["-1.0", "1.0"])));
    if interface.has_uavs {
        lines.push(format!("u2 counter=3 = 7*{}", VECTORS * invocations));
        lines.push(format!("u3 buffer uint1 = 9*{invocations}"));
    }
    if interface.has_textures {
        lines.extend(textures(&mut rng));
    }
    lines.extend(match interface.stage {
        Stage::Vertex => vertices(invocations, &mut rng),
        _ => pixels(interface, &mut rng),
    });
    lines.push(format!("options {{{}}}", options(&mut rng)));
    lines.join("\n")
}

fn textures(rng: &mut Rng) -> Vec<String> {
    let mut address = |modes| pick(rng, modes);
    let all = ["wrap", "mirror", "clamp", "border"];
    let addresses = [address(&all), address(&["wrap", "clamp", "border"]), address(&all)];
    let bias = pick(rng, &["0", "0", "1", "-1"]);
    vec![
        // Texels count up, so each has a value of its own.
        "t1 texture2d float4 8x8 mips=4 = 1.0..341.0".into(),
        "t2 texture2darray float2 8x8 layers=2 mips=3 = 0.5..336.0".into(),
        "t3 texture1d float1 8 mips=4 = 2.25..17.0".into(),
        format!("t4 texture2d float1 8x8 mips=4 = {}", list(85, |_| eighths(rng))),
        "t5 texture3d float1 8x8x2 mips=2 = 3.0..147.0".into(),
        format!("s0 address={} bias={bias}", addresses[0]),
        format!("s1 address={} filter=linear", addresses[1]),
        format!("s2 address={} compare={}", addresses[2], pick(rng, &["less", "greater_equal"])),
        format!("s3 mip=linear bias={bias}"),
    ]
}

fn eighths(rng: &mut Rng) -> String {
    format!("{:?}", f32::from(rng.u8(0..=8)) / 8.0)
}

fn vertices(count: u32, rng: &mut Rng) -> Vec<String> {
    let mut lines = vec![format!("draw {count} first-vertex={}", rng.u8(0..3))];
    lines.push(format!("v1 = {}", list(4 * count, |_| rng.u32(0..40).to_string())));
    for register in 2..=4 {
        let floats = list(4 * count, |_| format!("{:?}", rng.i32(-24..=24) as f32 / 8.0));
        lines.push(format!("v{register} = {floats}"));
    }
    lines
}

fn pixels(interface: &Interface, rng: &mut Rng) -> Vec<String> {
    let Interface { target_size: [width, height], samples, .. } = interface;
    let mut lines = vec![
        format!("target {width}x{height} samples={samples}"),
        format!("cover w={}", pick(rng, &["1.0", "2.0"])),
        format!("plane v1 = {}", list(4, |_| rng.u32(0..40).to_string())),
    ];
    for register in 2..=4 {
        // At a pixel's centre this is no boundary between texels, and the level of detail is whole.
        let origin = list(4, |_| format!("{:?}", (2 * rng.i32(-32..32) + 1) as f32 / 64.0));
        let [x, y, z, w] = [(); 4].map(|()| {
            pick(rng, &["", "", "-"]).to_owned() + pick(rng, &["0.0625", "0.125", "0.25", "0.5"])
        });
        lines.push(format!("plane v{register} = ({origin}) ({x} 0 {z} 0) (0 {y} 0 {w})"));
    }
    lines
}

const SHIFTED: &str = r#""layout": {"shifted": {"s": 16, "t": 32, "u": 160, "counters": 224, "combined": 300}},
    "bindings": [{"source": "icb", "set": 0, "binding": 15}]"#;
/// Settings that must not change any value, each with the chance of one in so many.
const SETTINGS: [(u32, &str); 9] = [
    (3, r#""combined_samplers": true"#),
    (3, r#""raw_resources": "texel""#),
    (3, r#""raw_uavs": "texel""#),
    (3, r#""counters": "texel""#),
    (3, r#""push_constants": [{"register": "b0", "offset": 0, "size": 128}]"#),
    (3, r#""immediate_constants_buffer": 1"#),
    (5, SHIFTED),
    (5, r#""debug_names": true"#),
    (5, r#""point_size": true"#),
];
const FEATURES: [(u32, &str); 4] = [
    (2, r#""shaderDemoteToHelperInvocation""#),
    (2, r#""shaderFloatControls2""#),
    (3, r#""maintenance4""#),
    (3, r#""shaderStorageImageReadWithoutFormat""#),
];
const WORKAROUNDS: [(u32, &str); 3] = [
    (4, r#""zero-indexable-temps": true"#),
    (4, r#""strict-frc": true"#),
    (4, r#""relaxed-precision": true"#),
];

fn options(rng: &mut Rng) -> String {
    let target = pick(rng, &["1.0", "1.1", "1.2", "1.3", "1.3"]);
    let [settings, features, workarounds] = [&SETTINGS[..], &FEATURES, &WORKAROUNDS].map(|all| {
        let chosen = all.iter().filter(|(one_in, _)| rng.u32(0..*one_in) == 0);
        chosen.map(|(_, text)| format!("{text}, ")).collect::<String>()
    });
    format!(
        r#"{settings}"without_features": [{features}], "workarounds": {{{workarounds}}}, "target": "vulkan{target}""#
    )
}
