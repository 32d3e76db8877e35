//! Reads the inputs and writes the outputs of a command. `-` is standard input or output.

use std::fs::File;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use dxspv::Error;
use dxspv::unstable::{batch, decode_text};

use crate::failure::{Failure, Outcome, name_of};

/// All of a file. Until the next file is read, warnings name this one.
pub fn read(path: &Path) -> Outcome<Vec<u8>> {
    batch::set_subject(name_of(path));
    let bytes = if path == Path::new("-") {
        static IS_USED: AtomicBool = AtomicBool::new(false);
        if IS_USED.swap(true, Ordering::Relaxed) {
            return Err(Failure::Usage("only one input can be `-`".into()));
        }
        batch::read_whole(std::io::stdin().lock())
    } else {
        File::open(path).and_then(batch::read_whole)
    };
    bytes.map_err(|error| Failure::about(path, format_args!("cannot read it: {error}")))
}

/// What `parse` makes of all of a file.
pub fn parse<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, Error>) -> Outcome<T> {
    parse(&read(path)?).map_err(|error| Failure::in_file(path, &error))
}

/// Whether it is text. If not, the library's reader of containers says what else it is.
pub fn is_text(bytes: &[u8]) -> bool {
    !bytes.starts_with(b"DXBC") && !decode_text(bytes).trim_end_matches(['\0', '\n']).contains('\0')
}

/// Replaces a file in one step, so that a failure keeps the earlier one.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Outcome {
    batch::write_output(path, bytes.as_ref()).map_err(|error| match path == Path::new("-") {
        true => Failure::new(format_args!("cannot write to standard output: {error}")),
        false => Failure::about(path, format_args!("cannot write it: {error}")),
    })
}

/// Writes to standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Outcome {
    write(Path::new("-"), bytes)
}
