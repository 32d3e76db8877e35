//! Single words, and the patterns that they can match.

use std::fmt;
use std::sync::Arc;

const NAN: u32 = 0x7fc0_0000;

/// How a word was written, and so how to show the words that are held against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Integer,
    Float,
    Bits,
}

impl Notation {
    pub fn show(self, word: u32) -> String {
        let float = f32::from_bits(word);
        match self {
            Self::Integer if (word as i32).unsigned_abs() < 1 << 24 => (word as i32).to_string(),
            Self::Float if float.is_nan() => "nan".to_owned(),
            Self::Float if !float.is_subnormal() => format!("{float:?}"),
            _ => format!("{word:#010x}"),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Any,
    /// Any NaN.
    Nan,
    Exact(u32, Notation),
    /// A float within an absolute tolerance.
    Near(f32, f32),
    OneOf(Arc<[Pattern]>),
}

impl Pattern {
    pub fn matches(&self, word: u32) -> bool {
        let float = f32::from_bits(word);
        match *self {
            Self::Any => true,
            Self::Nan => float.is_nan(),
            Self::Exact(bits, _) => word == bits,
            Self::Near(value, tolerance) => {
                float == value || (f64::from(float) - f64::from(value)).abs() <= tolerance.into()
            }
            Self::OneOf(ref choices) => choices.iter().any(|choice| choice.matches(word)),
        }
    }

    pub fn notation(&self) -> Notation {
        match self {
            Self::Any => Notation::Bits,
            Self::Nan | Self::Near(..) => Notation::Float,
            Self::Exact(_, notation) => *notation,
            Self::OneOf(choices) => choices[0].notation(),
        }
    }

    /// The word that it stands for as an input.
    pub fn input_word(&self) -> Option<u32> {
        if *self == Self::Nan { Some(NAN) } else { self.exact() }
    }

    /// The word that matches, if there is only one.
    pub fn exact(&self) -> Option<u32> {
        match *self {
            Self::Exact(bits, _) => Some(bits),
            _ => None,
        }
    }

    /// Gives a tolerance to every float that has none.
    pub fn loosen(&mut self, tolerance: f32) {
        match self {
            Self::Exact(bits, Notation::Float) => {
                *self = Self::Near(f32::from_bits(*bits), tolerance)
            }
            Self::OneOf(choices) => {
                Arc::make_mut(choices).iter_mut().for_each(|it| it.loosen(tolerance))
            }
            _ => {}
        }
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("_"),
            Self::Nan => f.write_str("nan"),
            Self::Exact(bits, notation) => f.write_str(&notation.show(*bits)),
            Self::Near(value, _) => write!(f, "~{value:?}"),
            Self::OneOf(choices) => {
                f.write_str(&choices.iter().map(Self::to_string).collect::<Vec<_>>().join("|"))
            }
        }
    }
}

pub fn float(value: f32) -> Pattern {
    Pattern::Exact(value.to_bits(), Notation::Float)
}

fn single(text: &str) -> Option<Pattern> {
    if let Some((value, tolerance)) = text.split_once('~') {
        return Some(Pattern::Near(value.parse().ok()?, tolerance.parse().ok()?));
    }
    if let Some(digits) = text.strip_prefix("0x") {
        return Some(Pattern::Exact(u32::from_str_radix(digits, 16).ok()?, Notation::Bits));
    }
    Some(match text {
        "_" => Pattern::Any,
        "nan" => Pattern::Nan,
        _ if text.contains(['.', 'e']) || text.ends_with("inf") => float(text.parse().ok()?),
        _ => {
            let bits = text.parse().or_else(|_| text.parse().map(i32::cast_unsigned)).ok()?;
            Pattern::Exact(bits, Notation::Integer)
        }
    })
}

/// The patterns of a value: two for a double, and one for any other.
pub fn value(text: &str) -> Option<Vec<Pattern>> {
    if let Some(double) = text.strip_suffix('d').filter(|_| !text.contains("0x")) {
        let bits = double.parse::<f64>().ok()?.to_bits();
        return Some(
            [bits, bits >> 32].map(|half| Pattern::Exact(half as u32, Notation::Bits)).into(),
        );
    }
    let choices = text.split('|').map(single).collect::<Option<Vec<_>>>()?;
    Some(if choices.len() == 1 { choices } else { vec![Pattern::OneOf(choices.into())] })
}
