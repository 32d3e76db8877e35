//! A check's result as text, JSON and JUnit XML.

use std::collections::BTreeMap;
use std::fmt::{self, Write};

use serde_json::{Value, json};

use super::judge::Execution;
use super::{Checked, Group, Report};
use crate::batch::formats::baseline::{Change, Outcome};
use crate::batch::printable::{is_hidden, printable, printable_json};
use crate::batch::scan::OutOfScope;
use crate::batch::tally::{compression_advice, counted, tally_text};

/// Marks a JUnit file as such a report.
pub const SUITE: &str = "<testsuite name=\"dxspv check\"";
const JSON_VERSION: u32 = 1;
/// The text names this many shaders of each kind, unless it is asked for all.
const NAMES_SHOWN: usize = 20;
const DIFFS_SHOWN: usize = 3;

impl Report {
    pub(super) fn count(&self, is_counted: impl Fn(&Checked) -> bool) -> usize {
        self.shaders.iter().filter(|shader| is_counted(shader)).count()
    }

    /// Every count, by its name in the JSON.
    pub(super) fn totals(&self) -> Vec<(&'static str, usize)> {
        let mut totals = vec![
            ("shaders", self.shaders.len()),
            ("passed", self.count(|shader| shader.fault.is_none())),
            ("failed", self.count(|shader| shader.fault.is_some())),
            (
                "compared",
                self.count(|shader| matches!(shader.execution, Some(Execution::Compared))),
            ),
            ("mismatched", self.count(|shader| shader.record.outcome == Outcome::Mismatched)),
        ];
        if self.missing.is_some() {
            let count = |change| self.count(|shader| shader.change == Some(change));
            totals.extend(Change::ALL.map(|change| (change.name(), count(change))));
            totals.push(("missing", self.missing().len()));
        }
        totals
    }

    pub(super) fn out_of_scope(&self) -> BTreeMap<&str, usize> {
        counted(self.out_of_scope.iter().map(|(_, why)| why.name()))
    }

    pub(super) fn not_compared(&self) -> BTreeMap<&str, usize> {
        counted(self.shaders.iter().filter_map(|shader| match &shader.execution {
            Some(Execution::NotCompared(reason)) => Some(&**reason),
            _ => None,
        }))
    }

    pub(super) fn smallest(&self, group: &Group) -> (&Checked, &str) {
        let shader = &self.shaders[group.members[0]];
        (shader, shader.fault.as_ref().map_or("", |fault| &fault.message))
    }

    /// The failures and changes, for people. `verbose` names every shader.
    pub fn details(&self, verbose: bool) -> String {
        let mut text = String::new();
        let _ = self.write_details(&mut text, verbose);
        text
    }

    fn write_details(&self, out: &mut String, verbose: bool) -> fmt::Result {
        let indented = |text: &str| -> String {
            text.lines().map(|line| format!("    {}\n", printable(line))).collect()
        };
        for (place, why) in &self.out_of_scope {
            if let OutOfScope::Compressed(format) = why {
                writeln!(out, "warning: {place}: {}", compression_advice(format))?;
            }
        }
        for group in &self.groups {
            let (count, cause) = (group.members.len(), printable(&group.cause));
            let (smallest, message) = self.smallest(group);
            writeln!(out, "{count} {}: {cause}", group.outcome.name())?;
            write!(out, "  smallest: {}\n{}", smallest.place, indented(message))?;
            match &group.reduced {
                Some(Ok(listing)) => write!(out, "  reduced:\n{}", indented(listing))?,
                Some(Err(reason)) => writeln!(out, "  not reduced: {reason}")?,
                None => {}
            }
            for &index in group.members[1..].iter().filter(|_| verbose) {
                writeln!(out, "  also: {}", self.shaders[index].place)?;
            }
            writeln!(out)?;
        }
        let shown = |limit| if verbose { usize::MAX } else { limit };
        let mut list = |kind: &str, lines: Vec<String>| {
            let hidden = lines.len().saturating_sub(shown(NAMES_SHOWN));
            out.extend(lines.iter().take(shown(NAMES_SHOWN)).map(|line| format!("{kind}: {line}")));
            out.extend(
                (hidden > 0).then(|| format!("{kind}: {hidden} more; --verbose lists all\n")),
            );
        };
        for change in Change::ALL {
            let shaders = self.shaders.iter().filter(|shader| shader.change == Some(change));
            let describe = |(index, shader): (usize, &Checked)| {
                let diff = shader.diff.as_deref().filter(|_| index < shown(DIFFS_SHOWN));
                format!("{} ({})\n{}", shader.place, shader.history(), indented(diff.unwrap_or("")))
            };
            list(change.name(), shaders.enumerate().map(describe).collect());
        }
        list(
            "missing",
            self.missing().iter().map(|name| format!("{}\n", printable(name))).collect(),
        );
        Ok(())
    }

