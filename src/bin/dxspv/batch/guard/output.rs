//! One file that a command will write. It appears whole or not at all.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use dxspv::Error;
use dxspv::unstable::MAGIC;

use super::identity::{FileId, behind_links, folder_of, place_of};
use super::ledger::{Effect, ledger};
use super::{read_start, unfinished};
use crate::batch::error::{Result, bail, error};
use crate::batch::printable::name_of;

/// How many neighbours of its one output a command looks at for what a killed run left. Without a
/// bound, a shell loop that fills a folder would take quadratic time.
const NEIGHBOURS_SWEPT: usize = 1000;

/// A kind of output that can be told from other files.
pub struct Format {
    /// As "a pack".
    pub name: &'static str,
    /// Whether these are the first bytes of such a file.
    pub starts: fn(&[u8]) -> bool,
    /// Whether it may also replace a file of another kind, other than a shader.
    pub replaces_others: bool,
}

impl Format {
    /// Whether the file is of this format.
    pub fn is_of(&self, path: &Path) -> bool {
        read_start(path).is_ok_and(|start| (self.starts)(&start))
    }
}

/// The right to write one file. A plain file is replaced in one step, through any link to it and
/// with its permissions. A device or pipe is written in place, and `-` is standard output.
pub struct Output {
    name: String,
    target: Target,
}

enum Target {
    StandardOutput,
    Stream(PathBuf),
    File(PlainFile),
}

struct PlainFile {
    path: PathBuf,
    format: Option<&'static Format>,
    neighbours_swept: usize,
    /// The file that the ledger has for it.
    recorded: Mutex<Option<FileId>>,
}

impl Output {
    /// For the one output of a command, which replaces any file but an input.
    pub fn claim(path: &Path) -> Result<Self> {
        Self::claim_named(path, None, NEIGHBOURS_SWEPT)
    }

    /// For a command that searches folders. If it finds an earlier version of this output there,
    /// it passes over that, so this goes before the search.
    pub fn claim_as(path: &Path, format: &'static Format) -> Result<Self> {
        Self::claim_named(path, Some(format), usize::MAX)
    }

    fn claim_named(path: &Path, format: Option<&'static Format>, swept: usize) -> Result<Self> {
        let output = Self::new(path, format, swept)?;
        if let Target::File(file) = &output.target {
            let (place, folder) = (place_of(path), folder_of(&file.path));
            ledger().spare_folders(&place, &output.name)?;
            if !folder.is_dir() && ledger().folder_that_needs(&place_of(folder)).is_none() {
                bail!(
                    Io,
                    "{}: cannot write it: there is no folder {}",
                    output.name,
                    name_of(folder)
                );
            }
        }
        Ok(output)
    }

    pub(super) fn new(path: &Path, format: Option<&'static Format>, swept: usize) -> Result<Self> {
        if path == Path::new("-") {
            let id = FileId::of_standard_output();
            return Self { name: "standard output".into(), target: Target::StandardOutput }
                .stream(id);
        }
        let name = name_of(path);
        if path.is_dir() || path.file_name().is_none() {
            bail!(Io, "{name}: cannot write it: the output is a file, and this is no name of one");
        }
        if names_a_stream(path) || fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            let id = FileId::of_stream(path);
            return Self { name, target: Target::Stream(path.to_owned()) }.stream(id);
        }
        let path = behind_links(path).map_err(|cause| unwritable(&name, &cause))?;
        let file = PlainFile { path, format, neighbours_swept: swept, recorded: Mutex::new(None) };
        ledger().add_place(place_of(&file.path), &name)?;
        file.inspect(&name)?;
        Ok(Self { name, target: Target::File(file) })
    }

    fn stream(self, file: Option<(FileId, u64)>) -> Result<Self> {
        if let Some((id, size)) = file {
            let effect = if size == 0 { Effect::Fills } else { Effect::Appends };
            ledger().add_file(id, &self.name, effect)?;
        }
        Ok(self)
    }

    /// The plain file that it replaces or makes.
    pub fn file(&self) -> Option<&Path> {
        if let Target::File(file) = &self.target { Some(&file.path) } else { None }
    }

    /// Replaces a plain file's content, or adds to a stream.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.write_with(|output| output.write_all(bytes.as_ref()))
    }

    /// As [`Self::write`], for content that `fill` writes piece by piece.
    pub fn write_with(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let fill_buffered = |file: &mut dyn Write| {
            let mut output = io::BufWriter::with_capacity(1 << 16, file);
            match fill(&mut output).and_then(|()| output.flush()) {
                // A reader that has seen enough, such as `head`, is no failure.
                Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                other => other,
            }
        };
        let failed = |cause| unwritable(&self.name, &cause);
        match &self.target {
            Target::StandardOutput => fill_buffered(&mut io::stdout().lock())
                .map_err(|cause| error!(Io, "cannot write to standard output: {cause}")),
            Target::Stream(path) => (OpenOptions::new().append(true).open(path))
                .and_then(|mut stream| fill_buffered(&mut stream))
                .map_err(failed),
            Target::File(file) => {
                // Things may have changed since the claim. Where case doesn't count in names, the
                // file may even be an output that this run has made meanwhile.
                file.inspect(&self.name)?;
                file.replace(fill_buffered).map_err(failed)?;
                file.record(FileId::of(&file.path), &self.name, Effect::Replaces)
            }
        }
    }
}

impl PlainFile {
    /// Refuses to replace what is there now, or records it.
    fn inspect(&self, name: &str) -> Result<()> {
        let id = FileId::of(&self.path);
        ledger().spare_input(id, name)?;
        let mut effect = Effect::Replaces;
        if let Some(format) = self.format.filter(|_| id.is_some()) {
            let start = read_start(&self.path).map_err(|cause| unwritable(name, &cause))?;
            if start.is_empty() || (format.starts)(&start) {
                effect = Effect::Renews;
            } else if !format.replaces_others || start.starts_with(MAGIC) {
                bail!(Io, "{name}: this file is not {}, so it is not replaced by one", format.name);
            }
        }
        self.record(id, name, effect)
    }

    fn record(&self, id: Option<FileId>, name: &str, effect: Effect) -> Result<()> {
        let (mut ledger, mut recorded) = (ledger(), self.recorded.lock().unwrap());
        recorded.take().inspect(|&earlier| ledger.forget_file(earlier));
        id.map_or(Ok(()), |id| ledger.add_file(id, name, effect))?;
        *recorded = id;
        Ok(())
    }

    fn replace(&self, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
        unfinished::sweep(folder_of(&self.path), self.neighbours_swept);
        let file = unfinished::create_in(folder_of(&self.path))?;
        fill(&mut file.as_file())?;
        if let Ok(earlier) = fs::metadata(&self.path) {
            file.as_file().set_permissions(earlier.permissions())?;
        }
        file.persist(&self.path).map(drop).map_err(|failure| failure.error)
    }
}

/// Whether it is a name for something open, whose metadata may be a plain file's, or missing.
fn names_a_stream(path: &Path) -> bool {
    if cfg!(windows) {
        return ["nul", "con"].iter().any(|name| path.as_os_str().eq_ignore_ascii_case(name));
    }
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it))
}

fn unwritable(name: &str, cause: &io::Error) -> Error {
    error!(Io, "{name}: cannot write it: {cause}")
}
