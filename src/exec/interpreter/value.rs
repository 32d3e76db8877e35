//! What is known about one 32-bit word: the set of all bits that a conforming device may hold.
//!
//! Every operation maps sets to a set that holds all its possible results, so a device's word
//! outside the set is a fault and never noise.

use std::fmt;

/// The words that Direct3D allows in one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    /// These bits and no others.
    Exact(u32),
    /// A float from the first bound to the second. If zero is among them, so are both its signs.
    Between(f32, f32),
    /// Any float NaN.
    Nan,
    /// The high word of a double from the first bound to the second.
    DoubleBetween(f32, f32),
    /// The high word of any double NaN.
    DoubleNan,
    /// The opaque status of an access to a tiled resource, which was fully mapped or not.
    Residency(bool),
    /// Anything.
    Undefined,
}

/// A register's four components.
pub type Vector = [Value; 4];

pub const ZERO: Value = Value::Exact(0);
pub const UNDEFINED: Vector = [Value::Undefined; 4];

/// Closed bounds on a number that is no NaN. Equal bounds keep the sign of a zero.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub low: f64,
    pub high: f64,
}

impl Span {
    pub fn point(number: f64) -> Self {
        Self { low: number, high: number }
    }

    /// The least span around some numbers, of which none is NaN.
    pub fn around(numbers: impl IntoIterator<Item = f64>) -> Self {
        let empty = Self { low: f64::INFINITY, high: f64::NEG_INFINITY };
        numbers.into_iter().fold(empty, |span, number| span.join(Self::point(number)))
    }

    pub fn join(self, other: Self) -> Self {
        let least = |a: f64, b: f64| if a.total_cmp(&b).is_le() { a } else { b };
        Self { low: least(self.low, other.low), high: -least(-self.high, -other.high) }
    }

    pub fn widen(self, error: f64) -> Self {
        Self { low: self.low - error, high: self.high + error }
    }

    /// Moves each finite bound outward by `error` of it.
    pub fn widen_by(self, error: impl Fn(f64) -> f64) -> Self {
        let at = |bound: f64| if bound.is_finite() { error(bound) } else { 0.0 };
        Self { low: self.low - at(self.low), high: self.high + at(self.high) }
    }

    pub fn is_point(self) -> bool {
        self.low.to_bits() == self.high.to_bits()
    }

    pub fn contains(self, number: f64) -> bool {
        self.low <= number && number <= self.high
    }

    /// The greatest absolute value.
    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// The least absolute value.
    pub fn least_magnitude(self) -> f64 {
        if self.contains(0.0) { 0.0 } else { self.low.abs().min(self.high.abs()) }
    }

    /// The nearest floats that enclose it.
    pub fn outward(self) -> (f32, f32) {
        let (low, high) = (self.low as f32, self.high as f32);
        (
            if f64::from(low) > self.low { low.next_down() } else { low },
            if f64::from(high) < self.high { high.next_up() } else { high },
        )
    }

    /// With zero added where a bound is a float denormal, which a device may or may not flush.
    fn or_flushed(self) -> Self {
        let tiny = f64::from(f32::MIN_POSITIVE);
        Self {
            low: if 0.0 < self.low && self.low < tiny { 0.0 } else { self.low },
            high: if -tiny < self.high && self.high < 0.0 { -0.0 } else { self.high },
        }
    }
}

impl Value {
    pub(crate) fn float(number: f32) -> Self {
        Self::Exact(number.to_bits())
    }

    pub(crate) fn mask(truth: bool) -> Self {
        Self::Exact(if truth { u32::MAX } else { 0 })
    }

    /// The result of float arithmetic that lies in `span`.
    pub(crate) fn within(span: Span) -> Self {
        if span.low.is_nan() || span.high.is_nan() {
            return Self::Undefined;
        }
        let (low, high) = span.or_flushed().outward();
        if low.to_bits() == high.to_bits() { Self::float(low) } else { Self::Between(low, high) }
    }

    /// The bits, if only one pattern is allowed.
    pub fn exact(self) -> Option<u32> {
        match self {
            Self::Exact(bits) => Some(bits),
            _ => None,
        }
    }

    pub(crate) fn is_nan(self) -> bool {
        self == Self::Nan || self.exact().is_some_and(|bits| f32::from_bits(bits).is_nan())
    }

