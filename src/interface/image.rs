//! The image type. A declaration becomes one exactly once; instructions ask the type.

use std::fmt;

use super::ComponentType;
use crate::names::named_enum;

named_enum! {
    /// The dimensionality of an image, numbered as SPIR-V's `Dim`.
    ImageDim "dimensionality" {
        0 D1 "1D",
        1 D2 "2D",
        2 D3 "3D",
        3 Cube "Cube",
        5 Buffer "Buffer",
    }
}

named_enum! {
    /// The format of a storage image, named and numbered as SPIR-V's `ImageFormat`.
    ImageFormat "image format" as Display {
        1 Rgba32f "rgba32f",
        2 Rgba16f "rgba16f",
        3 R32f "r32f",
        4 Rgba8 "rgba8",
        5 Rgba8Snorm "rgba8snorm",
        6 Rg32f "rg32f",
        7 Rg16f "rg16f",
        8 R11fG11fB10f "r11fg11fb10f",
        9 R16f "r16f",
        10 Rgba16 "rgba16",
        11 Rgb10A2 "rgb10a2",
        12 Rg16 "rg16",
        13 Rg8 "rg8",
        14 R16 "r16",
        15 R8 "r8",
        16 Rgba16Snorm "rgba16snorm",
        17 Rg16Snorm "rg16snorm",
        18 Rg8Snorm "rg8snorm",
        19 R16Snorm "r16snorm",
        20 R8Snorm "r8snorm",
        21 Rgba32i "rgba32i",
        22 Rgba16i "rgba16i",
        23 Rgba8i "rgba8i",
        24 R32i "r32i",
        25 Rg32i "rg32i",
        26 Rg16i "rg16i",
        27 Rg8i "rg8i",
        28 R16i "r16i",
        29 R8i "r8i",
        30 Rgba32ui "rgba32ui",
        31 Rgba16ui "rgba16ui",
        32 Rgba8ui "rgba8ui",
        33 R32ui "r32ui",
        34 Rgb10A2ui "rgb10a2ui",
        35 Rg32ui "rg32ui",
        36 Rg16ui "rg16ui",
        37 Rg8ui "rg8ui",
        38 R16ui "r16ui",
        39 R8ui "r8ui",
    }
}

impl ImageFormat {
    pub(crate) fn component_type(self) -> ComponentType {
        match self as u8 {
            ..=20 => ComponentType::Float,
            21..=29 => ComponentType::Int,
            _ => ComponentType::Uint,
        }
    }

    /// Whether it needs `shaderStorageImageExtendedFormats`.
    pub(crate) fn is_extended(self) -> bool {
        matches!(self as u8, 6..=20 | 25..=29 | 34..)
    }

    pub(crate) fn single_word(component: ComponentType) -> Self {
        match component {
            ComponentType::Float => Self::R32f,
            ComponentType::Int => Self::R32i,
            ComponentType::Uint => Self::R32ui,
        }
    }
}

/// An image or texel buffer as the module declares it. It mirrors `OpTypeImage`, and prints
/// as, for one, `image2DMSArray<float>` or `storageBuffer<uint, r32ui, readonly>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    pub(crate) sampled_type: ComponentType,
    pub(crate) dim: ImageDim,
    pub(crate) depth: bool,
    pub(crate) arrayed: bool,
    pub(crate) multisampled: bool,
    pub(crate) storage: bool,
    pub(crate) format: Option<ImageFormat>,
    /// Vulkan puts access on the variable, so images that differ only in it share a SPIR-V type.
    pub(crate) readable: bool,
    pub(crate) writable: bool,
}

impl ImageType {
    /// The type of a texel's components.
    pub fn sampled_type(&self) -> ComponentType {
        self.sampled_type
    }

    /// The dimensionality.
    pub fn dim(&self) -> ImageDim {
        self.dim
    }

    /// Whether every sample and gather of it compares.
    pub fn is_depth(&self) -> bool {
        self.depth
    }

    /// Whether it has layers.
    pub fn is_arrayed(&self) -> bool {
        self.arrayed
    }

    /// Whether the bound image must have more than one sample. If not, it must have exactly one.
    pub fn is_multisampled(&self) -> bool {
        self.multisampled
    }

    /// Whether it is a storage image or storage texel buffer.
    pub fn is_storage(&self) -> bool {
        self.storage
    }

    /// The format that the bound view must have, if the module names one.
    pub fn format(&self) -> Option<ImageFormat> {
        self.format
    }

    /// Whether the module may read texels.
    pub fn is_readable(&self) -> bool {
        self.readable
    }

    /// Whether the module may write texels.
    pub fn is_writable(&self) -> bool {
        self.writable
    }

    /// The number of coordinates, without the layer.
    pub(crate) fn axes(&self) -> u8 {
        match self.dim {
            ImageDim::D1 | ImageDim::Buffer => 1,
            ImageDim::D2 => 2,
            ImageDim::D3 | ImageDim::Cube => 3,
        }
    }

    pub(crate) fn coordinates(&self) -> u8 {
        self.axes() + u8::from(self.arrayed)
    }

    pub(crate) fn has_mips(&self) -> bool {
        !self.storage && !self.multisampled && self.dim != ImageDim::Buffer
    }
}

impl fmt::Display for ImageType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let word = |present, word| if present { word } else { "" };
        write!(
            f,
            "{}{}{}{}{}<{}",
            if self.storage { "storage" } else { "image" },
            self.dim.name(),
            word(self.multisampled, "MS"),
            word(self.arrayed, "Array"),
            word(self.depth, "Shadow"),
            self.sampled_type,
        )?;
        if let Some(format) = self.format {
            write!(f, ", {format}")?;
        }
        let read_only = word(self.storage && !self.writable, ", readonly");
        write!(f, "{read_only}{}>", word(!self.readable, ", writeonly"))
    }
}
