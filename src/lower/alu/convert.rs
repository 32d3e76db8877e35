//! Conversions. Direct3D defines most of them more tightly than SPIR-V, so they take several
//! instructions.

use spirv::{GlslStd450Op as Glsl, Op};

use super::double::widened_positions;
use crate::lower::{Lowering, Step};
use crate::spv::{Real, Scalar, Type};
use crate::ssa::{Function, Lanes, Value};

impl Lowering<'_> {
    pub(in crate::lower) fn convert_integers(&mut self, step: &Step, from: Scalar, to: Scalar) {
        let [source] = step.sources();
        let positions = if to == Scalar::Double { widened_positions(step) } else { step.live() };
        let lanes = self.integers(source, positions);
        let result = convert_integers(self.f, &lanes, from, to);
        self.write_value(step, result);
    }

    pub(in crate::lower) fn truncate_floats(&mut self, step: &Step, to: Scalar) {
        let [source] = step.sources();
        let value = self.float(source, step.live());
        let result = self.truncate(step, value, to);
        self.write_value(step, result);
    }

    /// Turns floats or doubles into integers.
    pub(super) fn truncate(&mut self, step: &Step, value: Value, to: Scalar) -> Value {
        self.expand(step, 3, value, |f, value| clamp_to_integer(f, value, to == Scalar::Int))
    }

    pub(in crate::lower) fn pack_halves(&mut self, step: &Step) {
        let [source] = step.sources();
        let lanes = self.floats(source, step.live());
        let bits = self.f.join(&lanes, Scalar::Uint);
        let result = self.expand(step, 2, bits, float_to_half);
        self.write_value(step, result);
    }

    pub(in crate::lower) fn unpack_halves(&mut self, step: &Step) {
        let [source] = step.sources();
        let bits = self.uint(source, step.live());
        let result = self.expand(step, 2, bits, half_to_float);
        self.write_value(step, result);
    }

    /// Expands in place, or in a function if the shader has the opcode `shared_from` times.
    fn expand(
        &mut self,
        step: &Step,
        shared_from: u8,
        value: Value,
        body: impl Fn(&mut Function, Value) -> Value,
    ) -> Value {
        if !self.plan.analysis.counts.repeats(step.opcode(), shared_from) {
            return body(self.f, value);
        }
        self.alu.call_expansion(self.f, step, value.ty().of(Scalar::Uint), [value], |f, [it]| {
            body(f, it)
        })
    }
}

/// Turns signed or unsigned integers into floats or doubles.
pub fn convert_integers(f: &mut Function, lanes: &Lanes, from: Scalar, to: Scalar) -> Value {
    // spirv-opt folds a constant by the sign of its type.
    let value = f.join(lanes, if lanes.are_literals() { from } else { Scalar::Uint });
    let op = if from == Scalar::Int { Op::ConvertSToF } else { Op::ConvertUToF };
    f.op(op, to.times(lanes.width()), [value])
}

/// Truncates and clamps, with 0 for NaN (22.13.3). SPIR-V's conversions must stay in range.
fn clamp_to_integer(f: &mut Function, value: Value, is_signed: bool) -> Value {
    let ty = value.ty();
    let (words, bools) = (ty.of(Scalar::Uint), ty.of(Scalar::Bool));
    let is_float = ty.scalar == Scalar::Float;
    let (lowest, highest) = if is_signed {
        (const { Real::new(i32::MIN as f64) }, i32::MAX as u32)
    } else {
        (Real::ZERO, u32::MAX)
    };
    // The highest number in range that the type has.
    let exact_highest = match (is_float, is_signed) {
        (true, true) => const { Real::new((i32::MAX as f32).next_down() as f64) },
        (true, false) => const { Real::new((u32::MAX as f32).next_down() as f64) },
        (false, true) => const { Real::new(i32::MAX as f64) },
        (false, false) => const { Real::new(u32::MAX as f64) },
    };
    let [low, high] = [lowest, exact_highest].map(|limit| f.real(ty, limit));
    // NaN comes out as the low limit.
    let clamped = f.op(Glsl::NClamp, ty, [value, low, high]);
    let mut result =
        f.op(if is_signed { Op::ConvertFToS } else { Op::ConvertFToU }, words, [clamped]);
    if is_float {
        let is_past = f.op(Op::FOrdGreaterThan, bools, [value, high]);
        let highest = f.splat(words, highest);
        result = f.op(Op::Select, words, [is_past, highest, result]);
    }
    if is_signed {
        let is_nan = f.op(Op::IsNan, bools, [value]);
        let zero = f.splat(words, 0);
        result = f.op(Op::Select, words, [is_nan, zero, result]);
    }
    result
}

