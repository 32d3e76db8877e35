//! An output folder: one run at a time works in it, and its files appear whole or not at all.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind::AlreadyExists, ErrorKind::NotFound};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::files::{UNFINISHED_PREFIX, io_error, printable};
use super::subject::set_subject;
use crate::error::{Result, bail};

const LOCK: &str = ".dxspv-lock";
/// The table of where extracted containers came from.
pub const INDEX: &str = "sources.tsv";

/// Whether a file is one that runs leave beside their outputs, and so no input of a later run.
pub fn is_bookkeeping(path: &Path) -> bool {
    let name = file_name(path);
    name == LOCK
        || name.starts_with(UNFINISHED_PREFIX)
        || name == INDEX && path.with_file_name(LOCK).exists()
}

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(OsStr::to_str).unwrap_or_default()
}

pub struct Folder {
    pub path: PathBuf,
    canonical: PathBuf,
    unfinished_prefix: String,
    /// Until [`place_by_linking`] turns out not to work here.
    can_link: AtomicBool,
    /// The system lets go of it however the process ends.
    _lock: File,
}

impl Folder {
    /// Makes the folder if need be, and waits until no other run has it.
    pub fn acquire(path: &Path) -> Result<Self> {
        if path == Path::new("-") {
            bail!(Io, "the output is a folder, so it can't be standard output");
        }
        let failed = |cause| io_error(path, &cause);
        fs::create_dir_all(path).map_err(failed)?;
        let lock =
            File::options().create(true).append(true).open(path.join(LOCK)).map_err(failed)?;
        set_subject(printable(&path.to_string_lossy()).into_owned());
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                log::warn!("waiting for another run in this folder");
                lock.lock().map_err(failed)?;
            }
            Err(TryLockError::Error(cause)) => {
                log::warn!("cannot lock it ({cause}); start no other run in it meanwhile");
            }
        }
        let canonical = path.canonicalize().map_err(failed)?;
        let unfinished_prefix = format!("{UNFINISHED_PREFIX}{}-", std::process::id());
        let can_link = AtomicBool::new(true);
        Ok(Self { path: path.to_owned(), canonical, unfinished_prefix, can_link, _lock: lock })
    }

    /// Whether an input is this folder, or something in it that `is_output`.
    pub fn owns(&self, input: &Path, is_folder: bool, is_output: fn(&str) -> bool) -> bool {
        let is_this = |path: &Path| path.canonicalize().is_ok_and(|path| path == self.canonical);
        is_folder && is_this(input)
            || is_output(file_name(input)) && input.parent().is_some_and(is_this)
    }

    /// Writes a file below the folder, making the folders between.
    pub fn store(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        let stored = match self.place(&path, bytes) {
            Err(cause) if cause.kind() == NotFound => {
                fs::create_dir_all(path.parent().unwrap_or(&self.path))
                    .and_then(|()| self.place(&path, bytes))
            }
            other => other,
        };
        stored.map_err(|cause| io_error(&path, &cause))
    }

    fn place(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if self.can_link.load(Ordering::Relaxed) {
            match place_by_linking(path, bytes) {
                Ok(()) => return Ok(()),
                Err(cause) if matches!(cause.kind(), NotFound | AlreadyExists) => {}
                // If the disk is at fault, renaming fails too, and says why.
                Err(_) => self.can_link.store(false, Ordering::Relaxed),
            }
        }
        self.place_by_renaming(path, bytes)
    }

    fn place_by_renaming(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        static STORED: AtomicUsize = AtomicUsize::new(0);
        // This runs for every shader, and `tempfile` would look up the working directory each time.
        let number = STORED.fetch_add(1, Ordering::Relaxed);
        let unfinished = path.with_file_name(format!("{}{number}", self.unfinished_prefix));
        let placed = fs::write(&unfinished, bytes).and_then(|()| fs::rename(&unfinished, path));
        placed.inspect_err(|_| drop(fs::remove_file(&unfinished)))
    }

    /// As [`Self::store`], but leaves a file that already has this content. Says whether it wrote.
    pub fn store_if_different(&self, name: &str, bytes: &[u8]) -> Result<bool> {
        if fs::read(self.path.join(name)).is_ok_and(|present| present == bytes) {
            return Ok(false);
        }
        self.store(name, bytes).map(|()| true)
    }

    /// In one folder below this one, removes what killed runs left, and the files that are
    /// `unwanted`. Returns the number of the latter.
    pub fn sweep(&self, below: &str, unwanted: impl Fn(&str) -> bool) -> Result<usize> {
        let folder = self.path.join(below);
        let entries = match fs::read_dir(&folder) {
            Err(cause) if cause.kind() == NotFound => return Ok(0),
            other => other.map_err(|cause| io_error(&folder, &cause))?,
        };
        let mut removed = 0;
        for entry in entries {
            let entry = entry.map_err(|cause| io_error(&folder, &cause))?;
            let Ok(name) = entry.file_name().into_string() else { continue };
            let is_unwanted = unwanted(&name);
            if is_unwanted || name.starts_with(UNFINISHED_PREFIX) {
                fs::remove_file(entry.path()).map_err(|cause| io_error(&entry.path(), &cause))?;
                removed += usize::from(is_unwanted);
            }
        }
        Ok(removed)
    }
}

/// Writes a file that has no name, and then gives it one. That changes the folder once, where a
/// temporary name changes it three times. It replaces no file; `NotFound` is a missing folder.
#[cfg(target_os = "linux")]
fn place_by_linking(path: &Path, bytes: &[u8]) -> io::Result<()> {
    use std::io::Write;
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags, linkat, open};
    use rustix::io::Errno;

    let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
    let mut file = File::from(open(path.parent().unwrap_or(path), flags, Mode::from(0o666))?);
    file.write_all(bytes)?;
    let linked = match linkat(&file, c"", CWD, path, AtFlags::EMPTY_PATH) {
        // Before Linux 6.10, only root may link a descriptor.
        Err(Errno::NOENT) => {
            let alias = format!("/proc/self/fd/{}", file.as_raw_fd());
            linkat(CWD, alias, CWD, path, AtFlags::SYMLINK_FOLLOW)
        }
        other => other,
    };
    linked.map_err(|cause| match cause {
        Errno::NOENT => io::ErrorKind::Unsupported.into(),
        _ => cause.into(),
    })
}

#[cfg(not(target_os = "linux"))]
fn place_by_linking(_: &Path, _: &[u8]) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linking_and_renaming_both_make_and_replace_files() {
        let permissions = [true, false].map(|can_link| {
            let root = tempfile::tempdir().unwrap();
            let folder =
                Folder { can_link: can_link.into(), ..Folder::acquire(root.path()).unwrap() };
            let path = root.path().join("a/b/c");
            folder.store("a/b/c", b"the first").unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"the first");
            let permissions = fs::metadata(&path).unwrap().permissions();
            folder.store("a/b/c", b"second").unwrap();
            assert_eq!(fs::read(&path).unwrap(), b"second");
            assert!(folder.store("a/b", b"a folder is in the way").is_err());
            for below in ["a", "a/b"] {
                assert_eq!(fs::read_dir(root.path().join(below)).unwrap().count(), 1);
            }
            permissions
        });
        assert_eq!(permissions[0], permissions[1]);
    }
}
