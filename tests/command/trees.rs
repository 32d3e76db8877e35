//! Modules under the names of their sources, and the commands for one shader on other files.

use dxspv::Options;

use crate::builders::*;
use crate::sandbox::*;

fn module_of(number: u32) -> Vec<u8> {
    module(&shader(number), &Options::new())
}

fn names(sandbox: &Sandbox, folder: &str) -> Vec<String> {
    sandbox.tree(folder).keys().map(|path| path.to_str().unwrap().replace('\\', "/")).collect()
}

fn hash(number: u32) -> String {
    blake3::hash(&shader(number)).to_hex()[..8].to_owned()
}

#[test]
fn a_tree_follows_files_entries_and_names() {
    let sandbox = Sandbox::new();
    sandbox.write("game/fx/blur.cso", shader(0));
    sandbox.write("game/fx/twin.cso", shader(1));
    sandbox.write("game/fx/Twin.dxbc", shader(2));
    sandbox.write("game/all.bin", [shader(3), shader(4), shader(3)].concat());
    sandbox.write("game/mod.zip", zip(&[("hud/text.cso", &shader(5))]));
    let object = unity_shader(2023, "Hidden/Blit", &[&shader(6), &shader(7)]);
    sandbox.write("game/a.assets", unity_file(22, false, &[(48, object)]));
    sandbox.run(0, "convert game --tree out");
    let expected = [
        "fx/blur".to_owned(),
        "fx/twin.cso".into(),
        "fx/Twin.dxbc".into(),
        format!("all.bin/ps-{}", hash(3)),
        format!("all.bin/ps-{}", hash(4)),
        "mod.zip/hud/text".into(),
        format!("a.assets/Hidden/Blit/ps-{}", hash(6)),
        format!("a.assets/Hidden/Blit/ps-{}", hash(7)),
    ];
    let expected = (0..).zip(expected).map(|(n, name)| ((name + ".spv").into(), module_of(n)));
    assert!(sandbox.tree("out") == expected.collect(), "{:?}", names(&sandbox, "out"));
    sandbox.run(0, "convert game -o cache --tree again");
    assert!(sandbox.tree("again") == sandbox.tree("out"));
}

#[test]
fn no_name_in_an_archive_leads_out_of_the_tree() {
    let sandbox = Sandbox::new();
    let long = "n".repeat(900);
    let hostile = [
        "../../up",
        "/root",
        "C:\\..\\win",
        "NUL.cso",
        ".git/x",
        "a.spv/b",
        "a",
        "e\u{1b}?",
        &long,
    ];
    let shaders: Vec<_> = (0..hostile.len() as u32).map(shader).collect();
    let entries: Vec<_> = hostile.into_iter().zip(shaders.iter().map(Vec::as_slice)).collect();
    sandbox.write("deep/in/m.zip", zip(&entries));
    sandbox.run(0, "convert deep/in --tree deep/out");
    let kept = ["C_/win", "_.git/x", "_NUL", "a", "a.spv_/b", "e__", &long[..200], "root", "up"];
    let kept = kept.map(|name| format!("deep/out/m.zip/{name}.spv"));
    assert_eq!(names(&sandbox, ""), [&["deep/in/m.zip".to_owned()][..], &kept].concat());
}

#[test]
fn a_tree_replaces_only_its_own_modules() {
    let sandbox = Sandbox::with_shaders(3);
    let mut strangers = module_of(9);
    strangers[10] = 8;
    sandbox.write("out/1.spv", &strangers);
    for command in ["convert in --tree out", "translate in/0.dxbc in/1.dxbc in/2.dxbc -o out"] {
        sandbox.write("out/0.spv", module_of(9));
        sandbox.run(1, command).says("out/1.spv: this file is not a module of dxspv's");
        assert!(
            sandbox.contents("out", "spv")
                == sorted([module_of(0), strangers.clone(), module_of(2)])
        );
    }
    sandbox.run(0, "convert in --tree in");
    sandbox.write("in/0.dxbc", shader(7));
    sandbox.run(0, "convert in --tree in --json").counts(&[("files", 3)]);
    assert_eq!(sandbox.read("in/0.spv"), module_of(7));
}

#[test]
fn translate_takes_many_files_and_a_failure_costs_only_itself() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a/x.cso", shader(0));
    sandbox.write("src/b/x.txt", listing(1));
    sandbox.write("src/bad.cso", untranslatable());
    sandbox.run(1, "translate src/a/x.cso src/bad.cso src/b/x.txt -o out").says("src/bad.cso: ");
    assert_eq!(names(&sandbox, "out"), ["a/x.spv", "b/x.spv"]);
    assert_eq!(sandbox.read("out/b/x.spv"), module_of(1));
    sandbox.run(0, "translate src/a/x.cso -o text/ --emit spirv-text");
    assert!(sandbox.text("text/x.spvasm").contains("OpEntryPoint Fragment"));
}

#[test]
fn the_commands_for_one_shader_take_any_file_that_holds_one() {
    let (sandbox, code) = (Sandbox::with_shaders(1), shader(0));
    let holders = [
        zip(&[("a", &code), ("copy", &code), ("notes", b"none")]),
        tar(&[("0-ps.txt", listing(0).as_bytes())]),
        [&[1, 2, 3][..], &code].concat(),
        container_of(b"FX10", &code),
        base64(&code).into(),
        unreal_archive(2, raw_lz4, &[&code]),
    ];
    for command in ["translate -o -", "disasm", "reflect --json"] {
        let expected = sandbox.run(0, &format!("{command} in/0.dxbc")).stdout;
        for holder in &holders {
            sandbox.write("file", holder);
            assert!(sandbox.run(0, &format!("{command} file")).stdout == expected);
        }
        for several in [[shader(0), shader(1)].concat(), zip(&[("a", &code), ("b", &shader(1))])] {
            sandbox.write("file", several);
            sandbox.run(1, &format!("{command} file")).says("`dxspv extract`");
        }
        sandbox.write("file", unreal_archive(2, oodle, &[&code]));
        sandbox
            .run(1, &format!("{command} file"))
            .says("file: in entry 0: it is compressed with Oodle");
    }
}

#[test]
fn a_pack_is_listed() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.run(0, "convert in -o out --pack a.pack");
    let (size, hash) = (module_of(0).len(), blake3::hash(&module_of(0)).to_hex());
    let row = format!("  ps_5_0   {size:8}  {}\n", &hash[..32]);
    assert!(sandbox.run(0, "list a.pack").text().ends_with(&row));
    let listed = finish(&mut sandbox.command("list - --json"), &sandbox.read("a.pack"), 0).json();
    assert_eq!(listed["modules"][0]["size"], size);
    sandbox.write("old.pack", include_bytes!("../stored/pack-1.bin"));
    assert!(sandbox.run(0, "list old.pack").text().starts_with("4 modules from dxspv 0.1.0"));
    sandbox.run(1, "list in/0.dxbc").says("in/0.dxbc: this is no dxspv pack");
}
