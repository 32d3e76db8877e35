//! The module as a whole: its functions and their control flow, its entry point, and what differs
//! between stages.

mod compute;
mod flow;
mod geometry;
mod hull;
mod modes;
mod pixel;

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::ops::Range;

use spirv::Op;

use super::{Lowering, Step};
use crate::analysis::{Phase, Section};
use crate::error::Result;
use crate::interface::Stage;
use crate::limits;
use crate::reflect::Plan;
use crate::spv::{FunctionId, VariableId};

#[derive(Default)]
pub struct Buffers {
    /// By section.
    functions: Vec<FunctionId>,
    /// By an interface's tables and a call site: the function that picks a method.
    dispatchers: HashMap<(Range<usize>, u32), FunctionId, BuildHasherDefault<DefaultHasher>>,
}

pub struct State<'a> {
    known: &'a mut Buffers,
    /// The code that is being written.
    section: &'a Section,
    calls_divergently: bool,
    interlock: pixel::Interlock,
    is_discarded: Option<VariableId>,
    has_killed_discarded: bool,
    has_failed_alpha_test: Option<VariableId>,
    emitted_vertices: Option<VariableId>,
}

impl<'a> State<'a> {
    pub fn new(plan: &Plan<'a>, known: &'a mut Buffers) -> Self {
        known.functions.clear();
        known.dispatchers.clear();
        let (section, interlock) = (&plan.analysis.sections[0], pixel::Interlock::Ahead);
        Self {
            known,
            section,
            calls_divergently: false,
            interlock,
            is_discarded: None,
            has_killed_discarded: false,
            has_failed_alpha_test: None,
            emitted_vertices: None,
        }
    }

    pub fn is_in_subroutine(&self) -> bool {
        self.section.is_subroutine
    }
}

impl Lowering<'_> {
    pub(super) fn module(&mut self) -> Result<()> {
        let (sections, is_hull) = (&self.plan.analysis.sections, self.plan.stage == Stage::Hull);
        self.stage.known.functions.resize_with(sections.len(), || self.f.module().new_id());
        self.io.declare_varyings(self.f.module());
        let mut main_prologue = None;
        // A hull shader's first section only declares.
        for index in (usize::from(is_hull)..sections.len()).filter(|&index| sections[index].is_used)
        {
            self.section(index)?;
            main_prologue.get_or_insert(self.f.prologue());
        }
        self.stage.section = &sections[0];
        let (mut entry_point, size) = (self.stage.known.functions[0], sections[0].statements.len());
        if let Some(prologue) = main_prologue.filter(|_| self.has_deferred_derivatives()) {
            self.f.return_to(prologue, size);
            self.in_prologue(Self::take_deferred_derivatives);
        }
        if is_hull {
            self.f.begin(entry_point, size);
            self.run_phases();
            self.f.end();
        } else if self.wraps_main() {
            entry_point = self.f.module().new_id();
            self.f.begin(entry_point, size);
            self.run_wrapped_main();
            self.f.end();
        }
        let model = modes::declare(self.f.module(), self.plan, entry_point);
        if self.plan.has_names() {
            self.f.module().name(entry_point, self.plan.entry_point());
        }
        if self.plan.is_for_webgpu() {
            self.f.module().rewrite_for_wgsl();
        } else if self.plan.has_safe_metal_math() {
            self.f.module().write_exact_arithmetic_as_fma();
        }
        self.check_size()?;
        let count = self.f.written().variable_count();
        limits::at_most(count, limits::SPIRV_VARIABLES, "the number of the module's variables")?;
        let features = self.plan.reflection.features;
        self.f.module().finish(model, entry_point, self.plan.entry_point(), features);
        Ok(())
    }

    fn section(&mut self, index: usize) -> Result<()> {
        let (plan, section) = (self.plan, &self.plan.analysis.sections[index]);
        self.stage.section = section;
        self.f.begin(self.stage.known.functions[index], section.statements.len());
        let input_slots = self.registers.begin_section(self.f, section);
        let is_main_per_sample = plan.reflection.runs_per_sample && !section.is_subroutine;
        if is_main_per_sample {
            self.f.in_prologue(|f| self.io.find_pixel_centre(f));
        }
        if self.io.load_inputs(self.f, input_slots) {
            self.registers.note_loaded_inputs(input_slots);
        }
        if section.is_subroutine {
            // With nested calls, its callers may not all have been seen yet.
            if self.stage.calls_divergently || plan.analysis.usage.nests_calls {
                self.f.diverge();
            }
        } else if is_main_per_sample {
            self.run_per_sample();
        } else if plan.stage == Stage::Compute {
            self.begin_compute_shader();
        }
        self.statements(section)?;
        if self.f.is_reachable() {
            self.leave_function();
        }
        self.f.end();
        Ok(())
    }

    /// Whether [`Self::before_statement`] has anything to do in this section.
    pub(super) fn has_statement_hooks(&self) -> bool {
        !self.stage.is_in_subroutine()
            && (self.locks_in_place()
                || self.kills_in_place()
                || self.plan.analysis.has_added_barriers)
    }

    #[inline(never)]
    pub(super) fn before_statement(&mut self, step: &Step) {
        match self.plan.stage {
            Stage::Pixel => {
                self.place_interlock(step);
                self.place_kill(step);
            }
            _ => self.sync(step.facts.barrier.into()),
        }
    }

    /// Ends a subroutine, one instance of a phase, or the shader.
    fn leave_function(&mut self) {
        match (self.plan.stage, self.stage.section.phase) {
            _ if self.stage.is_in_subroutine() => {}
            (Stage::Geometry | Stage::Compute, _) | (_, Phase::PatchConstant) => {}
            (_, Phase::ControlPoint) => self.store_control_point(),
            (_, Phase::Main) => {
                self.end_interlock();
                if self.kills_in_place() {
                    self.kill_discarded();
                }
                self.store_outputs(None, |_| true);
                if self.plan.alpha_test().is_some() {
                    self.test_alpha();
                }
            }
        }
        self.f.terminate(Op::Return);
    }
}
