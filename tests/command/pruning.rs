//! Inputs that are away, or that differ between shards, cost no module.

use std::fs;

use serde_json::Value;

use crate::sandbox::*;

fn converted() -> Sandbox {
    let sandbox = Sandbox::with_shaders(2);
    sandbox.write("disk/a", shader(2));
    sandbox.run(0, "convert in disk -o out --pack pack");
    sandbox
}

#[test]
#[cfg(unix)]
fn a_dead_link_stops_pruning() {
    let sandbox = converted();
    sandbox.link("in/game", "../away");
    let ended = sandbox.refuses("convert in -o out --prune --pack pack --json");
    ended.says("in/game: this link is dead").says("nothing is pruned").counts(&[("pruned", 0)]);
    sandbox.run(0, "convert in -o part --shard 1/1").says("in/game");
    sandbox.refuses("merge part -o out --prune").says("nothing is pruned");

    // A link to a folder above leads to nothing new.
    sandbox.remove("in/game");
    sandbox.link("in/loop", ".");
    sandbox.run(0, "convert in -o out --prune");
    assert_eq!(sandbox.contents("out", "spv").len(), 2);
}

#[test]
fn an_empty_folder_stops_pruning() {
    let sandbox = converted();
    sandbox.remove("disk/a");
    fs::create_dir(sandbox.path("disk/empty")).unwrap();
    for inputs in ["disk", "in disk", "disk --shard 1/2"] {
        let ended = sandbox.refuses(&format!("convert {inputs} -o out --prune"));
        ended.says("disk: this folder holds no file").says("nothing is pruned");
    }
    sandbox.refuses("convert out -o out --prune").says("nothing is pruned");
}

#[test]
fn inputs_without_a_shader_empty_neither_cache_nor_pack() {
    let sandbox = converted();
    sandbox.write("none/.gitkeep", "");
    sandbox.run(0, "convert none -o part --shard 1/1 --pack new.pack");
    for command in ["convert none", "convert -", "merge part"] {
        sandbox.refuses(&format!("{command} -o out --prune")).says("nothing is pruned");
        sandbox.refuses(&format!("{command} -o out --pack pack")).says("the pack is kept");
    }
    sandbox.write("none/cut.dxbc", &shader(0)[..100]);
    sandbox.refuses("convert none -o out --prune").says("none/cut.dxbc").says("nothing is pruned");
}

#[test]
fn a_shard_that_gets_no_shader_still_prunes() {
    let sandbox = Sandbox::with_shaders(1);
    for part in 1..=2 {
        sandbox.run(0, &format!("convert in -o out --shard {part}/2 --prune --pack {part}.pack"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn merge_prunes_nothing_if_a_shard_could_not_read_an_input() {
    let sandbox = converted();
    // Even root can't open this.
    let _socket = std::os::unix::net::UnixListener::bind(sandbox.path("socket")).unwrap();
    sandbox.run(1, "convert in socket -o part --shard 1/1");
    sandbox.run(1, "merge part -o out --prune").says("nothing is pruned");
    assert_eq!(sandbox.contents("out", "spv").len(), 3);
}

#[test]
fn shards_that_saw_other_inputs_are_refused() {
    let sandbox = Sandbox::with_shaders(10);
    sandbox.run(0, "convert in -o 1 --shard 1/2");
    let second = |status, flags: &str| {
        sandbox.run(status, &format!("convert in -o 2 --shard 2/2 {flags}"));
        sandbox.refuses("merge 1 2 -o out")
    };
    for other in [shader(10), shader(1), shader(0)[..100].into()] {
        sandbox.write("in/0.dxbc", other);
        second(0, "").says("another set of inputs");
    }
    sandbox.remove("in/0.dxbc");
    second(0, "").says("another set of inputs");

    sandbox.write("in/0.dxbc", shader(0));
    sandbox.write("fix.json", r#"{"target": "vulkan1.0"}"#);
    let checksum: String = shader(0)[4..20].iter().map(|byte| format!("{byte:02x}")).collect();
    second(0, &format!("--override {checksum}=fix.json")).says("another set of overrides");
}

#[test]
fn shards_may_find_the_same_shaders_in_other_places() {
    let sandbox = Sandbox::with_shaders(10);
    sandbox.run(0, "convert in -o in/1 --shard 1/2");
    fs::rename(sandbox.path("in"), sandbox.path("moved")).unwrap();
    sandbox.run(0, "convert moved -o 2 --shard 2/2");
    sandbox.run(0, "merge moved/1 2 -o out --json").counts(&[("shaders", 10), ("modules", 10)]);
}

#[test]
fn shards_of_the_first_release_merge_unless_they_contradict_each_other() {
    let sandbox = Sandbox::with_shaders(10);
    let convert_as_released = |part| {
        sandbox.run(0, &format!("convert in -o {part} --shard {part}/2"));
        let name = format!("{part}/manifest-{part}-of-2.json");
        let mut manifest: Value = serde_json::from_slice(&sandbox.read(&name)).unwrap();
        manifest.as_object_mut().unwrap().remove("inputs").unwrap();
        sandbox.write(name, manifest.to_string());
        manifest["sources"][0]["path"].as_str().unwrap().to_owned()
    };
    let [first, second] = [1, 2].map(convert_as_released);
    sandbox.run(0, "merge 1 2 -o out --json").says("did not record").counts(&[("modules", 10)]);
    sandbox.write(&first, sandbox.read(&second));
    convert_as_released(2);
    sandbox.refuses("merge 1 2 -o out").says(&first);
}
