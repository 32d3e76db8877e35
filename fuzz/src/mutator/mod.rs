//! Damages shaders in ways that pass the checksum and, mostly, the decoder.
//!
//! An input is a container, followed by the [`settings`] to translate it with.

mod code;
mod tokens;

use std::ops::Range;

use dxspv::unstable::{Container, write_container};
use fastrand::Rng;

use crate::bytes::{self, awkward_number, span};
use crate::settings;
use tokens::Code;

const SIGNATURE_TAGS: [&[u8; 4]; 7] =
    [b"ISGN", b"OSGN", b"PCSG", b"OSG5", b"ISG1", b"OSG1", b"PSG1"];
const OTHER_TAGS: [&[u8; 4]; 8] =
    [b"SHDR", b"SHEX", b"RDEF", b"SFI0", b"RTS0", b"DXIL", b"LIBF", b"FX10"];

/// An input, taken apart.
#[derive(Clone, Default)]
struct Parts {
    chunks: Vec<([u8; 4], Vec<u8>)>,
    settings: Vec<u8>,
}

impl Parts {
    fn read(input: &[u8]) -> Option<Self> {
        let container = Container::parse(input).ok()?;
        // Entries may share one large chunk, so all of them could take quadratic memory.
        let chunks = container.chunks().take(64).map(|it| (it.tag, it.data.to_vec())).collect();
        Some(Self { chunks, settings: input[container.bytes().len()..].to_vec() })
    }

    fn write(&self) -> Vec<u8> {
        let chunks: Vec<_> = self.chunks.iter().map(|(tag, data)| (*tag, &data[..])).collect();
        [write_container(&chunks), self.settings.clone()].concat()
    }

    fn edit_code<T>(&mut self, edit: impl FnOnce(&mut Code) -> T) -> Option<T> {
        let (_, data) = self.chunks.iter_mut().find(|(tag, _)| matches!(tag, b"SHDR" | b"SHEX"))?;
        let mut code = Code::read(data);
        let result = edit(&mut code);
        *data = code.write();
        Some(result)
    }
}

/// Makes one change to a shader or its settings, most often to its program.
pub fn damage_shader(input: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    let (Some(mut parts), 1..) = (Parts::read(input), rng.u8(..16)) else {
        return damage_container(input, donor, rng);
    };
    match rng.u8(..10) {
        0 => damage_signature(&mut parts, rng),
        1 => settings::damage(&mut parts.settings, rng),
        _ => {
            let donor = Parts::read(donor).and_then(|mut it| it.edit_code(std::mem::take));
            parts.edit_code(|code| code::damage(code, &donor.unwrap_or_default(), rng));
        }
    }
    *input = parts.write();
}

/// Makes one change to a container's table or to the bytes of a chunk, and signs it again.
pub fn damage_container(input: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    let Some(mut parts) = Parts::read(input).filter(|parts| !parts.chunks.is_empty()) else {
        bytes::damage(input, donor, rng);
        return sign(input);
    };
    let (at, other) = (rng.usize(..parts.chunks.len()), rng.usize(..parts.chunks.len()));
    let choice = rng.u8(..12);
    match choice {
        0 => drop(parts.chunks.remove(at)),
        1 => parts.chunks.swap(at, other),
        2 => {
            let foreign = rng.choice(Parts::read(donor).unwrap_or_default().chunks);
            parts.chunks.splice(at..at + rng.usize(..2), foreign);
        }
        3 => parts.chunks[at].0 = *rng.choice([&SIGNATURE_TAGS[..], &OTHER_TAGS].concat()).unwrap(),
        4 | 5 => damage_signature(&mut parts, rng),
        6..=9 => bytes::damage(&mut parts.chunks[at].1, donor, rng),
        _ => {}
    }
    *input = parts.write();
    if choice == 10 {
        // The size, the count, an entry of the table, or the size of a chunk.
        let start = word(input, 32 + 4 * at).unwrap_or(0) as usize;
        let place = [24, 28, 32 + 4 * at, start + 4][rng.usize(..4)];
        let near = word(input, place).unwrap_or(0).wrapping_add_signed(rng.i32(-8..=8));
        set_word(input, place, if rng.bool() { near } else { awkward_number(rng) });
    } else if choice == 11 {
        let size = rng.usize(..input.len());
        input.truncate(size);
        set_word(input, 24, size as u32);
    }
    sign(input);
}

fn word(bytes: &[u8], at: usize) -> Option<u32> {
    bytes.get(at..)?.first_chunk().copied().map(u32::from_le_bytes)
}

fn set_word(bytes: &mut [u8], at: usize, value: u32) {
    if let Some(place) = bytes.get_mut(at..).and_then(|rest| rest.first_chunk_mut()) {
        *place = value.to_le_bytes();
    }
}

/// Writes the checksum of as many bytes as the header claims.
pub fn sign(input: &mut [u8]) {
    if let Some(container) = word(input, 24).and_then(|size| input.get(..size as usize)) {
        let checksum = dxspv::unstable::checksum(container);
        input[4..20].copy_from_slice(&checksum);
    }
}

