//! Input, output and patch constant signatures, in all seven chunk forms.

use byteorder::{ByteOrder, LittleEndian};

use super::{Chunk, Name, Tag};
use crate::dxbc::ComponentType;
use crate::error::{Result, error};
use crate::limits;
use crate::lists::push_with;

/// Which of a shader's three signatures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SignatureKind {
    Input,
    Output,
    PatchConstant,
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

    /// The same element as the system value with this `D3D_NAME`, such as 1 for `SV_Position`.
    #[must_use]
    pub fn with_system_value(self, system_value: u32) -> Self {
        Self { system_value, ..self }
    }

    /// The same element in another stream of a geometry shader.
    #[must_use]
    pub fn with_stream(self, stream: u32) -> Self {
        Self { stream, ..self }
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
