//! Decodes a code chunk. It checks the token structure alone; the analysis checks the meaning.
//!
//! Invariant: a decoded instruction has exactly one operand for each role of its opcode.

use byteorder::{ByteOrder, LittleEndian};

use super::{
    IDENTITY_SWIZZLE, Instruction, LIBRARY_PROGRAM_TYPE, Opcode, Operand, OperandKind, Program,
    opcode_flags,
};
use crate::error::{Error, Result, bail, error};
use crate::limits;

const EXTENDED: u32 = 1 << 31;
/// The index representations of an operand token. All zero means plain numbers.
const INDEX_FORMS: u32 = 0x1ff << 22;

impl Program {
    /// Replaces the program with the one in `code`, which starts at `byte_offset` in its container.
    #[inline(never)]
    pub(crate) fn decode(&mut self, code: &[u8], byte_offset: usize) -> Result<()> {
        self.byte_offset = byte_offset;
        self.statements.clear();
        self.operands.clear();
        self.relatives.clear();
        self.read_tokens(code).map_err(|error| error.at_byte(byte_offset))?;

        let Self { tokens, statements, operands, relatives, highest_temp, .. } = self;
        *highest_temp = 0;
        let mut position = 2;
        while let Some(&token) = tokens.get(position) {
            let place = byte_offset + 4 * position;
            let Some(opcode) = Opcode::from_number(token & 0x7ff) else {
                return Err(error!(Malformed, "unknown opcode {}", token & 0x7ff).at_byte(place));
            };
            let statement =
                decode_statement(opcode, tokens, position, operands, relatives, highest_temp)
                    .map_err(|error| {
                        error.at_byte(place).in_instruction(statements.len(), opcode.mnemonic())
                    })?;
            position += statement.length as usize;
            statements.push(statement);
        }
        *highest_temp = relatives.iter().map(temp_number).fold(*highest_temp, u32::max);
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
}

#[inline(always)]
fn temp_number(operand: &Operand) -> u32 {
    if operand.kind == OperandKind::Temp { operand.values[0] } else { 0 }
}

/// Decodes the statement at `position`, and appends its operands.
#[inline(always)]
fn decode_statement(
    opcode: Opcode,
    tokens: &[u32],
    position: usize,
    operands: &mut Vec<Operand>,
    relatives: &mut Vec<Operand>,
    highest_temp: &mut u32,
) -> Result<Instruction> {
    // Operands are read from all that follows, so that reading them takes one check, not many.
    let mut words = &tokens[position..];
    let available = words.len();
    let token = next_word(&mut words)?;
    let mut length = (token >> 24 & 0x7f) as usize;
    let mut extension_count = 0u8;
    if token & EXTENDED != 0 || matches!(opcode, Opcode::CustomData | Opcode::FCall) {
        if opcode == Opcode::CustomData || token & EXTENDED != 0 && opcode.has(opcode_flags::LONG) {
            length = next_word(&mut words)? as usize;
        } else {
            let mut previous = token;
            while previous & EXTENDED != 0 && usize::from(extension_count) < length {
                previous = next_word(&mut words)?;
                extension_count += 1;
            }
        }
        if opcode == Opcode::FCall {
            next_word(&mut words)?;
        }
    }
    let Some(after) = available.checked_sub(length) else {
        bail!(Malformed, "it runs past the end of the program");
    };
    let (first_operand, operand_count) = (operands.len() as u32, opcode.roles().len());
    for _ in 0..operand_count {
        if words.len() <= after {
            return Err(too_short(length));
        }
        // Most operands are registers with one or two numbers, and are spared the general case.
        if let [token, first, second, ..] = *words
            && let dimensions @ (1 | 2) = token >> 20
            && let [swizzle, mask @ ..=0xf] = SELECTIONS[(token & 0xfff) as usize]
            && let Some(kind) = OperandKind::from_number(token >> 12 & 0xff)
            && !matches!(kind, OperandKind::Immediate32 | OperandKind::Immediate64)
        {
            let values = [first, if dimensions == 2 { second } else { 0 }, 0, 0];
            let operand = Operand { token, extension: 0, values, kind, swizzle, mask, relative: 0 };
            *highest_temp = temp_number(&operand).max(*highest_temp);
            operands.push(operand);
            words = &words[1 + dimensions as usize..];
        } else {
            words = push_any_operand(words, operands, relatives, highest_temp)?;
        }
    }
    if words.len() < after {
        return Err(too_short(length));
    }
    let Ok(head_words) = u8::try_from(available - words.len()) else {
        bail!(LimitExceeded, "its operands take more than 255 words");
    };
    Ok(Instruction {
        opcode,
        operand_count: operand_count as u8,
        extension_count,
        head_words,
        token,
        position: position as u32,
        length: length as u32,
        first_operand,
    })
}

/// Returns the words after the operand.
#[inline(never)]
fn push_any_operand<'a>(
    mut words: &'a [u32],
    operands: &mut Vec<Operand>,
    relatives: &mut Vec<Operand>,
    highest_temp: &mut u32,
) -> Result<&'a [u32]> {
    let operand = decode_operand(&mut words, relatives, 0)?;
    *highest_temp = temp_number(&operand).max(*highest_temp);
    operands.push(operand);
    Ok(words)
}

