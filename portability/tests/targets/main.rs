//! Modules for `--device moltenvk` and `--device webgpu`: SPIRV-Cross and naga must take them, and
//! they must give Direct3D's results. `docs/portability.md` describes these tests.

mod cases;
#[path = "../../../tests/common/mod.rs"]
mod common;
mod forms;
#[allow(dead_code, reason = "the interpreter's tests use the rest")]
#[path = "../../../tests/interpreter/generator/mod.rs"]
mod generator;
#[path = "../../../tests/interpreter/inputs.rs"]
mod inputs;
mod outside;
mod random;
mod running;
mod tools;
#[allow(dead_code, reason = "the interpreter's tests use the rest")]
#[path = "../../../tests/interpreter/tree.rs"]
mod tree;

use std::collections::BTreeMap;
use std::io::Write;

use dxspv::Options;

fn options_for(device: &str) -> Options {
    Options::new().with_device(&device.parse().unwrap())
}

/// The test harness would swallow `eprintln!`, and counts must show.
fn show(text: &str) {
    std::io::stderr().write_all(text.as_bytes()).unwrap();
}

/// A message without the numbers and registers that set like ones apart.
fn cause(message: &str) -> String {
    let message = message.split(", which ").next().unwrap_or(message);
    message.replace(|it: char| it.is_ascii_digit(), "")
}

fn lines(counts: &BTreeMap<String, usize>, what: &str) -> String {
    counts.iter().map(|(cause, count)| format!("  {count} {what}: {cause}\n")).collect()
}
