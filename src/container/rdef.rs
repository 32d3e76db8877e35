//! Resource names from the `RDEF` chunk. They only serve as debug names, so damage yields none.

use nom::Parser;
use nom::multi::fill;
use nom::number::complete::le_u32;
use smol_str::SmolStr;

use super::{Chunk, Parsed};
use crate::interface::{Register, RegisterClass, Stage};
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
        Some((Register::new(class, space, register), chunk.string_at(name)?.into()))
    });
    names.extend(entries);
}

/// Builds a chunk that has these names, and as yet no layouts.
pub fn write_names(
    names: &[(Register, SmolStr)],
    stage: Option<Stage>,
    (major, minor): (u8, u8),
) -> Vec<u8> {
    let has_spaces = (major, minor) >= (5, 1);
    let program_types = [0xffff, 0xfffe, 0x4753, 0x4853, 0x4453, 0x4353];
    let program_type = stage.map_or(0x4c46, |stage| program_types[stage as usize]);
    let target = program_type << 16 | u32::from(major) << 8 | u32::from(minor);
    let entry_bytes = if has_spaces { 40 } else { 32 };
    let header_bytes = if major >= 5 { 60 } else { 28 };
    let count = names.len() as u32;
    let strings_start = header_bytes + count * entry_bytes;
    let mut strings = b"dxspv\0".to_vec();
    let mut words = vec![0, 0, count, header_bytes, target, 0, strings_start];
    if major >= 5 {
        // A tag, the size of each kind of record, and the number of interface slots.
        let tag = if has_spaces { 0x2544_1313 } else { u32::from_le_bytes(*b"RD11") };
        words.extend([tag, header_bytes, 24, entry_bytes, 40, 36, 12, 0]);
    }
    for (id, (register, name)) in (0..).zip(names) {
        let input_type = [0, 3, 2, 4][register.class as usize];
        let name_offset = strings_start + strings.len() as u32;
        words.extend([name_offset, input_type, 0, 0, 0, register.index, 1, 0]);
        if has_spaces {
            words.extend([register.space, id]);
        }
        strings.extend(name.bytes().chain([0]));
    }
    strings.resize(strings.len().next_multiple_of(4), 0xab);
    words.into_iter().flat_map(u32::to_le_bytes).chain(strings).collect()
}

pub(super) fn words_at<const N: usize>(chunk: &Chunk, offset: usize) -> Option<[u32; N]> {
    let mut words = [0; N];
    let parsed: Parsed<_> = fill(le_u32, &mut words).parse(chunk.data.get(offset..)?);
    parsed.ok().map(|_| words)
}
