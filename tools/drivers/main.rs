//! Runs `corpus/` on a Vulkan device, and passes if each failure is a known fault of its driver.
//! Start it in the repository's root. `docs/drivers.md` has the rest.

mod known;
mod minimal;
mod worker;

use std::collections::BTreeMap;
use std::process::ExitCode;

use dxspv::unstable::exec::Judgement;
use known::{KnownFaults, Verdict};
use worker::Results;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn print_counts(counts: &BTreeMap<String, usize>, what: &str) {
    println!("{} {what}", counts.values().sum::<usize>());
    counts.iter().for_each(|(reason, count)| println!("  {count:4} {reason}"));
}

fn check_device() -> Result<()> {
    let faults = KnownFaults::read()?;
    let Results { device, runs } = worker::run_all()?;
    let Verdict { known, outdated, errors } = faults.judge(&device, &runs);
    let (mut passed, mut skipped) = (0, BTreeMap::new());
    for (_, judgement) in &runs {
        match judgement {
            Judgement::Passed => passed += 1,
            Judgement::Skipped(reason) => *skipped.entry(reason.clone()).or_default() += 1,
            Judgement::Failed(_) => {}
        }
    }
    println!("{device}: {} runs\n{passed} passed", runs.len());
    print_counts(&skipped, "skipped");
    print_counts(&known, "failed through known faults of the driver");
    outdated.iter().for_each(|entry| println!("no longer fails, so take it off the list: {entry}"));
    errors.iter().for_each(|error| println!("FAILED {error}"));
    match errors.len() {
        0 => Ok(()),
        count => Err(format!("{}/faults.json doesn't account for {count}", minimal::FOLDER).into()),
    }
}

fn main() -> ExitCode {
    let result = match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => check_device(),
        [flag, done] if flag == worker::FLAG => {
            done.parse().map_err(Into::into).and_then(worker::work)
        }
        _ => Err("it takes no arguments; DXSPV_DEVICE picks the device".into()),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
