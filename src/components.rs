//! Masks and swizzles over the four components of a register. In a mask, bit 0 is x.

/// The swizzle `.xyzw`, at two bits a position.
pub const IDENTITY_SWIZZLE: u8 = 0b11_10_01_00;

/// The mask of the first `count` components.
#[inline]
pub const fn first_components(count: u8) -> u8 {
    (1 << count) - 1
}

/// How many components a mask has, from a table of 16 digits. `count_ones` is a dozen instructions on plain x86-64.
#[inline(always)]
pub const fn component_count(mask: u8) -> u8 {
    (0x4332_3221_3221_2110u64 >> (4 * (mask & 0xf))) as u8 & 7
}

/// The numbers of the set bits, lowest first.
#[inline]
pub fn set_bits(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}

/// An index that needs no bounds check.
#[derive(Clone, Copy)]
pub enum Component {
    X,
    Y,
    Z,
    W,
}

const COMPONENTS: [Component; 4] = [Component::X, Component::Y, Component::Z, Component::W];

/// The components that a swizzle has at the positions of a mask. If there are fewer than four, the
/// last is repeated.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Order {
    pub components: [Component; 4],
    pub len: u8,
    /// The same components, as a mask.
    pub mask: u8,
}

impl Order {
    #[inline(always)]
    pub fn of(swizzle: u8, positions: u8) -> &'static Self {
        &ORDERS[usize::from(swizzle)][usize::from(positions & 0xf)]
    }
}

/// By swizzle, then by positions.
static ORDERS: [[Order; 16]; 256] = {
    let mut table = [[Order { components: [Component::X; 4], len: 0, mask: 0 }; 16]; 256];
    let mut at = 0;
    while at < 256 * 16 * 4 {
        let (swizzle, positions, position) = (at / 64, at / 4 % 16, at % 4);
        let (order, component) = (&mut table[swizzle][positions], swizzle >> (2 * position) & 3);
        if positions >> position & 1 != 0 {
            let mut later = order.len as usize;
            while later < 4 {
                order.components[later] = COMPONENTS[component];
                later += 1;
            }
            order.len += 1;
            order.mask |= 1 << component;
        }
        at += 1;
    }
    table
};

/// Components of a slot that may need a phi.
#[derive(Clone, Copy)]
pub struct MergedSlot {
    pub slot: u16,
    pub mask: u8,
    /// How a loop writes each component.
    pub writes: [WriteHint; 4],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct WriteHint {
    /// The components that are written together.
    pub mask: u8,
    /// `None` for a move.
    pub is_float: Option<bool>,
}
