//! Lists of values. They stay as short as their text until something needs each word.

use super::values::{self, Notation, Pattern};
use super::{Source, fields};
use crate::error::Result;
use crate::exec::limits::MOST_WORDS;

/// One step in writing a list out.
#[derive(Clone, Debug)]
enum Part {
    Value(Pattern),
    /// So many numbers, each 1 more than the last.
    Count {
        first: f64,
        length: usize,
        is_float: bool,
    },
    /// Repeats what was written from word `start` on, until the list has `end` words.
    Repeat {
        start: usize,
        end: usize,
    },
}

#[derive(Clone, Debug, Default)]
pub struct List {
    parts: Vec<Part>,
    /// In words.
    pub length: usize,
    /// Whether a `...` ends it.
    pub is_open: bool,
    /// For every float that has none.
    tolerance: Option<f32>,
}

/// Where a value or group starts.
#[derive(Clone, Copy)]
struct Start {
    part: usize,
    word: usize,
}

/// Parentheses and `*` stand alone, and commas are blanks.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    const MARKS: [char; 4] = ['(', ')', '*', ','];
    fields::words(text)
        .flat_map(|word| word.split_inclusive(MARKS))
        .flat_map(|part| <[&str; 2]>::from(part.split_at(part.trim_end_matches(MARKS).len())))
        .filter(|&token| !token.is_empty() && token != ",")
}

impl List {
    pub fn parse(source: Source, text: &str) -> Result<Self> {
        let (mut list, mut groups) = (Self::default(), Vec::new());
        // The latest value or group: what a `*` repeats.
        let mut latest = None;
        let mut tokens = tokens(text).peekable();
        while let Some(token) = tokens.next() {
            let mistake = |message: &str| source.mistake(token, message);
            let here = Start { part: list.parts.len(), word: list.length };
            match token {
                "..." if tokens.peek().is_none() => list.is_open = true,
                "(" => {
                    groups.push((here, token));
                    latest = None;
                }
                ")" => latest = Some(groups.pop().ok_or_else(|| mistake("no `(` matches this"))?.0),
                "*" => {
                    let count = tokens.next().and_then(|count| count.parse::<usize>().ok());
                    let (Some(start), Some(count)) = (latest, count) else {
                        return Err(mistake("write a value or group, `*`, and a count"));
                    };
                    list.repeat(start, count);
                }
                _ => {
                    latest = Some(here);
                    list.add(token).ok_or_else(|| mistake(&format!("{token:?} is no value")))?;
                }
            }
            if list.length > MOST_WORDS {
                return Err(mistake(&format!("a list holds at most {MOST_WORDS} words")));
            }
        }
        match groups.pop() {
            Some((_, token)) => Err(source.mistake(token, "no `)` matches this")),
            None => Ok(list),
        }
    }

    fn add(&mut self, token: &str) -> Option<()> {
        let Some((first, end)) = token.split_once("..") else {
            let patterns = values::value(token)?;
            self.length += patterns.len();
            self.parts.extend(patterns.into_iter().map(Part::Value));
            return Some(());
        };
        let is_float = first.contains('.');
        let (first, end): (f64, f64) = (first.parse().ok()?, end.parse().ok()?);
        let length = (end - first).ceil().min(MOST_WORDS as f64 + 1.0) as usize;
        self.length += length;
        self.parts.push(Part::Count { first, length, is_float });
        (first < end).then_some(())
    }

    fn repeat(&mut self, start: Start, count: usize) {
        let words = (self.length - start.word).saturating_mul(count);
        self.length = start.word.saturating_add(words);
        if words == 0 {
            self.parts.truncate(start.part);
        } else {
            self.parts.push(Part::Repeat { start: start.word, end: self.length });
        }
    }

    /// Gives a tolerance to every float that has none.
    pub fn loosen(&mut self, tolerance: f32) {
        self.tolerance = Some(tolerance);
    }

    /// What `convert` makes of each word, unless it refuses one.
    fn expand<T: Clone>(&self, convert: impl Fn(Pattern) -> Option<T>) -> Option<Vec<T>> {
        let convert = |mut pattern: Pattern| {
            self.tolerance.inspect(|&tolerance| pattern.loosen(tolerance));
            convert(pattern)
        };
        let mut all = Vec::with_capacity(self.length);
        for part in &self.parts {
            match *part {
                Part::Value(ref pattern) => all.push(convert(pattern.clone())?),
                Part::Count { first, length, is_float } => {
                    for number in (0..length).map(|step| first + step as f64) {
                        all.push(convert(match is_float {
                            true => values::float(number as f32),
                            false => Pattern::Exact(number as i64 as u32, Notation::Integer),
                        })?);
                    }
                }
                Part::Repeat { start, end } => {
                    while all.len() < end {
                        let count = (all.len() - start).min(end - all.len());
                        all.extend_from_within(start..start + count);
                    }
                }
            }
        }
        Some(all)
    }

    pub fn patterns(&self) -> Vec<Pattern> {
        self.expand(Some).unwrap_or_default()
    }
}

/// The words of an input.
pub fn words(source: Source, text: &str) -> Result<Vec<u32>> {
    let list = List::parse(source, text)?;
    source.spend(text.trim_start(), list.length)?;
    list.expand(|pattern| pattern.input_word()).filter(|_| !list.is_open).ok_or_else(|| {
        source.mistake(text.trim_start(), "an input can't have `_`, `~`, `|` or `...`")
    })
}
