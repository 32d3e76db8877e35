//! The commands that work on one file, and what all commands have in common.

use dxspv::{Options, Target};
use serde_json::json;

use crate::common;
use crate::sandbox::*;

const RESOLVE: &str = "ps_5_0
dcl_resource_texture2dms(4) (float,float,float,float) t3
dcl_output o0.xyzw
ldms o0.xyzw, l(0), t3.xyzw, l(1)
ret";

#[test]
fn containers_listings_and_pipes_give_the_librarys_module() {
    let sandbox = Sandbox::with_shaders(1);
    let expected = module(&shader(0), &Options::new());
    for input in [shader(0), listing(0).into()] {
        assert_eq!(finish(&mut sandbox.command("translate - -o -"), &input, 0).stdout, expected);
    }
    sandbox.run(0, "translate in/0.dxbc -o out.spv --target vulkan1.0 --combined-samplers");
    let options = Options::new().with_target(Target::Vulkan1_0).with_combined_samplers(true);
    assert_eq!(sandbox.read("out.spv"), module(&shader(0), &options));
}

#[test]
fn disasm_and_asm_undo_each_other() {
    let sandbox = Sandbox::with_shaders(1);
    let listing = sandbox.run(0, "disasm in/0.dxbc").stdout;
    assert_eq!(finish(&mut sandbox.command("asm - -o -"), &listing, 0).stdout, shader(0));
}

#[test]
fn a_failure_names_the_file_and_keeps_the_earlier_output() {
    let sandbox = Sandbox::new();
    sandbox.write("out/shader.spv", "earlier");
    sandbox.write("bad.dxbc", with_wrong_checksum(shader(0)));
    sandbox.write("typo.asm", "ps_5_0\ndcl_output o0.xyzw\n  mvo o0.xyzw, l(1.0)\n");
    sandbox.write("source.hlsl", "float4 main() : SV_Target { return 0; }");
    let before = sandbox.tree("out");
    let translate = |input: &str| sandbox.run(1, &format!("translate {input} -o out/shader.spv"));
    translate("bad.dxbc").says("bad.dxbc").says("--ignore-checksum");
    translate("typo.asm").says("typo.asm:3:3").says("mvo o0.xyzw");
    translate("source.hlsl").says("source.hlsl: this is HLSL");
    translate("absent.dxbc").says("absent.dxbc");
    assert_eq!(sandbox.tree("out"), before);
    sandbox.run(0, "translate bad.dxbc -o out/shader.spv --ignore-checksum");
    sandbox.run(1, "translate bad.dxbc -o absent/x.spv --ignore-checksum").says("absent/x.spv");
}

#[test]
fn wrong_usage_has_status_2() {
    let sandbox = Sandbox::with_shaders(1);
    for flags in ["--target vulkan2", "--sample-count u0=1", "--workaround no", "--emit glsl"] {
        sandbox.run(2, &format!("translate in/0.dxbc -o - {flags}"));
    }
    for arguments in ["", "translate in/0.dxbc", "check in --bless", "convert in -o x --shard 0/2"]
    {
        sandbox.run(2, arguments);
    }
}

#[test]
#[cfg(unix)]
fn devices_and_links_are_written_through() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.run(0, "translate in/0.dxbc -o /dev/null");
    sandbox.write("real.spv", "earlier");
    std::os::unix::fs::symlink("real.spv", sandbox.path("link.spv")).unwrap();
    sandbox.run(0, "translate in/0.dxbc -o link.spv");
    assert_eq!(sandbox.read("real.spv"), module(&shader(0), &Options::new()));
}

