//! Conversions, most of which Direct3D defines more tightly than SPIR-V and so take several
//! instructions. An expansion that a shader repeats becomes a function, which drivers inline.

use spirv::{GlslStd450Op as Glsl, Op};

use super::lanes::Lanes;
use super::{Lowering, Step};
use crate::dxbc::{Opcode, component_count};
use crate::spv::{Builder, Exactness, Id, Position, Real, Scalar, Type};

/// A function that stands for an opcode at one type and exactness.
pub struct Expanded {
    what: (Opcode, Type, Exactness),
    function: Id,
}

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn conversion(&mut self, step: &Step) {
        let (opcode, source, mask) = (step.statement.opcode, &step.operands[1], step.live());
        let floats = Scalar::Float.times(component_count(mask));
        let words = floats.of(Scalar::Uint);
        let (id, ty) = match opcode {
            Opcode::ItoF | Opcode::UtoF => {
                let (op, value) = match opcode {
                    Opcode::ItoF => {
                        let lanes = self.integer_source(source, mask);
                        (Op::ConvertSToF, self.signed_operand(&lanes))
                    }
                    _ => (Op::ConvertUToF, self.uint_source(source, mask)),
                };
                (self.spv.op(op, floats, [value]), floats)
            }
            Opcode::FtoI | Opcode::FtoU => {
                let value = self.float_source(source, mask);
                (self.clamped_integer(opcode, floats, value), words)
            }
            Opcode::F32toF16 => {
                let lanes = self.float_lanes(source, mask);
                let bits = self.gather(&lanes, Scalar::Uint);
                (self.expand(opcode, 2, words, bits, float_to_half), words)
            }
            _ => {
                let bits = self.uint_source(source, mask);
                (self.expand(opcode, 2, words, bits, half_to_float), words)
            }
        };
        self.write_value(step, id, ty);
    }

    /// The operand of a signed conversion. spirv-opt folds a constant by the sign of its type.
    pub(super) fn signed_operand(&mut self, lanes: &Lanes) -> Id {
        self.gather(lanes, if lanes.are_literals() { Scalar::Int } else { Scalar::Uint })
    }

    /// `ftoi`, `ftou`, `dtoi` or `dtou`.
    pub(super) fn clamped_integer(&mut self, opcode: Opcode, ty: Type, value: Id) -> Id {
        let is_signed = matches!(opcode, Opcode::FtoI | Opcode::DtoI);
        self.expand(opcode, 3, ty, value, |spv, ty, value| {
            clamp_to_integer(spv, ty, value, is_signed)
        })
    }

    /// Expands in place, or in a function if the shader has the opcode `shared_from` times.
    fn expand(
        &mut self,
        opcode: Opcode,
        shared_from: u8,
        ty: Type,
        value: Id,
        body: impl Fn(&mut Builder, Type, Id) -> Id,
    ) -> Id {
        if !self.analysis.counts.repeats(opcode, shared_from) {
            return body(self.spv, ty, value);
        }
        self.call_expansion(opcode, ty, ty.of(Scalar::Uint), [value], |spv, [value]| {
            body(spv, ty, value)
        })
    }

    /// Calls the function that `body` writes at the first call.
    pub(super) fn call_expansion<const N: usize>(
        &mut self,
        opcode: Opcode,
        parameter: Type,
        result: Type,
        arguments: [Id; N],
        body: impl FnOnce(&mut Builder, [Id; N]) -> Id,
    ) -> Id {
        let what = (opcode, parameter, self.spv.exactness());
        let known = self.globals.expansions.iter().find(|known| known.what == what);
        let function = known.map(|known| known.function).unwrap_or_else(|| {
            let (start, function) = (self.spv.position(), self.spv.new_id());
            let parameters = self.spv.begin_function(function, result, [parameter; N]);
            let value = body(self.spv, parameters);
            self.spv.statement(Op::ReturnValue, [value]);
            self.spv.statement(Op::FunctionEnd, []);
            self.spv.move_code(start, Position::END);
            self.globals.expansions.push(Expanded { what, function });
            function
        });
        let mut operands = [function; 3];
        operands[1..=N].copy_from_slice(&arguments);
        self.spv.op_some(Op::FunctionCall, result, operands, 1 + N)
    }
}

/// Truncates and clamps, with 0 for NaN (22.13.3). SPIR-V's conversions must stay in range.
fn clamp_to_integer(spv: &mut Builder, ty: Type, value: Id, is_signed: bool) -> Id {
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
    let [low, high] = [lowest, exact_highest].map(|limit| spv.real(ty, limit));
    // NaN comes out as the low limit.
    let clamped = spv.glsl(Glsl::NClamp, ty, [value, low, high]);
    let mut result =
        spv.op(if is_signed { Op::ConvertFToS } else { Op::ConvertFToU }, words, [clamped]);
    if is_float {
        let is_past = spv.op(Op::FOrdGreaterThan, bools, [value, high]);
        let highest = spv.splat(words, highest);
        result = spv.op(Op::Select, words, [is_past, highest, result]);
    }
    if is_signed {
        let is_nan = spv.op(Op::IsNan, bools, [value]);
        let zero = spv.splat(words, 0);
        result = spv.op(Op::Select, words, [is_nan, zero, result]);
    }
    result
}

/// Writes integer operations with a literal second operand.
struct Words<'a>(&'a mut Builder, Type);

impl Words<'_> {
    fn op(&mut self, op: Op, value: Id, literal: u32) -> Id {
        let literal = self.0.splat(self.1, literal);
        self.0.op(op, self.1, [value, literal])
    }

    fn min(&mut self, value: Id, literal: u32) -> Id {
        let literal = self.0.splat(self.1, literal);
        self.0.glsl(Glsl::UMin, self.1, [value, literal])
    }

    /// `below` where `value` is below `limit`, else `otherwise`.
    fn split(&mut self, value: Id, limit: u32, below: Id, otherwise: Id) -> Id {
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
fn float_to_half(spv: &mut Builder, ty: Type, bits: Id) -> Id {
    const LEAST_NORMAL: u32 = 0x3880_0000;
    const LARGEST: u32 = 0x477f_e000;
    const HALF_NAN: u32 = 0x7fff;
    let floats = ty.of(Scalar::Float);
    let mut words = Words(spv, ty);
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
    spv.op(Op::BitwiseOr, ty, [half, sign])
}

/// Reads the low 16 bits, and keeps denormals (22.13.1).
fn half_to_float(spv: &mut Builder, ty: Type, bits: Id) -> Id {
    const LEAST_NORMAL: u32 = 0x0400;
    let floats = ty.of(Scalar::Float);
    let mut words = Words(spv, ty);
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
    spv.op(Op::BitwiseOr, ty, [float, sign])
}
