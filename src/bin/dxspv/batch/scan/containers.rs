//! Judges what starts with a container's magic.

use dxspv::unstable::{
    BuildError, CHUNKS, CONTAINER_BYTES, Container, HEADER_BYTES, LIBRARY_PROGRAM_TYPE, MAGIC,
    at_most, stage_of_program_type,
};
use dxspv::{ErrorKind, Stage};

use super::{Found, OutOfScope, word_at};
use crate::batch::error::{Result, error};
use crate::batch::limits::OVERLAPPING_SHADERS;

/// The header, and the first entry in the table of chunks.
pub const JUDGED_BYTES: usize = HEADER_BYTES + 4;

/// A header that is worth reading on from.
pub struct Candidate {
    pub size: u32,
    /// Whether it is sure enough to be reported if it is broken.
    is_meant: bool,
}

impl Candidate {
    pub fn of(header: &[u8], starts_stream: bool) -> Option<Self> {
        let word = |at| word_at(header, at);
        let (has_version, size) = (word(20) == Some(1), word(24).unwrap_or(0));
        let chunks = word(28).filter(|count| (1..=CHUNKS).contains(count));
        let has_table =
            chunks.is_some_and(|count| word(32) == Some(HEADER_BYTES as u32 + 4 * count));
        // Amid other data, it takes more to be sure that a broken thing was meant as a container.
        let is_meant =
            if starts_stream { has_version || has_table } else { has_version && has_table };
        (is_meant || has_version && chunks.is_some()).then_some(Self { size, is_meant })
    }

    /// How many bytes to read for it.
    pub fn length(&self, offset: u64, overlap: &mut Overlap) -> Result<usize> {
        at_most(self.size, CONTAINER_BYTES, "the container's size in bytes")
            .map_err(|error| error.at_byte(24))?;
        overlap.0.retain(|&end| end > offset);
        if overlap.0.len() >= OVERLAPPING_SHADERS {
            let limit = OVERLAPPING_SHADERS;
            return Err(error!(LimitExceeded, "the limit of overlapping shaders is {limit}"));
        }
        Ok(HEADER_BYTES.max(self.size as usize))
    }

    pub fn judge(&self, bytes: Result<&[u8]>) -> Option<Found> {
        match bytes.and_then(Container::parse) {
            Ok(container) => classify(&container),
            Err(error) => self.is_meant.then_some(Found::Damaged(error)),
        }
    }
}

/// The ends of the containers that the search is inside of.
#[derive(Default)]
pub struct Overlap(Vec<u64>);

impl Overlap {
    pub fn add(&mut self, end: u64) {
        self.0.push(end);
    }
}

/// The containers in bytes that are at hand whole, or the Direct3D 9 code that they are.
pub fn in_memory(bytes: &[u8], report: &mut dyn FnMut(u64, Found)) {
    if is_legacy(bytes) {
        report(0, Found::Foreign(OutOfScope::Legacy));
    }
    let mut overlap = Overlap::default();
    for at in memchr::memmem::find_iter(bytes, MAGIC) {
        let (rest, offset) = (&bytes[at..], at as u64);
        let Some(candidate) = Candidate::of(rest, at == 0) else { continue };
        let found = candidate.judge(candidate.length(offset, &mut overlap).map(|_| rest));
        if found.as_ref().is_some_and(|found| !matches!(found, Found::Damaged(_))) {
            overlap.add(offset + u64::from(candidate.size));
        }
        found.into_iter().for_each(|found| report(offset, found));
    }
}

pub fn is_intact(found: &Found) -> bool {
    let (Found::Shader(bytes) | Found::Other(_, bytes)) = found else { return false };
    Container::parse(bytes).and_then(|container| container.verify_checksum()).is_ok()
}

pub fn is_legacy(bytes: &[u8]) -> bool {
    bytes.get(3) == Some(&0xff)
        && Container::parse(&bytes[..4])
            .is_err_and(|error| error.kind() == ErrorKind::LegacyBytecode)
}

/// The first token of a code chunk. One that is too short for it gets no known program type.
fn version_token(code: &[u8]) -> u32 {
    word_at(code, 0).unwrap_or(u32::MAX)
}

/// `None` is a container that only wraps others, or that holds only signatures or reflection.
pub fn classify(container: &Container) -> Option<Found> {
    let bytes = || container.bytes().to_vec();
    match container.code() {
        Ok(code) if version_token(code.data) >> 16 == LIBRARY_PROGRAM_TYPE => {
            Some(Found::Other(OutOfScope::LibraryFunction, bytes()))
        }
        Ok(_) => Some(Found::Shader(bytes())),
        Err(error) if error.kind() == ErrorKind::Dxil => Some(Found::Foreign(OutOfScope::Dxil)),
        Err(_) => {
            container.chunk(b"RTS0").map(|_| Found::Other(OutOfScope::RootSignature, bytes()))
        }
    }
}

/// As `ps`.
pub fn stage_name(container: &Container) -> &'static str {
    let Ok(code) = container.code() else { return "rootsig" };
    let program_type = version_token(code.data) >> 16;
    let other = if program_type == LIBRARY_PROGRAM_TYPE { "lib" } else { "unknown" };
    stage_of_program_type(program_type).map_or(other, Stage::name)
}

/// As `ps_5_0`. It is made of numbers alone, so nothing in a container can steer a file's name.
pub fn profile(container: &Container) -> String {
    let stage = stage_name(container);
    let Ok(code) = container.code() else { return stage.into() };
    let version = version_token(code.data);
    format!("{stage}_{}_{}", version >> 4 & 0xf, version & 0xf)
}
