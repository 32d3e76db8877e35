//! The DXBC container: a checksummed header and a table of tagged chunks.

mod checksum;
mod foreign;
pub mod ifce;
pub mod layouts;
mod md5;
pub mod rdef;
pub mod signature;

use std::borrow::Cow;
use std::ffi::CStr;

use byteorder::{ByteOrder, LittleEndian};

use crate::error::{Result, error};
use crate::interface::Name;
use crate::limits;
pub use checksum::checksum;

pub const MAGIC: &[u8; 4] = b"DXBC";
pub const HEADER_BYTES: usize = 32;
const CHUNK_HEADER_BYTES: usize = 8;

pub type Tag = [u8; 4];

/// The `SFI0` bit for typed UAV loads from formats other than R32.
pub const TYPED_UAV_LOAD_ADDITIONAL_FORMATS: u64 = 0x800;

type Parsed<'a, T> = nom::IResult<&'a [u8], T, ()>;

#[derive(Clone, Copy, Debug)]
pub struct Chunk<'a> {
    pub tag: Tag,
    pub data: &'a [u8],
    /// Where `data` starts in the container.
    pub offset: usize,
    /// The container from `offset` on.
    onward: &'a [u8],
}

impl Chunk<'_> {
    /// Reads [`Self::string_at`] into an empty name. Returns whether there is such a string.
    #[inline(always)]
    fn read_name(&self, offset: u32, name: &mut Name) -> bool {
        let bytes = self.onward.get(offset as usize..).and_then(<[u8]>::first_chunk);
        let room = self.data.len().saturating_sub(offset as usize);
        bytes.is_some_and(|bytes| name.fill_short(bytes, room)) || self.read_any_name(offset, name)
    }

    #[inline(never)]
    fn read_any_name(&self, offset: u32, name: &mut Name) -> bool {
        self.string_at(offset).map(|text| *name = Name::from(&*text)).is_some()
    }

    /// The zero-terminated string at `offset` in the chunk.
    #[inline(never)]
    fn string_at(&self, offset: u32) -> Option<Cow<'_, str>> {
        let rest = self.data.get(offset as usize..)?;
        let name = CStr::from_bytes_until_nul(&rest[..rest.len().min(limits::NAME_BYTES)]).ok()?;
        Some(name.to_string_lossy())
    }
}

/// The chunks that a translation reads.
#[derive(Clone, Copy)]
pub enum Part {
    InputSignature,
    OutputSignature,
    PatchConstantSignature,
    Code,
    FeatureFlags,
    Resources,
    Statistics,
}

impl Part {
    const COUNT: usize = Self::Statistics as usize + 1;

    #[inline(always)]
    fn of(tag: &Tag) -> Option<Self> {
        Some(match tag {
            b"ISGN" | b"ISG1" => Self::InputSignature,
            b"OSGN" | b"OSG1" | b"OSG5" => Self::OutputSignature,
            b"PCSG" | b"PSG1" => Self::PatchConstantSignature,
            b"SHDR" | b"SHEX" => Self::Code,
            b"SFI0" => Self::FeatureFlags,
            b"RDEF" => Self::Resources,
            b"STAT" => Self::Statistics,
            _ => return None,
        })
    }
}

/// A container whose chunks all lie inside it.
#[derive(Clone, Copy, Debug)]
pub struct Container<'a> {
    bytes: &'a [u8],
    chunk_offsets: &'a [[u8; 4]],
    /// By [`Part`]: where its first chunk starts, or 0.
    parts: [u32; Part::COUNT],
}

impl<'a> Container<'a> {
    /// Reads the container at the start of `bytes`, passing over whatever follows it.
    #[inline]
    pub fn parse(bytes: &'a [u8]) -> Result<Self> {
        Self::parse_after(bytes, |_| ()).map(|(container, ())| container)
    }

