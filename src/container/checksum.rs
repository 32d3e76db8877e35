//! The container checksum: MD5's block function with a padding of its own.

use byteorder::{ByteOrder, LittleEndian};

use super::md5::{INITIAL_STATE, compress};

/// The magic and the checksum itself are not covered.
const SKIPPED_BYTES: usize = 20;

/// The checksum that belongs in the header of `container`.
pub fn checksum(container: &[u8]) -> [u8; 16] {
    let covered = container.get(SKIPPED_BYTES..).unwrap_or_default();
    let bit_count = (covered.len() as u32).wrapping_mul(8);
    let (blocks, tail) = covered.as_chunks::<64>();
    let mut state = INITIAL_STATE;
    compress(&mut state, blocks);

    // The last block starts with the bit count, and ends with a number derived from it.
    let mut padding = [[0; 64]; 2];
    let (tail_start, last) = if tail.len() < 56 { (4, 0) } else { (0, 1) };
    padding[0][tail_start..][..tail.len()].copy_from_slice(tail);
    padding[0][tail_start + tail.len()] = 0x80;
    LittleEndian::write_u32(&mut padding[last], bit_count);
    LittleEndian::write_u32(&mut padding[last][60..], bit_count >> 2 | 1);
    compress(&mut state, &padding[..=last]);

    let mut digest = [0; 16];
    LittleEndian::write_u32_into(&state, &mut digest);
    digest
}
