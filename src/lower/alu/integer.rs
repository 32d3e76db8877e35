//! Integer and bitwise instructions.

use spirv::{GlslStd450Op as Glsl, Op};

use super::{half, idioms};
use crate::lower::{Lowering, Step};
use crate::spv::Scalar;
use crate::ssa::{Function, IntOp, Lane, Lanes, Operation, Reuse};

/// Computes a result from an instruction's sources.
type Meaning<const N: usize> = fn(&mut Function, &[Lanes; N]) -> Lanes;

impl Lowering<'_> {
    #[inline(never)]
    pub(in crate::lower) fn on_integers<const N: usize>(
        &mut self,
        step: &Step,
        meaning: Meaning<N>,
    ) {
        let sources = step.sources().map(|source| self.integers(source, step.live()));
        let result = meaning(self.f, &sources);
        self.write(step, &result);
    }

    pub(in crate::lower) fn two_results(&mut self, step: &Step, meanings: [Meaning<2>; 2]) {
        let results = [0, 1].map(|which| {
            let mask @ 1.. = step.facts.live_mask(which) else { return Lanes::EMPTY };
            let sources = step.sources().map(|source| self.integers(source, mask));
            meanings[which](self.f, &sources)
        });
        self.write_both(step, results);
    }

    pub(in crate::lower) fn add_integers(&mut self, step: &Step) {
        let (a, b) = match step.sources() {
            [a, b] if b.is_negated() && !b.is_absolute() => (a, b),
            [a, b] if a.is_negated() && !a.is_absolute() => (b, a),
            _ => return self.on_integers(step, |f, [a, b]| binary(f, IntOp::Add, a, b)),
        };
        let (a, b) = (self.integers(a, step.live()), self.bits(b, step.live()));
        let difference = binary(self.f, IntOp::Sub, &a, &b);
        self.write(step, &difference);
    }

    /// A status is opaque, and ours is already the answer to this check.
    pub(in crate::lower) fn check_status(&mut self, step: &Step) {
        let [status] = step.sources();
        let status = self.integer(status);
        let is_resident = self.f.join_one(status, Scalar::Bool);
        self.write_value(step, is_resident);
    }
}

/// fxc has already merged a shader's equal computations, so looking for them gains nothing. Only a
/// minimum or maximum may be one that a guard needs too.
#[inline(never)]
pub fn binary(f: &mut Function, op: IntOp, a: &Lanes, b: &Lanes) -> Lanes {
    let reuse = if matches!(op, IntOp::Min | IntOp::Max) { Reuse::Remember } else { Reuse::Once };
    f.int(op, a, b, reuse)
}

/// [`binary`] with the same literal for each lane.
fn with(f: &mut Function, op: IntOp, a: &Lanes, b: u32) -> Lanes {
    binary(f, op, a, &a.filled(b))
}

pub fn apply<const N: usize>(
    f: &mut Function,
    operation: impl Into<Operation>,
    sources: [&Lanes; N],
) -> Lanes {
    let operands = sources.map(|lanes| f.join(lanes, Scalar::Uint));
    f.op(operation, sources[0].type_as(Scalar::Uint), operands).lanes()
}

pub fn multiply_add(f: &mut Function, [a, b, c]: &[Lanes; 3]) -> Lanes {
    if b.single_literal() == Some(1 << 16)
        && let Some(packed) = half::packed_again(f, c, a)
    {
        return packed;
    }
    let product = binary(f, IntOp::Mul, a, b);
    binary(f, IntOp::Add, &product, c)
}

pub fn not(f: &mut Function, [a]: &[Lanes; 1]) -> Lanes {
    if !a.are_bools() {
        return apply(f, Op::Not, [a]);
    }
    let value = f.join(a, Scalar::Bool);
    f.op(Op::LogicalNot, value.ty(), [value]).lanes()
}

