//! The compression formats, each within the file's budget.

use std::io::{self, BufRead, Read};

use flate2::bufread::{GzDecoder, ZlibDecoder};
use flate2::{Decompress, FlushDecompress};
use lzma_rust2::{LzmaReader, XzReader};
use ruzstd::decoding::{FrameDecoder, StreamingDecoder};

use super::budget::{Budget, Held};
use super::window::Window;
use super::{Search, damaged, word_at};

pub const GZIP: &[u8] = b"\x1f\x8b\x08";
pub const ZSTD: &[u8] = b"\x28\xb5\x2f\xfd";
pub const LZ4: &[u8] = b"\x04\x22\x4d\x18";
pub const LEGACY_LZ4: &[u8] = b"\x02\x21\x4c\x18";
pub const XZ: &[u8] = b"\xfd7zXZ\0";

pub const DICTIONARY: &str = "compressed with a zstd dictionary, which is not in the file";
pub const OODLE: &str = "compressed with Oodle, which dxspv can't unpack";

/// Enough for the headers of all formats here, up to the size of their dictionary.
const HEADER_BYTES: usize = 64;
/// Two blocks of the largest size.
const LZ4_FRAME_MEMORY: usize = 16 << 20;
/// Each byte of a match's length adds this much at most.
const LZ4_EXPANSION: usize = 255;

/// The archives that are passed over, with advice.
pub fn unsupported_format(start: &[u8]) -> Option<&'static str> {
    Some(match start {
        [b'7', b'z', 0xbc, 0xaf, 0x27, 0x1c, ..] => "7z",
        [b'B', b'Z', b'h', b'1'..=b'9', 0x31, 0x41, ..] => "bzip2",
        [b'R', b'a', b'r', b'!', 0x1a, 0x07, ..] => "RAR",
        [b'M', b'S', b'C', b'F', 0, 0, 0, 0, ..] => "cabinet",
        _ => return None,
    })
}

/// The formats whose streams say where they end.
#[derive(Clone, Copy, PartialEq)]
pub enum Codec {
    Gzip,
    Zlib,
    Zstd,
    Lz4,
    Xz,
}

impl Codec {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
            Self::Lz4 => "LZ4",
            Self::Xz => "xz",
        }
    }

    pub fn starts(self, bytes: &[u8]) -> bool {
        match self {
            Self::Gzip => bytes.starts_with(GZIP),
            // RFC 1950: deflate with a window of at most 32 KiB, no dictionary, and a check.
            Self::Zlib => bytes.first_chunk().is_some_and(|&[method, flags]| {
                let is_checked = u16::from_be_bytes([method, flags]).is_multiple_of(31);
                method & 0x8f == 8 && flags & 0x20 == 0 && is_checked
            }),
            Self::Zstd => bytes.starts_with(ZSTD),
            Self::Lz4 => bytes.starts_with(LZ4) || bytes.starts_with(LEGACY_LZ4),
            Self::Xz => bytes.starts_with(XZ),
        }
    }

    /// The memory that decoding takes.
    fn memory(self, header: &[u8]) -> usize {
        match self {
            Self::Gzip | Self::Zlib => 0,
            // The decoder's ring is the next power of two above the window.
            Self::Zstd => zstd_window(header).unwrap_or(0).saturating_mul(2),
            Self::Lz4 => LZ4_FRAME_MEMORY,
            Self::Xz => xz_dictionary(header).unwrap_or(0).max(8 << 20).saturating_add(1 << 20),
        }
    }

    /// Searches the stream at the cursor, with those that directly follow it as one: parallel
    /// compressors and game archives cut their input into pieces, and so may cut a shader.
    /// After a failure the cursor is at the start of the piece that failed.
    pub fn search(self, search: &mut Search, window: &mut Window) -> io::Result<()> {
        let (budget, start) = (search.budget, window.cursor);
        let (state, held) = (State::Before(&mut *window), budget.hold_nothing());
        let mut pieces = Pieces { codec: self, state, budget, held, start, is_first: true };
        let result = search.stream(&mut pieces);
        let (failed_piece, is_whole) = (pieces.start, matches!(pieces.state, State::Ended));
        drop(pieces);
        // Going back is paid for, or marks within failing streams would take quadratic time.
        if !is_whole && result.as_ref().is_err_and(|cause| !super::is_past_limit(cause)) {
            budget.spend(window.cursor - failed_piece, 0)?;
            window.cursor = failed_piece;
        }
        result
    }
}

