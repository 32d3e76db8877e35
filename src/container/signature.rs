//! Input, output and patch constant signatures, in all seven chunk forms.

use byteorder::{ByteOrder, LittleEndian};

use super::{Chunk, Tag};
use crate::error::{Result, error};
use crate::interface::SignatureElement;
use crate::limits;
use crate::lists::push_with;

/// Which of a shader's three signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureKind {
    Input,
    Output,
    PatchConstant,
}

/// The optional fields of a chunk form: stream, and minimum precision.
fn optional_fields(tag: &Tag) -> (bool, bool) {
    (matches!(tag[3], b'5' | b'1'), tag[3] == b'1')
}

fn row_words(has_stream: bool, has_precision: bool) -> usize {
    6 + usize::from(has_stream) + usize::from(has_precision)
}

/// Appends the elements of a signature chunk.
#[inline(never)]
pub fn read(chunk: &Chunk, elements: &mut Vec<SignatureElement>) -> Result<()> {
    let malformed = |what: &str, offset: usize| {
        let tag = chunk.tag.escape_ascii();
        error!(Malformed, "the {tag} chunk {what}").at_byte(chunk.offset + offset)
    };
    let Some(header) = chunk.data.first_chunk::<8>() else {
        return Err(malformed("has no header", 0));
    };
    let (count, table) = (LittleEndian::read_u32(header), LittleEndian::read_u32(&header[4..]));
    limits::at_most(count, limits::SIGNATURE_ELEMENTS, "the number of signature elements")
        .map_err(|error| error.at_byte(chunk.offset))?;
    let (has_stream, has_precision) = optional_fields(&chunk.tag);
    let row_bytes = 4 * row_words(has_stream, has_precision);
    let rows = chunk.data.get(table as usize..).unwrap_or_default();
    let Some(rows) = rows.get(..row_bytes * count as usize) else {
        return Err(malformed("ends within an element", chunk.data.len()));
    };
    let mut rest = rows;
    while let Some((row, after)) = rest.split_at_checked(row_bytes)
        && let Some(common) = row[4 * usize::from(has_stream)..].first_chunk::<24>()
    {
        let word = |at: usize| LittleEndian::read_u32(&common[4 * at..]);
        let element = push_with(elements, || SignatureElement {
            semantic_index: word(1),
            system_value: word(2),
            component_type: word(3),
            register: word(4),
            mask: common[20] & 0xf,
            usage_mask: common[21],
            ..SignatureElement::default()
        });
        if has_stream {
            element.stream = LittleEndian::read_u32(row);
            element.min_precision = row.get(28..32).map_or(0, LittleEndian::read_u32);
        }
        if !chunk.read_name(word(0), &mut element.semantic) {
            let offset = table as usize + rows.len() - rest.len();
            return Err(match chunk.data.len().saturating_sub(word(0) as usize) {
                ..=limits::NAME_BYTES => malformed("has a semantic name that doesn't end", offset),
                _ => error!(
                    LimitExceeded,
                    "a semantic name has {} bytes or more",
                    limits::NAME_BYTES
                )
                .at_byte(chunk.offset + offset),
            });
        }
        rest = after;
    }
    Ok(())
}

/// Builds a signature chunk in the oldest form that holds all of `elements`.
pub fn write(kind: SignatureKind, elements: &[SignatureElement]) -> (Tag, Vec<u8>) {
    let uses_precision = elements.iter().any(|element| element.min_precision != 0);
    let uses_streams = elements.iter().any(|element| element.stream != 0);
    let tag = *match (kind, uses_precision, uses_streams) {
        (SignatureKind::Input, false, false) => b"ISGN",
        (SignatureKind::Input, ..) => b"ISG1",
        (SignatureKind::Output, false, false) => b"OSGN",
        (SignatureKind::Output, false, true) => b"OSG5",
        (SignatureKind::Output, ..) => b"OSG1",
        (SignatureKind::PatchConstant, false, false) => b"PCSG",
        (SignatureKind::PatchConstant, ..) => b"PSG1",
    };
    let (has_stream, has_precision) = optional_fields(&tag);
    let names_start = 8 + 4 * row_words(has_stream, has_precision) * elements.len();
    let mut words = vec![elements.len() as u32, 8];
    let mut names = Vec::new();
    for element in elements {
        words.extend(has_stream.then_some(element.stream));
        words.extend([
            (names_start + names.len()) as u32,
            element.semantic_index,
            element.system_value,
            element.component_type,
            element.register,
            u32::from_le_bytes([element.mask, element.usage_mask, 0, 0]),
        ]);
        words.extend(has_precision.then_some(element.min_precision));
        names.extend(element.semantic.bytes().chain([0]));
    }
    names.resize(names.len().next_multiple_of(4), 0xab);
    (tag, words.into_iter().flat_map(u32::to_le_bytes).chain(names).collect())
}
