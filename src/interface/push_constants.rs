//! What a module reads from push constants, and the one range that a pipeline layout needs for it.

use super::{BindingSource, Reflection, Register};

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
    /// Another [`crate::HostValue`] of the options, such as a component of a clip plane.
    HostValue,
    /// The device address of a buffer or a UAV counter.
    Address(BindingSource),
    /// The number of descriptors in a heap.
    HeapSize,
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
            // Vulkan pushes whole words, and a descriptor offset may be half of one.
            start: offset & !3,
            end: offset.saturating_add(size).saturating_add(3) & !3,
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
    /// What the host puts into the push constants, or into the buffer that stands for them, by
    /// offset. For the pipeline layout, take [`Self::push_constant_block`].
    pub fn push_constants(&self) -> &[PushConstantRange] {
        &self.push_constants
    }

    /// This stage's `VkPushConstantRange`, if it reads push constants.
    pub fn push_constant_block(&self) -> Option<PushConstantBlock> {
        self.pushed_bytes().filter(|_| self.pushed_buffer().is_none())
    }

    /// The index of the binding that stands for the push constants. It is the last.
    pub(crate) fn pushed_buffer(&self) -> Option<usize> {
        let last = self.bindings.len().checked_sub(1);
        last.filter(|&it| self.bindings[it].source == BindingSource::PushedValues)
    }

    /// The bytes around all parts, wherever they are.
    pub(crate) fn pushed_bytes(&self) -> Option<PushConstantBlock> {
        let parts = self.push_constants.iter();
        PushConstantBlock::around(parts.map(|it| (self.stage.vulkan_flag(), it.offset, it.size)))
    }
}
