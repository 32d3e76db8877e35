//! MD5's block function (RFC 1321).
//!
//! It is a quarter of a translation's time, and one long chain of dependent additions. The `md-5`
//! crate's is a fifth slower, because the compiler moves each step's constant to the end of that
//! chain. Here the constants are hidden from it, so they are added while the chain waits.

use std::hint::black_box;

pub const INITIAL_STATE: [u32; 4] = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];

/// The first 32 fraction bits of |sin(step + 1)|.
#[rustfmt::skip]
static SINES: [u32; 64] = [
    0xd76a_a478, 0xe8c7_b756, 0x2420_70db, 0xc1bd_ceee,
    0xf57c_0faf, 0x4787_c62a, 0xa830_4613, 0xfd46_9501,
    0x6980_98d8, 0x8b44_f7af, 0xffff_5bb1, 0x895c_d7be,
    0x6b90_1122, 0xfd98_7193, 0xa679_438e, 0x49b4_0821,
    0xf61e_2562, 0xc040_b340, 0x265e_5a51, 0xe9b6_c7aa,
    0xd62f_105d, 0x0244_1453, 0xd8a1_e681, 0xe7d3_fbc8,
    0x21e1_cde6, 0xc337_07d6, 0xf4d5_0d87, 0x455a_14ed,
    0xa9e3_e905, 0xfcef_a3f8, 0x676f_02d9, 0x8d2a_4c8a,
    0xfffa_3942, 0x8771_f681, 0x6d9d_6122, 0xfde5_380c,
    0xa4be_ea44, 0x4bde_cfa9, 0xf6bb_4b60, 0xbebf_bc70,
    0x289b_7ec6, 0xeaa1_27fa, 0xd4ef_3085, 0x0488_1d05,
    0xd9d4_d039, 0xe6db_99e5, 0x1fa2_7cf8, 0xc4ac_5665,
    0xf429_2244, 0x432a_ff97, 0xab94_23a7, 0xfc93_a039,
    0x655b_59c3, 0x8f0c_cc92, 0xffef_f47d, 0x8584_5dd1,
    0x6fa8_7e4f, 0xfe2c_e6e0, 0xa301_4314, 0x4e08_11a1,
    0xf753_7e82, 0xbd3a_f235, 0x2ad7_d2bb, 0xeb86_d391,
];
const ROTATIONS: [[u32; 4]; 4] =
    [[7, 12, 17, 22], [5, 9, 14, 20], [4, 11, 16, 23], [6, 10, 15, 21]];

/// `b` is the last to be ready, so whatever can do without it comes first.
#[inline(always)]
fn step<const AT: usize>([a, b, c, d]: [u32; 4], words: &[[u8; 4]], sines: &[u32; 64]) -> [u32; 4] {
    let (early, late, word) = match AT / 16 {
        0 => (0, d ^ (b & (c ^ d)), AT),
        1 => (c & !d, b & d, 5 * AT + 1),
        2 => (0, b ^ (c ^ d), 3 * AT + 5),
        _ => (0, c ^ (b | !d), 7 * AT),
    };
    let sum = a.wrapping_add(sines[AT]).wrapping_add(u32::from_le_bytes(words[word % 16]));
    let mixed = sum.wrapping_add(early).wrapping_add(late).rotate_left(ROTATIONS[AT / 16][AT % 4]);
    [d, mixed.wrapping_add(b), b, c]
}

#[inline(never)]
pub fn compress(state: &mut [u32; 4], blocks: &[[u8; 64]]) {
    for block in blocks {
        // Hidden anew for each block, or they would first be copied to the stack.
        let sines = black_box(&SINES);
        let (words, mut mixed) = (block.as_chunks().0, *state);
        macro_rules! steps {
            ($($first:literal)*) => {$(
                mixed = step::<$first>(mixed, words, sines);
                mixed = step::<{ $first + 1 }>(mixed, words, sines);
                mixed = step::<{ $first + 2 }>(mixed, words, sines);
                mixed = step::<{ $first + 3 }>(mixed, words, sines);
            )*};
        }
        steps!(0 4 8 12 16 20 24 28 32 36 40 44 48 52 56 60);
        state.iter_mut().zip(mixed).for_each(|(word, mixed)| *word = word.wrapping_add(mixed));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_md5_crate() {
        let blocks: Vec<[u8; 64]> =
            (0..5).map(|block| std::array::from_fn(|at| (at * 37 + block * 101) as u8)).collect();
        let (mut ours, mut theirs) = (INITIAL_STATE, INITIAL_STATE);
        compress(&mut ours, &blocks);
        ::md5::block_api::compress(&mut theirs, &blocks);
        assert_eq!(ours, theirs);
    }
}
