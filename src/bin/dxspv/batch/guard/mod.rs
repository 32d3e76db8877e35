//! The one way in which the command reads, writes and removes files. `clippy.toml` forbids the rest.
//!
//! Reading a file records it as an input, and writing takes an [`Output`] or a [`Folder`]. An input
//! and an output, or two outputs, can't be one file under any name: whichever comes second is
//! refused. Claiming an output touches nothing, so a command claims them all before it starts work.

#![allow(clippy::disallowed_methods, reason = "this is the guard")]

mod folder;
mod identity;
mod ledger;
mod output;
mod scratch;
mod unfinished;

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::Path;

use dxspv::Error;
use rayon::prelude::*;

use super::error::{Result, error};
use super::limits::FILE_BYTES;
use super::printable::name_of;
use super::scan::Seekable;
pub use folder::{Folder, LOCK, is_bookkeeping};
use identity::FileId;
use ledger::{Origin, ledger};
pub use output::{Format, Output};
pub use scratch::{scratch_file, scratch_folder};

/// All of a file that the user named. `-` is standard input.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    admit_named(path)?;
    let bytes = open_admitted(path).and_then(read_whole);
    bytes.map_err(|cause| error!(Io, "{}: cannot read it: {cause}", name_of(path)))
}

/// A file that the user named, to be read in any order. A pipe is read whole.
pub fn open(path: &Path) -> Result<Box<dyn Seekable>> {
    if !path.is_file() || path == Path::new("-") {
        return Ok(Box::new(io::Cursor::new(read(path)?)));
    }
    admit_named(path)?;
    open_admitted(path).map_err(|cause| error!(Io, "{}: cannot read it: {cause}", name_of(path)))
}

/// Whether `-` is an input already.
pub fn standard_input_is_taken() -> bool {
    ledger().standard_input_is_taken
}

/// Whether both exist, and are one file or folder.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    FileId::of(a).is_some_and(|id| FileId::of(b) == Some(id))
}

/// Records a file that the user named as an input. A pipe or a device holds nothing to lose.
pub(super) fn admit_named(path: &Path) -> Result<()> {
    let id = if path == Path::new("-") {
        if std::mem::replace(&mut ledger().standard_input_is_taken, true) {
            return Err(error!(Io, "only one input can be `-`"));
        }
        FileId::of_standard_input()
    } else {
        FileId::of(path).filter(|_| path.is_file())
    };
    id.map_or(Ok(()), |id| ledger().add_input(id, path, Origin::Named).map(drop))
}

/// Records the files that were found in folders as inputs, less the earlier versions of outputs.
pub(super) fn admit_found<T: Sync>(files: Vec<T>, path: fn(&T) -> &Path) -> Result<Vec<T>> {
    let ids: Vec<_> = files.par_iter().map(|file| FileId::of(path(file))).collect();
    let (mut ledger, mut admitted) = (ledger(), Vec::with_capacity(files.len()));
    for (file, id) in files.into_iter().zip(ids) {
        if id.map_or(Ok(true), |id| ledger.add_input(id, path(&file), Origin::Found))? {
            admitted.push(file);
        }
    }
    Ok(admitted)
}

/// Opens an input that is on record.
pub(super) fn open_admitted(path: &Path) -> io::Result<Box<dyn Seekable>> {
    Ok(if path == Path::new("-") {
        Box::new(StandardInput(io::stdin().lock()))
    } else {
        Box::new(File::open(path)?)
    })
}

/// It refuses to seek, as a pipe that is opened by its name does.
struct StandardInput(io::StdinLock<'static>);

impl Read for StandardInput {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.0.read(into)
    }
}

impl Seek for StandardInput {
    fn seek(&mut self, _: io::SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
    }
}

/// Has the disk fetch the start of an input, without waiting for it.
pub(super) fn read_ahead(_path: &Path) {
    #[cfg(target_os = "linux")]
    if let Ok(file) = File::open(_path) {
        use rustix::fs::{Advice, fadvise};
        let _ = fadvise(file, 0, std::num::NonZero::new(1 << 16), Advice::WillNeed);
    }
}

/// All of a file that an earlier run wrote. That is no input, so this run may replace it.
pub(super) fn read_back(path: &Path) -> io::Result<Vec<u8>> {
    require_plain(path).and_then(|()| fs::read(path))
}

/// Enough of a file to tell what kind it is.
fn read_start(path: &Path) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    require_plain(path).and_then(|()| File::open(path))?.take(4096).read_to_end(&mut start)?;
    Ok(start)
}

/// Opening a pipe could wait forever.
fn require_plain(path: &Path) -> io::Result<()> {
    let is_plain = fs::metadata(path)?.is_file();
    if is_plain { Ok(()) } else { Err(io::Error::other("it is no plain file")) }
}

/// All of a file or stream that is read whole.
pub(super) fn read_whole(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if input.take(FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > FILE_BYTES {
        let limit = format!("it is larger than the limit of {} MiB", FILE_BYTES >> 20);
        return Err(io::Error::other(limit + "; `dxspv extract` finds the shaders in large files"));
    }
    Ok(bytes)
}

/// A failure to read or write `path`.
pub(super) fn io_error(path: &Path, cause: &io::Error) -> Error {
    error!(Io, "{}: {cause}", name_of(path))
}
