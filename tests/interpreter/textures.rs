//! What the interpreter allows at the edges of sampling, and of what a pixel shader is told.

use dxspv::unstable::exec::{Case, Job, Output, Value, Vulkan, differences, predict};

/// The job of a pixel shader with `code`, after the case directives in `inputs`.
fn job(declarations: &str, code: &str, inputs: &str) -> Job {
    let listing = format!(
        "ps_5_0; dcl_constantbuffer cb0[1], immediateIndexed; dcl_output o0.xyzw; dcl_temps 1; \
         {declarations}; {code}; ret"
    );
    let listing = listing.replace("; ", "\n  ");
    let text = format!("dxspv case 1\nshader\n  {listing}\n{inputs}\nexpect rt0 = ...");
    Case::parse(&text).unwrap().runs.remove(0).job
}

fn target(job: &Job) -> Vec<Value> {
    predict(job, 10_000).unwrap().remove(&Output::Target(0)).unwrap()
}

fn floats<const N: usize>(numbers: [f32; N]) -> [Value; N] {
    numbers.map(|number| Value::Exact(number.to_bits()))
}

const TEXTURE: &str = "dcl_sampler s0, mode_default; \
                       dcl_resource_texture2d (float,float,float,float) t0";

#[test]
fn a_clamp_that_leaves_no_mip_reads_as_out_of_bounds() {
    let mips = "t0 texture2d float1 4x4 mips=3 = 0.25*16 0.5*4 0.75";
    let place = "null, l(0.4, 0.4, 0, 0), t0.xyzw, s0";
    let forms = [
        format!("sample_cl_s o0.xyzw, {place}, cb0[0].x"),
        format!("sample_b_cl_s o0.xyzw, {place}, l(1.0), cb0[0].x"),
        format!("sample_d_cl_s o0.xyzw, {place}, l(0, 0, 0, 0), l(0, 0, 0, 0), cb0[0].x"),
    ];
    // Past the last mip by any fraction (5.8.5), or past the sampler's clamp (5.9.4.5.4).
    for (sampler, clamp, red) in [
        ("", "2.0", 0.75),
        ("", "2.1", 0.0),
        ("", "inf", 0.0),
        ("max-lod=1", "1.0", 0.5),
        ("max-lod=1", "2.0", 0.0),
        ("min-lod=5", "1.0", 0.75),
        ("min-lod=-2 max-lod=-1", "0.0", 0.25),
    ] {
        for code in &forms {
            let job = job(TEXTURE, code, &format!("{mips}; s0 {sampler}; cb0 = {clamp}"));
            assert_eq!(target(&job), floats([red, 0.0, 0.0, 1.0]), "{code}: {sampler} {clamp}");
        }
    }
    // The clamp is about 2, and may be a little more.
    let unsure = format!("sqrt r0.x, l(4.0); sample_cl_s o0.xyzw, {place}, r0.x");
    assert_eq!(target(&job(TEXTURE, &unsure, mips))[0], Value::Between(0.0, 0.75));
    let compared = |reference: &str| {
        let code = format!("sample_c_cl_s o0.xyzw, {place}, l({reference}), l(3.0)");
        target(&job(&TEXTURE.replace("default", "comparison"), &code, mips))[0]
    };
    assert_eq!([compared("0.5"), compared("-0.5")], [Value::Exact(0), Value::Between(0.0, 1.0)]);
}