/// fxc writes logic and selection as bitwise operations on the masks that comparisons give.
pub fn bitwise(f: &mut Function, op: IntOp, logical: Op, [a, b]: &[Lanes; 2]) -> Lanes {
    let is_mask = |lanes: &Lanes| lanes.are_bools() && !lanes.are_literals();
    let (mask, other) = if is_mask(a) { (a, b) } else { (b, a) };
    if is_mask(mask) && other.are_bools() {
        let operands = [a, b].map(|lanes| f.join(lanes, Scalar::Bool));
        f.op(logical, a.type_as(Scalar::Bool), operands).lanes()
    } else if is_mask(mask) && op == IntOp::And {
        idioms::choose(f, mask, other, &other.filled(0))
    } else {
        binary(f, op, a, b)
    }
}

/// Shifts take the low five bits of the count (22.11.7).
pub fn shift(f: &mut Function, op: IntOp, [value, count]: &[Lanes; 2]) -> Lanes {
    let count = with(f, IntOp::And, count, 31);
    binary(f, op, value, &count)
}

/// Literals are folded here, since spirv-opt would fold them as the unsigned numbers that our
/// constants are.
pub fn signed_extreme(
    f: &mut Function,
    op: Glsl,
    fold: fn(i32, i32) -> i32,
    [a, b]: &[Lanes; 2],
) -> Lanes {
    if a.are_literals() && b.are_literals() {
        return a.zip_map(b, |a, b| Lane::literal(fold(a.code() as i32, b.code() as i32) as u32));
    }
    apply(f, op, [a, b])
}

/// Counts from bit 31, and keeps the ~0 that stands for no bit (22.11.5).
pub fn first_bit_from_top(f: &mut Function, op: Glsl, value: &Lanes) -> Lanes {
    let from_bottom = apply(f, op, [value]);
    let none = with(f, IntOp::ShiftRightSigned, &from_bottom, 31);
    let from_top = with(f, IntOp::Xor, &from_bottom, 31);
    binary(f, IntOp::Or, &from_top, &none)
}

/// A field's width and offset at five bits each, and both as SPIR-V wants them if they are the
/// same literals for all lanes. The field stops at bit 31.
fn field_of(f: &mut Function, width: &Lanes, offset: &Lanes) -> (Lanes, Lanes, Option<(u32, u32)>) {
    let [width, offset] = [width, offset].map(|lanes| with(f, IntOp::And, lanes, 31));
    let literals = width.single_literal().zip(offset.single_literal());
    (width, offset, literals.map(|(width, offset)| (width.min(32 - offset), offset)))
}

/// Applies a meaning to each lane alone, if the lanes have different literal fields. A GPU has one
/// instruction for a field, but SPIR-V takes one field for a whole vector.
fn by_field<const N: usize>(
    sources: &[Lanes; N],
    mut meaning: impl FnMut(&[Lanes; N]) -> Lanes,
) -> Option<Lanes> {
    let (width, offset) = (&sources[0], &sources[1]);
    let differ =
        width.are_literals() && offset.are_literals() && !(width.is_splat() && offset.is_splat());
    let one = |at: usize| meaning(&sources.map(|lanes| lanes[at].into())).first();
    differ.then(|| (0..width.len()).map(one).collect())
}

fn low_bits(f: &mut Function, width: &Lanes) -> Lanes {
    let next_bit = binary(f, IntOp::ShiftLeft, &width.filled(1), width);
    with(f, IntOp::Sub, &next_bit, 1)
}

/// 22.11.6 and 22.11.11.
pub fn extract_field(
    f: &mut Function,
    is_signed: bool,
    sources @ [width, offset, value]: &[Lanes; 3],
) -> Lanes {
    if let Some(fields) = by_field(sources, |one| extract_field(f, is_signed, one)) {
        return fields;
    }
    let (width, offset, literals) = field_of(f, width, offset);
    if let Some((width, offset)) = literals {
        let ty = Scalar::Uint.times(value.width());
        let operands = [f.join(value, Scalar::Uint), f.uint(offset), f.uint(width)];
        return match is_signed {
            true => f.op(Op::BitFieldSExtract, ty, operands).lanes(),
            false => f.op(Op::BitFieldUExtract, ty, operands).lanes().bounded((1 << width) - 1),
        };
    }
    if !is_signed {
        let shifted = binary(f, IntOp::ShiftRight, value, &offset);
        let mask = low_bits(f, &width);
        return binary(f, IntOp::And, &shifted, &mask);
    }
    let shifted = binary(f, IntOp::ShiftRightSigned, value, &offset);
    let minus_width = f.negate(&width);
    let spare_bits = with(f, IntOp::And, &minus_width, 31);
    let at_top = binary(f, IntOp::ShiftLeft, &shifted, &spare_bits);
    let field = binary(f, IntOp::ShiftRightSigned, &at_top, &spare_bits);
    if width.iter().all(|lane| lane.as_literal().is_some_and(|width| width != 0)) {
        return field;
    }
    f.choose(&width, &field, &field.filled(0))
}

