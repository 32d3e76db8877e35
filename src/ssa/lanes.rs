//! Values, and the 32-bit lanes that slots hold.

use std::num::NonZeroU64;
use std::ops::{BitOr, Deref};

use crate::components::{IDENTITY_SWIZZLE, Order, first_components};
use crate::spv::{Id, Scalar, Type, ValueId, VariableId};

/// What a value depends on. One bit says that it needs data that only the running shader has, and
/// the other that it may differ between invocations.
///
/// A whole word, for the same reason as the length of [`Lanes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum Uniformity {
    Constant,
    /// All invocations that get here see the same.
    Uniform,
    /// It comes from constants alone, but by a way that may differ, as a loop's counter does.
    Counted,
    Divergent,
}

impl Uniformity {
    #[inline(always)]
    fn from_bits(bits: u64) -> Self {
        match bits & 3 {
            0 => Self::Constant,
            1 => Self::Uniform,
            2 => Self::Counted,
            _ => Self::Divergent,
        }
    }

    pub fn may_differ(self) -> bool {
        matches!(self, Self::Counted | Self::Divergent)
    }

    /// Whether a driver might work the value out as it compiles, if need be by unrolling a loop.
    pub fn may_be_folded(self) -> bool {
        matches!(self, Self::Constant | Self::Counted)
    }

    /// That of a result with these operands.
    #[inline(always)]
    pub fn of(operands: &[Value]) -> Self {
        Value::packed(operands.iter().fold(0, |all, operand| all | operand.0.get())).uniformity()
    }
}

impl BitOr for Uniformity {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::from_bits(self as u64 | other as u64)
    }
}

/// A SPIR-V value with its type and uniformity, packed as its first [`Lane`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(NonZeroU64);

/// Fills the unused places of arrays.
impl Default for Value {
    fn default() -> Self {
        Self::packed(0)
    }
}

impl Value {
    #[inline(always)]
    fn packed(bits: u64) -> Self {
        Self(const { NonZeroU64::new(VALUE).unwrap() } | bits)
    }

    #[inline(always)]
    pub fn new(id: ValueId, ty: Type, uniformity: Uniformity) -> Self {
        let words = if ty.scalar == Scalar::Double { 2 * ty.width } else { ty.width };
        debug_assert!((1..=4).contains(&words));
        Self(Self::opaque(id, uniformity).0 | type_bits(ty.scalar, words))
    }

    /// A pointer, an image or a sampler, which has no lanes.
    #[inline(always)]
    pub(super) fn opaque(id: ValueId, uniformity: Uniformity) -> Self {
        Self::packed(
            (uniformity as u64) << UNIFORMITY_SHIFT | UNBOUNDED | u64::from(id.number() << 2),
        )
    }

    #[inline(always)]
    pub fn id(self) -> ValueId {
        ValueId::unpacked(self.lane().code() >> 2)
    }

    #[inline(always)]
    pub fn ty(self) -> Type {
        let scalar = crate::error::invariant!(self.lane().scalar(), else Scalar::Uint);
        self.lanes().type_as(scalar)
    }

    #[inline(always)]
    pub fn uniformity(self) -> Uniformity {
        self.lane().uniformity()
    }

    /// The same value, where more than its operands decides it.
    pub fn divergent(self) -> Self {
        Self(self.0 | (Uniformity::Divergent as u64) << UNIFORMITY_SHIFT)
    }

    /// [`Lanes::select`] from a vector of four.
    #[inline(always)]
    pub fn select(self, swizzle: u8, positions: u8) -> Lanes {
        let Order { components, len, .. } = *Order::of(swizzle, positions);
        Lanes { all: four(|at| Lane(self.0.get() | components[at] as u64)), len: len.into() }
    }

    /// The first lane.
    #[inline(always)]
    pub fn lane(self) -> Lane {
        Lane(self.0.get())
    }

    #[inline(always)]
    pub fn lanes(self) -> Lanes {
        let len = self.lane().words();
        let steps = &STEPS[usize::from(len & 7)];
        Lanes { all: four(|at| Lane(self.0.get() | steps[at])), len: len.into() }
    }
}

impl From<VariableId> for Value {
    fn from(variable: VariableId) -> Self {
        Self::opaque(variable.pointer(), Uniformity::Constant)
    }
}

/// A literal, or 32 bits of a [`Value`].
///
/// Packed into one word, so that lanes are copied and compared without branches.
///
/// The low half is a literal's bits, or a value's id above two bits of index. A double takes two
/// lanes, and a bool stands for 0 or ~0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lane(u64);

