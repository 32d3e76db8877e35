//! `GlobalShaderCache-*.bin`, up to Unreal 4.24. Later ones hold no code.
//!
//! A record is a shader's name, the offset of its own end, and fields that change with each
//! release. Among those is the code, as it is or as zlib, which its marks give away.

use std::io;

use crate::batch::limits::NAME_BYTES;
use crate::batch::scan::codecs::Codec;
use crate::batch::scan::marks::{Mark, Marks};
use crate::batch::scan::window::Window;
use crate::batch::scan::{Search, word_at};

const MAGIC: &[u8] = b"BMSG";
/// The magic and the number of records.
const HEADER_BYTES: u64 = 8;

pub fn global_cache(search: &mut Search, window: &mut Window) -> Option<io::Result<()>> {
    (window.get(0, MAGIC.len()) == MAGIC).then(|| {
        let mut marks = Marks::expecting(&[Mark::Compressed(Codec::Zlib)]);
        let mut position = HEADER_BYTES;
        while let Some((name, end)) = record_at(window, position) {
            search.named(Some(&name), |search| marks.search(search, window, position..end));
            position = end;
            window.forget_before(position);
        }
        // What follows, or a record of another shape, only lacks names.
        marks.search(search, window, position..);
        Ok(())
    })
}

fn record_at(window: &mut Window, offset: u64) -> Option<(String, u64)> {
    let record = window.get(offset, NAME_BYTES + 12);
    let length = word_at(record, 0)? as usize;
    let (name, rest) = record[4..].split_at_checked(length)?;
    let name = str::from_utf8(name.strip_suffix(b"\0")?).ok()?;
    let is_end = |end: &u64| *end > offset + 8 + length as u64;
    // From 4.20 on, a permutation's number comes first.
    let end = [0, 4].into_iter().filter_map(|at| word_at(rest, at).map(u64::from)).find(is_end)?;
    (!name.contains(char::is_control)).then(|| (name.to_owned(), end))
}
