//! A mistake in a listing is reported with its line, its column and its cause.

use dxspv::{ErrorKind, assemble};
use fastrand::Rng;

use crate::generate::{STAGES, generate};
use crate::support::*;

/// The mistake is at the `^` in `marked`.
#[track_caller]
fn refused(marked: &str, message: &str) {
    refused_as(ErrorKind::Syntax, marked, message);
}

#[track_caller]
fn refused_as(kind: ErrorKind, marked: &str, message: &str) {
    let before = marked.split('^').next().unwrap();
    let listing = marked.replace('^', "");
    let error = assemble(&listing).expect_err(marked);
    let place = error.text_position().unwrap();
    let line = before.matches('\n').count();
    let column = before.rsplit('\n').next().unwrap().chars().count();
    assert_eq!((place.line(), place.column()), (line + 1, column + 1), "{marked}: {error}");
    assert_eq!(place.source_line(), listing.lines().nth(line).unwrap_or_default());
    assert_eq!(error.kind(), kind);
    assert!(error.message().contains(message), "{marked}: {error}");
}

#[test]
fn in_statements() {
    for (line, message) in [
        ("^frob r0.x", "unknown instruction `frob`"),
        ("iadd^_sat r0, r0, r0", "iadd takes no _sat"),
        ("add r0, r1^", "add takes 3 operands"),
        ("mov r0, r1^, r2", "mov takes 2 operands"),
        ("mov r0 ^r1", "expected `,`, found `r1`"),
        ("mov r0.^yx, r1", "a mask"),
        ("mov r0, r1.^xyzwx", "a swizzle"),
        ("mov ^-r0, r1", "only a source"),
        ("mov ^l(1), r1", "an immediate can't"),
        ("mov r0, ^q1", "a register or an immediate"),
        ("mov r0, ^cb0.x", "cb0[0]"),
        ("mov r0.^xxyz, r1", "a mask"),
        ("dmov r0, d^(1.0, 2.0, 3.0)", "one or two doubles"),
        ("add r0, r1^;", "add takes 3 operands"),
        ("undecipherable custom data ^0100003e", "not one block of custom data"),
        ("undecipherable custom data ^00001035 00000003", "not one block of custom data"),
        ("undecipherable custom data ^here", "hexadecimal"),
        ("dcl_sampler ^sharp (s0), mode_default", "RenderDoc's form"),
        ("dcl_constantbuffer ^Frame (cb1)[4], immediateIndexed", "RenderDoc's form"),
        ("mov r0, l(^4294967296)", "32 bits"),
        ("mov r0, l(^1e39)", "32 bits"),
        ("mov r0, |r1^", "expected `|`"),
        ("mov r0, r1 {^min8f}", "min16f"),
        ("mov r0, l^(1, 2, 3, 4, 5, 6)", "one or four values"),
        ("mov r0, ^/* r1", "this comment doesn't end"),
        ("/* é */ ret ^; ret", "the end of the line"),
        ("ld_aoffimmi(0,^8,0) r0, r1, t0", "-8 to 7"),
        ("fcall ^r0.x", "fcall fp0[0][0]"),
        ("dcl_resource^_texture4d (float) t0", "a dimension"),
        ("dcl_resource_texture2d (float) ^u0", "`t` and a number"),
        ("dcl_sampler s0, ^mode_fast", "mode_default, mode_comparison"),
        ("dcl_globalFlags refactoringAllowed |^", "refactoringAllowed"),
        ("dcl_input_ps ^constant centroid v0", "interpolation"),
        ("dcl_immediateConstantBuffer { {1, 2, 3, 4},\n ^{1, 2} }", "four values"),
        ("printf ^\"open", "doesn't end"),
        ("#^include \"a\"", "only directive"),
        ("^vs_5_0", "a second shader"),
        ("^// @tokens 0x7ff", "unknown opcode"),
        ("nop // ^@tokens 0x0100003e", "delete them"),
    ] {
        refused(&format!("// A comment.\nps_5_0\r\n\n{line}\nret\n"), message);
    }
}

#[test]
fn before_the_code() {
    refused("^", "expected a version");
    refused("\n^mov r0, r1\nps_4_0", "expected a version");
    refused("ps_2_0\n^/* mov oC0, c0\nps_4_0", "this comment doesn't end");
    refused_as(
        ErrorKind::LegacyBytecode,
        "^ps_3_0\nmov oC0, c0\n",
        "ps_3_0 is not of Shader Model 4.0 to 5.1",
    );
    refused_as(ErrorKind::Dxil, "^cs_6_0", "cs_6_0 is not");
    refused(
        "^Shader hash 01234567-89abcdef-01234567-89abcdef\n\nps_5_0\n  0: ret",
        "RenderDoc's form",
    );
    refused("^<body bgcolor=\"#000000\"><pre>\nps_5_0", "this is HTML");
    let hlsl =
        "// Edited.\n^void main(out float4 o0 : SV_Target) { o0 = 1; }\n/*~~\nps_5_0\nret\n~~*/";
    refused_as(ErrorKind::HlslSource, hlsl, "this is HLSL source");
    refused("^Notes\n// cbuffer b { float4 c; } (old)\nps_5_0\nret", "expected a version");
    refused("ps_5_1\ndcl_sampler s0^, mode_default", "a range of registers");
    refused("ps_5_1\nbufinfo r0, ^t0", "t0[0] in Shader Model 5.1");
    refused("// Input signature:\n// A 0 xy 0 NONE ^half xy\nvs_4_0", "one of float, uint");
}

#[test]
fn damaged_listings_are_refused_with_a_place_or_round_trip() {
    let pieces = [
        "",
        "\n",
        "(",
        ")",
        "[",
        "]",
        "{",
        "}",
        "|",
        "-",
        ",",
        ".",
        "_",
        "\"",
        "é",
        "//",
        "/*",
        "99999999999",
        "@",
    ];
    let (mut refused, mut taken) = (0, 0);
    for seed in seeds(0..30) {
        let mut rng = Rng::with_seed(seed);
        let listing = generate(STAGES[seed as usize % 6], seed).listing;
        let lines: Vec<_> = listing.lines().collect();
        let version = lines.iter().position(|line| !line.starts_with("//")).unwrap();
        for (number, line) in lines.iter().enumerate() {
            let start = rng.usize(..=line.len());
            let end = line.len().min(start + rng.usize(..3));
            let line = [&line[..start], rng.choice(pieces).unwrap(), &line[end..]].concat();
            let text = match number < version {
                true => format!("// Input signature:\n{line}\n{}", lines[version]),
                false => format!("{}\n{line}", lines[version]),
            };
            match assemble(&text) {
                Ok(dxbc) => taken += round_trip(&dxbc).map(|_| 1).expect(&text),
                Err(error) => refused += error.text_position().map(|_| 1).expect(&text),
            }
        }
    }
    assert!(refused > taken && taken > 0, "{refused} refused, {taken} taken");
}