const CODE: u64 = u32::MAX as u64;
/// The value's number of lanes, and its [`Scalar`].
const WORDS_SHIFT: u32 = 32;
const SCALAR_SHIFT: u32 = 40;
const TYPE: u64 = 0xffff << WORDS_SHIFT;
/// How many low bits may be set.
const BITS_SHIFT: u32 = 48;
const BITS: u64 = 63 << BITS_SHIFT;
const UNBOUNDED: u64 = 32 << BITS_SHIFT;
/// How many low bits are clear.
const ZEROS_SHIFT: u32 = 54;
const ZEROS: u64 = 63 << ZEROS_SHIFT;
/// Whether the function has a record of what made it.
const HAS_ORIGIN: u64 = 1 << 60;
const UNIFORMITY_SHIFT: u32 = 61;
const DIVERGENT: u64 = (Uniformity::Counted as u64) << UNIFORMITY_SHIFT;
const VALUE: u64 = 1 << 63;

/// By length: the indices of a value's lanes.
static STEPS: [[u64; 4]; 8] = {
    let (none, all) = ([0; 4], [0, 1, 2, 3]);
    [none, none, [0, 1, 1, 1], [0, 1, 2, 2], all, all, all, all]
};

impl Lane {
    pub const ZERO: Self = Self::literal(0);

    #[inline(always)]
    pub const fn literal(bits: u32) -> Self {
        Self(bits as u64)
    }

    #[inline(always)]
    pub fn is_literal(self) -> bool {
        self.0 & VALUE == 0
    }

    #[inline(always)]
    pub fn as_literal(self) -> Option<u32> {
        self.is_literal().then_some(self.code())
    }

    /// A literal's bits. Of a value's lane, a number that no other value's lane has.
    #[inline(always)]
    pub fn code(self) -> u32 {
        self.0 as u32
    }

    /// The value that it is part of.
    #[inline(always)]
    pub fn value(self) -> Value {
        debug_assert!(!self.is_literal());
        Value::packed(self.0 & !(BITS | ZEROS | HAS_ORIGIN | 3) | UNBOUNDED)
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.code() & 3
    }

    /// How many lanes the value has; 0 for a literal.
    #[inline(always)]
    pub fn words(self) -> u8 {
        (self.0 >> WORDS_SHIFT) as u8
    }

    /// `None` for a literal.
    #[inline]
    pub fn scalar(self) -> Option<Scalar> {
        use Scalar::*;
        [Float, Uint, Int, Bool, Double, Half]
            .get(usize::from((self.0 >> SCALAR_SHIFT) as u8).wrapping_sub(1))
            .copied()
    }

    /// Whether it belongs to a value of this type.
    #[inline(always)]
    pub fn is(self, scalar: Scalar) -> bool {
        (self.0 >> SCALAR_SHIFT) as u8 == scalar as u8 + 1
    }

    /// Whether it is a whole value of this type.
    #[inline(always)]
    pub fn is_whole(self, scalar: Scalar) -> bool {
        self.0 & TYPE == type_bits(scalar, 1)
    }

    #[inline(always)]
    pub fn uniformity(self) -> Uniformity {
        Uniformity::from_bits(self.0 >> UNIFORMITY_SHIFT)
    }

    /// Whether it may differ between invocations.
    #[inline(always)]
    pub fn is_divergent(self) -> bool {
        self.0 & DIVERGENT != 0
    }

    /// Whether both are lanes of one value, or both literals.
    #[inline(always)]
    pub fn shares_value(self, other: Self) -> bool {
        ((self.0 ^ other.0) & (VALUE | CODE & !3) == 0) | ((self.0 | other.0) & VALUE == 0)
    }

    #[inline(always)]
    pub fn equals(self, other: Self) -> bool {
        (self.0 ^ other.0) & (VALUE | CODE) == 0
    }

    /// The highest that it can be as an unsigned number.
    #[inline(always)]
    pub fn bound(self) -> u32 {
        if self.is_literal() {
            self.code()
        } else {
            ((1u64 << (self.0 >> BITS_SHIFT & 63)) - 1) as u32
        }
    }

    /// A value's lane, known to be at most `bound`.
    #[inline(always)]
    pub fn bounded(self, bound: u32) -> Self {
        let bits = u64::from(32 - bound.leading_zeros());
        Self(self.0 & !BITS | bits << BITS_SHIFT)
    }

    /// How many of its low bits are known to be clear.
    #[inline(always)]
    pub fn low_zeros(self) -> u32 {
        self.as_literal().map_or((self.0 >> ZEROS_SHIFT) as u32 & 63, u32::trailing_zeros)
    }

    /// A value's lane, known to end in `count` clear bits.
    #[inline(always)]
    pub fn with_low_zeros(self, count: u32) -> Self {
        Self(self.0 & !ZEROS | u64::from(count.min(32)) << ZEROS_SHIFT)
    }

