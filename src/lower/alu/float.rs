//! 32-bit float arithmetic and comparisons.

use std::f64::consts::TAU;

use spirv::{GlslStd450Op as Glsl, Op};

use super::modify;
use crate::components::{component_count, first_components};
use crate::lower::{Lowering, Step};
use crate::options::Workaround;
use crate::spv::{Real, Scalar, Type};
use crate::ssa::{Exactness, Function, Lane, Lanes, Operation, Value};

/// The largest float below 1.
const ALMOST_ONE: u32 = 0x3f7f_ffff;

/// The type of the live components.
#[inline(always)]
fn result_type(step: &Step) -> Type {
    Scalar::Float.times(component_count(step.live()))
}

impl Lowering<'_> {
    #[inline(always)]
    fn float_sources<const N: usize>(&mut self, step: &Step, positions: u8) -> [Value; N] {
        let (sources, mut values) = (step.sources::<N>(), [Value::default(); N]);
        for at in 0..N {
            values[at] = self.float(sources[at], positions);
        }
        values
    }

    #[inline(always)]
    fn write_arithmetic<const N: usize>(
        &mut self,
        step: &Step,
        operation: impl Into<Operation>,
        operands: [Value; N],
    ) {
        let result =
            self.f.arithmetic(operation, self.alu.exactness(step), result_type(step), operands);
        self.write_value(step, result);
    }

    #[inline(always)]
    pub(in crate::lower) fn add(&mut self, step: &Step) {
        if self.alu.looks_through_sums && self.add_by_origins(step) {
            return;
        }
        let (minuend, subtrahend) = match step.sources() {
            [a, b] if b.is_negated() => (a, b),
            [a, b] if a.is_negated() => (b, a),
            _ => {
                let operands = self.float_sources::<2>(step, step.live());
                return self.write_arithmetic(step, Op::FAdd, operands);
            }
        };
        let minuend = self.float(minuend, step.live());
        let mut lanes = self.bits(subtrahend, step.live());
        if subtrahend.is_absolute() {
            lanes = modify(self.f, &lanes, Scalar::Float, true, false);
        }
        let subtrahend = self.f.join(&lanes, Scalar::Float);
        // x - x tests for NaN and infinity, but Mesa folds it to 0 unless it is precise.
        let exactness =
            if minuend == subtrahend { self.alu.precise } else { self.alu.exactness(step) };
        let difference =
            self.f.arithmetic(Op::FSub, exactness, result_type(step), [minuend, subtrahend]);
        self.write_value(step, difference);
    }

    #[inline(always)]
    pub(in crate::lower) fn multiply(&mut self, step: &Step) {
        let mask = step.live();
        let (op, sources, second_mask) = match step.sources() {
            [a, b] if mask.is_power_of_two() => (Op::FMul, [a, b], mask),
            [a, b] if b.is_scalar(mask) => {
                (Op::VectorTimesScalar, [a, b], mask & mask.wrapping_neg())
            }
            [a, b] if a.is_scalar(mask) => {
                (Op::VectorTimesScalar, [b, a], mask & mask.wrapping_neg())
            }
            both => (Op::FMul, both, mask),
        };
        let factors = [self.float(sources[0], mask), self.float(sources[1], second_mask)];
        let product = self.f.arithmetic(op, self.alu.exactness(step), result_type(step), factors);
        if self.alu.notes_products {
            return self.write_product(step, product, factors);
        }
        self.write_value(step, product);
    }

    #[inline(always)]
    pub(in crate::lower) fn multiply_add(&mut self, step: &Step) {
        let operands = self.float_sources::<3>(step, step.live());
        self.write_arithmetic(step, Glsl::Fma, operands);
    }

    pub(in crate::lower) fn divide(&mut self, step: &Step) {
        let [dividend, divisor] = step.sources();
        let dividend = self.float(dividend, step.live());
        let divisor = self.floats(divisor, step.live());
        // Drivers fold a division by a literal zero to an undefined value. A product with the
        // reciprocal is the same infinity or NaN.
        let zero = |lane: Lane| lane.as_literal().filter(|bits| bits << 1 == 0);
        let one = Lane::literal(1f32.to_bits());
        let nonzero = divisor.map(|lane| zero(lane).map_or(lane, |_| one));
        let operands = [dividend, self.f.join(&nonzero, Scalar::Float)];
        if divisor.all(|lane| zero(lane).is_none()) {
            return self.write_arithmetic(step, Op::FDiv, operands);
        }
        let quotient =
            self.f.arithmetic(Op::FDiv, self.alu.exactness(step), result_type(step), operands);
        let factors = divisor
            .map(|lane| zero(lane).map_or(one, |sign| (sign | f32::INFINITY.to_bits()).into()));
        let operands = [quotient, self.f.join(&factors, Scalar::Float)];
        self.write_arithmetic(step, Op::FMul, operands);
    }

    pub(in crate::lower) fn reciprocal(&mut self, step: &Step) {
        let [value] = self.float_sources(step, step.live());
        let result = reciprocal(self.f, self.alu.exactness(step), value);
        self.write_value(step, result);
    }

    pub(in crate::lower) fn float_function<const N: usize>(&mut self, step: &Step, function: Glsl) {
        let operands = self.float_sources::<N>(step, step.live());
        let result = self.f.op(function, result_type(step), operands);
        self.write_value(step, result);
    }

    pub(in crate::lower) fn compare_floats(&mut self, step: &Step, op: Op) {
        let operands = self.float_sources::<2>(step, step.live());
        let result = self.f.op(op, result_type(step).of(Scalar::Bool), operands);
        self.write_value(step, result);
    }

    pub(in crate::lower) fn fraction(&mut self, step: &Step) {
        let (operands, ty) = (self.float_sources::<1>(step, step.live()), result_type(step));
        let mut result = self.f.op(Glsl::Fract, ty, operands);
        if self.plan.works_around(Workaround::StrictFrc) {
            // x - floor(x) rounds up to 1 for a tiny negative x.
            let [one, almost_one] = [self.f.real(ty, Real::ONE), self.f.splat(ty, ALMOST_ONE)];
            let is_one = self.f.op(Op::FOrdEqual, ty.of(Scalar::Bool), [result, one]);
            result = self.f.op(Op::Select, ty, [is_one, almost_one, result]);
        }
        self.write_value(step, result);
    }

    /// `OpDot` has no fixed order, so a dot product is a chain in the order x, y, z, w.
    pub(in crate::lower) fn dot(&mut self, step: &Step, width: u8) {
        if self.count_masks(step, width) {
            return;
        }
        let (exactness, mut factors) = (self.alu.exactness(step), [[Value::default(); 2]; 4]);
        let factors = &mut factors[..width.into()];
        let calls_to_pay_off = if width == 2 { 3 } else { 2 };
        let result = if self.plan.analysis.counts.repeats(step.opcode(), calls_to_pay_off) {
            let vectors = self.float_sources::<2>(step, first_components(width));
            self.alu.call_expansion(self.f, step, Type::FLOAT, vectors, |f, vectors| {
                for (axis, pair) in (0..).zip(&mut *factors) {
                    *pair = vectors.map(|it| f.extract(it, axis));
                }
                sum_of_products(f, exactness, Type::FLOAT, factors)
            })
        } else {
            for (axis, pair) in (0..).zip(&mut *factors) {
                *pair = self.float_sources(step, 1 << axis);
            }
            sum_of_products(self.f, exactness, Type::FLOAT, factors)
        };
        self.write_value(step, result);
    }

    pub(in crate::lower) fn sine_and_cosine(&mut self, step: &Step) {
        let results = [(0, Glsl::Sin), (1, Glsl::Cos)].map(|(which, function)| {
            let mask @ 1.. = step.facts.live_mask(which) else { return Lanes::EMPTY };
            let [mut angle] = self.float_sources(step, mask);
            let (f, ty, exactness) = (&mut *self.f, angle.ty(), self.alu.exactness(step));
            if self.plan.works_around(Workaround::ReduceSinCosRange) {
                // Vulkan's accuracy holds up to ±π, and Direct3D's up to ±100π.
                let [per_turn, minus_turn] =
                    const { [Real::new(1.0 / TAU), Real::new(-TAU)] }.map(|it| f.real(ty, it));
                let turns = f.arithmetic(Op::FMul, exactness, ty, [angle, per_turn]);
                let whole_turns = f.op(Glsl::RoundEven, ty, [turns]);
                angle = f.arithmetic(Glsl::Fma, exactness, ty, [whole_turns, minus_turn, angle]);
            }
            f.op(function, ty, [angle]).lanes()
        });
        self.write_both(step, results);
    }
}

pub fn reciprocal(f: &mut Function, exactness: Exactness, value: Value) -> Value {
    let one = f.real(value.ty(), Real::ONE);
    f.arithmetic(Op::FDiv, exactness, value.ty(), [one, value])
}

pub fn sum_of_products(
    f: &mut Function,
    exactness: Exactness,
    ty: Type,
    factors: &[[Value; 2]],
) -> Value {
    let first = f.arithmetic(Op::FMul, exactness, ty, factors[0]);
    factors[1..]
        .iter()
        .fold(first, |sum, &[a, b]| f.arithmetic(Glsl::Fma, exactness, ty, [a, b, sum]))
}
