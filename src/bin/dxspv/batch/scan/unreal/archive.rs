//! Shader libraries, `.ushaderbytecode`: tables, then each shader compressed on its own.
//! They have no magic and no names, and don't say how they are compressed.

use std::io;

use byteorder::{ByteOrder, LE};

use crate::batch::scan::codecs::{Codec, OODLE, is_oodle, lz4_block};
use crate::batch::scan::window::Window;
use crate::batch::scan::{Search, damaged, word_at};

const HASH_BYTES: usize = 20;
/// An offset, the packed size, the size and the stage.
const ENTRY_BYTES: usize = 17;
/// The sizes of the elements in version 2's arrays: hashes of maps and of shaders, maps, entries,
/// ranges to preload, and the maps' shaders.
const ARRAYS: [usize; 6] = [HASH_BYTES, HASH_BYTES, 16, ENTRY_BYTES, 16, 4];
const ENTRIES: usize = 3;
/// Other files start with the same version number, and no more is read of them to find out.
const MOST_TABLE_BYTES: u64 = 192 << 20;
/// The entries by which a table is told from other data before all of it is read.
const SAMPLED: usize = 16;

struct Entry {
    number: u32,
    offset: u64,
    packed: u32,
    size: u32,
}

impl Entry {
    fn read(number: usize, bytes: &[u8]) -> Self {
        let (packed, size) = (LE::read_u32(&bytes[8..]), LE::read_u32(&bytes[12..]));
        Self { number: number as u32, offset: LE::read_u64(bytes), packed, size }
    }

    fn is_plausible(&self) -> bool {
        self.offset < 1 << 40 && (1..1 << 26).contains(&self.size) && self.packed / 2 <= self.size
    }
}

/// Where the entries are.
struct Table {
    first: u64,
    stride: usize,
    count: usize,
    /// Where the tables end, and offsets count from.
    end: u64,
}

impl Table {
    fn find(window: &mut Window) -> Option<Self> {
        let mut word = |at: u64| word_at((at < MOST_TABLE_BYTES).then(|| window.get(at, 4))?, 0);
        let table = match word(0)? {
            1 => {
                let (count, stride) = (word(4)?, HASH_BYTES + ENTRY_BYTES);
                let end = 8 + u64::from(count) * stride as u64;
                Self { first: 8 + HASH_BYTES as u64, stride, count: count as usize, end }
            }
            2 => {
                let (mut counts, mut end, mut first) = ([0; ARRAYS.len()], 4, 0);
                for (index, element_bytes) in ARRAYS.into_iter().enumerate() {
                    counts[index] = word(end)?;
                    // Each map and each entry has a hash.
                    if matches!(index, 2 | ENTRIES) && counts[index] != counts[index - 2] {
                        return None;
                    }
                    first = if index == ENTRIES { end + 4 } else { first };
                    end += 4 + u64::from(counts[index]) * element_bytes as u64;
                }
                Self { first, stride: ENTRY_BYTES, count: counts[ENTRIES] as usize, end }
            }
            _ => return None,
        };
        (table.count > 0 && table.end < MOST_TABLE_BYTES).then_some(table)
    }

    fn entries(&self, window: &mut Window, count: usize) -> Option<Vec<Entry>> {
        let length = (count - 1) * self.stride + ENTRY_BYTES;
        let bytes = Some(window.get(self.first, length)).filter(|bytes| bytes.len() == length)?;
        Some(bytes.chunks(self.stride).enumerate().map(|(at, it)| Entry::read(at, it)).collect())
    }
}

pub fn shader_archive(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    let table = Table::find(window)?;
    let sample = table.entries(window, table.count.min(SAMPLED))?;
    if 2 * sample.iter().filter(|entry| entry.is_plausible()).count() <= sample.len() {
        return None;
    }
    let _held = search.budget.hold(table.count * size_of::<Entry>()).ok()?;
    let mut entries = table.entries(window, table.count)?;
    entries.sort_unstable_by_key(|entry| (entry.offset, entry.number));
    // In an archive each entry starts where another ends. Most do even in a damaged one.
    let adjoining =
        entries.windows(2).filter(|it| it[1].offset - it[0].offset == u64::from(it[0].packed));
    if 2 * (adjoining.count() + usize::from(entries[0].offset == 0)) < entries.len() {
        return None;
    }
    let mut missing = 0;
    for entry in entries.iter().filter(|entry| entry.size > 0) {
        search.in_part(format_args!("entry {}", entry.number), |search| {
            if !entry.is_plausible() {
                return Err(damaged("its place in the table is damaged"));
            }
            match window.advance_to(table.end + entry.offset, entry.packed as usize) {
                Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => missing += 1,
                packed => search_entry(search, packed?, entry.size as usize)?,
            }
            Ok(())
        });
    }
    let total = entries.len();
    let cut_off = || damaged(format_args!("it is cut off, and lacks {missing} of {total} shaders"));
    Some(if missing > 0 { Err(cut_off()) } else { Ok(()) })
}

fn search_entry(search: &mut Search, packed: &[u8], size: usize) -> io::Result<()> {
    if packed.len() == size {
        return search.stream(&mut &*packed);
    }
    // LZ4 has no header, and so may start as any other does. Only it gives exactly the size.
    let cause = match lz4_block(packed, size, search.budget) {
        Ok(block) => return search.stream(&mut &*block.bytes),
        Err(cause) => cause,
    };
    match [Codec::Zlib, Codec::Gzip, Codec::Zstd].into_iter().find(|codec| codec.starts(packed)) {
        Some(codec) => search.through_window(&mut &*packed, |search, it| codec.search(search, it)),
        None if is_oodle(packed) => {
            search.cannot_open(0, OODLE);
            Ok(())
        }
        None => Err(cause),
    }
}

/// Up to 4.16 or so, each shader has a file: its size, its packed size, and zlib.
pub fn lone_shader(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    let start = window.get(0, 10);
    let (size, packed) = (word_at(start, 0)?, word_at(start, 4)?);
    if !start[8..].starts_with(b"\x78\x9c") || packed >= size || size >= 1 << 26 {
        return None;
    }
    // It is no other file that starts with two sizes, if it ends with the stream.
    window.get(8 + u64::from(packed), 1).is_empty().then(|| {
        window.cursor = 8;
        search.in_part("zlib@0x8", |search| Codec::Zlib.search(search, window));
        Ok(())
    })
}
