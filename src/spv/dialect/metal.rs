//! For SPIRV-Cross, on the way to Metal.

use std::collections::BTreeSet;

use spirv::{Decoration, GlslStd450Op, Op};

use super::instructions;
use crate::spv::{Builder, Scalar};

impl Builder {
    /// Writes each exact sum and product as the `fma` that gives the same bits. SPIRV-Cross turns
    /// the usual forms into calls that Metal may not optimize. It leaves an `fma` as it is, and
    /// Metal's safe math mode fuses that with nothing.
    #[cold]
    pub fn write_exact_arithmetic_as_fma(&mut self) {
        let marks = instructions(&self.decorations)
            .filter(|it| it.op() == Op::Decorate && it.0[2] == Decoration::NoContraction as u32);
        let (exact, code) = (BTreeSet::from_iter(marks.map(|it| it.0[1])), self.code.take());
        for instruction in instructions(&code) {
            let op = instruction.op();
            let is_exact = matches!(op, Op::FAdd | Op::FSub | Op::FMul | Op::VectorTimesScalar)
                && exact.contains(&instruction.0[2]);
            let ty = is_exact.then(|| self.result_type_of(instruction)).flatten();
            let Some(ty) = ty.filter(|ty| ty.scalar == Scalar::Float) else {
                self.keep(instruction);
                continue;
            };
            let [a, mut b] = [3, 4].map(|at| instruction.value(at));
            if op == Op::VectorTimesScalar {
                b = self.op(Op::CompositeConstruct, ty, [b; 4], ty.width.into());
            }
            let mut number = |value: f32| self.constant(ty, [value.to_bits(); 4]);
            let operands = match op {
                Op::FAdd => [b, number(1.0), a],
                Op::FSub => [b, number(-1.0), a],
                // Only this zero leaves the sign of every product as it is.
                _ => [a, b, number(-0.0)],
            };
            self.glsl(GlslStd450Op::Fma, ty, operands);
            // The result keeps its id, and so its decoration.
            let written = self.code.end();
            let result = written.len() - operands.len() - 3;
            written[result] = instruction.0[2];
        }
    }
}
