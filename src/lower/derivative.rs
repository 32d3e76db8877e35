//! Derivatives. Direct3D defines those of inputs and constants even where the pixels of a quad have
//! parted (16.8.2); Vulkan doesn't, so there they are taken at the start of the shader.

use spirv::{Capability, Op, StorageClass};

use super::values::Made;
use super::{Lowering, Step};
use crate::dxbc::{Opcode, Operand, OperandKind, component_count};
use crate::options::Workaround;
use crate::spv::{Id, Position, Scalar, Type};

/// A derivative of an operand of a statement.
#[derive(Clone, Copy)]
struct Derivative {
    op: Op,
    statement: usize,
    operand: usize,
    mask: u8,
}

impl Derivative {
    fn ty(self) -> Type {
        Scalar::Float.times(component_count(self.mask))
    }
}

/// A derivative that a subroutine reads from a variable, which the main program has yet to set.
#[derive(Clone, Copy)]
pub struct Deferred(Derivative, Id);

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn derivative_instruction(&mut self, step: &Step) {
        let op = match step.statement.opcode {
            Opcode::DerivRtx | Opcode::DerivRtxCoarse => Op::DPdxCoarse,
            Opcode::DerivRty | Opcode::DerivRtyCoarse => Op::DPdyCoarse,
            Opcode::DerivRtxFine => Op::DPdxFine,
            _ => Op::DPdyFine,
        };
        self.spv.require(Capability::DerivativeControl);
        let derivative = Derivative { op, statement: step.index, operand: 1, mask: step.live() };
        let id = match self.needs_hoisting(&step.operands[1]) {
            true => self.hoisted_derivative(op, 1, step.live()),
            false => self.differentiate(derivative),
        };
        self.write_value(step, id, derivative.ty());
    }

    pub(super) fn needs_hoisting(&self, source: &Operand) -> bool {
        use OperandKind::*;
        self.flow.is_divergent()
            && matches!(source.kind, Input | ConstantBuffer | ImmediateConstantBuffer | Immediate32)
            && source.relative == 0
            && !self.options.uses(Workaround::DivergentDerivatives)
    }

    /// The derivative of operand number `operand` of the current statement.
    pub(super) fn hoisted_derivative(&mut self, op: Op, operand: usize, mask: u8) -> Id {
        let derivative = Derivative { op, statement: self.statement, operand, mask };
        if !self.section.is_subroutine {
            return self.in_prologue(|this| this.differentiate(derivative));
        }
        let variable = self.spv.variable(StorageClass::Private, derivative.ty(), None);
        self.globals.deferred_derivatives.push(Deferred(derivative, variable));
        self.reads_varying = true;
        self.spv.op(Op::Load, derivative.ty(), [variable])
    }

    fn differentiate(&mut self, derivative: Derivative) -> Id {
        let Derivative { op, statement, operand, mask } = derivative;
        self.statement = statement;
        let source = &self.program.operands(&self.program.statements[statement])[operand];
        let value = self.float_source(source, mask);
        self.remember(Made::Derivative.key(op as u32, [value, 0, 0, 0]), |this| {
            this.spv.op(op, derivative.ty(), [value])
        })
    }

    /// Adds what the subroutines need to the main program's prologue.
    pub(super) fn take_deferred_derivatives(&mut self, main_prologue: Position) {
        if self.globals.deferred_derivatives.is_empty() {
            return;
        }
        self.enter_function_at(main_prologue);
        self.in_prologue(|this| {
            while let Some(Deferred(derivative, variable)) = this.globals.deferred_derivatives.pop()
            {
                let value = this.differentiate(derivative);
                this.spv.statement(Op::Store, [variable, value]);
            }
        });
    }
}
