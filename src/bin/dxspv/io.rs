//! Reads the inputs and writes the outputs of a command. `-` is standard input or output.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use dxspv::unstable::{batch, looks_like_listing};

use crate::failure::{Failure, Outcome, name_of};

/// Containers state their size in 32 bits, and no shader comes near this. It stops `/dev/zero`.
const INPUT_BYTES: u64 = 1 << 28;

/// All of a file. Until the next file is read, warnings name this one.
pub fn read(path: &Path) -> Outcome<Vec<u8>> {
    batch::set_subject(name_of(path));
    let failed = |error| Failure::about(path, format_args!("cannot read it: {error}"));
    let input: Box<dyn Read> = if path == Path::new("-") {
        static IS_USED: AtomicBool = AtomicBool::new(false);
        if IS_USED.swap(true, Ordering::Relaxed) {
            return Err(Failure::Usage("only one input can be `-`".into()));
        }
        Box::new(io::stdin().lock())
    } else {
        Box::new(std::fs::File::open(path).map_err(failed)?)
    };
    let mut bytes = Vec::new();
    input.take(INPUT_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    if bytes.len() as u64 > INPUT_BYTES {
        let advice = "it is larger than 256 MiB; `dxspv extract` finds the shaders in large files";
        return Err(Failure::about(path, advice));
    }
    Ok(bytes)
}

/// A text file in UTF-8 or UTF-16, with or without a byte order mark.
pub fn read_text(path: &Path) -> Outcome<String> {
    Ok(batch::decode_text(&read(path)?).into_owned())
}

/// The container in a file, or the one that its listing assembles to.
pub fn read_shader(path: &Path) -> Outcome<Vec<u8>> {
    let bytes = read(path)?;
    if bytes.starts_with(b"DXBC") {
        return Ok(bytes);
    }
    let text = batch::decode_text(&bytes);
    let is_text = !text.trim_end_matches(['\0', '\r', '\n']).contains('\0');
    let is_named_so = path.extension().is_some_and(|found| found.eq_ignore_ascii_case("asm"));
    if is_text && (is_named_so || looks_like_listing(&text)) {
        return dxspv::assemble(&text).map_err(|error| Failure::in_file(path, &error));
    }
    // The library says what else it is.
    Ok(bytes)
}

/// Replaces a file in one step, so that a failure keeps the earlier one.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Outcome {
    if path == Path::new("-") {
        return print(bytes);
    }
    unless_closed(batch::write_output(path, bytes.as_ref()))
        .map_err(|error| Failure::about(path, format_args!("cannot write it: {error}")))
}

/// Writes to standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Outcome {
    let mut output = io::stdout().lock();
    unless_closed(output.write_all(bytes.as_ref()).and_then(|()| output.flush()))
        .map_err(|error| Failure::new(format_args!("cannot write to standard output: {error}")))
}

/// A reader that has seen enough, such as `head`, is no failure.
fn unless_closed(result: io::Result<()>) -> io::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other,
    }
}
