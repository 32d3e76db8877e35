//! Integer and bitwise instructions. Section numbers are those of the D3D11.3 specification.

use spirv::{GlslStd450Op, Op};

use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use super::{Lowering, Step};
use crate::dxbc::Opcode;
use crate::spv::{Id, Scalar};

impl Lowering<'_> {
    pub(super) fn integer_instruction(&mut self, step: &Step) {
        use Opcode::*;
        let (opcode, mask) = (step.statement.opcode, step.live());
        if matches!(opcode, IMul | UMul | UDiv | UAddC | USubB) {
            return self.two_results(step);
        }
        let sources = &step.operands[1..];
        if opcode == IAdd
            && let Some(at) =
                sources.iter().rposition(|source| source.is_negated() && !source.is_absolute())
        {
            let (a, b) =
                (self.integer_source(&sources[1 - at], mask), self.plain_lanes(&sources[at], mask));
            let difference = self.int(IntOp::Sub, &a, &b);
            return self.write(step, &difference);
        }
        let a = &self
            .integer_source(&sources[0], if opcode == CheckAccessFullyMapped { 1 } else { mask });
        let b = &sources.get(1).map_or(Lanes::EMPTY, |source| self.integer_source(source, mask));
        let c = &sources.get(2).map_or(Lanes::EMPTY, |source| self.integer_source(source, mask));
        let result = match opcode {
            IAdd => self.int(IntOp::Add, a, b),
            IMad | UMad => {
                let product = self.int(IntOp::Mul, a, b);
                self.int(IntOp::Add, &product, c)
            }
            INeg => self.negate(a),
            And => self.bitwise(IntOp::And, Op::LogicalAnd, a, b),
            Or => self.bitwise(IntOp::Or, Op::LogicalOr, a, b),
            Xor => self.bitwise(IntOp::Xor, Op::LogicalNotEqual, a, b),
            Not if a.are_bools() => self.unary(Op::LogicalNot, Scalar::Bool, a),
            Not => self.unary(Op::Not, Scalar::Uint, a),
            IShl => self.shift(IntOp::ShiftLeft, a, b),
            IShr => self.shift(IntOp::ShiftRightSigned, a, b),
            UShr => self.shift(IntOp::ShiftRight, a, b),
            IEq => self.compare(Op::IEqual, a, b),
            INe => self.compare(Op::INotEqual, a, b),
            ILt => self.compare(Op::SLessThan, a, b),
            IGe => self.compare(Op::SGreaterThanEqual, a, b),
            ULt => self.compare(Op::ULessThan, a, b),
            UGe => self.compare(Op::UGreaterThanEqual, a, b),
            UMin => self.int(IntOp::Min, a, b),
            UMax => self.int(IntOp::Max, a, b),
            IMin | IMax if a.are_literals() && b.are_literals() => {
                // spirv-opt would fold these as the unsigned numbers that our constants are.
                let pick = if opcode == IMin { i32::min } else { i32::max };
                a.zip_map(b, |a, b| Lane::literal(pick(a.code() as i32, b.code() as i32) as u32))
            }
            IMin => self.extended(GlslStd450Op::SMin, [a, b]),
            IMax => self.extended(GlslStd450Op::SMax, [a, b]),
            CountBits => self.unary(Op::BitCount, Scalar::Uint, a).bounded(32),
            BfRev => self.unary(Op::BitReverse, Scalar::Uint, a),
            FirstBitLo => self.extended(GlslStd450Op::FindILsb, [a]),
            FirstBitHi => self.first_bit_from_top(GlslStd450Op::FindUMsb, a),
            FirstBitShi => self.first_bit_from_top(GlslStd450Op::FindSMsb, a),
            UBfe | IBfe => self.extract_field(opcode == IBfe, a, b, c),
            Bfi => {
                let base = self.integer_source(&sources[3], mask);
                self.insert_field(a, b, c, &base)
            }
            Msad => self.masked_differences(a, b, c),
            // A status is opaque, and ours is already the answer to this check.
            _ => Lanes::of(self.gather(a, Scalar::Bool), crate::spv::Type::BOOL),
        };
        self.write(step, &result);
    }

    fn unary(&mut self, op: Op, scalar: Scalar, lanes: &Lanes) -> Lanes {
        let (ty, operand) = (scalar.times(lanes.width()), self.gather(lanes, scalar));
        Lanes::of(self.spv.op(op, ty, [operand]), ty)
    }

    fn extended<const N: usize>(&mut self, op: GlslStd450Op, sources: [&Lanes; N]) -> Lanes {
        let ty = Scalar::Uint.times(sources[0].width());
        let operands = sources.map(|lanes| self.gather(lanes, Scalar::Uint));
        Lanes::of(self.spv.glsl(op, ty, operands), ty)
    }

    /// fxc writes logic and selection as bitwise operations on the masks that comparisons give.
    #[inline(always)]
    fn bitwise(&mut self, op: IntOp, logical: Op, a: &Lanes, b: &Lanes) -> Lanes {
        let is_mask = |lanes: &Lanes| lanes.are_bools() && !lanes.are_literals();
        let (mask, other) = if is_mask(a) { (a, b) } else { (b, a) };
        if is_mask(mask) && other.are_bools() {
            let ty = Scalar::Bool.times(a.width());
            let operands = [a, b].map(|lanes| self.gather(lanes, Scalar::Bool));
            Lanes::of(self.spv.op(logical, ty, operands), ty)
        } else if is_mask(mask) && op == IntOp::And {
            self.choose(mask, other, &other.filled(0))
        } else {
            self.int(op, a, b)
        }
    }

    /// Shifts take the low five bits of the count (22.11.7).
    #[inline(always)]
    fn shift(&mut self, op: IntOp, value: &Lanes, count: &Lanes) -> Lanes {
        let count = self.int_with(IntOp::And, count, 31);
        self.int(op, value, &count)
    }

    /// Counts from bit 31, and keeps the ~0 that stands for no bit (22.11.5).
    fn first_bit_from_top(&mut self, op: GlslStd450Op, value: &Lanes) -> Lanes {
        let from_bottom = self.extended(op, [value]);
        let none = self.int_with(IntOp::ShiftRightSigned, &from_bottom, 31);
        let from_top = self.int_with(IntOp::Xor, &from_bottom, 31);
        self.int(IntOp::Or, &from_top, &none)
    }

    /// A field's width and offset at five bits each, and both as SPIR-V wants them if they are the
    /// same literals for all lanes. The field stops at bit 31.
    fn field(&mut self, width: &Lanes, offset: &Lanes) -> (Lanes, Lanes, Option<(u32, u32)>) {
        let [width, offset] = [width, offset].map(|lanes| self.int_with(IntOp::And, lanes, 31));
        let literals = width.single_literal().zip(offset.single_literal());
        (width, offset, literals.map(|(width, offset)| (width.min(32 - offset), offset)))
    }

    fn low_bits(&mut self, width: &Lanes) -> Lanes {
        let next_bit = self.int(IntOp::ShiftLeft, &width.filled(1), width);
        self.int_with(IntOp::Sub, &next_bit, 1)
    }

    /// 22.11.6 and 22.11.11.
    fn extract_field(
        &mut self,
        is_signed: bool,
        width: &Lanes,
        offset: &Lanes,
        value: &Lanes,
    ) -> Lanes {
        let (width, offset, literals) = self.field(width, offset);
        if let Some((width, offset)) = literals {
            let ty = Scalar::Uint.times(value.width());
            let operands =
                [self.gather(value, Scalar::Uint), self.spv.uint(offset), self.spv.uint(width)];
            return match is_signed {
                true => Lanes::of(self.spv.op(Op::BitFieldSExtract, ty, operands), ty),
                false => Lanes::of(self.spv.op(Op::BitFieldUExtract, ty, operands), ty)
                    .bounded((1 << width) - 1),
            };
        }
        if !is_signed {
            let shifted = self.int(IntOp::ShiftRight, value, &offset);
            let mask = self.low_bits(&width);
            return self.int(IntOp::And, &shifted, &mask);
        }
        let shifted = self.int(IntOp::ShiftRightSigned, value, &offset);
        let minus_width = self.negate(&width);
        let spare_bits = self.int_with(IntOp::And, &minus_width, 31);
        let at_top = self.int(IntOp::ShiftLeft, &shifted, &spare_bits);
        let field = self.int(IntOp::ShiftRightSigned, &at_top, &spare_bits);
        if width.iter().all(|lane| lane.as_literal().is_some_and(|width| width != 0)) {
            return field;
        }
        self.choose(&width, &field, &field.filled(0))
    }

    /// 22.11.2.
    fn insert_field(
        &mut self,
        width: &Lanes,
        offset: &Lanes,
        field: &Lanes,
        base: &Lanes,
    ) -> Lanes {
        let (width, offset, literals) = self.field(width, offset);
        if let Some((width, offset)) = literals {
            let ty = Scalar::Uint.times(base.width());
            let [base_id, field] = [base, field].map(|lanes| self.gather(lanes, Scalar::Uint));
            let operands = [base_id, field, self.spv.uint(offset), self.spv.uint(width)];
            let bound = base.bound() | ((1 << width) - 1) << offset;
            return Lanes::of(self.spv.op(Op::BitFieldInsert, ty, operands), ty).bounded(bound);
        }
        let low_bits = self.low_bits(&width);
        let [mask, field] =
            [&low_bits, field].map(|lanes| self.int(IntOp::ShiftLeft, lanes, &offset));
        let differences = self.int(IntOp::Xor, &field, base);
        let changes = self.int(IntOp::And, &differences, &mask);
        self.int(IntOp::Xor, base, &changes)
    }

    /// `msad` skips the bytes whose reference is 0, and may wrap (22.12.15).
    fn masked_differences(&mut self, reference: &Lanes, source: &Lanes, sum: &Lanes) -> Lanes {
        [0, 8, 16, 24].into_iter().fold(*sum, |sum, offset| {
            let [reference, source] = [reference, source]
                .map(|word| self.extract_field(false, &word.filled(8), &word.filled(offset), word));
            let difference = self.int(IntOp::Sub, &reference, &source);
            let distance = self.extended(GlslStd450Op::SAbs, [&difference]);
            let counted = self.choose(&reference, &distance, &distance.filled(0));
            self.int(IntOp::Add, &sum, &counted)
        })
    }

    fn two_results(&mut self, step: &Step) {
        let masks = [0, 1].map(|which| step.note.live_mask(which));
        let opcode = step.statement.opcode;
        let mut results = [Lanes::EMPTY; 2];
        for which in [0, 1].into_iter().filter(|&which| masks[which] != 0) {
            let [a, b] = &[2, 3].map(|at| self.integer_source(&step.operands[at], masks[which]));
            results[which] = match (opcode, which) {
                (Opcode::UDiv, _) => {
                    self.divide(if which == 0 { Op::UDiv } else { Op::UMod }, a, b)
                }
                (Opcode::IMul, 0) => self.high_product(Op::SMulExtended, a, b),
                (Opcode::UMul, 0) => self.high_product(Op::UMulExtended, a, b),
                (Opcode::IMul | Opcode::UMul, _) => self.int(IntOp::Mul, a, b),
                (Opcode::UAddC, 0) => self.int(IntOp::Add, a, b),
                (Opcode::UAddC, _) => {
                    let sum = self.int(IntOp::Add, a, b);
                    self.one_if_below(&sum, a)
                }
                (_, 0) => self.int(IntOp::Sub, a, b),
                _ => self.one_if_below(a, b),
            };
        }
        self.write_both(step, results);
    }

    /// A carry or borrow is 1, not ~0 (22.12.8).
    fn one_if_below(&mut self, a: &Lanes, b: &Lanes) -> Lanes {
        let is_below = self.compare(Op::ULessThan, a, b);
        self.choose(&is_below, &a.filled(1), &a.filled(0))
    }

    fn high_product(&mut self, op: Op, a: &Lanes, b: &Lanes) -> Lanes {
        let ty = Scalar::Uint.times(a.width());
        let operands: [Id; 2] = [a, b].map(|lanes| self.gather(lanes, Scalar::Uint));
        let pair = self.spv.pair_type(ty, ty);
        let halves = self.spv.op(op, pair, operands);
        Lanes::of(self.spv.op(Op::CompositeExtract, ty, [halves, 1]), ty)
    }

    /// Division by 0 gives ~0 (22.12.9). In SPIR-V it must not even happen.
    fn divide(&mut self, op: Op, a: &Lanes, b: &Lanes) -> Lanes {
        let ty = Scalar::Uint.times(a.width());
        let is_safe = b.iter().all(|lane| lane.as_literal().is_some_and(|divisor| divisor != 0));
        let divisor = if is_safe { *b } else { self.int_with(IntOp::Max, b, 1) };
        let operands = [a, &divisor].map(|lanes| self.gather(lanes, Scalar::Uint));
        let result = Lanes::of(self.pure(op, ty, operands), ty);
        if !is_safe {
            return self.choose(b, &result, &Lanes::repeat(Lane::literal(u32::MAX), ty.width));
        }
        result.bounded(if op == Op::UMod { b.bound() - 1 } else { a.bound() })
    }
}
