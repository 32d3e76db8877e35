//! Files that are read whole, and files that appear whole or not at all.

use std::borrow::Cow;
use std::fs::{self, OpenOptions};
use std::io::{self, Read, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::error::{Error, error};
use crate::limits::FILE_BYTES;

/// Starts the name of a file that is still being written.
pub const UNFINISHED_PREFIX: &str = ".dxspv-unfinished-";

/// All of a file or stream that is read whole.
pub fn read_whole(input: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if input.take(FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 > FILE_BYTES {
        let limit = format!("it is larger than the limit of {} MiB", FILE_BYTES >> 20);
        return Err(io::Error::other(limit + "; `dxspv extract` finds the shaders in large files"));
    }
    Ok(bytes)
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
fn unfinished_file(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    // Opening it ourselves gives it the usual permissions, and keeps its name out of errors.
    let create =
        |path: &Path| OpenOptions::new().read(true).write(true).create_new(true).open(path);
    tempfile::Builder::new()
        .prefix(UNFINISHED_PREFIX)
        .make_in(folder.unwrap_or(Path::new(".")), create)
}

/// Writes a file that the user named. A plain file is replaced in one step, through any link to
/// it and with its permissions. A device or pipe is written in place, and `-` is standard output.
pub fn write_output(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_output_with(path, |output| output.write_all(bytes))
}

/// As [`write_output`], for content that `fill` writes piece by piece.
pub fn write_output_with(
    path: &Path,
    fill: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let fill_buffered = |file: &mut dyn Write| {
        let mut output = io::BufWriter::with_capacity(1 << 16, file);
        match fill(&mut output).and_then(|()| output.flush()) {
            // A reader that has seen enough, such as `head`, is no failure.
            Err(cause) if cause.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            other => other,
        }
    };
    if path == Path::new("-") {
        return fill_buffered(&mut io::stdout().lock());
    }
    let earlier = fs::metadata(path).ok();
    if earlier.as_ref().is_some_and(|metadata| !metadata.is_file()) || names_a_stream(path) {
        return fill_buffered(&mut OpenOptions::new().append(true).open(path)?);
    }
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let file = unfinished_file(&path)?;
    fill_buffered(&mut file.as_file())?;
    if let Some(metadata) = earlier {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Whether it is a name for something open, whose metadata may be a plain file's, or missing.
fn names_a_stream(path: &Path) -> bool {
    if cfg!(windows) {
        return ["nul", "con"].iter().any(|name| path.as_os_str().eq_ignore_ascii_case(name));
    }
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|it| path.starts_with(it))
}

/// A failure to read or write `path`.
pub fn io_error(path: &Path, cause: &io::Error) -> Error {
    match path.to_string_lossy() {
        name if name == "-" => error!(Io, "standard output: {cause}"),
        name => error!(Io, "{}: {cause}", printable(&name)),
    }
}
