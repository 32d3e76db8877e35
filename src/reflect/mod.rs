//! Decides a module's interface before any code is written: descriptors, inputs and outputs, and
//! the features that the device needs. The lowering follows what is decided here.

mod bindings;
mod by_register;
mod captures;
mod image;
mod model;
mod needs;
mod output_limits;
mod pieces;
mod placement;
mod push_constants;
mod varyings;

pub use bindings::Descriptors;
pub use image::*;
pub use model::*;
pub use pieces::unlisted_elements;
pub use push_constants::*;

use crate::analysis::{Analysis, Subject};
use crate::dxbc::Stage;
use crate::error::Result;
use crate::options::{Features, Target};
use crate::shader::Shader;

/// Keeps the last reflection, and the capacity of its lists.
pub struct Reflector {
    pub descriptors: Descriptors,
    pub reflection: Reflection,
}

impl Default for Reflector {
    fn default() -> Self {
        let reflection = Reflection {
            stage: Stage::Compute,
            shader_model: (0, 0),
            target: Target::Vulkan1_0,
            features: Features::none(),
            bindings: Vec::new(),
            push_constants: Vec::new(),
            varyings: Vec::new(),
            first_output: 0,
            info: StageInfo::default(),
            runs_per_sample: false,
            rasterizer_samples_id: None,
            gather_offset_range: None,
            immediate_constants: Vec::new(),
            warnings: Vec::new(),
        };
        Self { descriptors: Descriptors::default(), reflection }
    }
}

/// What a reflection is made from.
#[derive(Clone, Copy)]
struct Source<'a> {
    shader: &'a Shader,
    subject: Subject<'a>,
    analysis: &'a Analysis,
}

impl Reflector {
    #[inline(never)]
    pub fn run(&mut self, shader: &Shader, subject: Subject, analysis: &Analysis) -> Result<()> {
        let source = Source { shader, subject, analysis };
        let reflection = &mut self.reflection;
        reflection.stage = subject.stage;
        reflection.shader_model = subject.program.shader_model();
        reflection.target = subject.options.target;
        reflection.features = Features::none();
        reflection.bindings.clear();
        reflection.push_constants.clear();
        reflection.varyings.clear();
        reflection.first_output = 0;
        reflection.info = analysis.info;
        reflection.runs_per_sample =
            analysis.ports.runs_per_sample && subject.stage == Stage::Pixel;
        reflection.rasterizer_samples_id = source.rasterizer_samples_id();
        reflection.gather_offset_range = analysis.usage.gather_offset_range;
        reflection.immediate_constants.clear();
        reflection.warnings.clear();
        self.list_bindings(source)?;
        self.list_varyings(source)?;
        if self.descriptors.immediate_constants.is_some() {
            let words = &subject.program.tokens[analysis.arrays.immediate_constants.clone()];
            self.reflection.immediate_constants.extend(words);
        }
        needs::complete(&mut self.reflection, source)
    }

    /// Moves the reflection out, with lists of their exact size.
    #[inline(always)]
    pub fn take(&mut self) -> Reflection {
        let kept = &mut self.reflection;
        Reflection {
            bindings: move_out(&mut kept.bindings),
            push_constants: move_out(&mut kept.push_constants),
            varyings: move_out(&mut kept.varyings),
            immediate_constants: move_out(&mut kept.immediate_constants),
            warnings: move_out(&mut kept.warnings),
            ..*kept
        }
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
