//! Decides a module's interface before any code is written: descriptors, inputs and outputs, and
//! the features that the device needs. The lowering follows what is decided here.

mod bindings;
mod by_register;
mod captures;
mod commuting;
mod constant_names;
mod device_limits;
mod fixed_function;
mod idle_rules;
mod indirection;
mod needs;
mod output_limits;
mod overrides;
mod placement;
mod plan;
mod portability;
mod routes;
mod slices;
mod varyings;
mod wanted;

pub use bindings::{Descriptors, Placement};
use fixed_function::FixedFunction;
pub use fixed_function::{is_fog, note_fog_input};
pub use plan::{Adjustment, Plan, interpolation_of};
pub use slices::unlisted_elements;
pub use wanted::wanted_outputs;

use crate::analysis::{Analysis, Context};
use crate::error::Result;
use crate::interface::{Features, Reflection, Stage, StageInfo, Target};
use crate::shader::Shader;

/// Keeps the last reflection, and the capacity of its lists.
pub struct Reflector {
    pub descriptors: Descriptors,
    pub reflection: Reflection,
    /// The input register and the component that hold the fog coordinate, if there is fog.
    fog_input: (usize, usize),
    routes: Vec<routes::Route>,
}

impl Default for Reflector {
    fn default() -> Self {
        let reflection = Reflection {
            stage: Stage::Compute,
            shader_model: (0, 0),
            target: Target::Vulkan1_0,
            features: Features::none(),
            bindings: Vec::new(),
            addressed_buffers: Vec::new(),
            push_constants: Vec::new(),
            varyings: Vec::new(),
            first_output: 0,
            info: StageInfo::default(),
            runs_per_sample: false,
            rasterizer_samples_id: None,
            gather_offset_range: None,
            uniform_buffer_range: 0,
            immediate_constants: Vec::new(),
            commuting_writes: Vec::new(),
            warnings: Vec::new(),
        };
        Self {
            descriptors: Descriptors::default(),
            reflection,
            fog_input: (0, 0),
            routes: Vec::new(),
        }
    }
}

/// What a reflection is made from.
#[derive(Clone, Copy)]
struct Analyzed<'a> {
    shader: &'a Shader,
    context: Context<'a>,
    analysis: &'a Analysis,
}

impl Reflector {
    #[inline(never)]
    pub fn run(&mut self, shader: &Shader, context: Context, analysis: &Analysis) -> Result<()> {
        let analyzed = Analyzed { shader, context, analysis };
        let reflection = &mut self.reflection;
        reflection.stage = context.stage;
        reflection.shader_model = context.program.shader_model();
        reflection.target = context.options.target;
        reflection.features = Features::none();
        reflection.bindings.clear();
        reflection.addressed_buffers.clear();
        reflection.push_constants.clear();
        reflection.varyings.clear();
        reflection.first_output = 0;
        reflection.info = analysis.info;
        reflection.runs_per_sample = analysis.io.runs_per_sample && context.stage == Stage::Pixel;
        reflection.rasterizer_samples_id = analyzed.rasterizer_samples_id();
        reflection.gather_offset_range = analysis.usage.gather_offset_range;
        reflection.uniform_buffer_range = 0;
        reflection.immediate_constants.clear();
        reflection.warnings.clear();
        reflection.commuting_writes.clear();
        if analysis.usage.may_commute {
            reflection.list_commuting_writes(analysis);
        }
        self.routes.clear();
        self.list_bindings(analyzed)?;
        self.list_varyings(analyzed)?;
        if let Some(state) = FixedFunction::new(context.options, &self.reflection) {
            self.add_state_values(state)?;
        }
        if let Some(overrides) = &context.options.overrides {
            self.add_override_values(analyzed, overrides)?;
        }
        if self.descriptors.immediate_constants.is_some() {
            let words = &context.program.tokens[analysis.arrays.immediate_constants.clone()];
            self.reflection.immediate_constants.extend(words);
        }
        if let Some(place) = context.options.pushed_buffer {
            self.add_pushed_buffer(place);
        }
        if context.options.driver.translates_modules() {
            self.adapt_to_translator(analyzed)?;
        }
        needs::complete(&mut self.reflection, analyzed)?;
        match context.options.limits {
            Some(_) => device_limits::check(&self.reflection, context.options),
            None => Ok(()),
        }
    }

    /// Moves the reflection out, with lists of their exact size.
    #[inline(always)]
    pub fn take(&mut self) -> Reflection {
        let kept = &mut self.reflection;
        Reflection {
            bindings: move_out(&mut kept.bindings),
            addressed_buffers: move_out(&mut kept.addressed_buffers),
            push_constants: move_out(&mut kept.push_constants),
            varyings: move_out(&mut kept.varyings),
            immediate_constants: move_out(&mut kept.immediate_constants),
            commuting_writes: move_out(&mut kept.commuting_writes),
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
