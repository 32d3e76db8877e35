//! Converting folders: the manifest, reruns, shards, and what can go wrong on the way.

use std::time::Duration;

use dxspv::{Options, Target};
use serde_json::{Value, json};

use crate::sandbox::*;

fn sources(sandbox: &Sandbox) -> Vec<Value> {
    let manifest: Value = serde_json::from_slice(&sandbox.read("out/manifest.json")).unwrap();
    manifest["sources"].as_array().unwrap().clone()
}

fn output_of(source: &Value, key: &str) -> String {
    format!("out/{}", source[key].as_str().unwrap())
}

fn checksum(container: &[u8]) -> String {
    container[4..20].iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn the_manifest_leads_from_each_source_to_its_module_or_error() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.write("in/a.pak", [vec![0; 3], shader(1), shader(0)].concat());
    sandbox.write("in/bad.dxbc", untranslatable());
    let ended = sandbox.run(1, "convert in -o out --json");
    ended.says("in/bad.dxbc").counts(&[("shaders", 4), ("modules", 2), ("failed", 1)]);
    assert_eq!(sandbox.contents("out", "spv").len(), 2);

    let sources = sources(&sandbox);
    let expected = [("in/0.dxbc", 0, 0), ("in/a.pak", 3, 1), ("in/a.pak", 3 + shader(1).len(), 0)];
    for (source, (path, offset, number)) in sources.iter().zip(expected) {
        let place = json!([source["path"], source["offset"], source["checksum"]]);
        assert_eq!(place, json!([path, offset, checksum(&shader(number))]));
        let translation = dxspv::translate(&shader(number), &Options::new()).unwrap();
        assert_eq!(sandbox.read(&output_of(source, "module")), translation.to_bytes());
        let [stored, fresh] =
            [sandbox.text(&output_of(source, "reflection")), translation.reflection().to_json()]
                .map(|text| serde_json::from_str::<Value>(&text).unwrap());
        assert_eq!(stored, fresh);
    }
    assert!(sources[3]["error"].as_str().unwrap().contains("t9"));
    assert_eq!(sources[3]["module"], Value::Null);
}

#[test]
fn a_long_manifest_has_each_source_once_and_in_order() {
    let (sandbox, shader) = (Sandbox::with_shaders(0), shader(0));
    sandbox.write("in/many.pak", shader.repeat(5000));
    sandbox.run(0, "convert in -o out --json").counts(&[("shaders", 5000), ("translated", 1)]);
    let offsets: Vec<_> = sources(&sandbox).iter().map(|source| source["offset"].clone()).collect();
    assert_eq!(offsets, (0..5000).map(|index| index * shader.len()).collect::<Vec<_>>());
}

#[test]
fn a_shared_checksum_doesnt_make_two_shaders_one() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.write("in/forged.dxbc", [&shader(0)[..20], &shader(3)[20..]].concat());
    sandbox.run(0, "convert in -o out --ignore-checksum");
    let expected = sorted([0, 3].map(|number| module(&shader(number), &Options::new())));
    assert_eq!(sandbox.contents("out", "spv"), expected);
    sandbox.run(1, "convert in -o out").says("in/forged.dxbc").says("--ignore-checksum");
}

#[test]
fn a_rerun_translates_only_what_changed() {
    let sandbox = Sandbox::with_shaders(4);
    sandbox.write("in/bad.dxbc", untranslatable());
    let translated = |flags: &str, count| {
        sandbox
            .run(1, &format!("convert in -o out --json {flags}"))
            .counts(&[("translated", count)]);
    };
    translated("", 5);
    let first = sandbox.tree("out");
    translated("", 0);

    let sources = sources(&sandbox);
    sandbox.remove(&output_of(&sources[0], "module"));
    sandbox.write(output_of(&sources[1], "module"), "");
    sandbox.write(output_of(&sources[2], "reflection"), "{");
    translated("", 3);
    assert_eq!(sandbox.tree("out"), first);
    sandbox.write("out/manifest.json", "{\"version\":1,\"transl");
    translated("", 5);
    assert_eq!(sandbox.tree("out"), first);

    sandbox.write("in/0.dxbc", shader(10));
    translated("", 1);
    translated("--names", 5);
    let manifest = sandbox.text("out/manifest.json");
    sandbox.write("out/manifest.json", manifest.replace("\"translator\":\"", "\"translator\":\"0"));
    translated("--names", 5);
}

#[test]
fn prune_removes_unneeded_outputs_and_nothing_else() {
    let sandbox = Sandbox::with_shaders(3);
    sandbox.run(0, "convert in -o out");
    let module = output_of(&sources(&sandbox)[0], "module");
    let beside = format!("{}/mine.spv", &module["out/".len()..module.rfind('/').unwrap()]);
    let foreign = ["mine.spv", "modules/notes.txt", "manifest-old.json", &beside];
    sandbox.remove("in/0.dxbc");
    for folder in ["out", "fresh"] {
        foreign.iter().for_each(|name| sandbox.write(format!("{folder}/{name}"), "mine"));
        sandbox.run(0, &format!("convert in -o {folder}"));
    }
    assert!(sandbox.path(&module).exists());
    sandbox.run(1, "convert typo -o out --prune").says("typo");
    sandbox.run(0, "convert in -o out --prune --json").counts(&[("pruned", 2)]);
    assert_eq!(sandbox.tree("out"), sandbox.tree("fresh"));
}

