//! A stack of sets of register components, four bits a slot, in one buffer.

use super::set_bits;

const SLOTS_IN_WORD: usize = 16;

/// Where a set starts in the buffer.
#[derive(Clone, Copy)]
pub struct Set(usize);

#[derive(Default)]
pub struct Sets {
    words: Vec<u64>,
    set_words: usize,
}

impl Sets {
    /// The one set that [`Sets::reset`] leaves.
    pub const FIRST: Set = Set(0);

    pub fn reset(&mut self, slots: usize) {
        self.set_words = slots.div_ceil(SLOTS_IN_WORD);
        self.words.clear();
        self.push_empty();
    }

    pub fn push_empty(&mut self) -> Set {
        let set = Set(self.words.len());
        self.words.resize(set.0 + self.set_words, 0);
        set
    }

    pub fn push_copy(&mut self, of: Set) -> Set {
        let set = Set(self.words.len());
        self.words.extend_from_within(of.0..of.0 + self.set_words);
        set
    }

    /// Drops `set` and all that were pushed after it.
    pub fn pop(&mut self, set: Set) {
        self.words.truncate(set.0);
    }

    #[inline]
    pub fn add(&mut self, set: Set, slot: usize, mask: u8) {
        self.words[set.0 + slot / SLOTS_IN_WORD] |= u64::from(mask) << shift(slot);
    }

    /// Removes components, and returns those of them that were there.
    #[inline]
    pub fn take(&mut self, set: Set, slot: usize, mask: u8) -> u8 {
        let word = &mut self.words[set.0 + slot / SLOTS_IN_WORD];
        let present = (*word >> shift(slot)) as u8 & mask;
        *word &= !(u64::from(mask) << shift(slot));
        present
    }

    /// Adds all components of the slots below `end`, a multiple of 16.
    pub fn fill_below(&mut self, set: Set, end: usize) {
        self.words[set.0..][..end / SLOTS_IN_WORD].fill(u64::MAX);
    }

    pub fn clear(&mut self, set: Set) {
        self.words[set.0..][..self.set_words].fill(0);
    }

    pub fn assign(&mut self, set: Set, from: Set) {
        self.words.copy_within(from.0..from.0 + self.set_words, set.0);
    }

    pub fn unite(&mut self, set: Set, with: Set) {
        let ranges = [set, with].map(|set| set.0..set.0 + self.set_words);
        if let Ok([set, with]) = self.words.get_disjoint_mut(ranges) {
            set.iter_mut().zip(with).for_each(|(word, other)| *word |= *other);
        }
    }

    /// The slots and components that are in both sets.
    pub fn common(&self, a: Set, b: Set) -> impl Iterator<Item = (usize, u8)> {
        let [a, b] = [a, b].map(|set| &self.words[set.0..][..self.set_words]);
        a.iter().zip(b).enumerate().flat_map(|(index, (a, b))| {
            let word = a & b;
            let occupied = (word | word >> 1 | word >> 2 | word >> 3) & 0x1111_1111_1111_1111;
            set_bits(occupied)
                .map(move |bit| (index * SLOTS_IN_WORD + bit / 4, (word >> bit) as u8 & 0xf))
        })
    }
}

#[inline]
fn shift(slot: usize) -> usize {
    slot % SLOTS_IN_WORD * 4
}
