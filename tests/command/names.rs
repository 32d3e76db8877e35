//! Users' text stays text in every table, page, report and message.

#![cfg(unix)]

use serde_json::{Value, json};

use crate::sandbox::*;

const REVERSING: char = '\u{202e}';

#[track_caller]
fn assert_escaped(text: &str) {
    assert!(!text.contains([REVERSING, '\x1b']), "{text:?}");
    assert!(text.contains("\\u{202e}") || text.contains("\\u202e"), "{text:?}");
}

#[test]
fn no_cell_of_a_table_is_a_formula() {
    let sandbox = Sandbox::new();
    let names = ["\"=1\"", "+1", "-1", "=1+1", "@A1"];
    names.iter().for_each(|name| sandbox.write(name, shader(0)));
    let inputs = names.join(" ");
    sandbox.run(0, &format!("extract -o out -- {inputs}"));
    sandbox.run(0, &format!("check --no-validate --baseline base --bless -- {inputs}"));
    for (table, column) in [("out/sources.tsv", 2), ("base", 0)] {
        let table = sandbox.text(table);
        let cells = table.lines().skip(1).filter(|row| !row.starts_with('#'));
        let cells = cells.map(|row| row.split('\t').nth(column).unwrap());
        assert!(cells.eq(names.map(|name| format!("./{name}"))), "{table}");
    }
    let ended = sandbox.run(0, &format!("check --no-validate --baseline base --json -- {inputs}"));
    ended.counts(&[("shaders", 5), ("new", 0), ("missing", 0)]);
}

#[test]
fn a_baseline_of_the_first_release_has_such_names_as_they_are() {
    let sandbox = Sandbox::new();
    sandbox.write("in/=1+1", untranslatable());
    sandbox.write("in/a\u{202e}b", untranslatable());
    sandbox.write("base", "# dxspv baseline 1\n=1+1\trefused\t-\t-\na\u{202e}b\trefused\t-\t-\n");
    let ended = sandbox.run(0, "check in --no-validate --baseline base --json");
    ended.counts(&[("failed", 2), ("broken", 0), ("missing", 0)]);
}

#[test]
fn no_name_reverses_a_file_that_shows_it() {
    let sandbox = Sandbox::new();
    let name = "in/a\u{202e}b";
    sandbox.write(name, untranslatable());
    sandbox.run(0, "extract in -o found");
    let converted = sandbox.run(1, "convert in -o out --json");
    let flags = "--json --html page --junit junit --reduce-into short --baseline base --bless";
    let checked = sandbox.run(0, &format!("check in --no-validate {flags}"));
    for text in [converted.text(), &converted.stderr, checked.text(), &checked.stderr] {
        assert_escaped(text);
    }
    for file in
        ["found/sources.tsv", "out/manifest.json", "page", "junit", "short/reduced-1.asm", "base"]
    {
        assert_escaped(&sandbox.text(file));
    }
    let manifest: Value = serde_json::from_slice(&sandbox.read("out/manifest.json")).unwrap();
    let paths = json!([manifest["sources"][0]["path"], converted.json()["errors"][0]["path"]]);
    assert_eq!(paths, json!([name, name]));
}

#[test]
fn no_name_or_content_acts_on_the_terminal() {
    let sandbox = Sandbox::with_shaders(1);
    let odd = "\x1b[2J\u{202e}";
    sandbox.write(format!("{odd}/notes"), "");
    sandbox.write("typo.asm", format!("ps_5_0\n/* {odd} */ mvo{odd} r0, r1\n"));
    sandbox.write("host.json", format!("{{\"{REVERSING}\": 1}}"));
    sandbox.write("refusal.case", DRAWING_CASE.replace("target", odd));
    for (status, command) in [
        (1, "disasm @/absent"),
        (1, "disasm in/0.dxbc -o @"),
        (1, "translate @/notes -o @/notes"),
        (1, "asm typo.asm -o out"),
        (1, "reflect in/0.dxbc --options host.json"),
        (1, "merge @ -o out"),
        (1, "check @ --no-validate"),
        (1, "run @ --only interpreter"),
        (1, "run refusal.case --only interpreter"),
        (2, "disasm in/0.dxbc @"),
    ] {
        assert_escaped(&sandbox.run(status, &command.replace('@', odd)).stderr);
    }
}

#[test]
fn no_name_inside_a_shader_reverses_what_shows_it() {
    let sandbox = Sandbox::new();
    let table = "// Output signature:\n// NAME 0 xyzw 0 NONE float xyzw\n//\n";
    let code = "vs_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0)\nret";
    let mut container = dxspv::assemble(format!("{table}{code}")).unwrap();
    let at = container.windows(4).position(|bytes| bytes == b"NAME").unwrap();
    container[at..at + 4].copy_from_slice("N\u{202e}".as_bytes());
    sandbox.write("shader", container);
    for command in [
        "reflect shader",
        "reflect shader --json",
        "translate shader --names --emit spirv-text -o -",
        "check shader --names --no-validate --html -",
        "disasm shader",
    ] {
        let ended = sandbox.run(0, &format!("{command} --ignore-checksum"));
        assert!(!ended.text().contains(REVERSING), "{command}: {}", ended.text());
    }
}
