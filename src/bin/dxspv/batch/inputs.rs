//! Lists the files under the paths that the user named, and searches them on all threads.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{mem, slice};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use rayon::prelude::*;
use walkdir::WalkDir;

use super::error::{Result, bail};
use super::extract::is_index;
use super::guard::{self, io_error, is_bookkeeping, read_whole};
use super::panics::guarded;
use super::printable::name_of;
use super::scan::{Found, Place, Seekable, scan};
use super::subject::set_subject;

/// A large file's containers go to the other threads in batches of this size.
const BATCH_BYTES: usize = 1 << 20;
/// How many files, or things in a large file, a thread takes at a time.
const GROUP: usize = 64;
/// A small file that takes longer wasn't in memory, and then its neighbours seldom are.
const WAIT_FOR_DISK: Duration = Duration::from_micros(50);
/// Fewer in a group may be interruptions, and reading ahead what is in memory only costs time.
const WAITS_TO_READ_AHEAD: usize = 4;

/// One file to search.
pub struct Input {
    pub path: PathBuf,
    /// How many of the path's last components lie below the folder that the user named.
    pub depth: usize,
    /// Whether it is known to be no pipe or device, so that it may be opened twice.
    is_plain: bool,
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

/// What lies under the paths that the user named.
#[derive(Default)]
pub struct Listed {
    /// Sorted.
    pub files: Vec<Input>,
    /// The signs that inputs are away, as on a disk that isn't mounted: dead links, and named
    /// folders with no file. Each comes with its description.
    pub gaps: Vec<(PathBuf, &'static str)>,
}

/// Lists the files under `paths`, and records them as inputs. The command's own outputs are left
/// out: those that it has claimed, and the files in folders of which `is_output` says so.
/// A path that doesn't exist is an error; whatever else is wrong shows when the file is opened.
pub fn list(paths: &[PathBuf], is_output: &dyn Fn(&Path) -> bool) -> Result<Listed> {
    require(paths)?;
    let (mut listed, mut named) = (Listed::default(), HashSet::new());
    for root in paths.iter().filter(|root| named.insert(root.as_os_str())) {
        if root == Path::new("-") || !root.is_dir() {
            guard::admit_named(root)?;
            let input = Input { path: root.clone(), depth: 1, is_plain: false, obstacle: None };
            listed.files.push(input);
            continue;
        }
        let found = walk(root, is_output, &mut listed.gaps);
        let found = guard::admit_found(found, |input| &input.path)?;
        if found.is_empty() {
            listed.gaps.push((root.clone(), "this folder holds no file"));
        }
        listed.files.extend(found);
    }
    listed.files.sort_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    listed.files.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
    listed.gaps.sort();
    drop_sibling_listings(&mut listed.files);
    Ok(listed)
}

/// Drops each `.asm` that is only the listing of the `.dxbc` beside it.
fn drop_sibling_listings(sorted: &mut Vec<Input>) {
    let has_sibling = |input: &&Input| {
        let container = input.path.with_extension("dxbc");
        sorted.binary_search_by(|other| other.path.as_os_str().cmp(container.as_os_str())).is_ok()
    };
    let listings = sorted.iter().filter(|it| it.path.extension().is_some_and(|it| it == "asm"));
    let listings: HashSet<_> = listings.filter(has_sibling).map(|it| it.path.clone()).collect();
    sorted.retain(|input| !listings.contains(&input.path));
}

/// It asks the system nothing more about a folder: by its path, that takes longer the deeper it is.
fn walk(
    root: &Path,
    is_output: &dyn Fn(&Path) -> bool,
    gaps: &mut Vec<(PathBuf, &'static str)>,
) -> Vec<Input> {
    let entries = WalkDir::new(root).follow_links(true).into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !(entry.file_type().is_dir() && entry.file_name() == ".git")
    });
    let is_ours = |path: &Path| is_bookkeeping(path) || is_index(path) || is_output(path);
    let mut found = Vec::new();
    for entry in entries {
        match entry {
            // Opening a pipe or a device could wait forever.
            Ok(entry) if !entry.file_type().is_file() || is_ours(entry.path()) => {}
            Ok(entry) => {
                let depth = entry.depth();
                found.push(Input {
                    path: entry.into_path(),
                    depth,
                    is_plain: true,
                    obstacle: None,
                });
            }
            Err(failure) => {
                let path = failure.path().unwrap_or(root).to_owned();
                let is_dead_link = path.is_symlink()
                    && fs::metadata(&path)
                        .is_err_and(|cause| cause.kind() != io::ErrorKind::PermissionDenied);
                match failure.io_error() {
                    Some(cause) if !is_dead_link => {
                        let obstacle = Some(cause.to_string());
                        found.push(Input {
                            path,
                            depth: failure.depth(),
                            is_plain: false,
                            obstacle,
                        });
                    }
                    _ => {
                        set_subject(name_of(&path));
                        log::warn!("passed over a link that loops or is dead");
                        gaps.extend(is_dead_link.then_some((path, "this link is dead")));
                    }
                }
            }
        }
    }
    found
}

/// The files under a folder that have an extension, in any case. A dead link with such a name is
/// among them, so that reading it fails.
pub fn files_with_extension(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let fits = |path: &Path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(extension));
    let mut gaps = Vec::new();
    let found = walk(folder, &|path| !fits(path), &mut gaps);
    if let Some((input, cause)) = found.iter().find_map(|it| Some((it, it.obstacle.as_ref()?))) {
        bail!(Io, "{}: {cause}", name_of(&input.path));
    }
    let mut files: Vec<_> = found.into_iter().map(|input| input.path).collect();
    files.extend(gaps.into_iter().map(|(link, _)| link).filter(|link| fits(link)));
    files.sort();
    Ok(files)
}

