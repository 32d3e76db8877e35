//! Damage that knows no format.

use std::ops::Range;

use fastrand::Rng;

/// Numbers at which counts, offsets and limits tend to go wrong.
pub fn awkward_number(rng: &mut Rng) -> u32 {
    match rng.u8(..8) {
        0..=2 => rng.u32(..5),
        3 => rng.u32(..36),
        4 | 5 => (1u32 << rng.u32(..32)).wrapping_add(rng.u32(..3)).wrapping_sub(1),
        6 => u32::MAX - rng.u32(..36),
        _ => rng.u32(..),
    }
}

/// Mostly a number below `usual`.
pub fn usually_below(usual: u32, rng: &mut Rng) -> u32 {
    if rng.u8(..8) == 0 { awkward_number(rng) } else { rng.u32(..usual) }
}

/// At most `most` consecutive positions below `length`.
pub fn span(length: usize, most: usize, rng: &mut Rng) -> Range<usize> {
    let start = rng.usize(..length.max(1));
    start..length.min(start + rng.usize(1..=most))
}

/// Makes one change to `input`, perhaps with a piece of `donor`.
pub fn damage(input: &mut Vec<u8>, donor: &[u8], rng: &mut Rng) {
    let place = span(input.len(), 16, rng);
    match rng.u8(..12) {
        0 => input.truncate(place.start),
        1 => drop(input.drain(place)),
        2 | 3 => drop(input.splice(place, donor[span(donor.len(), 64, rng)].iter().copied())),
        4 => drop(input.splice(place.start..place.start, input[place].to_vec())),
        5 => drop(input.splice(place.start..place.start, awkward_number(rng).to_string().bytes())),
        6..=8 => {
            if let Some(word) = input.as_chunks_mut().0.get_mut(place.start / 4) {
                *word = awkward_number(rng).to_le_bytes();
            }
        }
        _ => input[place].iter_mut().take(1).for_each(|byte| *byte ^= 1 << rng.u8(..8)),
    }
}
