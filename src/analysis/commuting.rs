//! Whether the order of a shader's accesses to a UAV matters.

use crate::components::set_bits;
use crate::dxbc::{Access, Group, Opcode};
use crate::interface::CommutingWrite;

/// What all live accesses to the content of one range have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accesses {
    None,
    Commuting(CommutingWrite),
    Ordered,
}

impl Accesses {
    /// `has_result` says whether an atomic's old value is used.
    #[inline(never)]
    pub(super) fn of(opcode: Opcode, access: &Access, has_result: bool) -> Self {
        use {CommutingWrite as Write, Opcode::*};
        Self::Commuting(match opcode {
            _ if matches!(opcode.group(), Group::Query | Group::Counter) => return Self::None,
            StoreUavTyped | StoreRaw | StoreStructured => match stored_literal(opcode, access) {
                Some(bits) => Write::Store(bits),
                None => return Self::Ordered,
            },
            _ if has_result => return Self::Ordered,
            AtomicIAdd | ImmAtomicIAdd => Write::Add,
            AtomicAnd | ImmAtomicAnd => Write::And,
            AtomicOr | ImmAtomicOr => Write::Or,
            AtomicXor | ImmAtomicXor => Write::Xor,
            AtomicIMin | ImmAtomicIMin => Write::SignedMin,
            AtomicIMax | ImmAtomicIMax => Write::SignedMax,
            AtomicUMin | ImmAtomicUMin => Write::UnsignedMin,
            AtomicUMax | ImmAtomicUMax => Write::UnsignedMax,
            _ => return Self::Ordered,
        })
    }

    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::None, only) | (only, Self::None) => only,
            _ if self == other => self,
            _ => Self::Ordered,
        }
    }
}

/// The one word that a store writes everywhere, if it is a literal.
fn stored_literal(opcode: Opcode, access: &Access) -> Option<u32> {
    let value = access.arguments.first().filter(|it| !it.has_modifier())?;
    let words = value.immediate()?;
    // A typed store writes a whole texel, whatever its mask.
    let mask = if opcode == Opcode::StoreUavTyped { 0xf } else { access.resource.mask };
    let mut stored = set_bits(mask).map(|at| words[value.component(at)]);
    stored.next().filter(|&first| stored.all(|word| word == first))
}
