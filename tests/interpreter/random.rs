//! Random programs on the interpreter and on Vulkan. `DXSPV_RANDOM=0..20000` picks the seeds.

use std::ops::Range;

use dxspv::Stage;
use dxspv::unstable::exec::{
    Case, Failure, Job, Prediction, Value, Vulkan, count_written, differences, predict,
};

use crate::generator::{Program, program};
use crate::inputs::directives;
use crate::tree::{listing, shrink};

const STEP_LIMIT: u64 = 100_000;

/// The seeds that run without `DXSPV_RANDOM`.
pub fn quick_seeds(stage: Stage) -> Range<u64> {
    match stage {
        Stage::Pixel => 0..200,
        Stage::Vertex => 0..120,
        _ => 0..150,
    }
}

fn seeds(stage: Stage) -> Range<u64> {
    let Ok(text) = std::env::var("DXSPV_RANDOM") else { return quick_seeds(stage) };
    let (first, end) = text.split_once("..").expect("DXSPV_RANDOM is no range such as 0..20000");
    first.parse().unwrap()..end.parse().unwrap()
}

/// In a vertex shader, lavapipe may take a small integer for 0 if it is selected against 0x3f800000.
fn trips_lavapipe(program: &Program) -> bool {
    let is_affected = |line: &str| {
        (line.starts_with("movc") || line.starts_with("swapc"))
            && line.contains("0x3f800000")
            && line.matches("l(").count() >= 2
    };
    program.interface.stage == Stage::Vertex && listing(&program.code).lines().any(is_affected)
}

/// A program with its inputs and options.
pub struct Trial {
    pub program: Program,
    pub directives: String,
    /// How many programs of its seed were thrown away.
    pub attempt: u64,
}

impl Trial {
    /// The first program of a seed that writes something, nearly all of it sharp.
    pub fn new(stage: Stage, seed: u64) -> Self {
        let usable = |attempt| {
            let program = Some(program(stage, seed, attempt)).filter(|it| !trips_lavapipe(it))?;
            let trial = Self { directives: directives(&program.interface, seed), program, attempt };
            let (job, prediction) = trial.prepare(&trial.program.listing())?;
            let (written, sharp) = count_written(&job, &prediction);
            (written > 0 && sharp * 10 >= written * 9).then_some(trial)
        };
        (0..100).find_map(usable).expect("no usable program")
    }

    /// A case for this program or a changed one, without its `expect`s.
    fn case(&self, listing: &str) -> String {
        let lines = listing.lines().filter(|line| !line.is_empty());
        let shader: String = lines.map(|line| format!("    {line}\n")).collect();
        format!("dxspv case 1\nshader\n{shader}{}\n", self.directives)
    }

    /// The job for a listing, and what it should give.
    pub fn prepare(&self, listing: &str) -> Option<(Job, Prediction)> {
        let text = self.case(listing) + "expect u0 = ...";
        let mut case = Case::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let job = case.runs.remove(0).job;
        let prediction = predict(&job, STEP_LIMIT).ok()?;
        Some((job, prediction))
    }

    /// The words that differ, if any do, or why the listing didn't run.
    fn fault(&self, vulkan: &mut Vulkan, listing: &str) -> Option<Result<String, Failure>> {
        let (job, prediction) = self.prepare(listing)?;
        vulkan.run(&job).map(|outcome| differences(&prediction, &outcome)).transpose()
    }

    /// The least program that still fails in the same way, as a case for `dxspv run`, after its fault.
    fn report(&self, vulkan: &mut Vulkan) -> String {
        let whole = |code: &str| format!("{}{code}", self.program.declarations);
        let mut kind = |listing: &str| {
            self.fault(vulkan, listing).map(|fault| match fault {
                Ok(_) => "wrong values".to_owned(),
                Err(Failure::Translation(error)) => error.message().to_owned(),
                Err(_) => "no outcome".to_owned(),
            })
        };
        let first = kind(&self.program.listing());
        let fails = |code: &str| kind(&whole(code)) == first;
        let shrunk = whole(&listing(&shrink(self.program.code.clone(), fails)));
        let fault = self.fault(vulkan, &shrunk).expect("the fault comes and goes");
        let fault = fault.unwrap_or_else(|failure| failure.to_string());
        let mut text = format!("{fault}\n{}", self.case(&shrunk));
        for (output, values) in self.prepare(&shrunk).unwrap().1 {
            let words: Vec<_> = values.into_iter().map(expected_value).collect();
            text += &format!("expect {output} = {}\n", words.join(" "));
        }
        text
    }
}

fn expected_value(value: Value) -> String {
    match value {
        Value::Exact(bits) => format!("{bits:#x}"),
        Value::Between(low, high) if (high - low).is_finite() => {
            format!("{low:?}~{:?}", high - low)
        }
        Value::Nan => "nan".into(),
        _ => "_".into(),
    }
}

fn agree(stage: Stage) {
    let mut vulkan = Vulkan::validating().unwrap();
    let mut failed = Vec::new();
    for seed in seeds(stage) {
        let trial = Trial::new(stage, seed);
        if trial.fault(&mut vulkan, &trial.program.listing()).is_some() {
            println!("{stage} seed {seed}: {}", trial.report(&mut vulkan));
            failed.push(seed);
            assert!(failed.len() < 5, "stopped after the failing seeds {failed:?}");
        }
    }
    assert!(failed.is_empty(), "failing seeds: {failed:?}");
    println!("{} {stage} programs agree", seeds(stage).count());
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn compute_programs_agree() {
    agree(Stage::Compute);
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn vertex_programs_agree() {
    agree(Stage::Vertex);
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn pixel_programs_agree() {
    agree(Stage::Pixel);
}

#[test]
fn a_failure_shrinks_to_its_cause() {
    let programs = (1..).map(|seed| program(Stage::Compute, seed, 0).code);
    let code = programs.into_iter().find(|code| listing(code).contains("swapc")).unwrap();
    let shrunk = listing(&shrink(code, |code| code.contains("swapc")));
    assert!(shrunk.starts_with("swapc") && shrunk.lines().count() == 1, "{shrunk}");
}
