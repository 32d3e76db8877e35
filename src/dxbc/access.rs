//! The operands of an instruction that accesses a resource, by what they are for.

use super::{Opcode, Operand, Role, opcode_flags};

/// The operands of a sample, gather, load, store, atomic or query, but for its destinations.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    /// The `t#`, `u#`, `g#` or `rasterizer`.
    pub resource: &'a Operand,
    pub sampler: Option<&'a Operand>,
    /// The coordinates, the byte offset in a raw buffer, the number of a structure, or the mip level
    /// of `resinfo`.
    pub address: Option<&'a Operand>,
    /// The byte offset within a structure, or the texel offset of `gather4_po`.
    pub offset: Option<&'a Operand>,
    /// The other sources in their order: a reference, level, bias, gradients, sample number, or what
    /// is stored.
    pub arguments: &'a [Operand],
    /// The least LOD of the `_cl` forms, unless it is the literal 0, which fxc writes for none.
    pub least_lod: Option<&'a Operand>,
}

impl<'a> Access<'a> {
    #[inline(always)]
    pub fn of(opcode: Opcode, operands: &'a [Operand]) -> Self {
        let (roles, at) = (opcode.roles(), opcode.resource_position());
        debug_assert!(matches!(roles[at], Role::Resource | Role::Memory), "{opcode:?}");
        let has_sampler = roles.get(at + 1) == Some(&Role::Sampler);
        let (sampler, mut arguments) = operands[at + 1..].split_at(has_sampler.into());
        // The address comes before a resource that is read, and after one that is written.
        let mut place = &operands[at.min(1 + usize::from(opcode.has(opcode_flags::FEEDBACK)))..at];
        if roles[at] == Role::Memory {
            let count = 1 + usize::from(opcode == Opcode::StoreStructured);
            (place, arguments) = arguments.split_at(count.min(arguments.len()));
        }
        let clamp = opcode.has(opcode_flags::CLAMPS).then(|| arguments.split_off_last()).flatten();
        Self {
            resource: &operands[at],
            sampler: sampler.first(),
            address: place.first(),
            offset: place.get(1),
            arguments,
            least_lod: clamp.filter(|clamp| !clamp.is_zero()),
        }
    }

    /// The channel that the sampler has a gather take.
    pub fn channel(&self) -> usize {
        self.sampler.map_or(0, |sampler| sampler.component(0))
    }
}
