//! Encodes statements, in the form that fxc chooses wherever the format allows several.

use super::{EXTENDED, ReturnType, extension_type, opcode_flags};
use super::{LIBRARY_PROGRAM_TYPE, MinPrecision, Opcode, OperandKind, Selection};
use crate::error::{Result, bail};
use crate::interface::{Dimension, Stage};

/// The most that an opcode token's length field holds.
const SHORT_LENGTH: usize = 0x7f;

/// The first token of a program. No stage means a library function.
pub fn version_token(stage: Option<Stage>, (major, minor): (u8, u8)) -> u32 {
    let program_type = stage.map_or(LIBRARY_PROGRAM_TYPE, |stage| stage as u32);
    program_type << 16 | u32::from(major << 4 | minor)
}

/// Four return types, as a typed declaration holds them.
pub fn return_types_word(types: [ReturnType; 4]) -> u32 {
    types.iter().rfold(0, |word, &return_type| word << 4 | return_type as u32)
}

/// One index of an operand: a number, plus perhaps a register.
#[derive(Clone, Debug)]
pub struct Index {
    pub constant: u32,
    pub register: Option<OperandDraft>,
}

impl From<u32> for Index {
    fn from(constant: u32) -> Self {
        Self { constant, register: None }
    }
}

/// An operand to encode.
#[derive(Clone, Debug)]
pub struct OperandDraft {
    pub kind: OperandKind,
    pub selection: Selection,
    /// At most three.
    pub indices: Vec<Index>,
    /// The words of an immediate.
    pub values: Vec<u32>,
    pub negated: bool,
    pub absolute: bool,
    pub min_precision: Option<MinPrecision>,
    pub non_uniform: bool,
}

impl OperandDraft {
    pub fn new(kind: OperandKind, selection: Selection) -> Self {
        Self {
            kind,
            selection,
            indices: Vec::new(),
            values: Vec::new(),
            negated: false,
            absolute: false,
            min_precision: None,
            non_uniform: false,
        }
    }

    pub fn encode(&self, words: &mut Vec<u32>) {
        let components = match self.selection {
            Selection::None => 0,
            Selection::Scalar => 1,
            Selection::Mask(mask) => 0b0010 | u32::from(mask) << 4,
            Selection::Swizzle(swizzle) => 0b0110 | u32::from(swizzle) << 4,
            Selection::Select(component) => 0b1010 | u32::from(component) << 4,
        };
        let start = words.len();
        words.push(components | (self.kind as u32) << 12 | (self.indices.len() as u32) << 20);
        let modifiers = u32::from(self.negated) << 6
            | u32::from(self.absolute) << 7
            | self.min_precision.map_or(0, |precision| precision as u32) << 14
            | u32::from(self.non_uniform) << 17;
        if modifiers != 0 {
            words[start] |= EXTENDED;
            words.push(modifiers | 1);
        }
        words.extend(&self.values);
        for (at, index) in self.indices.iter().enumerate() {
            let Some(register) = &index.register else {
                words.push(index.constant);
                continue;
            };
            let has_constant = index.constant != 0;
            words[start] |= (2 + u32::from(has_constant)) << (22 + 3 * at);
            words.extend(has_constant.then_some(index.constant));
            register.encode(words);
        }
    }
}

/// An instruction or declaration to encode.
#[derive(Clone, Debug)]
pub struct StatementDraft {
    pub opcode: Opcode,
    /// The opcode token from bit 11 on. For custom data, its class.
    pub controls: u32,
    /// Each from -8 to 7.
    pub texel_offset: Option<[i32; 3]>,
    /// With the structure stride, which has 12 bits.
    pub dimension: Option<(Dimension, u32)>,
    pub return_types: Option<[ReturnType; 4]>,
    /// Of an `fcall`.
    pub call_site: Option<u32>,
    pub operands: Vec<OperandDraft>,
    /// A declaration's numbers, custom data, or padding.
    pub trailing: Vec<u32>,
}

impl StatementDraft {
    pub fn new(opcode: Opcode) -> Self {
        Self {
            opcode,
            controls: 0,
            texel_offset: None,
            dimension: None,
            return_types: None,
            call_site: None,
            operands: Vec::new(),
            trailing: Vec::new(),
        }
    }

    fn extensions(&self) -> impl Iterator<Item = u32> {
        let offset = self.texel_offset.map(|offset| {
            let [u, v, w] = offset.map(|texels| texels as u32 & 0xf);
            extension_type::TEXEL_OFFSET | u << 9 | v << 13 | w << 17
        });
        let dimension = self.dimension.map(|(dimension, stride)| {
            extension_type::DIMENSION | (dimension as u32) << 6 | stride << 11
        });
        let types = self.return_types.map(return_types_word);
        let types = types.map(|word| extension_type::RETURN_TYPE | word << 6);
        [offset, dimension, types].into_iter().flatten()
    }

    pub fn encode(&self) -> Result<Vec<u32>> {
        let mut words = vec![self.opcode as u32 | self.controls << 11];
        for (previous, extension) in self.extensions().enumerate() {
            words[previous] |= EXTENDED;
            words.push(extension);
        }
        words.extend(self.call_site);
        self.operands.iter().for_each(|operand| operand.encode(&mut words));
        words.extend(&self.trailing);

        let length = words.len();
        if self.opcode == Opcode::CustomData {
            words.insert(1, length as u32 + 1);
        } else if length <= SHORT_LENGTH {
            words[0] |= (length as u32) << 24;
        } else if self.opcode.has(opcode_flags::LONG) {
            words[0] |= EXTENDED;
            words.insert(1, length as u32 + 1);
        } else {
            bail!(LimitExceeded, "it takes {length} words, but the limit is {SHORT_LENGTH}");
        }
        Ok(words)
    }
}
