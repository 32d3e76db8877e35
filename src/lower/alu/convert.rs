//! Conversions between floats and integers. Direct3D defines them for every float, and SPIR-V only
//! within the integers' range.

use spirv::{GlslStd450Op as Glsl, Op};

use super::double::widened_positions;
use crate::interface::{Feature, Promise};
use crate::lower::{Lowering, Step};
use crate::spv::{Real, Scalar};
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
        let lanes = self.floats(source, step.live());
        let mut value = self.f.join(&lanes, Scalar::Float);
        let (ty, op) = (value.ty().of(Scalar::Uint), truncation(to == Scalar::Int));
        let range = step.range_of(self.plan, source);
        let is_plain = range.exponent().is_some() && range.is_not_negative();
        // Mesa takes a conversion there and back for a rounding, unless it is precise. That would
        // neither clamp, nor turn -0.5 into +0. Only float controls 2 can mark a conversion.
        let can_be_precise = self.plan.uses(Feature::FloatControls2);
        // A driver that works a conversion out itself does so as its own processor does.
        if !is_plain
            && can_be_precise
            && self.plan.relies_on(Promise::SaturatesConversions)
            && lanes.all(|lane| !lane.uniformity().may_be_folded())
        {
            let result = self.f.arithmetic(op, self.alu.precise, ty, [value]);
            return self.write_value(step, result);
        }
        let is_signed = to == Scalar::Int && !range.is_not_negative();
        let Some(exponent) = range.exponent().filter(|_| !is_signed || can_be_precise) else {
            let result = self.truncate(step, value, to);
            return self.write_value(step, result);
        };
        if is_signed {
            let result = self.f.arithmetic(op, self.alu.precise, ty, [value]);
            return self.write_value(step, result);
        }
        if !range.is_not_negative() {
            let zero = self.f.real(value.ty(), Real::ZERO);
            value = self.f.op(Glsl::NMax, value.ty(), [value, zero]);
        }
        let result = self.f.op(op, ty, [value]).lanes().bounded(1 << exponent);
        self.write(step, &result);
    }

    /// Turns any floats or doubles into integers.
    pub(super) fn truncate(&mut self, step: &Step, value: Value, to: Scalar) -> Value {
        self.expand(step, 3, value, Scalar::Uint, |f, value| {
            clamp_to_integer(f, value, to == Scalar::Int)
        })
    }

    /// Expands in place, or in a function if the shader has the opcode `shared_from` times.
    pub(super) fn expand(
        &mut self,
        step: &Step,
        shared_from: u8,
        value: Value,
        result: Scalar,
        body: impl Fn(&mut Function, Value) -> Value,
    ) -> Value {
        if !self.plan.analysis.counts.repeats(step.opcode(), shared_from) {
            return body(self.f, value);
        }
        self.alu.call_expansion(self.f, step, value.ty().of(result), [value], |f, [it]| body(f, it))
    }
}

/// Turns signed or unsigned integers into floats or doubles.
pub fn convert_integers(f: &mut Function, lanes: &Lanes, from: Scalar, to: Scalar) -> Value {
    // spirv-opt folds a constant by the sign of its type.
    let value = f.join(lanes, if lanes.are_literals() { from } else { Scalar::Uint });
    let op = if from == Scalar::Int { Op::ConvertSToF } else { Op::ConvertUToF };
    f.op(op, to.times(lanes.width()), [value])
}

fn truncation(is_signed: bool) -> Op {
    if is_signed { Op::ConvertFToS } else { Op::ConvertFToU }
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
    let mut result = f.op(truncation(is_signed), words, [clamped]);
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
