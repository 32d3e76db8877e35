//! Input, output and patch constant signatures, in all seven chunk forms.

use super::{Chunk, Name, Tag};
use crate::dxbc::ComponentType;
use crate::error::{Result, error};
use crate::limits;

/// Which of a shader's three signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureKind {
    Input,
    Output,
    PatchConstant,
}

impl SignatureKind {
    pub fn of_chunk(tag: &Tag) -> Option<Self> {
        match tag {
            b"ISGN" | b"ISG1" => Some(Self::Input),
            b"OSGN" | b"OSG1" | b"OSG5" => Some(Self::Output),
            b"PCSG" | b"PSG1" => Some(Self::PatchConstant),
            _ => None,
        }
    }
}

/// The register of an element that is no `v#` or `o#`, such as `oDepth`.
pub const NO_REGISTER: u32 = u32::MAX;

/// One row of a signature: a semantic, and the register components that carry it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SignatureElement {
    pub(crate) semantic: Name,
    pub(crate) semantic_index: u32,
    /// A `D3D_NAME`. Up to 10 these equal [`crate::dxbc::SystemValue`]'s numbers.
    pub(crate) system_value: u32,
    /// A `D3D_REGISTER_COMPONENT_TYPE`.
    pub(crate) component_type: u32,
    pub(crate) register: u32,
    pub(crate) stream: u32,
    /// A `D3D_MIN_PRECISION`.
    pub(crate) min_precision: u32,
    pub(crate) mask: u8,
    /// Of an input, the components that are read; of an output, those that are never written.
    pub(crate) usage_mask: u8,
}

impl SignatureElement {
    /// An element without a system value. Bit 0 of `mask` is x.
    pub fn new(
        semantic: &str,
        semantic_index: u32,
        register: u32,
        mask: u8,
        component_type: ComponentType,
    ) -> Self {
        Self {
            semantic: semantic.into(),
            semantic_index,
            register,
            mask: mask & 0xf,
            component_type: component_type as u32,
            ..Self::default()
        }
    }

    /// The semantic name, such as `TEXCOORD`.
    pub fn semantic(&self) -> &str {
        &self.semantic
    }

    /// The number after the semantic name.
    pub fn semantic_index(&self) -> u32 {
        self.semantic_index
    }

    /// The system value as a `D3D_NAME`, or 0.
    pub fn system_value(&self) -> u32 {
        self.system_value
    }

    /// The type of the components. An unknown one counts as float.
    pub fn component_type(&self) -> ComponentType {
        match self.component_type {
            1 => ComponentType::Uint,
            2 => ComponentType::Int,
            _ => ComponentType::Float,
        }
    }

    /// The `v#` or `o#`, unless the element has a register of its own, such as `oDepth`.
    pub fn register(&self) -> Option<u32> {
        (self.register != NO_REGISTER).then_some(self.register)
    }

    /// The components of the register; bit 0 is x.
    pub fn mask(&self) -> u8 {
        self.mask
    }

    /// The geometry shader stream.
    pub fn stream(&self) -> u32 {
        self.stream
    }

    /// Semantics compare without regard to letter case.
    pub(crate) fn has_semantic(&self, name: &str, index: u32) -> bool {
        self.semantic_index == index && self.semantic.eq_ignore_ascii_case(name)
    }
}

/// The optional fields of a chunk form: stream, and minimum precision.
fn optional_fields(tag: &Tag) -> (bool, bool) {
    (matches!(tag[3], b'5' | b'1'), tag[3] == b'1')
}

fn row_words(has_stream: bool, has_precision: bool) -> usize {
    6 + usize::from(has_stream) + usize::from(has_precision)
}

/// Replaces `elements` with those of a signature chunk.
#[inline(never)]
pub fn read(chunk: &Chunk, elements: &mut Vec<SignatureElement>) -> Result<()> {
    let malformed = |what: &str, offset: usize| {
        let tag = chunk.tag.escape_ascii();
        error!(Malformed, "the {tag} chunk {what}").at_byte(chunk.offset + offset)
    };
    let &[count, table, ..] = chunk.data.as_chunks().0 else {
        return Err(malformed("has no header", 0));
    };
    let [count, table] = [count, table].map(u32::from_le_bytes);
    limits::at_most(count, limits::SIGNATURE_ELEMENTS, "the number of signature elements")
        .map_err(|error| error.at_byte(chunk.offset))?;
    let (has_stream, has_precision) = optional_fields(&chunk.tag);
    let row_words = row_words(has_stream, has_precision);
    let (mut words, _) = chunk.data.get(table as usize..).unwrap_or_default().as_chunks();
    elements.clear();
    for index in 0..count as usize {
        let offset = table as usize + 4 * row_words * index;
        let row = words
            .split_off(..row_words)
            .ok_or_else(|| malformed("ends within an element", offset.min(chunk.data.len())))?;
        let (stream, row) = row.split_at(usize::from(has_stream));
        let word =
            |words: &[[u8; 4]], at: usize| words.get(at).copied().map_or(0, u32::from_le_bytes);
        let semantic = chunk
            .name_at(word(row, 0))
            .ok_or_else(|| malformed("has a semantic name that doesn't end", offset))?;
        let [mask, usage_mask, ..] = word(row, 5).to_le_bytes();
        elements.push(SignatureElement {
            semantic,
            semantic_index: word(row, 1),
            system_value: word(row, 2),
            component_type: word(row, 3),
            register: word(row, 4),
            stream: word(stream, 0),
            min_precision: word(row, 6),
            mask: mask & 0xf,
            usage_mask,
        });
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
