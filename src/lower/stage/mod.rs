//! The module as a whole: its functions, its entry point, and what differs between stages.

mod compute;
mod geometry;
mod hull;
mod modes;
mod pixel;

use spirv::Op;

use super::{Lowering, Step};
use crate::analysis::{Phase, Subject};
use crate::dxbc::Stage;
use crate::error::Result;
use crate::limits;
use crate::spv::Position;

/// What the stages track while the instructions go by.
#[derive(Default)]
pub struct State {
    pub calls_divergently: bool,
    interlock: pixel::Interlock,
}

impl Lowering<'_> {
    pub(super) fn module(&mut self) -> Result<()> {
        let sections = &self.analysis.sections;
        self.globals.functions.extend(sections.iter().map(|_| self.spv.new_id()));
        self.declare_varyings();
        let mut main_prologue = Position::default();
        for (index, section) in sections.iter().enumerate() {
            // A hull shader's first section only declares.
            if section.is_used && (index > 0 || self.stage != Stage::Hull) {
                self.lower_section(index)?;
                main_prologue = if index == 0 { self.prologue } else { main_prologue };
            }
        }
        self.section = &sections[0];
        self.take_deferred_derivatives(main_prologue);

        let mut entry_point = self.globals.functions[0];
        if self.stage == Stage::Hull {
            self.begin_function(entry_point);
            self.run_phases();
            self.end_function();
        } else if self.wraps_main() {
            entry_point = self.spv.new_id();
            self.begin_function(entry_point);
            self.run_wrapped_main();
            self.end_function();
        }
        let model = self.declare_modes(entry_point);
        if self.options.debug_names {
            self.spv.name(entry_point, &self.options.entry_point);
        }
        self.check_size()?;
        let variables = self.spv.variable_count();
        limits::at_most(
            variables,
            limits::SPIRV_VARIABLES,
            "the number of the module's variables",
        )?;
        self.spv.finish(model, entry_point, &self.options.entry_point);
        Ok(())
    }

    pub(super) fn end_function(&mut self) {
        self.terminate(Op::Return, []);
        self.spv.statement(Op::FunctionEnd, []);
    }

    pub(super) fn begin_stage_section(&mut self) {
        if self.section.is_subroutine {
            // With nested calls, its callers may not all have been seen yet.
            if self.state.calls_divergently || self.analysis.usage.nests_calls {
                self.flow.diverge(0);
            }
            return;
        }
        match self.stage {
            Stage::Pixel => self.begin_pixel_shader(),
            Stage::Compute => self.begin_compute_shader(),
            _ => {}
        }
    }

    /// Whether [`Self::before_statement`] has anything to do in this section.
    pub(super) fn has_statement_hooks(&self) -> bool {
        let subject = Subject { program: self.program, options: self.options, stage: self.stage };
        !self.section.is_subroutine && (self.locks_in_place() || subject.adds_barriers())
    }

    #[inline(never)]
    pub(super) fn before_statement(&mut self, step: &Step) {
        match self.stage {
            Stage::Pixel => self.place_interlock(step),
            _ => self.sync(step.note.barrier.into()),
        }
    }

    /// The last statement that runs as part of this one: a construct's end, or itself.
    fn last_statement_of(&self, step: &Step) -> usize {
        let construct = self.analysis.constructs.get(step.note.construct as usize);
        construct.filter(|construct| construct.start == step.index).map_or(step.index, |it| it.end)
    }

    /// `ret`, which ends a subroutine, one instance of a phase, or the shader.
    pub(super) fn leave_function(&mut self) {
        match (self.stage, self.phase()) {
            _ if self.section.is_subroutine => {}
            (Stage::Geometry | Stage::Compute, _) | (_, Phase::PatchConstant) => {}
            (_, Phase::ControlPoint) => self.store_control_point(),
            _ => {
                self.end_interlock();
                self.store_outputs(None, |_| true);
            }
        }
        self.terminate(Op::Return, []);
    }
}
