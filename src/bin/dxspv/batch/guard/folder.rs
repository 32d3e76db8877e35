//! An output folder. It may hold the user's files too, so only the command's own are replaced.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind::AlreadyExists, ErrorKind::NotFound, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::identity::{FileId, folder_of, place_of};
use super::ledger::{IsReserved, ledger};
use super::{Format, Output, io_error, read_back, unfinished};
use crate::batch::error::{Result, bail};
use crate::batch::printable::name_of;
use crate::batch::subject::set_subject;

pub const LOCK: &str = ".dxspv-lock";

/// Whether a file is one that runs leave beside their outputs, and so no input of a later run.
pub fn is_bookkeeping(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name == LOCK || unfinished::is_unfinished(name))
}

/// The right to write and remove files in a folder.
pub struct Folder {
    path: PathBuf,
    /// `None` if it didn't exist when it was claimed.
    id: Option<FileId>,
    /// Until [`place_by_linking`] turns out not to work here.
    can_link: AtomicBool,
    /// The system lets go of it however the process ends.
    lock: OnceLock<File>,
}

impl Folder {
    /// Touches nothing. No file that the user names may take a path below it that `is_reserved`.
    pub fn claim(path: &Path, is_reserved: IsReserved) -> Result<Self> {
        if path == Path::new("-") {
            bail!(Io, "the output is a folder, so it can't be standard output");
        }
        let folder = Self {
            path: path.to_owned(),
            id: FileId::of(path),
            can_link: AtomicBool::new(true),
            lock: OnceLock::new(),
        };
        require_room_for_folder(path)?;
        ledger().add_folder(place_of(path), name_of(path), is_reserved)?;
        Ok(folder)
    }

    /// As the user wrote it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether `path` is a name of it.
    pub fn is(&self, path: &Path) -> bool {
        self.id.is_some() && FileId::of(path) == self.id
    }

    /// Whether `file` lies in it, and not in a folder below.
    pub fn holds(&self, file: &Path) -> bool {
        self.is(folder_of(file))
    }

    /// Refuses a file where a folder of this name will be needed.
    pub fn claim_subfolder(&self, name: &str) -> Result<()> {
        require_room_for_folder(&self.path.join(name))
    }

    /// For a file whose name the command chooses.
    pub fn claim_file(&self, name: &str, format: &'static Format) -> Result<Output> {
        Output::new(&self.path.join(name), Some(format), 0)
    }

    /// Makes the folder if need be, and removes what killed runs left in it.
    pub fn make(&self) -> Result<()> {
        fs::create_dir_all(&self.path).map_err(|cause| io_error(&self.path, &cause))?;
        unfinished::sweep(&self.path, usize::MAX);
        Ok(())
    }

    /// If a run has worked here before, waits until none does, and keeps the next ones waiting.
    /// That touches nothing. Says whether it was so.
    pub fn join_queue(&self) -> Result<bool> {
        let is_used = self.path.join(LOCK).is_file();
        if is_used { self.take_turn().map(|()| true) } else { Ok(false) }
    }

    /// As [`Self::make`], and waits until no other run works in the folder.
    pub fn acquire(&self) -> Result<()> {
        self.make()?;
        self.take_turn()
    }

    fn take_turn(&self) -> Result<()> {
        if self.lock.get().is_some() {
            return Ok(());
        }
        let failed = |cause| io_error(&self.path, &cause);
        let lock = File::options().create(true).append(true).open(self.path.join(LOCK));
        let lock = lock.map_err(failed)?;
        set_subject(name_of(&self.path));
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
        self.lock.get_or_init(|| lock);
        Ok(())
    }