/// RFC 8878, 3.1.1.1.
fn zstd_window(header: &[u8]) -> Option<usize> {
    let (&descriptor, rest) = header.get(ZSTD.len()..)?.split_first()?;
    let size = if descriptor & 0x20 == 0 {
        let base = 1u64 << (10 + (rest.first()? >> 3));
        base + base / 8 * u64::from(rest[0] & 7)
    } else {
        let content_size = rest.get(..1 << (descriptor >> 6))?;
        content_size.iter().rfold(0, |size, &byte| size << 8 | u64::from(byte)).saturating_add(256)
    };
    Some(size.try_into().unwrap_or(usize::MAX))
}

pub fn needs_dictionary(window: &mut Window, offset: u64) -> bool {
    window.get(offset, ZSTD.len() + 1).get(ZSTD.len()).is_some_and(|flags| flags & 3 != 0)
}

/// From the LZMA2 filter in the first block's header. The decoder is held to it.
fn xz_dictionary(header: &[u8]) -> Option<usize> {
    let block = header.get(12..)?;
    let block = &block[..block.len().min(4 * usize::from(*block.first()?))];
    let bits = block.windows(3).rfind(|filter| filter[..2] == [0x21, 1] && filter[2] < 40)?[2];
    (2 | usize::from(bits & 1)).checked_shl(u32::from(bits) / 2 + 11)
}

struct Pieces<'w, 'a, 'b> {
    codec: Codec,
    state: State<&'w mut Window<'a>>,
    budget: &'b Budget,
    held: Held<'b>,
    /// Of the current piece.
    start: u64,
    is_first: bool,
}

enum State<R: BufRead> {
    Before(R),
    Gzip(Box<GzDecoder<R>>),
    Zlib(ZlibDecoder<R>),
    Zstd(Box<StreamingDecoder<R, FrameDecoder>>),
    Lz4(Box<lz4_flex::frame::FrameDecoder<R>>),
    Xz(Box<XzReader<R>>),
    Ended,
    Failed,
}

impl<'w, 'a> Pieces<'w, 'a, '_> {
    fn next(&mut self, window: &'w mut Window<'a>) -> io::Result<State<&'w mut Window<'a>>> {
        self.budget.open_stream()?;
        let header = window.get(window.cursor, HEADER_BYTES);
        let is_skippable = word_at(header, 0).is_some_and(|magic| magic >> 4 == 0x0184_d2a5);
        if let (Codec::Zstd | Codec::Lz4, true) = (self.codec, is_skippable) {
            let size = word_at(header, 4).unwrap_or(0);
            window.cursor += 8 + u64::from(size);
            window.forget_before(window.cursor);
            return Ok(State::Before(window));
        }
        let is_first = std::mem::take(&mut self.is_first);
        let memory = self.codec.memory(header);
        // Other data may follow, and one pair of bytes in a thousand would pass for zlib's header.
        let is_next = match self.codec {
            _ if !self.codec.starts(header) => false,
            Codec::Zlib => is_first || ZlibProbe::default().passes(window, window.cursor),
            _ => true,
        };
        if !is_next {
            return Ok(State::Ended);
        }
        self.start = window.cursor;
        // Amid other data, a header that asks too much is likelier no header than a limit's case.
        self.held.resize(memory).map_err(damaged)?;
        Ok(match self.codec {
            Codec::Gzip => State::Gzip(Box::new(GzDecoder::new(window))),
            Codec::Zlib => State::Zlib(ZlibDecoder::new(window)),
            Codec::Zstd => {
                let decoder = StreamingDecoder::new_with_max_window_size(window, memory as u64);
                State::Zstd(Box::new(decoder.map_err(damaged)?))
            }
            Codec::Lz4 => State::Lz4(Box::new(lz4_flex::frame::FrameDecoder::new(window))),
            Codec::Xz => {
                State::Xz(Box::new(XzReader::new_mem_limit(window, false, (memory >> 10) as u32)))
            }
        })
    }
}

impl Read for Pieces<'_, '_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        loop {
            let read = match &mut self.state {
                State::Before(_) => 0,
                State::Gzip(decoder) => decoder.read(into)?,
                State::Zlib(decoder) => decoder.read(into)?,
                State::Zstd(decoder) => decoder.read(into)?,
                State::Lz4(decoder) => decoder.read(into)?,
                State::Xz(decoder) => decoder.read(into)?,
                State::Ended | State::Failed => return Ok(0),
            };
            if read > 0 || into.is_empty() {
                return Ok(read);
            }
            let window = match std::mem::replace(&mut self.state, State::Failed) {
                State::Before(window) => window,
                State::Gzip(decoder) => decoder.into_inner(),
                State::Zlib(decoder) => decoder.into_inner(),
                State::Zstd(decoder) => decoder.into_inner(),
                State::Lz4(decoder) => decoder.into_inner(),
                State::Xz(decoder) => decoder.into_inner(),
                State::Ended | State::Failed => return Ok(0),
            };
            self.state = self.next(window)?;
        }
    }
}