    /// Its bounds as an input of float arithmetic, unless it may be NaN.
    pub(crate) fn span(self) -> Option<Span> {
        let span = match self {
            Self::Exact(bits) if !self.is_nan() => Span::point(f32::from_bits(bits).into()),
            Self::Between(low, high) => Span {
                low: if low == 0.0 { -0.0 } else { low.into() },
                high: if high == 0.0 { 0.0 } else { high.into() },
            },
            _ => return None,
        };
        Some(span.or_flushed())
    }

    /// Whether any bit is set, if that is certain.
    pub(crate) fn is_nonzero(self) -> Option<bool> {
        match self {
            Self::Exact(bits) => Some(bits != 0),
            Self::Between(low, high) if low > 0.0 || high < 0.0 => Some(true),
            Self::Nan | Self::DoubleNan => Some(true),
            _ => None,
        }
    }

    /// What is known of a word that is one of the two.
    pub(crate) fn join(self, other: Self) -> Self {
        // Small integers and masks read as denormals and NaNs, and are better left undefined.
        let as_float = |value: Self| match value {
            Self::Exact(bits) if f32::from_bits(bits).is_subnormal() => None,
            _ => value.span(),
        };
        match (as_float(self), as_float(other)) {
            _ if self == other => self,
            (Some(a), Some(b)) => Self::within(a.join(b)),
            _ if self.is_nan() && other.is_nan() => Self::Nan,
            _ => Self::Undefined,
        }
    }

    /// Whether a device may hold `bits` here.
    pub fn admits(self, bits: u32) -> bool {
        let double = |low_word: u32| f64::from_bits(u64::from(bits) << 32 | u64::from(low_word));
        match self {
            Self::Exact(expected) => bits == expected,
            Self::Between(low, high) => (low..=high).contains(&f32::from_bits(bits)),
            Self::Nan => f32::from_bits(bits).is_nan(),
            Self::DoubleBetween(low, high) => {
                let (near, far) = (double(0), double(u32::MAX));
                near.min(far) <= high.into() && near.max(far) >= low.into()
            }
            Self::DoubleNan => double(1).is_nan(),
            Self::Residency(_) | Self::Undefined => true,
        }
    }

    /// One of the allowed words. Of a range it is the roundest number, as the ideal result often is.
    pub fn example(self) -> u32 {
        let roundest = |low: f32, high: f32| {
            let (near, far) =
                (low.abs().min(high.abs()).to_bits(), low.abs().max(high.abs()).to_bits());
            let shortened = (0..31).rev().map(|dropped| far >> dropped << dropped);
            let size = shortened.into_iter().find(|&bits| bits >= near).unwrap_or(far);
            let size = if (low..=high).contains(&0.0) { 0.0 } else { f32::from_bits(size) };
            if low < 0.0 && high <= 0.0 { -size } else { size }
        };
        match self {
            Self::Exact(bits) => bits,
            Self::Between(low, high) => roundest(low, high).to_bits(),
            Self::DoubleBetween(low, high) => {
                (f64::from(roundest(low, high)).to_bits() >> 32) as u32
            }
            Self::Nan => f32::NAN.to_bits(),
            Self::DoubleNan => (f64::NAN.to_bits() >> 32) as u32,
            Self::Residency(_) | Self::Undefined => 0xbaad_f00d,
        }
    }

    /// What is left after a float format, which need keep neither a NaN's bits nor a denormal.
    pub(crate) fn through_float_format(self) -> Self {
        if self.is_nan() { Self::Nan } else { self.span().map_or(Self::Undefined, Self::within) }
    }

    /// Whether it says enough to expose a wrong translation: one word, or a float within 3%.
    pub fn is_sharp(self) -> bool {
        match self {
            Self::Exact(_) | Self::Nan | Self::DoubleNan => true,
            Self::Between(low, high) | Self::DoubleBetween(low, high) => {
                high - low <= 0.03 * low.abs().min(high.abs()).max(0.1)
            }
            Self::Residency(_) | Self::Undefined => false,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Exact(bits) if f32::from_bits(bits).is_normal() => {
                write!(f, "{bits:#010x} ({:?})", f32::from_bits(bits))
            }
            Self::Exact(bits) => write!(f, "{bits:#010x}"),
            Self::Between(low, high) => write!(f, "{low:?} to {high:?}"),
            Self::DoubleBetween(low, high) => write!(f, "high word of {low:?} to {high:?}"),
            Self::Nan => f.write_str("NaN"),
            Self::DoubleNan => f.write_str("high word of NaN"),
            Self::Residency(_) | Self::Undefined => f.write_str("undefined"),
        }
    }
}