impl Input {
    fn open(&self) -> io::Result<Box<dyn Seekable>> {
        match &self.obstacle {
            Some(obstacle) => Err(io::Error::other(obstacle.clone())),
            None => guard::open_admitted(&self.path),
        }
    }

    /// All of the file, or why it can't be read.
    pub fn bytes(&self) -> Result<Vec<u8>, String> {
        self.open().and_then(read_whole).map_err(unreadable)
    }

    /// What `visit` makes of each thing in the file, and whether it could be read to its end.
    pub fn search<T: Send>(
        &self,
        visit: impl Fn(Place, Found) -> Option<T> + Sync,
    ) -> (Vec<T>, Result<(), String>) {
        let (mut results, mut ending) = (Vec::new(), Ok(()));
        search_in_batches(slice::from_ref(self), |mut batch| {
            if let Some(Err(message)) = batch.last().map(|last| &last.found) {
                ending = Err(message.clone());
            }
            let visit = |one: Sighting| visit(one.place, one.found.ok()?);
            match batch.len() {
                ..=1 => results.extend(batch.pop().and_then(visit)),
                _ => results.par_extend(batch.into_par_iter().filter_map(visit)),
            }
        });
        (results, ending)
    }
}

/// One thing in one file.
pub struct Sighting<'a> {
    pub input: &'a Input,
    pub place: Place,
    /// Or, after all else in the file, why it could not be read to its end.
    pub found: Result<Found, String>,
}

fn search_in_batches<'a>(inputs: &'a [Input], mut flush: impl FnMut(Vec<Sighting<'a>>)) {
    let (mut batch, mut batch_bytes) = (Vec::with_capacity(inputs.len()), 0);
    let mut waits = 0;
    for (index, input) in inputs.iter().enumerate() {
        let start = Instant::now();
        let ending = input.open().and_then(|mut file| {
            let mut report = |place, found| {
                batch_bytes += size_of::<Sighting>();
                if let Found::Shader(bytes) | Found::Other(_, bytes) = &found {
                    batch_bytes += bytes.len();
                }
                batch.push(Sighting { input, place, found: Ok(found) });
                if batch_bytes >= BATCH_BYTES {
                    flush(mem::take(&mut batch));
                    batch_bytes = 0;
                }
            };
            guarded(|| scan(&input.path, &mut file, &mut report)).map_err(io::Error::other)?
        });
        if let Err(cause) = ending {
            batch.push(Sighting { input, place: Place::default(), found: Err(unreadable(cause)) });
        }
        if start.elapsed() > WAIT_FOR_DISK {
            waits += 1;
            if waits == WAITS_TO_READ_AHEAD {
                let plain = inputs[index + 1..].iter().filter(|input| input.is_plain);
                plain.for_each(|input| guard::read_ahead(&input.path));
            }
        }
    }
    flush(batch);
}

/// All that `visit` makes of what is in the inputs, in their order, until `has_stopped`.
///
/// It gets a group at a time, so that it can take each step for all of them before the next step.
/// Going back and forth between the kernel and the translator empties the processor's caches.
pub fn search_all<T: Send>(
    inputs: &[Input],
    has_stopped: impl Fn() -> bool + Sync,
    visit: impl Fn(&[Sighting]) -> Vec<T> + Sync,
) -> Vec<T> {
    let bar = progress_bar(inputs);
    // A few files may be large ones, which all threads should read.
    let files = (inputs.len() / (16 * rayon::current_num_threads())).clamp(1, GROUP);
    let groups = inputs.par_chunks(files).with_max_len(1).filter(|_| !has_stopped());
    let visits = groups.flat_map_iter(|inputs| {
        let mut results = Vec::new();
        search_in_batches(inputs, |batch| {
            results.par_extend(batch.par_chunks(GROUP).flat_map_iter(&visit));
        });
        bar.inc(inputs.len() as u64);
        results
    });
    visits.collect()
}

fn progress_bar(inputs: &[Input]) -> ProgressBar {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} files, {eta} left");
    ProgressBar::new(inputs.len() as u64)
        .with_style(style.expect("the template is constant"))
        .with_finish(ProgressFinish::AndClear)
}

/// Starts the message about a file that can't be read.
pub const UNREADABLE: &str = "cannot read it";

fn unreadable(cause: io::Error) -> String {
    format!("{UNREADABLE}: {cause}")
}

/// All that `visit` makes of the inputs, in their order, with a progress bar on a terminal.
pub fn visit_all<'a, T: Send>(
    inputs: &'a [Input],
    visit: impl Fn(&'a Input) -> Vec<T> + Sync,
) -> Vec<T> {
    let bar = progress_bar(inputs);
    // Short runs keep the threads evenly loaded when one folder holds all the large shaders.
    let visits = inputs.par_iter().with_max_len(GROUP).flat_map_iter(|input| {
        let results = visit(input);
        bar.inc(1);
        results
    });
    visits.collect()
}
