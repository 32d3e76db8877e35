//! `.pak` files. Their index is at the end and often encrypted, so this goes by the header that
//! each entry has before its data. That has no name.

use std::io::{self, Read};

use byteorder::{LE, ReadBytesExt};

use crate::batch::scan::codecs::{Codec, OODLE, is_oodle};
use crate::batch::scan::marks::Marks;
use crate::batch::scan::window::Window;
use crate::batch::scan::{Search, take};

/// Enough for a header up to its second block.
const START_BYTES: usize = 80;
const HASH_BYTES: usize = 20;
const BLOCK_ENTRY_BYTES: u64 = 16;
/// After the blocks: a byte of flags, and the blocks' size.
const END_BYTES: u64 = 5;
const ENCRYPTED: u8 = 1;
/// How much is looked through at a time for the next header, after padding or damage.
const STEP_BYTES: usize = 64 << 10;

struct Header {
    length: u64,
    packed: u64,
    is_compressed: bool,
}

impl Header {
    fn at(bytes: &[u8]) -> Option<Self> {
        // The field for its offset is filled in only in the index.
        let sizes = bytes.strip_prefix(&[0; 8]).filter(|rest| !rest.starts_with(&[0; 8]))?;
        // Unreal 4.22 alone has one byte for the codec.
        [4, 1].into_iter().find_map(|codec_bytes| Self::read(sizes, codec_bytes).ok()?)
    }

    fn read(mut rest: &[u8], codec_bytes: usize) -> io::Result<Option<Self>> {
        let (packed, size) = (rest.read_u64::<LE>()?, rest.read_u64::<LE>()?);
        let codec = rest.read_uint::<LE>(codec_bytes)?;
        let has_hash = take(&mut rest, HASH_BYTES)?.iter().filter(|&&byte| byte == 0).count() < 5;
        let mut length = (24 + codec_bytes + HASH_BYTES) as u64 + END_BYTES;
        let fits = if codec == 0 {
            packed == size && rest.read_u8()? <= 3
        } else {
            let blocks = u64::from(rest.read_u32::<LE>()?);
            let (start, end) = (rest.read_u64::<LE>()?, rest.read_u64::<LE>()?);
            length += 4 + blocks * BLOCK_ENTRY_BYTES;
            (1..=packed).contains(&blocks)
                && (length..end).contains(&start)
                && end - start <= packed
        };
        let is_header = fits && has_hash && codec <= 0x20 && packed.max(size) < 1 << 40;
        Ok(is_header.then_some(Self { length, packed, is_compressed: codec != 0 }))
    }
}

pub fn pak(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    Header::at(window.get(0, START_BYTES))?;
    let (mut marks, mut position) = (Marks::default().amid_scraps(), 0);
    while search.budget.exhaustion().is_none() {
        window.forget_before(position);
        let ahead = window.get(position, STEP_BYTES + START_BYTES);
        let length = ahead.len().min(STEP_BYTES);
        if length == 0 {
            break;
        }
        let next = (0..length).find_map(|at| Some((at, Header::at(&ahead[at..])?)));
        let gap = position..position + next.as_ref().map_or(length, |next| next.0) as u64;
        position = gap.end;
        if !gap.is_empty() {
            marks.search(search, window, gap);
        }
        if let Some((_, header)) = next {
            let part = format!("entry@{position:#x}");
            search.in_part(part, |search| search_entry(search, window, position, &header));
            position += header.length + header.packed;
        }
    }
    Some(Ok(()))
}

fn search_entry(
    search: &mut Search,
    window: &mut Window,
    offset: u64,
    header: &Header,
) -> io::Result<()> {
    let flags = window.advance_to(offset + header.length - END_BYTES, END_BYTES as usize)?[0];
    window.cursor += END_BYTES;
    let start = window.get(window.cursor, 8);
    let codec = [Codec::Zlib, Codec::Gzip, Codec::Zstd].into_iter().find(|it| it.starts(start));
    let obstacle = match codec {
        _ if flags & ENCRYPTED != 0 => "encrypted, and dxspv has no key for Unreal's paks",
        _ if !header.is_compressed => return search.stream(&mut window.take(header.packed)),
        // Its blocks follow one another, and so are unpacked as one stream.
        Some(codec) => {
            let data = &mut window.take(header.packed);
            return search.through_window(data, |search, window| codec.search(search, window));
        }
        None if is_oodle(start) => OODLE,
        None => "compressed with a codec that dxspv doesn't know in Unreal's paks",
    };
    search.cannot_open(0, obstacle);
    Ok(())
}
