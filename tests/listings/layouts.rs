//! Constant buffer layouts and statistics: in the chunks, in listings and in modules.

use std::fs;

use dxspv::unstable::{Container, spirv_text, write_container};
use dxspv::{
    ConstantBufferKind, ErrorKind, MemberClass, Options, Register, Shader, Statistic, disassemble,
    translate,
};

use crate::common::outside_shaders;
use crate::support::*;

/// In the form that fxc prints, with offsets by HLSL's packing rules.
const LAYOUTS: &str = include_str!("../../corpus/listings/layouts.asm");

/// The lines of the buffer definitions, without the spaces at their ends.
fn definitions(listing: &str) -> Vec<&str> {
    let lines = listing.lines().map(str::trim_end);
    let lines = lines.skip_while(|line| *line != "// Buffer Definitions:");
    let is_within = |line: &&str| line.starts_with("//") && !line.ends_with("Bindings:");
    let mut lines: Vec<_> = lines.take_while(is_within).collect();
    lines.truncate(lines.iter().rposition(|line| *line == "// }").map_or(0, |last| last + 1));
    lines
}

/// A shader with this chunk too.
fn with_chunk(tag: &[u8; 4], data: &[u8]) -> Vec<u8> {
    let code = assembled("vs_4_0\nret");
    let container = Container::parse(&code).unwrap();
    let chunks = container.chunks().map(|chunk| (chunk.tag, chunk.data));
    write_container(&chunks.chain([(*tag, data)]).collect::<Vec<_>>())
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// An `RDEF` chunk of Shader Model 4. Buffer `b` has the variable `v`, whose type is at byte 80.
fn chunk_with_type(types: &[u32]) -> Vec<u8> {
    let (header, names) = ([1, 32, 0, 0, 0xfffe_0400, 0, 0], u32::from_le_bytes(*b"b\0v\0"));
    let (buffer, variable) = ([28, 1, 56, 112, 0, 0], [30, 16, 92, 2, 80, 0]);
    bytes(&[&header[..], &[names], &buffer, &variable, types].concat())
}

#[test]
fn a_chunk_gives_the_fields_of_d3dreflect() {
    // row_major float3x3 v[2]
    let shader = decoded(&with_chunk(b"RDEF", &chunk_with_type(&[0x3_0002, 0x3_0003, 2, 0])));
    let [buffer] = &shader.constant_buffers().unwrap()[..] else { panic!() };
    assert_eq!(
        (buffer.name(), buffer.kind(), buffer.size()),
        ("b", ConstantBufferKind::Constants, 112)
    );
    let [it] = buffer.members() else { panic!() };
    assert_eq!((it.name(), it.offset(), it.size(), it.is_used()), ("v", 16, Some(92), true));
    assert_eq!((it.class(), it.base_type()), (MemberClass::RowMajorMatrix, 3));
    assert_eq!((it.rows(), it.columns(), it.elements()), (3, 3, 2));
    let line = "//   row_major float3x3 v[2];           // Offset:   16 Size:    92\n";
    assert!(disassemble(&shader).contains(line));
}

#[test]
fn a_listing_keeps_its_layouts() {
    let shader = decoded(&assembled(LAYOUTS));
    assert_eq!(definitions(&disassemble(&shader)), definitions(LAYOUTS));
    let buffers = shader.constant_buffers().unwrap();
    let places: Vec<_> = buffers.iter().map(|it| (it.size(), it.register())).collect();
    let register = |name: &str| name.parse::<Register>().ok();
    assert_eq!(places, [(176, register("b1")), (12, register("t0"))]);
    let lights = &buffers[0].members()[3];
    assert_eq!(lights.type_name().to_string(), "Light");
    // Within a structure, an offset counts from that structure.
    assert_eq!(lights.members()[1].offset(), 16);
    assert_eq!(buffers[0].members()[2].default_value(), 0.5f32.to_le_bytes());
}

#[test]
fn a_buffer_with_an_unknown_line_is_left_out() {
    let shader = decoded(&assembled(&LAYOUTS.replace("float4x4 world;", "what is this")));
    let names: Vec<_> =
        shader.constant_buffers().unwrap().iter().map(|it| it.name().to_owned()).collect();
    assert_eq!(names, ["particles"]);
}

#[test]
fn loads_are_named_after_their_members_only_on_request() {
    let names = |options: &Options| {
        let translation = translate(&assembled(LAYOUTS), options).unwrap();
        let text = spirv_text(translation.words()).unwrap();
        let names = text.lines().filter(|line| line.starts_with("OpName"));
        names.filter_map(|line| Some(line.split('"').nth(1)?.to_owned())).collect::<Vec<_>>()
    };
    let found = names(&Options::new().with_debug_names(true));
    for name in ["world[2]", "eye,scale", "lights[1].color", "lights.direction"] {
        assert_eq!(found.iter().filter(|it| *it == name).count(), 1, "{name} in {found:?}");
    }
    assert!(names(&Options::new()).is_empty());

    let other = decoded(&assembled(&LAYOUTS.replace("world;", "other;")));
    let options = Options::new().with_debug_names(true);
    assert_ne!(other.cache_key(&options), decoded(&assembled(LAYOUTS)).cache_key(&options));
}

#[test]
fn damaged_or_endless_layouts_are_an_error_that_spares_the_shader() {
    let structure = |members: u32, table| [5, 0x1_0001, members << 16, table];
    let cycle = [&structure(1, 96)[..], &[30, 80, 0]].concat();
    // Each of 30 structures has two members of the next.
    let doubling = (0..30).flat_map(|level| {
        let (at, next) = (80 + 40 * level, 120 + 40 * level);
        [&structure(2, at + 16)[..], &[30, next, 0, 30, next, 0]].concat()
    });
    let doubling: Vec<_> = doubling.chain([0x3_0000, 0x1_0001, 0, 0]).collect();
    for (types, kind) in [
        (&[][..], ErrorKind::Malformed),
        (&cycle, ErrorKind::LimitExceeded),
        (&doubling, ErrorKind::LimitExceeded),
    ] {
        let dxbc = with_chunk(b"RDEF", &chunk_with_type(types));
        assert_eq!(decoded(&dxbc).constant_buffers().unwrap_err().kind(), kind);
        assert!(round_trip(&dxbc).unwrap().0.contains("// No buffer definitions: "));
        translate(&dxbc, &Options::new().with_debug_names(true)).unwrap();
    }
}

#[test]
fn statistics_are_those_that_the_chunk_has() {
    let counts = |words: u32| decoded(&with_chunk(b"STAT", &bytes(&Vec::from_iter(7..7 + words))));
    let older: Vec<_> = counts(29).statistics().collect();
    assert_eq!(older[0], (Statistic::Instructions, 7));
    assert_eq!(older.last(), Some(&(Statistic::ConversionInstructions, 7 + 21)));
    assert_eq!(counts(37).statistics().last(), Some((Statistic::TextureStoreInstructions, 7 + 36)));
    assert!(disassemble(&counts(29)).ends_with("\n// Approximately 7 instruction slots used\n"));
    assert_eq!(decoded(&assembled(LAYOUTS)).statistics().count(), 0);
}

/// Printing the code would take most of the time.
fn without_code(dxbc: &[u8]) -> Shader {
    let (container, empty) = (Container::parse(dxbc).unwrap(), assembled("vs_5_0\nret"));
    let code = Container::parse(&empty).and_then(|it| it.code()).unwrap();
    let chunks = [b"RDEF", b"STAT"].into_iter().filter_map(|tag| container.chunk(tag));
    decoded(&write_container(&Vec::from_iter(chunks.chain([code]).map(|it| (it.tag, it.data)))))
}

#[test]
#[ignore = "needs DXSPV_CORPUS"]
fn outside_layouts_and_statistics_agree_with_fxc() {
    let (mut with_layouts, mut with_counts, mut failures) = (0, 0, Vec::new());
    for path in outside_shaders() {
        let Ok(theirs) = fs::read(path.with_extension("asm")) else { continue };
        let (theirs, dxbc) = (String::from_utf8_lossy(&theirs), fs::read(&path).unwrap());
        let shader = decoded(&dxbc);
        let mut fail = |how: String| failures.push(format!("{}: {how}", path.display()));
        let ours = disassemble(&without_code(&dxbc));
        // A header's listing may be of the shader before its reflection data was stripped.
        if shader.statistics().next().is_some() {
            with_counts += 1;
            let line = ours.lines().last().unwrap();
            if !theirs.contains(line) {
                fail(format!("fxc's listing lacks `{line}`"));
            }
        }
        let (ours, expected) = (definitions(&ours), definitions(&theirs));
        with_layouts += usize::from(!expected.is_empty());
        if ours != expected {
            let difference = ours.iter().zip(&expected).find(|(a, b)| a != b);
            fail(format!("{} and {} lines, {difference:#?}", ours.len(), expected.len()));
        } else if !expected.is_empty() {
            let (major, minor) = shader.program().shader_model();
            let comment = format!("{}\nvs_{major}_{minor}\nret", expected.join("\n"));
            let copy = decoded(&assembled(&comment));
            let sizes = |shader: &Shader| {
                Vec::from_iter(shader.constant_buffers().unwrap().iter().map(|it| it.size()))
            };
            if definitions(&disassemble(&copy)) != expected || sizes(&copy) != sizes(&shader) {
                fail("fxc's definitions assemble to other layouts".into());
            }
        }
    }
    println!("{with_layouts} listings with buffer definitions, {with_counts} with statistics");
    report(&failures);
}