#[test]
fn a_mirrored_boundary_allows_either_texel_wherever_the_offset_leads() {
    for (u, offset, expected) in [
        // Texel 2, less 7, is the boundary between -6 and -5, which mirror to 5 and 4.
        (0.25, -7, Value::Between(4.0, 5.0)),
        (0.75, 4, Value::Between(5.0, 6.0)),
        (0.26, -7, floats([4.0])[0]),
        (0.25, 3, floats([5.0])[0]),
    ] {
        let code = format!(
            "sample_l_aoffimmi({offset},0,0) o0.xyzw, l({u}, 0.5, 0, 0), t0.xxxx, s0, l(0.0)"
        );
        let job = job(TEXTURE, &code, "t0 texture2d float1 8x1 = 0.0..8.0; s0 address=mirror");
        assert_eq!(target(&job)[0], expected, "{u} {offset}");
    }
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn offsets_agree_with_vulkan_in_every_address_mode() {
    let mut vulkan = Vulkan::validating().unwrap();
    // Each pixel moves on by a quarter of one of 8 texels, from -2 to 2.
    let plane = "target 128x1; plane v1 = (-2.015625 0.5 0 0) (0.03125 0 0 0)";
    let lookup = |(lane, offset)| {
        format!("sample_l_aoffimmi({offset},0,0) o0.{lane}, v1.xyxx, t0.xxxx, s0, l(0.0)")
    };
    let samples = [('x', -7), ('y', -1), ('z', 0), ('w', 5)].map(lookup).join("; ");
    let gather = "gather4_aoffimmi(-7,0,0) o0.xyzw, v1.xyxx, t0.xyzw, s0.x";
    let mut faults = String::new();
    for (code, filter) in [(&*samples, "point"), (&samples, "linear"), (gather, "point")] {
        for address in ["wrap", "mirror", "clamp", "border"] {
            // Lavapipe is inexact where it repeats other sizes than powers of two.
            for width in [8, if matches!(address, "wrap" | "mirror") { 4 } else { 6 }] {
                let state = format!(
                    "t0 texture2d float1 {width}x1 = 1.0..{}.0; s0 filter={filter} address={address}",
                    width + 1
                );
                let declarations = format!("{TEXTURE}; dcl_input_ps linear v1.xy");
                let job = job(&declarations, code, &format!("{plane}; {state}"));
                let prediction = predict(&job, 10_000).unwrap();
                let sharp = prediction[&Output::Target(0)].iter().filter(|it| it.is_sharp());
                assert!(sharp.count() >= 128 * 3, "{state}");
                if let Some(fault) = differences(&prediction, &vulkan.run(&job).unwrap()) {
                    faults += &format!("{code}\n{state}\n{fault}\n");
                }
            }
        }
    }
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn reciprocal_sizes_of_nothing_are_infinite() {
    let infinite = f32::INFINITY;
    // Only width, height and depth are inverted (22.4.14).
    for (dimension, expected) in [
        ("texture1darray", [infinite, 0.0, 0.0, 0.0]),
        ("texture2d", [infinite, infinite, 0.0, 0.0]),
        ("texture2dmsarray(4)", [infinite, infinite, 0.0, 0.0]),
        ("texturecube", [infinite, infinite, 0.0, 0.0]),
        ("texture3d", [infinite, infinite, infinite, 0.0]),
    ] {
        let declaration = format!("dcl_resource_{dimension} (float,float,float,float) t0");
        for inputs in ["", r#"options {"unbound": ["t0"]}"#] {
            let job = job(&declaration, "resinfo_rcpFloat o0.xyzw, l(0), t0.xyzw", inputs);
            assert_eq!(target(&job), floats(expected), "{dimension} {inputs}");
        }
    }
}

#[test]
fn only_a_position_that_is_declared_per_sample_leaves_the_centre() {
    let position = |mode: &str, other: &str| {
        let declarations = format!("dcl_input_ps_siv {mode} v0.xy, position; {other}");
        target(&job(&declarations, "mov o0.xyzw, v0.xyxy", "target 1x1 samples=4"))[..2].to_vec()
    };
    // Either of these makes the shader run for each sample (16.3).
    for other in ["dcl_input_ps_sgv constant v1.x, sampleIndex", "dcl_input_ps linear sample v1.x"]
    {
        assert_eq!(position("linear noperspective", other), floats([0.5, 0.5]));
        assert_eq!(position("linear noperspective sample", other), floats([0.375, 0.125]));
    }
}
