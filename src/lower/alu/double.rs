//! Doubles. Each takes the lanes xy or zw, low word first.

use spirv::{GlslStd450Op as Glsl, Op};

use super::reciprocal;
use crate::components::first_components;
use crate::lower::{Lowering, Step};
use crate::spv::Scalar;
use crate::ssa::{Lanes, Value};

impl Lowering<'_> {
    fn double_sources<const N: usize>(&mut self, step: &Step, positions: u8) -> [Value; N] {
        step.sources().map(|source| {
            let lanes = self.doubles(source, positions);
            self.f.join(&lanes, Scalar::Double)
        })
    }

    pub(in crate::lower) fn move_doubles(&mut self, step: &Step) {
        let [source] = step.sources();
        let lanes = self.doubles(source, step.live());
        self.write(step, &lanes);
    }

    /// The conditions are x and y, for the first and the second double.
    pub(in crate::lower) fn choose_doubles(&mut self, step: &Step) {
        let [conditions, if_true, if_false] = step.sources();
        let conditions = self.integers(conditions, 0b11);
        let conditions = Lanes::masked(&[0, 0, 1, 1].map(|at| conditions[at]), step.live());
        let [if_true, if_false] = [if_true, if_false].map(|it| self.doubles(it, step.live()));
        let lanes = self.f.choose(&conditions, &if_true, &if_false);
        self.write(step, &lanes);
    }

    pub(in crate::lower) fn double_arithmetic(&mut self, step: &Step, op: Op) {
        let [a, b] = self.double_sources(step, step.live());
        let result = self.f.arithmetic(op, self.alu.exactness(step), a.ty(), [a, b]);
        self.write_value(step, result);
    }

    pub(in crate::lower) fn double_extreme(&mut self, step: &Step, function: Glsl) {
        let [a, b] = self.double_sources(step, step.live());
        let result = self.f.op(function, a.ty(), [a, b]);
        self.write_value(step, result);
    }

    /// `dfma` is always fused (22.14.7).
    pub(in crate::lower) fn fused_doubles(&mut self, step: &Step) {
        let operands = self.double_sources::<3>(step, step.live());
        let result = self.f.arithmetic(Glsl::Fma, self.alu.precise, operands[0].ty(), operands);
        self.write_value(step, result);
    }

    pub(in crate::lower) fn double_reciprocal(&mut self, step: &Step) {
        let [value] = self.double_sources(step, step.live());
        let result = reciprocal(self.f, self.alu.exactness(step), value);
        self.write_value(step, result);
    }

    pub(in crate::lower) fn compare_doubles(&mut self, step: &Step, op: Op) {
        self.narrow(step, |this, [a, b]| this.f.op(op, a.ty().of(Scalar::Bool), [a, b]));
    }

    pub(in crate::lower) fn narrow_doubles(&mut self, step: &Step, to: Scalar) {
        self.narrow(step, |this, [value]| match to {
            Scalar::Float => this.f.op(Op::FConvert, value.ty().of(to), [value]),
            _ => this.truncate(step, value, to),
        });
    }

    /// Doubles and 32-bit results pair up by order, not by position (22.17.1).
    fn narrow<const N: usize>(
        &mut self,
        step: &Step,
        compute: impl FnOnce(&mut Self, [Value; N]) -> Value,
    ) {
        let count = step.written().count_ones().min(2) as u8;
        let operands = self.double_sources(step, first_components(2 * count));
        let register = compute(self, operands).lanes().spread_over_zeros(step.written());
        self.write(step, &Lanes::masked(&register, step.live()));
    }

    pub(in crate::lower) fn widen_floats(&mut self, step: &Step) {
        let [source] = step.sources();
        let value = self.float(source, widened_positions(step));
        let result = self.f.op(Op::FConvert, value.ty().of(Scalar::Double), [value]);
        self.write_value(step, result);
    }
}

/// The double in xy comes from the source's x, and that in zw from its y (22.17.2).
pub(super) fn widened_positions(step: &Step) -> u8 {
    step.live() & 1 | step.live() >> 1 & 0b10
}
