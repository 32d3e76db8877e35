//! `check --stats`, and what a baseline makes of the figures.

use serde_json::{Value, json};

use crate::sandbox::*;

/// Saves the results of three shaders as if a driver had counted so many instructions for each.
fn measured(sandbox: &Sandbox, instructions: [u64; 3], waves: u64) {
    sandbox.run(0, "check in --no-validate --save run.json");
    let mut saved: Value = serde_json::from_slice(&sandbox.read("run.json")).unwrap();
    saved["report"]["setup"]["steps"]["measures"] = true.into();
    for (index, count) in instructions.into_iter().enumerate() {
        saved["report"]["shaders"][index]["record"]["statistics"] =
            json!({"Instruction Count": count, "Spilled VGPRs": 0, "Subgroups per SIMD": waves});
    }
    sandbox.write("run.json", saved.to_string());
}

#[test]
fn totals_name_the_helped_and_the_hurt_and_thresholds_judge_them() {
    let (sandbox, merge) =
        (Sandbox::with_shaders(3), "check --merge run.json --baseline base.txt --json");
    measured(&sandbox, [100, 200, 700], 10);
    sandbox.run(0, &format!("{merge} --bless"));
    sandbox.write("in/1.dxbc", shader(9));
    measured(&sandbox, [90, 230, 700], 8);
    let ended = sandbox.run(1, merge);
    ended.says("helped: in/0.dxbc (Instruction Count 100 -> 90, -10.00%)").says("hurt: in/1.dxbc");
    let expected =
        json!({"total": 1020, "shared": 3, "before": 1000, "after": 1020, "helped": 1, "hurt": 1});
    assert_eq!(ended.json()["statistics"]["Instruction Count"], expected);
    assert_eq!(ended.json()["statistics"]["Subgroups per SIMD"]["hurt"], 3);

    let with = |status, threshold: &str| {
        finish(
            sandbox.command(merge).args(["--junit", "r.xml", "--threshold", threshold]),
            b"",
            status,
        )
    };
    with(0, "2%").says("(+2.00%), within the threshold of 2%");
    with(1, "1.9").says("past the threshold");
    assert!(sandbox.text("r.xml").contains(r#"tests="4" failures="1""#));
    with(0, "spilled vgprs=0");
    with(1, "Subgroups per SIMD=19");
    with(1, "Cycles=1").says("choose from Instruction Count");
    with(2, "much");
    sandbox.run(0, "check in --no-validate --baseline base.txt --bless");
    with(1, "50").says("needs statistics on both sides");
    sandbox.run(2, "check in --baseline base.txt --threshold 1");
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_driver_without_statistics_is_named() {
    let sandbox = Sandbox::with_shaders(1);
    let mut command = sandbox.command("check in --no-validate --stats");
    finish(command.env("DXSPV_DEVICE", "llvmpipe"), b"", 1)
        .says("llvmpipe")
        .says("RADV_FORCE_FAMILY");
}

#[test]
#[cfg(unix)]
#[ignore = "needs RADV; run tools/test"]
fn radv_counts_more_instructions_for_more_work() {
    let sandbox = Sandbox::with_shaders(2);
    let check = |status, flags: &str| {
        let script = format!(
            ". \"$0\"/tools/radv.sh && exec \"$1\" check in --no-validate --stats --json --baseline base.txt {flags}"
        );
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_MANIFEST_DIR"), env!("CARGO_BIN_EXE_dxspv")]);
        let pipe = std::process::Stdio::piped;
        finish(
            shell.current_dir(sandbox.path("")).stdin(pipe()).stdout(pipe()).stderr(pipe()),
            b"",
            status,
        )
    };
    check(0, "--bless").counts(&[("measured", 2)]).says("VGPRs").says("Inverse Throughput");
    assert!(sandbox.text("base.txt").contains("RADV"));
    check(0, "--threshold 0");
    let more_work = listing(1).replace("add o0", "sqrt r0.xyzw, r0.xyzw\nadd o0");
    sandbox.write("in/1.dxbc", dxspv::assemble(more_work).unwrap());
    let ended = check(1, "--threshold 1");
    assert_eq!(ended.says("past the threshold").json()["hurt"][0]["name"], "1.dxbc");
    check(0, "--threshold 100").counts(&[("changed", 1)]);
}
