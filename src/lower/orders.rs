//! Tables of the orders in which masks and swizzles take a register's components.
//! Each order has four entries; a shorter one repeats its last.

/// An index that needs no bounds check.
#[derive(Clone, Copy)]
pub enum Component {
    X,
    Y,
    Z,
    W,
}

const COMPONENTS: [Component; 4] = [Component::X, Component::Y, Component::Z, Component::W];

/// The components that a mask names.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub struct Packed {
    pub order: [Component; 4],
    pub len: u8,
}

/// By mask.
pub static PACKED: [Packed; 16] = {
    let mut table = [Packed { order: [Component::X; 4], len: 0 }; 16];
    let mut at = 0;
    while at < 16 * 4 {
        let (mask, position) = (at / 4, at % 4);
        if mask >> position & 1 != 0 {
            let mut later = table[mask].len as usize;
            while later < 4 {
                table[mask].order[later] = COMPONENTS[position];
                later += 1;
            }
            table[mask].len += 1;
        }
        at += 1;
    }
    table
};

/// By swizzle, then by mask: the components that the swizzle has at the mask's positions.
pub static SWIZZLED: [[[Component; 4]; 16]; 256] = {
    let mut table = [[[Component::X; 4]; 16]; 256];
    let mut at = 0;
    while at < 256 * 16 * 4 {
        let (swizzle, mask, entry) = (at / 64, at / 4 % 16, at % 4);
        let position = PACKED[mask].order[entry] as usize;
        table[swizzle][mask][entry] = COMPONENTS[swizzle >> (2 * position) & 3];
        at += 1;
    }
    table
};

/// By length: the indices of a value's lanes.
pub static STEPS: [[u64; 4]; 8] = {
    let (none, all) = ([0; 4], [0, 1, 2, 3]);
    [none, none, [0, 1, 1, 1], [0, 1, 2, 2], all, all, all, all]
};
