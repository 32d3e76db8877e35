//! What made a lane, for the few kinds of result that later instructions look through.
//!
//! The lanes in an origin dominate the one that they made, so they may be used wherever it may.

use super::Function;
use super::lanes::{Lane, Lanes};

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// Of two floats.
    Product(Lane, Lane),
    /// An integer plus a literal, modulo 2^32.
    Offset(Lane, u32),
    /// An integer times a literal, modulo 2^32.
    Multiple(Lane, u32),
    /// The float 1 where the lane has any bit set or, without `when_set`, where it has none. Else 0.
    Mask { condition: Lane, when_set: bool },
    /// This integer, which is at most `most`, as a float.
    Count { count: Lane, most: u32 },
    /// This float as a half, below 16 clear bits.
    Half(Lane),
    /// This half as a float.
    Widened(Lane),
}

impl Function {
    /// Records the origin of a lane of the newest value.
    #[inline]
    pub fn note_origin(&mut self, lane: Lane, origin: Origin) -> Lane {
        debug_assert!(!lane.is_literal());
        // An older value came from the cache, and has its record if it needs one.
        if self.origins.last().is_none_or(|last| last.0 < lane.code()) {
            self.origins.push((lane.code(), origin));
        }
        lane.with_origin()
    }

    /// [`Self::note_origin`] for each lane, by its place.
    #[inline]
    pub fn note_origins(&mut self, lanes: &Lanes, origin: impl Fn(usize) -> Origin) -> Lanes {
        lanes.iter().enumerate().map(|(at, &lane)| self.note_origin(lane, origin(at))).collect()
    }

    #[inline]
    pub fn origin(&self, lane: Lane) -> Option<Origin> {
        let search = || self.origins.binary_search_by_key(&lane.code(), |it| it.0).ok();
        Some(self.origins[lane.has_origin().then(search)??].1)
    }
}
