//! What a register component holds: a literal, or one 32-bit lane of a SPIR-V value.

use std::ops::Deref;

use crate::analysis::set_bits;
use crate::spv::{Id, Scalar, Type};

#[derive(Clone, Copy, Debug)]
#[repr(C, align(8))]
pub struct Lane {
    /// The value, or a literal's bits.
    pub id: Id,
    pub index: u8,
    /// The value's 32-bit lanes, or 0 for a literal. A double has two; a bool stands for 0 or ~0.
    pub words: u8,
    pub scalar: Scalar,
    /// How many low bits may be set, and [`VARYING`].
    facts: u8,
}

const VARYING: u8 = 0x80;

impl Lane {
    pub const ZERO: Self = Self::literal(0);

    #[inline]
    pub const fn literal(bits: u32) -> Self {
        let facts = (32 - bits.leading_zeros()) as u8;
        Self { id: bits, index: 0, words: 0, scalar: Scalar::Uint, facts }
    }

    #[inline]
    pub fn is_literal(self) -> bool {
        self.words == 0
    }

    #[inline]
    pub fn as_literal(self) -> Option<u32> {
        self.is_literal().then_some(self.id)
    }

    /// Whether both are lanes of one value, or both literals.
    #[inline]
    pub fn shares_value(self, other: Self) -> bool {
        self.words == other.words && (self.id == other.id || self.is_literal())
    }

    #[inline]
    pub fn equals(self, other: Self) -> bool {
        (self.id, self.index, self.words) == (other.id, other.index, other.words)
    }

    /// The highest that it can be as an unsigned number.
    #[inline]
    pub fn bound(self) -> u32 {
        self.as_literal().unwrap_or(((1u64 << (self.facts & !VARYING)) - 1) as u32)
    }

    #[inline]
    pub fn bounded(self, bound: u32) -> Self {
        Self { facts: self.facts & VARYING | Self::literal(bound).facts, ..self }
    }

    /// Whether it may differ between invocations.
    #[inline]
    pub fn is_varying(self) -> bool {
        self.facts & VARYING != 0
    }

    #[inline]
    pub fn varying_if(self, is_varying: bool) -> Self {
        Self { facts: self.facts | if is_varying { VARYING } else { 0 }, ..self }
    }
}

/// One to four lanes.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    /// Those past the length are valid lanes too, so loops can run over all four.
    all: [Lane; 4],
    len: u8,
}

impl Deref for Lanes {
    type Target = [Lane];

    #[inline]
    fn deref(&self) -> &[Lane] {
        &self.all[..usize::from(self.len).min(4)]
    }
}

impl From<Lane> for Lanes {
    #[inline]
    fn from(lane: Lane) -> Self {
        Self::repeat(lane, 1)
    }
}

impl FromIterator<Lane> for Lanes {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Lane>>(lanes: I) -> Self {
        let mut all = Self::EMPTY;
        lanes.into_iter().for_each(|lane| all.push(lane));
        all
    }
}

impl Lanes {
    pub const EMPTY: Self = Self { all: [Lane::ZERO; 4], len: 0 };

    #[inline]
    pub fn repeat(lane: Lane, len: u8) -> Self {
        Self { all: [lane; 4], len }
    }

    /// All lanes of a value, of which nothing is known.
    #[inline]
    pub fn of(id: Id, ty: Type) -> Self {
        let Type { scalar, width } = ty;
        let words = if scalar == Scalar::Double { 2 * width } else { width };
        let lane = |index: u8| Lane { id, index: index.min(words - 1), words, scalar, facts: 32 };
        Self { all: [lane(0), lane(1), lane(2), lane(3)], len: words }
    }

    /// The components of a register at the `positions` of a swizzle.
    #[inline]
    pub fn select(register: &[Lane; 4], swizzle: u8, positions: u8) -> Self {
        let (order, len) = PACKED_POSITIONS[usize::from(positions & 0xf)];
        let lane = |at: usize| register[usize::from(swizzle >> order[at] & 3)];
        Self { all: [lane(0), lane(1), lane(2), lane(3)], len }
    }

    /// The components of a register that a mask names.
    #[inline]
    pub fn masked(register: &[Lane; 4], mask: u8) -> Self {
        Self::select(register, crate::dxbc::IDENTITY_SWIZZLE, mask)
    }

    /// Puts the lanes in the components of a mask. A single lane goes to all of them.
    #[inline]
    pub fn spread(&self, register: &mut [Lane; 4], mask: u8) {
        let step = usize::from(self.len > 1);
        for (order, component) in set_bits(mask).enumerate() {
            register[component & 3] = self.all[(order * step) & 3];
        }
    }