#[cold]
fn too_short(length: usize) -> Error {
    error!(Malformed, "its length is {length}, so it ends within its operands")
}

#[cold]
fn cut_off() -> Error {
    error!(Malformed, "it ends within its operands")
}

#[inline(always)]
fn next_word(words: &mut &[u32]) -> Result<u32> {
    let (&word, rest) = words.split_first().ok_or_else(cut_off)?;
    *words = rest;
    Ok(word)
}

/// `Operand::swizzle` and `Operand::mask` for the low 12 bits of a token, or `NO_SELECTION`.
static SELECTIONS: [[u8; 2]; 1 << 12] = {
    let mut table = [NO_SELECTION; 1 << 12];
    let mut bits = 0;
    while bits < table.len() {
        let field = (bits >> 4) as u8;
        table[bits] = match bits & 0xf {
            0b0010 => [IDENTITY_SWIZZLE, field & 0xf],
            0b0110 => [field, 0xf],
            0b1010 => [(field & 3) * 0b01_01_01_01, 1 << (field & 3)],
            _ if bits & 2 == 0 => [0, 1],
            _ => NO_SELECTION,
        };
        bits += 1;
    }
    table
};
const NO_SELECTION: [u8; 2] = [0, 0xff];

/// For each count, the mask that keeps so many of four words.
const FIRST_WORDS: [[u32; 4]; 4] = [[0; 4], [!0, 0, 0, 0], [!0, !0, 0, 0], [!0, !0, !0, 0]];

/// Takes one operand off `words`. The operands in its indices go to `relatives`.
#[inline(always)]
pub(crate) fn decode_operand(
    words: &mut &[u32],
    relatives: &mut Vec<Operand>,
    depth: u32,
) -> Result<Operand> {
    // A token, its extension, and four values are the most that a plain operand has.
    let padded;
    let window: &[u32; 6] = match words.first_chunk() {
        Some(window) => window,
        None => {
            padded = std::array::from_fn(|at| words.get(at).copied().unwrap_or(0));
            &padded
        }
    };
    let token = window[0];
    let head_words = 1 + (token >> 31) as usize;
    let extension = if token & EXTENDED != 0 { window[1] } else { 0 };
    let [swizzle, mask] = SELECTIONS[(token & 0xfff) as usize];
    let kind = OperandKind::from_number(token >> 12 & 0xff);
    let Some(kind) = kind.filter(|_| mask <= 0xf && extension & EXTENDED == 0) else {
        return Err(bad_operand(token));
    };
    let [x, y, z, w] = [0, 1, 2, 3].map(|at| window[head_words + at]);
    let mut operand =
        Operand { token, extension, values: [x, y, z, w], kind, swizzle, mask, relative: 0 };
    let dimensions = (token >> 20 & 3) as usize;
    let value_words = if !matches!(kind, OperandKind::Immediate32 | OperandKind::Immediate64) {
        if token & INDEX_FORMS != 0 {
            let mut rest = words.get(head_words..).ok_or_else(cut_off)?;
            (operand.values, operand.relative) =
                decode_indices(token, &mut rest, relatives, depth)?;
            *words = rest;
            return Ok(operand);
        }
        let kept = FIRST_WORDS[dimensions];
        operand.values = [x & kept[0], y & kept[1], z & kept[2], 0];
        dimensions
    } else if dimensions != 0 {
        bail!(Malformed, "an immediate operand has indices");
    } else if token & 2 != 0 {
        4
    } else if kind == OperandKind::Immediate32 {
        operand.values = [x; 4];
        1
    } else {
        (operand.values, operand.swizzle) = ([x, y, x, y], IDENTITY_SWIZZLE);
        2
    };
    *words = words.get(head_words + value_words..).ok_or_else(cut_off)?;
    Ok(operand)
}

#[cold]
fn bad_operand(token: u32) -> Error {
    if OperandKind::from_number(token >> 12 & 0xff).is_none() {
        error!(Malformed, "unknown operand type {}", token >> 12 & 0xff)
    } else if SELECTIONS[(token & 0xfff) as usize] == NO_SELECTION {
        error!(Malformed, "operand token {token:#010x} has an unknown component selection")
    } else {
        error!(Malformed, "an operand has a second extended token, and none is defined")
    }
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
