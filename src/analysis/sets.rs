//! A stack of sets of register components in one buffer: a mask for each slot.

use super::slot;
use crate::components::set_bits;
use crate::error::invariant;
use crate::lists::refill_short;

/// Sets are scanned this many slots at a time.
const SLOTS_IN_WORD: usize = 8;

/// Where a set starts in the buffer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Set(usize);

#[derive(Default)]
pub struct Sets {
    masks: Vec<u8>,
    slots: usize,
    /// A set that the first one holds all of, but for the slots in `taken`.
    covered: Option<Set>,
    taken: Vec<u16>,
}

impl Sets {
    /// The one set that [`Sets::reset`] leaves.
    pub const FIRST: Set = Set(0);

    pub fn reset(&mut self, slots: usize) {
        self.slots = slots.next_multiple_of(4 * SLOTS_IN_WORD);
        refill_short::<{ slot::USUAL }, _>(&mut self.masks, self.slots, 0);
        self.covered = None;
    }

    pub fn push_empty(&mut self) -> Set {
        let set = Set(self.masks.len());
        self.masks.resize(set.0 + self.slots, 0);
        set
    }

    pub fn push_copy(&mut self, of: Set) -> Set {
        let set = Set(self.masks.len());
        self.masks.extend_from_within(of.0..of.0 + self.slots);
        set
    }

    /// Drops `set` and all that were pushed after it.
    pub fn pop(&mut self, set: Set) {
        self.masks.truncate(set.0);
        self.covered = None;
    }

    #[inline]
    pub fn add(&mut self, set: Set, slot: usize, mask: u8) {
        self.masks[set.0 + slot] |= mask;
    }

    /// Removes components from the first set, and returns those of them that were there.
    /// While another set exists, [`Self::note_taken`] must follow.
    #[inline]
    pub fn take(&mut self, slot: usize, mask: u8) -> u8 {
        let all = &mut self.masks[Self::FIRST.0 + slot];
        std::mem::replace(all, *all & !mask) & mask
    }

    #[inline]
    pub fn note_taken(&mut self, slot: usize) {
        if self.covered.is_some() {
            self.taken.push(slot as u16);
        }
    }

    /// Unites the first set with one that doesn't change. Doing so again costs only as much as was
    /// taken since, so a loop's exits don't each pay for all temps.
    pub fn cover(&mut self, set: Set) {
        if self.covered == Some(set) {
            for slot in self.taken.iter().map(|&slot| usize::from(slot)) {
                self.masks[Self::FIRST.0 + slot] |= self.masks[set.0 + slot];
            }
        } else {
            self.unite(Self::FIRST, set);
        }
        debug_assert!((0..self.slots).all(|at| self.masks[set.0 + at] & !self.masks[at] == 0));
        self.taken.clear();
        self.covered = Some(set);
    }

    /// Adds all components of the slots below `end`.
    pub fn fill_below(&mut self, set: Set, end: usize) {
        self.masks[set.0..][..end].fill(0xf);
    }

    pub fn clear(&mut self, set: Set) {
        self.masks[set.0..][..self.slots].fill(0);
        self.covered = None;
    }

    pub fn assign(&mut self, set: Set, from: Set) {
        self.masks.copy_within(from.0..from.0 + self.slots, set.0);
        self.covered = None;
    }

    pub fn unite(&mut self, set: Set, with: Set) {
        let ranges = [set, with].map(|set| set.0..set.0 + self.slots);
        let [set, with] = invariant!(self.masks.get_disjoint_mut(ranges).ok(), else return);
        set.iter_mut().zip(with).for_each(|(mask, other)| *mask |= *other);
    }

    /// Whether `set` has all that `other` has.
    pub fn holds(&self, set: Set, other: Set) -> bool {
        let [set, other] = [set, other].map(|set| &self.masks[set.0..][..self.slots]);
        set.iter().zip(other).all(|(mask, other)| other & !mask == 0)
    }

    /// Visits the slots and components that are in both sets.
    #[inline]
    pub fn for_each_common(&self, a: Set, b: Set, mut visit: impl FnMut(usize, u8)) {
        let [a, b] =
            [a, b].map(|set| self.masks[set.0..][..self.slots].as_chunks::<SLOTS_IN_WORD>().0);
        for (index, (a, b)) in a.iter().zip(b).enumerate() {
            let word = u64::from_le_bytes(*a) & u64::from_le_bytes(*b);
            let occupied = (word + 0x0f0f_0f0f_0f0f_0f0f) >> 4 & 0x0101_0101_0101_0101;
            set_bits(occupied)
                .for_each(|bit| visit(index * SLOTS_IN_WORD + bit / 8, (word >> bit) as u8));
        }
    }
}
