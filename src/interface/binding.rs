//! The descriptors that a module uses.

use std::fmt;

use smol_str::SmolStr;

use super::{ComponentType, Dimension, Feature, ImageType, Register, getters};
use crate::bit_set::bit_set;
use crate::names::named_enum;

/// What a descriptor stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum BindingSource {
    /// A constant buffer, sampler, shader resource or UAV, or the first of a range of them.
    Register(Register),
    /// The hidden counter of a UAV.
    Counter(Register),
    /// A texture together with a sampler.
    Combined(Register, Register),
    /// The uniform buffer that describes the bound class instances.
    ClassInstances,
    /// The uniform buffer that holds [`crate::Reflection::immediate_constants`].
    ImmediateConstants,
    /// An array of all 14 constant buffer slots, for class instances to index.
    ConstantBufferTable,
    /// An array of all 16 sampler slots, for class instances to index.
    SamplerTable,
    /// An array of all 128 resource slots, for class instances to index. Slots that hold a view
    /// of another dimension or type take null descriptors.
    ResourceTable(Dimension, ComponentType),
    /// A uniform buffer that a [`crate::HostValue::Buffer`] names. It needs no rule.
    HostValues,
    /// The storage buffer of [`crate::BindingRule::address_table`]. It needs no rule of its own.
    AddressTable,
    /// The storage buffer of [`crate::BindingRule::with_offset_table`]. It needs no rule of its own.
    OffsetTable,
    /// The uniform buffer of [`crate::Options::with_pushed_buffer`]. It needs no rule.
    PushedValues,
}

impl BindingSource {
    /// The register, or the texture of a pair.
    pub fn register(self) -> Option<Register> {
        match self {
            Self::Register(register) | Self::Counter(register) | Self::Combined(register, _) => {
                Some(register)
            }
            _ => None,
        }
    }
}

impl From<Register> for BindingSource {
    fn from(register: Register) -> Self {
        Self::Register(register)
    }
}

impl fmt::Display for BindingSource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Register(register) => write!(f, "{register}"),
            Self::Counter(register) => write!(f, "{register}.counter"),
            Self::Combined(texture, sampler) => write!(f, "{texture}+{sampler}"),
            Self::ClassInstances => f.write_str("class-instances"),
            Self::ImmediateConstants => f.write_str("icb"),
            Self::HostValues => f.write_str("host-values"),
            Self::AddressTable => f.write_str("address-table"),
            Self::OffsetTable => f.write_str("offset-table"),
            Self::PushedValues => f.write_str("pushed-values"),
            Self::ConstantBufferTable => f.write_str("b[]"),
            Self::SamplerTable => f.write_str("s[]"),
            Self::ResourceTable(dimension, component) => {
                write!(f, "t[].{}.{}", dimension.name(), component.name())
            }
        }
    }
}

named_enum! {
    /// A `VkDescriptorType`, with its number.
    DescriptorType "descriptor type" as Display {
        0 Sampler "sampler",
        1 CombinedImageSampler "combined_image_sampler",
        2 SampledImage "sampled_image",
        3 StorageImage "storage_image",
        4 UniformTexelBuffer "uniform_texel_buffer",
        5 StorageTexelBuffer "storage_texel_buffer",
        6 UniformBuffer "uniform_buffer",
        7 StorageBuffer "storage_buffer",
    }
}

impl DescriptorType {
    /// What a dynamic index, and a non-uniform one, need in an array of these.
    pub(crate) fn indexing_features(self) -> (Feature, Feature) {
        use Feature::*;
        match self {
            Self::Sampler | Self::CombinedImageSampler | Self::SampledImage => {
                (SampledImageArrayDynamicIndexing, SampledImageArrayNonUniformIndexing)
            }
            Self::StorageImage => {
                (StorageImageArrayDynamicIndexing, StorageImageArrayNonUniformIndexing)
            }
            Self::UniformTexelBuffer => {
                (UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing)
            }
            Self::StorageTexelBuffer => {
                (StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing)
            }
            Self::UniformBuffer => {
                (UniformBufferArrayDynamicIndexing, UniformBufferArrayNonUniformIndexing)
            }
            Self::StorageBuffer => {
                (StorageBufferArrayDynamicIndexing, StorageBufferArrayNonUniformIndexing)
            }
        }
    }
}

named_enum! {
    /// A way in which a shader uses a binding.
    Use "use" {
        0 Read "read",
        1 Write "write",
        2 Atomic "atomic",
        3 Sample "sample",
        4 Compare "compare",
        5 Query "query",
        6 Counter "counter",
        7 Feedback "feedback",
        8 DynamicIndex "dynamic_index",
        9 NonUniformIndex "non_uniform_index",
        10 Precise "precise",
    }
}

