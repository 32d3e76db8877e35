//! `--device`, and the limits in `reflect`.

use crate::sandbox::*;

const HIGH_SPACE: &str = "cs_5_1\ndcl_uav_raw U0[0:0], space=40\ndcl_thread_group 1, 1, 1\n\
                          store_raw U0[0].x, l(0), l(1)\nret\n";
const SMALL: &str = include_str!("../devices/small.json");

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.write("high/space.dxbc", dxspv::assemble(HIGH_SPACE).unwrap());
    sandbox.write("small.json", SMALL);
    sandbox
}

#[test]
fn every_command_that_translates_checks_the_limits() {
    let sandbox = sandbox();
    let reflection = sandbox.run(0, "reflect high/space.dxbc --json").json();
    assert_eq!(reflection["limits"]["maxBoundDescriptorSets"], 41);
    assert!(sandbox.run(0, "reflect high/space.dxbc").text().contains("maxBoundDescriptorSets"));
    for command in [
        "translate high/space.dxbc -o out.spv",
        "reflect high/space.dxbc",
        "convert high -o out",
        "check high --no-validate --verbose",
    ] {
        for (device, sets) in [("radv", 32), ("small.json", 4)] {
            let ended = sandbox.run(1, &format!("{command} --device {device}"));
            ended.says(&format!("maxBoundDescriptorSets of 41, but the device has {sets}"));
        }
    }
}

#[test]
fn the_options_file_and_other_flags_go_over_the_device() {
    let sandbox = sandbox();
    sandbox.write("old.json", r#"{"target": "vulkan1.1"}"#);
    sandbox.write("radv.json", r#"{"device": "radv"}"#);
    sandbox.write("roomy.json", r#"{"limits": {"maxBoundDescriptorSets": 41}}"#);
    for (flags, target) in [
        ("--device radv", "vulkan1.4"),
        ("--options radv.json", "vulkan1.4"),
        ("--target vulkan1.4", "vulkan1.4"),
        ("--device small.json", "vulkan1.2"),
        ("--target vulkan1.0 --device radv", "vulkan1.0"),
        ("--device radv --options old.json", "vulkan1.1"),
        ("--device small.json --options radv.json", "vulkan1.2"),
    ] {
        let reflection = sandbox.run(0, &format!("reflect in/0.dxbc --json {flags}")).json();
        assert_eq!(reflection["target"], target, "{flags}");
    }
    sandbox.run(0, "reflect high/space.dxbc --device radv --options roomy.json");

    let doubles = "ps_5_0\ndcl_globalFlags enableDoublePrecisionFloatOps\ndcl_output o0.x\n\
                   dcl_constantbuffer cb0[1], immediateIndexed\ndtof o0.x, cb0[0].xyxy\n";
    sandbox.write("doubles.asm", doubles);
    sandbox.run(1, "reflect doubles.asm --device small.json").says("shaderFloat64");
    sandbox.run(0, "reflect doubles.asm --device small.json --with-feature shaderFloat64");
    sandbox.run(1, "reflect doubles.asm --device radv --without-feature shaderFloat64");
}

#[test]
fn a_description_is_read_however_it_was_saved() {
    let sandbox = sandbox();
    for (how, bytes) in saved_forms(SMALL) {
        sandbox.write("saved.json", bytes);
        let reflection = sandbox.run(0, "reflect in/0.dxbc --json --device saved.json").json();
        assert_eq!(reflection["target"], "vulkan1.2", "{how}");
    }
}

#[test]
fn a_wrong_device_is_named_and_its_file_is_an_input() {
    let sandbox = sandbox();
    sandbox.write("empty.json", "");
    sandbox.run(2, "reflect in/0.dxbc --device voodoo").says("voodoo").says("radv");
    sandbox.run(1, "reflect in/0.dxbc --device missing.json").says("missing.json");
    sandbox.run(1, "reflect in/0.dxbc --device empty.json").says("empty.json").says("vulkaninfo");
    sandbox.refuses("translate in/0.dxbc --device small.json -o small.json");
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn the_local_device_is_the_one_that_executes() {
    let sandbox = sandbox();
    sandbox.run(0, "check in --execute --device local --json").counts(&[("passed", 1)]);
    let highest = HIGH_SPACE.replace("space=40", "space=2000000000");
    sandbox.write("highest.asm", highest);
    sandbox.run(1, "reflect highest.asm --device local").says("maxBoundDescriptorSets");
}