    #[inline(always)]
    pub fn has_origin(self) -> bool {
        self.0 & HAS_ORIGIN != 0
    }

    #[inline(always)]
    pub(super) fn with_origin(self) -> Self {
        Self(self.0 | HAS_ORIGIN)
    }
}

impl From<u32> for Lane {
    fn from(bits: u32) -> Self {
        Self::literal(bits)
    }
}

/// Up to four lanes.
#[derive(Clone, Copy, Debug)]
pub struct Lanes {
    /// Those past the length repeat the last, so a test can look at all four.
    all: [Lane; 4],
    /// A whole word, since copying one that was written as a byte stalls the processor.
    len: usize,
}

impl Deref for Lanes {
    type Target = [Lane];

    #[inline(always)]
    fn deref(&self) -> &[Lane] {
        &self.all[..self.len.min(4)]
    }
}

impl From<Lane> for Lanes {
    #[inline(always)]
    fn from(lane: Lane) -> Self {
        Self::repeat(lane, 1)
    }
}

impl FromIterator<Lane> for Lanes {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Lane>>(lanes: I) -> Self {
        let mut gathered = Self::EMPTY;
        for lane in lanes {
            gathered.all[gathered.len & 3] = lane;
            gathered.len += 1;
        }
        Self::masked(&gathered.all, first_components(gathered.width()))
    }
}

/// `array::map`, which the compiler doesn't always inline.
#[inline(always)]
fn four<T>(make: impl Fn(usize) -> T) -> [T; 4] {
    [make(0), make(1), make(2), make(3)]
}

impl Lanes {
    pub const EMPTY: Self = Self { all: [Lane::ZERO; 4], len: 0 };

    #[inline(always)]
    pub fn repeat(lane: Lane, len: u8) -> Self {
        Self { all: [lane; 4], len: len.into() }
    }

    /// The type of a value with these lanes.
    #[inline(always)]
    pub fn type_as(&self, scalar: Scalar) -> Type {
        scalar.times(if scalar == Scalar::Double { self.width() / 2 } else { self.width() })
    }

    /// The components of a register at the `positions` of a swizzle.
    #[inline(always)]
    pub fn select(register: &[Lane; 4], swizzle: u8, positions: u8) -> Self {
        let order = Order::of(swizzle, positions);
        Self { all: four(|at| register[order.components[at] as usize]), len: order.len.into() }
    }

    /// The components of a register that a mask names.
    #[inline(always)]
    pub fn masked(register: &[Lane; 4], mask: u8) -> Self {
        Self::select(register, IDENTITY_SWIZZLE, mask)
    }

    /// Puts the lanes in the components of a mask. A single lane goes to all of them.
    #[inline(always)]
    pub fn spread(&self, register: &mut [Lane; 4], mask: u8) {
        debug_assert!(mask != 0 && self.len != 0);
        let order = &Order::of(IDENTITY_SWIZZLE, mask).components;
        // The mask's last component is set again for each lane that it lacks.
        for at in (0..4).rev() {
            register[order[at] as usize] = self.all[at];
        }
    }

    /// A register with the lanes in the components of a mask, and zeros in the others.
    pub fn spread_over_zeros(&self, mask: u8) -> [Lane; 4] {
        let mut register = [Lane::ZERO; 4];
        self.spread(&mut register, mask);
        register
    }

    /// As a register, with zeros after the last lane.
    #[inline]
    pub fn padded(&self) -> [Lane; 4] {
        four(|at| if at < self.len { self.all[at] } else { Lane::ZERO })
    }

    /// As a register that repeats the last lane.
    #[inline(always)]
    pub fn to_register(self) -> [Lane; 4] {
        self.all
    }

    #[inline(always)]
    pub fn first(&self) -> Lane {
        self.all[0]
    }

    #[inline(always)]
    pub fn width(&self) -> u8 {
        self.len as u8
    }

    #[inline(always)]
    pub fn map(self, change: impl Fn(Lane) -> Lane) -> Self {
        Self { all: four(|at| change(self.all[at])), ..self }
    }

    #[inline(always)]
    pub fn zip_map(self, other: &Self, combine: impl Fn(Lane, Lane) -> Lane) -> Self {
        Self { all: four(|at| combine(self.all[at], other.all[at])), ..self }
    }

    /// Whether a test holds for each lane and the one beside it in `other`.
    #[inline(always)]
    pub fn all_with(&self, other: &Self, holds: impl Fn(Lane, Lane) -> bool) -> bool {
        let [a, b, c, d] = four(|at| holds(self.all[at], other.all[at]));
        a & b & c & d
    }

