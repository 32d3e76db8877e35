//! Finds and reads the manifests in a folder, and tells them from other programs' files.

use std::fs;
use std::path::{Path, PathBuf};

use dxspv::Error;
use dxspv::unstable::{BuildError, decode_text};

use crate::batch::error::Result;
use crate::batch::formats::manifest::{Manifest, Shard};
use crate::batch::guard::{io_error, read_back};
use crate::batch::printable::name_of;

/// Each shard has a manifest of its own, so that their folders can be copied over one another.
pub fn file_name(shard: Option<Shard>) -> String {
    shard.map_or("manifest.json".into(), |Shard(k, n)| format!("manifest-{k}-of-{n}.json"))
}

pub fn is_file_name(name: &str) -> bool {
    let middle = name.strip_prefix("manifest-").and_then(|rest| rest.strip_suffix(".json"));
    name == file_name(middle.and_then(|middle| middle.replace("-of-", "/").parse().ok()))
}

/// The manifests in a folder, sorted.
pub fn paths_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).map_err(|cause| io_error(folder, &cause))?;
    let entries =
        entries.flatten().filter(|one| one.file_name().to_str().is_some_and(is_file_name));
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    Ok(paths)
}

pub fn read(path: &Path) -> Result<Manifest> {
    let bytes = read_back(path).map_err(|cause| io_error(path, &cause))?;
    Manifest::parse(&bytes).map_err(|error| in_file(path, &error))
}

pub fn in_file(path: &Path, error: &Error) -> Error {
    Error::new(error.kind(), format_args!("{}: {error}", name_of(path)))
}

/// Whether a file that doesn't parse is a damaged or newer manifest, and not another program's.
/// What can't be told by its content counts as ours if the folder's manifest `is_missed` otherwise.
pub fn is_ours(bytes: &[u8], is_missed: impl FnOnce() -> bool) -> bool {
    use serde_json::Value;
    const KEYS: [&str; 7] =
        ["version", "translator", "settings", "shard", "inputs", "files_without_shader", "sources"];
    const OPENING: &str = r#"{"version":1,"translator":""#;
    let text = decode_text(bytes);
    match serde_json::from_str(&text) {
        Ok(Value::Object(keys)) => {
            let is_our_build = |name: &str| {
                name.split_once('+').is_some_and(|(_, hash)| u64::from_str_radix(hash, 16).is_ok())
            };
            keys.get("translator").and_then(Value::as_str).is_some_and(is_our_build)
                || keys.keys().all(|key| KEYS.contains(&key.as_str())) && is_missed()
        }
        Ok(_) => false,
        Err(_) => {
            // A power cut leaves a file cut off, or filled with zeros.
            let text = text.trim_end_matches(['\0', '\n']);
            text.starts_with(OPENING) || OPENING.starts_with(text) || is_missed()
        }
    }
}
