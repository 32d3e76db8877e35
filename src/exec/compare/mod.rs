//! Runs any shader on the interpreter and on Vulkan, with made-up inputs, and compares the two.

mod inputs;
mod usage;

use std::fmt::Write;

use super::{Failure, Job, Outcome, Output, Prediction, Resource, Value, Vulkan, predict};
use crate::dxbc::OperandKind;
use crate::interface::{Feature, Stage};
use crate::options::Options;
use crate::shader::Shader;

/// The instructions that one set of inputs may take, over all invocations.
const STEP_LIMIT: u64 = 400_000;
/// The search for inputs ends once so many sets make most of the written words sharp.
const GOOD_RUNS: usize = 2;
/// A description lists no more words than this.
const WORDS_SHOWN: usize = 8;

/// What came of comparing one shader.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// No word differed. Of the `written` words, `sharp` ones were known closely, and at least one.
    Compared { written: usize, sharp: usize },
    /// The device gave words that Direct3D does not allow, or the run failed.
    Mismatched(String),
    /// A short reason, which is the same for like shaders.
    NotCompared(String),
}

/// Describes the words of `outcome` that `prediction` does not allow, if there are any.
pub fn differences(prediction: &Prediction, outcome: &Outcome) -> Option<String> {
    let mut lines = Vec::new();
    for (output, values) in prediction {
        let words = outcome.get(output).map_or(&[][..], Vec::as_slice);
        if words.len() != values.len() {
            lines.push(format!("{output} has {} words, not {}", words.len(), values.len()));
        }
        let wrong =
            values.iter().zip(words).enumerate().filter(|(_, (value, word))| !value.admits(**word));
        lines.extend(wrong.map(|(at, (value, &word))| {
            format!("{output} word {at}: expected {value}, got {}", Value::Exact(word))
        }));
    }
    let mut text = lines[..lines.len().min(WORDS_SHOWN)].join("\n");
    if lines.len() > WORDS_SHOWN {
        let _ = write!(text, "\nand {} more", lines.len() - WORDS_SHOWN);
    }
    (!lines.is_empty()).then_some(text)
}

/// How many words the shader changed, and how many of those are sharp. A NaN is not counted as
/// sharp, since many wrong computations give one too.
pub fn count_written(job: &Job, prediction: &Prediction) -> (usize, usize) {
    let exports = |kinds: &[OperandKind]| {
        let mut operands = job.shaders.iter().flat_map(|shader| &shader.program().operands);
        operands.any(|operand| kinds.contains(&operand.kind))
    };
    let (mut written, mut sharp) = (0, 0);
    for (&output, values) in prediction {
        let targets = &job.draw.targets;
        let before: &[u32] = match output {
            Output::Uav(register) | Output::Counter(register) => match &job.resources[&register] {
                Resource::Buffer(buffer) if output == Output::Counter(register) => {
                    &[buffer.counter]
                }
                Resource::Buffer(buffer) => &buffer.words,
                Resource::Texture(texture) => &texture.words,
                Resource::Sampler(_) => continue,
            },
            Output::Target(_) => &targets.clear,
            Output::Depth
                if exports(&[
                    OperandKind::Depth,
                    OperandKind::DepthGreaterEqual,
                    OperandKind::DepthLessEqual,
                ]) =>
            {
                &[targets.clear_depth]
            }
            Output::Stencil if exports(&[OperandKind::StencilRef]) => &[0],
            Output::Vertices { register, .. } => &blank_vertex(job, register),
            _ => continue,
        };
        for (&value, _) in values
            .iter()
            .zip(before.iter().cycle())
            .filter(|(value, before)| value.exact() != Some(**before))
        {
            written += 1;
            sharp += usize::from(value.is_sharp() && value != Value::Nan);
        }
    }
    (written, sharp)
}

/// What a vertex's `o#` would hold if nothing were written: 0 outside the signature.
fn blank_vertex(job: &Job, register: u32) -> [u32; 4] {
    let elements = job.shaders.iter().flat_map(Shader::output_signature);
    let mask = elements
        .filter(|element| element.register() == Some(register))
        .fold(0, |mask, element| mask | element.mask());
    [0, 1, 2, 3].map(|component| if mask >> component & 1 != 0 { super::UNWRITTEN } else { 0 })
}

struct Candidate {
    recipe: usize,
    job: Job,
    prediction: Prediction,
    written: usize,
    sharp: usize,
}

impl Candidate {
    fn share(&self) -> f64 {
        self.sharp as f64 / self.written as f64
    }
}

/// The inputs on which the interpreter knows most about the results, or why there are none.
fn search(shader: &Shader, options: &Options) -> Result<Vec<Candidate>, String> {
    let mut candidates: Vec<Candidate> = Vec::new();
    let mut reason = "it writes nothing".to_owned();
    for (recipe, job) in inputs::jobs(shader, options).enumerate() {
        match predict(&job, STEP_LIMIT) {
            Ok(prediction) => match count_written(&job, &prediction) {
                (0, _) => {}
                (_, 0) => reason = "all that it writes is undefined or too inexact".to_owned(),
                (written, sharp) => {
                    candidates.push(Candidate { recipe, job, prediction, written, sharp })
                }
            },
            Err(Failure::Skipped(why)) => reason = why,
            Err(failure) => return Err(format!("the interpreter refuses it: {failure}")),
        }
        if candidates.iter().filter(|candidate| candidate.share() >= 0.8).count() >= GOOD_RUNS {
            break;
        }
    }
    candidates.sort_by(|a, b| b.share().total_cmp(&a.share()));
    candidates.truncate(GOOD_RUNS);
    if candidates.is_empty() { Err(reason) } else { Ok(candidates) }
}

/// Compares a compute, vertex or pixel shader. The inputs depend on nothing but the shader.
pub fn compare(vulkan: &mut Vulkan, shader: &Shader, options: &Options) -> Verdict {
    let mut allowed = options.clone();
    if vulkan.adds_halves() {
        // The interpreter learns from the options how exact minimum precision must be.
        allowed = allowed.with_features(options.features().with(Feature::Float16));
    }
    compare_with(shader, &allowed, |job| vulkan.run(job))
}

/// [`compare`], with another way to run a job.
pub fn compare_with(
    shader: &Shader,
    options: &Options,
    mut run: impl FnMut(&Job) -> Result<Outcome, Failure>,
) -> Verdict {
    if !matches!(shader.program().stage(), Some(Stage::Compute | Stage::Vertex | Stage::Pixel)) {
        return Verdict::NotCompared("it is no compute, vertex or pixel shader".into());
    }
    let candidates = match search(shader, options) {
        Ok(candidates) => candidates,
        Err(reason) => return Verdict::NotCompared(reason),
    };
    let (mut written, mut sharp) = (0, 0);
    for candidate in candidates {
        let fault = match run(&candidate.job) {
            Ok(outcome) => differences(&candidate.prediction, &outcome),
            Err(Failure::Skipped(reason)) => return Verdict::NotCompared(reason),
            Err(Failure::Translation(error)) => {
                return Verdict::NotCompared(format!("it has no translation: {}", error.message()));
            }
            Err(Failure::Failed(message)) => Some(message),
        };
        if let Some(fault) = fault {
            return Verdict::Mismatched(format!("with input set {}:\n{fault}", candidate.recipe));
        }
        written += candidate.written;
        sharp += candidate.sharp;
    }
    Verdict::Compared { written, sharp }
}
