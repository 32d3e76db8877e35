//! Text as people save it, and files that appear whole or not at all.

use std::borrow::Cow;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, error};

/// Starts the name of a file that is still being written.
pub const UNFINISHED_PREFIX: &str = ".dxspv-unfinished-";

/// Decodes UTF-8 or UTF-16, with or without a byte order mark. Bytes of other encodings, which
/// can only stand in comments and names, become U+FFFD.
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<_> = bytes.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xef, 0xbb, 0xbf, rest @ ..] => String::from_utf8_lossy(rest),
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [1..=0x7f, 0, 1..=0x7f, 0, ..] => utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7f, 0, 1..=0x7f, ..] => utf16(bytes, u16::from_be_bytes),
        _ => String::from_utf8_lossy(bytes),
    }
}

/// Escapes the control characters in a name, so that it stays on its line and out of the
/// terminal's settings.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(char::is_control) {
        return text.into();
    }
    let escape = |letter: char| match letter.is_control() {
        true => letter.escape_default().to_string(),
        false => letter.to_string(),
    };
    text.chars().map(escape).collect::<String>().into()
}

/// A new file in the folder of `path`, to be renamed to it. Dropping it removes it.
pub fn unfinished_file(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Opening it ourselves gives it the usual permissions, and keeps its name out of errors.
    let create =
        |path: &Path| OpenOptions::new().read(true).write(true).create_new(true).open(path);
    tempfile::Builder::new()
        .prefix(UNFINISHED_PREFIX)
        .make_in(folder.unwrap_or(Path::new(".")), create)
}

/// Writes a file that the user named. A plain file is replaced in one step, through any link to
/// it and with its permissions. A device or pipe is written in place.
pub fn write_output(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_output_with(path, |output| output.write_all(bytes))
}

/// As [`write_output`], for content that `fill` writes piece by piece.
pub fn write_output_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill_buffered = |file: &fs::File| {
        let mut output = io::BufWriter::with_capacity(1 << 16, file);
        fill(&mut output).and_then(|()| output.flush())
    };
    let earlier = fs::metadata(path).ok();
    let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"];
    if earlier.as_ref().is_some_and(|metadata| !metadata.is_file())
        || descriptors.iter().any(|prefix| path.starts_with(prefix))
    {
        return fill_buffered(&OpenOptions::new().append(true).open(path)?);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let file = unfinished_file(&path)?;
    fill_buffered(file.as_file())?;
    if let Some(metadata) = earlier {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// A failure to read or write `path`.
pub fn io_error(path: &Path, cause: &io::Error) -> Error {
    error!(Io, "{}: {cause}", printable(&path.to_string_lossy()))
}
