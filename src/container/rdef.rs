//! Resource names from the `RDEF` chunk. They only serve as debug names, so damage yields none.

use nom::Parser;
use nom::multi::fill;
use nom::number::complete::le_u32;
use smol_str::SmolStr;

use super::{Chunk, Parsed};
use crate::dxbc::{Register, RegisterClass};
use crate::limits;

/// Appends the name of each bound resource, with its first register.
pub fn read_names(chunk: &Chunk, names: &mut Vec<(Register, SmolStr)>) {
    let Some([_, _, count, table, target]) = words_at(chunk, 0) else {
        return;
    };
    let has_spaces = target & 0xffff >= 0x0501;
    let entry_bytes = if has_spaces { 40 } else { 32 };
    let entries = (0..count as usize).take(limits::RESOURCES).map_while(|index| {
        let start = (table as usize).checked_add(index * entry_bytes)?;
        let [name, input_type, _, _, _, register, _, _] = words_at(chunk, start)?;
        let [space] = if has_spaces { words_at(chunk, start + 32)? } else { [0] };
        let class = match input_type {
            0 => RegisterClass::ConstantBuffer,
            1 | 2 | 5 | 7 => RegisterClass::Resource,
            3 => RegisterClass::Sampler,
            _ => RegisterClass::Uav,
        };
        Some((Register::new(class, space, register), SmolStr::new(chunk.string_at(name)?)))
    });
    names.extend(entries);
}

fn words_at<const N: usize>(chunk: &Chunk, offset: usize) -> Option<[u32; N]> {
    let mut words = [0; N];
    let parsed: Parsed<_> = fill(le_u32, &mut words).parse(chunk.data.get(offset..)?);
    parsed.ok().map(|_| words)
}