/// Tells zlib streams from chance, which gives their two bytes once in 16 KiB. It keeps one
/// decoder for that, as making one takes longer than most tries.
#[derive(Default)]
pub struct ZlibProbe(Option<Box<(Decompress, [u8; 1024])>>);

impl ZlibProbe {
    pub fn passes(&mut self, window: &mut Window, offset: u64) -> bool {
        // Pictures are the commonest zlib streams, and slow to unpack.
        if window.before(offset, 4) == b"IDAT" {
            return false;
        }
        let start = window.get(offset, 512);
        if !may_start_deflate(start.get(2..).unwrap_or_default()) {
            return false;
        }
        let (decoder, output) =
            &mut **self.0.get_or_insert_with(|| Box::new((Decompress::new(true), [0; _])));
        decoder.reset(true);
        decoder.decompress(start, output, FlushDecompress::None).is_ok()
    }
}

/// What the first block's header shows without a decoder. RFC 1951, 3.2.3 to 3.2.7.
fn may_start_deflate(bytes: &[u8]) -> bool {
    let mut padded = [0; 16];
    let length = bytes.len().min(padded.len());
    padded[..length].copy_from_slice(&bytes[..length]);
    let bits = u128::from_le_bytes(padded);
    let field = |at: u32, width: u32| (bits >> at) as u32 & ((1 << width) - 1);
    match field(1, 2) {
        0 => field(8, 16) == field(24, 16) ^ 0xffff,
        1 => true,
        // The code for the code lengths must be complete.
        2 => {
            let lengths = (0..field(13, 4) + 4).map(|index| field(17 + 3 * index, 3));
            lengths.filter(|&length| length > 0).map(|length| 128 >> length).sum::<u32>() == 128
        }
        _ => false,
    }
}

/// Unpacked bytes, with the right to their memory.
pub struct Block<'a> {
    pub bytes: Vec<u8>,
    _held: Held<'a>,
}

impl AsRef<[u8]> for Block<'_> {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

/// LZ4 with no frame around it.
pub fn lz4_block<'a>(packed: &[u8], size: usize, budget: &'a Budget) -> io::Result<Block<'a>> {
    if size / LZ4_EXPANSION > packed.len() {
        return Err(damaged(format_args!("{} bytes of LZ4 can't hold {size}", packed.len())));
    }
    let held = budget.hold(size)?;
    let mut bytes = vec![0; size];
    let result = lz4_flex::block::decompress_into(packed, &mut bytes);
    if result.as_ref().ok() != Some(&size) {
        // Bytes that do unpack are counted as they are searched.
        budget.spend(size as u64, 0)?;
        return Err(damaged("its LZ4 data is damaged"));
    }
    Ok(Block { bytes, _held: held })
}

/// LZMA as five bytes of properties and the data, with no size.
pub struct Lzma<'a, R> {
    reader: LzmaReader<R>,
    _held: Held<'a>,
}

impl<'a, R: Read> Lzma<'a, R> {
    pub fn new(mut packed: R, size: u64, budget: &'a Budget) -> io::Result<Self> {
        let mut properties = [0; 5];
        packed.read_exact(&mut properties)?;
        let dictionary = u64::from(word_at(&properties, 1).unwrap_or(0)).min(size).max(4096) as u32;
        let held = budget.hold(dictionary as usize)?;
        // Its tables grow with the properties, to 6 MiB.
        let tables = lzma_rust2::lzma_get_memory_usage_by_props(4096, properties[0])?;
        budget.spend(u64::from(tables) << 10, 0)?;
        let reader = LzmaReader::new_with_props(packed, size, properties[0], dictionary, None)?;
        Ok(Self { reader, _held: held })
    }
}

impl<R: Read> Read for Lzma<'_, R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.reader.read(into)
    }
}

/// Whether these bytes start as a block of one of Oodle's codecs does.
pub fn is_oodle(packed: &[u8]) -> bool {
    matches!(packed, [0x8c | 0xcc, codec, ..] if matches!(codec & 0x7f, 5 | 6 | 10..=12))
}