    /// Writes a file below the folder, making the folders between. Its name holds a hash, so any
    /// file with that name is an earlier version of it.
    pub fn store(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        let failed = |cause| io_error(&path, &cause);
        let mut linked = self.link(&path, bytes);
        if linked.as_ref().is_err_and(|cause| cause.kind() == NotFound) {
            fs::create_dir_all(folder_of(&path)).map_err(failed)?;
            linked = self.link(&path, bytes);
        }
        if linked.is_ok() {
            return Ok(());
        }
        // If the disk is at fault, renaming fails too, and says why.
        let id = FileId::of(&path);
        ledger().spare_input(id, &name_of(&path))?;
        place_by_renaming(&path, bytes).map_err(failed)
    }

    fn link(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        if !self.can_link.load(Ordering::Relaxed) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        place_by_linking(path, bytes).inspect_err(|cause| {
            if !matches!(cause.kind(), NotFound | AlreadyExists) {
                self.can_link.store(false, Ordering::Relaxed);
            }
        })
    }

    /// As [`Self::store`], but leaves a file that already has this content.
    pub fn store_if_different(&self, name: &str, bytes: &[u8]) -> Result<()> {
        let is_there = read_back(&self.path.join(name)).is_ok_and(|present| present == bytes);
        if is_there { Ok(()) } else { self.store(name, bytes) }
    }

    /// As [`Self::store_if_different`], for a name that may be that of a stranger's file too.
    pub fn store_as(&self, name: &str, format: &Format, bytes: &[u8]) -> Result<()> {
        let path = self.path.join(name);
        if path.symlink_metadata().is_ok_and(|it| it.len() > 0 && !format.is_of(&path)) {
            let (name, kind) = (name_of(&path), format.name);
            bail!(Io, "{name}: this file is not {kind}, so it is not replaced by one");
        }
        self.store_if_different(name, bytes)
    }

    /// In one folder below this one, removes what killed runs left, and the files that are
    /// `unwanted` and no inputs. Returns the number of the latter. A folder that this empties goes too.
    pub fn sweep(&self, below: &str, unwanted: impl Fn(&str) -> bool) -> Result<usize> {
        let folder = self.path.join(below);
        if !folder.is_dir() {
            return Ok(0);
        }
        let (mut removed, mut has_changed) = (0, false);
        for entry in fs::read_dir(&folder).map_err(|cause| io_error(&folder, &cause))? {
            let entry = entry.map_err(|cause| io_error(&folder, &cause))?;
            has_changed |= unfinished::remove_if_abandoned(&entry);
            if !entry.file_name().to_str().is_some_and(&unwanted) {
                continue;
            }
            let path = entry.path();
            if FileId::of(&path).is_some_and(|id| ledger().is_input(id)) {
                set_subject(name_of(&path));
                log::warn!("it is not removed, because it is an input");
            } else if !path.is_dir() {
                fs::remove_file(&path).map_err(|cause| io_error(&path, &cause))?;
                (removed, has_changed) = (removed + 1, true);
            }
        }
        if has_changed && !below.is_empty() {
            // This fails, as it should, unless the folder is empty.
            let _ = fs::remove_dir(&folder);
        }
        Ok(removed)
    }
}

fn require_room_for_folder(path: &Path) -> Result<()> {
    let nearest = path.ancestors().find(|above| above.symlink_metadata().is_ok());
    if let Some(obstacle) = nearest.filter(|nearest| !nearest.is_dir()) {
        bail!(Io, "{}: the output needs a folder here, and this is none", name_of(obstacle));
    }
    Ok(())
}

fn place_by_renaming(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let file = match unfinished::create_in(folder_of(path)) {
        Err(cause) if cause.kind() == NotFound => {
            fs::create_dir_all(folder_of(path))?;
            unfinished::create_in(folder_of(path))
        }
        other => other,
    }?;
    file.as_file().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Writes a file that has no name, and then gives it one. That changes the folder once, where a
/// temporary name changes it three times. It replaces no file; `NotFound` is a missing folder.
#[cfg(target_os = "linux")]
fn place_by_linking(path: &Path, bytes: &[u8]) -> io::Result<()> {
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
            let folder = Folder::claim(root.path(), |_| false).unwrap();
            folder.can_link.store(can_link, Ordering::Relaxed);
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