#[test]
fn reflect_follows_the_flags_over_the_options_file() {
    let sandbox = Sandbox::new();
    sandbox.write("resolve.asm", RESOLVE);
    sandbox.write("host.json", r#"{"sample_counts": {"t3": 8}, "layout": {"shifted": {"t": 10}}}"#);
    let binding = |flags: &str| {
        let json = sandbox.run(0, &format!("reflect resolve.asm --json {flags}")).json();
        let binding = &json["bindings"][0];
        assert_eq!((&json["version"], &binding["source"]), (&json!(1), &json!("t3")));
        json!([binding["binding"], binding["demoted"], binding["image"]["multisampled"]])
    };
    assert_eq!(binding(""), json!([48 * 3 + 2, false, true]));
    assert_eq!(binding("--options host.json"), json!([13, false, true]));
    let flags = "--options host.json --sample-count t3=1 --t-shift 20";
    assert_eq!(binding(flags), json!([23, true, false]));
    assert!(sandbox.run(0, "reflect resolve.asm").text().contains("image2DMS<float>"));
}

#[test]
fn spirv_text_shows_execution_mode_ids_and_64_bit_constants() {
    let listing = "cs_5_0\ndcl_globalFlags enableDoublePrecisionFloatOps\ndcl_uav_raw u0
        dcl_temps 1\ndcl_thread_group 1, 1, 1\nld_raw r0.xy, l(0), u0.xyxx
        dadd r0.xy, r0.xyxy, d(1234.5, 1234.5)\nstore_raw u0.xy, l(0), r0.xyxx\nret";
    let sandbox = Sandbox::new();
    sandbox.write("doubles.asm", listing);
    let ended = sandbox.run(0, "translate doubles.asm -o - --emit spirv-text");
    for part in ["OpCapability FloatControls2", "OpExecutionModeId", "OpTypeFloat 64", " 1234.5\n"]
    {
        assert!(ended.text().contains(part), "no {part} in\n{}", ended.text());
    }
}

#[test]
#[ignore = "needs DXSPV_CORPUS; run tools/test"]
fn outside_modules_all_print() {
    let options = Options::new().with_ignore_checksum(true).with_debug_names(true);
    let mut printed = 0;
    for path in common::outside_shaders() {
        if let Ok(translation) = dxspv::translate(&std::fs::read(&path).unwrap(), &options) {
            let text = dxspv::unstable::spirv_text(translation.words());
            assert!(text.is_ok_and(|text| text.contains("OpEntryPoint")), "{}", path.display());
            printed += 1;
        }
    }
    assert_ne!(printed, 0);
}

#[test]
fn every_command_has_examples_and_completions() {
    let sandbox = Sandbox::new();
    let script = sandbox.run(0, "completions bash");
    for name in ["translate", "disasm", "asm", "reflect", "extract", "convert", "merge", "check"] {
        let help = sandbox.run(0, &format!("{name} --help"));
        let examples = help.text().split_once("Examples:").unwrap().1;
        assert!(examples.contains(&format!("dxspv {name} ")));
        assert!(script.text().contains(name));
    }
}

#[test]
fn the_root_signature_flag_replaces_that_of_the_options_file() {
    let sandbox = Sandbox::new();
    let code = "ps_5_0\ndcl_constantbuffer cb0[1], immediateIndexed\ndcl_output o0.xyzw
        mov o0.xyzw, cb0[0].xyzw\nret";
    sandbox.write("shader.asm", code);
    sandbox.write("second.txt", "CBV(b7), CBV(b0)");
    sandbox.write("without.txt", "CBV(b7)");
    let reflect = "reflect shader.asm --json --options host.json --root-signature";
    for in_file in ["CBV(b0)", "RootConstants(num32BitConstants=4, b0)"] {
        let options =
            format!("{{\"root_signature\": \"{in_file}\", // old\n\"target\": \"vulkan1.1\"}}");
        sandbox.write("host.json", options);
        let found = sandbox.run(0, &format!("{reflect} second.txt")).json();
        let facts =
            json!([found["bindings"][0]["binding"], found["push_constants"], found["target"]]);
        assert_eq!(facts, json!([4, [], "vulkan1.1"]));
        sandbox.run(1, &format!("{reflect} without.txt")).says("b0");
    }
}

#[test]
fn reflect_shows_the_layouts_of_constant_buffers() {
    let sandbox = Sandbox::new();
    sandbox.write("a.asm", include_str!("../../corpus/listings/layouts.asm"));
    let scene = &sandbox.run(0, "reflect a.asm --json").json()["constant_buffers"][0];
    assert!(scene["name"] == "Scene" && scene["size"] == 176 && scene["source"] == "b1", "{scene}");
    let expected = serde_json::json!({
        "name": "scale", "offset": 76, "size": 4, "type": "float", "class": "scalar",
        "rows": 1, "columns": 1, "elements": 0, "used": true, "default": [0.5f32.to_bits()],
    });
    assert_eq!(scene["members"][2], expected);
    assert_eq!(scene["members"][3]["members"][1]["offset"], 16);
    let text =
        sandbox.run(0, "reflect a.asm").text().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("Layout of cbuffer Scene, b1, size 176 world float4x4 offset 0 size 64"));
    assert!(
        text.contains("color float4 offset 96 spare row_major int2x3 offset 144 size 28 unused")
    );
}
