//! An output folder: one run at a time works in it, and its files appear whole or not at all.

use std::ffi::OsStr;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::files::{UNFINISHED_PREFIX, io_error, printable};
use super::subject::set_subject;
use crate::error::{Result, bail};

const LOCK: &str = ".dxspv-lock";

pub struct Folder {
    pub path: PathBuf,
    canonical: PathBuf,
    unfinished_prefix: String,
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
        Ok(Self { path: path.to_owned(), canonical, unfinished_prefix, _lock: lock })
    }

    /// Whether an input is this folder, or its bookkeeping, or something in it that `is_output`.
    pub fn owns(&self, input: &Path, is_folder: bool, is_output: fn(&str) -> bool) -> bool {
        let is_this = |path: &Path| path.canonicalize().is_ok_and(|path| path == self.canonical);
        let name = input.file_name().and_then(OsStr::to_str).unwrap_or_default();
        let has_our_name = name == LOCK || name.starts_with(UNFINISHED_PREFIX) || is_output(name);
        is_folder && is_this(input) || has_our_name && input.parent().is_some_and(is_this)
    }

    /// Writes a file below the folder, making the folders between.
    pub fn store(&self, name: &str, bytes: &[u8]) -> Result<()> {
        static STORED: AtomicUsize = AtomicUsize::new(0);
        let path = self.path.join(name);
        // This runs for every shader, and `tempfile` would look up the working directory each time.
        let number = STORED.fetch_add(1, Ordering::Relaxed);
        let unfinished = path.with_file_name(format!("{}{number}", self.unfinished_prefix));
        let written = match fs::write(&unfinished, bytes) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {
                fs::create_dir_all(path.parent().unwrap_or(&self.path))
                    .and_then(|()| fs::write(&unfinished, bytes))
            }
            other => other,
        };
        written.and_then(|()| fs::rename(&unfinished, &path)).map_err(|cause| {
            let _ = fs::remove_file(&unfinished);
            io_error(&path, &cause)
        })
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
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(0),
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
