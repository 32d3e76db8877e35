//! Remembers values that were already made, for as long as they may be used.
//!
//! A key has four places in a table, so a look-up costs the same in any program. A forgotten value is made
//! again, which is always right. Entries die with their scope, without being touched.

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
    fn hash(self) -> usize {
        let mixed = (self.0 ^ self.1.rotate_left(17) ^ u64::from(self.2) << 26)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed >> (64 - MOST_ENTRIES.ilog2())) as usize
    }
}

/// A short program takes few, which then stay in the processor's nearest cache.
const LEAST_ENTRIES: usize = 64;
const MOST_ENTRIES: usize = 1024;
const PLACES: usize = 4;
/// A few scopes are opened around and within the deepest construct.
const DEPTHS: usize = (limits::NESTING + 8).next_power_of_two();

#[derive(Clone, Copy, Default)]
struct Scope {
    depth: u32,
    serial: u32,
}

#[derive(Clone, Copy, Default)]
struct Entry<T> {
    words: [u64; 2],
    kind: u32,
    value: T,
    scope: Scope,
}

/// Where a key that was not found belongs.
pub struct Vacancy(usize);

#[derive(Default)]
pub struct Cache<T> {
    entries: Vec<Entry<T>>,
    /// One less than the number of entries in use.
    mask: usize,
    last_serial: u32,
    /// That of the innermost open scope.
    depth: u32,
    /// The innermost scope that is seen and filled.
    visible: Scope,
    /// A bit for each entry that was filled since the reset. Most look-ups need no more than this.
    filled: [u64; MOST_ENTRIES / 64],
    /// The serial number of the last scope at each depth. No entry of an earlier one has it.
    serials: Serials,
}

/// Boxed, so that two caches are quick to swap.
struct Serials(Box<[u32; DEPTHS]>);

impl Default for Serials {
    fn default() -> Self {
        Self(Box::new([0; DEPTHS]))
    }
}

impl<T: Copy + Default> Cache<T> {
    /// Forgets everything, makes room for about `values`, and opens the outermost scope.
    #[inline]
    pub fn reset(&mut self, values: usize) {
        let count = (8 * values).clamp(LEAST_ENTRIES, MOST_ENTRIES).next_power_of_two();
        // Half the serial numbers are more than any one program opens.
        if self.entries.len() < count || self.last_serial > u32::MAX / 2 {
            self.renew(count);
        }
        self.filled = [0; _];
        self.mask = count - 1;
        self.depth = 0;
        self.begin_scope();
    }

    #[cold]
    fn renew(&mut self, count: usize) {
        self.entries = vec![Entry::default(); count.max(self.entries.len())];
        self.serials.0.fill(0);
        self.last_serial = 0;
    }

    #[inline]
    fn begin_scope(&mut self) {
        self.last_serial += 1;
        self.serials.0[self.depth as usize % DEPTHS] = self.last_serial;
        self.visible = Scope { depth: self.depth, serial: self.last_serial };
    }

    #[inline]
    fn show(&mut self, depth: u32) {
        self.visible = Scope { depth, serial: self.serials.0[depth as usize % DEPTHS] };
    }

    #[inline]
    pub fn open_scope(&mut self) {
        self.depth += 1;
        debug_assert!((self.depth as usize) < DEPTHS && self.visible.depth + 1 == self.depth);
        self.begin_scope();
    }

    #[inline]
    pub fn close_scope(&mut self) {
        self.depth -= 1;
        self.show(self.depth);
    }

    pub fn is_outermost_only(&self) -> bool {
        self.visible.depth == 0
    }

    /// Hides or shows the inner scopes, and returns the earlier setting.
    pub fn set_outermost_only(&mut self, outermost_only: bool) -> bool {
        let earlier = self.is_outermost_only();
        self.show(if outermost_only { 0 } else { self.depth });
        earlier
    }

    #[inline(always)]
    pub fn find(&self, key: Key) -> Result<T, Vacancy> {
        let first = key.hash() & self.mask;
        if self.filled[first / 64] >> (first % 64) & 1 == 0 {
            return Err(Vacancy(first));
        }
        for at in (0..PLACES).map(|step| first ^ step) {
            let Entry { words, kind, value, scope } = &self.entries[at];
            if self.serials.0[scope.depth as usize % DEPTHS] != scope.serial
                || scope.depth > self.visible.depth
            {
                return Err(Vacancy(at));
            }
            if (words[0] ^ key.0) | (words[1] ^ key.1) | u64::from(kind ^ key.2) == 0 {
                return Ok(*value);
            }
        }
        Err(Vacancy(first))
    }

    #[inline(always)]
    pub fn insert(&mut self, Vacancy(at): Vacancy, key: Key, value: T) -> T {
        self.filled[at % MOST_ENTRIES / 64] |= 1 << (at % 64);
        self.entries[at] = Entry { words: [key.0, key.1], kind: key.2, value, scope: self.visible };
        value
    }
}
