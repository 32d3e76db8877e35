//! A `Shader` object: its name, and its variants in blobs of LZ4.
//!
//! A player's files don't describe their types, and most of this one changes with each release. Its
//! end doesn't, so that is found by its shape:
//!
//! ```text
//! name, editor, fallback, dependencies, [editors,] flag    the end of m_ParsedForm
//! platforms, offsets, packed sizes, sizes, data
//! ```

use std::io;

use crate::batch::scan::codecs::lz4_block;
use crate::batch::scan::marks::Marks;
use crate::batch::scan::{Search, damaged, word_at};

/// How far the name may lie before the platforms.
pub const NAMES_BYTES: usize = 4096;
const MOST_PLATFORMS: u32 = 64;

/// Little-endian words, and arrays that have their length before them and are padded to a word.
#[derive(Clone, Copy)]
struct Fields<'a>(&'a [u8]);

type Words<'a> = &'a [[u8; 4]];

impl<'a> Fields<'a> {
    fn word(&mut self) -> Option<u32> {
        word_at(self.0.split_off(..4)?, 0)
    }

    fn array(&mut self, element_bytes: usize) -> Option<&'a [u8]> {
        let length = (self.word()? as usize).checked_mul(element_bytes)?;
        let bytes = self.0.split_off(..length)?;
        self.0 = self.0.get(length.wrapping_neg() % 4..).unwrap_or_default();
        Some(bytes)
    }

    fn words(&mut self) -> Option<Words<'a>> {
        Some(self.array(4)?.as_chunks().0)
    }

    fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.array(1)?).ok().filter(|text| !text.contains(char::is_control))
    }

    fn pairs_of_text(&mut self) -> Option<()> {
        (0..self.word()?).try_for_each(|_| self.text().and(self.text()).map(drop))
    }

    /// A number for each platform or, from Unity 2019.3 on, a list of them.
    fn for_platforms(&mut self, platforms: usize, is_nested: bool) -> Option<Vec<Words<'a>>> {
        if !is_nested {
            return self.words().filter(|words| words.len() == platforms).map(|words| vec![words]);
        }
        self.word().filter(|&count| count as usize == platforms)?;
        (0..platforms).map(|_| self.words()).collect()
    }
}

struct Blobs<'a> {
    /// Offsets, packed sizes and sizes.
    columns: [Vec<Words<'a>>; 3],
    data: &'a [u8],
}

impl<'a> Blobs<'a> {
    fn at(mut fields: Fields<'a>, is_nested: bool) -> Option<Self> {
        word_at(fields.0, 0).filter(|count| (1..=MOST_PLATFORMS).contains(count))?;
        let platforms = fields.words()?;
        if platforms.iter().any(|&platform| u32::from_le_bytes(platform) >= MOST_PLATFORMS) {
            return None;
        }
        let mut column = || fields.for_platforms(platforms.len(), is_nested);
        let columns = [column()?, column()?, column()?];
        let data = fields.array(1)?;
        let [offsets, packed, sizes] = columns.each_ref().map(|it| it.iter().map(|row| row.len()));
        let last = |column: &[Words]| Some(u32::from_le_bytes(*column.last()?.last()?) as usize);
        let fills_data = last(&columns[0])?.checked_add(last(&columns[1])?)? == data.len();
        let is_even = offsets.clone().eq(packed) && offsets.eq(sizes);
        let is_first_at_start = columns[0][0].first() == Some(&[0; 4]);
        (is_even && is_first_at_start && fills_data && !data.is_empty())
            .then_some(Self { columns, data })
    }

    /// Each one's packed bytes, if they are there, and its size.
    fn iter(&self) -> impl Iterator<Item = (Option<&'a [u8]>, usize)> {
        let [offsets, packed, sizes] = self.columns.each_ref().map(|column| {
            column.iter().copied().flatten().map(|&word| u32::from_le_bytes(word) as usize)
        });
        let bytes = |(offset, packed)| self.data.get(offset..)?.get(..packed);
        offsets.zip(packed).map(bytes).zip(sizes)
    }
}

/// The name with which an object starts.
pub fn leading_name(object: &[u8]) -> Option<&str> {
    Fields(object).text()
}

/// The name in the fields that end with `before`. An editor's name may pass for one too, but
/// comes later.
fn name_at_end(before: &[u8]) -> Option<&str> {
    let name_at = |start: usize| {
        let mut fields = Fields(&before[start..]);
        let name = fields.text().filter(|name| !name.is_empty())?;
        fields.text().and(fields.text()).and(fields.pairs_of_text())?;
        if fields.0.len() > 4 {
            fields.pairs_of_text()?;
        }
        matches!(fields.0, [0 | 1, 0, 0, 0]).then_some(name)
    };
    (before.len().saturating_sub(NAMES_BYTES)..before.len()).step_by(4).find_map(name_at)
}

pub fn search_object(search: &mut Search, object: &[u8]) -> io::Result<()> {
    let mut blob = |name, number: usize, packed: Option<&[u8]>, size| {
        search.named(name, |search| {
            search.in_part(format_args!("blob {number}"), |search| {
                let packed = packed.ok_or_else(|| damaged("it lies outside its shader"))?;
                search.stream(&mut &*lz4_block(packed, size, search.budget)?.bytes)
            });
        });
    };
    if let Some((name, size, packed)) = single_blob(object) {
        blob(Some(name), 0, Some(packed), size);
        return Ok(());
    }
    let blobs_at = |start: usize| {
        let at = |is_nested| Blobs::at(Fields(&object[start..]), is_nested);
        Some((start, at(true).or_else(|| at(false))?))
    };
    let Some((start, blobs)) = (0..object.len()).step_by(4).find_map(blobs_at) else {
        return without_blobs(search, object);
    };
    let name = name_at_end(&object[..start]);
    for (number, (packed, size)) in blobs.iter().enumerate().filter(|(_, blob)| blob.1 > 0) {
        blob(name, number, packed, size);
    }
    Ok(())
}

/// Unity 5.3 and 5.4 have a name, a script, a path, the size and the data.
fn single_blob(object: &[u8]) -> Option<(&str, usize, &[u8])> {
    let mut fields = Fields(object);
    let (name, script, _path) = (fields.text()?, fields.array(1)?, fields.text()?);
    let (size, packed) = (fields.word()? as usize, fields.array(1)?);
    // The asset's name is its file's. The script has the one that materials know it by.
    let quoted = script.strip_prefix(b"Shader \"")?.split(|&byte| byte == b'"').next();
    let name = quoted.and_then(|name| str::from_utf8(name).ok()).unwrap_or(name);
    (size > 0 && !packed.is_empty()).then_some((name, size, packed))
}

/// A shader may have no variants. Before Unity 5.3 they are text in its script.
fn without_blobs(search: &mut Search, object: &[u8]) -> io::Result<()> {
    let findings = search.findings;
    search.named(leading_name(object), |search| {
        search.through_window(&mut &*object, |search, window| {
            Marks::in_text().amid_scraps().search(search, window, ..);
            Ok(())
        })
    })?;
    if search.findings == findings && memchr::memmem::find(object, b"DXBC").is_some() {
        search.cannot_open(
            0,
            "a Unity shader that is damaged, or in a layout that dxspv doesn't know",
        );
    }
    Ok(())
}
