//! The Vulkan targets, and the device features that a module can need.

use std::fmt;

use crate::bit_set::bit_set;
use crate::names::named_enum;

named_enum! {
    /// The Vulkan version to write SPIR-V for.
    Target "target" as Display {
        0 Vulkan1_0 "vulkan1.0",
        1 Vulkan1_1 "vulkan1.1",
        2 Vulkan1_2 "vulkan1.2",
        3 Vulkan1_3 "vulkan1.3",
        4 Vulkan1_4 "vulkan1.4",
    }
}

macro_rules! features {
    ($($variant:ident $name:literal $(in $extension:literal $(before $core:ident)?)?,)*) => {
        /// A feature or property of a Vulkan device, named as in the Vulkan specification.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = concat!("`", $name, "`" $(, ", from `", $extension, "`")?)] $variant,)*
        }

        impl Feature {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            /// The structure member that reports it, or the extension if there is none.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// The device extension to enable for it, unless `target` has it in core.
            pub fn extension(self, target: Target) -> Option<&'static str> {
                match self {
                    $($(Self::$variant $(if target < Target::$core)? => Some($extension),)?)*
                    _ => None,
                }
            }
        }
    };
}

// Append only: the order is part of `Options::fingerprint`.
features! {
    GeometryShader "geometryShader",
    TessellationShader "tessellationShader",
    SampleRateShading "sampleRateShading",
    DualSrcBlend "dualSrcBlend",
    MultiViewport "multiViewport",
    VertexPipelineStoresAndAtomics "vertexPipelineStoresAndAtomics",
    FragmentStoresAndAtomics "fragmentStoresAndAtomics",
    TessellationAndGeometryPointSize "shaderTessellationAndGeometryPointSize",
    ImageGatherExtended "shaderImageGatherExtended",
    ImageCubeArray "imageCubeArray",
    StorageImageExtendedFormats "shaderStorageImageExtendedFormats",
    StorageImageReadWithoutFormat "shaderStorageImageReadWithoutFormat",
    StorageImageWriteWithoutFormat "shaderStorageImageWriteWithoutFormat",
    UniformBufferArrayDynamicIndexing "shaderUniformBufferArrayDynamicIndexing",
    SampledImageArrayDynamicIndexing "shaderSampledImageArrayDynamicIndexing",
    StorageBufferArrayDynamicIndexing "shaderStorageBufferArrayDynamicIndexing",
    StorageImageArrayDynamicIndexing "shaderStorageImageArrayDynamicIndexing",
    ClipDistance "shaderClipDistance",
    CullDistance "shaderCullDistance",
    Float64 "shaderFloat64",
    ResourceResidency "shaderResourceResidency",
    ResourceMinLod "shaderResourceMinLod",
    DrawParameters "shaderDrawParameters" in "VK_KHR_shader_draw_parameters" before Vulkan1_1,
    RuntimeDescriptorArray "runtimeDescriptorArray" in "VK_EXT_descriptor_indexing" before Vulkan1_2,
    UniformTexelBufferArrayDynamicIndexing "shaderUniformTexelBufferArrayDynamicIndexing"
        in "VK_EXT_descriptor_indexing" before Vulkan1_2,
    StorageTexelBufferArrayDynamicIndexing "shaderStorageTexelBufferArrayDynamicIndexing"
        in "VK_EXT_descriptor_indexing" before Vulkan1_2,
    UniformBufferArrayNonUniformIndexing "shaderUniformBufferArrayNonUniformIndexing"
        in "VK_EXT_descriptor_indexing" before Vulkan1_2,
    SampledImageArrayNonUniformIndexing "shaderSampledImageArrayNonUniformIndexing"
        in "VK_EXT_descriptor_indexing" before Vulkan1_2,
    StorageBufferArrayNonUniformIndexing "shaderStorageBufferArrayNonUniformIndexing"
        in "VK_EXT_descriptor_indexing" before Vulkan1_2,
    StorageImageArrayNonUniformIndexing "shaderStorageImageArrayNonUniformIndexing"
        in "VK_EXT_descriptor_indexing" before Vulkan1_2,
    UniformTexelBufferArrayNonUniformIndexing "shaderUniformTexelBufferArrayNonUniformIndexing"
        in "VK_EXT_descriptor_indexing" before Vulkan1_2,
    StorageTexelBufferArrayNonUniformIndexing "shaderStorageTexelBufferArrayNonUniformIndexing"
        in "VK_EXT_descriptor_indexing" before Vulkan1_2,
    OutputLayer "shaderOutputLayer" in "VK_EXT_shader_viewport_index_layer" before Vulkan1_2,
    OutputViewportIndex "shaderOutputViewportIndex"
        in "VK_EXT_shader_viewport_index_layer" before Vulkan1_2,
    DemoteToHelperInvocation "shaderDemoteToHelperInvocation"
        in "VK_EXT_shader_demote_to_helper_invocation" before Vulkan1_3,
    Maintenance4 "maintenance4" in "VK_KHR_maintenance4" before Vulkan1_3,
    FloatControls2 "shaderFloatControls2" in "VK_KHR_shader_float_controls2" before Vulkan1_4,
    SignedZeroInfNanPreserveFloat32 "shaderSignedZeroInfNanPreserveFloat32"
        in "VK_KHR_shader_float_controls" before Vulkan1_2,
    SignedZeroInfNanPreserveFloat64 "shaderSignedZeroInfNanPreserveFloat64"
        in "VK_KHR_shader_float_controls" before Vulkan1_2,
    DenormFlushToZeroFloat32 "shaderDenormFlushToZeroFloat32"
        in "VK_KHR_shader_float_controls" before Vulkan1_2,
    DenormPreserveFloat64 "shaderDenormPreserveFloat64"
        in "VK_KHR_shader_float_controls" before Vulkan1_2,
    TransformFeedback "transformFeedback" in "VK_EXT_transform_feedback",
    GeometryStreams "geometryStreams" in "VK_EXT_transform_feedback",
    PixelInterlock "fragmentShaderPixelInterlock" in "VK_EXT_fragment_shader_interlock",
    SampleInterlock "fragmentShaderSampleInterlock" in "VK_EXT_fragment_shader_interlock",
    StencilExport "VK_EXT_shader_stencil_export" in "VK_EXT_shader_stencil_export",
    FullyCovered "fullyCoveredFragmentShaderInputVariable" in "VK_EXT_conservative_rasterization",
    ImageFloat32Atomics "shaderImageFloat32Atomics" in "VK_EXT_shader_atomic_float",
    RobustBufferAccess2 "robustBufferAccess2" in "VK_EXT_robustness2",
    RobustImageAccess2 "robustImageAccess2" in "VK_EXT_robustness2",
    NullDescriptor "nullDescriptor" in "VK_EXT_robustness2",
    Float16 "shaderFloat16" in "VK_KHR_shader_float16_int8" before Vulkan1_2,
    SignedZeroInfNanPreserveFloat16 "shaderSignedZeroInfNanPreserveFloat16"
        in "VK_KHR_shader_float_controls" before Vulkan1_2,
    DenormPreserveFloat16 "shaderDenormPreserveFloat16"
        in "VK_KHR_shader_float_controls" before Vulkan1_2,
    RoundingModeRtzFloat16 "shaderRoundingModeRTZFloat16"
        in "VK_KHR_shader_float_controls" before Vulkan1_2,
    BufferDeviceAddress "bufferDeviceAddress" in "VK_KHR_buffer_device_address" before Vulkan1_2,
}

named_enum!(@traits Feature "feature" as Display);

bit_set! {
    /// A set of [`Feature`]s.
    Features(u64) of Feature
}

impl Features {
    /// Every feature that the default options assume. Later ones, from [`Feature::Float16`] on, are
    /// in no set until the host names them or describes a device that has them.
    pub const fn all() -> Self {
        Self((2 << Feature::NullDescriptor as u32) - 1)
    }

    /// The features in the set.
    pub fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.contains(feature))
    }
}

impl FromIterator<Feature> for Features {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        features.into_iter().fold(Self::none(), Self::with)
    }
}

impl fmt::Debug for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
