//! The modules that show other drivers' faults are valid, and right on lavapipe.

use std::path::Path;

use dxspv::unstable::exec::{Judgement, Vulkan};

use super::common;

#[path = "../../tools/drivers/minimal.rs"]
mod minimal;

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn minimal_modules_give_the_values_that_their_cases_expect() {
    let mut vulkan = Vulkan::validating().unwrap();
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(minimal::FOLDER);
    let sources = common::files_under(&folder, "spvasm");
    assert!(!sources.is_empty());
    for source in sources {
        assert_eq!(minimal::judge(&mut vulkan, &source), Judgement::Passed, "{source:?}");
    }
}
