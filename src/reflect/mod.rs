//! Decides a module's interface before any code is written: descriptors, inputs and outputs, and
//! the features that the device needs. The lowering follows what is decided here.

mod bindings;
mod captures;
mod image;
mod model;
mod needs;
mod placement;
mod varyings;

pub use bindings::Descriptors;
pub use image::*;
pub use model::*;

use crate::analysis::{Analysis, Subject};
use crate::error::Result;
use crate::options::Features;
use crate::shader::Shader;

/// The reflection under construction. Its lists are copied out at their exact size.
#[derive(Default)]
pub struct Reflector {
    pub descriptors: Descriptors,
    bindings: Vec<Binding>,
    push_constants: Vec<PushConstantRange>,
    inputs: Vec<Varying>,
    outputs: Vec<Varying>,
    features: Features,
}

/// What a reflection is made from.
#[derive(Clone, Copy)]
struct Source<'a> {
    shader: &'a Shader,
    subject: Subject<'a>,
    analysis: &'a Analysis,
}

impl Reflector {
    #[inline(always)]
    pub fn run(
        &mut self,
        shader: &Shader,
        subject: Subject,
        analysis: &Analysis,
    ) -> Result<Reflection> {
        let source = Source { shader, subject, analysis };
        self.features = Features::none();
        self.bindings.clear();
        self.push_constants.clear();
        self.inputs.clear();
        self.outputs.clear();
        self.list_bindings(source)?;
        self.list_varyings(source)?;
        let mut reflection = Reflection {
            stage: subject.stage,
            shader_model: subject.program.shader_model(),
            target: subject.options.target,
            features: self.features,
            bindings: move_out(&mut self.bindings),
            push_constants: move_out(&mut self.push_constants),
            inputs: move_out(&mut self.inputs),
            outputs: move_out(&mut self.outputs),
            info: analysis.info,
            runs_per_sample: varyings::runs_per_sample(source),
            rasterizer_samples_id: source.rasterizer_samples_id(),
            gather_offset_range: analysis.usage.gather_offset_range,
            immediate_constants: match self.descriptors.immediate_constants {
                Some(_) => {
                    subject.program.tokens[analysis.arrays.immediate_constants.clone()].to_vec()
                }
                None => Vec::new(),
            },
            warnings: Vec::new(),
        };
        needs::complete(&mut reflection, source)?;
        Ok(reflection)
    }
}

/// Empties a list into a new one of its size, and keeps its capacity.
#[inline(always)]
fn move_out<T>(list: &mut Vec<T>) -> Vec<T> {
    if list.is_empty() {
        return Vec::new();
    }
    let mut moved = Vec::with_capacity(list.len());
    moved.append(list);
    moved
}
