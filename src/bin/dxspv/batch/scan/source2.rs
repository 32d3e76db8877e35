//! Source 2's compiled shaders, `.vcs`.
//!
//! The tables before the code change with every version. The compressed blocks have marks of their
//! own, so they are found without the tables, in a `.vpk` too.

use std::io::{self, Read};

use super::codecs::{Codec, Lzma};
use super::marks::{Mark, Marks};
use super::window::Window;
use super::{Search, word_at};

pub const LZMA: &[u8] = b"LZMA";
pub const DICTIONARY: &str = "compressed with Valve's zstd dictionary, which is not in the file";

/// The magic, the unpacked size and the packed one.
const LZMA_HEADER_BYTES: usize = 12;
const LZMA_PROPERTY_BYTES: u64 = 5;
const LZMA_DEFAULT_PROPERTIES: u8 = 0x5d;

pub fn shader_file(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    let start = window.get(0, 8);
    (start.starts_with(b"vcs2") && word_at(start, 4)? < 0x100).then(|| {
        let stem = search.path.file_stem().map(|stem| stem.to_string_lossy());
        let name = stem.filter(|stem| search.place.name.is_none() && stem != "-");
        search.named(name.as_deref(), |search| {
            Marks::expecting(&[Mark::ValveLzma, Mark::Compressed(Codec::Zstd)]).search(
                search,
                window,
                ..,
            );
        });
        Ok(())
    })
}

/// Whether a zstd frame follows the header of a block: a small negative kind, and two sizes.
pub fn starts_block(window: &mut Window, offset: u64) -> bool {
    let header = window.before(offset, 12);
    header.len() == 12 && word_at(header, 0).is_some_and(|kind| (-16..0).contains(&(kind as i32)))
}

pub fn starts_lzma(window: &mut Window, offset: u64) -> bool {
    let header = window.get(offset, LZMA_HEADER_BYTES + 6);
    // The range coder's first byte is always zero.
    matches!(header.get(LZMA_HEADER_BYTES..), Some([LZMA_DEFAULT_PROPERTIES, _, _, _, _, 0]))
}

pub fn lzma_block(search: &mut Search, window: &mut Window) -> io::Result<()> {
    let start = window.cursor;
    let header = window.get(start, LZMA_HEADER_BYTES);
    let [size, packed] = [4, 8].map(|at| u64::from(word_at(header, at).unwrap_or(0)));
    window.cursor += LZMA_HEADER_BYTES as u64;
    let data = window.take(LZMA_PROPERTY_BYTES + packed);
    let result = Lzma::new(data, size, search.budget).and_then(|mut data| search.stream(&mut data));
    if result.is_err() {
        search.budget.spend(window.cursor - start, 0)?;
        window.cursor = start;
    }
    result
}
