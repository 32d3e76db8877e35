//! Double arithmetic (functional specification 3.1.4 and 22.14 to 22.17).

use super::float::{self, Relation};
use super::value::{Span, UNDEFINED, Value, Vector};
use crate::dxbc::{Opcode, Operand};

/// The low and the high word of a double.
#[derive(Clone, Copy)]
struct Double([Value; 2]);

const NAN: Double = Double([Value::Undefined, Value::DoubleNan]);
const UNKNOWN: Double = Double([Value::Undefined; 2]);

impl Double {
    fn at(vector: &Vector, index: usize) -> Self {
        Self([vector[2 * index], vector[2 * index + 1]])
    }

    fn new(number: f64) -> Self {
        let bits = number.to_bits();
        if number.is_nan() {
            NAN
        } else {
            Self([bits as u32, (bits >> 32) as u32].map(Value::Exact))
        }
    }

    /// Inexact doubles keep bounds of float precision only, which is all that Vulkan promises.
    fn near(span: Span) -> Self {
        let (low, high) = span.widen_by(|bound| bound.abs() * 1e-15).outward();
        Self([Value::Undefined, Value::DoubleBetween(low, high)])
    }

    fn within(span: Span) -> Self {
        if span.is_point() { Self::new(span.low) } else { Self::near(span) }
    }

    fn number(self) -> Option<f64> {
        let [low, high] = self.0;
        Some(f64::from_bits(u64::from(high.exact()?) << 32 | u64::from(low.exact()?)))
    }

    fn is_nan(self) -> bool {
        self.0[1] == Value::DoubleNan || self.number().is_some_and(f64::is_nan)
    }

    fn span(self) -> Option<Span> {
        match self.0[1] {
            Value::DoubleBetween(low, high) => Some(Span { low: low.into(), high: high.into() }),
            _ => self.number().filter(|number| !number.is_nan()).map(Span::point),
        }
    }

    fn map(self, function: impl Fn(Span) -> Span) -> Self {
        match self.span() {
            Some(span) => Self::within(function(span)),
            None if self.is_nan() => NAN,
            None => UNKNOWN,
        }
    }

    /// Applies an operation that is monotonic in each operand. `is_final` says whether every
    /// device gives the same bits for the operands and the rounded result.
    fn combine(
        self,
        other: Self,
        operation: fn(f64, f64) -> f64,
        is_final: impl Fn(f64, f64, f64) -> bool,
    ) -> Self {
        let (Some(a), Some(b)) = (self.span(), other.span()) else {
            return if self.is_nan() || other.is_nan() { NAN } else { UNKNOWN };
        };
        let result = operation(a.low, b.low);
        let is_special = !(result.is_finite() && b.low.is_finite());
        if a.is_point() && b.is_point() && (is_special || is_final(a.low, b.low, result)) {
            return Self::new(result);
        }
        let corners =
            [result, operation(a.low, b.high), operation(a.high, b.low), operation(a.high, b.high)];
        if corners.iter().all(|corner| corner.is_finite()) {
            Self::near(Span::around(corners))
        } else {
            UNKNOWN
        }
    }

    fn add(self, other: Self, precise: bool) -> Self {
        self.combine(other, |a, b| a + b, |a, b, sum| precise || sum - a == b && sum - b == a)
    }

    fn multiply(self, other: Self, precise: bool) -> Self {
        self.combine(other, |a, b| a * b, |a, b, product| precise || a.mul_add(b, -product) == 0.0)
    }

    fn divide(self, other: Self, precise: bool) -> Self {
        match other.span() {
            Some(span) if span.contains(0.0) && !span.is_point() => UNKNOWN,
            _ => self.combine(other, |a, b| a / b, |a, b, q| precise || q.mul_add(b, -a) == 0.0),
        }
    }

    fn extreme(self, other: Self, pick: fn(f64, f64) -> f64) -> Self {
        match (self.span(), other.span()) {
            (Some(a), Some(b)) if a.magnitude() == 0.0 && b.magnitude() == 0.0 => {
                Self::within(a.join(b))
            }
            (Some(a), Some(b)) => {
                Self::within(Span { low: pick(a.low, b.low), high: pick(a.high, b.high) })
            }
            _ if self.is_nan() => other.map(|span| span),
            _ if other.is_nan() => self,
            _ => UNKNOWN,
        }
    }
}

