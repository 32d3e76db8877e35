//! Holds an outcome against the expected values, and shows them side by side.

use std::fmt;

use super::fields::Fields;
use super::values::{self, Notation, Pattern};
use super::{Executor, Source};
use crate::dxbc::{Register, RegisterClass};
use crate::error::Result;
use crate::exec::{Outcome, Output};

/// Rows of one output that a short report shows.
const SHOWN_ROWS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Order {
    /// With `is_open`, more words may follow.
    Exact { is_open: bool },
    /// Groups of so many words, in any order.
    Unordered(usize),
    /// The same, and each group may come any number of times, but at least once.
    Distinct(usize),
}

#[derive(Clone, Debug)]
pub struct Expectation {
    pub output: Output,
    patterns: Vec<Pattern>,
    order: Order,
}

fn output(word: &str) -> Option<Output> {
    let numbered = |word: &str, prefix| word.strip_prefix(prefix)?.parse().ok();
    let uav =
        |word: &str| word.parse::<Register>().ok().filter(|it| it.class() == RegisterClass::Uav);
    let vertices = |stream, word| Some(Output::Vertices { stream, register: numbered(word, "o")? });
    match word.split_once('.') {
        Some((register, "counter")) => uav(register).map(Output::Counter),
        Some((stream, register)) => vertices(numbered(stream, "m")?, register),
        None if word == "depth" => Some(Output::Depth),
        None if word == "stencil" => Some(Output::Stencil),
        None => (uav(word).map(Output::Uav))
            .or(numbered(word, "rt").map(Output::Target))
            .or(numbered(word, "so").map(Output::StreamBuffer))
            .or(vertices(0, word)),
    }
}

fn all_match(patterns: &[Pattern], words: &[u32]) -> bool {
    patterns.len() == words.len() && patterns.iter().zip(words).all(|(it, &word)| it.matches(word))
}

impl Expectation {
    pub(super) fn parse(source: Source, text: &str) -> Result<Self> {
        let mut fields = Fields::new(source, text);
        let word = fields.word("the output")?;
        let output = output(word).ok_or_else(|| {
            source
                .mistake(word, "an output is u0, u0.counter, rt0, depth, stencil, o0, m1.o0 or so0")
        })?;
        let (mut patterns, is_open) = values::patterns(source, fields.values()?)?;
        if let Some(word) = fields.setting("within") {
            let tolerance = fields.parse(word)?;
            patterns.iter_mut().for_each(|pattern| pattern.loosen(tolerance));
        }
        let mut order = Order::Exact { is_open };
        for (key, grouped) in
            [("unordered", Order::Unordered as fn(_) -> _), ("distinct", Order::Distinct)]
        {
            let Some(word) = fields.setting(key) else { continue };
            let size: usize = fields.parse(word)?;
            if is_open || size == 0 || patterns.len() % size != 0 {
                return Err(source.mistake(word, "the values must be whole groups of this size"));
            }
            order = grouped(size);
        }
        fields.finish()?;
        Ok(Self { output, patterns, order })
    }

    pub fn is_met_by(&self, outcome: &Outcome) -> bool {
        let Some(words) = outcome.get(&self.output) else { return false };
        match self.order {
            Order::Exact { is_open: false } => all_match(&self.patterns, words),
            Order::Exact { is_open: true } => {
                all_match(&self.patterns, &words[..words.len().min(self.patterns.len())])
            }
            Order::Unordered(size) => {
                let mut left: Vec<_> = words.chunks(size).collect();
                // Groups with a `_` go last, so that they take nothing that another needs.
                let mut groups: Vec<_> = self.patterns.chunks(size).collect();
                groups.sort_by_key(|group| group.iter().filter(|&it| *it == Pattern::Any).count());
                groups.iter().all(|group| {
                    let found = left.iter().position(|words| all_match(group, words));
                    found.map(|at| left.swap_remove(at)).is_some()
                }) && left.is_empty()
            }
            Order::Distinct(size) => {
                let (groups, found) = (|| self.patterns.chunks(size), || words.chunks(size));
                groups().all(|group| found().any(|words| all_match(group, words)))
                    && found().all(|words| groups().any(|group| all_match(group, words)))
            }
        }
    }
}

/// A table of four words a row, with a column for the expected values and one for each executor.
pub struct Report<'a> {
    pub expectation: &'a Expectation,
    pub outcomes: &'a [(Executor, &'a Outcome)],
    /// Shows every row, not only the first that differ.
    pub is_complete: bool,
}

impl Report<'_> {
    /// The cells of the row that starts at word `start`, and whether one differs.
    fn row(&self, start: usize) -> (Vec<String>, bool) {
        let Expectation { output, patterns, order } = self.expectation;
        let expected = patterns.iter().skip(start).take(4).map(Pattern::to_string);
        let mut cells = vec![format!("{output}[{start}]"), expected.collect::<Vec<_>>().join(" ")];
        let mut differs = false;
        for (_, outcome) in self.outcomes {
            let words = outcome.get(output).map_or(&[][..], Vec::as_slice);
            let is_met =
                matches!(order, Order::Exact { .. }) || self.expectation.is_met_by(outcome);
            differs |= !is_met;
            let mut shown = Vec::new();
            for at in start..start + 4 {
                let (pattern, word) = (patterns.get(at), words.get(at));
                let is_wrong = match (order, pattern, word) {
                    (Order::Exact { .. }, Some(pattern), Some(&word)) => !pattern.matches(word),
                    (Order::Exact { is_open }, None, Some(_)) => !is_open,
                    (Order::Exact { .. }, Some(_), None) => true,
                    _ => false,
                };
                let notation =
                    pattern.or(patterns.last()).map_or(Notation::Bits, Pattern::notation);
                let text = word.map(|&word| notation.show(word));
                differs |= is_wrong;
                match is_wrong {
                    true => shown.push(format!("[{}]", text.as_deref().unwrap_or("none"))),
                    false => shown.extend(text),
                }
            }
            cells.push(shown.join(" "));
        }
        (cells, differs)
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Expectation { output, patterns, order } = self.expectation;
        let found = self.outcomes.iter().filter_map(|(_, it)| Some(it.get(output)?.len()));
        let length = match order {
            Order::Exact { is_open: true } => patterns.len(),
            _ => found.fold(patterns.len(), usize::max),
        };
        let mut rows: Vec<_> = (0..length).step_by(4).map(|start| self.row(start)).collect();
        let all = rows.len();
        if !self.is_complete && all > SHOWN_ROWS {
            if rows.iter().any(|&(_, differs)| differs) {
                rows.retain(|&(_, differs)| differs);
            }
            rows.truncate(SHOWN_ROWS);
        }
        let left_out = all - rows.len();
        let names = self.outcomes.iter().map(|(executor, _)| executor.name());
        rows.insert(
            0,
            (["", "expected"].into_iter().chain(names).map(str::to_owned).collect(), false),
        );
        let width = |column: usize| rows.iter().map(|row| row.0[column].len()).max().unwrap_or(0);
        let widths: Vec<_> = (0..self.outcomes.len() + 2).map(width).collect();
        for (cells, differs) in &rows {
            let padded = cells.iter().zip(&widths).map(|(cell, &width)| format!("{cell:width$}"));
            let line = padded.collect::<Vec<_>>().join(" | ");
            writeln!(f, "  {} {}", if *differs { '!' } else { ' ' }, line.trim_end())?;
        }
        if left_out != 0 {
            writeln!(f, "    ({left_out} more rows)")?;
        }
        Ok(())
    }
}
