//! Modules compile alone, in a layout that is read from their words.

use std::cell::Cell;
use std::collections::HashSet;
use std::time::Duration;

use dxspv::unstable::exec::{Compiler, Failure};
use dxspv::{Stage, Translator};

use super::{is_filtered, runs};

/// The validation layer judges each layout, attribute and attachment.
#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn the_modules_of_the_cases_compile_alone() {
    let (compiler, mut translator) = (Compiler::open(true).unwrap(), Translator::new());
    let (mut seen, mut stages) = (HashSet::new(), HashSet::new());
    let is_chosen =
        |place: &str| ["binding", "capi", "interface"].iter().any(|it| place.contains(it));
    for (place, run) in runs().filter(|(place, run)| is_chosen(place) && run.error.is_none()) {
        for (shader, options) in run.job.passes().into_iter().flatten() {
            let features = options.features().iter().filter(|&it| compiler.features().contains(it));
            let options = options.clone().with_features(features.collect());
            let Ok(translation) = translator.translate_shader(shader, &options) else { continue };
            if !seen.insert(translation.words().to_vec()) {
                continue;
            }
            let (stage, seconds) = (translation.reflection().stage(), Cell::new(5));
            let clock = || Duration::from_secs(seconds.replace(seconds.get() + 2));
            match compiler.time(translation.words(), clock) {
                Ok(time) => {
                    assert_eq!(time, Duration::from_secs(2), "{place}");
                    stages.insert(stage);
                }
                Err(Failure::Skipped(_)) => {}
                Err(failure) => panic!("{place}: {stage}: {failure}"),
            }
        }
    }
    assert!(stages == [Stage::Vertex, Stage::Pixel, Stage::Compute].into() || is_filtered());
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn what_is_no_module_does_not_reach_the_driver() {
    let compiler = Compiler::open(true).unwrap();
    for (words, text) in
        [(&[1, 2][..], "cannot be read"), (&[0x07230203, 0x10000, 0, 1, 0], "no entry point")]
    {
        let failure = compiler.time(words, Duration::default).unwrap_err();
        assert!(matches!(&failure, Failure::Failed(it) if it.contains(text)), "{failure}");
    }
}
