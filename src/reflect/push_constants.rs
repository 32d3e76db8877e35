//! What a module reads from push constants, and the one range that a pipeline layout needs for it.

use super::Reflection;
use crate::dxbc::{Register, Stage};
use crate::options::{HostValue, Options};

/// What a part of the push constants holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PushConstantSource {
    /// A constant buffer.
    ConstantBuffer(Register),
    /// An offset into descriptor arrays.
    DescriptorOffset,
    /// The rasterizer's sample count.
    RasterizerSamples,
}

/// A part of the push constants that the module reads. It tells the host what to put where; the
/// `VkPushConstantRange` is the [`PushConstantBlock`] around all parts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PushConstantRange {
    pub(crate) source: PushConstantSource,
    pub(crate) offset: u32,
    pub(crate) size: u32,
}

impl PushConstantRange {
    /// What the host puts there.
    pub fn source(&self) -> PushConstantSource {
        self.source
    }

    /// The offset in bytes.
    pub fn offset(&self) -> u32 {
        self.offset
    }

    /// The size in bytes.
    pub fn size(&self) -> u32 {
        self.size
    }
}

/// The one `VkPushConstantRange` of a pipeline layout.
///
/// Vulkan allows a stage only one range, and a push must name every stage whose range has its
/// bytes. So a pipeline takes the [`join`](Self::join) of its stages' blocks, and every
/// `vkCmdPushConstants` takes that block's [`stage_flags`](Self::stage_flags).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PushConstantBlock {
    stage_flags: u32,
    start: u32,
    end: u32,
}

impl PushConstantBlock {
    /// The block around parts, each given as stage flags, offset and size, unless it would have no
    /// bytes or no stages.
    pub(crate) fn around(parts: impl Iterator<Item = (u32, u32, u32)>) -> Option<Self> {
        let blocks = parts.map(|(stage_flags, offset, size)| Self {
            stage_flags,
            start: offset,
            end: offset.saturating_add(size),
        });
        blocks
            .filter(|block| block.size() != 0)
            .reduce(Self::join)
            .filter(|block| block.stage_flags != 0)
    }

    /// The `VkShaderStageFlags`.
    pub fn stage_flags(&self) -> u32 {
        self.stage_flags
    }

    /// The offset in bytes.
    pub fn offset(&self) -> u32 {
        self.start
    }

    /// The size in bytes, with any gaps between the parts.
    pub fn size(&self) -> u32 {
        self.end - self.start
    }

    /// The block with the stages and the bytes of both.
    #[must_use]
    pub fn join(self, other: Self) -> Self {
        Self {
            stage_flags: self.stage_flags | other.stage_flags,
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        }
    }
}

impl Reflection {
    /// What the host puts into the push constants, by offset. For the pipeline layout, take
    /// [`Self::push_constant_block`].
    pub fn push_constants(&self) -> &[PushConstantRange] {
        &self.push_constants
    }

    /// This stage's `VkPushConstantRange`, if it reads push constants.
    pub fn push_constant_block(&self) -> Option<PushConstantBlock> {
        let parts = self.push_constants.iter();
        PushConstantBlock::around(parts.map(|it| (self.stage.vulkan_flag(), it.offset, it.size)))
    }
}

impl Options {
    /// Each part that a module may read under these options: its stage flags, offset and size.
    pub(crate) fn push_constant_parts(&self) -> impl Iterator<Item = (u32, u32, u32)> {
        let flags = |stage: Option<Stage>| stage.map_or(Stage::ALL_FLAGS, Stage::vulkan_flag);
        let buffers =
            self.push_constants.iter().map(move |it| (flags(it.stage), it.offset, it.size));
        let offsets =
            self.rules.iter().filter_map(move |it| Some((flags(it.stage), it.pushed_offset?, 4)));
        let samples = match self.rasterizer_samples {
            HostValue::PushConstant(offset) => Some((Stage::ALL_FLAGS, offset, 4)),
            _ => None,
        };
        // No module reads a part that isn't whole words: such a shader is refused.
        let parts = buffers.chain(offsets).chain(samples);
        parts.filter(|(_, offset, size)| (offset | size).is_multiple_of(4))
    }
}

impl Stage {
    /// The `VkShaderStageFlags` of all six.
    pub(crate) const ALL_FLAGS: u32 = 0x3f;

    /// Its `VkShaderStageFlagBits`.
    pub(crate) fn vulkan_flag(self) -> u32 {
        match self {
            Self::Vertex => 0x1,
            Self::Hull => 0x2,
            Self::Domain => 0x4,
            Self::Geometry => 0x8,
            Self::Pixel => 0x10,
            Self::Compute => 0x20,
        }
    }
}
