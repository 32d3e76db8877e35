//! What the driver pays: creating compute pipelines from our modules and from the peer's.

use std::time::{Duration, Instant};

use dxspv::unstable::exec::Compiler;
use dxspv::unstable::{Vkd3dClient, validate};
use dxspv::{Options, Stage, Target};

use crate::Result;
use crate::corpus::{Sample, words};

const PASSES: usize = 3;

pub fn report(samples: &[Sample], peer: &Vkd3dClient) -> Result<()> {
    let compiler = Compiler::open(false)?;
    // Lavapipe may compile on other threads.
    let start = Instant::now();
    let options = Options::new().with_features(compiler.features());
    let mut times = Vec::new();
    for sample in samples {
        let Ok(ours) = dxspv::translate(&sample.dxbc, &options) else { continue };
        let theirs: Vec<u32> = peer.compile(&sample.dxbc, words).unwrap_or_default();
        // An invalid module may crash the driver.
        if ours.reflection().stage() != Stage::Compute
            || validate(&theirs, Target::Vulkan1_0)?.is_err()
        {
            continue;
        }
        let mut best = [Duration::MAX; 2];
        for _ in 0..PASSES {
            for (best, module) in best.iter_mut().zip([&theirs[..], ours.words()]) {
                *best = compiler.time(module, || start.elapsed())?.min(*best);
            }
        }
        times.push(best.map(|time| time.as_secs_f64() * 1e3));
    }
    let [theirs, ours] = [0, 1].map(|side| times.iter().map(|it| it[side]).sum::<f64>());
    let geomean =
        (times.iter().map(|it| (it[1] / it[0]).ln()).sum::<f64>() / times.len() as f64).exp();
    println!(
        "{} compute pipelines: {theirs:.0} ms from the peer's modules, {ours:.0} ms from ours",
        times.len()
    );
    println!(
        "our time over theirs: {:.2} in total, {geomean:.2} as a geometric mean",
        ours / theirs
    );
    Ok(())
}
