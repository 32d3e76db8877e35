//! The project's own corpus still gives the modules that its baseline records.

use std::process::Command;

/// Comparing hashes needs no validator. `.ci/run` checks the corpus with one.
#[test]
fn the_corpus_matches_its_baseline() {
    let output = Command::new(env!("CARGO_BIN_EXE_dxspv"))
        .args(["check", "corpus", "--no-validate", "--baseline", "corpus/baseline.txt"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    let report = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{report}\ncorpus/README.md says how to accept a change");
}

/// Older validators know all that these modules use, so this also runs with a distribution's.
#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn the_corpus_is_valid_without_float_controls_2() {
    let output = Command::new(env!("CARGO_BIN_EXE_dxspv"))
        .args(["check", "corpus", "--without-feature", "shaderFloatControls2"])
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
