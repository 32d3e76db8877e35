//! What the `dxspv` command, the tests and the tools need beyond the library's interface.
//! It is not covered by the stability promise.

use std::fmt::Display;

#[cfg(feature = "capi")]
pub use crate::capi::vkd3d::{abi as vkd3d_abi, client::Client as Vkd3dClient};
pub use crate::container::{Container, checksum, write as write_container};
pub use crate::dxbc::LIBRARY_PROGRAM_TYPE;
#[cfg(feature = "json")]
pub use crate::json::{check_version, json_with_layouts, parse as parse_json};
pub use crate::limits::{CHUNKS, CONTAINER_BYTES, LISTING_CHARACTERS, at_most};
#[cfg(any(feature = "exec", feature = "capi"))]
pub use crate::spirv_text::{ParsedModule, spirv_text};
pub use crate::text::{
    decode_text, looks_like_listing, mask_letters, place_in_listing, starts_as_listing, vocabulary,
};
#[cfg(feature = "exec")]
pub use crate::validator::{Complaint, Validator, validate};
use crate::{Error, ErrorKind, Options, Stage, container};

/// How every container starts.
pub const MAGIC: &[u8; 4] = container::MAGIC;
/// The bytes of a container before its table of chunks.
pub const HEADER_BYTES: usize = container::HEADER_BYTES;

/// The stage that the upper half of a program's version token names.
pub fn stage_of_program_type(number: u32) -> Option<Stage> {
    Stage::from_number(number)
}

/// What [`Options::with_ignore_checksum`] set.
pub fn ignores_checksum(options: &Options) -> bool {
    options.ignore_checksum
}

/// The case format, the reference interpreter and the Vulkan runner.
#[cfg(feature = "exec")]
pub mod exec {
    pub use crate::exec::{
        Buffer, Case, Compiler, Executor, Failure, Job, Judgement, Listing, Needs, Outcome, Output,
        Prediction, Report, Resource, Run, Script, Statistics, Value, Verdict, Vulkan, compare,
        compare_with, count_written, differences, interpret, predict, target_to_png,
    };
}

/// What writing a pack or a cache takes.
#[cfg(feature = "pack")]
pub mod pack {
    pub use crate::pack::{
        Digest, MAGIC as PACK_MAGIC, PackWriter, TRANSLATOR, entries, lookup_key,
    };

    /// A reflection as caches and packs store it: JSON on one line.
    pub fn reflection_line(reflection: &crate::Reflection) -> Vec<u8> {
        reflection.to_json_line()
    }
}

/// Lets the command make errors of its own, while [`Error`] has no public constructor.
pub trait BuildError {
    /// An error with no place.
    fn new(kind: ErrorKind, message: impl Display) -> Self;
    /// Adds the offset in the container, unless a more exact one is known.
    fn at_byte(self, offset: usize) -> Self;
    /// Adds the line and column of byte `offset` in `text`.
    fn in_text(self, text: &str, offset: usize) -> Self;
}

/// Each calls the private method of the same name.
impl BuildError for Error {
    fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self::new(kind, message)
    }

    fn at_byte(self, offset: usize) -> Self {
        self.at_byte(offset)
    }

    fn in_text(self, text: &str, offset: usize) -> Self {
        self.in_text(text, offset)
    }
}
