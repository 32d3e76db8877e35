//! Pixel shaders: `discard`, and the critical section around rasterizer-ordered views.

use spirv::{BuiltIn, Capability, Op};

use crate::dxbc::Group;
use crate::lower::{Lowering, Step};
use crate::options::Feature;
use crate::spv::{Id, Type};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Interlock {
    #[default]
    Ahead,
    Held,
    Released,
}

impl Lowering<'_> {
    pub(super) fn begin_pixel_shader(&mut self) {
        // Using the sample's number is what makes Vulkan run each sample, whatever else is read.
        if self.reflection.runs_per_sample {
            self.built_in_value(BuiltIn::SampleId, Type::UINT);
        }
    }

    /// A discarded pixel goes on for the sake of derivatives (22.5.1). Without demotion it is
    /// killed at the end, and writes nothing until then.
    fn defers_discard(&self) -> bool {
        let usage = &self.analysis.usage;
        usage.has(Group::Discard)
            && !self.reflection.features.contains(Feature::DemoteToHelperInvocation)
            && (usage.differentiates || usage.ordered_statements.is_some())
    }

    fn discard_flag(&mut self) -> Id {
        self.zeroed_variable(Type::BOOL, |singles| &mut singles.is_discarded)
    }

    #[inline(never)]
    pub(in crate::lower) fn discard(&mut self, step: &Step) {
        let test = self.test(step);
        self.when(test, |this| {
            if this.reflection.features.contains(Feature::DemoteToHelperInvocation) {
                this.spv.require(Capability::DemoteToHelperInvocation);
                this.spv.statement(Op::DemoteToHelperInvocation, []);
            } else if this.defers_discard() {
                let operands = [this.discard_flag(), this.spv.splat(Type::BOOL, 1)];
                this.spv.statement(Op::Store, operands);
            } else {
                this.terminate(Op::Kill, []);
            }
        });
    }

    /// Whether the invocation may write to UAVs, or `None` if Vulkan sees to that.
    pub(in crate::lower) fn may_write(&mut self) -> Option<Id> {
        self.defers_discard().then(|| {
            let flag = self.discard_flag();
            let is_discarded = self.spv.op(Op::Load, Type::BOOL, [flag]);
            self.spv.op(Op::LogicalNot, Type::BOOL, [is_discarded])
        })
    }

    /// An interlock must begin and end exactly once. With one way through the main program, it can
    /// do so right around the ordered accesses.
    pub(super) fn locks_in_place(&self) -> bool {
        let analysis = self.analysis;
        analysis.usage.ordered_statements.is_some()
            && !analysis.usage.has_calls
            && !analysis.sections[0].returns_early
    }

    fn locks_around_main(&self) -> bool {
        self.analysis.usage.ordered_statements.is_some() && !self.locks_in_place()
    }

    pub(super) fn place_interlock(&mut self, step: &Step) {
        let Some((first, last)) =
            self.analysis.usage.ordered_statements.filter(|_| !self.flow.is_nested())
        else {
            return;
        };
        if step.index > last {
            self.end_interlock();
        } else if self.state.interlock == Interlock::Ahead && self.last_statement_of(step) >= first
        {
            self.begin_interlock();
        }
    }

    fn begin_interlock(&mut self) {
        self.spv.statement(Op::BeginInvocationInterlockEXT, []);
        self.state.interlock = Interlock::Held;
    }

    pub(super) fn end_interlock(&mut self) {
        if self.state.interlock == Interlock::Held {
            self.spv.statement(Op::EndInvocationInterlockEXT, []);
            self.state.interlock = Interlock::Released;
        }
    }

    /// Whether something must happen on every way out of the main program.
    pub(super) fn wraps_main(&self) -> bool {
        self.locks_around_main() || self.defers_discard()
    }

    #[inline(never)]
    pub(super) fn run_wrapped_main(&mut self) {
        if self.locks_around_main() {
            self.begin_interlock();
        }
        self.call_section(0);
        self.end_interlock();
        if self.defers_discard() {
            let flag = self.discard_flag();
            let is_discarded = self.spv.op(Op::Load, Type::BOOL, [flag]);
            self.when(Some(is_discarded), |this| this.terminate(Op::Kill, []));
        }
    }
}
