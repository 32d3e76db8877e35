//! 32-bit float arithmetic on sets of values (functional specification 3.1.3, 22.10 and 22.13).
//!
//! Where Vulkan allows a greater error than Direct3D, the greater one counts.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use super::value::{Span, Value, ZERO};

/// The greatest distance between neighbouring floats, relative to their size.
pub const ULP: f64 = f32::EPSILON as f64;
pub const ONE: Value = Value::Exact(0x3f80_0000);
const SIGN: u32 = 1 << 31;
const EITHER_ZERO: Value = Value::Between(-0.0, 0.0);
const SMALLEST: f64 = f32::MIN_POSITIVE as f64;

/// A modifier counts as arithmetic: it may flush a denormal or change a NaN.
pub fn negate(value: Value) -> Value {
    unary(value, |x| -x, |_| 0.0)
}

pub fn absolute(value: Value) -> Value {
    match value.span() {
        Some(span) => Value::within(Span { low: span.least_magnitude(), high: span.magnitude() }),
        None => unknown(&[value]),
    }
}

pub fn saturate(value: Value) -> Value {
    match value.span() {
        _ if value.is_nan() => ZERO,
        Some(span) if span.is_point() && span.low.to_bits() == (-0.0f64).to_bits() => EITHER_ZERO,
        Some(_) => unary(value, |x| x.clamp(0.0, 1.0), |_| 0.0),
        None => Value::Between(0.0, 1.0),
    }
}

/// The result of arithmetic on inputs of which one has no bounds.
fn unknown(inputs: &[Value]) -> Value {
    if inputs.iter().any(|input| input.is_nan()) { Value::Nan } else { Value::Undefined }
}

/// The span of the results at the corners of the inputs, or the value to use if one is NaN.
fn corners<const N: usize>(results: [f64; N]) -> Result<Span, Value> {
    match results.iter().filter(|result| result.is_nan()).count() {
        0 => Ok(Span::around(results)),
        count if count == N => Err(Value::Nan),
        _ => Err(Value::Undefined),
    }
}

/// Applies a monotonic function, whose absolute `error` depends on its result.
fn unary(value: Value, function: impl Fn(f64) -> f64, error: impl Fn(f64) -> f64) -> Value {
    let Some(span) = value.span() else { return unknown(&[value]) };
    match corners([function(span.low), function(span.high)]) {
        Ok(span) if span.is_point() && error(span.low) == 0.0 => Value::within(span),
        Ok(span) => Value::within(span.widen_by(error)),
        Err(value) => value,
    }
}

fn ulps(count: f64) -> impl Fn(f64) -> f64 {
    move |result| count * ULP * result.abs()
}

fn product(a: Value, b: Value) -> Result<Span, Value> {
    let (Some(x), Some(y)) = (a.span(), b.span()) else { return Err(unknown(&[a, b])) };
    if x.is_point() && y.is_point() {
        return corners([x.low * y.low]);
    }
    let zero_by_infinity = |x: Span, y: Span| x.contains(0.0) && y.magnitude().is_infinite();
    if zero_by_infinity(x, y) || zero_by_infinity(y, x) {
        return Err(Value::Undefined);
    }
    corners([x.low * y.low, x.low * y.high, x.high * y.low, x.high * y.high])
}

pub fn nearest(span: Span) -> Value {
    let round = |bound: f64| f64::from(bound as f32);
    Value::within(Span { low: round(span.low), high: round(span.high) })
}

/// Without `precise` the product may be fused into a later sum, unrounded, or be regrouped.
pub fn multiply(a: Value, b: Value, precise: bool) -> Value {
    match product(a, b) {
        Ok(span) if precise => nearest(span),
        Ok(span) if span.is_point() && span.low == 0.0 => EITHER_ZERO,
        Ok(span) if span.is_point() && f64::from(span.low as f32) == span.low => nearest(span),
        Ok(span) => Value::within(span.widen_by(ulps(1.0))),
        Err(value) => value,
    }
}

pub fn add(a: Value, b: Value, precise: bool) -> Value {
    if !precise {
        return sum_of_products(&[(a, ONE), (b, ONE)], false);
    }
    let (Some(x), Some(y)) = (a.span(), b.span()) else { return unknown(&[a, b]) };
    corners([x.low + y.low, x.low + y.high, x.high + y.low, x.high + y.high])
        .map_or_else(|value| value, nearest)
}

pub fn subtract(a: Value, b: Value) -> Value {
    add(a, negate(b), false)
}

/// The worth of the lowest set bit of a finite number other than zero.
fn granule(number: f64) -> f64 {
    let bits = number.abs().to_bits();
    let unit = f64::from_bits(bits & 0x7ff << 52) * f64::EPSILON;
    unit * (1u64 << (bits | 1 << 52).trailing_zeros()) as f64
}