fn each(function: impl Fn(usize) -> Double) -> Vector {
    let (Double([x, y]), Double([z, w])) = (function(0), function(1));
    [x, y, z, w]
}

/// Applies the modifiers of a source that holds doubles.
pub fn modify(vector: &Vector, operand: &Operand) -> Vector {
    each(|index| {
        Double::at(vector, index).map(|mut span| {
            if operand.is_absolute() {
                span = Span { low: span.least_magnitude(), high: span.magnitude() };
            }
            if operand.is_negated() { Span { low: -span.high, high: -span.low } } else { span }
        })
    })
}

/// What is known of two doubles on a device that may flush their denormals.
pub fn or_flushed(vector: &Vector) -> Vector {
    each(|index| match Double::at(vector, index).number() {
        Some(number) if number.is_subnormal() => Double::near(Span::around([number, 0.0])),
        _ => Double::at(vector, index),
    })
}

pub fn saturate(vector: &Vector) -> Vector {
    each(|index| {
        let [zero, one] = [0.0, 1.0].map(Double::new);
        Double::at(vector, index).extreme(zero, f64::max).extreme(one, f64::min)
    })
}

/// Puts the result for the first double in the first component of `mask`, and so on.
fn narrow(mask: u8, function: impl Fn(usize) -> Value) -> Vector {
    let mut result = UNDEFINED;
    let components = (0..4).filter(|component| mask >> component & 1 != 0);
    for (index, component) in components.take(2).enumerate() {
        result[component] = function(index);
    }
    result
}

/// The result of an instruction of the double group, for a destination with `mask`.
pub fn evaluate(opcode: Opcode, sources: &[Vector; 4], mask: u8, precise: bool) -> Vector {
    use Opcode::*;
    let source = |number: usize, index| Double::at(&sources[number], index);
    let binary = |function: &dyn Fn(Double, Double) -> Double| {
        each(|index| function(source(0, index), source(1, index)))
    };
    let compare = |relation: Relation| {
        narrow(mask, |index| {
            let (a, b) = (source(0, index), source(1, index));
            relation.of_spans(a.span(), b.span(), a.is_nan() || b.is_nan())
        })
    };
    let to_integer = |convert| {
        narrow(mask, |at| float::to_integer(source(0, at).span(), source(0, at).is_nan(), convert))
    };
    // Of a 32-bit source, x goes with the double in .xy and y with that in .zw.
    let words = sources[0];
    let from_integer = |convert: fn(u32) -> f64| {
        each(|index| words[index].exact().map_or(UNKNOWN, |bits| Double::new(convert(bits))))
    };
    match opcode {
        DAdd => binary(&|a, b| a.add(b, precise)),
        DMul => binary(&|a, b| a.multiply(b, precise)),
        DDiv => binary(&|a, b| a.divide(b, precise)),
        DMin => binary(&|a, b| a.extreme(b, f64::min)),
        DMax => binary(&|a, b| a.extreme(b, f64::max)),
        DRcp => each(|index| Double::new(1.0).divide(source(0, index), false)),
        DFma => each(|at| source(0, at).multiply(source(1, at), false).add(source(2, at), precise)),
        DMov => sources[0],
        DMovC => each(|index| match words[index].is_nonzero() {
            Some(truth) => source(if truth { 1 } else { 2 }, index),
            None => UNKNOWN,
        }),
        DEq => compare(Relation::Equal),
        DNe => compare(Relation::NotEqual),
        DLt => compare(Relation::Less),
        DGe => compare(Relation::GreaterEqual),
        DtoI => to_integer(float::signed),
        DtoU => to_integer(float::unsigned),
        DtoF => narrow(mask, |index| match source(0, index).span() {
            Some(span) if precise => float::nearest(span),
            Some(span) => Value::within(span),
            None if source(0, index).is_nan() => Value::Nan,
            None => Value::Undefined,
        }),
        FtoD => each(|index| match words[index].span() {
            Some(span) => Double::within(span),
            None if words[index].is_nan() => NAN,
            None => UNKNOWN,
        }),
        ItoD => from_integer(|bits| f64::from(bits as i32)),
        UtoD => from_integer(f64::from),
        _ => UNDEFINED,
    }
}