    #[inline(always)]
    pub fn all(&self, holds: impl Fn(Lane) -> bool) -> bool {
        self.all_with(self, |lane, _| holds(lane))
    }

    /// Each lane's [`Lane::code`], and a mask of those that are values.
    #[inline(always)]
    pub fn codes(&self) -> ([u32; 4], u32) {
        let [a, b, c, d] = four(|at| ((self.all[at].0 >> 63) as u32) << at);
        (four(|at| self.all[at].code()), a | b | c | d)
    }

    /// Each lane's [`Lane::index`], in a byte of its own.
    #[inline(always)]
    pub fn indices(&self) -> u32 {
        u32::from_le_bytes(four(|at| self.all[at].0 as u8)) & 0x0303_0303
    }

    /// A single lane repeated `width` times, or else the same lanes.
    #[inline(always)]
    pub fn widened(&self, width: u8) -> Self {
        Self { len: if self.len == 1 { width.into() } else { self.len }, ..*self }
    }

    /// As many copies of a literal as there are lanes.
    #[inline(always)]
    pub fn filled(&self, bits: u32) -> Self {
        Self::repeat(Lane::literal(bits), self.width())
    }

    /// The same lanes of a value, known to be at most `bound`.
    #[inline(always)]
    pub fn bounded(self, bound: u32) -> Self {
        self.map(|lane| lane.bounded(bound))
    }

    #[inline]
    pub fn bound(&self) -> u32 {
        let [a, b, c, d] = four(|at| self.all[at].bound());
        a.max(b).max(c).max(d)
    }

    #[inline(always)]
    pub fn are_literals(&self) -> bool {
        self.all(Lane::is_literal)
    }

    /// The bits in which any lane differs from the first, other than those of its `step`.
    #[inline(always)]
    fn differences(&self, steps: &[u64; 4]) -> u64 {
        let [_, b, c, d] = four(|at| self.all[at].0 ^ self.all[0].0 ^ steps[at]);
        b | c | d
    }

    /// Whether, if the first starts a value, the others go on with it.
    #[inline(always)]
    fn are_in_order(&self) -> bool {
        self.differences(&STEPS[self.len & 7]) & (VALUE | CODE) == 0
    }

    /// Whether all lanes hold the same.
    #[inline(always)]
    pub fn is_splat(&self) -> bool {
        self.differences(&[0; 4]) & (VALUE | CODE) == 0
    }

    /// The literal that all lanes hold, if they do.
    #[inline(always)]
    pub fn single_literal(&self) -> Option<u32> {
        self.all[0].as_literal().filter(|_| self.is_splat())
    }

    /// Whether the first is a value's lane, and the others are of that value too.
    #[inline(always)]
    pub fn share_a_value(&self) -> bool {
        !self.all[0].is_literal() & (self.differences(&[0; 4]) & (VALUE | CODE & !3) == 0)
    }

    /// Whether they are the first lanes of one value, in order.
    #[inline(always)]
    pub fn start_a_value(&self) -> bool {
        self.are_in_order() & (self.all[0].0 & (VALUE | 3) == VALUE)
    }

    /// Whether they are exactly one value of this type.
    #[inline(always)]
    pub fn are_a_value_of(&self, scalar: Scalar) -> bool {
        self.are_in_order() & (self.all[0].0 & (TYPE | 3) == type_bits(scalar, self.width()))
    }

    /// Whether they are all bools, or literals that stand for one.
    #[inline]
    pub fn are_bools(&self) -> bool {
        self.all(|lane| lane.is(Scalar::Bool) | matches!(lane.as_literal(), Some(0 | u32::MAX)))
    }
}

#[inline(always)]
fn type_bits(scalar: Scalar, words: u8) -> u64 {
    (scalar as u64 + 1) << SCALAR_SHIFT | u64::from(words) << WORDS_SHIFT
}

/// The type in which lanes that are only moved take the fewest casts.
pub fn common_scalar(lanes: impl IntoIterator<Item = Lane>) -> Scalar {
    let (mut has_bools, mut has_numbers, mut has_floats) = (false, false, false);
    for lane in lanes {
        match lane.as_literal() {
            Some(0 | u32::MAX) => {}
            Some(bits) => {
                has_numbers = true;
                // Small integers have the exponent of a denormal, and negative ones that of NaN.
                has_floats |= (1..0xff).contains(&(bits >> 23 & 0xff));
            }
            None if lane.is(Scalar::Bool) => has_bools = true,
            None if lane.is(Scalar::Float) => return Scalar::Float,
            None => return Scalar::Uint,
        }
    }
    match (has_floats, has_bools && !has_numbers) {
        (true, _) => Scalar::Float,
        (_, true) => Scalar::Bool,
        _ => Scalar::Uint,
    }
}