#[test]
fn an_override_reaches_one_shader() {
    let sandbox = Sandbox::with_shaders(3);
    sandbox.run(0, "convert in -o out --names");
    sandbox.write("old.json", r#"{"target": "vulkan1.0"}"#);
    sandbox.write(format!("fixes/{}.json", checksum(&shader(2))), r#"{"target": "vulkan1.1"}"#);
    let flags = format!("--override {}=old.json --overrides fixes", checksum(&shader(1)));
    let ended = sandbox.run(0, &format!("convert in -o out --names --prune --json {flags}"));
    ended.counts(&[("translated", 2)]);
    let targets = [Target::Vulkan1_3, Target::Vulkan1_0, Target::Vulkan1_1].into_iter().zip(0..);
    let modules = targets.map(|(target, number)| {
        module(&shader(number), &Options::new().with_debug_names(true).with_target(target))
    });
    assert_eq!(sandbox.contents("out", "spv"), sorted(modules));
    let unknown = format!("convert in -o out --override {:032}=old.json", 0);
    sandbox.run(0, &unknown).says("no shader has the checksum");
    sandbox.run(0, "convert in -o out --overrides in").says("in: it holds no CHECKSUM.json");
}

#[test]
fn threads_and_concurrent_runs_leave_no_trace() {
    let sandbox = Sandbox::with_shaders(100);
    sandbox.write("in/all.pak", (50..150).flat_map(shader).collect::<Vec<_>>());
    sandbox.run(0, "convert in -o one -j 1 --pack one/pack");
    let runs = [8, 3].map(|threads| {
        sandbox
            .command(&format!("convert in -o many -j {threads} --pack many/pack"))
            .spawn()
            .unwrap()
    });
    for run in runs {
        assert!(run.wait_with_output().unwrap().status.success());
    }
    assert_eq!(sandbox.contents("one", "spv").len(), 150);
    assert_eq!(sandbox.tree("many"), sandbox.tree("one"));
}

#[test]
fn merged_shards_equal_one_run() {
    let sandbox = Sandbox::with_shaders(30);
    sandbox.write("in/again.pak", [shader(1), shader(2)].concat());
    sandbox.write("in/notes.txt", "no shader");
    sandbox.run(0, "convert in -o whole --pack whole/pack");
    let mut translated = 0;
    for part in 1..=3 {
        let ended = sandbox.run(0, &format!("convert in -o {part} --shard {part}/3 --json"));
        translated += ended.json()["translated"].as_u64().unwrap();
        sandbox.run(0, &format!("convert in -o shared --shard {part}/3 --prune"));
    }
    assert_eq!(translated, 30);
    sandbox.run(1, "merge 1 3 -o merged").says("shard 2/3");
    sandbox.run(0, "convert in -o named --shard 2/3 --names");
    sandbox.run(1, "merge 1 named 3 -o merged").says("options");
    sandbox.run(0, "merge 3 1 2 -o merged --pack merged/pack");
    assert_eq!(sandbox.tree("merged"), sandbox.tree("whole"));
    sandbox.run(0, "merge shared -o shared --prune --pack shared/pack");
    assert_eq!(sandbox.tree("shared"), sandbox.tree("whole"));
}

#[test]
fn a_killed_run_is_finished_by_the_next() {
    let sandbox = Sandbox::with_shaders(200);
    sandbox.run(0, "convert in - -o calm");
    // Its standard input stays open, so it can't finish before the kill.
    let mut run = sandbox.command("convert in - -o out -j 2").spawn().unwrap();
    while sandbox.contents("out", "spv").len() < 10 {
        assert!(run.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(1));
    }
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(!sandbox.path("out/manifest.json").exists());
    assert_only_whole_files(&sandbox);

    sandbox.write("out/modules/00/.dxspv-unfinished-abc", "half");
    sandbox.run(0, "convert in - -o out");
    assert_eq!(sandbox.tree("out"), sandbox.tree("calm"));
}

/// Each file under a final name in `out` is as in `calm`.
fn assert_only_whole_files(sandbox: &Sandbox) {
    let calm = sandbox.tree("calm");
    for (path, bytes) in sandbox.tree("out") {
        let is_unfinished = path.to_str().unwrap().contains(".dxspv-unfinished-");
        assert!(is_unfinished || calm[&path] == bytes, "{}", path.display());
    }
}

#[test]
#[cfg(unix)]
fn a_full_disk_leaves_no_truncated_file() {
    let sandbox = Sandbox::with_shaders(40);
    sandbox.run(0, "convert in -o calm");
    // The first limit stops the modules halfway, and the second the manifest.
    for blocks in [1, 8] {
        let script = format!("ulimit -f {blocks}; exec \"$0\" convert in -o out");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_dxspv")]).current_dir(sandbox.path(""));
        assert_eq!(shell.output().unwrap().status.code(), Some(1));
        assert_only_whole_files(&sandbox);
    }
    sandbox.run(0, "convert in -o out");
    assert_eq!(sandbox.tree("out"), sandbox.tree("calm"));
}

#[test]
#[cfg(target_os = "linux")]
fn odd_files_are_survived() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink, net::UnixListener};
    let sandbox = Sandbox::with_shaders(1);
    sandbox.write(std::ffi::OsStr::from_bytes(b"in/caf\xe9\n.cso"), shader(1));
    for (target, link) in [(".", "in/loop"), ("itself", "in/itself"), ("absent", "in/dead")] {
        symlink(target, sandbox.path(link)).unwrap();
    }
    // Even root can't open this.
    let _socket = UnixListener::bind(sandbox.path("in/socket")).unwrap();
    for _ in 0..2 {
        let ended = sandbox.run(0, "convert in -o in/out --json");
        ended.says("in/loop").counts(&[("files", 2), ("modules", 2)]);
    }
    assert!(sandbox.text("in/out/manifest.json").contains(r#""in/caf\\xe9\n.cso""#));
    let ended = sandbox.run(1, "convert in/socket in/0.dxbc -o in/out --prune");
    ended.says("in/socket: cannot read it").says("nothing is pruned");
    assert_eq!(sandbox.contents("in/out", "spv").len(), 2);
}

#[test]
fn version_1_manifests_are_read_and_newer_ones_refused() {
    let sandbox = Sandbox::with_shaders(1);
    let hash = |text: &str| blake3::hash(text.as_bytes()).to_hex()[..32].to_owned();
    let (name, reflection) = ("ab".repeat(16), hash("{}"));
    let (module, reflection) = (
        format!("modules/ab/{name}.spv"),
        format!("reflection/{}/{reflection}.json", &reflection[..2]),
    );
    let sources = json!([
        {"path": "a.pak", "offset": 4, "checksum": name, "shader": name, "module": module,
         "size": 4, "module_hash": hash("spv!"), "reflection": reflection},
        {"path": "b.cso", "offset": 0, "out_of_scope": "DXIL"},
    ]);
    let mut manifest = json!({
        "version": 1, "translator": "0.1.0+0000000000000000", "shard": [1, 1], "sources": sources,
        "settings": {"options": name, "ignore_checksum": false},
    });
    sandbox.write("old/manifest-1-of-1.json", manifest.to_string());
    sandbox.write(format!("old/{module}"), "spv!");
    sandbox.write(format!("old/{reflection}"), "{}");
    sandbox.run(0, "merge old -o out");
    assert_eq!(Value::from(self::sources(&sandbox)), sources);
    sandbox.run(0, "convert in -o out --prune --json").counts(&[("translated", 1), ("pruned", 2)]);

    manifest["version"] = 2.into();
    sandbox.write("out/manifest.json", manifest.to_string());
    let before = sandbox.tree("out");
    sandbox.run(1, "convert in -o out --prune").says("out/manifest.json").says("version 2");
    assert_eq!(sandbox.tree("out"), before);
}

#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn validation_passes_good_modules() {
    let sandbox = Sandbox::with_shaders(3);
    sandbox.run(0, "convert in -o out --validate --json").counts(&[("modules", 3)]);
}

#[test]
#[cfg(unix)]
fn a_module_that_the_validator_rejects_is_not_shipped() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::with_shaders(2);
    let checksum: String = shader(1)[4..20].iter().map(|byte| format!("{byte:02x}")).collect();
    sandbox.write(format!("fixes/{checksum}.json"), r#"{"target": "vulkan1.1"}"#);
    // It accepts the empty module by which its age is told.
    let script = "#!/bin/sh\nsize=$(wc -c)\ncase \"$*\" in *vulkan1.1*) [ \"$size\" -lt 400 ] && exit\n\
                  echo 'error: line 1: no good' >&2; exit 1;; esac";
    sandbox.write("validator", script);
    std::fs::set_permissions(sandbox.path("validator"), PermissionsExt::from_mode(0o755)).unwrap();
    let plain = "convert in -o out --overrides fixes --pack a.pack --tree tree --json";
    let run = |validator: &str| {
        let mut command = sandbox.command(&format!("{plain} --validate"));
        finish(command.env("DXSPV_SPIRV_VAL", sandbox.path(validator)), b"", 1)
    };
    run("absent").says("spirv-val");
    assert!(!sandbox.path("out").exists());
    run("validator").says("in/1.dxbc: spirv-val rejects its module").counts(&[("modules", 1)]);
    assert_eq!(dxspv::Pack::open(sandbox.path("a.pack")).unwrap().len(), 1);
    assert_eq!(sandbox.tree("tree").len(), 1);
    sandbox.run(0, plain).counts(&[("modules", 2)]);
    run("validator").counts(&[("translated", 0), ("failed", 1)]);
}
