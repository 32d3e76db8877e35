//! The classes, instances and interfaces that the HLSL compiler recorded of a shader.

use std::ops::Range;

use super::getters;

/// What a runtime needs to implement `ID3D11ClassLinkage` for one shader. It turns the names that an
/// application uses into the [`ClassInstance`](crate::ClassInstance) of each interface slot.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ClassLinkage {
    pub(crate) classes: Vec<Class>,
    pub(crate) variables: Vec<ClassVariable>,
    pub(crate) interfaces: Vec<Interface>,
}

impl ClassLinkage {
    /// The classes that fit some interface slot.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// The instances that the source declares, which `GetClassInstance` finds by name.
    pub fn variables(&self) -> &[ClassVariable] {
        &self.variables
    }

    /// The interfaces that the shader calls through, in the order of their slots.
    pub fn interfaces(&self) -> &[Interface] {
        &self.interfaces
    }
}

/// A class, with the room that each of its instances takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    pub(crate) name: String,
    pub(crate) vectors: u32,
    pub(crate) textures: u32,
    pub(crate) samplers: u32,
}

impl Class {
    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.name
    }

    getters! {
        /// The vectors of a constant buffer.
        vectors: u32,
        /// The texture slots.
        textures: u32,
        /// The sampler slots.
        samplers: u32,
    }
}

/// An instance of a class that the source declares, or an array of them. A place that it doesn't
/// have is `None`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassVariable {
    pub(crate) name: String,
    pub(crate) class: usize,
    pub(crate) elements: u32,
    pub(crate) constant_buffer: Option<u32>,
    pub(crate) offset: Option<u32>,
    pub(crate) first_texture: Option<u32>,
    pub(crate) first_sampler: Option<u32>,
}

impl ClassVariable {
    /// Its name in the source.
    pub fn name(&self) -> &str {
        &self.name
    }

    getters! {
        /// Its index in [`ClassLinkage::classes`].
        class: usize,
        /// The length of the array, or 1.
        elements: u32,
        /// The slot of the constant buffer that holds its data.
        constant_buffer: Option<u32>,
        /// The vector at which its data starts.
        offset: Option<u32>,
        /// The slot of its first texture.
        first_texture: Option<u32>,
        /// The slot of its first sampler.
        first_sampler: Option<u32>,
    }
}

/// A variable of an interface type. An array takes one slot for each element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interface {
    pub(crate) name: Option<String>,
    pub(crate) slots: Range<u32>,
    pub(crate) tables: Vec<(usize, u32)>,
}

impl Interface {
    /// Its name in the source, unless the shader's reflection data was stripped.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// Its places in the array that `PSSetShader` and the like take.
    pub fn slots(&self) -> Range<u32> {
        self.slots.clone()
    }

    /// Each class that fits: its index in [`ClassLinkage::classes`], and the number of its `ft#`.
    pub fn function_tables(&self) -> &[(usize, u32)] {
        &self.tables
    }
}
