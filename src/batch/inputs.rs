//! Lists the files under the paths that the user named, and searches them on all threads.

use std::fmt::Write;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::files::io_error;
use super::scan::{Found, scan};
use super::subject::set_subject;
use crate::error::Result;

/// A large file's containers go to the other threads in batches of this size.
const BATCH_BYTES: usize = 1 << 20;

/// One file to search.
pub struct Input {
    pub path: PathBuf,
    /// How many of the path's last components lie below the folder that the user named.
    pub depth: usize,
    /// Why a folder could not be listed.
    obstacle: Option<String>,
}

/// Refuses a path that doesn't exist, before a typing mistake can empty a manifest.
pub fn require(paths: &[PathBuf]) -> Result<()> {
    for path in paths.iter().filter(|path| path.as_os_str() != "-") {
        fs::metadata(path).map_err(|cause| io_error(path, &cause))?;
    }
    Ok(())
}

/// The files under `paths`, sorted, less what `is_excluded` says of a file or folder below them.
/// A path that doesn't exist is an error; whatever else is wrong shows when the file is opened.
pub fn list(paths: &[PathBuf], is_excluded: &dyn Fn(&Path, bool) -> bool) -> Result<Vec<Input>> {
    require(paths)?;
    let mut inputs = Vec::new();
    for root in paths {
        if root == Path::new("-") || !root.is_dir() {
            inputs.push(Input { path: root.clone(), depth: 1, obstacle: None });
            continue;
        }
        let walk = WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| {
            let is_folder = entry.file_type().is_dir();
            entry.depth() == 0
                || !(is_folder && entry.file_name() == ".git"
                    || is_excluded(entry.path(), is_folder))
        });
        for entry in walk {
            match entry {
                // Opening a pipe or a device could wait forever.
                Ok(entry) if !entry.file_type().is_file() => {}
                Ok(entry) => {
                    let depth = entry.depth();
                    inputs.push(Input { path: entry.into_path(), depth, obstacle: None });
                }
                Err(failure) => {
                    let path = failure.path().unwrap_or(root).to_owned();
                    let is_dead_link = path.is_symlink()
                        && fs::metadata(&path)
                            .is_err_and(|cause| cause.kind() != io::ErrorKind::PermissionDenied);
                    match failure.io_error() {
                        Some(cause) if !is_dead_link => {
                            let obstacle = Some(cause.to_string());
                            inputs.push(Input { path, depth: failure.depth(), obstacle });
                        }
                        _ => {
                            set_subject(super::printable(&path_text(&path)).into_owned());
                            log::warn!("passed over a link that loops or is dead");
                        }
                    }
                }
            }
        }
    }
    inputs.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    inputs.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
    Ok(inputs)
}

impl Input {
    fn open(&self) -> io::Result<Box<dyn Read>> {
        match &self.obstacle {
            Some(obstacle) => Err(io::Error::other(obstacle.clone())),
            None if self.path.as_os_str() == "-" => Ok(Box::new(io::stdin().lock())),
            None => Ok(Box::new(File::open(&self.path)?)),
        }
    }

    /// All of the file as text, or why it can't be read.
    pub fn text(&self) -> Result<String, String> {
        let mut bytes = Vec::new();
        self.open().and_then(|mut input| input.read_to_end(&mut bytes)).map_err(unreadable)?;
        Ok(super::decode_text(&bytes).into_owned())
    }

    /// What `visit` makes of each thing in the file, and whether it could be read to its end.
    pub fn search<T: Send>(
        &self,
        visit: impl Fn(u64, Found) -> Option<T> + Sync,
    ) -> (Vec<T>, Result<(), String>) {
        let (mut results, mut batch, mut batch_bytes) = (Vec::new(), Vec::new(), 0);
        let mut flush = |batch: &mut Vec<(u64, Found)>| {
            let visit = |(offset, found)| visit(offset, found);
            match batch.len() {
                ..=1 => results.extend(batch.drain(..).filter_map(visit)),
                _ => results.par_extend(batch.par_drain(..).filter_map(visit)),
            }
        };
        let ending = self.open().and_then(|input| {
            scan(input, &mut |offset, found| {
                batch_bytes += size_of::<Found>();
                if let Found::Shader(bytes) | Found::Other(_, bytes) = &found {
                    batch_bytes += bytes.len();
                }
                batch.push((offset, found));
                if batch_bytes >= BATCH_BYTES {
                    flush(&mut batch);
                    batch_bytes = 0;
                }
            })
        });
        flush(&mut batch);
        (results, ending.map_err(unreadable))
    }
}

fn unreadable(cause: io::Error) -> String {
    format!("cannot read it: {cause}")
}

/// All that `visit` makes of the inputs, in their order, with a progress bar on a terminal.
pub fn visit_all<'a, T: Send>(
    inputs: &'a [Input],
    visit: impl Fn(&'a Input) -> Vec<T> + Sync,
) -> Vec<T> {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} files, {eta} left");
    let bar = ProgressBar::new(inputs.len() as u64)
        .with_style(style.expect("the template is constant"))
        .with_finish(ProgressFinish::AndClear);
    // Short runs keep the threads evenly loaded when one folder holds all the large shaders.
    let visits = inputs.par_iter().with_max_len(64).flat_map_iter(|input| {
        let results = visit(input);
        bar.inc(1);
        results
    });
    visits.collect()
}

/// A path as text, with `/` between its parts and `\xNN` for bytes that aren't UTF-8.
pub fn path_text(path: &Path) -> String {
    let mut text = String::new();
    for chunk in path.as_os_str().as_encoded_bytes().utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    if cfg!(windows) { text.replace('\\', "/") } else { text }
}

/// How messages name a place in a file.
pub fn place_text(path: &str, offset: u64) -> String {
    let path = super::printable(path);
    if offset == 0 { path.into_owned() } else { format!("{path}@{offset:#x}") }
}
