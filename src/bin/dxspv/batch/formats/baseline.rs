//! The baseline file: a line for each shader, sorted by name.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use dxspv::unstable::pack::Digest;
use dxspv::unstable::{BuildError, check_version, decode_text};

use crate::batch::error::{Result, error};
use crate::batch::printable::{path_cell, printable};

pub const HEADING: &str = "# dxspv baseline";
const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Ok,
    /// dxspv gave an error.
    Refused,
    /// dxspv panicked.
    Crashed,
    /// `spirv-val` rejects the module.
    Invalid,
    /// Vulkan and the interpreter disagree.
    Mismatched,
}

impl Outcome {
    pub const ALL: [Self; 5] =
        [Self::Ok, Self::Refused, Self::Crashed, Self::Invalid, Self::Mismatched];

    pub fn name(self) -> &'static str {
        ["ok", "refused", "crashed", "invalid", "mismatched"][self as usize]
    }
}

/// What a baseline holds of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Record {
    pub outcome: Outcome,
    /// The size in bytes, and the hash.
    pub module: Option<(usize, Digest)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It fails, and the baseline doesn't say so.
    Broken,
    Changed,
    Fixed,
    New,
}

impl Change {
    pub const ALL: [Self; 4] = [Self::Broken, Self::Changed, Self::Fixed, Self::New];

    pub fn name(self) -> &'static str {
        ["broken", "changed", "fixed", "new"][self as usize]
    }
}

impl Record {
    pub fn since(self, earlier: Option<Self>, executed: bool) -> Option<Change> {
        let Some(mut earlier) = earlier else {
            return Some(if self.outcome == Outcome::Ok { Change::New } else { Change::Broken });
        };
        // A run that executes nothing can't tell whether a mismatch is gone.
        if !executed && earlier.outcome == Outcome::Mismatched {
            earlier.outcome = Outcome::Ok;
        }
        match (earlier.outcome == Outcome::Ok, self.outcome == Outcome::Ok) {
            (true, false) => Some(Change::Broken),
            (false, true) => Some(Change::Fixed),
            _ => (self != earlier).then_some(Change::Changed),
        }
    }

    /// The name and the record on a line. Only the name can hold spaces.
    fn parse(line: &str) -> Option<(&str, Self)> {
        fn last_word(text: &str) -> Option<(&str, &str)> {
            text.trim_end().rsplit_once(char::is_whitespace)
        }
        let (rest, hash) = last_word(line)?;
        let (rest, size) = last_word(rest)?;
        let (name, outcome) = last_word(rest)?;
        let outcome =
            Outcome::ALL.into_iter().find(|one| one.name().eq_ignore_ascii_case(outcome))?;
        let module = match (size, hash) {
            ("-", "-") => None,
            _ => Some((size.parse().ok()?, hash.parse().ok()?)),
        };
        Some((name.trim(), Self { outcome, module }))
    }
}

/// A name that reads back from a baseline as it is.
pub fn storable_name(name: &str) -> String {
    let name = printable(name);
    let is_padded = name.trim().len() != name.len();
    if is_padded { format!("\"{name}\"") } else { name.into_owned() }
}

/// Each shader's outcome, module size and module hash at some earlier time. Names are kept as cells
/// of a table, whichever way the file had them.
#[derive(Debug, PartialEq, Eq)]
pub struct Baseline(BTreeMap<String, Record>);

impl Baseline {
    /// Reads what its `Display` writes.
    pub fn parse(file: &[u8]) -> Result<Self> {
        let text = &*decode_text(file);
        let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
        let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let heading = lines.next().unwrap_or(text);
        let version = heading.strip_prefix(HEADING).and_then(|rest| rest.trim().parse().ok());
        let version = version.ok_or_else(|| {
            let error = error!(Syntax, "a baseline starts with `{HEADING} {VERSION}`");
            error.in_text(text, offset(heading))
        })?;
        check_version(version, "a baseline", VERSION)?;
        let mut records = BTreeMap::new();
        for line in lines {
            let mistake = match Record::parse(line) {
                Some((name, record)) => match records.insert(path_cell(name), record) {
                    None => continue,
                    Some(_) => "this shader is listed twice",
                },
                None if line.starts_with('#') => continue,
                None => "expected a name, an outcome, a size and a hash",
            };
            return Err(error!(Syntax, "{mistake}").in_text(text, offset(line)));
        }
        Ok(Self(records))
    }

    pub fn get(&self, name: &str) -> Option<Record> {
        self.0.get(&path_cell(name)).copied()
    }

    /// The names that it has, and `present` lacks.
    pub fn names_besides<'a>(&self, present: impl Iterator<Item = &'a str>) -> Vec<String> {
        let present: HashSet<_> = present.map(path_cell).collect();
        self.0.keys().filter(|name| !present.contains(*name)).cloned().collect()
    }

    pub fn modules(&self) -> impl Iterator<Item = Digest> {
        self.0.values().filter_map(|record| Some(record.module?.1))
    }
}

impl FromIterator<(String, Record)> for Baseline {
    fn from_iter<I: IntoIterator<Item = (String, Record)>>(records: I) -> Self {
        Self(records.into_iter().map(|(name, record)| (path_cell(&name), record)).collect())
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING} {VERSION}")?;
        self.0.iter().try_for_each(|(name, record)| match record.module {
            Some((size, hash)) => writeln!(f, "{name}\t{}\t{size}\t{hash}", record.outcome.name()),
            None => writeln!(f, "{name}\t{}\t-\t-", record.outcome.name()),
        })
    }
}
