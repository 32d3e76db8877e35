//! The minimal modules in `tests/drivers`. `NAME.spvasm` takes the place of the last shader of
//! `NAME.case`, which gives it its resources and the values to expect.

use std::path::Path;
use std::process::Command;

use dxspv::unstable::exec::{Case, Judgement, Vulkan};

pub const FOLDER: &str = "tests/drivers";

pub fn judge(vulkan: &mut Vulkan, source: &Path) -> Judgement {
    let mut assembler = Command::new("spirv-as");
    let output = assembler.args(["--target-env", "vulkan1.3", "-o", "-"]).arg(source).output();
    let output = output.expect("spirv-as is missing; `. tools/env.sh` provides it");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let words = output.stdout.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect();
    let case = Case::parse(&std::fs::read_to_string(source.with_extension("case")).unwrap());
    let [run] = &case.unwrap().runs[..] else { panic!("{source:?} must have one run") };
    run.judge(&vulkan.run_module(&run.job, words))
}
