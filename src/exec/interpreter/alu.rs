//! The instructions that work on one component at a time (functional specification 22.6, 22.9 to
//! 22.13).

use super::float::{self, ONE, Relation};
use super::value::{Value, ZERO};
use crate::dxbc::Opcode::{self, *};

/// One component of each destination, from that component of each source.
pub fn evaluate(opcode: Opcode, sources: [Value; 4], precise: bool) -> [Value; 2] {
    let [a, b, c, _] = sources;
    let first = match opcode {
        Mov => a,
        MovC => select(a, b, c),
        SwapC => return [select(a, c, b), select(a, b, c)],
        Add => float::add(a, b, precise),
        Mul => float::multiply(a, b, precise),
        Mad => float::sum_of_products(&[(a, b), (c, ONE)], precise),
        Div => float::divide(a, b, precise),
        Rcp => float::reciprocal(a, 4.0),
        Sqrt => float::square_root(a),
        Rsq => float::reciprocal_square_root(a),
        // Refactoring may make one power of log, mul and exp, and powers of 0 are then undefined.
        Exp if !precise && (a == Value::Nan || a == Value::float(f32::INFINITY)) => {
            Value::Undefined
        }
        Exp => float::exponential(a),
        Log => float::logarithm(a),
        Frc => float::fraction(a),
        SinCos => return [float::sine(a), float::cosine(a)],
        Min => float::extreme(a, b, f64::min),
        Max => float::extreme(a, b, f64::max),
        RoundNe => float::round(a, f64::round_ties_even),
        RoundNi => float::round(a, f64::floor),
        RoundPi => float::round(a, f64::ceil),
        RoundZ => float::round(a, f64::trunc),
        Eq => Relation::Equal.of(a, b),
        Ne => Relation::NotEqual.of(a, b),
        Lt => Relation::Less.of(a, b),
        Ge => Relation::GreaterEqual.of(a, b),
        FtoI => float::to_integer(a.span(), a.is_nan(), float::signed),
        FtoU => float::to_integer(a.span(), a.is_nan(), float::unsigned),
        F32toF16 => float::to_half(a),
        F16toF32 => a.exact().map_or(Value::Undefined, float::from_half),
        CheckAccessFullyMapped => match a {
            Value::Residency(mapped) => Value::mask(mapped),
            _ => Value::Undefined,
        },
        // Masks select floats, so they must pass inexact ones through.
        And | Or if a.exact().is_none() != b.exact().is_none() => {
            let (mask, other) = if a.exact().is_some() { (a, b) } else { (b, a) };
            match (opcode, mask) {
                (And, Value::Exact(u32::MAX)) | (Or, ZERO) => other,
                (And, ZERO) | (Or, Value::Exact(u32::MAX)) => mask,
                (And, Value::Exact(0x7fff_ffff)) => float::absolute(other),
                _ => Value::Undefined,
            }
        }
        _ => {
            let [Some(a), Some(b), Some(c), Some(d)] = sources.map(Value::exact) else {
                return [Value::Undefined; 2];
            };
            return integer(opcode, a, b, c, d)
                .map_or([Value::Undefined; 2], |r| r.map(Value::Exact));
        }
    };
    [first, Value::Undefined]
}

fn select(condition: Value, if_true: Value, if_false: Value) -> Value {
    match condition.is_nonzero() {
        Some(true) => if_true,
        Some(false) => if_false,
        None => if_true.join(if_false),
    }
}

fn integer(opcode: Opcode, a: u32, b: u32, c: u32, d: u32) -> Option<[u32; 2]> {
    let (signed_a, signed_b) = (a as i32, b as i32);
    let mask = |truth: bool| if truth { u32::MAX } else { 0 };
    let halves = |wide: u64| Some([(wide >> 32) as u32, wide as u32]);
    let found = |position: u32| if position == 32 { u32::MAX } else { position };
    let first = match opcode {
        And => a & b,
        Or => a | b,
        Xor => a ^ b,
        Not => !a,
        IAdd => a.wrapping_add(b),
        INeg => a.wrapping_neg(),
        IMad | UMad => a.wrapping_mul(b).wrapping_add(c),
        IMul => return halves((i64::from(signed_a) * i64::from(signed_b)) as u64),
        UMul => return halves(u64::from(a) * u64::from(b)),
        UDiv if b == 0 => return Some([u32::MAX; 2]),
        UDiv => return Some([a / b, a % b]),
        UAddC => return Some([a.wrapping_add(b), a.checked_add(b).is_none().into()]),
        USubB => return Some([a.wrapping_sub(b), (a < b).into()]),
        IMin => signed_a.min(signed_b) as u32,
        IMax => signed_a.max(signed_b) as u32,
        UMin => a.min(b),
        UMax => a.max(b),
        IEq => mask(a == b),
        INe => mask(a != b),
        ILt => mask(signed_a < signed_b),
        IGe => mask(signed_a >= signed_b),
        ULt => mask(a < b),
        UGe => mask(a >= b),
        IShl => a << (b & 31),
        UShr => a >> (b & 31),
        IShr => (signed_a >> (b & 31)) as u32,
        CountBits => a.count_ones(),
        BfRev => a.reverse_bits(),
        FirstBitLo => found(a.trailing_zeros()),
        FirstBitHi => found(a.leading_zeros()),
        FirstBitShi => found(if signed_a < 0 { a.leading_ones() } else { a.leading_zeros() }),
        UBfe | IBfe if a & 31 == 0 => 0,
        UBfe | IBfe => {
            let (width, offset) = (a & 31, b & 31);
            let above = 32u32.saturating_sub(width + offset);
            let (raised, shift) = (c << above, above + offset);
            if opcode == UBfe { raised >> shift } else { (raised as i32 >> shift) as u32 }
        }
        Bfi => {
            let field = ((1 << (a & 31)) - 1) << (b & 31);
            (c << (b & 31)) & field | d & !field
        }
        Msad => {
            let bytes = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
            let counted = bytes.filter(|&(reference, _)| reference != 0);
            // An overflow may wrap or saturate.
            c.checked_add(
                counted.map(|(reference, byte)| u32::from(reference.abs_diff(byte))).sum(),
            )?
        }
        ItoF => (signed_a as f32).to_bits(),
        UtoF => (a as f32).to_bits(),
        _ => return None,
    };
    Some([first, 0])
}

/// What an atomic instruction leaves in memory. `compared` is its first source, `value` its last.
pub fn atomic(opcode: Opcode, old: Value, compared: Value, value: Value) -> Value {
    let operation = match opcode {
        ImmAtomicExch => return value,
        AtomicCmpStore | ImmAtomicCmpExch => {
            return select(evaluate(IEq, [old, compared, ZERO, ZERO], true)[0], value, old);
        }
        other => commutative_operation(other),
    };
    operation.map_or(Value::Undefined, |operation| {
        evaluate(operation, [old, value, ZERO, ZERO], true)[0]
    })
}

/// The operation of an atomic whose final result is the same in any order.
pub fn commutative_operation(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        AtomicAnd | ImmAtomicAnd => And,
        AtomicOr | ImmAtomicOr => Or,
        AtomicXor | ImmAtomicXor => Xor,
        AtomicIAdd | ImmAtomicIAdd | ImmAtomicAlloc | ImmAtomicConsume => IAdd,
        AtomicIMax | ImmAtomicIMax => IMax,
        AtomicIMin | ImmAtomicIMin => IMin,
        AtomicUMax | ImmAtomicUMax => UMax,
        AtomicUMin | ImmAtomicUMin => UMin,
        _ => return None,
    })
}
