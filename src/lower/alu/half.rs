//! 16-bit floats: `f32tof16`, `f16tof32`, and arithmetic of minimum precision.

use spirv::{GlslStd450Op as Glsl, Op};

use super::float::sum_of_products;
use crate::components::first_components;
use crate::dxbc::Opcode;
use crate::interface::Feature;
use crate::lower::operands::Source;
use crate::lower::{Lowering, Step};
use crate::spv::{Real, Scalar, Type};
use crate::ssa::{Function, Lane, Lanes, Operation, Origin, Value};

const HALF: Type = Scalar::Half.times(1);
const HALF_ONE: u32 = 0x3c00;

impl Lowering<'_> {
    pub(in crate::lower) fn pack_halves(&mut self, step: &Step) {
        let [source] = step.sources();
        let lanes = self.floats(source, step.live());
        if !self.plan.uses(Feature::RoundingModeRtzFloat16) {
            let bits = self.f.join(&lanes, Scalar::Uint);
            let result = self.expand(step, 2, bits, Scalar::Uint, float_to_half);
            return self.write(step, &result.lanes().bounded(0xffff));
        }
        let pack = |&float: &Lane| {
            let half = pack_pair(self.f, float, Lane::ZERO).bounded(0xffff);
            self.f.note_origin(half, Origin::Half(float))
        };
        let halves = lanes.iter().map(pack).collect();
        self.write(step, &halves);
    }

    pub(in crate::lower) fn unpack_halves(&mut self, step: &Step) {
        let [source] = step.sources();
        let lanes = self.integers(source, step.live());
        if !self.plan.uses(Feature::DenormPreserveFloat16) {
            let bits = self.f.join(&lanes, Scalar::Uint);
            let result = self.expand(step, 2, bits, Scalar::Uint, half_to_float);
            return self.write_value(step, result);
        }
        let unpack = |&word: &Lane| {
            let word = self.f.join_one(word, Scalar::Uint);
            self.f.op(Op::Bitcast, Scalar::Half.times(2), [word]).lane()
        };
        let halves: Lanes = lanes.iter().map(unpack).collect();
        let halves = self.f.join(&halves, Scalar::Half);
        let result = self.f.op(Op::FConvert, halves.ty().of(Scalar::Float), [halves]);
        self.write_value(step, result);
    }

    /// Registers keep 32 bits, but the next such instruction goes back to the half that made them.
    pub(in crate::lower) fn half_arithmetic(&mut self, step: &Step) {
        let mut result = match step.opcode() {
            Opcode::Add => self.on_halves::<2>(step, Op::FAdd),
            Opcode::Mul => self.on_halves::<2>(step, Op::FMul),
            Opcode::Mad => self.on_halves::<3>(step, Glsl::Fma),
            Opcode::Min => self.on_halves::<2>(step, Glsl::NMin),
            Opcode::Max => self.on_halves::<2>(step, Glsl::NMax),
            Opcode::Rsq => self.on_halves::<1>(step, Glsl::InverseSqrt),
            Opcode::Sqrt => self.on_halves::<1>(step, Glsl::Sqrt),
            Opcode::Rcp => {
                let [value] = step.sources().map(|source| self.halves(source, step.live()));
                let one = self.f.splat(value.ty(), HALF_ONE);
                self.f.arithmetic(Op::FDiv, self.alu.exactness(step), value.ty(), [one, value])
            }
            Opcode::Dp2 => self.half_dot(step, 2),
            Opcode::Dp3 => self.half_dot(step, 3),
            other => {
                debug_assert_eq!(other, Opcode::Dp4);
                self.half_dot(step, 4)
            }
        };
        let ty = result.ty();
        if step.statement.saturates() {
            let [low, high] = [0, HALF_ONE].map(|bits| self.f.splat(ty, bits));
            result = self.f.op(Glsl::NClamp, ty, [result, low, high]);
        }
        let (halves, floats) =
            (result.lanes(), self.f.op(Op::FConvert, ty.of(Scalar::Float), [result]));
        let floats = self.f.note_origins(&floats.lanes(), |at| Origin::Widened(halves[at]));
        self.write_finished(step, &floats);
    }

    fn halves(&mut self, source: Source, positions: u8) -> Value {
        let (lanes, f) = (self.bits(source, positions), &mut *self.f);
        let ty = lanes.type_as(Scalar::Half);
        let half = |(at, &lane): (usize, &Lane)| match f.origin(lane) {
            Some(Origin::Widened(half)) => half,
            _ => {
                let floats = f.join(&lanes, Scalar::Float);
                f.pure(Op::FConvert, ty, [floats]).lanes()[at]
            }
        };
        let halves = lanes.iter().enumerate().map(half).collect();
        let mut value = self.f.join(&halves, Scalar::Half);
        if source.is_absolute() {
            value = self.f.pure(Glsl::FAbs, ty, [value]);
        }
        if source.is_negated() { self.f.pure(Op::FNegate, ty, [value]) } else { value }
    }

    fn on_halves<const N: usize>(&mut self, step: &Step, operation: impl Into<Operation>) -> Value {
        let operands = step.sources::<N>().map(|source| self.halves(source, step.live()));
        self.f.arithmetic(operation, self.alu.exactness(step), operands[0].ty(), operands)
    }

    fn half_dot(&mut self, step: &Step, width: u8) -> Value {
        let vectors = step.sources().map(|source| self.halves(source, first_components(width)));
        let mut factors = [[Value::default(); 2]; 4];
        let factors = &mut factors[..width.into()];
        for (axis, pair) in (0..).zip(&mut *factors) {
            *pair = vectors.map(|it| self.f.extract(it, axis));
        }
        sum_of_products(self.f, self.alu.exactness(step), HALF, factors)
    }
}

