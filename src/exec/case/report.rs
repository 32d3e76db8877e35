//! Shows the expected values and the outcomes side by side.

use std::fmt;

use super::Executor;
use super::expectation::{Expectation, Order};
use super::values::{Notation, Pattern};
use crate::exec::Outcome;

/// Rows of one output that a short report shows.
const SHOWN_ROWS: usize = 16;

/// A table of four words a row, with a column for the expected values and one for each executor.
pub struct Report<'a> {
    pub expectation: &'a Expectation,
    pub outcomes: &'a [(Executor, &'a Outcome)],
    /// Shows every row, not only the first that differ.
    pub is_complete: bool,
}

impl Report<'_> {
    fn words(&self) -> impl Iterator<Item = &[u32]> {
        let output = &self.expectation.output;
        self.outcomes.iter().map(move |(_, it)| it.get(output).map_or(&[][..], Vec::as_slice))
    }

    /// Whether word `at` is wrong. In groups that may come in any order, no single word is.
    fn is_wrong(&self, patterns: &[Pattern], words: &[u32], at: usize) -> bool {
        let Order::Exact { is_open } = self.expectation.order else { return false };
        match (patterns.get(at), words.get(at)) {
            (Some(pattern), Some(&word)) => !pattern.matches(word),
            (None, Some(_)) => !is_open,
            (pattern, None) => pattern.is_some(),
        }
    }

    /// The cells of the row that starts at word `start`.
    fn cells(&self, patterns: &[Pattern], start: usize) -> Vec<String> {
        let expected = patterns.iter().skip(start).take(4).map(Pattern::to_string);
        let name = format!("{}[{start}]", self.expectation.output);
        let mut cells = vec![name, expected.collect::<Vec<_>>().join(" ")];
        for words in self.words() {
            let show = |at: usize| {
                let pattern = patterns.get(at).or(patterns.last());
                let notation = pattern.map_or(Notation::Bits, Pattern::notation);
                let text = words.get(at).map(|&word| notation.show(word));
                match self.is_wrong(patterns, words, at) {
                    true => Some(format!("[{}]", text.as_deref().unwrap_or("none"))),
                    false => text,
                }
            };
            cells.push((start..start + 4).filter_map(show).collect::<Vec<_>>().join(" "));
        }
        cells
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Expectation { list, order, .. } = self.expectation;
        let patterns = list.patterns();
        let length = match order {
            Order::Exact { is_open: true } => list.length,
            _ => self.words().map(<[u32]>::len).fold(list.length, usize::max),
        };
        let groups_differ = !matches!(order, Order::Exact { .. })
            && self.outcomes.iter().any(|(_, outcome)| !self.expectation.is_met_by(outcome));
        let differs = |start: usize| {
            let is_wrong = |words| (start..start + 4).any(|at| self.is_wrong(&patterns, words, at));
            groups_differ || self.words().any(is_wrong)
        };
        let starts = (0..length).step_by(4);
        let all = starts.len();
        let shown = if self.is_complete { all } else { SHOWN_ROWS };
        let only_differing = all > shown && starts.clone().any(differs);
        let starts = starts.filter(|&start| !only_differing || differs(start)).take(shown);
        let mut rows: Vec<_> =
            starts.map(|start| (self.cells(&patterns, start), differs(start))).collect();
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
