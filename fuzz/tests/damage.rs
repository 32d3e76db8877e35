//! A short damage run, on our own shaders alone.

use std::process::Command;

#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn damaged_shaders_give_an_error_or_a_valid_module() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_damage"));
    let output = command.arg("3000").env_remove("DXSPV_CORPUS").output().unwrap();
    let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{report}");
    assert!(report.contains(" refused") && report.contains(" to a valid module"), "{report}");
}
