//! Integer arithmetic on lanes. It folds literals, drops operations that change nothing, and
//! tracks bounds, so a guard that is built from it costs nothing where it is idle.

use spirv::{GlslStd450Op, Op};

use super::instructions::{Operation, Reuse};
use super::lanes::{Lane, Lanes, Value, common_scalar};
use super::{Function, Origin};
use crate::spv::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    /// How many low bits of the result are clear.
    #[inline(always)]
    fn low_zeros(self, a: Lane, b: Lane) -> u32 {
        match self {
            Self::Mul => a.low_zeros() + b.low_zeros(),
            Self::And => a.low_zeros().max(b.low_zeros()),
            Self::ShiftLeft => a.low_zeros() + b.as_literal().unwrap_or(0),
            Self::ShiftRight | Self::ShiftRightSigned => {
                b.as_literal().map_or(0, |count| a.low_zeros().saturating_sub(count))
            }
            Self::Add | Self::Sub | Self::Or | Self::Xor | Self::Min | Self::Max => {
                a.low_zeros().min(b.low_zeros())
            }
        }
    }

    fn origin(self, a: Lane, b: Lane) -> Option<Origin> {
        let (lane, literal) = match (a.as_literal(), b.as_literal()) {
            (None, Some(literal)) => (a, literal),
            (Some(literal), None) if self.commutes() => (b, literal),
            _ => return None,
        };
        match self {
            Self::Add => Some(Origin::Offset(lane, literal)),
            Self::Mul => Some(Origin::Multiple(lane, literal)),
            Self::ShiftLeft => Some(Origin::Multiple(lane, 1 << (literal & 31))),
            _ => None,
        }
    }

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
            Self::Add | Self::Sub | Self::Or | Self::Xor | Self::Max => b == 0,
            Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightSigned => b == 0,
        }
    }

    fn commutes(self) -> bool {
        !matches!(self, Self::Sub | Self::ShiftLeft | Self::ShiftRight | Self::ShiftRightSigned)
    }

    fn operation(self) -> Operation {
        Operation::Core(match self {
            Self::Add => Op::IAdd,
            Self::Sub => Op::ISub,
            Self::Mul => Op::IMul,
            Self::And => Op::BitwiseAnd,
            Self::Or => Op::BitwiseOr,
            Self::Xor => Op::BitwiseXor,
            Self::ShiftLeft => Op::ShiftLeftLogical,
            Self::ShiftRight => Op::ShiftRightLogical,
            Self::ShiftRightSigned => Op::ShiftRightArithmetic,
            Self::Min => return GlslStd450Op::UMin.into(),
            Self::Max => return GlslStd450Op::UMax.into(),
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

impl Function {
    #[inline(always)]
    pub fn int(&mut self, op: IntOp, a: &Lanes, b: &Lanes, reuse: Reuse) -> Lanes {
        if a.width() == 1 {
            return self.int_scalar(op, a.first(), b.first(), reuse).into();
        }
        self.int_vector(op, a, b, reuse)
    }

    /// [`Self::int`] for an index or an address, which is likely to be needed again.
    #[inline(always)]
    pub fn int_lane(&mut self, op: IntOp, a: Lane, b: impl Into<Lane>) -> Lane {
        self.int_scalar(op, a, b.into(), Reuse::Remember)
    }

    #[inline(never)]
    fn int_vector(&mut self, op: IntOp, a: &Lanes, b: &Lanes, reuse: Reuse) -> Lanes {
        match (a.are_literals(), b.are_literals()) {
            (true, true) => return a.zip_map(b, |a, b| Lane::literal(op.fold(a.code(), b.code()))),
            (false, true) if a.all_with(b, |a, b| op.keeps(a, b.code())) => return *a,
            (true, false) if op.commutes() && b.all_with(a, |b, a| op.keeps(b, a.code())) => {
                return *b;
            }
            _ => {}
        }
        let operands = [self.join(a, Scalar::Uint), self.join(b, Scalar::Uint)];
        let result = self.compute(op, a.type_as(Scalar::Uint), operands, reuse);
        let result = result.lanes().bounded(op.bound(a.bound(), b.bound(), b.single_literal()));
        if !self.follows_addresses {
            return result;
        }
        (0..result.len()).map(|at| self.follow_address(op, a[at], b[at], result[at])).collect()
    }

    /// From here to the module's end, integers keep their clear low bits and their [`Origin`].
    pub fn follow_addresses(&mut self) {
        self.follows_addresses = true;
    }

    #[inline(never)]
    fn follow_address(&mut self, op: IntOp, a: Lane, b: Lane, result: Lane) -> Lane {
        let result = result.with_low_zeros(op.low_zeros(a, b));
        op.origin(a, b).map_or(result, |origin| self.note_origin(result, origin))
    }

    /// [`Self::int_vector`] for one lane, with its cheap cases in line.
    #[inline(always)]
    fn int_scalar(&mut self, op: IntOp, a: Lane, b: Lane, reuse: Reuse) -> Lane {
        match (a.as_literal(), b.as_literal()) {
            (Some(a), Some(b)) => Lane::literal(op.fold(a, b)),
            (None, Some(b)) if op.keeps(a, b) => a,
            (Some(a), None) if op.commutes() && op.keeps(b, a) => b,
            (_, literal) => {
                let bound = op.bound(a.bound(), b.bound(), literal);
                self.compute_lane(op, a, b, reuse).bounded(bound)
            }
        }
    }

    #[inline(never)]
    fn compute_lane(&mut self, op: IntOp, a: Lane, b: Lane, reuse: Reuse) -> Lane {
        let operands = [self.join_one(a, Scalar::Uint), self.join_one(b, Scalar::Uint)];
        let result = self.compute(op, Type::UINT, operands, reuse).lane();
        if self.follows_addresses { self.follow_address(op, a, b, result) } else { result }
    }

    #[inline(always)]
    fn compute(&mut self, op: IntOp, ty: Type, operands: [Value; 2], reuse: Reuse) -> Value {
        match reuse {
            Reuse::Remember => self.pure(op.operation(), ty, operands),
            Reuse::Once => self.op(op.operation(), ty, operands),
        }
    }

    pub fn negate(&mut self, lanes: &Lanes) -> Lanes {
        if lanes.are_literals() {
            return lanes.map(|lane| Lane::literal(lane.code().wrapping_neg()));
        }
        let value = self.join(lanes, Scalar::Uint);
        self.pure(Op::SNegate, value.ty(), [value]).lanes()
    }

    /// An integer comparison. The result stays a bool until something needs its bits.
    #[inline(never)]
    pub fn compare(&mut self, op: Op, a: &Lanes, b: &Lanes) -> Lanes {
        let operands = [self.join(a, Scalar::Uint), self.join(b, Scalar::Uint)];
        self.pure(op, a.type_as(Scalar::Bool), operands).lanes()
    }

    /// Whether `lane` is `number`, unless it is known not to be.
    pub fn might_equal(&mut self, lane: Lane, number: u32) -> Option<Lanes> {
        match lane.as_literal() {
            Some(bits) => (bits == number).then_some(Lane::literal(u32::MAX).into()),
            None => Some(self.compare(Op::IEqual, &lane.into(), &Lane::literal(number).into())),
        }
    }

    /// Picks by each lane of `condition`, or by its only one. Every bit of the lanes is kept.
    pub fn choose(&mut self, condition: &Lanes, if_true: &Lanes, if_false: &Lanes) -> Lanes {
        debug_assert_eq!(if_true.width(), if_false.width());
        if let Some(bits) = condition.single_literal() {
            return if bits != 0 { *if_true } else { *if_false };
        }
        let scalar = common_scalar(if_true.iter().chain(if_false.iter()).copied());
        let [a, b] = [if_true, if_false].map(|lanes| self.join(lanes, scalar));
        let result = if condition.is_splat() && (self.spv.is_at_least(4) || condition.len() == 1) {
            let condition = self.join_one(condition.first(), Scalar::Bool);
            self.select_whole(condition, a, b)
        } else {
            let condition = self.join(condition, Scalar::Bool);
            self.op(Op::Select, if_true.type_as(scalar), [condition, a, b])
        };
        result.lanes().bounded(if_true.bound().max(if_false.bound()))
    }

    /// `index`, but at most `most`.
    #[inline(always)]
    pub fn clamped_index(&mut self, index: Lane, most: u32) -> Value {
        let index = self.int_lane(IntOp::Min, index, most);
        self.join_one(index, Scalar::Uint)
    }

    /// Whether `index` is below `limit`, or `None` if it always is.
    #[inline(always)]
    pub fn is_below(&mut self, index: Lane, limit: u32) -> Option<Value> {
        (index.bound() >= limit).then(|| {
            self.compare(Op::ULessThan, &index.into(), &Lane::literal(limit).into()).first().value()
        })
    }

    /// `value`, or zeros for an `index` from `limit` on.
    #[inline(always)]
    pub fn zero_from(&mut self, index: Lane, limit: u32, value: Value) -> Value {
        let Some(is_inside) = self.is_below(index, limit) else { return value };
        let zeros = self.splat(value.ty(), 0);
        self.select_whole(is_inside, value, zeros)
    }

    /// Both conditions, of which `None` always holds.
    pub fn both(&mut self, a: Option<Value>, b: Option<Value>) -> Option<Value> {
        match (a, b) {
            (Some(a), Some(b)) => Some(self.pure(Op::LogicalAnd, Type::BOOL, [a, b])),
            _ => a.or(b),
        }
    }
}