/// Writes integer operations with a literal second operand.
struct Words<'a>(&'a mut Function, Type);

impl Words<'_> {
    fn op(&mut self, op: Op, value: Value, literal: u32) -> Value {
        let literal = self.0.splat(self.1, literal);
        self.0.op(op, self.1, [value, literal])
    }

    fn min(&mut self, value: Value, literal: u32) -> Value {
        let literal = self.0.splat(self.1, literal);
        self.0.op(Glsl::UMin, self.1, [value, literal])
    }

    /// `below` where `value` is below `limit`, else `otherwise`.
    fn split(&mut self, value: Value, limit: u32, below: Value, otherwise: Value) -> Value {
        let limit = self.0.splat(self.1, limit);
        let is_below = self.0.op(Op::ULessThan, self.1.of(Scalar::Bool), [value, limit]);
        self.0.op(Op::Select, self.1, [is_below, below, otherwise])
    }
}

/// The difference of the exponent biases, at a float's exponent.
const REBIAS: u32 = 0x3800_0000;
const MANTISSA_SHIFT: u32 = 13;
const INFINITY: u32 = 0x7f80_0000;
const HALF_INFINITY: u32 = 0x7c00;
/// Half denormals count in steps of this.
const HALF_STEP: f64 = 1.0 / (1 << 24) as f64;

/// Rounds toward zero, never overflows, and keeps denormals (22.13.2).
fn float_to_half(f: &mut Function, bits: Value) -> Value {
    const LEAST_NORMAL: u32 = 0x3880_0000;
    const LARGEST: u32 = 0x477f_e000;
    const HALF_NAN: u32 = 0x7fff;
    let (ty, floats) = (bits.ty(), bits.ty().of(Scalar::Float));
    let mut words = Words(f, ty);
    let magnitude = words.op(Op::BitwiseAnd, bits, !(1 << 31));
    let finite = words.min(magnitude, LARGEST);
    let rebiased = words.op(Op::ISub, finite, REBIAS);
    let normal = words.op(Op::ShiftRightLogical, rebiased, MANTISSA_SHIFT);

    let tiny = words.min(magnitude, LEAST_NORMAL);
    let tiny = words.0.op(Op::Bitcast, floats, [tiny]);
    let scale = words.0.real(floats, const { Real::new(1.0 / HALF_STEP) });
    let steps = words.0.op(Op::FMul, floats, [tiny, scale]);
    let denormal = words.0.op(Op::ConvertFToU, ty, [steps]);

    let number = words.split(magnitude, LEAST_NORMAL, denormal, normal);
    let [infinity, nan] = [HALF_INFINITY, HALF_NAN].map(|bits| words.0.splat(ty, bits));
    let special = words.split(magnitude, INFINITY + 1, infinity, nan);
    let half = words.split(magnitude, INFINITY, number, special);
    let high_bits = words.op(Op::ShiftRightLogical, bits, 16);
    let sign = words.op(Op::BitwiseAnd, high_bits, 0x8000);
    f.op(Op::BitwiseOr, ty, [half, sign])
}

/// Reads the low 16 bits, and keeps denormals (22.13.1).
fn half_to_float(f: &mut Function, bits: Value) -> Value {
    const LEAST_NORMAL: u32 = 0x0400;
    let (ty, floats) = (bits.ty(), bits.ty().of(Scalar::Float));
    let mut words = Words(f, ty);
    let magnitude = words.op(Op::BitwiseAnd, bits, 0x7fff);
    let shifted = words.op(Op::ShiftLeftLogical, magnitude, MANTISSA_SHIFT);
    let normal = words.op(Op::IAdd, shifted, REBIAS);
    let special = words.op(Op::BitwiseOr, shifted, INFINITY);

    let steps = words.0.op(Op::ConvertUToF, floats, [magnitude]);
    let step = words.0.real(floats, const { Real::new(HALF_STEP) });
    let denormal = words.0.op(Op::FMul, floats, [steps, step]);
    let denormal = words.0.op(Op::Bitcast, ty, [denormal]);

    let number = words.split(magnitude, LEAST_NORMAL, denormal, normal);
    let float = words.split(magnitude, HALF_INFINITY, number, special);
    let sign = words.op(Op::BitwiseAnd, bits, 0x8000);
    let sign = words.op(Op::ShiftLeftLogical, sign, 16);
    f.op(Op::BitwiseOr, ty, [float, sign])
}