    /// [`Self::parse`], which lends the container's bytes before it looks at any chunk.
    #[inline(always)]
    pub(crate) fn parse_after<T>(
        bytes: &'a [u8],
        first: impl FnOnce(&[u8]) -> T,
    ) -> Result<(Self, T)> {
        if !bytes.starts_with(MAGIC) {
            return Err(foreign::identify(bytes));
        }
        let Some(header) = bytes.first_chunk::<HEADER_BYTES>() else {
            return Err(error!(Malformed, "the container ends in its header").at_byte(bytes.len()));
        };
        let word = |at: usize| LittleEndian::read_u32(&header[at..]);
        let (version, size, chunk_count) = (word(20), word(24), word(28));
        if version != 1 {
            return Err(error!(Malformed, "unknown container version {version}").at_byte(20));
        }
        let Some(bytes) = bytes.get(..size as usize) else {
            let present = bytes.len();
            let message = format_args!("the container is cut off: {present} of {size} bytes");
            return Err(error!(Malformed, "{message}").at_byte(present));
        };
        limits::at_most(size, limits::CONTAINER_BYTES, "the container's size in bytes")
            .map_err(|error| error.at_byte(24))?;
        let table = bytes.get(HEADER_BYTES..).map(|rest| rest.as_chunks().0);
        let Some(chunk_offsets) = table.and_then(|table| table.get(..chunk_count as usize)) else {
            let message =
                format_args!("{chunk_count} chunks don't fit a container of {size} bytes");
            return Err(error!(Malformed, "{message}").at_byte(28));
        };
        limits::at_most(chunk_count, limits::CHUNKS, "the number of chunks")
            .map_err(|error| error.at_byte(28))?;
        let result = first(bytes);
        let mut container = Self { bytes, chunk_offsets, parts: [0; _] };
        for (index, entry) in chunk_offsets.iter().enumerate() {
            let start = u32::from_le_bytes(*entry);
            let Some(chunk) = container.chunk_at(start) else {
                return Err(error!(Malformed, "chunk {index} lies outside the container")
                    .at_byte(HEADER_BYTES + 4 * index));
            };
            if let Some(part) = Part::of(&chunk.tag)
                && container.parts[part as usize] == 0
            {
                container.parts[part as usize] = start;
            }
        }
        Ok((container, result))
    }

    #[inline(always)]
    fn chunk_at(&self, start: u32) -> Option<Chunk<'a>> {
        let start = start as usize;
        let (header, rest) = self.bytes.get(start..)?.split_at_checked(CHUNK_HEADER_BYTES)?;
        Some(Chunk {
            tag: *header.first_chunk()?,
            data: rest.get(..LittleEndian::read_u32(&header[4..]) as usize)?,
            offset: start + CHUNK_HEADER_BYTES,
            onward: rest,
        })
    }

    /// The container alone, without trailing bytes.
    pub fn bytes(&self) -> &'a [u8] {
        self.bytes
    }

    /// The chunks, in the order of the table.
    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'a>> + use<'a> {
        let container = *self;
        self.chunk_offsets
            .iter()
            .filter_map(move |entry| container.chunk_at(u32::from_le_bytes(*entry)))
    }

    /// The first chunk with this tag.
    pub fn chunk(&self, tag: &Tag) -> Option<Chunk<'a>> {
        self.chunks().find(|chunk| chunk.tag == *tag)
    }

    /// The first chunk that holds this part.
    #[inline(always)]
    pub(crate) fn part(&self, part: Part) -> Option<Chunk<'a>> {
        self.chunk_at(Some(self.parts[part as usize]).filter(|&start| start != 0)?)
    }

    /// The `SHDR` or `SHEX` chunk, or an error that says what the container holds instead.
    #[inline]
    pub fn code(&self) -> Result<Chunk<'a>> {
        self.part(Part::Code).ok_or_else(|| foreign::identify_codeless(self))
    }

    /// The checksum that the header claims.
    pub fn stored_checksum(&self) -> [u8; 16] {
        LittleEndian::read_u128(&self.bytes[4..]).to_le_bytes()
    }

    /// Compares the stored checksum with that of the content.
    pub fn verify_checksum(&self) -> Result<()> {
        self.compare_checksum(checksum(self.bytes))
    }

    #[inline]
    pub(crate) fn compare_checksum(&self, computed: [u8; 16]) -> Result<()> {
        let stored = self.stored_checksum();
        if stored == computed {
            return Ok(());
        }
        let [stored, computed] = [stored, computed].map(u128::from_be_bytes);
        let message = format_args!("the checksum is {stored:032x}, but should be {computed:032x}");
        Err(error!(Checksum, "{message}").at_byte(4))
    }
}

/// Has memory send the first few kilobytes at once.
#[inline(always)]
pub(crate) fn fetch_start(bytes: &[u8]) {
    let lines = bytes[..bytes.len().min(4096)].chunks(64);
    std::hint::black_box(lines.fold(0, |all, line| all | line[0]));
}

/// The flags of an `SFI0` chunk.
pub fn feature_flags(chunk: &Chunk) -> u64 {
    chunk.data.first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes))
}

/// Builds a signed container.
pub fn write(chunks: &[(Tag, &[u8])]) -> Vec<u8> {
    let mut bytes = vec![0; HEADER_BYTES + 4 * chunks.len()];
    for (index, (tag, data)) in chunks.iter().enumerate() {
        bytes.resize(bytes.len().next_multiple_of(4), 0);
        let start = bytes.len() as u32;
        LittleEndian::write_u32(&mut bytes[HEADER_BYTES + 4 * index..], start);
        bytes.extend(tag);
        bytes.extend((data.len() as u32).to_le_bytes());
        bytes.extend(*data);
    }
    bytes[..4].copy_from_slice(MAGIC);
    let header = [1, bytes.len() as u32, chunks.len() as u32];
    LittleEndian::write_u32_into(&header, &mut bytes[20..HEADER_BYTES]);
    let signature = checksum(&bytes);
    bytes[4..20].copy_from_slice(&signature);
    bytes
}
