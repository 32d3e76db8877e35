//! Derivatives. Direct3D defines those of inputs and constants even where the four pixels of a quad
//! have taken different branches (16.8.2). Vulkan doesn't, so there they are *hoisted*: taken at the
//! start of the shader.

use spirv::{Capability, Op, StorageClass};

use crate::components::component_count;
use crate::lower::operands::{SavedSource, Source};
use crate::lower::{Lowering, Step};
use crate::options::Workaround;
use crate::spv::{Scalar, VariableId};
use crate::ssa::Value;

/// A derivative that a subroutine reads from a variable, which the main program has yet to set.
pub struct Deferred {
    op: Op,
    source: SavedSource,
    positions: u8,
    variable: VariableId,
}

impl Lowering<'_> {
    pub(in crate::lower) fn derivative(&mut self, step: &Step, op: Op) {
        self.f.module().require(Capability::DerivativeControl);
        let [source] = step.sources();
        let result = match self.hoistable(source) {
            Some(source) => self.hoisted_derivative(op, source, step.live()),
            None => self.differentiate(op, source, step.live()),
        };
        self.write_value(step, result);
    }

    /// The source, if its derivatives must be hoisted.
    pub(in crate::lower) fn hoistable(&self, source: Source) -> Option<SavedSource> {
        let must =
            self.f.is_divergent(None) && !self.plan.works_around(Workaround::DivergentDerivatives);
        must.then(|| source.saved()).flatten()
    }

    pub(in crate::lower) fn hoisted_derivative(
        &mut self,
        op: Op,
        source: SavedSource,
        positions: u8,
    ) -> Value {
        if !self.stage.is_in_subroutine() {
            return self.in_prologue(|this| this.differentiate(op, source.source(), positions));
        }
        let ty = Scalar::Float.times(component_count(positions));
        let variable = self.f.module().variable(StorageClass::Private, ty, None);
        self.alu.lists.deferred_derivatives.push(Deferred { op, source, positions, variable });
        self.f.load_own(ty, variable)
    }

    fn differentiate(&mut self, op: Op, source: Source, positions: u8) -> Value {
        let value = self.float(source, positions);
        self.f.derivative(op, value)
    }

    pub(in crate::lower) fn has_deferred_derivatives(&self) -> bool {
        !self.alu.lists.deferred_derivatives.is_empty()
    }

    /// Takes what the subroutines need. This belongs in the main program's prologue.
    pub(in crate::lower) fn take_deferred_derivatives(&mut self) {
        while let Some(Deferred { op, source, positions, variable }) =
            self.alu.lists.deferred_derivatives.pop()
        {
            let value = self.differentiate(op, source.source(), positions);
            self.f.store(StorageClass::Private, variable, &[], value);
        }
    }
}
