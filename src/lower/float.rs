//! 32-bit float arithmetic and comparisons.

use std::f64::consts::TAU;

use spirv::{GlslStd450Op as Glsl, Op};

use super::lanes::{Lane, Lanes};
use super::{Lowering, Step};
use crate::dxbc::{Opcode, Operand, component_count, first_components};
use crate::options::Workaround;
use crate::spv::{Builder, Id, Real, Scalar, Type};

/// The largest float below 1.
const ALMOST_ONE: u32 = 0x3f7f_ffff;

impl Lowering<'_> {
    /// `add`, `mul`, `mad` and the dot products.
    #[inline(always)]
    pub(super) fn sum_or_product(&mut self, step: &Step) {
        let (opcode, mask) = (step.statement.opcode, step.live());
        let sources = &step.operands[1..];
        let ty = Scalar::Float.times(component_count(mask));
        let (id, ty) = match opcode {
            Opcode::Mul => (self.multiply(sources, mask, ty), ty),
            Opcode::Add => (self.add(sources, mask, ty), ty),
            Opcode::Mad => {
                let operands = self.float_sources(sources, mask);
                (self.spv.fma(ty, operands), ty)
            }
            _ => (self.dot(opcode, sources), Type::FLOAT),
        };
        self.write_value(step, id, ty);
    }

    /// All that is no [`Self::sum_or_product`].
    #[inline(never)]
    pub(super) fn float_instruction(&mut self, step: &Step) {
        use Opcode::*;
        let (opcode, mask) = (step.statement.opcode, step.live());
        let sources = &step.operands[1..];
        let mut ty = Scalar::Float.times(component_count(mask));
        let id = match opcode {
            Div => self.divide_floats(sources, mask, ty),
            // Unlike FMin and FMax, these return the operand that is not NaN (22.10.10).
            Min | Max => {
                let operands: [Id; 2] = self.float_sources(sources, mask);
                self.spv.glsl(if opcode == Min { Glsl::NMin } else { Glsl::NMax }, ty, operands)
            }
            Eq | Ne | Lt | Ge => {
                ty = ty.of(Scalar::Bool);
                let operands: [Id; 2] = self.float_sources(sources, mask);
                self.spv.op(comparison(opcode), ty, operands)
            }
            SinCos => return self.sine_and_cosine(step),
            _ => {
                let value = self.float_source(&sources[0], mask);
                self.float_function(opcode, ty, value)
            }
        };
        self.write_value(step, id, ty);
    }

    #[inline(always)]
    fn float_sources<const N: usize>(&mut self, sources: &[Operand], mask: u8) -> [Id; N] {
        let mut ids = [0; N];
        for (id, source) in ids.iter_mut().zip(&sources[..N]) {
            *id = self.float_source(source, mask);
        }
        ids
    }

    fn float_function(&mut self, opcode: Opcode, ty: Type, value: Id) -> Id {
        let function = match opcode {
            Opcode::Rcp => return reciprocal(self.spv, ty, value),
            Opcode::Exp => Glsl::Exp2,
            Opcode::Log => Glsl::Log2,
            Opcode::Sqrt => Glsl::Sqrt,
            Opcode::Rsq => Glsl::InverseSqrt,
            Opcode::RoundNe => Glsl::RoundEven,
            Opcode::RoundNi => Glsl::Floor,
            Opcode::RoundPi => Glsl::Ceil,
            Opcode::RoundZ => Glsl::Trunc,
            _ => Glsl::Fract,
        };
        let result = self.spv.glsl(function, ty, [value]);
        if opcode != Opcode::Frc || !self.options.uses(Workaround::StrictFrc) {
            return result;
        }
        // x - floor(x) rounds up to 1 for a tiny negative x.
        let [one, almost_one] = [self.spv.real(ty, Real::ONE), self.spv.splat(ty, ALMOST_ONE)];
        let is_one = self.spv.op(Op::FOrdEqual, ty.of(Scalar::Bool), [result, one]);
        self.spv.op(Op::Select, ty, [is_one, almost_one, result])
    }

    fn add(&mut self, sources: &[Operand], mask: u8, ty: Type) -> Id {
        let Some(at) = sources[..2].iter().rposition(Operand::is_negated) else {
            let operands = self.float_sources(sources, mask);
            return self.spv.arithmetic(Op::FAdd, ty, operands);
        };
        let minuend = self.float_source(&sources[1 - at], mask);
        let mut subtrahend = self.plain_lanes(&sources[at], mask);
        if sources[at].is_absolute() {
            subtrahend = self.modify(&subtrahend, Scalar::Float, true, false);
        }
        let subtrahend = self.gather(&subtrahend, Scalar::Float);
        if minuend == subtrahend {
            // x - x tests for NaN and infinity, but Mesa folds it to 0 unless it is precise.
            self.spv.set_exactness(self.exactness[0]);
        }
        self.spv.arithmetic(Op::FSub, ty, [minuend, subtrahend])
    }

    fn multiply(&mut self, sources: &[Operand], mask: u8, ty: Type) -> Id {
        let is_scalar = |source: &Operand| source.components(mask).is_power_of_two();
        let Some(at) = sources[..2].iter().rposition(|source| ty.width > 1 && is_scalar(source))
        else {
            let operands = self.float_sources(sources, mask);
            return self.spv.arithmetic(Op::FMul, ty, operands);
        };
        let vector = self.float_source(&sources[1 - at], mask);
        let scalar = self.float_source(&sources[at], mask & mask.wrapping_neg());
        self.spv.arithmetic(Op::VectorTimesScalar, ty, [vector, scalar])
    }

    #[inline(never)]
    fn divide_floats(&mut self, sources: &[Operand], mask: u8, ty: Type) -> Id {
        let dividend = self.float_source(&sources[0], mask);
        let divisor = self.float_lanes(&sources[1], mask);
        // Drivers fold a division by a literal zero to an undefined value. A product with the
        // reciprocal is the same infinity or NaN.
        let zero = |lane: Lane| lane.as_literal().filter(|bits| bits << 1 == 0);
        let one = Lane::literal(1f32.to_bits());
        let operands = [
            dividend,
            self.gather(&divisor.map(|lane| zero(lane).map_or(lane, |_| one)), Scalar::Float),
        ];
        let quotient = self.spv.arithmetic(Op::FDiv, ty, operands);
        if divisor.all(|lane| zero(lane).is_none()) {
            return quotient;
        }
        let factors = divisor.map(|lane| {
            zero(lane).map_or(one, |sign| Lane::literal(sign | f32::INFINITY.to_bits()))
        });
        let operands = [quotient, self.gather(&factors, Scalar::Float)];
        self.spv.arithmetic(Op::FMul, ty, operands)
    }

    /// `OpDot` has no fixed order, so a dot product is a chain in the order x, y, z, w.
    fn dot(&mut self, opcode: Opcode, sources: &[Operand]) -> Id {
        let width = 2 + (opcode as u8 - Opcode::Dp2 as u8);
        let shared_from = if width == 2 { 3 } else { 2 };
        if !self.analysis.counts.repeats(opcode, shared_from) {
            let mut factors = [[0; 2]; 4];
            for (axis, pair) in factors.iter_mut().enumerate().take(width.into()) {
                *pair = self.float_sources(sources, 1 << axis);
            }
            return sum_of_products(self.spv, &factors[..width.into()]);
        }
        let vectors = self.float_sources(sources, first_components(width));
        self.call_expansion(
            opcode,
            Scalar::Float.times(width),
            Type::FLOAT,
            vectors,
            |spv, vectors: [Id; 2]| {
                let mut factors = [[0; 2]; 4];
                for (axis, pair) in (0..).zip(&mut factors).take(width.into()) {
                    *pair = vectors
                        .map(|vector| spv.op(Op::CompositeExtract, Type::FLOAT, [vector, axis]));
                }
                sum_of_products(spv, &factors[..width.into()])
            },
        )
    }

    #[inline(never)]
    fn sine_and_cosine(&mut self, step: &Step) {
        let mut results = [Lanes::EMPTY; 2];
        for (which, function) in [Glsl::Sin, Glsl::Cos].into_iter().enumerate() {
            let mask = step.note.live_mask(which);
            if mask == 0 {
                continue;
            }
            let ty = Scalar::Float.times(component_count(mask));
            let mut angle = self.float_source(&step.operands[2], mask);
            if self.options.uses(Workaround::ReduceSinCosRange) {
                // Vulkan's accuracy holds up to ±π, and Direct3D's up to ±100π.
                let [per_turn, minus_turn] = const { [Real::new(1.0 / TAU), Real::new(-TAU)] }
                    .map(|value| self.spv.real(ty, value));
                let turns = self.spv.arithmetic(Op::FMul, ty, [angle, per_turn]);
                let whole_turns = self.spv.glsl(Glsl::RoundEven, ty, [turns]);
                angle = self.spv.fma(ty, [whole_turns, minus_turn, angle]);
            }
            results[which] = Lanes::of(self.spv.glsl(function, ty, [angle]), ty);
        }
        self.write_both(step, results);
    }
}

/// Only inequality holds for NaN (22.6.8).
pub fn comparison(opcode: Opcode) -> Op {
    match opcode {
        Opcode::Eq | Opcode::DEq => Op::FOrdEqual,
        Opcode::Lt | Opcode::DLt => Op::FOrdLessThan,
        Opcode::Ge | Opcode::DGe => Op::FOrdGreaterThanEqual,
        _ => Op::FUnordNotEqual,
    }
}

pub fn reciprocal(spv: &mut Builder, ty: Type, value: Id) -> Id {
    let one = spv.real(ty, Real::ONE);
    spv.arithmetic(Op::FDiv, ty, [one, value])
}

fn sum_of_products(spv: &mut Builder, factors: &[[Id; 2]]) -> Id {
    let first = spv.arithmetic(Op::FMul, Type::FLOAT, factors[0]);
    factors[1..].iter().fold(first, |sum, &[a, b]| spv.fma(Type::FLOAT, [a, b, sum]))
}
