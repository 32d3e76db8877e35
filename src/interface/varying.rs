//! The inputs and outputs of a module.

use super::{ComponentType, Name, getters};
use crate::names::named_enum;

/// Numbers past the `o#` for the outputs that have a register of their own.
pub mod special_register {
    pub const DEPTH: usize = 32;
    pub const COVERAGE: usize = 33;
    pub const STENCIL_REF: usize = 34;
    /// Stands for no register. It holds the point size, which Direct3D lacks.
    pub const POINT_SIZE: usize = 35;
    /// Stands for no register either. It holds the distances from the host's clip planes.
    pub const CLIP_PLANES: usize = 36;
}

named_enum! {
    /// The SPIR-V built-in that carries an input or output.
    BuiltIn "built-in" {
        0 Position "Position",
        1 PointSize "PointSize",
        3 ClipDistance "ClipDistance",
        4 CullDistance "CullDistance",
        7 PrimitiveId "PrimitiveId",
        9 Layer "Layer",
        10 ViewportIndex "ViewportIndex",
        11 TessLevelOuter "TessLevelOuter",
        12 TessLevelInner "TessLevelInner",
        15 FragCoord "FragCoord",
        16 PointCoord "PointCoord",
        17 FrontFacing "FrontFacing",
        18 SampleId "SampleId",
        20 SampleMask "SampleMask",
        22 FragDepth "FragDepth",
        42 VertexIndex "VertexIndex",
        43 InstanceIndex "InstanceIndex",
        255 FragStencilRef "FragStencilRefEXT",
    }
}

/// Where stream output stores an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capture {
    pub(crate) buffer: u32,
    pub(crate) offset: u32,
    pub(crate) stride: u32,
}

impl Capture {
    getters! {
        /// The buffer.
        buffer: u32,
        /// The offset within a vertex, in bytes.
        offset: u32,
        /// The bytes for each vertex in the buffer.
        stride: u32,
    }
}

/// An input or output of the module: some components of one register.
#[derive(Clone, Debug, PartialEq, Eq)]
// With the name first, it is copied in aligned halves.
#[repr(C)]
pub struct Varying {
    pub(crate) semantic: Name,
    pub(crate) semantic_index: u32,
    /// Past the `v#` and `o#` come those of [`special_register`].
    pub(crate) register: u8,
    pub(crate) first_lane: u8,
    pub(crate) components: u8,
    pub(crate) component_type: ComponentType,
    pub(crate) location: Option<u32>,
    pub(crate) component: u8,
    pub(crate) blend_index: u8,
    pub(crate) built_in: Option<BuiltIn>,
    /// Where it starts in a built-in array.
    pub(crate) element: u8,
    pub(crate) is_patch: bool,
    pub(crate) stream: u8,
    pub(crate) capture: Option<Capture>,
}

impl Varying {
    getters! {
        /// The number after the semantic name.
        semantic_index: u32,
        /// The type of the components.
        component_type: ComponentType,
        /// The location, unless it is a built-in.
        location: Option<u32>,
        /// The built-in, unless it has a location.
        built_in: Option<BuiltIn>,
        /// Whether it is a patch constant.
        is_patch: bool,
        /// Where stream output stores it.
        capture: Option<Capture>,
    }

    /// The semantic name. It is empty where the signature lacks the register.
    pub fn semantic(&self) -> &str {
        &self.semantic
    }

    /// The `v#` or `o#`, unless it has a register of its own, such as `oDepth`.
    pub fn register(&self) -> Option<u32> {
        Some(u32::from(self.register)).filter(|&register| register < crate::limits::IO_REGISTERS)
    }

    /// The components of the register; bit 0 is x.
    pub fn mask(&self) -> u8 {
        ((1 << self.components) - 1) << self.first_lane
    }

    /// Whether both have a location, and it is the same.
    pub(crate) fn shares_location_with(&self, other: &Self) -> bool {
        let place = |it: &Self| (it.location, it.blend_index, it.is_patch);
        self.location.is_some() && place(self) == place(other)
    }

    /// Its first component within the location.
    pub fn component(&self) -> u32 {
        self.component.into()
    }

    /// The number of components.
    pub fn components(&self) -> u32 {
        self.components.into()
    }

    /// Where it starts in its built-in, such as among the clip distances.
    pub fn element(&self) -> u32 {
        self.element.into()
    }

    /// The blend source of a pixel shader output: 1 for the second of two.
    pub fn blend_index(&self) -> u32 {
        self.blend_index.into()
    }

    /// The geometry shader stream.
    pub fn stream(&self) -> u32 {
        self.stream.into()
    }
}