    /// As a register, with zeros after the last lane.
    #[inline]
    pub fn padded(&self) -> [Lane; 4] {
        std::array::from_fn(|at| if at < self.len() { self.all[at] } else { Lane::ZERO })
    }

    #[inline]
    pub fn push(&mut self, lane: Lane) {
        self.all[usize::from(self.len & 3)] = lane;
        self.len += 1;
    }

    #[inline]
    pub fn first(&self) -> Lane {
        self.all[0]
    }

    #[inline]
    pub fn width(&self) -> u8 {
        self.len
    }

    #[inline]
    pub fn map(mut self, change: impl Fn(Lane) -> Lane) -> Self {
        self.all =
            [change(self.all[0]), change(self.all[1]), change(self.all[2]), change(self.all[3])];
        self
    }

    /// A single lane repeated `width` times, or else the same lanes.
    #[inline]
    pub fn widened(&self, width: u8) -> Self {
        if self.len == 1 { Self::repeat(self.all[0], width) } else { *self }
    }

    #[inline]
    pub fn is_varying(&self) -> bool {
        self.all.iter().fold(0, |facts, lane| facts | lane.facts) & VARYING != 0
    }

    /// As many copies of a literal as there are lanes.
    #[inline]
    pub fn filled(&self, bits: u32) -> Self {
        Self::repeat(Lane::literal(bits), self.len)
    }

    /// The same lanes, known to be at most `bound`.
    #[inline]
    pub fn bounded(self, bound: u32) -> Self {
        self.map(|lane| lane.bounded(bound))
    }

    #[inline]
    pub fn bound(&self) -> u32 {
        self.iter().map(|lane| lane.bound()).max().unwrap_or(0)
    }

    #[inline]
    pub fn are_literals(&self) -> bool {
        self.iter().all(|lane| lane.is_literal())
    }

    /// Whether all lanes hold the same.
    #[inline]
    pub fn is_splat(&self) -> bool {
        self.iter().all(|lane| lane.equals(self.all[0]))
    }

    /// The literal that all lanes hold, if they do.
    #[inline]
    pub fn single_literal(&self) -> Option<u32> {
        self.all[0].as_literal().filter(|_| self.is_splat())
    }

    /// Whether they are the first lanes of one value, in order.
    #[inline]
    pub fn start_a_value(&self) -> bool {
        let first = self.all[0];
        let is_in_place = |(at, lane): (usize, &Lane)| {
            (lane.id, usize::from(lane.index), lane.words) == (first.id, at, first.words)
        };
        !first.is_literal() && self.iter().enumerate().all(is_in_place)
    }

    #[inline]
    pub fn are_a_value(&self) -> bool {
        self.all[0].words == self.len && self.start_a_value()
    }

    /// Whether they are all bools, or literals that stand for one.
    pub fn are_bools(&self) -> bool {
        self.iter().all(|lane| {
            lane.scalar == Scalar::Bool || matches!(lane.as_literal(), Some(0 | u32::MAX))
        })
    }
}

/// For each mask: twice each of its positions, in order and then repeating the last, and their count.
static PACKED_POSITIONS: [([u8; 4], u8); 16] = {
    let mut table = [([0; 4], 0); 16];
    let mut at = 0;
    while at < 16 * 4 {
        let (mask, position) = (at / 4, at % 4);
        if mask >> position & 1 != 0 {
            let mut order = table[mask].1 as usize;
            while order < 4 {
                table[mask].0[order] = 2 * position as u8;
                order += 1;
            }
            table[mask].1 += 1;
        }
        at += 1;
    }
    table
};

/// The mask of the first `count` components.
#[inline]
pub fn first_components(count: u8) -> u8 {
    (1 << count) - 1
}

/// The type in which lanes that are only moved take the fewest casts.
pub fn common_scalar(lanes: impl IntoIterator<Item = Lane>) -> Scalar {
    let (mut has_bools, mut has_numbers, mut has_floats) = (false, false, false);
    for lane in lanes {
        match (lane.as_literal(), lane.scalar) {
            (Some(0 | u32::MAX), _) => {}
            (Some(bits), _) => {
                has_numbers = true;
                has_floats |= f32::from_bits(bits).is_normal();
            }
            (None, Scalar::Bool) => has_bools = true,
            (None, Scalar::Float) => return Scalar::Float,
            (None, _) => return Scalar::Uint,
        }
    }
    match (has_floats, has_bools && !has_numbers) {
        (true, _) => Scalar::Float,
        (_, true) => Scalar::Bool,
        _ => Scalar::Uint,
    }
}
