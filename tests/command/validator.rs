//! How `check` uses `spirv-val`, with scripts in its place.

#![cfg(unix)]

use crate::sandbox::*;

/// It notes each start in `starts`, and then runs `body` with the bytes of the module, or of the
/// folder's modules, as hex digits in `$words`.
fn check_with(sandbox: &Sandbox, body: &str, flags: &str, status: i32) -> Ended {
    let script = format!(
        "#!/bin/sh\n[ $1 = --version ] && echo 'SPIRV-Tools v2023.1 unknown hash' && exit\n\
         echo $3 >>starts\n\
         words=$(if [ $3 = - ]; then cat; else cat $3/*; fi | od -An -v -tx4 | tr -d '\\n')\n{body}\n"
    );
    sandbox.write("text", script);
    // A file that this process has had open for writing may be busy when another thread forks.
    let mut copy = std::process::Command::new("install");
    assert!(copy.args([sandbox.path("text"), sandbox.path("val")]).status().unwrap().success());
    let mut command = sandbox.command(&format!("check in --json -j1 {flags}"));
    finish(command.env("DXSPV_SPIRV_VAL", "./val"), b"", status)
}

/// A pattern for the constant that only `shader(number)` has.
fn mark_of(number: u32) -> String {
    format!("*{:08x}*", (number as f32 + 0.5).to_bits())
}

#[test]
fn one_start_validates_many_modules() {
    let sandbox = Sandbox::with_shaders(40);
    let ended = check_with(&sandbox, "", "", 0);
    assert_eq!(ended.json()["validator"], "SPIRV-Tools v2023.1");
    // The first is the probe of its age.
    assert_eq!(sandbox.text("starts").lines().count(), 2);
}

#[test]
fn a_validator_that_reads_no_folder_judges_each_module() {
    let body =
        format!("[ $3 = - ] || exit 1\ncase $words in {}) echo no >&2; exit 1; esac", mark_of(2));
    let ended = check_with(&Sandbox::with_shaders(4), &body, "", 1);
    ended.counts(&[("passed", 3)]).says("1 invalid: no").says("smallest: in/2.dxbc");
}

#[test]
fn a_module_that_hangs_the_validator_fails_alone() {
    let body = format!("case $words in {}) exec sleep 600; esac", mark_of(1));
    let ended = check_with(&Sandbox::with_shaders(2), &body, "--timeout 5", 1);
    ended.counts(&[("passed", 1)]).says("1 timeout").says("smallest: in/1.dxbc");
}

#[test]
fn a_validator_that_is_too_old_is_named_before_anything_is_judged() {
    let sandbox = Sandbox::with_shaders(2);
    let body = "[ $2 = vulkan1.4 ] && exit 1\ncase $words in *'00020011 0000178d'*) exit 1; esac";
    let ended = check_with(&sandbox, body, "--baseline base.txt --bless", 1);
    ended.says("(SPIRV-Tools v2023.1) is too old for shaderFloatControls2").says("--no-validate");
    assert!(ended.stdout.is_empty() && !sandbox.path("base.txt").exists());
    check_with(&sandbox, body, "--without-feature shaderFloatControls2", 0);
    check_with(&sandbox, body, "--target vulkan1.4", 1).says("too old for vulkan1.4");
}

#[test]
fn a_validator_that_objects_or_is_missing_fails_the_check() {
    let sandbox = Sandbox::with_shaders(2);
    let with =
        |program: &str| finish(sandbox.command("check in").env("DXSPV_SPIRV_VAL", program), b"", 1);
    with("false").says("2 invalid");
    with("./absent").says("spirv-val didn't run").says("apt install spirv-tools");
}
