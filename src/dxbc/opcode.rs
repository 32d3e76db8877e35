//! What the opcode table says about each opcode.

#![allow(missing_docs, reason = "only the unstable interface shows these, and the names say it")]

use super::Opcode;
use crate::components::first_components;
use crate::interface::Stage;

/// How an instruction takes the bits of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DataType {
    Float,
    Int,
    Uint,
    /// Moved, not interpreted. A modifier makes it a float.
    Bits,
    /// Two components each.
    Double,
}

/// The positions of a source's swizzle that an instruction reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// Those that the destination's mask names.
    PerComponent,
    /// The first so many.
    First(u8),
    /// One for each axis of the resource, and one for its array layer.
    Coordinates,
    /// The coordinates, and the mip level in w.
    CoordinatesAndMip,
    /// One for each axis of the resource.
    Axes,
}

/// What an operand is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Destination(DataType),
    Source(DataType, Reads),
    /// The `t#`, `u#`, `g#` or `rasterizer` that is read or asked. Its swizzle orders the result.
    Resource,
    /// The `u#` or `g#` that is written.
    Memory,
    Sampler,
    /// A label, a stream, an interface, or the register being declared.
    Name,
}

/// The family of an opcode. Each has one place in the analysis and in the lowering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Group {
    Declaration,
    /// Starts a part of the program: a hull shader phase or a subroutine.
    Section,
    Flow,
    Call,
    Move,
    Float,
    Integer,
    Convert,
    Double,
    Derivative,
    Interpolate,
    Sample,
    Gather,
    /// Reads one texel, without a sampler.
    Load,
    Query,
    /// Reads raw or structured memory.
    LoadWords,
    Store,
    Atomic,
    Counter,
    Barrier,
    Discard,
    /// Emits a vertex or cuts a strip.
    Emit,
    /// `nop` and the debug instructions.
    Inert,
}

/// A row of the opcode table.
#[derive(Clone, Copy, Debug)]
pub struct OpcodeInfo {
    pub mnemonic: &'static str,
    pub group: Group,
    pub roles: &'static [Role],
    /// The first shader model that has it, as 0x41 for 4.1.
    pub since: u8,
    /// Bit n stands for the [`Stage`] with number n.
    pub stages: u8,
    pub flags: u8,
    pub(super) operand_count: u8,
    declares_range: bool,
    /// Which operand is the resource or memory, if there is one.
    resource_position: u8,
    /// Of most arithmetic: one 32-bit destination, and sources that all read the same positions.
    pub arithmetic: Option<Arithmetic>,
}

/// The operands of an opcode that the analysis need not look at one by one.
#[derive(Clone, Copy, Debug)]
pub struct Arithmetic {
    pub result: DataType,
    /// That of the last source.
    pub source: DataType,
    /// The swizzle positions that are read, or 0 for those that are written.
    pub positions: u8,
}

impl OpcodeInfo {
    pub(super) const fn new(
        opcode: Opcode,
        mnemonic: &'static str,
        group: Group,
        roles: &'static [Role],
        since: u8,
        stages: u8,
        flags: u8,
    ) -> Self {
        let mut resource_position = roles.len().saturating_sub(1);
        while resource_position > 0
            && !matches!(roles[resource_position], Role::Resource | Role::Memory)
        {
            resource_position -= 1;
        }
        let is_arithmetic =
            matches!(group, Group::Move | Group::Float | Group::Integer | Group::Convert);
        let arithmetic = match *roles {
            [_, Role::Destination(_), ..] => None,
            [Role::Destination(result), .., Role::Source(source, reads)] if is_arithmetic => {
                let positions =
                    if let Reads::First(count) = reads { first_components(count) } else { 0 };
                Some(Arithmetic { result, source, positions })
            }
            _ => None,
        };
        Self {
            mnemonic,
            group,
            roles,
            since,
            stages,
            flags,
            operand_count: roles.len() as u8,
            declares_range: {
                use Opcode::*;
                matches!(
                    opcode,
                    DclConstantBuffer
                        | DclSampler
                        | DclResource
                        | DclResourceRaw
                        | DclResourceStructured
                        | DclUavTyped
                        | DclUavRaw
                        | DclUavStructured
                )
            },
            resource_position: resource_position as u8,
            arithmetic,
        }
    }
}

/// The flags of an [`OpcodeInfo`].
pub mod opcode_flags {
    /// Takes `_sat`.
    pub const SATURATES: u8 = 1;
    /// Takes `_z` or `_nz`.
    pub const TESTS: u8 = 2;
    /// Its second destination is a tiled-resource status.
    pub const FEEDBACK: u8 = 4;
    /// Compares texels with a reference.
    pub const COMPARES: u8 = 8;
    /// Its last source is a minimum LOD.
    pub const CLAMPS: u8 = 16;
    /// Takes the derivatives of its first source.
    pub const DIFFERENTIATES: u8 = 32;
    /// Its extended token, if any, is the instruction's length.
    pub const LONG: u8 = 64;
    /// One more word comes between its tokens and its operands.
    pub const PREFIXED: u8 = 128;
}

impl Opcode {
    /// The name in listings, without suffixes.
    pub fn mnemonic(self) -> &'static str {
        self.info().mnemonic
    }

    /// Whether it declares something instead of running.
    pub fn is_declaration(self) -> bool {
        self.group() == Group::Declaration
    }

    /// The first shader model that has it, as major and minor version.
    pub fn first_shader_model(self) -> (u8, u8) {
        (self.info().since >> 4, self.info().since & 0xf)
    }

    /// Whether Direct3D allows it in `stage`.
    pub fn is_allowed_in(self, stage: Stage) -> bool {
        self.info().stages >> stage as u8 & 1 != 0
    }

    #[inline]
    pub(crate) fn group(self) -> Group {
        self.info().group
    }

    #[inline]
    pub(crate) fn roles(self) -> &'static [Role] {
        self.info().roles
    }

    /// Which operand is the resource or memory, if the opcode has one.
    #[inline]
    pub(crate) fn resource_position(self) -> usize {
        self.info().resource_position.into()
    }

    /// Whether it declares constant buffers, samplers, resources or UAVs.
    #[inline]
    pub(crate) fn declares_range(self) -> bool {
        self.info().declares_range
    }

    /// Whether it has any of these [`opcode_flags`].
    #[inline]
    pub(crate) fn has(self, flags: u8) -> bool {
        self.info().flags & flags != 0
    }
}
