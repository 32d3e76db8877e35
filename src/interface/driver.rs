//! The drivers that are known to do more than Vulkan promises, or to read less than it allows.

use crate::names::named_enum;

named_enum! {
    /// A Vulkan driver. A module for a known one leaves out the guards that the driver makes idle,
    /// and so may give wrong values on another. MoltenVK and WebGPU get modules in the form that
    /// their translators read.
    Driver "driver" as Display {
        0 Unknown "unknown",
        1 Radv "radv",
        2 MoltenVk "moltenvk",
        3 WebGpu "webgpu",
    }
}

/// Something that Direct3D asks for and Vulkan leaves undefined, but that a driver does anyway.
#[derive(Clone, Copy)]
pub(crate) enum Promise {
    /// A float that is converted to an integer is clamped, and NaN gives 0.
    SaturatesConversions,
    /// An access past a workgroup variable harms nothing but the group's own shared memory.
    ContainsSharedMemory,
    /// An index into a buffer or shared memory becomes a byte offset modulo 2^32. Only that offset
    /// is checked against the bound range, whatever the length of the array's type.
    ChecksByteOffsets,
}

impl Driver {
    /// Whether it takes modules on to another language: Metal's, or WGSL.
    #[inline]
    pub(crate) fn translates_modules(self) -> bool {
        matches!(self, Self::MoltenVk | Self::WebGpu)
    }

    /// `docs/gpu-code.md` shows the instructions that each promise rests on.
    pub(crate) fn keeps(self, promise: Promise) -> bool {
        use Promise::*;
        match promise {
            SaturatesConversions | ContainsSharedMemory | ChecksByteOffsets => self == Self::Radv,
        }
    }
}
