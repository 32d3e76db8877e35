//! Integer arithmetic on lanes. It folds literals, drops operations that change nothing, and
//! tracks bounds, so a guard that is built from it costs nothing where it is idle.

use spirv::{GlslStd450Op, Op};

use super::Lowering;
use super::lanes::{Lane, Lanes, common_scalar};
use crate::spv::{Id, Scalar, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// The counts of the shifts are below 32.
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    Min,
    Max,
}

impl IntOp {
    #[inline(always)]
    fn fold(self, a: u32, b: u32) -> u32 {
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::ShiftRight => a.wrapping_shr(b),
            Self::ShiftRightSigned => (a as i32).wrapping_shr(b) as u32,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
        }
    }

    /// Whether it gives `a`, if the other operand is the literal `b`.
    #[inline(always)]
    fn keeps(self, a: Lane, b: u32) -> bool {
        match self {
            Self::Mul => b == 1,
            Self::And => all_bits_up_to(a.bound()) & !b == 0,
            Self::Min => a.bound() <= b,
            _ => b == 0,
        }
    }

    fn commutes(self) -> bool {
        !matches!(self, Self::Sub | Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightSigned)
    }

    /// The instruction, in the core or else in GLSL.std.450.
    fn instruction(self) -> Result<Op, GlslStd450Op> {
        Ok(match self {
            Self::Add => Op::IAdd,
            Self::Sub => Op::ISub,
            Self::Mul => Op::IMul,
            Self::And => Op::BitwiseAnd,
            Self::Or => Op::BitwiseOr,
            Self::Xor => Op::BitwiseXor,
            Self::ShiftLeft => Op::ShiftLeftLogical,
            Self::ShiftRight => Op::ShiftRightLogical,
            Self::ShiftRightSigned => Op::ShiftRightArithmetic,
            Self::Min => return Err(GlslStd450Op::UMin),
            Self::Max => return Err(GlslStd450Op::UMax),
        })
    }

    /// The result's bound from those of the operands, the second of which may be one literal.
    #[inline(always)]
    fn bound(self, most: u32, other: u32, literal: Option<u32>) -> u32 {
        match self {
            Self::Add => most.saturating_add(other),
            Self::Mul => most.saturating_mul(other),
            Self::And | Self::Min => most.min(other),
            Self::Or | Self::Xor | Self::Max => all_bits_up_to(most | other),
            Self::ShiftLeft => most.saturating_mul(1 << other.min(31)),
            Self::ShiftRight => most.wrapping_shr(literal.unwrap_or(0)),
            Self::Sub | Self::ShiftRightSigned => u32::MAX,
        }
    }
}

fn all_bits_up_to(bound: u32) -> u32 {
    u32::MAX.checked_shr(bound.leading_zeros()).unwrap_or(0)
}

