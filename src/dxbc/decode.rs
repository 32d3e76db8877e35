//! Decodes a code chunk. It checks the token structure alone; the analysis checks the meaning.
//!
//! Invariant: a decoded instruction has exactly one operand for each role of its opcode.

use byteorder::{ByteOrder, LittleEndian};

use super::{
    IDENTITY_SWIZZLE, Instruction, LIBRARY_PROGRAM_TYPE, Opcode, Operand, OperandKind, Program,
    opcode_flags,
};
use crate::error::{Result, bail, error};
use crate::limits;

const EXTENDED: u32 = 1 << 31;
/// The index representations of an operand token. All zero means plain numbers.
const INDEX_FORMS: u32 = 0x1ff << 22;

impl Program {
    /// Replaces the program with the one in `code`, which starts at `byte_offset` in its container.
    pub(crate) fn decode(&mut self, code: &[u8], byte_offset: usize) -> Result<()> {
        self.byte_offset = byte_offset;
        self.statements.clear();
        self.operands.clear();
        self.relatives.clear();
        self.read_tokens(code).map_err(|error| error.at_byte(byte_offset))?;

        let mut position = 2;
        while let Some(&token) = self.tokens.get(position) {
            let place = byte_offset + 4 * position;
            let Some(opcode) = Opcode::from_number(token & 0x7ff) else {
                return Err(error!(Malformed, "unknown opcode {}", token & 0x7ff).at_byte(place));
            };
            position += self.decode_statement(opcode, position).map_err(|error| {
                error.at_byte(place).in_instruction(self.statements.len(), opcode.mnemonic())
            })?;
        }
        Ok(())
    }

    fn read_tokens(&mut self, code: &[u8]) -> Result<()> {
        self.tokens.clear();
        let Some(length) = code.get(4..8).map(LittleEndian::read_u32) else {
            bail!(Malformed, "the code chunk has no version and length");
        };
        let Some(words) = code.as_chunks().0.get(..length as usize).filter(|_| length >= 2) else {
            bail!(Malformed, "the program claims {length} words of a chunk of {}", code.len() / 4);
        };
        self.tokens.extend(words.iter().map(|bytes| u32::from_le_bytes(*bytes)));
        let program_type = self.tokens[0] >> 16;
        if self.stage().is_none() && program_type != LIBRARY_PROGRAM_TYPE {
            bail!(Unsupported, "unknown program type {program_type}");
        }
        match self.shader_model() {
            (4 | 5, 0 | 1) => Ok(()),
            (major, minor) => bail!(Unsupported, "Shader Model {major}.{minor} is not 4.0 to 5.1"),
        }
    }

    /// Appends the statement at `position`, and returns its length.
    #[inline]
    fn decode_statement(&mut self, opcode: Opcode, position: usize) -> Result<usize> {
        let rest = &self.tokens[position..];
        let token = rest[0];
        let has_length_word = opcode == Opcode::CustomData
            || (token & EXTENDED != 0 && opcode.has(opcode_flags::LONG));
        let length = match has_length_word {
            true => rest.get(1).map_or(usize::MAX, |&length| length as usize),
            false => (token >> 24 & 0x7f) as usize,
        };
        let Some(words) = rest.get(..length) else {
            bail!(Malformed, "it runs past the end of the program");
        };
        let Some(mut words) = words.get(1 + usize::from(has_length_word)..) else {
            bail!(Malformed, "its length is {length}");
        };

        let mut extension_count = 0;
        let mut previous = if has_length_word { 0 } else { token };
        while previous & EXTENDED != 0 {
            previous = next_word(&mut words)?;
            extension_count += 1;
        }
        if opcode == Opcode::FCall {
            next_word(&mut words)?;
        }
        let first_operand = self.operands.len() as u32;
        let operand_count = opcode.roles().len();
        for _ in 0..operand_count {
            self.operands.push(decode_operand(&mut words, &mut self.relatives, 0)?);
        }
        let Ok(head_words) = u8::try_from(length - words.len()) else {
            bail!(LimitExceeded, "its operands take more than 255 words");
        };
        self.statements.push(Instruction {
            opcode,
            operand_count: operand_count as u8,
            extension_count,
            head_words,
            token,
            position: position as u32,
            length: length as u32,
            first_operand,
        });
        Ok(length)
    }
}

