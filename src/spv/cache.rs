//! Remembers the ids of values that were already made, for as long as they may be used.
//!
//! The table has a fixed size, so a look-up costs the same in any program. A forgotten value is
//! made again, which is always right. Entries die with their scope, without being touched.

use super::Id;
use crate::limits;

/// Four words and a kind.
#[derive(Clone, Copy, Default)]
pub struct Key(u64, u64, u32);

impl Key {
    #[inline(always)]
    pub fn new(kind: u32, [a, b, c, d]: [u32; 4]) -> Self {
        Self(u64::from(a) | u64::from(b) << 32, u64::from(c) | u64::from(d) << 32, kind)
    }

    #[inline(always)]
    fn bucket(self) -> usize {
        let mixed = (self.0 ^ self.1.rotate_left(17) ^ u64::from(self.2) << 26)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> (64 - BUCKETS.ilog2())) as usize
    }
}

/// Each holds two entries, and fills a line of the processor's cache.
const BUCKETS: usize = 256;
/// A few scopes are opened around and within the deepest construct.
const DEPTHS: usize = (limits::NESTING + 8).next_power_of_two();

#[derive(Clone, Copy, Default)]
struct Entry {
    words: [u64; 2],
    kind: u32,
    id: Id,
    depth: u32,
    scope: u32,
}

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bucket([Entry; 2]);

pub struct Cache {
    buckets: Box<[Bucket; BUCKETS]>,
    /// The serial number of the last scope at each depth. No entry of an earlier one has it.
    scopes: Box<[u32; DEPTHS]>,
    last_serial: u32,
    /// That of the innermost open scope.
    depth: u32,
    /// That of the innermost scope that is seen and filled.
    visible_depth: u32,
}

impl Default for Cache {
    fn default() -> Self {
        let (buckets, scopes) = (Box::new([Bucket::default(); BUCKETS]), Box::new([0; DEPTHS]));
        Self { buckets, scopes, last_serial: 0, depth: 0, visible_depth: 0 }
    }
}

impl Cache {
    /// Forgets everything, and opens the outermost scope.
    pub fn reset(&mut self) {
        // Half the serial numbers are more than any one program opens.
        if self.last_serial > u32::MAX / 2 {
            *self = Self::default();
        }
        self.last_serial += 1;
        self.scopes[0] = self.last_serial;
        (self.depth, self.visible_depth) = (0, 0);
    }

    #[inline]
    pub fn open_scope(&mut self) {
        self.last_serial += 1;
        self.depth += 1;
        self.visible_depth = self.depth;
        self.scopes[self.depth as usize % DEPTHS] = self.last_serial;
    }

    #[inline]
    pub fn close_scope(&mut self) {
        self.depth -= 1;
        self.visible_depth = self.depth;
    }

    pub fn is_outermost_only(&self) -> bool {
        self.visible_depth == 0
    }

    /// Hides or shows the inner scopes, and returns the earlier setting.
    pub fn set_outermost_only(&mut self, outermost_only: bool) -> bool {
        std::mem::replace(&mut self.visible_depth, if outermost_only { 0 } else { self.depth }) == 0
    }

    #[inline(always)]
    fn is_visible(&self, entry: &Entry) -> bool {
        (self.scopes[entry.depth as usize % DEPTHS] == entry.scope)
            & (entry.depth <= self.visible_depth)
    }

    #[inline(always)]
    pub fn get(&self, key: Key) -> Option<Id> {
        let fits = |entry: &Entry| {
            (entry.words[0] ^ key.0) | (entry.words[1] ^ key.1) | u64::from(entry.kind ^ key.2) == 0
                && self.is_visible(entry)
        };
        let [newer, older] = &self.buckets[key.bucket()].0;
        if fits(newer) { Some(newer.id) } else { fits(older).then_some(older.id) }
    }

    #[inline(always)]
    pub fn insert(&mut self, key: Key, id: Id) -> Id {
        let depth = self.visible_depth;
        let scope = self.scopes[depth as usize % DEPTHS];
        let [newer, older] = &mut self.buckets[key.bucket()].0;
        *older = *newer;
        *newer = Entry { words: [key.0, key.1], kind: key.2, id, depth, scope };
        id
    }
}
