//! Pixel shaders: the position, `discard`, and the critical section around rasterizer-ordered views.

use spirv::{BuiltIn, Capability, GlslStd450Op, Op, StorageClass};

use crate::dxbc::{Group, Interpolation};
use crate::lower::{Lowering, Step};
use crate::options::Feature;
use crate::reflect;
use crate::spv::{Id, Real, Scalar, Type};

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

    /// Where a shader runs for each sample, Vulkan's position is the sample's, but Direct3D's is the
    /// pixel's centre unless it is declared `sample` (16.3). This puts the centre's in a variable.
    pub(in crate::lower) fn find_pixel_centre(&mut self) {
        if !self.reflection.runs_per_sample || self.section.is_subroutine {
            return;
        }
        let ports = &self.analysis.ports.inputs;
        let Some(index) = self.inputs.iter().position(|input| {
            let declared = ports.interpolation[usize::from(input.register)];
            input.built_in == Some(reflect::BuiltIn::FragCoord)
                && !declared.is_some_and(Interpolation::is_per_sample)
        }) else {
            return;
        };
        let [pair, whole] = [2, 4].map(|width| Scalar::Float.times(width));
        let variable = self.varying_variable(StorageClass::Input, index);
        let at_sample = self.spv.op(Op::Load, whole, [variable]);
        let xy = self.spv.op(Op::VectorShuffle, pair, [at_sample, at_sample, 0, 1]);
        let operands =
            [self.spv.glsl(GlslStd450Op::Floor, pair, [xy]), self.spv.real(pair, Real::HALF)];
        let centre = self.spv.op(Op::FAdd, pair, operands);
        let mut at_centre = self.spv.op(Op::VectorShuffle, whole, [centre, at_sample, 0, 1, 4, 5]);
        // Drivers differ in where they take w, so it stays as it is.
        if ports.used[usize::from(self.inputs[index].register)] & 0b0100 != 0 {
            // Depth is linear on the screen, so its slopes lead from the sample to the centre.
            let way = self.spv.op(Op::FSub, pair, [centre, xy]);
            let mut z = self.spv.op(Op::CompositeExtract, Type::FLOAT, [at_sample, 2]);
            let slopes = [Op::DPdx, Op::DPdy].map(|op| self.spv.op(op, Type::FLOAT, [z]));
            for (axis, slope) in (0..).zip(slopes) {
                let distance = self.spv.op(Op::CompositeExtract, Type::FLOAT, [way, axis]);
                z = self.spv.glsl(GlslStd450Op::Fma, Type::FLOAT, [slope, distance, z]);
            }
            at_centre = self.spv.op(Op::CompositeInsert, whole, [z, at_centre, 2]);
        }
        self.globals.singles.pixel_centre = self.spv.variable(StorageClass::Private, whole, None);
        self.spv.statement(Op::Store, [self.globals.singles.pixel_centre, at_centre]);
        self.prologue = self.spv.position();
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