bit_set! {
    #[derive(Debug)]
    Uses(u16) of Use
}

impl Uses {
    pub fn reads(self) -> bool {
        self.contains(Use::Read) || self.contains(Use::Atomic)
    }

    pub fn writes(self) -> bool {
        self.contains(Use::Write) || self.contains(Use::Atomic)
    }
}

/// Where a buffer's device address is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressPlace {
    /// At this byte of the push constants.
    Pushed(u32),
    /// In the table at the binding's set and binding.
    Table,
}

/// What lies between a register and its memory, besides a descriptor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Indirection {
    pub address: Option<AddressPlace>,
    /// The set and binding of the views' offsets and sizes.
    pub offset_table: Option<(u32, u32)>,
    /// Whether the pushed offset has 16 bits.
    pub has_short_offset: bool,
}

impl Indirection {
    /// Whether the module itself finds the buffer's start.
    #[inline]
    pub fn moves_buffer(self) -> bool {
        self.address.is_some() || self.offset_table.is_some()
    }
}

/// A descriptor, or an array of them, that the module uses. In
/// [`crate::Reflection::addressed_buffers`] it stands for the descriptor that an address replaces.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub(crate) source: BindingSource,
    pub(crate) register_count: Option<u32>,
    pub(crate) set: u32,
    pub(crate) binding: u32,
    pub(crate) descriptor_type: DescriptorType,
    pub(crate) descriptor_count: Option<u32>,
    pub(crate) is_array: bool,
    pub(crate) first_element: u32,
    pub(crate) pushed_offset: Option<u32>,
    pub(crate) counter_word: u32,
    pub(crate) indirection: Indirection,
    pub(crate) dimension: Option<Dimension>,
    pub(crate) image: Option<ImageType>,
    pub(crate) stride: Option<u32>,
    pub(crate) size: Option<u32>,
    pub(crate) uses: Uses,
    pub(crate) name: Option<SmolStr>,
}

impl Binding {
    getters! {
        /// What the host binds here.
        source: BindingSource,
        /// How many registers the shader's range has. `None` is unbounded.
        register_count: Option<u32>,
        /// The descriptor set.
        set: u32,
        /// The binding number.
        binding: u32,
        /// The Vulkan descriptor type.
        descriptor_type: DescriptorType,
        /// The least `descriptorCount`. `None` is a runtime array.
        descriptor_count: Option<u32>,
        /// The element of the descriptor array that holds the first register.
        first_element: u32,
        /// Whether the module declares an array of descriptors, even of one.
        is_array: bool,
        /// The byte offset of a push constant that is added to the first element.
        pushed_offset: Option<u32>,
        /// The word of its buffer that a counter is.
        counter_word: u32,
        /// The dimension that a `t#` or `u#` was declared with.
        dimension: Option<Dimension>,
        /// The type of an image or texel buffer, after demotion.
        image: Option<ImageType>,
        /// The stride of a structured buffer, in bytes.
        stride: Option<u32>,
        /// The bytes of a uniform buffer that the module can reach. Less may be bound.
        size: Option<u32>,
    }

    /// The byte of the push constants with the first register's device address. Without one, an
    /// addressed buffer's [`Self::set`] and [`Self::binding`] are those of its address table.
    pub fn pushed_address(&self) -> Option<u32> {
        match self.indirection.address? {
            AddressPlace::Pushed(offset) => Some(offset),
            AddressPlace::Table => None,
        }
    }

    /// The set and binding of the table that holds this view's offset and size.
    pub fn offset_table(&self) -> Option<(u32, u32)> {
        self.indirection.offset_table
    }

    /// The bytes of the push constant that is added to the index: 2 or 4, or 0 without one.
    pub fn pushed_offset_size(&self) -> u32 {
        self.pushed_offset.map_or(0, |_| if self.indirection.has_short_offset { 2 } else { 4 })
    }

    /// Whether it is a constant buffer, of whatever descriptor type.
    pub(crate) fn holds_constants(&self) -> bool {
        self.size.is_some()
    }

    /// Whether a multisampled declaration became a plain 2D image.
    pub fn is_demoted(&self) -> bool {
        self.dimension.is_some_and(Dimension::is_multisampled)
            && self.image.is_some_and(|image| !image.multisampled)
    }

    /// Whether the shader uses it in this way. [`Use::DynamicIndex`] keeps a texture and its
    /// sampler from being combined.
    pub fn has_use(&self, usage: Use) -> bool {
        self.uses.contains(usage)
    }

    /// Every way in which the shader uses it.
    pub fn uses(&self) -> impl Iterator<Item = Use> {
        Use::ALL.iter().copied().filter(|&usage| self.uses.contains(usage))
    }

    /// Its name in the HLSL source, with [`crate::Options::with_debug_names`].
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}
