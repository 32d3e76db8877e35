//! Decodes one operand.

use super::{EXTENDED, Operand, OperandKind};
use crate::components::IDENTITY_SWIZZLE;
use crate::error::{Error, Result, bail, error};
use crate::limits;

/// The index representations of an operand token. All zero means literals.
const INDEX_FORMS: u32 = 0x1ff << 22;

/// One static, so that one register reaches both.
struct Tables {
    /// By a token's low 12 bits: `Operand::swizzle` and above it `Operand::mask`, or `NO_SELECTION`.
    selections: [u16; 1 << 12],
    /// By the bits above those: the kind, if it is a register with one or two literals.
    short_kinds: [Option<OperandKind>; 3 << 8],
}

const NO_SELECTION: u16 = u16::MAX;

static TABLES: Tables = {
    let mut tables = Tables { selections: [NO_SELECTION; _], short_kinds: [None; _] };
    let mut bits = 0;
    while bits < tables.selections.len() {
        let field = (bits >> 4) as u8;
        tables.selections[bits] = match bits & 0xf {
            0b0010 => u16::from_le_bytes([IDENTITY_SWIZZLE, field & 0xf]),
            0b0110 => u16::from_le_bytes([field, 0xf]),
            0b1010 => u16::from_le_bytes([(field & 3) * 0b01_01_01_01, 1 << (field & 3)]),
            _ if bits & 2 == 0 => u16::from_le_bytes([0, 1]),
            _ => NO_SELECTION,
        };
        bits += 1;
    }
    let mut at = 0;
    while at < OperandKind::ALL.len() {
        let kind = OperandKind::ALL[at];
        if !matches!(kind, OperandKind::Immediate32 | OperandKind::Immediate64) {
            tables.short_kinds[1 << 8 | kind as usize] = Some(kind);
            tables.short_kinds[2 << 8 | kind as usize] = Some(kind);
        }
        at += 1;
    }
    tables
};

/// The swizzle and the mask.
#[inline(always)]
fn selection(token: u32) -> Option<[u8; 2]> {
    let both = TABLES.selections[token as usize & 0xfff];
    (both != NO_SELECTION).then_some(both.to_le_bytes())
}

/// Most operands are registers with one or two numbers, and are spared [`decode_operand`].
/// Returns the count of words too.
#[inline(always)]
pub fn short_register(words: &[u32; 3]) -> Option<(Operand, usize)> {
    let token = words[0];
    let kind = (*TABLES.short_kinds.get(token as usize >> 12)?)?;
    let [swizzle, mask] = selection(token)?;
    let numbers = token >> 20;
    let values = [words[1], words[2] & 1u32.wrapping_sub(numbers), 0, 0];
    let operand = Operand { token, extension: 0, values, kind, swizzle, mask, relative: 0 };
    Some((operand, 1 + numbers as usize))
}

/// A literal of one word or four, and its count of words with the token.
#[inline(always)]
pub fn short_literal(words: &[u32; 5]) -> Option<(Operand, usize)> {
    let (token, kind) = (words[0], OperandKind::Immediate32);
    if token >> 12 != kind as u32 {
        return None;
    }
    let [swizzle, mask] = selection(token)?;
    let step = token as usize >> 1 & 1;
    let values = [words[1], words[1 + step], words[1 + 2 * step], words[1 + 3 * step]];
    let operand = Operand { token, extension: 0, values, kind, swizzle, mask, relative: 0 };
    Some((operand, 2 + 3 * step))
}

/// Takes one operand off `words`. The operands in its indices go to `relatives`.
#[inline(always)]
pub(crate) fn decode_operand(
    words: &mut &[u32],
    relatives: &mut Vec<Operand>,
    depth: u32,
) -> Result<Operand> {
    let token = next_word(words)?;
    let extension = if token & EXTENDED != 0 { next_word(words)? } else { 0 };
    let kind = OperandKind::from_number(token >> 12 & 0xff).filter(|_| extension & EXTENDED == 0);
    let (Some(kind), Some([swizzle, mask])) = (kind, selection(token)) else {
        return Err(bad_operand(token));
    };
    let mut operand =
        Operand { token, extension, values: [0; 4], kind, swizzle, mask, relative: 0 };
    let dimensions = token >> 20 & 3;
    if operand.immediate().is_none() {
        if token & INDEX_FORMS != 0 {
            (operand.values, operand.relative) = decode_indices(token, words, relatives, depth)?;
        } else {
            let mut index = |at| if at < dimensions { next_word(words) } else { Ok(0) };
            operand.values = [index(0)?, index(1)?, index(2)?, 0];
        }
    } else if dimensions != 0 {
        bail!(Malformed, "an immediate operand has indices");
    } else if token & 2 != 0 {
        (operand.values, *words) =
            words.split_first_chunk().map(|(values, rest)| (*values, rest)).ok_or_else(cut_off)?;
    } else if kind == OperandKind::Immediate32 {
        operand.values = [next_word(words)?; 4];
    } else {
        let [low, high] = [next_word(words)?, next_word(words)?];
        (operand.values, operand.swizzle) = ([low, high, low, high], IDENTITY_SWIZZLE);
    }
    Ok(operand)
}

#[cold]
fn bad_operand(token: u32) -> Error {
    if OperandKind::from_number(token >> 12 & 0xff).is_none() {
        error!(Malformed, "unknown operand type {}", token >> 12 & 0xff)
    } else if selection(token).is_none() {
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

#[inline(always)]
pub fn next_word(words: &mut &[u32]) -> Result<u32> {
    let (&word, rest) = words.split_first().ok_or_else(cut_off)?;
    *words = rest;
    Ok(word)
}

#[cold]
fn cut_off() -> Error {
    error!(Malformed, "it ends within its operands")
}