/// `mad` and the dot products: fused or not, and summed in any order.
pub fn sum_of_products(factors: &[(Value, Value)], precise: bool) -> Value {
    let mut sum = Span::point(-0.0);
    let (mut size, mut finest, mut points) = (0.0, f64::INFINITY, true);
    let mut doubtful = false;
    for &(a, b) in factors {
        let term = match product(a, b) {
            Ok(term) => term,
            Err(Value::Nan) => return Value::Nan,
            Err(_) => {
                doubtful = true;
                continue;
            }
        };
        sum = Span { low: sum.low + term.low, high: sum.high + term.high };
        points &= term.low == term.high;
        if term.magnitude().is_infinite() {
            doubtful |= !term.is_point();
        } else if term.magnitude() != 0.0 {
            size += term.magnitude();
            finest = finest.min(granule(term.magnitude()));
        }
    }
    // With every term a multiple of `finest`, no partial sum is rounded, whatever the order.
    let exact = points && finest >= SMALLEST && size < finest * f64::from(1 << 24);
    if doubtful || size > f32::MAX.into() {
        Value::Undefined
    } else if sum.low.is_nan() {
        Value::Nan
    } else if exact && sum.low == 0.0 && !precise {
        EITHER_ZERO
    } else if exact || sum.low.is_infinite() {
        Value::within(sum)
    } else {
        let roundings = factors.len() as f64;
        Value::within(sum.widen(roundings * (size * ULP / 2.0 + SMALLEST)))
    }
}

pub fn reciprocal(value: Value, tolerance: f64) -> Value {
    match value.span() {
        Some(span) if span.low.is_sign_negative() != span.high.is_sign_negative() => {
            Value::Between(f32::NEG_INFINITY, f32::INFINITY)
        }
        _ => unary(value, f64::recip, ulps(tolerance)),
    }
}

/// Either a true division, or a product with the reciprocal.
pub fn divide(a: Value, b: Value, precise: bool) -> Value {
    let is_power_of_two = b.exact().is_some_and(|bits| bits << 9 == 0);
    multiply(a, reciprocal(b, if is_power_of_two { 0.0 } else { 2.5 }), precise && is_power_of_two)
}

pub fn square_root(value: Value) -> Value {
    unary(value, f64::sqrt, ulps(4.5))
}

pub fn reciprocal_square_root(value: Value) -> Value {
    match value.span() {
        // From -0, which gives the negative infinity, the function is not monotonic.
        Some(span) if span.contains(0.0) && span.low.is_sign_negative() && !span.is_point() => {
            Value::Undefined
        }
        _ => unary(value, |x| x.sqrt().recip(), ulps(4.0)),
    }
}

pub fn exponential(value: Value) -> Value {
    let tolerance = value.span().map_or(0.0, |span| 4.0 + 2.0 * span.magnitude().min(150.0));
    match value.span() {
        Some(span) if span.low >= 128.0 => Value::float(f32::INFINITY),
        Some(span) if span.high < -150.0 => ZERO,
        _ => unary(value, f64::exp2, ulps(tolerance)),
    }
}

pub fn logarithm(value: Value) -> Value {
    unary(value, f64::log2, |result| 4.0 * ULP * result.abs().max(1.0))
}

pub fn round(value: Value, function: fn(f64) -> f64) -> Value {
    unary(value, function, |_| 0.0)
}

/// Makes a denormal a zero of its sign.
pub fn flush(value: Value) -> Value {
    match value {
        Value::Exact(bits) if f32::from_bits(bits).is_subnormal() => Value::Exact(bits & SIGN),
        other => other,
    }
}

pub fn fraction(value: Value) -> Value {
    match value.span() {
        None => unknown(&[value]),
        Some(span) if span.magnitude().is_infinite() => {
            if span.is_point() {
                Value::Nan
            } else {
                Value::Undefined
            }
        }
        Some(span) if span.low.floor() != span.high.floor() => Value::Between(0.0, 1.0),
        Some(span) => unary(value, |x| x - span.low.floor() + 0.0, |_| 0.0),
    }
}

pub fn fraction_below_one(value: Value) -> Value {
    unary(fraction(value), |x| x.min(1f32.next_down().into()), |_| 0.0)
}

/// The sine of `value` plus `phase`.
fn wave(value: Value, phase: f64) -> Value {
    let Some(angle) = value.span() else { return unknown(&[value]) };
    if angle.magnitude().is_infinite() {
        return if angle.is_point() { Value::Nan } else { Value::Undefined };
    }
    let (low, high) = (angle.low + phase, angle.high + phase);
    let passes =
        |at: f64| angle.magnitude() > 100.0 * PI || ((low - at) / TAU).ceil() * TAU + at <= high;
    let ends = Span::around([low.sin(), high.sin()]);
    let low = if passes(-FRAC_PI_2) { -1.0 } else { ends.low };
    let high = if passes(FRAC_PI_2) { 1.0 } else { ends.high };
    Value::within(Span { low, high }.widen(0.0008))
}

