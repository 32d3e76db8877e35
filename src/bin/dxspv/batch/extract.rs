//! Copies each distinct container out of a set of files.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock};

use dxspv::unstable::pack::Digest;
use dxspv::unstable::{Container, decode_text};

use super::error::Result;
use super::guard::{Folder, Format, LOCK, read_back};
use super::inputs;
use super::panics::explain;
use super::printable::{name_of, path_cell, path_text, place_suffix};
use super::scan::{Found, OutOfScope, Place, profile};
use super::selection::Selection;
use super::summary::{Problem, Summary};

/// The table of where extracted containers came from.
const INDEX: &str = "sources.tsv";
const INDEX_HEADING: &str = "file\toffset\tsource";
static INDEX_FORMAT: Format = Format {
    name: "an index of extracted shaders",
    starts: |start| {
        let text = decode_text(start);
        let mut lines = text.lines();
        let names_ours = |row: &str| row.split('\t').next().is_some_and(is_container_name);
        lines.next() == Some(INDEX_HEADING) && lines.next().is_none_or(names_ours)
    },
    replaces_others: false,
};

/// Whether a file is the table that some `extract` wrote.
pub fn is_index(path: &Path) -> bool {
    path.ends_with(INDEX) && INDEX_FORMAT.is_of(path)
}

fn is_container_name(name: &str) -> bool {
    let is_profile = |word: &str| word == "rootsig" || word.split('_').count() == 3;
    let parts = name.strip_suffix(".dxbc").and_then(|stem| stem.split_once('-'));
    parts.is_some_and(|(profile, hash)| is_profile(profile) && hash.parse::<Digest>().is_ok())
}

/// Whether a file in the output folder is a container that was extracted, and not edited since.
fn is_extracted(path: &Path, folder: &Folder) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_edited = |bytes: Vec<u8>| {
        Container::parse(&bytes).is_ok_and(|found| file_name(&found, Digest::of(&bytes)) != name)
    };
    is_container_name(name) && folder.holds(path) && read_back(path).is_ok_and(|it| !is_edited(it))
}

fn file_name(container: &Container, digest: Digest) -> String {
    format!("{}-{digest}.dxbc", profile(container))
}

enum Fate {
    Stored(String),
    OutOfScope(OutOfScope),
    Failed(String),
}

/// Writes the containers under `paths` into `output`, with a table of where each came from.
pub fn extract(
    paths: &[PathBuf],
    selection: &Selection,
    output: &Path,
    ignore_checksum: bool,
) -> Result<Summary> {
    inputs::require(paths)?;
    let folder = Folder::claim(output, |below| below == Path::new(LOCK))?;
    folder.join_queue()?;
    let index_file = folder.claim_file(INDEX, &INDEX_FORMAT)?;
    // If the user names the output folder as an input, what it holds is meant.
    let is_named = paths.iter().any(|path| folder.is(path));
    let inputs = inputs::list(paths, &|path| !is_named && is_extracted(path, &folder))?.files;
    let inputs = selection.of(inputs);
    folder.acquire()?;
    let (seen, obstacle) = (Mutex::new(HashSet::new()), OnceLock::new());
    let edited = Mutex::new(HashSet::new());
    let put = |name: &str, bytes: &[u8]| match read_back(&output.join(name)) {
        Ok(present) if present == bytes => Ok(()),
        // A file that is cut off is a mishap, but a whole container is someone's work.
        Ok(present) if Container::parse(&present).is_ok() => {
            edited.lock().unwrap().insert(name.to_owned());
            Ok(())
        }
        _ => folder.store(name, bytes),
    };
    let store = |bytes: &[u8]| {
        let container = Container::parse(bytes)?;
        if !ignore_checksum {
            container.verify_checksum()?;
        }
        let digest = Digest::of(bytes);
        let name = file_name(&container, digest);
        let is_first = seen.lock().unwrap().insert(digest);
        if is_first && let Err(error) = put(&name, bytes) {
            obstacle.get_or_init(|| error);
        }
        Ok(Fate::Stored(name))
    };
    let fates = inputs::visit_all(&inputs, |input| {
        if obstacle.get().is_some() {
            return Vec::new();
        }
        let (mut fates, ending) = input.search(|place, found| {
            let fate = match found {
                Found::Shader(bytes) | Found::Other(_, bytes) => store(&bytes),
                Found::Damaged(error) => Err(error),
                Found::Foreign(why) => Ok(Fate::OutOfScope(why)),
            };
            Some((input, place, fate.unwrap_or_else(|error| Fate::Failed(explain(&error)))))
        });
        fates.extend(ending.err().map(|message| (input, Place::default(), Fate::Failed(message))));
        fates
    });
    if let Some(error) = obstacle.into_inner() {
        return Err(error);
    }

    let (mut summary, mut found, mut distinct) = (Summary::default(), 0, HashSet::new());
    let (mut index, edited) = (format!("{INDEX_HEADING}\n"), edited.into_inner().unwrap());
    let mut listings = 0;
    for (input, place, fate) in fates {
        let Place { inside, offset, .. } = place;
        let path = path_text(&input.path);
        match fate {
            Fate::Stored(name) if edited.contains(&name) => {
                let file = name_of(&output.join(name));
                let message = format!("its copy {file} has been changed, and is not replaced");
                summary.problems.push(Problem { path, inside, offset, message });
            }
            Fate::Stored(name) => {
                let source = path_cell(&(path + &place_suffix(&inside, 0)));
                let _ = writeln!(index, "{name}\t{offset}\t{source}");
                if place.is_listing {
                    listings += 1;
                } else {
                    found += 1;
                    distinct.insert(name);
                }
            }
            Fate::OutOfScope(why) => summary.pass_over(why.name(), &path, why.compression()),
            Fate::Failed(message) => {
                summary.problems.push(Problem { path, inside, offset, message })
            }
        }
    }
    index_file.write(index)?;
    summary.counts =
        vec![("files", inputs.len()), ("containers", found), ("distinct", distinct.len())];
    summary.counts.extend((listings > 0).then_some(("listings", listings)));
    summary.found_nothing = found + listings == 0;
    Ok(summary)
}
