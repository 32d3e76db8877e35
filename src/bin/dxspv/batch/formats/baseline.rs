//! The baseline file: notes on how it was made, and a line for each shader, sorted by name.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use dxspv::unstable::pack::Digest;
use dxspv::unstable::{BuildError, check_version, decode_text};
use serde::{Deserialize, Serialize};

use crate::batch::error::{Result, error};
use crate::batch::printable::{path_cell, printable};

pub const HEADING: &str = "# dxspv baseline";
const VERSION: u32 = 2;
const STATISTICS_NOTE: &str = "statistics";
/// Stands between the names of statistics, and between their values.
pub const SEPARATOR: &str = ";";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
    /// The driver's process ended.
    DriverCrash,
    Timeout,
}

impl Outcome {
    const NAMES: [(Self, &str); 7] = [
        (Self::Ok, "ok"),
        (Self::Refused, "refused"),
        (Self::Crashed, "crashed"),
        (Self::Invalid, "invalid"),
        (Self::Mismatched, "mismatched"),
        (Self::DriverCrash, "driver-crash"),
        (Self::Timeout, "timeout"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }
}

/// A driver's figures for a module, by its own names.
pub type Statistics = BTreeMap<Arc<str>, u64>;

/// What a baseline holds of a shader.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub outcome: Outcome,
    /// The size in bytes, and the hash.
    pub module: Option<(usize, Digest)>,
    /// The hash by which the shader is known under another name. Version 1 has none.
    pub content: Option<Digest>,
    pub statistics: Statistics,
}

impl Record {
    /// The name and the record on a line. Only the name can hold spaces. `statistics` are the names
    /// of the figures, and `None` in version 1.
    fn parse<'a>(line: &'a str, statistics: Option<&[Arc<str>]>) -> Option<(&'a str, Self)> {
        let mut rest = line;
        let mut last_word = || {
            let word;
            (rest, word) = rest.trim_end().rsplit_once(char::is_whitespace)?;
            Some(word)
        };
        let figures = match statistics {
            None | Some([]) => Statistics::new(),
            Some(names) => parse_figures(last_word()?, names)?,
        };
        let content = match if statistics.is_some() { last_word()? } else { "-" } {
            "-" => None,
            hash => Some(hash.parse().ok()?),
        };
        let module = match (last_word()?, last_word()?) {
            ("-", "-") => None,
            (hash, size) => Some((size.parse().ok()?, hash.parse().ok()?)),
        };
        let word = last_word()?;
        let (outcome, _) = Outcome::NAMES.into_iter().find(|it| it.1.eq_ignore_ascii_case(word))?;
        Some((rest.trim(), Self { outcome, module, content, statistics: figures }))
    }
}

fn parse_figures(word: &str, names: &[Arc<str>]) -> Option<Statistics> {
    if word == "-" {
        return Some(Statistics::new());
    }
    let figures: Vec<_> = word.split(SEPARATOR).collect();
    (figures.len() == names.len()).then_some(())?;
    let given = names.iter().zip(figures).filter(|(_, figure)| *figure != "-");
    given.map(|(name, figure)| Some((name.clone(), figure.parse().ok()?))).collect()
}

/// How a run was made. Each is printable text on one line, and empty if it doesn't apply.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notes {
    /// The version.
    pub dxspv: String,
    /// Those that bear on modules, as they were typed.
    pub flags: String,
    /// The hash of the options and overrides.
    pub options: String,
    /// Whose statistics these are.
    pub device: String,
    /// As `2/4`.
    pub shard: String,
}

