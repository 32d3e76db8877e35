//! The reference interpreter: what a compute, vertex or pixel shader means, by the D3D11.3
//! functional specification. It shares the decoder with the translator, and nothing else.
//!
//! It computes for each output word the set of results that the specification allows, a [`Value`].

mod access;
mod addressed;
mod alu;
mod code;
mod double;
mod float;
mod flow;
mod identity;
mod machine;
mod memory;
mod pixel;
mod query;
mod sampling;
mod stages;
mod texture;
mod thread;
mod value;

use std::collections::BTreeMap;

use super::{Failure, Job, Outcome, Output, Resource};
use crate::exec::limits;
use crate::interface::{RegisterClass, Stage};
use crate::options::Workaround;
use code::Code;
use machine::Machine;
pub use value::Value;

/// The instructions that [`interpret`] runs, over all invocations, before it gives up.
const STEP_LIMIT: u64 = 5_000_000;
/// How often a job is run again to follow the effects of its races.
const PASS_LIMIT: usize = 8;

/// What each word of an [`Outcome`] may be.
pub type Prediction = BTreeMap<Output, Vec<Value>>;

fn skipped<T>(reason: &str) -> Result<T, Failure> {
    Err(Failure::Skipped(reason.to_owned()))
}

/// One outcome that Direct3D allows, made of [`Value::example`]s.
pub fn interpret(job: &Job) -> Result<Outcome, Failure> {
    let examples = |values: Vec<Value>| values.into_iter().map(Value::example).collect();
    Ok(predict(job, STEP_LIMIT)?
        .into_iter()
        .map(|(output, values)| (output, examples(values)))
        .collect())
}

/// All outcomes that Direct3D allows. A prediction also proves that the job ends on any device.
pub fn predict(job: &Job, step_limit: u64) -> Result<Prediction, Failure> {
    let [shader] = job.shaders.as_slice() else {
        return skipped("the interpreter runs one shader at a time");
    };
    let run = match shader.program().stage() {
        Some(Stage::Compute) => stages::compute,
        Some(Stage::Vertex) => stages::vertex,
        Some(Stage::Pixel) => pixel::draw,
        _ => return skipped("the interpreter runs only compute, vertex and pixel shaders"),
    };
    if changes_the_interface(job) {
        return skipped("the interpreter has no options that change inputs or outputs");
    }
    job.check()?;
    if uav_words(job) > limits::INTERPRETED_UAV_WORDS {
        let limit = limits::INTERPRETED_UAV_WORDS;
        return skipped(&format!("the interpreter holds at most {limit} words of UAVs"));
    }
    let code = Code::new(shader)?;
    let mut machine = Machine::new(job, &code);
    for _ in 0..PASS_LIMIT {
        machine.restart(step_limit);
        let mut prediction = run(&mut machine)?;
        if machine.addressed.may_fault() {
            return skipped("it may reach outside a buffer that goes by address");
        }
        if !machine.memory.has_stale_reads() {
            machine.memory.report(&mut prediction);
            return Ok(prediction);
        }
    }
    skipped("the effects of a race do not settle")
}

fn uav_words(job: &Job) -> usize {
    let uavs = job.resources.iter().filter(|(register, _)| register.class() == RegisterClass::Uav);
    uavs.map(|(_, resource)| match resource {
        Resource::Buffer(buffer) => buffer.words.len(),
        Resource::Texture(texture) => texture.words.len(),
        Resource::Sampler(_) => 0,
    })
    .sum()
}

fn changes_the_interface(job: &Job) -> bool {
    let options = &job.options;
    !(options.output_swizzles.is_empty() && options.vertex_locations.is_empty())
        || options.dual_source_blending
        || options.flip_y
        || options.vertex_state.is_some()
        || options.pixel_state.is_some()
        || options.overrides.is_some()
        || options.flat_inputs != 0
        || options.stream_output.is_some()
        || options.previous_stage.is_some()
        || options.next_stage.is_some()
        || options.uses(Workaround::ZeroNanOutputs)
}
