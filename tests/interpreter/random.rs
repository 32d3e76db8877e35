//! Random programs on the interpreter and on Vulkan. `DXSPV_RANDOM=0..20000` picks the seeds.

use std::ops::Range;

use dxspv::unstable::exec::{
    Buffer, Job, Prediction, Resource, Vulkan, count_written, differences, predict,
};
use dxspv::{Feature, Features, Options, Target};
use fastrand::Rng;

use crate::generator::{THREADS, VECTORS, program};
use crate::tree::{Node, listing, shrink};

const QUICK_SEEDS: Range<u64> = 0..150;
const STEP_LIMIT: u64 = 100_000;

fn seeds() -> Range<u64> {
    let Ok(text) = std::env::var("DXSPV_RANDOM") else { return QUICK_SEEDS };
    let (first, end) = text.split_once("..").expect("DXSPV_RANDOM is no range such as 0..20000");
    first.parse().unwrap()..end.parse().unwrap()
}

/// The job for a listing, with the inputs and options of a seed, and what it should give.
fn prepare(seed: u64, listing: &str) -> Option<(Job, Prediction)> {
    let mut job =
        Job::new(crate::shader(listing).unwrap_or_else(|error| panic!("{error}\n{listing}")));
    job.options = match seed % 4 {
        1 => Options::new().with_features(Features::all().without(Feature::FloatControls2)),
        2 => Options::new().with_target(Target::Vulkan1_1),
        _ => Options::new(),
    };
    let mut rng = Rng::with_seed(seed);
    let constant = |at: u32| match at / 4 % 2 {
        1 => (rng.i32(-16..=4) as f32 / 4.0).to_bits(),
        _ if rng.u8(0..6) == 0 => rng.u32(..),
        _ => rng.u32(0..4),
    };
    let constants = (0..4 * VECTORS).map(constant).collect();
    let [inputs, outputs] =
        [THREADS, VECTORS * THREADS].map(|count| (0..count).map(|_| rng.u32(..)).collect());
    for (register, words) in [("b0", constants), ("t0", inputs), ("u0", outputs)] {
        let buffer = Buffer { words, ..Buffer::default() };
        job.resources.insert(register.parse().unwrap(), Resource::Buffer(buffer));
    }
    let prediction = predict(&job, STEP_LIMIT).ok()?;
    Some((job, prediction))
}

/// The first program of a seed that writes something, nearly all of it sharp, and its attempt.
fn generate(seed: u64) -> (String, Vec<Node>, u64) {
    let usable = |attempt| {
        let (declarations, code) = program(seed, attempt);
        let (job, prediction) = prepare(seed, &format!("{declarations}{}", listing(&code)))?;
        let (written, sharp) = count_written(&job, &prediction);
        (written > 0 && sharp * 10 >= written * 9).then_some((declarations, code, attempt))
    };
    (0..100).find_map(usable).expect("no usable program")
}

fn fault(vulkan: &mut Vulkan, seed: u64, listing: &str) -> Option<String> {
    let (job, prediction) = prepare(seed, listing)?;
    match vulkan.run(&job) {
        Ok(outcome) => differences(&prediction, &outcome),
        Err(failure) => Some(failure.to_string()),
    }
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn random_programs_agree() {
    let mut vulkan = Vulkan::validating().unwrap();
    let mut failed = Vec::new();
    for seed in seeds() {
        let (declarations, code, _) = generate(seed);
        let mut fault = |code: &str| fault(&mut vulkan, seed, &format!("{declarations}{code}"));
        if fault(&listing(&code)).is_some() {
            let code = listing(&shrink(code, |code| fault(code).is_some()));
            println!("seed {seed}: {}\n{declarations}{code}", fault(&code).unwrap_or_default());
            failed.push(seed);
            assert!(failed.len() < 5, "stopped after the failing seeds {failed:?}");
        }
    }
    assert!(failed.is_empty(), "failing seeds: {failed:?}");
    println!("{} programs agree", seeds().count());
}

#[test]
fn random_programs_are_varied_and_mostly_defined() {
    let programs: Vec<_> = (0..60).map(generate).collect();
    let retries: u64 = programs.iter().map(|(_, _, attempt)| attempt).sum();
    assert!(retries < 40, "{retries} programs were thrown away");
    let text: String = programs.iter().map(|(_, code, _)| listing(code)).collect();
    for part in ["continuec", "retc", "default", "else", "callc", "swapc", "x0[r", "-|r", "null"] {
        assert!(text.contains(part), "no program has {part}");
    }
}

#[test]
fn a_failure_shrinks_to_its_cause() {
    let programs = (1..).map(|seed| program(seed, 0).1);
    let code = programs.into_iter().find(|code| listing(code).contains("swapc")).unwrap();
    let shrunk = listing(&shrink(code, |code| code.contains("swapc")));
    assert!(shrunk.starts_with("swapc") && shrunk.lines().count() == 1, "{shrunk}");
}
