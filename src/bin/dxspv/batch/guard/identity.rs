//! Tells whether two names lead to one file, or will once it is made.

use std::fs;
use std::path::{Component, Path, PathBuf};

/// As many links as Linux follows in one path.
const LINKS: usize = 40;

/// The same for all names of a file or folder, hard links included: its device, and its number there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FileId(u64, u64);

#[cfg(unix)]
impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(Self::from_metadata)
    }

    /// Of the plain file that it is redirected from.
    pub fn of_standard_input() -> Option<Self> {
        open_metadata(std::io::stdin()).filter(fs::Metadata::is_file).map(Self::from_metadata)
    }

    /// With its size. A terminal or `/dev/null` has none, as any number of outputs can share it.
    pub fn of_standard_output() -> Option<(Self, u64)> {
        open_metadata(std::io::stdout()).and_then(Self::unless_device)
    }

    /// The same for any name.
    pub fn of_stream(path: &Path) -> Option<(Self, u64)> {
        fs::metadata(path).ok().and_then(Self::unless_device)
    }

    fn unless_device(metadata: fs::Metadata) -> Option<(Self, u64)> {
        use std::os::unix::fs::FileTypeExt;
        let size = metadata.len();
        (!metadata.file_type().is_char_device()).then(|| (Self::from_metadata(metadata), size))
    }

    fn from_metadata(metadata: fs::Metadata) -> Self {
        use std::os::unix::fs::MetadataExt;
        Self(metadata.dev(), metadata.ino())
    }
}

#[cfg(unix)]
fn open_metadata(stream: impl std::os::fd::AsFd) -> Option<fs::Metadata> {
    fs::File::from(stream.as_fd().try_clone_to_owned().ok()?).metadata().ok()
}

#[cfg(windows)]
impl FileId {
    pub fn of(path: &Path) -> Option<Self> {
        Some(Self::of_handle(winapi_util::Handle::from_path_any(path).ok()?)?.0)
    }

    pub fn of_standard_input() -> Option<Self> {
        Some(Self::of_handle(winapi_util::HandleRef::stdin())?.0)
    }

    pub fn of_standard_output() -> Option<(Self, u64)> {
        Self::of_handle(winapi_util::HandleRef::stdout())
    }

    pub fn of_stream(_: &Path) -> Option<(Self, u64)> {
        None
    }

    fn of_handle(handle: impl winapi_util::AsHandleRef) -> Option<(Self, u64)> {
        let handle = handle.as_handle_ref();
        winapi_util::file::typ(&handle).ok().filter(|kind| kind.is_disk())?;
        let file = winapi_util::file::information(&handle).ok()?;
        Some((Self(file.volume_serial_number(), file.file_index()), file.file_size()))
    }
}

/// The absolute path, with no link, `.` or `..` in it. It need not exist.
pub fn place_of(path: &Path) -> PathBuf {
    fn follow(place: &mut PathBuf, path: &Path, links_left: &mut usize) {
        for part in path.components().filter(|&part| part != Component::CurDir) {
            if part == Component::ParentDir {
                place.pop();
                continue;
            }
            place.push(part);
            if let Some(target) = fs::read_link(&place).ok().filter(|_| *links_left > 0) {
                *links_left -= 1;
                place.pop();
                follow(place, &target, links_left);
            }
        }
    }
    let mut place = std::env::current_dir().unwrap_or_default();
    follow(&mut place, path, &mut { LINKS });
    place
}

/// What a link leads to, whether or not that exists. Any other path stays as it is.
pub fn behind_links(path: &Path) -> std::io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..LINKS {
        let Ok(target) = fs::read_link(&path) else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(std::io::Error::other("it is a link that loops"))
}

/// The folder that a file is in.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
