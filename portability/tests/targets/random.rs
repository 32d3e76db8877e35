//! The interpreter's random programs, by way of WGSL. `DXSPV_RANDOM=0..2000` picks the seeds.

use std::collections::BTreeMap;
use std::ops::Range;

use dxspv::Stage;
use dxspv::unstable::exec::{Case, Failure, Vulkan, differences, predict};

use crate::generator::program;
use crate::inputs::directives;
use crate::running::{Route, run};
use crate::{cause, show};

const STEP_LIMIT: u64 = 100_000;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("DXSPV_RANDOM") else { return 1..40 };
    let (first, end) = text.split_once("..").expect("DXSPV_RANDOM is no range such as 0..2000");
    first.parse().unwrap()..end.parse().unwrap()
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn random_programs_agree_by_way_of_wgsl() {
    let mut vulkan = Vulkan::validating().unwrap();
    let (mut agreed, mut skipped, mut failures) = (0, BTreeMap::<_, usize>::new(), Vec::new());
    for (seed, stage) in seeds().flat_map(|seed| [(seed, Stage::Compute), (seed, Stage::Pixel)]) {
        let program = program(stage, seed, 0);
        let listing = program.listing();
        let lines = listing.lines().filter(|line| !line.is_empty());
        let shader = String::from_iter(lines.map(|line| format!("    {line}\n")));
        let directives = directives(&program.interface, seed);
        let text = format!("dxspv case 1\nshader\n{shader}{directives}\nexpect u0 = ...");
        let job = Case::parse(&text).unwrap().runs.remove(0).job;
        let outcome = predict(&job, STEP_LIMIT).and_then(|prediction| {
            Ok(differences(&prediction, &run(&mut vulkan, Route::Wgsl, &job)?))
        });
        match outcome {
            Ok(None) => agreed += 1,
            Ok(Some(fault)) => failures.push(format!("{stage} {seed}: {fault}\n{text}")),
            Err(Failure::Skipped(reason)) => *skipped.entry(cause(&reason)).or_default() += 1,
            Err(failure) => failures.push(format!("{stage} {seed}: {failure}\n{text}")),
        }
    }
    let lines = crate::lines(&skipped, "skipped");
    show(&format!("random programs: {agreed} agree, and {} don't\n{lines}", failures.len()));
    assert!(agreed > 0 && failures.is_empty(), "\n{}", failures.join("\n\n"));
}