/// Two floats as halves in one word, by the module's modes.
fn pack_pair(f: &mut Function, low: Lane, high: Lane) -> Lane {
    let floats = f.join(&[low, high].into_iter().collect(), Scalar::Float);
    let halves = f.op(Op::FConvert, Scalar::Half.times(2), [floats]);
    f.op(Op::Bitcast, Type::UINT, [halves]).lane()
}

/// `high << 16 | low` as one conversion, if each lane is straight from `f32tof16`.
pub fn packed_again(f: &mut Function, low: &Lanes, high: &Lanes) -> Option<Lanes> {
    let floats = |lanes: &Lanes| {
        let float = |&lane: &Lane| match f.origin(lane)? {
            Origin::Half(float) => Some(float),
            _ => None,
        };
        lanes.iter().map(float).collect::<Option<Lanes>>()
    };
    let (low, high) = (floats(low)?, floats(high)?);
    Some(low.iter().zip(high.iter()).map(|(&low, &high)| pack_pair(f, low, high)).collect())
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
}

/// The difference of the exponent biases, at a float's exponent.
const REBIAS: u32 = 0x3800_0000;
const MANTISSA_SHIFT: u32 = 13;
const INFINITY: u32 = 0x7f80_0000;
const HALF_INFINITY: u32 = 0x7c00;
const HALF_SIGN: u32 = 0x8000;
/// Half denormals count in steps of this.
const HALF_STEP: f64 = 1.0 / (1 << 24) as f64;

/// Rounds toward zero, never overflows, and keeps denormals (22.13.2).
///
/// Three formulas give the denormals, the normal numbers and the special values. Each is too high or
/// too low where it doesn't hold, so minima and maxima choose, at less cost than selects.
fn float_to_half(f: &mut Function, bits: Value) -> Value {
    const LEAST_NORMAL: u32 = 0x3880_0000;
    const LARGEST: u32 = 0x477f_e000;
    let (ty, floats) = (bits.ty(), bits.ty().of(Scalar::Float));
    let mut words = Words(f, ty);
    let magnitude = words.op(Op::BitwiseAnd, bits, !(1 << 31));
    let [low, high] = [LEAST_NORMAL, LARGEST].map(|bits| words.0.splat(ty, bits));
    let finite = words.0.op(Glsl::UClamp, ty, [magnitude, low, high]);
    let rebiased = words.op(Op::ISub, finite, REBIAS);
    let normal = words.op(Op::ShiftRightLogical, rebiased, MANTISSA_SHIFT);

    let small = words.min(magnitude, 1f32.to_bits());
    let small = words.0.op(Op::Bitcast, floats, [small]);
    let scale = words.0.real(floats, const { Real::new(1.0 / HALF_STEP) });
    let steps = words.0.op(Op::FMul, floats, [small, scale]);
    let denormal = words.0.op(Op::ConvertFToU, ty, [steps]);
    let number = words.0.op(Glsl::UMin, ty, [normal, denormal]);

    let special = words.op(Op::ISub, magnitude, INFINITY - HALF_INFINITY);
    // spirv-opt, which SwiftShader runs too, folds constants by their type's sign.
    let signed = ty.of(Scalar::Int);
    let [special, number] = [special, number].map(|it| words.0.op(Op::Bitcast, signed, [it]));
    let nan = words.0.splat(signed, HALF_SIGN - 1);
    let half = words.0.op(Glsl::SClamp, signed, [special, number, nan]);
    let half = words.0.op(Op::Bitcast, ty, [half]);
    let high_bits = words.op(Op::ShiftRightLogical, bits, 16);
    let sign = words.op(Op::BitwiseAnd, high_bits, HALF_SIGN);
    f.op(Op::BitwiseOr, ty, [half, sign])
}

/// Reads the low 16 bits, and keeps denormals (22.13.1).
///
/// `UnpackHalf2x16` may flush those. Counting steps is right for them, and too low for all others.
fn half_to_float(f: &mut Function, bits: Value) -> Value {
    let (ty, floats) = (bits.ty(), bits.ty().of(Scalar::Float));
    let mut words = Words(f, ty);
    let magnitude = words.op(Op::BitwiseAnd, bits, HALF_SIGN - 1);
    let unpack = |&lane: &Lane| {
        let word = words.0.join_one(lane, Scalar::Uint);
        words.0.op(Glsl::UnpackHalf2x16, Scalar::Float.times(2), [word]).lane()
    };
    let unpacked: Lanes = magnitude.lanes().iter().map(unpack).collect();
    let unpacked = words.0.join(&unpacked, Scalar::Uint);

    let steps = words.0.op(Op::ConvertUToF, floats, [magnitude]);
    let step = words.0.real(floats, const { Real::new(HALF_STEP) });
    let denormal = words.0.op(Op::FMul, floats, [steps, step]);
    let denormal = words.0.op(Op::Bitcast, ty, [denormal]);

    let float = words.0.op(Glsl::UMax, ty, [unpacked, denormal]);
    let high_bits = words.op(Op::ShiftLeftLogical, bits, 16);
    let sign = words.op(Op::BitwiseAnd, high_bits, HALF_SIGN << 16);
    f.op(Op::BitwiseOr, ty, [float, sign])
}
