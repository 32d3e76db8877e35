//! Files that are still being written. The writer locks its file, so one that is free was left by
//! a run that was killed.

use std::ffi::OsStr;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::Path;
use std::time::Duration;

use tempfile::NamedTempFile;

use super::identity::FileId;
use super::ledger::ledger;

const PREFIX: &str = ".dxspv-unfinished-";
/// Where the file system has no locks, a file that is this old has no writer.
const ABANDONED_AFTER: Duration = Duration::from_secs(60 * 60);

pub fn is_unfinished(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(PREFIX.as_bytes())
}

/// A new file in `folder`, to be renamed. Dropping it removes it.
pub fn create_in(folder: &Path) -> io::Result<NamedTempFile> {
    // Opening it ourselves gives it the usual permissions, and keeps its name out of errors.
    let create =
        |path: &Path| OpenOptions::new().read(true).write(true).create_new(true).open(path);
    loop {
        let file = tempfile::Builder::new().prefix(PREFIX).make_in(folder, create)?;
        // Another run may have removed it before it was locked.
        if file.as_file().lock().is_err() || file.path().try_exists()? {
            return Ok(file);
        }
    }
}

/// Removes what killed runs left among the first `entries` of a folder. What can't be removed,
/// such as another user's file, stays.
pub fn sweep(folder: &Path, entries: usize) {
    for entry in fs::read_dir(folder).into_iter().flatten().take(entries).flatten() {
        remove_if_abandoned(&entry);
    }
}

/// Says whether it removed the file.
pub fn remove_if_abandoned(entry: &fs::DirEntry) -> bool {
    if !is_unfinished(&entry.file_name()) || !entry.file_type().is_ok_and(|kind| kind.is_file()) {
        return false;
    }
    let path = entry.path();
    let Ok(file) = File::open(&path) else { return false };
    let is_abandoned = match file.try_lock_shared() {
        Ok(()) => true,
        Err(TryLockError::WouldBlock) => false,
        Err(TryLockError::Error(_)) => (file.metadata().and_then(|it| it.modified()))
            .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)),
    };
    is_abandoned
        && !FileId::of(&path).is_some_and(|id| ledger().is_input(id))
        && fs::remove_file(&path).is_ok()
}
