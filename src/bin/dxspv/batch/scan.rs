//! Finds containers at any offset of a stream, holding little more than one of them at a time.

use std::io::{self, Read};
use std::sync::LazyLock;

use dxspv::unstable::{
    BuildError, CHUNKS, CONTAINER_BYTES, Container, HEADER_BYTES, LIBRARY_PROGRAM_TYPE, MAGIC,
    at_most,
};
use dxspv::{Error, ErrorKind};
use memchr::memmem::Finder;

use super::arrays::ArrayReader;
use super::error::error;
use super::limits::OVERLAPPING_SHADERS;

const BLOCK_BYTES: usize = 1 << 20;
/// Direct3D 9 bytecode has no magic, but its compiler puts one of the last two after the version
/// token and a comment token.
static MARKS: LazyLock<[Finder; 3]> = LazyLock::new(|| [MAGIC, b"CTAB", b"DBUG"].map(Finder::new));
const LEGACY_PREFIX_BYTES: u64 = 8;

/// Why something is passed over, which is no failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutOfScope {
    Dxil,
    Legacy,
    LibraryFunction,
    RootSignature,
    Compressed(&'static str),
    NoShader,
}

impl OutOfScope {
    pub fn compression(self) -> Option<&'static str> {
        if let Self::Compressed(format) = self { Some(format) } else { None }
    }

    /// Whether it is about a shader or the like, not about a whole file.
    pub fn is_shader(self) -> bool {
        !matches!(self, Self::Compressed(_) | Self::NoShader)
    }

    /// The name in summaries and manifests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dxil => "DXIL",
            Self::Legacy => "SM1-3",
            Self::LibraryFunction => "library function",
            Self::RootSignature => "root signature",
            Self::Compressed(_) => "compressed file",
            Self::NoShader => "no shader",
        }
    }
}

/// What stands at some offset.
pub enum Found {
    /// A container with an entry point. Its checksum is yet to be verified.
    Shader(Vec<u8>),
    /// A library function or a root signature: DXBC, but nothing to translate.
    Other(OutOfScope, Vec<u8>),
    /// What starts as a container, but is cut off or broken.
    Damaged(Error),
    Foreign(OutOfScope),
}

/// Calls `report` for all that a file holds, as bytes or as C arrays. It is called at least once.
pub fn scan(input: impl Read, report: &mut dyn FnMut(u64, Found)) -> io::Result<()> {
    let mut window = Window::new(input);
    let start = window.get(0, 1024)?;
    let compression = compression_of(start);
    let is_utf16 = start.starts_with(b"\xff\xfe") || start.starts_with(b"\xfe\xff");
    let zeros = |parity| start.iter().skip(parity).step_by(2).take(32).all(|&byte| byte == 0);
    let is_text = !start.contains(&0) || is_utf16 || zeros(0) != zeros(1);
    let mut arrays = is_text.then(ArrayReader::default);

    let mut is_empty = compression.is_none();
    if let Some(format) = compression {
        report(0, Found::Foreign(OutOfScope::Compressed(format)));
    }
    let mut sift = |offset, found: Found| {
        // Compression leaves scraps of containers readable. An archive may also store whole ones.
        if compression.is_none() || is_intact(&found) {
            is_empty = false;
            report(offset, found);
        }
    };
    let mut search = Search::default();
    let mut position = 0;
    loop {
        let block = window.get(position, BLOCK_BYTES)?;
        let is_last = block.len() < BLOCK_BYTES;
        if let Some(arrays) = &mut arrays {
            arrays.feed(block, is_last, &mut |bytes, offset_of| {
                scan_memory(bytes, &mut |at, found| sift(offset_of(at), found));
            });
        }
        search.block(&mut window, position, &mut sift)?;
        if is_last {
            break;
        }
        position += BLOCK_BYTES as u64;
    }
    if is_empty {
        report(0, Found::Foreign(OutOfScope::NoShader));
    }
    Ok(())
}

fn scan_memory(bytes: &[u8], report: &mut dyn FnMut(u64, Found)) {
    let (mut window, mut search) = (Window::new(bytes), Search::default());
    for position in (0..bytes.len() as u64).step_by(BLOCK_BYTES) {
        search.block(&mut window, position, report).expect("reading memory cannot fail");
    }
}

fn is_intact(found: &Found) -> bool {
    let (Found::Shader(bytes) | Found::Other(_, bytes)) = found else { return false };
    Container::parse(bytes).and_then(|container| container.verify_checksum()).is_ok()
}

fn compression_of(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, ..] => "zip",
        [0x1f, 0x8b, 8, ..] => "gzip",
        [0x28, 0xb5, 0x2f, 0xfd, ..] => "zstd",
        [0x04, 0x22, 0x4d, 0x18, ..] | [0x02, 0x21, 0x4c, 0x18, ..] => "LZ4",
        [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => "xz",
        [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => "7z",
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..] => "bzip2",
        _ => return None,
    })
}

#[derive(Default)]
struct Search {
    /// The end of the last shader. The level 9 code inside it is no shader of its own.
    covered_until: u64,
    /// The ends of the containers that the search is inside of.
    open_ends: Vec<u64>,
}