/// The bytes of each element of a signature chunk.
fn rows(tag: &[u8; 4], data: &[u8]) -> Vec<Range<usize>> {
    let size = match tag[3] {
        b'1' => 32,
        b'5' => 28,
        _ => 24,
    };
    let count = word(data, 0).filter(|_| SIGNATURE_TAGS.contains(&tag)).unwrap_or(0);
    let rows = (8..).step_by(size).map(|start| start..start + size).take(count as usize);
    rows.take_while(|row| row.end <= data.len()).collect()
}

/// The names stay where they are, and the last row fills the gap.
fn remove_row(data: &mut [u8], rows: &[Range<usize>], at: usize) {
    data.copy_within(rows[rows.len() - 1].clone(), rows[at].start);
    set_word(data, 0, rows.len() as u32 - 1);
}

fn damage_signature(parts: &mut Parts, rng: &mut Rng) {
    let signatures = parts.chunks.iter_mut().map(|(tag, data)| (rows(tag, data), data));
    let signatures: Vec<_> = signatures.filter(|(rows, _)| !rows.is_empty()).collect();
    let Some((rows, data)) = rng.choice(signatures) else { return };
    let (at, other) = (rng.usize(..rows.len()), &rows[rng.usize(..rows.len())]);
    let (row, field) = (&rows[at], 4 * rng.usize(..other.len() / 4));
    match rng.u8(..8) {
        0 => remove_row(data, &rows, at),
        1 => data.copy_within(other.clone(), row.start),
        2 => data.copy_within(other.start + field..other.start + field + 4, row.start + field),
        3 => set_word(data, row.start + field, awkward_number(rng)),
        // The system values of pixel shader outputs start at 64.
        4 => set_word(data, row.start + field, rng.u32(64..72)),
        _ => set_word(data, row.start + field, rng.u32(..17)),
    }
}

/// Gives a shader some settings.
pub fn add_settings(input: &mut Vec<u8>, rng: &mut Rng) {
    for _ in 0..rng.u8(1..8) {
        input.extend(rng.u32(..).to_le_bytes());
    }
}

/// Takes out of `input` whatever `still_fails` allows.
pub fn reduce(input: &[u8], still_fails: &mut dyn FnMut(&[u8]) -> bool) -> Vec<u8> {
    let Some(mut parts) = Parts::read(input).filter(|parts| still_fails(&parts.write())) else {
        return input.to_vec();
    };
    let mut rng = Rng::with_seed(0);
    let mut attempt = |parts: &mut Parts, change: &mut dyn FnMut(&mut Parts)| {
        let mut changed = parts.clone();
        change(&mut changed);
        let is_kept = still_fails(&changed.write());
        *parts = if is_kept { changed } else { std::mem::take(parts) };
        is_kept
    };
    let count = |parts: &mut Parts| parts.edit_code(|code| code.statements.len()).unwrap_or(0);
    for at in (0..parts.settings.len() / 4).rev() {
        attempt(&mut parts, &mut |it| drop(it.settings.drain(4 * at..4 * at + 4)));
    }
    for length in [1024, 256, 64, 16, 4, 2, 1, 1] {
        for start in (0..count(&mut parts)).step_by(length).rev() {
            attempt(&mut parts, &mut |it| {
                it.edit_code(|code| {
                    let end = code.statements.len().min(start + length);
                    code.statements.drain(start..end);
                });
            });
        }
    }
    // Statements that only go together, such as `if` and `endif`.
    for _ in 0..count(&mut parts).pow(2).min(400) {
        attempt(&mut parts, &mut |it| {
            it.edit_code(|code| {
                for _ in 0..2 {
                    code.statements.drain(span(code.statements.len(), 2, &mut rng));
                }
            });
        });
    }
    for chunk in (0..parts.chunks.len()).rev() {
        if attempt(&mut parts, &mut |it| drop(it.chunks.remove(chunk))) {
            continue;
        }
        let rows_of = |parts: &Parts| rows(&parts.chunks[chunk].0, &parts.chunks[chunk].1);
        for at in (0..rows_of(&parts).len()).rev() {
            let rows = rows_of(&parts);
            attempt(&mut parts, &mut |it| remove_row(&mut it.chunks[chunk].1, &rows, at));
        }
    }
    parts.write()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_undamaged_program_is_written_as_it_was_read() {
        for shader in crate::corpus::own_shaders() {
            let code = Container::parse(&shader).unwrap().code().unwrap().data;
            let length = 4 * word(code, 4).unwrap() as usize;
            assert_eq!(Code::read(code).write(), code[..length]);
        }
    }

    #[test]
    fn reducing_keeps_only_what_the_fault_needs() {
        let shader = |code: &str| dxspv::assemble(format!("ps_5_0\n{code}")).unwrap();
        let input = shader("mov r0.x, l(1)\nif_nz r0.x\nsqrt r0.x, r0.x\nendif\nret");
        let listing = |input: &[u8]| {
            dxspv::translate(input, &Default::default()).ok()?;
            Some(dxspv::disassemble(&dxspv::Shader::decode(input, &Default::default()).ok()?))
        };
        let reduced = reduce(&input, &mut |it| listing(it).is_some_and(|it| it.contains("sqrt")));
        assert!(listing(&reduced).unwrap().ends_with("ps_5_0\nsqrt r0.x, r0.x\n"));
    }
}
