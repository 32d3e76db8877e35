//! A driver that crashes or hangs costs one shader.

#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::process::Command;

use crate::sandbox::*;

/// `faulty_driver.c` knows these.
const CRASHES: u32 = 0xdead_0001;
const HANGS: u32 = 0xdead_0002;
/// Far more than any other shader takes, also on a busy machine.
const TIMEOUT: &str = "--timeout 15";

fn storing(word: u32) -> String {
    format!(
        " cs_5_0\n dcl_constantbuffer cb0[1], immediateIndexed\n dcl_uav_raw u0\n dcl_temps 1\n \
         dcl_thread_group 1, 1, 1\n iadd r0.x, cb0[0].x, l(3)\n store_raw u0.x, l(4), r0.x\n \
         store_raw u0.x, l(0), l({word:#x})\n ret\n"
    )
}

fn on_faulty_driver(sandbox: &Sandbox, arguments: &str, status: i32) -> Ended {
    const LOADER: &str = "libvulkan.so.1";
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/command/faulty_driver.c");
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", source, "-ldl", "-o"]).arg(sandbox.path(LOADER));
    assert!(compiler.status().unwrap().success());
    let search_path = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = Vec::from_iter(std::env::split_paths(&search_path));
    let system = Command::new("cc").arg(format!("-print-file-name={LOADER}")).output().unwrap();
    let system = PathBuf::from(String::from_utf8(system.stdout).unwrap().trim());
    let real = folders.iter().map(|it| it.join(LOADER)).find(|it| it.exists()).unwrap_or(system);
    let search_path = std::env::join_paths([&[sandbox.path("")], &folders[..]].concat()).unwrap();
    let mut command = sandbox.command(arguments);
    finish(command.env("REAL_LOADER", real).env("LD_LIBRARY_PATH", search_path), b"", status)
}

fn corpus(words: &[u32]) -> Sandbox {
    let sandbox = Sandbox::new();
    words
        .iter()
        .enumerate()
        .for_each(|(at, &word)| sandbox.write(format!("in/{at}.asm"), storing(word)));
    sandbox
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_killed_and_a_hung_worker_leave_the_reports_whole() {
    let sandbox = corpus(&[1, CRASHES, 2, HANGS, 3]);
    let flags = "--json --junit r.xml --html r.html --baseline base.txt --bless";
    let ended = on_faulty_driver(
        &sandbox,
        &format!("check in --no-validate --execute -j1 {TIMEOUT} {flags}"),
        0,
    );
    ended.counts(&[("shaders", 5), ("failed", 2), ("compared", 3), ("mismatched", 0)]);
    ended.says(
        "1 driver-crash: the driver's process ended with signal: 9 (SIGKILL)\n  smallest: in/1.asm",
    );
    ended.says("1 timeout: it took longer than 15 s\n  smallest: in/3.asm");
    assert!(sandbox.text("r.xml").contains(r#"tests="5" failures="2""#));
    let (page, device) =
        (sandbox.text("r.html"), ended.json()["device"].as_str().unwrap().to_owned());
    assert!(["1 driver-crash:", "1 timeout:", &device].iter().all(|part| page.contains(part)));
    sandbox.run(0, "check in --no-validate --baseline base.txt --json").counts(&[("fixed", 0)]);
    sandbox
        .run(0, "check in --no-validate --baseline base.txt --json --execute")
        .counts(&[("fixed", 2)]);
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_crash_reduces() {
    let sandbox = corpus(&[CRASHES]);
    on_faulty_driver(&sandbox, "check in --no-validate --execute --reduce-into short", 1);
    let reduced = sandbox.text("short/reduced-1.asm");
    assert!(reduced.contains("store_raw") && !reduced.contains("iadd"), "{reduced}");
    on_faulty_driver(&sandbox, "check short --no-validate --execute", 1).says("1 driver-crash");
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn the_runs_of_a_case_go_on_after_a_crash_and_a_hang() {
    let sandbox = Sandbox::new();
    let run =
        |word| format!("shader\n{}cb0 = 1\nu0 = 0 0\nexpect u0 = {word:#x} 4\n", storing(word));
    sandbox
        .write("a.case", format!("dxspv case 1\n{}", [1, CRASHES, 2, HANGS, 3].map(run).concat()));
    let ended = on_faulty_driver(&sandbox, &format!("run a.case {TIMEOUT}"), 1);
    ended
        .says("a.case:27: vulkan: the driver's process ended")
        .says("a.case:53: vulkan: it took longer");
    let summary =
        "interpreter: 5 passed, 0 failed, 0 skipped\nvulkan: 3 passed, 2 failed, 0 skipped\n";
    assert!(ended.text().ends_with(summary), "{}", ended.text());
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn workers_get_options_that_came_through_a_pipe() {
    let sandbox = Sandbox::with_shaders(1);
    let options = br#"{"dual_source_blending": true}"#;
    let ended =
        finish(&mut sandbox.command("check in --no-validate --execute --options -"), options, 0);
    ended.says("the interpreter has no options that change inputs or outputs (1)");
}

#[test]
fn a_machine_without_a_driver_learns_what_to_install() {
    let sandbox = Sandbox::with_shaders(1);
    sandbox.write("a.case", DRAWING_CASE);
    for arguments in ["check in --no-validate --execute", "check in --stats", "run a.case"] {
        let mut command = sandbox.command(arguments);
        command
            .env("DXSPV_SPIRV_VAL", "true")
            .envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|it| (it, "absent.json")));
        finish(&mut command, b"", 1).says("apt install libvulkan1 mesa-vulkan-drivers");
    }
}