impl Search {
    /// Looks at the marks that start in one block.
    fn block(
        &mut self,
        window: &mut Window<impl Read>,
        position: u64,
        report: &mut dyn FnMut(u64, Found),
    ) -> io::Result<()> {
        window.forget_before(position.saturating_sub(LEGACY_PREFIX_BYTES));
        let block = window.get(position, BLOCK_BYTES + MAGIC.len() - 1)?;
        if position == 0 && is_legacy(block) {
            self.covered_until = 1;
            report(0, Found::Foreign(OutOfScope::Legacy));
        }
        let mut marks = Vec::new();
        for finder in MARKS.iter() {
            marks.extend(finder.find_iter(block).map(|at| (at as u64, finder.needle() == MAGIC)));
        }
        marks.sort_unstable();
        for (at, is_magic) in marks {
            let offset = position + at;
            if is_magic {
                // The search goes on inside it: effects and libraries nest containers.
                if let Some(found) = self.container_at(window, offset)? {
                    report(offset, found);
                }
            } else if let Some(offset) = offset.checked_sub(LEGACY_PREFIX_BYTES) {
                let prefix = window.get(offset, LEGACY_PREFIX_BYTES as usize)?;
                if offset >= self.covered_until && prefix[4..6] == [0xfe, 0xff] && is_legacy(prefix)
                {
                    report(offset, Found::Foreign(OutOfScope::Legacy));
                }
            }
        }
        Ok(())
    }

    fn container_at(
        &mut self,
        window: &mut Window<impl Read>,
        offset: u64,
    ) -> io::Result<Option<Found>> {
        let header = window.get(offset, HEADER_BYTES + 4)?;
        let word = |at: usize| Some(u32::from_le_bytes(*header.get(at..)?.first_chunk()?));
        let (has_version, size) = (word(20) == Some(1), word(24).unwrap_or(0));
        let chunks = word(28).filter(|count| (1..=CHUNKS).contains(count));
        let has_table =
            chunks.is_some_and(|count| word(32) == Some(HEADER_BYTES as u32 + 4 * count));
        // Amid other data, it takes more to be sure that a broken thing was meant as a container.
        let is_meant =
            if offset == 0 { has_version || has_table } else { has_version && has_table };
        if !(is_meant || has_version && chunks.is_some()) {
            return Ok(None);
        }
        self.open_ends.retain(|&end| end > offset);
        let parsed = match at_most(size, CONTAINER_BYTES, "the container's size in bytes") {
            Err(error) => Err(error.at_byte(24)),
            Ok(_) if self.open_ends.len() == OVERLAPPING_SHADERS => Err(error!(
                LimitExceeded,
                "the limit of overlapping shaders is {OVERLAPPING_SHADERS}"
            )),
            Ok(size) => Container::parse(window.get(offset, HEADER_BYTES.max(size as usize))?),
        };
        let found = match parsed {
            Ok(container) => classify(&container),
            Err(error) => return Ok(is_meant.then_some(Found::Damaged(error))),
        };
        if found.is_some() {
            self.covered_until = self.covered_until.max(offset + u64::from(size));
            self.open_ends.push(offset + u64::from(size));
        }
        Ok(found)
    }
}

fn is_legacy(bytes: &[u8]) -> bool {
    bytes.get(3) == Some(&0xff)
        && Container::parse(&bytes[..4])
            .is_err_and(|error| error.kind() == ErrorKind::LegacyBytecode)
}

/// The first token of a code chunk. One that is too short for it gets no known program type.
pub fn version_token(code: &[u8]) -> u32 {
    code.first_chunk().map_or(u32::MAX, |token| u32::from_le_bytes(*token))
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

/// A part of a stream that only moves forward.
struct Window<R> {
    input: R,
    buffer: Vec<u8>,
    /// The offset of the buffer in the stream.
    start: u64,
    has_ended: bool,
}

impl<R: Read> Window<R> {
    fn new(input: R) -> Self {
        Self { input, buffer: Vec::with_capacity(1 << 15), start: 0, has_ended: false }
    }

    /// `length` bytes from `offset`, or fewer at the end of the stream.
    fn get(&mut self, offset: u64, length: usize) -> io::Result<&[u8]> {
        let from = (offset - self.start) as usize;
        let missing = (from + length).saturating_sub(self.buffer.len());
        if missing > 0 && !self.has_ended {
            let wanted = missing.max(BLOCK_BYTES);
            let read = self.input.by_ref().take(wanted as u64).read_to_end(&mut self.buffer)?;
            self.has_ended = read < wanted;
        }
        let rest = self.buffer.get(from..).unwrap_or_default();
        Ok(&rest[..length.min(rest.len())])
    }

    fn forget_before(&mut self, offset: u64) {
        let unneeded = ((offset - self.start) as usize).min(self.buffer.len());
        // Waiting for half keeps the copying linear.
        if unneeded > self.buffer.len() / 2 {
            self.buffer.drain(..unneeded);
            self.start += unneeded as u64;
        }
    }
}
