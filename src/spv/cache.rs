//! Remembers the ids of values that were already made, for as long as they may be used.
//!
//! The table has a fixed size, so a look-up costs the same in any program. A forgotten value is
//! made again, which is always right. Entries die with their scope, without being touched.

use super::Id;

pub type Key = [u32; 5];

/// Each key has two entries to choose from.
const BUCKET_BITS: u32 = 9;

#[derive(Clone, Copy, Default)]
struct Entry {
    key: Key,
    id: Id,
    depth: u32,
    scope: u32,
}

#[derive(Default)]
pub struct Cache {
    buckets: Vec<[Entry; 2]>,
    /// The serial number of each open scope, outermost first. No entry of an earlier use has one.
    scopes: Vec<u32>,
    last_serial: u32,
    /// While set, only the outermost scope is seen and filled.
    outermost_only: bool,
}

impl Cache {
    /// Forgets everything, and opens the outermost scope.
    pub fn reset(&mut self) {
        // Half the serial numbers are more than any one program opens.
        if self.buckets.is_empty() || self.last_serial > u32::MAX / 2 {
            self.buckets.clear();
            self.buckets.resize(1 << BUCKET_BITS, Default::default());
            self.last_serial = 0;
        }
        self.scopes.clear();
        self.outermost_only = false;
        self.open_scope();
    }

    #[inline]
    pub fn open_scope(&mut self) {
        self.last_serial += 1;
        self.scopes.push(self.last_serial);
    }

    #[inline]
    pub fn close_scope(&mut self) {
        self.scopes.pop();
    }

    pub fn is_outermost_only(&self) -> bool {
        self.outermost_only
    }

    /// Hides or shows the inner scopes, and returns the earlier setting.
    pub fn set_outermost_only(&mut self, outermost_only: bool) -> bool {
        std::mem::replace(&mut self.outermost_only, outermost_only)
    }

    #[inline(always)]
    fn bucket(key: &Key) -> usize {
        let pair = |at: usize| u64::from(key[at]) << 32 | u64::from(key[at + 1]);
        let mixed = pair(0).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ pair(2).wrapping_mul(0xc2b2_ae3d_27d4_eb4f)
            ^ u64::from(key[4]).wrapping_mul(0x1656_67b1_9e37_79f9);
        (mixed >> (64 - BUCKET_BITS)) as usize
    }

    #[inline(always)]
    fn is_alive(&self, entry: &Entry) -> bool {
        self.scopes.get(entry.depth as usize) == Some(&entry.scope)
    }

    #[inline(always)]
    pub fn get(&self, key: &Key) -> Option<Id> {
        let fits = |entry: &&Entry| {
            entry.key == *key && self.is_alive(entry) && (entry.depth == 0 || !self.outermost_only)
        };
        self.buckets[Self::bucket(key)].iter().find(fits).map(|entry| entry.id)
    }

    #[inline(always)]
    pub fn insert(&mut self, key: Key, id: Id) -> Id {
        let depth = if self.outermost_only { 0 } else { self.scopes.len() - 1 };
        let entry = Entry { key, id, depth: depth as u32, scope: self.scopes[depth] };
        let bucket = Self::bucket(&key);
        // The first entry is the newer one.
        if self.is_alive(&self.buckets[bucket][0]) {
            self.buckets[bucket][1] = self.buckets[bucket][0];
        }
        self.buckets[bucket][0] = entry;
        id
    }
}
