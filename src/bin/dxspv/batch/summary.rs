//! What `extract`, `convert` and `merge` say at the end.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Arc;

use serde_json::{Value, json};

use super::printable::{place_text, printable, printable_json};
use super::tally::{compression_advice, tally_text};

const JSON_VERSION: u32 = 1;

/// A shader or file that failed.
pub struct Problem {
    pub path: String,
    pub inside: Vec<Arc<str>>,
    pub offset: u64,
    pub message: String,
}

impl Problem {
    pub fn of_file(path: String, message: String) -> Self {
        Self { path, inside: Vec::new(), offset: 0, message }
    }
}

#[derive(Default)]
pub struct Summary {
    pub(super) counts: Vec<(&'static str, usize)>,
    pub(super) out_of_scope: BTreeMap<String, usize>,
    /// Each with its format.
    pub(super) compressed: Vec<(String, String)>,
    pub(super) problems: Vec<Problem>,
    pub(super) found_nothing: bool,
}

impl Summary {
    /// Whether nothing failed.
    pub fn passed(&self) -> bool {
        self.problems.is_empty()
    }

    pub(super) fn pass_over(&mut self, why: &str, path: &str, compression: Option<&str>) {
        *self.out_of_scope.entry(why.to_owned()).or_default() += 1;
        self.compressed.extend(compression.map(|format| (path.to_owned(), format.to_owned())));
    }

    fn all_counts(&self) -> impl Iterator<Item = (&str, usize)> {
        self.counts.iter().copied().chain([("failed", self.problems.len())])
    }

    /// Each failure, then the totals.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (path, format) in &self.compressed {
            let _ = writeln!(text, "warning: {}: {}", printable(path), compression_advice(format));
        }
        for Problem { path, inside, offset, message } in &self.problems {
            let place = place_text(path, inside, *offset);
            let _ = writeln!(text, "error: {place}: {}", printable(message));
        }
        if self.found_nothing && self.problems.is_empty() {
            text += "warning: found no shader of Shader Model 4 or 5 in the inputs\n";
        }
        let counts = self.all_counts().map(|(name, count)| format!("{count} {name}"));
        text + &tally_text("out of scope", &self.out_of_scope)
            + &counts.collect::<Vec<_>>().join(", ")
    }

    /// One object for scripts.
    pub fn json(&self) -> String {
        let errors = self.problems.iter().map(|Problem { path, inside, offset, message }| {
            let mut error = json!({"path": path, "offset": offset, "error": message});
            if !inside.is_empty() {
                error["inside"] = json!(inside);
            }
            error
        });
        let compressed =
            self.compressed.iter().map(|(path, format)| json!({"path": path, "format": format}));
        let mut object = json!({
            "version": JSON_VERSION,
            "out_of_scope": self.out_of_scope,
            "compressed": compressed.collect::<Value>(),
            "errors": errors.collect::<Value>(),
        });
        for (name, count) in self.all_counts() {
            object[name] = count.into();
        }
        printable_json(&format!("{object:#}\n")).into_owned()
    }
}
