//! The baseline's format, and how shaders are found in it.

use crate::sandbox::*;

const CHECK: &str = "check in --no-validate --json --baseline base.txt";

fn bless(sandbox: &Sandbox) {
    sandbox.run(0, &format!("{CHECK} --bless"));
}

fn hash(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex()[..32].into()
}

#[test]
fn baselines_are_version_2_and_newer_ones_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("in/z/a b.pak", [vec![0; 16], shader(0)].concat());
    sandbox.write("in/# flags: x", untranslatable());
    sandbox.run(1, CHECK).says("base.txt").says("--bless");
    sandbox.run(0, &format!("{CHECK} --bless --ignore-checksum --target=vulkan1.3"));
    let (text, module) = (sandbox.text("base.txt"), module(&shader(0), &dxspv::Options::new()));
    let lines: Vec<_> = text.lines().filter(|line| !line.starts_with("# options: ")).collect();
    let expected = [
        "# dxspv baseline 2".into(),
        format!("# dxspv: {}", env!("CARGO_PKG_VERSION")),
        "# flags: --target vulkan1.3 --ignore-checksum".into(),
        format!("./# flags: x\trefused\t-\t-\t{}", hash(&untranslatable())),
        format!("z/a b.pak@0x10\tok\t{}\t{}\t{}", module.len(), hash(&module), hash(&shader(0))),
    ];
    assert_eq!(lines, expected);

    sandbox.write(
        "base.txt",
        format!("\u{feff}{}", text.replace('\n', " \r\n\r\n").replace('\t', "  ")),
    );
    sandbox.run(0, CHECK).counts(&[("moved", 0)]);
    sandbox.write("base.txt", text.replace("refused", "refuted"));
    sandbox.run(1, CHECK).says("base.txt:5:1");
    sandbox.write("base.txt", text.replace("baseline 2", "baseline 3"));
    sandbox.run(1, CHECK).says("version 3");
}

#[test]
#[cfg(unix)]
fn version_1_still_judges_by_name() {
    let sandbox = Sandbox::new();
    let module = module(&shader(0), &dxspv::Options::new());
    let record = format!("ok\t{}\t{}", module.len(), hash(&module));
    sandbox.write("base.txt", format!("# dxspv baseline 1\n#a\t{record}\nb\\c\t{record}\n"));
    ["in/#a", "in/b\\c"].iter().for_each(|name| sandbox.write(name, shader(0)));
    sandbox.run(0, CHECK).counts(&[("shaders", 2), ("new", 0), ("moved", 0)]);
    sandbox
        .run(1, &format!("{CHECK} --target vulkan1.0"))
        .counts(&[("changed", 2)])
        .says("version 1");
}

#[test]
fn a_shader_at_the_front_of_a_pack_is_the_only_new_one() {
    let sandbox = Sandbox::new();
    let pack =
        |numbers: &[u32]| numbers.iter().flat_map(|&number| shader(number)).collect::<Vec<_>>();
    sandbox.write("in/a.pak", pack(&[1, 2, 3, 2]));
    bless(&sandbox);
    sandbox.write("in/a.pak", pack(&[0, 1, 2, 3, 2]));
    sandbox.run(0, CHECK).counts(&[("new", 1), ("moved", 4), ("changed", 0), ("missing", 0)]);
    let ended = sandbox.run(1, &format!("{CHECK} --target vulkan1.0"));
    ended.counts(&[("new", 1), ("changed", 4), ("missing", 0)]);
    sandbox.write("in/a.pak", pack(&[2, 3, 1]));
    sandbox.run(1, CHECK).counts(&[("new", 0), ("changed", 0), ("missing", 1)]);
}

#[test]
fn other_options_are_named() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.write("host.json", "{}");
    sandbox.run(0, &format!("{CHECK} --bless --options host.json"));
    assert_eq!(sandbox.run(0, CHECK).json()["notes"], serde_json::json!([]));
    let ended = sandbox.run(1, &format!("{CHECK} --combined-samplers"));
    ended.says("made with `--options host.json`, and this run with `--combined-samplers`");
    sandbox.write("host.json", r#"{"target": "vulkan1.0"}"#);
    let version = format!("dxspv: {}", env!("CARGO_PKG_VERSION"));
    sandbox.write("base.txt", sandbox.text("base.txt").replace(&version, "dxspv: 0.0.9"));
    let ended = sandbox.run(1, &format!("{CHECK} --options host.json"));
    ended.says("a file or device that they name has changed").says("from dxspv 0.0.9");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_look_alike_stay_apart() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = Sandbox::new();
    let texts = ["a\tb", r"a\tb", "\u{e9}", "e\u{301}", r"\xff", "p@0x10", " c", "\" c\""];
    let names = texts.map(str::as_bytes).into_iter().chain([&b"\xff"[..]]);
    for (name, number) in names.zip(0..) {
        sandbox.write(
            std::path::Path::new("in").join(std::ffi::OsStr::from_bytes(name)),
            shader(number),
        );
    }
    sandbox.write("in/p", [vec![0; 16], shader(20)].concat());
    bless(&sandbox);
    let baseline = sandbox.text("base.txt");
    for name in [r"a\tb", r"a\\tb", "\u{e9}", r"e\u{301}", r"\xff", r"\\xff", "p@0x10 (2)"] {
        assert!(baseline.contains(&format!("\n{name}\tok")), "no {name} in {baseline}");
    }
    sandbox.run(0, CHECK).counts(&[("shaders", 10), ("new", 0), ("moved", 0)]);
    sandbox.write("in/a\tb", shader(21));
    sandbox.run(1, CHECK).counts(&[("changed", 1), ("new", 0), ("missing", 0)]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_is_the_same_as_macos_spells_it() {
    let sandbox = Sandbox::new();
    sandbox.write("in/caf\u{e9}", shader(0));
    bless(&sandbox);
    sandbox.remove("in/caf\u{e9}");
    sandbox.write("in/cafe\u{301}", shader(0));
    sandbox.run(0, CHECK);
    sandbox.write("in/cafe\u{301}", shader(1));
    sandbox.run(1, CHECK).counts(&[("changed", 1), ("new", 0), ("missing", 0)]);
}
