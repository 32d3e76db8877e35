//! The orders in which masks and swizzles take a register's components.
//! Each order has four entries; a shorter one repeats its last.

use super::IDENTITY_SWIZZLE;

/// An index that needs no bounds check.
#[derive(Clone, Copy)]
pub enum Component {
    X,
    Y,
    Z,
    W,
}

const COMPONENTS: [Component; 4] = [Component::X, Component::Y, Component::Z, Component::W];

/// The components that a swizzle has at the positions of a mask.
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

    /// The components that a mask names.
    #[inline(always)]
    pub fn of_mask(mask: u8) -> &'static Self {
        Self::of(IDENTITY_SWIZZLE, mask)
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