impl Notes {
    fn by_key(&mut self) -> [(&'static str, &mut String); 5] {
        let Self { dxspv, flags, options, device, shard } = self;
        [
            ("dxspv", dxspv),
            ("flags", flags),
            ("options", options),
            ("device", device),
            ("shard", shard),
        ]
    }
}

/// A name that reads back from a baseline as it is.
pub fn storable_name(name: &str) -> String {
    let name = printable(name);
    let is_padded = name.trim().len() != name.len();
    if is_padded { format!("\"{name}\"") } else { name.into_owned() }
}

/// Each shader's record at some earlier time. Names are kept as cells of a table, whichever way the
/// file had them.
#[derive(Debug, PartialEq, Eq)]
pub struct Baseline {
    /// `None` in version 1.
    pub notes: Option<Notes>,
    records: BTreeMap<String, Record>,
}

impl Baseline {
    pub fn new<'a>(notes: Notes, records: impl Iterator<Item = (&'a str, Record)>) -> Self {
        let mut baseline = Self { notes: Some(notes), records: BTreeMap::new() };
        baseline.records = records.map(|(name, record)| (baseline.cell(name), record)).collect();
        baseline
    }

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
        let (notes, statistics) = (version > 1).then(|| read_notes(lines.clone())).unzip();
        let mut baseline = Self { notes, records: BTreeMap::new() };
        for line in lines.filter(|line| version == 1 || !line.starts_with('#')) {
            let mistake = match Record::parse(line, statistics.as_deref()) {
                Some((name, record)) => {
                    match baseline.records.insert(baseline.cell(name), record) {
                        None => continue,
                        Some(_) => "this shader is listed twice",
                    }
                }
                None if line.starts_with('#') => continue,
                None => match statistics.as_deref() {
                    None => "expected a name, an outcome, a size and a hash",
                    Some([]) => "expected a name, an outcome, a size and two hashes",
                    Some(_) => "expected a name, an outcome, a size, two hashes and statistics",
                },
            };
            return Err(error!(Syntax, "{mistake}").in_text(text, offset(line)));
        }
        Ok(baseline)
    }

    /// How its version writes a name. From version 2 on, no name looks like a note.
    pub fn cell(&self, name: &str) -> String {
        match name.starts_with('#') && self.notes.is_some() {
            true => path_cell(&format!("./{name}")),
            false => path_cell(name),
        }
    }

    /// By [`Self::cell`].
    pub fn records(&self) -> &BTreeMap<String, Record> {
        &self.records
    }

    pub fn modules(&self) -> impl Iterator<Item = Digest> {
        self.records.values().filter_map(|record| Some(record.module?.1))
    }
}

/// The lines `# key: value`, and the names of the statistics. Other comments are the user's.
fn read_notes<'a>(lines: impl Iterator<Item = &'a str>) -> (Notes, Vec<Arc<str>>) {
    let (mut notes, mut statistics) = (Notes::default(), Vec::new());
    for (key, value) in lines.filter_map(|line| line.strip_prefix('#')?.split_once(':')) {
        let (key, value) = (key.trim(), printable(value.trim()));
        if key == STATISTICS_NOTE {
            let names = value.split(SEPARATOR).map(str::trim).filter(|name| !name.is_empty());
            statistics = names.map(Arc::from).collect();
        } else if let Some((_, note)) = notes.by_key().into_iter().find(|it| it.0 == key) {
            *note = value.into_owned();
        }
    }
    (notes, statistics)
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{HEADING} {}", if self.notes.is_some() { VERSION } else { 1 })?;
        for (key, note) in self.notes.clone().unwrap_or_default().by_key() {
            if !note.is_empty() {
                writeln!(f, "# {key}: {note}")?;
            }
        }
        let names = self.records.values().flat_map(|record| record.statistics.keys());
        let names = Vec::from_iter(BTreeSet::from_iter(names.map(|name| &**name)));
        if !names.is_empty() {
            writeln!(f, "# {STATISTICS_NOTE}: {}", names.join(&format!("{SEPARATOR} ")))?;
        }
        for (name, Record { outcome, module, content, statistics }) in &self.records {
            let (size, hash) = module.unzip();
            write!(f, "{name}\t{}\t{}\t{}", outcome.name(), or_dash(size), or_dash(hash))?;
            if self.notes.is_some() {
                write!(f, "\t{}", or_dash(*content))?;
            }
            if !names.is_empty() {
                let figures =
                    || Vec::from_iter(names.iter().map(|&it| or_dash(statistics.get(it))));
                let figures = (!statistics.is_empty()).then(|| figures().join(SEPARATOR));
                write!(f, "\t{}", or_dash(figures))?;
            }
            writeln!(f)?;
        }
        Ok(())
    }
}

fn or_dash(value: Option<impl fmt::Display>) -> String {
    value.map_or("-".into(), |value| value.to_string())
}