/// 22.11.2.
pub fn insert_field(
    f: &mut Function,
    sources @ [width, offset, field, base]: &[Lanes; 4],
) -> Lanes {
    if let Some(words) = by_field(sources, |one| insert_field(f, one)) {
        return words;
    }
    let (width, offset, literals) = field_of(f, width, offset);
    if let Some((width, offset)) = literals {
        if (width, offset) == (16, 16)
            && let Some(packed) = half::packed_again(f, base, field)
        {
            return packed;
        }
        let ty = Scalar::Uint.times(base.width());
        let [old, field] = [base, field].map(|lanes| f.join(lanes, Scalar::Uint));
        let operands = [old, field, f.uint(offset), f.uint(width)];
        let bound = base.bound() | ((1 << width) - 1) << offset;
        let result = f.op(Op::BitFieldInsert, ty, operands).lanes().bounded(bound);
        return result.zip_map(base, |it, base| it.with_low_zeros(base.low_zeros().min(offset)));
    }
    let low = low_bits(f, &width);
    let [mask, field] = [&low, field].map(|lanes| binary(f, IntOp::ShiftLeft, lanes, &offset));
    let differences = binary(f, IntOp::Xor, &field, base);
    let changes = binary(f, IntOp::And, &differences, &mask);
    binary(f, IntOp::Xor, base, &changes)
}

/// `msad` skips the bytes whose reference is 0, and may wrap (22.12.15).
pub fn masked_differences(f: &mut Function, [reference, source, sum]: &[Lanes; 3]) -> Lanes {
    [0, 8, 16, 24].into_iter().fold(*sum, |sum, offset| {
        let [reference, source] = [reference, source]
            .map(|word| extract_field(f, false, &[word.filled(8), word.filled(offset), *word]));
        let difference = binary(f, IntOp::Sub, &reference, &source);
        let distance = apply(f, Glsl::SAbs, [&difference]);
        let counted = f.choose(&reference, &distance, &distance.filled(0));
        binary(f, IntOp::Add, &sum, &counted)
    })
}

pub fn low_product(f: &mut Function, [a, b]: &[Lanes; 2]) -> Lanes {
    binary(f, IntOp::Mul, a, b)
}

pub fn high_product(f: &mut Function, op: Op, factors: &[Lanes; 2]) -> Lanes {
    let operands = factors.map(|lanes| f.join(&lanes, Scalar::Uint));
    f.second_result(op, operands).lanes()
}

pub fn carry(f: &mut Function, [a, b]: &[Lanes; 2]) -> Lanes {
    let sum = binary(f, IntOp::Add, a, b);
    borrow(f, &[sum, *a])
}

/// A borrow or carry is 1, not ~0 (22.12.8).
pub fn borrow(f: &mut Function, [a, b]: &[Lanes; 2]) -> Lanes {
    let is_below = f.compare(Op::ULessThan, a, b);
    f.choose(&is_below, &a.filled(1), &a.filled(0))
}

/// Division by 0 gives ~0 (22.12.9). In SPIR-V it must not even happen.
pub fn divide(f: &mut Function, op: Op, [a, b]: &[Lanes; 2]) -> Lanes {
    let is_safe = b.iter().all(|lane| lane.as_literal().is_some_and(|divisor| divisor != 0));
    let divisor = if is_safe { *b } else { with(f, IntOp::Max, b, 1) };
    let operands = [a, &divisor].map(|lanes| f.join(lanes, Scalar::Uint));
    let result = f.pure(op, a.type_as(Scalar::Uint), operands).lanes();
    if !is_safe {
        return f.choose(b, &result, &a.filled(u32::MAX));
    }
    result.bounded(if op == Op::UMod { b.bound() - 1 } else { a.bound() })
}
