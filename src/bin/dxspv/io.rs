//! Reads the inputs and writes the outputs of a command. `-` is standard input or output.

use std::cell::RefCell;
use std::path::Path;

use dxspv::Error;
use dxspv::unstable::decode_text;

use crate::batch;
use crate::batch::guard::{self, Output};
use crate::failure::{Failure, Outcome, name_of};

/// All of a file. Until the next file is read, warnings name this one.
pub fn read(path: &Path) -> Outcome<Vec<u8>> {
    batch::set_subject(name_of(path));
    if path == Path::new("-") && guard::standard_input_is_taken() {
        return Err(Failure::Usage("only one input can be `-`".into()));
    }
    TAPE.with_borrow_mut(|tape| match tape {
        Tape::Off => guard::read(path).map_err(Failure::new),
        Tape::Recording(files) => {
            guard::read(path).map_err(Failure::new).inspect(|bytes| files.push(bytes.clone()))
        }
        Tape::Replaying(files) => files.next().ok_or(Failure::Reported),
    })
}

/// Lets a worker process read what its parent has read, which may have come from a pipe.
enum Tape {
    Off,
    Recording(Vec<Vec<u8>>),
    Replaying(std::vec::IntoIter<Vec<u8>>),
}

thread_local!(static TAPE: RefCell<Tape> = const { RefCell::new(Tape::Off) });

/// What `work` gives, and each file that it reads.
pub fn record<T>(work: impl FnOnce() -> T) -> (T, Vec<Vec<u8>>) {
    TAPE.set(Tape::Recording(Vec::new()));
    match (work(), TAPE.replace(Tape::Off)) {
        (result, Tape::Recording(files)) => (result, files),
        (result, _) => (result, Vec::new()),
    }
}

/// From now on, reading gives these in turn.
pub fn replay(files: Vec<Vec<u8>>) {
    TAPE.set(Tape::Replaying(files.into_iter()));
}

/// What `parse` makes of all of a file.
pub fn parse<T>(path: &Path, parse: impl FnOnce(&[u8]) -> Result<T, Error>) -> Outcome<T> {
    parse(&read(path)?).map_err(|error| Failure::in_file(path, &error))
}

/// Whether it is text. If not, the library's reader of containers says what else it is.
pub fn is_text(bytes: &[u8]) -> bool {
    !bytes.starts_with(b"DXBC") && !decode_text(bytes).trim_end_matches(['\0', '\n']).contains('\0')
}

/// A file that the command will write.
pub struct OutputFile(Output);

impl OutputFile {
    /// Touches nothing. From now on, reading the file is refused.
    pub fn claim(path: &Path) -> Outcome<Self> {
        Output::claim(path).map(Self).map_err(Failure::new)
    }

    pub fn standard_output() -> Outcome<Self> {
        Self::claim(Path::new("-"))
    }

    /// Replaces a file in one step, so that a failure keeps the earlier one, or adds to a stream.
    pub fn write(&self, bytes: impl AsRef<[u8]>) -> Outcome {
        self.0.write(bytes).map_err(Failure::new)
    }
}

/// Writes all that a command has for standard output.
pub fn print(bytes: impl AsRef<[u8]>) -> Outcome {
    OutputFile::standard_output()?.write(bytes)
}