pub fn sine(value: Value) -> Value {
    wave(value, 0.0)
}

pub fn cosine(value: Value) -> Value {
    wave(value, FRAC_PI_2)
}

/// `min` or `max`, which pass over a NaN and may take either of two zeros.
pub fn extreme(a: Value, b: Value, pick: fn(f64, f64) -> f64) -> Value {
    match (a.span(), b.span()) {
        (Some(x), Some(y)) => {
            let span = Span { low: pick(x.low, y.low), high: pick(x.high, y.high) };
            let zeros_tie = a != b && x.contains(0.0) && y.contains(0.0);
            match Value::within(span) {
                Value::Exact(0 | SIGN) if zeros_tie => EITHER_ZERO,
                value => value,
            }
        }
        (Some(span), None) if b.is_nan() => Value::within(span),
        (None, Some(span)) if a.is_nan() => Value::within(span),
        _ if a.is_nan() && b.is_nan() => Value::Nan,
        _ => Value::Undefined,
    }
}

/// A comparison of two numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Relation {
    Equal,
    NotEqual,
    Less,
    GreaterEqual,
}

impl Relation {
    /// The mask for two operands with these bounds, if any, of which one may be known as NaN.
    pub fn of_spans(self, a: Option<Span>, b: Option<Span>, has_nan: bool) -> Value {
        let (Some(a), Some(b)) = (a, b) else {
            return if has_nan { Value::mask(self == Self::NotEqual) } else { Value::Undefined };
        };
        let (holds, fails) = match self {
            Self::Equal | Self::NotEqual => {
                (a.low == b.high && a.high == b.low, a.high < b.low || b.high < a.low)
            }
            Self::Less | Self::GreaterEqual => (a.high < b.low, a.low >= b.high),
        };
        let inverted = matches!(self, Self::NotEqual | Self::GreaterEqual);
        if holds || fails { Value::mask(holds != inverted) } else { Value::Undefined }
    }

    pub fn of(self, a: Value, b: Value) -> Value {
        self.of_spans(a.span(), b.span(), a.is_nan() || b.is_nan())
    }
}

/// Applies a monotonic conversion to an integer, which must agree at both bounds.
pub fn to_integer(span: Option<Span>, is_nan: bool, convert: fn(f64) -> u32) -> Value {
    match span {
        Some(span) if convert(span.low) == convert(span.high) => Value::Exact(convert(span.low)),
        _ if is_nan => ZERO,
        _ => Value::Undefined,
    }
}

/// Rust's casts truncate and clamp as Direct3D does.
pub fn signed(number: f64) -> u32 {
    number as i32 as u32
}

pub fn unsigned(number: f64) -> u32 {
    number as u32
}

/// Rounds toward zero, so only infinity gives infinity.
fn half_bits(number: f64) -> u32 {
    let size = number.abs();
    let magnitude = if size.is_infinite() {
        0x7c00
    } else if size >= 65504.0 {
        0x7bff
    } else if size < 2f64.powi(-14) {
        (size * 2f64.powi(24)) as u32
    } else {
        ((size.to_bits() >> 42) - ((1023 - 15) << 10)) as u32
    };
    u32::from(number.is_sign_negative()) << 15 | magnitude
}

pub fn to_half(value: Value) -> Value {
    if value.is_nan() { Value::Undefined } else { to_integer(value.span(), false, half_bits) }
}

pub fn from_half(bits: u32) -> Value {
    let (exponent, mantissa) = (bits >> 10 & 31, (bits & 0x3ff) as f32);
    let size = match exponent {
        0 => mantissa * 2f32.powi(-24),
        31 if mantissa == 0.0 => f32::INFINITY,
        31 => return Value::Nan,
        _ => (1024.0 + mantissa) * 2f32.powi(exponent as i32 - 25),
    };
    Value::float(if bits & 0x8000 == 0 { size } else { -size })
}

/// What 16-bit arithmetic may make of an operand or a result (7.20.3): so many roundings in either
/// direction, and as many flushed denormals.
pub fn coarsened(value: Value, roundings: f64) -> Value {
    const LARGEST_HALF: f64 = 65504.0;
    let Some(span) = value.span() else { return unknown(&[value]) };
    let span = span.widen_by(|bound| roundings * (bound.abs() / 1024.0 + 2f64.powi(-14)));
    if span.magnitude() > LARGEST_HALF { Value::Undefined } else { Value::within(span) }
}
