//! Lists of words, and of patterns that words can match.

use std::fmt;

use super::Source;
use super::fields;
use crate::error::Result;
use crate::exec::check::MOST_WORDS;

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
    OneOf(Vec<Pattern>),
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

    /// Gives a tolerance to every float that has none.
    pub fn loosen(&mut self, tolerance: f32) {
        match self {
            Self::Exact(bits, Notation::Float) => {
                *self = Self::Near(f32::from_bits(*bits), tolerance)
            }
            Self::OneOf(choices) => choices.iter_mut().for_each(|it| it.loosen(tolerance)),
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

fn float(value: f32) -> Pattern {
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

fn item(text: &str) -> Option<Vec<Pattern>> {
    if let Some((start, end)) = text.split_once("..") {
        let is_float = start.contains('.');
        let (start, end): (f64, f64) = (start.parse().ok()?, end.parse().ok()?);
        let steps = (0..(end - start).ceil().min(MOST_WORDS as f64 + 1.0) as u32).map(f64::from);
        let pattern = |step: f64| match is_float {
            true => float((start + step) as f32),
            false => Pattern::Exact((start + step) as i64 as u32, Notation::Integer),
        };
        return (start < end).then(|| steps.map(pattern).collect());
    }
    if let Some(double) = text.strip_suffix('d').filter(|_| !text.contains("0x")) {
        let bits = double.parse::<f64>().ok()?.to_bits();
        return Some(
            [bits, bits >> 32].map(|half| Pattern::Exact(half as u32, Notation::Bits)).into(),
        );
    }
    let choices = text.split('|').map(single).collect::<Option<Vec<_>>>()?;
    Some(if choices.len() == 1 { choices } else { vec![Pattern::OneOf(choices)] })
}

/// Parentheses and `*` stand alone, and commas are blanks.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    const MARKS: [char; 4] = ['(', ')', '*', ','];
    fields::words(text)
        .flat_map(|word| word.split_inclusive(MARKS))
        .flat_map(|part| <[&str; 2]>::from(part.split_at(part.trim_end_matches(MARKS).len())))
        .filter(|&token| !token.is_empty() && token != ",")
}

/// The patterns, and whether a `...` ends them.
pub fn patterns(source: Source, text: &str) -> Result<(Vec<Pattern>, bool)> {
    let (mut all, mut groups) = (Vec::new(), Vec::new());
    // Where the latest value or group starts: what a `*` repeats.
    let mut latest = None;
    let mut tokens = tokens(text).peekable();
    let mut is_open = false;
    while let Some(token) = tokens.next() {
        let mistake = |message: &str| source.mistake(token, message);
        match token {
            "..." if tokens.peek().is_none() => is_open = true,
            "(" => {
                groups.push((all.len(), token));
                latest = None;
            }
            ")" => latest = Some(groups.pop().ok_or_else(|| mistake("no `(` matches this"))?.0),
            "*" => {
                let count = tokens.next().and_then(|count| count.parse::<usize>().ok());
                let (Some(start), Some(count)) = (latest, count) else {
                    return Err(mistake("write a value or group, `*`, and a count"));
                };
                let repeated = all.split_off(start);
                let length = repeated.len().saturating_mul(count).min(MOST_WORDS + 1);
                all.extend(repeated.iter().cycle().take(length).cloned());
            }
            _ => {
                latest = Some(all.len());
                all.extend(item(token).ok_or_else(|| mistake(&format!("{token:?} is no value")))?);
            }
        }
        if all.len() > MOST_WORDS {
            return Err(mistake(&format!("a list holds at most {MOST_WORDS} words")));
        }
    }
    match groups.pop() {
        Some((_, token)) => Err(source.mistake(token, "no `)` matches this")),
        None => Ok((all, is_open)),
    }
}

pub fn words(source: Source, text: &str) -> Result<Vec<u32>> {
    let (patterns, is_open) = patterns(source, text)?;
    let word = |pattern| match pattern {
        Pattern::Exact(bits, _) => Some(bits),
        Pattern::Nan => Some(NAN),
        _ => None,
    };
    let words = patterns.into_iter().map(word).collect::<Option<_>>().filter(|_| !is_open);
    words.ok_or_else(|| {
        source.mistake(text.trim_start(), "an input can't have `_`, `~`, `|` or `...`")
    })
}
