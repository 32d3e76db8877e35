//! Decodes a code chunk. It checks the token structure alone; the analysis checks the meaning.
//!
//! Invariant: a decoded instruction has exactly one operand for each role of its opcode.

use byteorder::{ByteOrder, LittleEndian};

use super::decode_operand::{decode_operand, next_word, short_literal, short_register};
use super::{
    EXTENDED, Instruction, LIBRARY_PROGRAM_TYPE, Opcode, Operand, OperandKind, Program,
    opcode_flags,
};
use crate::error::{Error, Result, bail, error};
use crate::fast_paths::are_on;
use crate::limits;

impl Program {
    /// Replaces the program with the one in `code`, which starts at `byte_offset` in its container.
    pub(crate) fn decode(&mut self, code: &[u8], byte_offset: usize) -> Result<()> {
        self.byte_offset = byte_offset;
        self.statements.clear();
        self.operands.clear();
        self.relatives.clear();
        self.read_tokens(code).map_err(|error| error.at_byte(byte_offset))?;

        let Self { tokens, statements, operands, relatives, .. } = self;
        let summary = decode_statements(tokens, statements, operands, relatives);
        let mut summary = summary.map_err(|error| self.locate_undecoded(error))?;
        self.relatives.iter().for_each(|operand| summary.count(operand));
        (self.highest_temp, self.indexes_outputs) = (summary.highest_temp, summary.indexes_outputs);
        Ok(())
    }

    /// Adds the place of the statement after the last one that was decoded.
    #[cold]
    fn locate_undecoded(&self, error: Error) -> Error {
        let position =
            self.statements.last().map_or(2, |last| last.position + last.length) as usize;
        let error = error.at_byte(self.byte_offset + 4 * position);
        match Opcode::from_number(self.tokens[position] & 0x7ff) {
            Some(opcode) => error.in_instruction(self.statements.len(), opcode.mnemonic()),
            None => error,
        }
    }

    fn read_tokens(&mut self, code: &[u8]) -> Result<()> {
        self.tokens.clear();
        let Some(length) = code.get(4..8).map(LittleEndian::read_u32) else {
            bail!(Malformed, "the code chunk has no version and length");
        };
        let Some(words) = code.as_chunks().0.get(..length as usize).filter(|_| length >= 2) else {
            bail!(Malformed, "the program claims {length} words of a chunk of {}", code.len() / 4);
        };
        limits::at_most(length, limits::PROGRAM_WORDS, "the program's length in words")?;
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

/// What the analysis must know of all operands before it looks at any.
#[derive(Default)]
struct OperandSummary {
    highest_temp: u32,
    indexes_outputs: bool,
}

impl OperandSummary {
    #[inline(always)]
    fn count(&mut self, operand: &Operand) {
        let temp = if operand.kind == OperandKind::Temp { operand.number() } else { 0 };
        self.highest_temp = self.highest_temp.max(temp);
        self.indexes_outputs |= operand.kind == OperandKind::Output && operand.relative != 0;
    }
}

/// Returns the summary of the operands outside indices.
#[inline(never)]
fn decode_statements(
    tokens: &[u32],
    statements: &mut Vec<Instruction>,
    operands: &mut Vec<Operand>,
    relatives: &mut Vec<Operand>,
) -> Result<OperandSummary> {
    let (mut all, mut summary) = (&tokens[2..], OperandSummary::default());
    while let Some(&token) = all.first() {
        let count = statements.len() as u32 + 1;
        limits::at_most(count, limits::STATEMENTS, "the number of instructions and declarations")?;
        let (position, first_operand) = ((tokens.len() - all.len()) as u32, operands.len() as u32);
        let short_head = Opcode::unprefixed(token & (EXTENDED | 0x7ff)).filter(|_| are_on());
        // `head_words` is set once the operands are known.
        let (mut words, operand_count) = match short_head {
            Some((opcode, operand_count)) => {
                statements.push(Instruction {
                    opcode,
                    operand_count,
                    extension_count: 0,
                    head_words: 1,
                    token,
                    position,
                    length: token >> 24,
                    first_operand,
                });
                (&all[1..], operand_count)
            }
            None => push_long_head(all, position, first_operand, statements)?,
        };
        // Operands are read from all that follows, so that reading them takes one check, not many.
        for _ in 0..operand_count {
            if let Some((operand, count)) =
                words.first_chunk().filter(|_| are_on()).and_then(short_register)
            {
                operands.push(operand);
                summary.count(&operand);
                words = &words[count..];
            } else if let Some((operand, count)) =
                words.first_chunk().filter(|_| are_on()).and_then(short_literal)
            {
                operands.push(operand);
                words = &words[count..];
            } else {
                words = push_any_operand(words, operands, relatives)
                    .map_err(|error| withdraw(statements, error))?;
                summary.count(&operands[operands.len() - 1]);
            }
        }
        let head_words = all.len() - words.len();
        let Some(last) = statements.last_mut() else { break };
        let length = last.length as usize;
        if length > all.len() || head_words > length || head_words > u8::MAX.into() {
            return Err(withdraw(statements, misfit(head_words, length, all.len())));
        }
        (last.head_words, all) = (head_words as u8, &all[length..]);
    }
    Ok(summary)
}

/// Drops the statement whose operands are wrong.
#[cold]
fn withdraw(statements: &mut Vec<Instruction>, error: Error) -> Error {
    statements.pop();
    error
}

/// Pushes a statement with extended tokens or a prefix. Returns the words from its first operand
/// on, and the count of operands.
#[inline(never)]
fn push_long_head<'a>(
    all: &'a [u32],
    position: u32,
    first_operand: u32,
    statements: &mut Vec<Instruction>,
) -> Result<(&'a [u32], u8)> {
    let mut words = all;
    let token = next_word(&mut words)?;
    let Some(opcode) = Opcode::from_number(token & 0x7ff) else {
        bail!(Malformed, "unknown opcode {}", token & 0x7ff);
    };
    let (mut length, mut extension_count) = (token >> 24 & 0x7f, 0);
    if opcode == Opcode::CustomData || token & EXTENDED != 0 && opcode.has(opcode_flags::LONG) {
        length = next_word(&mut words)?;
    } else {
        let mut previous = token;
        while previous & EXTENDED != 0 && u32::from(extension_count) < length {
            previous = next_word(&mut words)?;
            extension_count += 1;
        }
    }
    if opcode == Opcode::FCall {
        next_word(&mut words)?;
    }
    let operand_count = opcode.info().operand_count;
    statements.push(Instruction {
        opcode,
        operand_count,
        extension_count,
        head_words: 1,
        token,
        position,
        length,
        first_operand,
    });
    Ok((words, operand_count))
}

/// Returns the words after the operand.
#[inline(never)]
fn push_any_operand<'a>(
    mut words: &'a [u32],
    operands: &mut Vec<Operand>,
    relatives: &mut Vec<Operand>,
) -> Result<&'a [u32]> {
    operands.push(decode_operand(&mut words, relatives, 0)?);
    Ok(words)
}

#[cold]
fn misfit(head_words: usize, length: usize, room: usize) -> Error {
    if length > room {
        error!(Malformed, "it runs past the end of the program")
    } else if head_words > length {
        error!(Malformed, "its length is {length}, so it ends within its operands")
    } else {
        error!(LimitExceeded, "its operands take more than 255 words")
    }
}