    /// The totals, for people.
    pub fn summary(&self) -> String {
        let is_shown = |name: &str| self.executed || !matches!(name, "compared" | "mismatched");
        let totals = self.totals().into_iter().filter(|(name, _)| is_shown(name));
        let totals: Vec<_> = totals.map(|(name, count)| format!("{count} {name}")).collect();
        format!(
            "{}{}{}{}",
            tally_text("out of scope", &self.out_of_scope()),
            tally_text("not compared", &self.not_compared()),
            totals.join(", "),
            if self.validated { "" } else { " (not validated)" },
        )
    }

    /// One object for scripts.
    pub fn json(&self) -> String {
        let names = |group: &Group| -> Vec<_> {
            group.members.iter().map(|&index| &self.shaders[index].name).collect()
        };
        let groups = self.groups.iter().map(|group| {
            let (smallest, message) = self.smallest(group);
            json!({
                "outcome": group.outcome.name(),
                "cause": group.cause,
                "count": group.members.len(),
                "smallest": smallest.place,
                "message": message,
                "reduced": group.reduced.as_ref().and_then(|listing| listing.as_ref().ok()),
                "names": names(group),
            })
        });
        let changed = self.shaders.iter().filter_map(|shader| {
            Some(json!({
                "name": shader.name,
                "change": shader.change?.name(),
                "outcome": shader.record.outcome.name(),
                "size": shader.record.module.map(|module| module.0),
                "earlier_size": shader.earlier.and_then(|old| old.module).map(|module| module.0),
                "diff": shader.diff,
            }))
        });
        let missing = self.missing().iter().map(|name| json!({"name": name, "change": "missing"}));
        let mut object = json!({
            "version": JSON_VERSION,
            "ok": self.passed(),
            "validated": self.validated,
            "out_of_scope": self.out_of_scope(),
            "not_compared": self.not_compared(),
            "groups": groups.collect::<Value>(),
            "changes": changed.chain(missing).collect::<Value>(),
        });
        for (name, count) in self.totals() {
            object[name] = count.into();
        }
        printable_json(&format!("{object:#}\n")).into_owned()
    }

    /// A test case for each shader. A failure that the baseline knows is a skipped one.
    pub fn junit(&self) -> String {
        let (mut cases, mut failures, mut skipped) = (String::new(), self.missing().len(), 0);
        let mut case = |name: &str, body: &str| {
            let name = Markup(name);
            let _ =
                writeln!(cases, r#"<testcase classname="dxspv" name="{name}">{body}</testcase>"#);
        };
        let element = |tag: &str, kind: &str, message: &str, text: &str| {
            let (message, text) = (Markup(message), Markup(text));
            format!(r#"<{tag} type="{kind}" message="{message}">{text}</{tag}>"#)
        };
        for shader in &self.shaders {
            let counts = self.counts_against(shader);
            let body = match &shader.fault {
                Some(fault) if counts => {
                    element("failure", fault.outcome.name(), &fault.cause, &fault.message)
                }
                Some(fault) => format!(r#"<skipped message="known: {}"/>"#, Markup(&fault.cause)),
                None if counts => {
                    let diff = shader.diff.as_deref().unwrap_or_default();
                    element("failure", "changed", &shader.history(), diff)
                }
                None => String::new(),
            };
            failures += usize::from(counts);
            skipped += usize::from(!counts && shader.fault.is_some());
            case(&shader.name, &body);
        }
        for name in self.missing() {
            case(name, &element("failure", "missing", "only the baseline has it", ""));
        }
        let tests = self.shaders.len() + self.missing().len();
        let counts = format!(r#"tests="{tests}" failures="{failures}" errors="0""#);
        format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n\
             {SUITE} {counts} skipped=\"{skipped}\">\n\
             {cases}</testsuite>\n</testsuites>\n"
        )
    }
}

impl Checked {
    /// What it was in the baseline, and what it is now.
    pub(super) fn history(&self) -> String {
        let state = |record: super::Record| match (record.outcome, record.module) {
            (Outcome::Ok, Some((size, _))) => format!("{size} bytes"),
            (outcome, _) => outcome.name().to_owned(),
        };
        match self.earlier {
            Some(earlier) => format!("was {}, now {}", state(earlier), state(self.record)),
            None => state(self.record),
        }
    }
}

/// Prints text so that it stays text in XML and HTML, in an element or a quoted attribute.
pub struct Markup<'a>(pub &'a str);

impl fmt::Display for Markup<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|letter| match letter {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            '\'' => f.write_str("&#39;"),
            '\n' | '\t' => f.write_char(letter),
            // XML has no way at all to hold these two.
            '\u{fffe}' | '\u{ffff}' => write!(f, "{}", letter.escape_default()),
            _ if is_hidden(letter) => write!(f, "{}", letter.escape_default()),
            _ => f.write_char(letter),
        })
    }
}