impl Lowering<'_> {
    #[inline(always)]
    pub(super) fn int(&mut self, op: IntOp, a: &Lanes, b: &Lanes) -> Lanes {
        if a.width() == 1 {
            return self.int_lane(op, a.first(), b.first()).into();
        }
        self.int_vector(op, a, b)
    }

    #[inline(never)]
    fn int_vector(&mut self, op: IntOp, a: &Lanes, b: &Lanes) -> Lanes {
        match (a.are_literals(), b.are_literals()) {
            (true, true) => return a.zip_map(b, |a, b| Lane::literal(op.fold(a.code(), b.code()))),
            (false, true) if a.all_with(b, |a, b| op.keeps(a, b.code())) => return *a,
            (true, false) if op.commutes() && b.all_with(a, |b, a| op.keeps(b, a.code())) => {
                return *b;
            }
            _ => {}
        }
        let ty = Scalar::Uint.times(a.width());
        let operands = [self.gather_vector(a, Scalar::Uint), self.gather_vector(b, Scalar::Uint)];
        let id = self.compute(op, ty, operands);
        Lanes::of(id, ty).bounded(op.bound(a.bound(), b.bound(), b.single_literal()))
    }

    #[inline(always)]
    fn int_lane(&mut self, op: IntOp, a: Lane, b: Lane) -> Lane {
        match (a.as_literal(), b.as_literal()) {
            (Some(a), Some(b)) => Lane::literal(op.fold(a, b)),
            (None, Some(b)) if op.keeps(a, b) => a,
            (Some(a), None) if op.commutes() && op.keeps(b, a) => b,
            _ => {
                let bound = op.bound(a.bound(), b.bound(), b.as_literal());
                self.compute_lane(op, a, b).bounded(bound)
            }
        }
    }

    #[inline(never)]
    fn compute_lane(&mut self, op: IntOp, a: Lane, b: Lane) -> Lane {
        let operands = [self.gather_one(a, Scalar::Uint), self.gather_one(b, Scalar::Uint)];
        Lanes::of(self.compute(op, Type::UINT, operands), Type::UINT).first()
    }

    #[inline(always)]
    fn compute(&mut self, op: IntOp, ty: Type, operands: [Id; 2]) -> Id {
        match op.instruction() {
            Ok(op) if self.repeats_arithmetic => self.pure(op, ty, operands),
            Ok(op) => self.spv.op(op, ty, operands),
            Err(op) => self.pure_glsl(op, ty, operands),
        }
    }

    /// [`Self::int`] with the same literal for each lane.
    #[inline(always)]
    pub(super) fn int_with(&mut self, op: IntOp, a: &Lanes, b: u32) -> Lanes {
        self.int(op, a, &a.filled(b))
    }

    #[inline(always)]
    pub(super) fn scalar_int(&mut self, op: IntOp, a: Lane, b: u32) -> Lane {
        self.int_lane(op, a, Lane::literal(b))
    }

    pub(super) fn negate(&mut self, lanes: &Lanes) -> Lanes {
        if lanes.are_literals() {
            return lanes.map(|lane| Lane::literal(lane.code().wrapping_neg()));
        }
        let (ty, id) = (Scalar::Uint.times(lanes.width()), self.gather(lanes, Scalar::Uint));
        Lanes::of(self.pure(Op::SNegate, ty, [id]), ty)
    }

    /// An integer comparison. The result stays a bool until something needs its bits.
    pub(super) fn compare(&mut self, op: Op, a: &Lanes, b: &Lanes) -> Lanes {
        let ty = Scalar::Bool.times(a.width());
        let operands = [self.gather(a, Scalar::Uint), self.gather(b, Scalar::Uint)];
        Lanes::of(self.pure(op, ty, operands), ty)
    }

    /// Picks by each lane of `condition`, or by its only one. Every bit of the lanes is kept.
    pub(super) fn choose(&mut self, condition: &Lanes, if_true: &Lanes, if_false: &Lanes) -> Lanes {
        if let Some(bits) = condition.single_literal() {
            return if bits != 0 { *if_true } else { *if_false };
        }
        let choices = || if_true.iter().chain(if_false.iter()).copied();
        let ty = common_scalar(choices()).times(if_true.width());
        let [a, b] = [if_true, if_false].map(|lanes| self.gather(lanes, ty.scalar));
        let id = if condition.is_splat() && (self.spv.is_at_least(4) || condition.len() == 1) {
            let condition = self.gather_one(condition.first(), Scalar::Bool);
            self.spv.select_whole(ty, condition, a, b)
        } else {
            let condition = self.gather(condition, Scalar::Bool);
            self.spv.op(Op::Select, ty, [condition, a, b])
        };
        Lanes::of(id, ty).bounded(if_true.bound().max(if_false.bound()))
    }

    /// `index`, but at most `most`.
    #[inline]
    pub(super) fn clamped_index(&mut self, index: Lane, most: u32) -> Id {
        let index = self.scalar_int(IntOp::Min, index, most);
        self.gather_one(index, Scalar::Uint)
    }

    /// Whether `index` is below `limit`, or `None` if it always is.
    pub(super) fn is_below(&mut self, index: Lane, limit: u32) -> Option<Id> {
        (index.bound() >= limit).then(|| {
            self.compare(Op::ULessThan, &index.into(), &Lane::literal(limit).into()).first().id()
        })
    }

    /// `value`, or zeros for an `index` from `limit` on.
    #[inline]
    pub(super) fn zero_from(&mut self, index: Lane, limit: u32, value: Id, ty: Type) -> Id {
        let Some(is_inside) = self.is_below(index, limit) else { return value };
        let zeros = self.spv.splat(ty, 0);
        self.spv.select_whole(ty, is_inside, value, zeros)
    }

    /// Both conditions, of which `None` always holds.
    pub(super) fn both(&mut self, a: Option<Id>, b: Option<Id>) -> Option<Id> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.pure(Op::LogicalAnd, Type::BOOL, [a, b])),
            _ => a.or(b),
        }
    }
}
