//! Copies each distinct container out of a set of files.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use super::files::printable;
use super::folder::{Folder, INDEX};
use super::guard::explain;
use super::inputs::{self, path_text};
use super::scan::{Found, OutOfScope, version_token};
use super::summary::{Problem, Summary};
use crate::container::Container;
use crate::dxbc::{LIBRARY_PROGRAM_TYPE, Stage};
use crate::error::Result;
use crate::pack::Digest;

enum Fate {
    Stored { name: String, is_first: bool },
    OutOfScope(OutOfScope),
    Failed(String),
}

/// Writes the containers under `paths` into `output`, with a table of where each came from.
pub fn extract(paths: &[PathBuf], output: &Path, ignore_checksum: bool) -> Result<Summary> {
    inputs::require(paths)?;
    let folder = Folder::acquire(output)?;
    let inputs = inputs::list(paths, &|path, is_folder| folder.owns(path, is_folder, |_| false))?;
    let (seen, obstacle) = (Mutex::new(HashSet::new()), OnceLock::new());
    let store = |bytes: &[u8]| {
        let container = Container::parse(bytes)?;
        if !ignore_checksum {
            container.verify_checksum()?;
        }
        let digest = Digest::of(bytes);
        let name = format!("{}-{digest}.dxbc", profile(&container));
        let is_first = seen.lock().unwrap().insert(digest);
        if is_first && let Err(error) = folder.store_if_different(&name, bytes) {
            obstacle.get_or_init(|| error);
        }
        Ok(Fate::Stored { name, is_first })
    };
    let fates = inputs::visit_all(&inputs, |input| {
        if obstacle.get().is_some() {
            return Vec::new();
        }
        let (mut fates, ending) = input.search(|offset, found| {
            let fate = match found {
                Found::Shader(bytes) | Found::Other(_, bytes) => store(&bytes),
                Found::Damaged(error) => Err(error),
                Found::Foreign(why) => Ok(Fate::OutOfScope(why)),
            };
            Some((input, offset, fate.unwrap_or_else(|error| Fate::Failed(explain(&error)))))
        });
        fates.extend(ending.err().map(|message| (input, 0, Fate::Failed(message))));
        fates
    });
    folder.sweep("", |_| false)?;
    if let Some(error) = obstacle.into_inner() {
        return Err(error);
    }

    let (mut summary, mut found, mut distinct) = (Summary::default(), 0, 0);
    let mut index = String::from("file\toffset\tsource\n");
    for (input, offset, fate) in fates {
        let path = path_text(&input.path);
        match fate {
            Fate::Stored { name, is_first } => {
                let _ = writeln!(index, "{name}\t{offset}\t{}", printable(&path));
                (found, distinct) = (found + 1, distinct + usize::from(is_first));
            }
            Fate::OutOfScope(why) => summary.pass_over(why.name(), &path, why.compression()),
            Fate::Failed(message) => summary.problems.push(Problem { path, offset, message }),
        }
    }
    folder.store_if_different(INDEX, index.as_bytes())?;
    summary.counts = vec![("files", inputs.len()), ("containers", found), ("distinct", distinct)];
    Ok(summary)
}

/// As `ps_5_0`. It is made of numbers alone, so nothing in a container can steer a file's name.
fn profile(container: &Container) -> String {
    let Ok(code) = container.code() else { return "rootsig".into() };
    let version = version_token(&code);
    let other = if version >> 16 == LIBRARY_PROGRAM_TYPE { "lib" } else { "unknown" };
    let stage = Stage::from_number(version >> 16).map_or(other, Stage::name);
    format!("{stage}_{}_{}", version >> 4 & 0xf, version & 0xf)
}
