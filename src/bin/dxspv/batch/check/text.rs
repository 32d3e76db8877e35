//! A check's result for a terminal.

use std::fmt::{self, Write};

use super::history::Change;
use super::report::{Checked, Report};
use super::statistics::{Total, percent_text};
use crate::batch::printable::printable;
use crate::batch::tally::tally_text;

/// The text names this many shaders of each kind, unless it is asked for all.
const NAMES_SHOWN: usize = 20;
const MOVES_SHOWN: usize = 3;
const DIFFS_SHOWN: usize = 3;
const DIFF_LINES_SHOWN: usize = 40;
const HELPED_SHOWN: usize = 5;

fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {}\n", printable(line))).collect()
}

struct Text {
    out: String,
    is_verbose: bool,
}

impl Text {
    fn list(&mut self, kind: &str, limit: usize, lines: impl ExactSizeIterator<Item = String>) {
        let limit = if self.is_verbose { usize::MAX } else { limit };
        let hidden = lines.len().saturating_sub(limit);
        self.out.extend(lines.take(limit).map(|line| format!("{kind}: {line}")));
        self.out
            .extend((hidden > 0).then(|| format!("{kind}: {hidden} more; --verbose lists all\n")));
    }
}

impl Report {
    /// The failures, the changes and the totals. `is_verbose` names every shader.
    pub fn text(&self, is_verbose: bool) -> String {
        let mut text = Text { out: String::new(), is_verbose };
        let _ = self.write_failures(&mut text);
        self.write_changes(&mut text);
        let _ = self.write_statistics(&mut text);
        let _ = self.write_summary(&mut text.out);
        text.out
    }

    fn write_failures(&self, Text { out, is_verbose }: &mut Text) -> fmt::Result {
        for passed_over in &self.out_of_scope {
            if let Some(advice) = &passed_over.advice {
                writeln!(out, "warning: {}: {advice}", passed_over.place)?;
            }
        }
        for group in self.groups() {
            let (count, cause) = (group.members.len(), printable(&group.fault.cause));
            let smallest = &self.shaders[group.members[0]];
            writeln!(out, "{count} {}: {cause}", group.fault.outcome.name())?;
            write!(out, "  smallest: {}\n{}", smallest.place, indented(&group.fault.message))?;
            match &smallest.reduced {
                Some(Ok(listing)) => write!(out, "  reduced:\n{}", indented(listing))?,
                Some(Err(reason)) => writeln!(out, "  not reduced: {reason}")?,
                None => {}
            }
            for &index in group.members[1..].iter().filter(|_| *is_verbose) {
                writeln!(out, "  also: {}", self.shaders[index].place)?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    fn write_changes(&self, text: &mut Text) {
        let (ranking, is_verbose) = (self.ranking(), text.is_verbose);
        for change in Change::ALL {
            let shaders = ranking.iter().map(|&index| &self.shaders[index]);
            let shaders = Vec::from_iter(shaders.filter(|shader| shader.change == Some(change)));
            let describe = |(index, shader): (usize, &Checked)| {
                let diff = shader.diff.as_ref().filter(|_| is_verbose || index < DIFFS_SHOWN);
                let mut lines = diff.map_or("", |diff| &diff.text).split_inclusive('\n');
                let limit = if is_verbose { usize::MAX } else { DIFF_LINES_SHOWN };
                let mut diff: String = lines.by_ref().take(limit).map(indented).collect();
                if let left @ 1.. = lines.count() {
                    diff += &format!("    {left} more lines; --verbose shows all\n");
                }
                format!("{} ({})\n{diff}", shader.place, shader.history())
            };
            let limit = if change == Change::Moved { MOVES_SHOWN } else { NAMES_SHOWN };
            text.list(change.name(), limit, shaders.into_iter().enumerate().map(describe));
        }
        text.list("missing", NAMES_SHOWN, self.missing().iter().map(|name| format!("{name}\n")));
    }

    fn write_statistics(&self, text: &mut Text) -> fmt::Result {
        let lead = self.lead_statistic().unwrap_or_default();
        for (title, shaders) in self.helped_and_hurt() {
            let lines = shaders.into_iter().map(|(shader, before, after)| {
                let change = percent_text(before, after);
                format!("{} ({lead} {before} -> {after}, {change})\n", shader.place)
            });
            text.list(title, HELPED_SHOWN, lines);
        }
        let mut totals = self.statistics();
        if !text.is_verbose && totals.iter().any(Total::leads) {
            totals.retain(Total::leads);
        }
        let width =
            totals.iter().map(|total| total.name.chars().count()).max().unwrap_or(0).min(80);
        let (out, is_compared) = (&mut text.out, totals.iter().any(|total| total.shared > 0));
        if is_compared {
            let titles =
                ["before", "after", "change", "helped", "hurt"].map(|it| format!("{it:>11}"));
            writeln!(out, "{:width$}{}", "", titles.concat())?;
        }
        for Total { name, all, before, after, helped, hurt, .. } in totals {
            let change = percent_text(before, after);
            match is_compared {
                true => writeln!(
                    out,
                    "{name:width$} {before:10} {after:10} {change:>10} {helped:10} {hurt:10}"
                )?,
                false => writeln!(out, "{name:width$} {all:10}")?,
            }
        }
        self.limits.iter().try_for_each(|limit| writeln!(out, "{limit}"))
    }

    fn write_summary(&self, out: &mut String) -> fmt::Result {
        self.hints().iter().try_for_each(|hint| writeln!(out, "note: {hint}"))?;
        for (label, name) in self.tools().iter().filter(|it| !matches!(it.0, "dxspv" | "flags")) {
            writeln!(out, "{label}: {name}")?;
        }
        out.extend(self.gaps().iter().map(|(title, reasons)| tally_text(title, reasons)));
        let totals = self.totals().into_iter().filter(|total| total.2);
        let totals: Vec<_> = totals.map(|(name, count, _)| format!("{count} {name}")).collect();
        let caveat = if self.setup.steps.validates { "" } else { " (not validated)" };
        write!(out, "{}{caveat}", totals.join(", "))
    }
}
