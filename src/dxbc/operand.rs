//! Operands. Each keeps its tokens, so nothing is lost, beside the fields that are read often.

use super::{EXTENDED, MinPrecision, OperandKind};
use crate::components::Order;

/// `gather4_po` takes six signed bits of each component of its offset (22.4.4).
pub fn gather_offset(bits: u32) -> i32 {
    (bits as i32) << 26 >> 26
}

/// How the token names components.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selection {
    /// The register has no components.
    None,
    /// The register has one component.
    Scalar,
    Mask(u8),
    Swizzle(u8),
    Select(u8),
}

/// A register or an immediate value, with its indices, components and modifiers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
// In this order, the decoder writes two fields at a time.
#[repr(C, align(16))]
pub struct Operand {
    pub(crate) token: u32,
    /// The extended token, or 0.
    pub(crate) extension: u32,
    /// An immediate's words, or the constant part of each index. With relative indices, the last
    /// is where their operands start in `Program::relatives`.
    pub(crate) values: [u32; 4],
    pub(crate) kind: OperandKind,
    /// Bit n is set if index n adds a register.
    pub(crate) relative: u8,
    /// As a source. A mask reads as `.xyzw`, and one component is repeated.
    pub(crate) swizzle: u8,
    /// As a destination.
    pub(crate) mask: u8,
}

impl Operand {
    /// The register file.
    #[inline]
    pub fn kind(&self) -> OperandKind {
        self.kind
    }

    /// The constant part of each index: `[0, 5]` for `cb0[r1.x + 5]`.
    #[inline]
    pub fn indices(&self) -> &[u32] {
        &self.values[..(self.token >> 20 & 3) as usize]
    }

    /// The first index: the number of a register, range, label or stream. Of a literal, its first word.
    #[inline(always)]
    pub(crate) fn number(&self) -> u32 {
        self.values[0]
    }

    /// The constant part of index number `at`, or 0 if it has none.
    #[inline(always)]
    pub(crate) fn index(&self, at: usize) -> u32 {
        debug_assert!(at < 3 && self.immediate().is_none());
        self.values[at & 3]
    }

    /// The words of an immediate as x, y, z and w. A single value is repeated.
    pub fn immediate(&self) -> Option<[u32; 4]> {
        let is_immediate = matches!(self.kind, OperandKind::Immediate32 | OperandKind::Immediate64);
        is_immediate.then_some(self.values)
    }

    /// The components that a destination writes; bit 0 is x.
    #[inline]
    pub fn write_mask(&self) -> u8 {
        self.mask
    }

    /// The component, 0 to 3, that a source gives at each position.
    pub fn swizzle(&self) -> [u8; 4] {
        [0, 1, 2, 3].map(|position| self.component(position) as u8)
    }

    /// Whether a source is negated. That comes after the absolute value.
    #[inline]
    pub fn is_negated(&self) -> bool {
        self.extension & 0x40 != 0
    }

    /// Whether a source's absolute value is taken.
    #[inline]
    pub fn is_absolute(&self) -> bool {
        self.extension & 0x80 != 0
    }

    #[inline]
    pub(crate) fn has_modifier(&self) -> bool {
        self.extension & 0xc0 != 0
    }

    /// Whether a scalar source is the literal 0.
    pub(crate) fn is_zero(&self) -> bool {
        self.immediate().is_some_and(|words| words[self.component(0)] == 0)
    }

    /// The component that a source gives at `position`.
    #[inline]
    pub(crate) fn component(&self, position: usize) -> usize {
        usize::from(self.swizzle >> (2 * (position & 3)) & 3)
    }

    /// The components that a source gives at the `positions` of a mask.
    #[inline]
    pub(crate) fn components(&self, positions: u8) -> u8 {
        Order::of(self.swizzle, positions).mask
    }

    #[inline]
    pub(crate) fn is_relative(&self, index: usize) -> bool {
        self.relative >> index & 1 != 0
    }

    /// Whether it is of this kind, and its only index is a literal.
    #[inline(always)]
    pub(crate) fn has_one_number(&self, kind: OperandKind) -> bool {
        (self.token & !EXTENDED) >> 12 == 1 << 8 | kind as u32
    }

    /// The number of its kind, if that is below 4 and its only index is a literal.
    #[inline(always)]
    pub(crate) fn low_kind(&self) -> Option<usize> {
        // Above the kind's 8 bits come the count of indices, which must be 1, and their forms.
        Some(((self.token & !EXTENDED) as usize >> 12).wrapping_sub(1 << 8))
            .filter(|&kind| kind < 4)
    }

    pub(crate) fn min_precision(&self) -> Option<MinPrecision> {
        MinPrecision::from_number(self.extension >> 14 & 7)
    }

    #[inline]
    pub(crate) fn is_non_uniform(&self) -> bool {
        self.extension >> 17 & 1 != 0
    }

    pub(crate) fn selection(&self) -> Selection {
        let field = (self.token >> 4) as u8;
        match (self.token & 3, self.token >> 2 & 3) {
            (0, _) => Selection::None,
            (1, _) => Selection::Scalar,
            (_, 0) => Selection::Mask(field & 0xf),
            (_, 1) => Selection::Swizzle(field),
            _ => Selection::Select(field & 3),
        }
    }
}

/// Whether an instruction is float arithmetic whose result needs only 16 bits (7.20.3.4).
pub fn is_half_arithmetic(opcode: super::Opcode, operands: &[Operand]) -> bool {
    use super::Opcode::*;
    matches!(opcode, Add | Mul | Mad | Min | Max | Dp2 | Dp3 | Dp4 | Rcp | Rsq | Sqrt)
        && matches!(
            operands[0].min_precision(),
            Some(MinPrecision::Float16 | MinPrecision::Float2_8)
        )
}
