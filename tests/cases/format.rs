//! The text format: what it means, and what it refuses.

use dxspv::unstable::exec::{self, Case, Judgement, Outcome, Output};
use dxspv::{ErrorKind, Register};

/// Users keep cases, so this must parse and pass in every later version.
const VERSION_1: &str = include_str!("../stored/case-1.case");

const HEAD: &str = "dxspv case 1\nshader\n  cs_5_0\n  dcl_thread_group 1, 1, 1\n  ret\n";

fn parse(directives: &str) -> Result<Case, dxspv::Error> {
    Case::parse(&format!("{HEAD}{directives}"))
}

fn u0() -> Register {
    "u0".parse().unwrap()
}

#[test]
fn version_1_keeps_its_meaning() {
    for text in [VERSION_1.to_owned(), VERSION_1.replace('\n', "\r\n")] {
        let case = Case::parse(&text).unwrap();
        assert_eq!(case.runs.iter().map(|run| run.line).collect::<Vec<_>>(), [14, 16]);
        assert_eq!(case.listings[0].options.target(), dxspv::Target::Vulkan1_1);
        for run in &case.runs {
            assert_eq!(run.judge(&exec::interpret(&run.job)), Judgement::Passed);
        }
    }
}

#[test]
fn a_newer_version_is_refused() {
    let error = Case::parse(&VERSION_1.replace("case 1", "case 2")).unwrap_err();
    assert_eq!(error.message(), "this dxspv reads cases of version 1, not 2");
}

#[test]
fn values_expand() {
    let case = parse("u0 = (1, (-1)*2)*2 0xfd 1.0d -0.0 1e0 2..4 0.5..2.0\nexpect u0 = ...");
    let expected = [1, !0, !0, 1, !0, !0, 0xfd, 0, 0x3ff0_0000, 1 << 31, 0x3f80_0000, 2, 3];
    let expected = [&expected[..], &[0x3f00_0000, 0x3fc0_0000]].concat();
    assert_eq!(case.unwrap().runs[0].job.buffer(u0()).unwrap().words, expected);
}

#[test]
fn expectations_tell_right_from_wrong() {
    let float = f32::to_bits;
    let rows: &[(&str, &[u32], &[u32])] = &[
        ("= 1 2", &[1, 2], &[1, 3]),
        ("= 1 2", &[1, 2], &[1, 2, 0]),
        ("= 1 _ ...", &[1, 9, 9], &[1]),
        ("= 0.0", &[0], &[1 << 31]),
        ("= nan", &[0xffc0_0001], &[0x7f80_0000]),
        ("= 1.0~0.1", &[float(1.05)], &[float(1.2)]),
        ("= 1.0~0.1", &[float(0.95)], &[float(f32::NAN)]),
        ("within=0.5 = 1.0 2", &[float(1.4), 2], &[float(1.4), 3]),
        ("= 1|2", &[2], &[3]),
        ("unordered=2 = 1 2 3 4", &[3, 4, 1, 2], &[2, 1, 3, 4]),
        ("unordered=1 = _ 1", &[1, 5], &[1, 5, 5]),
        ("distinct=1 = 1 2", &[2, 1, 2], &[1, 1]),
        ("distinct=1 = 1 2", &[1, 2], &[1, 2, 3]),
    ];
    for (text, right, wrong) in rows {
        let case = parse(&format!("expect u0 {text}")).unwrap();
        let passes = |words: &[u32]| {
            let outcome = Outcome::from([(Output::Uav(u0()), words.to_vec())]);
            case.runs[0].judge(&Ok(outcome)) == Judgement::Passed
        };
        assert!(passes(right) && !passes(wrong), "{text}");
        assert_ne!(case.runs[0].judge(&Ok(Outcome::new())), Judgement::Passed, "{text}");
    }
}

#[test]
fn mistakes_have_a_place() {
    for (text, line, column, message) in [
        ("u0 = 1 2x", 6, 8, "is no value"),
        ("u0 = 1; bogus 3", 6, 9, "is no directive"),
        ("u0 = (1\n  2", 6, 6, "no `)`"),
        ("u0 = 0*99999999999", 6, 7, "at most"),
        ("u0 = _", 6, 6, "an input can't have"),
        ("s0 filter=cubic", 6, 11, "is none of point, linear"),
        ("s0 colour=red", 6, 4, "has no meaning"),
        ("t0 texture2d float1 2x2 = 0", 6, 1, "it takes 4 words, not 1"),
        ("t0 texture2d float1 2x2 mips=9 = 0", 6, 21, "that many mips"),
        ("t0 texture3d float4 99999x99999x99999 = 0", 6, 21, "too large"),
        ("shader\n  ps_5_0\n  frobnicate", 8, 3, "frobnicate"),
        ("options {\n  \"target\": 5}", 7, 13, ""),
        ("reset\nexpect u0 = 1", 7, 1, "there is none"),
        ("expect t0 = 1", 6, 8, "an output is"),
        ("u0 = 1", 6, 7, "must end with"),
    ] {
        let error = parse(text).unwrap_err();
        let place = error.text_position().map(|it| (it.line(), it.column()));
        assert_eq!((error.kind(), place), (ErrorKind::Syntax, Some((line, column))), "{text}");
        assert!(error.message().contains(message), "{text}: {error}");
    }
}

#[test]
fn damaged_cases_never_panic() {
    for (at, _) in VERSION_1.char_indices() {
        for inserted in ["é", "\n", ";", "*", " = "] {
            let text = [&VERSION_1[..at], inserted, &VERSION_1[at + 1..]].concat();
            if let Err(error) = Case::parse(&text) {
                assert!(error.text_position().is_some(), "{text}: {error}");
            }
        }
    }
}
