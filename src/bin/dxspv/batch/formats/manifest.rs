//! The manifest: what became of each source. It is also the record that makes reruns incremental.
//!
//! Names of outputs are read back as hashes, never as paths, so no manifest can point elsewhere.

use std::borrow::Cow;
use std::io::{self, Write};
use std::mem;
use std::ops::Not;
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;

use dxspv::unstable::pack::Digest;
use dxspv::unstable::{check_version, decode_text};
use rayon::prelude::*;
use serde::{Deserialize, Serialize, Serializer};

use crate::batch::error::{Result, error};
use crate::batch::printable::printable_json;

const VERSION: u32 = 1;
const LINES_IN_MEMORY: usize = 4096;

/// Part `K` of `N`, counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard(pub u32, pub u32);

impl Shard {
    /// Going by content puts equal shaders in one shard, wherever they lie.
    pub fn has(self, shader: Digest) -> bool {
        u128::from_le_bytes(shader.0) % u128::from(self.1) == u128::from(self.0 - 1)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.split_once('/').map(|(part, parts)| (part.parse(), parts.parse())) {
            Some((Ok(part), Ok(parts))) if (1..=parts).contains(&part) => Ok(Self(part, parts)),
            _ => Err("write it as K/N, with K from 1 to N"),
        }
    }
}

/// A kind of output that is named by a hash, in a subfolder named by its first two digits.
pub struct Kind {
    pub folder: &'static str,
    pub extension: &'static str,
}

pub const MODULES: Kind = Kind { folder: "modules", extension: ".spv" };
pub const REFLECTIONS: Kind = Kind { folder: "reflection", extension: ".json" };

impl Kind {
    pub fn path(&self, name: Digest) -> String {
        let digits = name.digits();
        let digits = str::from_utf8(&digits).expect("hex digits are ASCII");
        [self.folder, "/", &digits[..2], "/", digits, self.extension].concat()
    }

    /// The hash in a path that ends as those of [`Self::path`] do.
    pub fn parse_path(&self, path: &Path) -> Option<Digest> {
        self.parse(path.file_name()?.to_str()?).filter(|&hash| path.ends_with(self.path(hash)))
    }

    /// The hash in the name of a file of this kind.
    pub fn parse(&self, file_name: &str) -> Option<Digest> {
        file_name.strip_suffix(self.extension)?.parse().ok()
    }
}

fn module_path<S: Serializer>(name: &Option<Digest>, to: S) -> Result<S::Ok, S::Error> {
    name.map(|name| MODULES.path(name)).serialize(to)
}

fn reflection_path<S: Serializer>(name: &Option<Digest>, to: S) -> Result<S::Ok, S::Error> {
    name.map(|name| REFLECTIONS.path(name)).serialize(to)
}

/// One thing at one offset of one file.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub path: Box<str>,
    /// The entries and compressed parts that lead to it, the outermost first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub inside: Vec<Arc<str>>,
    /// In the innermost of those.
    pub offset: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<Cow<'static, str>>,
    /// Whether it was assembled from a listing.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub listing: bool,
    /// From the container's header.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checksum: Option<Digest>,
    /// The hash of the container.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shader: Option<Digest>,
    /// Where an override replaces the manifest's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<Settings>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "module_path")]
    pub module: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub module_hash: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "reflection_path")]
    pub reflection: Option<Digest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub out_of_scope: Option<Box<str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compression: Option<Box<str>>,
}

/// All that the options add to a key.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub options: Digest,
    /// No part of the fingerprint, but it decides between a module and an error.
    pub ignore_checksum: bool,
}

impl Settings {
    /// Names the translation of a shader by one build of dxspv.
    pub fn key(self, translator: &str, shader: Digest) -> Digest {
        let flag = [self.ignore_checksum.into()];
        Digest::of_parts(&[&shader.0, &self.options.0, &flag, translator.as_bytes()])
    }
}

/// A translation's files, as a manifest records them.
#[derive(Clone, Copy)]
pub struct Outputs {
    pub size: u32,
    pub module_hash: Digest,
    pub reflection: Digest,
}

impl Source {
    pub fn place(&self) -> (&str, &[Arc<str>], u64) {
        (&self.path, &self.inside, self.offset)
    }

    pub fn outputs(&self) -> Option<Outputs> {
        let (size, module_hash) = (self.size?, self.module_hash?);
        Some(Outputs { size, module_hash, reflection: self.reflection? })
    }
}