#[inline(always)]
fn next_word(words: &mut &[u32]) -> Result<u32> {
    let Some((&word, rest)) = words.split_first() else {
        bail!(Malformed, "it ends within its operands");
    };
    *words = rest;
    Ok(word)
}

/// Takes one operand off `words`. The operands in its indices go to `relatives`.
#[inline(always)]
pub(crate) fn decode_operand(
    words: &mut &[u32],
    relatives: &mut Vec<Operand>,
    depth: u32,
) -> Result<Operand> {
    let token = next_word(words)?;
    let Some(kind) = OperandKind::from_number(token >> 12 & 0xff) else {
        bail!(Malformed, "unknown operand type {}", token >> 12 & 0xff);
    };
    let field = (token >> 4) as u8;
    let (swizzle, mask) = match token & 0xf {
        0b0010 => (IDENTITY_SWIZZLE, field & 0xf),
        0b0110 => (field, 0xf),
        0b1010 => ((field & 3) * 0b01_01_01_01, 1 << (field & 3)),
        _ if token & 2 == 0 => (0, 1),
        _ => bail!(Malformed, "operand token {token:#010x} has an unknown component selection"),
    };
    let mut operand =
        Operand { token, extension: 0, values: [0; 4], kind, swizzle, mask, relative: 0 };
    if token & EXTENDED != 0 {
        operand.extension = next_word(words)?;
        if operand.extension & EXTENDED != 0 {
            bail!(Malformed, "an operand has a second extended token, and none is defined");
        }
    }
    let dimensions = (token >> 20 & 3) as usize;
    if matches!(kind, OperandKind::Immediate32 | OperandKind::Immediate64) {
        if dimensions != 0 {
            bail!(Malformed, "an immediate operand has indices");
        }
        let x = next_word(words)?;
        operand.values = if token & 2 != 0 {
            [x, next_word(words)?, next_word(words)?, next_word(words)?]
        } else if kind == OperandKind::Immediate64 {
            let y = next_word(words)?;
            operand.swizzle = IDENTITY_SWIZZLE;
            [x, y, x, y]
        } else {
            [x; 4]
        };
    } else if token & INDEX_FORMS == 0 {
        for value in &mut operand.values[..dimensions] {
            *value = next_word(words)?;
        }
    } else {
        (operand.values, operand.relative) = decode_indices(token, words, relatives, depth)?;
    }
    Ok(operand)
}

/// Decodes indices of any form, to `Operand::values` and `Operand::relative`.
#[inline(never)]
fn decode_indices(
    token: u32,
    words: &mut &[u32],
    relatives: &mut Vec<Operand>,
    depth: u32,
) -> Result<([u32; 4], u8)> {
    limits::at_most(depth + 1, limits::RELATIVE_DEPTH, "the nesting of indices")?;
    let mut values = [0; 4];
    let mut registers = [None; 3];
    let mut relative = 0;
    for index in 0..(token >> 20 & 3) as usize {
        let form = token >> (22 + 3 * index) & 7;
        values[index] = match form {
            0 | 3 => next_word(words)?,
            1 | 4 if next_word(words)? == 0 => next_word(words)?,
            1 | 4 => bail!(LimitExceeded, "an index takes more than 32 bits"),
            2 => 0,
            _ => bail!(Malformed, "unknown index representation {form}"),
        };
        if form >= 2 {
            registers[index] = Some(decode_operand(words, relatives, depth + 1)?);
            relative |= 1 << index;
        }
    }
    // Pushed last, so that one operand's registers stand together.
    values[3] = relatives.len() as u32;
    relatives.extend(registers.into_iter().flatten());
    Ok((values, relative))
}
