//! The bytes of a pack: header, modules and reflections, sorted index, trailer.

use byteorder::{ByteOrder, LittleEndian};

use super::Digest;

/// How every pack starts.
pub const MAGIC: &[u8; 8] = b"DXSPVPAK";
pub const VERSION: u32 = 1;
pub const HEADER_BYTES: usize = 64;
pub const ENTRY_BYTES: usize = 64;
pub const TRAILER_BYTES: usize = 32;
const TRANSLATOR_OFFSET: usize = 12;
/// How many times its own size the reflections of a pack's entries may add up to. It bounds
/// `Pack::verify`. A small module with a full immediate constant buffer in its reflection needs 400.
pub const PACK_SHARING: u64 = 1024;

pub fn header(translator: &str) -> [u8; HEADER_BYTES] {
    let fields = [&MAGIC[..], &VERSION.to_le_bytes(), translator.as_bytes()].concat();
    std::array::from_fn(|at| fields.get(at).copied().unwrap_or(0))
}

/// The format's version, and the translator.
pub fn read_header(header: &[u8; HEADER_BYTES]) -> (u32, String) {
    let translator = String::from_utf8_lossy(&header[TRANSLATOR_OFFSET..]);
    (LittleEndian::read_u32(&header[MAGIC.len()..]), translator.trim_end_matches('\0').to_owned())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Span {
    pub offset: u64,
    pub length: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub key: Digest,
    /// The hash of the module, then the reflection.
    pub content: Digest,
    pub module: Span,
    pub reflection: Span,
}

impl Entry {
    /// The hash at its end covers its `number` too, so that a misplaced entry shows.
    pub fn to_bytes(self, number: u64) -> Vec<u8> {
        let mut bytes = [self.key.0, self.content.0].concat();
        for span in [self.module, self.reflection] {
            bytes.extend(span.offset.to_le_bytes());
            bytes.extend(span.length.to_le_bytes());
        }
        let check = Digest::of_parts(&[&bytes, &number.to_le_bytes()]);
        bytes.extend(&check.0[..8]);
        bytes
    }

    pub fn read(bytes: &[u8; ENTRY_BYTES], number: u64) -> Option<Self> {
        let digest = |at: usize| bytes[at..].first_chunk().copied().map(Digest);
        let span = |at: usize| Span {
            offset: LittleEndian::read_u64(&bytes[at..]),
            length: LittleEndian::read_u32(&bytes[at + 8..]),
        };
        let entry =
            Self { key: digest(0)?, content: digest(16)?, module: span(32), reflection: span(44) };
        (entry.to_bytes(number) == bytes).then_some(entry)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Trailer {
    pub index_offset: u64,
    pub entries: u64,
}

impl Trailer {
    /// The hash at its end covers the header too.
    pub fn to_bytes(self, header: &[u8]) -> Vec<u8> {
        let fields = [self.index_offset.to_le_bytes(), self.entries.to_le_bytes()].concat();
        [&fields[..], &Digest::of_parts(&[header, &fields]).0].concat()
    }

    /// Reads the trailer that stands at `offset`.
    pub fn read(bytes: &[u8; TRAILER_BYTES], header: &[u8], offset: u64) -> Option<Self> {
        let [index_offset, entries] = [0, 8].map(|at| LittleEndian::read_u64(&bytes[at..]));
        let trailer = Self { index_offset, entries };
        let index_end = entries.checked_mul(ENTRY_BYTES as u64)?.checked_add(index_offset)?;
        (index_end == offset && trailer.to_bytes(header) == bytes).then_some(trailer)
    }
}
