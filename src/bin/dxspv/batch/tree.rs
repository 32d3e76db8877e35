//! A folder of modules under names that follow their sources.
//!
//! Names come from archives and source code, so each part of one is made harmless first.

use std::collections::{HashMap, HashSet};
use std::path::{self, Component, Path, PathBuf};

use dxspv::unstable::pack::Digest;

use super::error::Result;
use super::guard::{Folder, Format};
use super::printable::{is_hidden, path_text};

/// The most of a name that is kept: bytes of each part, and parts. File systems allow 255 bytes.
const PART_BYTES: usize = 200;
const NAME_PARTS: usize = 12;

/// Other compilers write their number into the third word, and dxspv has none.
static MODULE: Format = Format {
    name: "a module of dxspv's",
    starts: |start| {
        start.starts_with(&spirv::MAGIC_NUMBER.to_le_bytes()) && start.get(8..12) == Some(&[0; 4])
    },
    replaces_others: false,
};
static DISASSEMBLY: Format = Format {
    name: "the disassembly of a module",
    starts: |start| start.starts_with(b"; SPIR-V"),
    replaces_others: false,
};

pub struct Tree {
    folder: Folder,
    /// The deepest folder that holds all that the user named. Paths are kept from there on.
    base: PathBuf,
    format: &'static Format,
    extension: &'static str,
}

/// A shader at one place.
pub struct TreeItem<'a> {
    pub file: &'a str,
    pub name: Option<&'a str>,
    /// Whether it lies in an archive.
    pub is_packed: bool,
    pub stage: &'a str,
    pub shader: Digest,
}

impl Tree {
    /// Touches nothing. `named` are the inputs as the user named them.
    pub fn of_modules(folder: &Path, named: &[PathBuf]) -> Result<Self> {
        let folders = named.iter().map(|path| {
            let mut folder = absolute(&path_text(path));
            _ = !path.is_dir() && folder.pop();
            folder
        });
        let common = |a: PathBuf, b: PathBuf| {
            a.components().zip(b.components()).take_while(|(a, b)| a == b).map(|it| it.0).collect()
        };
        let (base, folder) = (folders.reduce(common), Folder::claim(folder, |_| false)?);
        Ok(Self { folder, base: base.unwrap_or_default(), format: &MODULE, extension: ".spv" })
    }

    pub fn of_disassemblies(folder: &Path, named: &[PathBuf]) -> Result<Self> {
        Ok(Self { format: &DISASSEMBLY, extension: ".spvasm", ..Self::of_modules(folder, named)? })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Whether a file that was found among the inputs is an earlier output.
    pub fn has_made(&self, path: &Path) -> bool {
        path.as_os_str().as_encoded_bytes().ends_with(self.extension.as_bytes())
            && path.ancestors().any(|above| self.folder.holds(above))
            && self.format.is_of(path)
    }

    pub fn make(&self) -> Result<()> {
        self.folder.make()
    }

    pub fn store(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.folder.store_as(name, self.format, bytes)
    }

    /// For each item, the plainest name that no other shader would have too, in any letter case.
    pub fn names(&self, items: &[TreeItem]) -> Vec<String> {
        let mut shaders_of = HashMap::<_, HashSet<_>>::new();
        items.iter().for_each(|it| _ = shaders_of.entry(it.file).or_default().insert(it.shader));
        let choices = |item| self.choices(item, shaders_of[item.file].len() == 1);
        let mut open: Vec<_> = items.iter().map(choices).enumerate().collect();
        let (mut names, mut owners) = (vec![String::new(); items.len()], HashMap::new());
        for round in 0..CHOICES {
            let mut wanted = owners.clone();
            for (index, choices) in &open {
                let shader = Some(items[*index].shader);
                let owner = wanted.entry(choices[round].to_lowercase()).or_insert(shader);
                *owner = shader.filter(|_| *owner == shader);
            }
            open.retain(|(index, choices)| {
                let key = choices[round].to_lowercase();
                let is_settled = wanted[&key].is_some() || round == CHOICES - 1;
                if is_settled {
                    owners.insert(key, Some(items[*index].shader));
                    names[*index] = format!("{}{}", choices[round], self.extension);
                }
                !is_settled
            });
        }
        names
    }

    /// Names without their extension, the plainest first. The last is of this shader alone.
    fn choices(&self, item: &TreeItem, is_alone: bool) -> [String; CHOICES] {
        let file = absolute(item.file);
        let below = file.strip_prefix(&self.base).unwrap_or(&file).components();
        let mut parts: Vec<_> = below.map(|it| it.as_os_str().to_string_lossy()).collect();
        let name = item.name.filter(|_| item.is_packed || !is_alone);
        let inner = name.into_iter().flat_map(|name| name.split(['/', '\\']));
        let inner: Vec<_> = inner.filter(|part| !matches!(*part, "" | "." | "..")).collect();
        parts.extend(inner[inner.len().saturating_sub(NAME_PARTS)..].iter().map(|&it| it.into()));
        let path = parts.iter().map(|part| self.harmless(part)).collect::<Vec<_>>().join("/");
        let by_hash =
            |digits| format!("{path}/{}-{:.digits$}", item.stage, item.shader.to_string());
        if is_alone || !inner.is_empty() {
            [without_extension(&path).to_owned(), path.clone(), by_hash(8), by_hash(32)]
        } else {
            [8, 8, 8, 32].map(by_hash)
        }
    }

    /// A name that stays in its folder, that every system takes, and that is no module's.
    fn harmless(&self, part: &str) -> String {
        let mut name = String::new();
        for letter in part.trim_end_matches(['.', ' ']).chars() {
            let is_barred = is_hidden(letter) || r#"<>:"/\|?*"#.contains(letter);
            if name.len() < PART_BYTES {
                name.push(if is_barred { '_' } else { letter });
            }
        }
        let lower = name.to_lowercase();
        let stem = lower.split('.').next().unwrap_or_default().trim_end();
        let is_device = matches!(stem, "con" | "prn" | "aux" | "nul")
            || matches!(
                stem.as_bytes(),
                [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']
            );
        // A leading dot would hide it, and could make it Git's folder or one of dxspv's own files.
        let before = if is_device || stem.is_empty() { "_" } else { "" };
        let after =
            if lower.ends_with(self.extension) || lower.ends_with(['.', ' ']) { "_" } else { "" };
        [before, &name, after].concat()
    }
}

const CHOICES: usize = 4;

/// By its text alone, so that a link keeps its own name.
fn absolute(path: &str) -> PathBuf {
    let path = if path == "-" { "stdin" } else { path };
    let mut plain = PathBuf::new();
    for part in path::absolute(path).unwrap_or_else(|_| path.into()).components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}

/// `Water 2.0` has none.
fn without_extension(path: &str) -> &str {
    let is_extension = |text: &str| {
        text.starts_with(char::is_alphabetic) && text.chars().all(char::is_alphanumeric)
    };
    path.rsplit_once('.').filter(|(_, end)| is_extension(end)).map_or(path, |(stem, _)| stem)
}
