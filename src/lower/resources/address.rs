//! Addresses in raw and structured memory, in forms that let a driver see which are neighbours.

use crate::spv::Scalar;
use crate::ssa::{Function, IntOp, Lane, Origin, Value};

/// Words from here on have byte offsets that wrap around into the buffer.
pub const ADDRESSABLE_WORDS: u32 = 1 << 30;
/// The most words that a GPU moves at once.
const VECTOR_WORDS: u32 = 4;

/// What an address must take care of.
#[derive(Clone, Copy)]
pub struct Addressing {
    /// The words of one element of the memory's array.
    pub element_words: u32,
    /// Whether an address out of range must stay so, and not wrap around.
    pub must_not_wrap: bool,
    /// Whether indices that differ by [`ADDRESSABLE_WORDS`] name the same word.
    pub is_modular: bool,
}

/// The first word of an access: elements known at run time, and a literal number of words.
#[derive(Clone, Copy)]
pub struct Address {
    pub base: Lane,
    /// Tighter than the lane's own bound, which is a power of two.
    pub base_bound: u32,
    offset: u32,
    element_words: u32,
}

impl Address {
    /// The address of `words` words from a byte offset on.
    pub fn raw(f: &mut Function, addressing: Addressing, bytes: Lane, words: u32) -> Self {
        debug_assert_eq!(addressing.element_words, 1);
        let is_aligned = bytes.low_zeros() >= 2 + words.next_power_of_two().ilog2();
        let (base, offset) = if addressing.must_not_wrap && words > 1 && !is_aligned {
            let bytes = f.int_lane(IntOp::Min, bytes, 4 * (ADDRESSABLE_WORDS - words));
            (f.int_lane(IntOp::ShiftRight, bytes, 2), 0)
        } else {
            words_in(f, addressing, bytes)
        };
        let (base, offset) =
            base.as_literal().map_or((base, offset), |all| (Lane::ZERO, all + offset));
        Self { base, base_bound: base.bound(), offset, element_words: 1 }
    }

    /// The address at a byte offset within a structure.
    pub fn structured(
        f: &mut Function,
        addressing: Addressing,
        (mut index, stride): (Lane, u32),
        bytes: Lane,
    ) -> Self {
        let Addressing { element_words, must_not_wrap, .. } = addressing;
        let (stride, mut index_bound) = (stride / 4, index.bound());
        let last_index = ADDRESSABLE_WORDS / stride - 1;
        let (within, mut offset) = words_in(f, addressing, bytes);
        if must_not_wrap && index_bound > last_index {
            let skipped;
            (index, skipped) = clamped(f, index, stride, last_index);
            (index_bound, offset) = (last_index, offset + skipped * stride);
        }
        let base = f.int_lane(IntOp::Mul, index, stride / element_words);
        let base_bound = index_bound.saturating_mul(stride / element_words);
        if let Some(within) = within.as_literal() {
            return Self { base, base_bound, offset: offset + within, element_words };
        }
        debug_assert_eq!(element_words, 1);
        let base_bound = base_bound.saturating_add(within.bound());
        Self { base: f.int_lane(IntOp::Add, base, within), base_bound, offset, element_words }
    }

    /// The element that holds a word of the access, counted from the base, and the place within it.
    pub fn place_of(self, word: usize) -> (u32, u32) {
        let word = self.offset + word as u32;
        (word / self.element_words, word % self.element_words)
    }

    /// The index of the element that holds a word of the access.
    pub fn index_of(self, f: &mut Function, word: usize) -> Value {
        let index = f.int_lane(IntOp::Add, self.base, self.place_of(word).0);
        f.join_one(index, Scalar::Uint)
    }

    /// How many bases keep an access of up to word number `last` within so many words.
    pub fn room(self, words: u32, last: u32) -> u32 {
        (words / self.element_words).saturating_sub(self.place_of(last as usize).0)
    }
}

/// A byte offset in words, as a lane and a literal. fxc scales an index up to bytes, and that is
/// undone here unless the bits that the scaling lost would count.
fn words_in(f: &mut Function, addressing: Addressing, bytes: Lane) -> (Lane, u32) {
    let origin = |f: &Function, lane: Lane| {
        f.origin(lane).filter(|_| addressing.is_modular || lane.bound() < u32::MAX)
    };
    let (bytes, offset) = match origin(f, bytes) {
        Some(Origin::Offset(rest, offset)) if offset % 4 == 0 => (rest, offset / 4),
        _ => (bytes, 0),
    };
    match origin(f, bytes) {
        Some(Origin::Multiple(index, scale)) if scale % 4 == 0 => {
            (f.int_lane(IntOp::Mul, index, scale / 4), offset)
        }
        _ => (f.int_lane(IntOp::ShiftRight, bytes, 2), offset),
    }
}

/// A structure's index, but at most `last`, as a lane and a literal. Small structures that fill an
/// aligned vector get the same lane, so that their accesses can merge.
fn clamped(f: &mut Function, index: Lane, stride: u32, last: u32) -> (Lane, u32) {
    let together = if stride.is_power_of_two() { VECTOR_WORDS / stride } else { 0 };
    let (first, skipped) = match f.origin(index) {
        Some(Origin::Offset(first, skipped)) if skipped < together => (first, skipped),
        _ => (index, 0),
    };
    if together < 2 || first.low_zeros() < together.ilog2() {
        return (f.int_lane(IntOp::Min, index, last), 0);
    }
    let vector = f.int_lane(IntOp::ShiftRight, first, together.ilog2());
    let vector = f.int_lane(IntOp::Min, vector, last / together);
    (f.int_lane(IntOp::Mul, vector, together), skipped)
}
