//! A quick, repeatable share of each fuzz target, without coverage guidance.
//!
//! `DXSPV_FUZZ_TARGET` keeps one target, and `DXSPV_FUZZ_RUNS` sets the inputs for each.

use std::path::Path;
use std::{env, fs, panic};

use dxspv_fuzz::bytes;
use dxspv_fuzz::targets::{self, Target};
use fastrand::Rng;

#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn no_target_finds_a_fault() {
    let only = env::var("DXSPV_FUZZ_TARGET").ok();
    let runs = env::var("DXSPV_FUZZ_RUNS").map_or(1000, |runs| runs.parse().unwrap());
    let is_chosen = |target: &&Target| only.as_ref().is_none_or(|name| name == target.name);
    let chosen: Vec<_> = targets::all().filter(is_chosen).collect();
    assert!(!chosen.is_empty(), "no target is called {only:?}");
    for target in chosen {
        let (seeds, mut rng) = ((target.seeds)(), Rng::with_seed(1));
        let accepted =
            (0..runs).filter(|_| run(target, &damaged(target, &seeds, &mut rng))).count();
        println!("{}: {accepted} of {runs} accepted", target.name);
        assert!(accepted > 0, "{} refuses everything, so it tests little", target.name);
        assert!(accepted < runs, "{} accepts everything, so the damage misses", target.name);
    }
}

fn damaged(target: &Target, seeds: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut input = rng.choice(seeds).expect("a target has no seed").clone();
    for _ in 0..rng.u8(1..=3) {
        let mutator = target.mutator.filter(|_| rng.u8(..4) != 0).unwrap_or(bytes::damage);
        mutator(&mut input, &seeds[rng.usize(..seeds.len())], rng);
    }
    input
}

fn run(target: &Target, input: &[u8]) -> bool {
    panic::catch_unwind(|| (target.run)(input)).unwrap_or_else(|_| {
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{}.crash", target.name));
        fs::write(&path, input).unwrap();
        panic!("{} fails on {}", target.name, path.display())
    })
}
