//! The rows of signatures, by which stages are linked.

use super::{ComponentType, Name};

/// The register of an element that is no `v#` or `o#`, such as `oDepth`.
pub const NO_REGISTER: u32 = u32::MAX;

/// One row of a signature: a semantic, and the register components that carry it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct SignatureElement {
    pub(crate) semantic: Name,
    pub(crate) semantic_index: u32,
    /// A `D3D_NAME`. Up to 10 these equal the numbers in declarations.
    pub(crate) system_value: u32,
    /// A `D3D_REGISTER_COMPONENT_TYPE`.
    pub(crate) component_type: u32,
    pub(crate) register: u32,
    pub(crate) stream: u32,
    /// A `D3D_MIN_PRECISION`.
    pub(crate) min_precision: u32,
    pub(crate) mask: u8,
    /// Of an input, the components that are read; of an output, those that are never written.
    pub(crate) usage_mask: u8,
}

impl SignatureElement {
    /// An element without a system value. Bit 0 of `mask` is x.
    pub fn new(
        semantic: &str,
        semantic_index: u32,
        register: u32,
        mask: u8,
        component_type: ComponentType,
    ) -> Self {
        Self {
            semantic: semantic.into(),
            semantic_index,
            register,
            mask: mask & 0xf,
            component_type: component_type as u32,
            ..Self::default()
        }
    }

    /// The same element as the system value with this `D3D_NAME`, such as 1 for `SV_Position`.
    #[must_use]
    pub fn with_system_value(self, system_value: u32) -> Self {
        Self { system_value, ..self }
    }

    /// The same element in another stream of a geometry shader.
    #[must_use]
    pub fn with_stream(self, stream: u32) -> Self {
        Self { stream, ..self }
    }

    /// The semantic name, such as `TEXCOORD`.
    pub fn semantic(&self) -> &str {
        &self.semantic
    }

    /// The number after the semantic name.
    pub fn semantic_index(&self) -> u32 {
        self.semantic_index
    }

    /// The system value as a `D3D_NAME`, or 0.
    pub fn system_value(&self) -> u32 {
        self.system_value
    }

    /// The type of the components. An unknown one counts as float.
    pub fn component_type(&self) -> ComponentType {
        match self.component_type {
            1 => ComponentType::Uint,
            2 => ComponentType::Int,
            _ => ComponentType::Float,
        }
    }

    /// The `v#` or `o#`, unless the element has a register of its own, such as `oDepth`.
    pub fn register(&self) -> Option<u32> {
        (self.register != NO_REGISTER).then_some(self.register)
    }

    /// The components of the register; bit 0 is x.
    pub fn mask(&self) -> u8 {
        self.mask
    }

    /// The geometry shader stream.
    pub fn stream(&self) -> u32 {
        self.stream
    }

    /// Semantics compare without regard to letter case.
    pub(crate) fn has_semantic(&self, name: &str, index: u32) -> bool {
        self.semantic_index == index && self.semantic.eq_ignore_ascii_case(name)
    }
}