/// A summary of all that a run saw, by which `merge` knows that the shards saw the same.
///
/// Its hashes are sums, so neither the order of the inputs nor their paths count: the machines of
/// a farm may have them in different places.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub shaders: u64,
    /// Of the shaders, and of what is wrong with each damaged container.
    pub hash: Digest,
    /// Of the shaders that have an override, and their options.
    pub overrides: Digest,
    /// Whether a link was dead, or a named folder empty.
    pub has_gaps: bool,
}

impl Survey {
    pub fn new(has_gaps: bool) -> Self {
        Self { shaders: 0, hash: Digest([0; 16]), overrides: Digest([0; 16]), has_gaps }
    }

    pub fn add_damaged(&mut self, message: &str) {
        self.hash = sum(self.hash, Digest::of(message.as_bytes()));
    }

    pub fn add(&mut self, shader: Digest, overridden: Option<Settings>) {
        self.shaders += 1;
        self.hash = sum(self.hash, shader);
        if let Some(settings) = overridden {
            self.overrides = sum(self.overrides, settings.key("", shader));
        }
    }
}

fn sum(a: Digest, b: Digest) -> Digest {
    Digest(u128::from_le_bytes(a.0).wrapping_add(u128::from_le_bytes(b.0)).to_le_bytes())
}

#[derive(PartialEq, Deserialize)]
pub struct Manifest {
    version: u32,
    pub translator: String,
    pub settings: Settings,
    pub shard: Option<Shard>,
    /// What a shard saw of the other shards' inputs too. Those of version 0.1.0 don't say.
    pub inputs: Option<Survey>,
    /// These have no line among the sources, except in a manifest of version 0.1.0.
    #[serde(default)]
    pub files_without_shader: usize,
    /// Sorted by path and place.
    pub sources: Vec<Source>,
}

impl Manifest {
    pub fn new(
        translator: &str,
        settings: Settings,
        shard: Option<Shard>,
        mut sources: Vec<Source>,
    ) -> Self {
        let order = |a: &Source, b: &Source| a.place().cmp(&b.place());
        if !sources.is_sorted_by(|a, b| order(a, b).is_le()) {
            sources.sort_by(order);
        }
        Self {
            version: VERSION,
            translator: translator.into(),
            settings,
            shard,
            inputs: None,
            files_without_shader: 0,
            sources,
        }
    }

    /// One of a newer version is an error of kind `Unsupported`; a damaged one, `Malformed`.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }

        let text = decode_text(bytes);
        let parsed = serde_json::from_str::<Self>(&text);
        let version = match &parsed {
            Ok(manifest) => manifest.version,
            Err(_) => serde_json::from_str(&text).map_or(VERSION, |file: Versioned| file.version),
        };
        check_version(version, "a manifest", VERSION)?;
        parsed.map_err(|cause| error!(Malformed, "the manifest is damaged: {cause}"))
    }

    /// A line for each source, so that it can be searched and compared as text.
    pub fn write(&self, mut output: impl Write) -> io::Result<()> {
        let (translator, settings) = (json(&self.translator), json(&self.settings));
        write!(
            output,
            "{{\"version\":{VERSION},\"translator\":{translator},\"settings\":{settings}"
        )?;
        if let Some(shard) = &self.shard {
            write!(output, ",\"shard\":{}", json(shard))?;
        }
        if let Some(inputs) = &self.inputs {
            write!(output, ",\"inputs\":{}", json(inputs))?;
        }
        if self.files_without_shader > 0 {
            write!(output, ",\"files_without_shader\":{}", self.files_without_shader)?;
        }
        output.write_all(b",\"sources\":[")?;
        let lines = |sources: &[Source]| {
            let mut text = Vec::with_capacity(400 * sources.len());
            for source in sources {
                text.extend(b",\n");
                serde_json::to_writer(&mut text, source)?;
            }
            if !text.is_ascii() || text.contains(&0x7f) {
                text = printable_json(&String::from_utf8_lossy(&text)).into_owned().into();
            }
            Ok(text)
        };
        // The first line has no comma before it.
        let mut skipped = 1;
        for part in self.sources.chunks(LINES_IN_MEMORY) {
            for text in part.par_chunks(128).map(lines).collect::<io::Result<Vec<_>>>()? {
                output.write_all(&text[mem::take(&mut skipped)..])?;
            }
        }
        output.write_all(b"\n]}\n")
    }
}

fn json(value: &impl Serialize) -> serde_json::Value {
    serde_json::json!(value)
}
