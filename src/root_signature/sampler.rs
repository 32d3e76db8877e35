//! Static samplers, and the Vulkan sampler that does the same.

use super::Visibility;
use super::names::{self, Names};
use crate::interface::Register;

pub(super) const UINT_BORDER_COLOR: u32 = 1;
pub(super) const NON_NORMALIZED_COORDINATES: u32 = 2;

/// A sampler that the root signature fixes. Its numbers are those of `d3d12.h`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StaticSampler {
    pub(crate) filter: u32,
    pub(crate) address: [u32; 3],
    pub(crate) mip_lod_bias: f32,
    pub(crate) max_anisotropy: u32,
    pub(crate) comparison: u32,
    pub(crate) border_color: u32,
    pub(crate) min_lod: f32,
    pub(crate) max_lod: f32,
    pub(crate) register: Register,
    pub(crate) visibility: Visibility,
    pub(crate) flags: u32,
}

/// The members of a `VkSamplerCreateInfo`. Enumerations have Vulkan's numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SamplerState {
    /// A `VkFilter`.
    pub mag_filter: u32,
    /// A `VkFilter`.
    pub min_filter: u32,
    /// A `VkSamplerMipmapMode`.
    pub mipmap_mode: u32,
    /// The `VkSamplerAddressMode` of u, v and w. 4 needs `samplerMirrorClampToEdge`.
    pub address_modes: [u32; 3],
    /// What is added to the level of detail.
    pub mip_lod_bias: f32,
    /// From 1 to 16, if the filter is anisotropic.
    pub max_anisotropy: Option<f32>,
    /// A `VkCompareOp`, if the filter compares.
    pub compare_op: Option<u32>,
    /// The lowest level of detail.
    pub min_lod: f32,
    /// The highest level of detail. It is never under the lowest, which Vulkan forbids.
    pub max_lod: f32,
    /// A `VkBorderColor`.
    pub border_color: u32,
    /// Whether coordinates count texels.
    pub unnormalized_coordinates: bool,
    /// A `VkSamplerReductionMode`. Any but 0 needs `samplerFilterMinmax`.
    pub reduction_mode: u32,
}

impl StaticSampler {
    /// A sampler with the defaults of the text form.
    pub(super) fn new(register: Register) -> Self {
        Self {
            filter: 0x55,
            address: [1; 3],
            mip_lod_bias: 0.0,
            max_anisotropy: 16,
            comparison: 4,
            border_color: 2,
            min_lod: 0.0,
            max_lod: f32::MAX,
            register,
            visibility: Visibility::All,
            flags: 0,
        }
    }

    /// The `s#`.
    pub fn register(&self) -> Register {
        self.register
    }

    /// The stages that see it.
    pub fn visibility(&self) -> Visibility {
        self.visibility
    }

    /// The Vulkan sampler that filters alike.
    pub fn vulkan_state(&self) -> SamplerState {
        let linear = |shift: u32| self.filter >> shift & 1;
        let reduction = self.filter >> 7 & 3;
        // Direct3D's enumerations have Vulkan's order, but start at 1.
        let from_one = |value: u32| value.saturating_sub(1);
        SamplerState {
            mag_filter: linear(2),
            min_filter: linear(4),
            mipmap_mode: linear(0),
            address_modes: self.address.map(from_one),
            mip_lod_bias: self.mip_lod_bias,
            max_anisotropy: (self.filter & 0x40 != 0)
                .then(|| self.max_anisotropy.clamp(1, 16) as f32),
            compare_op: (reduction == 1).then(|| from_one(self.comparison)),
            min_lod: self.min_lod,
            max_lod: self.max_lod.max(self.min_lod),
            border_color: match self.border_color {
                0 => self.flags & UINT_BORDER_COLOR,
                1 => 2,
                2 => 4,
                3 => 3,
                _ => 5,
            },
            unnormalized_coordinates: self.flags & NON_NORMALIZED_COORDINATES != 0,
            reduction_mode: from_one(reduction),
        }
    }
}

/// The parameters of the text form, by kind.
impl StaticSampler {
    pub(super) fn named_values(&self) -> [(&'static str, Names, u32); 6] {
        [
            ("filter", Names::Filters, self.filter),
            ("addressU", names::ADDRESS_MODES, self.address[0]),
            ("addressV", names::ADDRESS_MODES, self.address[1]),
            ("addressW", names::ADDRESS_MODES, self.address[2]),
            ("comparisonFunc", names::COMPARISONS, self.comparison),
            ("borderColor", names::BORDER_COLORS, self.border_color),
        ]
    }

    pub(super) fn float_values(&self) -> [(&'static str, f32); 3] {
        [("mipLODBias", self.mip_lod_bias), ("minLOD", self.min_lod), ("maxLOD", self.max_lod)]
    }
}
