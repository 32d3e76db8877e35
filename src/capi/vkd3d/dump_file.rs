//! Writes a dumped file, and never over one that the user has edited.

#![allow(clippy::disallowed_methods, reason = "the drop-in is built without the command's guard")]

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

/// `edited` is the folder whose files stand in for shaders. Without `may_replace`, a file with
/// other content stays, unless it is only cut off.
pub fn write(
    path: &Path,
    content: &[u8],
    may_replace: bool,
    edited: Option<&Path>,
) -> io::Result<()> {
    // Threads often compile the same shader at once.
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { return Ok(()) };
    fs::create_dir_all(folder)?;
    let is_same =
        |a: &Path, b: &Path| a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b));
    if edited.is_some_and(|edited| is_same(edited, folder) || is_same(&edited.join(name), path)) {
        return Err(io::Error::other("shaders aren't dumped to the folder that is read"));
    }
    match fs::read(path) {
        Ok(present) if present == content => return Ok(()),
        // Writing in place would also change the file's other names, if it is a link.
        Ok(present) if may_replace || content.starts_with(&present) => fs::remove_file(path)?,
        Ok(_) => return Err(io::Error::other("it has other content, which may be an edit")),
        Err(_) => {}
    }
    match File::create_new(path) {
        // Another process is dumping it.
        Err(cause) if cause.kind() == ErrorKind::AlreadyExists && path.is_file() => Ok(()),
        file => file?.write_all(content),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_stays_and_a_cut_off_file_is_completed() {
        let root = tempfile::tempdir().unwrap();
        let path = root.path().join("dump/a.asm");
        write(&path, b"mov", false, None).unwrap();
        write(&path, b"mov r0", false, None).unwrap();
        write(&path, b"add r0", false, None).unwrap_err();
        assert_eq!(fs::read(&path).unwrap(), b"mov r0");
        write(&path, b"add r0", true, None).unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"add r0");
    }

    #[test]
    #[cfg(unix)]
    fn what_is_read_is_spared_under_any_name() {
        let root = tempfile::tempdir().unwrap();
        let [dump, hard, soft] = ["dump", "hard", "soft"].map(|name| root.path().join(name));
        let path = dump.join("a.spv");
        write(&path, b"new", true, Some(&dump.join("../dump"))).unwrap_err();
        assert!(!path.exists());

        fs::write(&path, "edited").unwrap();
        [&hard, &soft].iter().for_each(|folder| fs::create_dir(folder).unwrap());
        fs::hard_link(&path, hard.join("a.spv")).unwrap();
        std::os::unix::fs::symlink(&path, soft.join("a.spv")).unwrap();
        write(&path, b"new", true, Some(&soft)).unwrap_err();
        assert_eq!(fs::read(soft.join("a.spv")).unwrap(), b"edited");
        write(&path, b"new", true, Some(&hard)).unwrap();
        assert_eq!(fs::read(hard.join("a.spv")).unwrap(), b"edited");
    }
}
