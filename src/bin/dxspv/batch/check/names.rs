//! The names of shaders in baselines and reports. No two of a run are alike, or look alike.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::batch::formats::baseline::storable_name;
use crate::batch::inputs::Input;
use crate::batch::printable::path_cell;

pub struct Namer {
    /// The short names that several of the named folders have.
    ambiguous: BTreeSet<PathBuf>,
}

impl Namer {
    pub fn new(inputs: &[Input]) -> Self {
        let mut seen = BTreeSet::new();
        let ambiguous = inputs.iter().map(short_path).filter(|path| !seen.insert(path.clone()));
        Self { ambiguous: ambiguous.collect() }
    }

    /// For what [`Self::name`] takes.
    pub fn file_name(&self, input: &Input) -> String {
        let short = short_path(input);
        escaped(if self.ambiguous.contains(&short) { &input.path } else { &short })
    }

    pub fn name(file_name: &str, suffix: &str) -> String {
        storable_name(&format!("{file_name}{}", suffix.replace('\\', r"\\")))
    }
}

/// The path below the folder that the user named, so that a baseline holds wherever that lies.
fn short_path(input: &Input) -> PathBuf {
    let above = input.path.components().count().saturating_sub(input.depth.max(1));
    input.path.components().skip(above).collect()
}

/// A backslash is doubled, so that no name spells the escape of another's tab or stray byte.
fn escaped(path: &Path) -> String {
    let backslash = if cfg!(windows) { "/" } else { r"\\" };
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text += &chunk.valid().replace('\\', backslash);
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    text
}

/// As version 1 of baselines had it.
pub fn with_single_backslashes(name: &str) -> String {
    name.replace(r"\\", r"\")
}

/// The same for a name as macOS and as other systems spell it.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}

/// Spells out the accents of a name that only looks like another, and numbers those that are alike,
/// as a file `a@0x10` and a part of the file `a` are.
pub fn tell_apart<'a>(names: impl Iterator<Item = &'a mut String>) {
    let mut names: Vec<_> = names.collect();
    let mut looks = HashMap::<_, usize>::new();
    names.iter().for_each(|name| *looks.entry(composed(name)).or_default() += 1);
    for name in names.iter_mut().filter(|name| !is_nfc(name) && looks[&composed(name)] > 1) {
        let spell =
            |it: char| if it.is_ascii() { it.into() } else { it.escape_unicode().to_string() };
        **name = name.chars().map(spell).collect();
    }
    let (mut taken, mut repeats) = (HashSet::new(), HashMap::<_, usize>::new());
    for name in names {
        let first = name.clone();
        while !taken.insert(path_cell(name).trim_start_matches("./").to_owned()) {
            let number = repeats.entry(first.clone()).or_insert(1);
            *number += 1;
            *name = format!("{first} ({number})");
        }
    }
}
