//! Where Vulkan reports each [`Feature`], and where a device is asked for it.

use std::collections::BTreeSet;
use std::ffi::CStr;

use ash::{ext, khr, vk};

use crate::interface::Feature;

pub type Extensions = BTreeSet<String>;

pub fn name_of(extension: &CStr) -> String {
    extension.to_string_lossy().into_owned()
}

/// The structures that hold features and properties: what a device has, or what it is asked for.
/// Those of an extension that is left out stay all false.
#[derive(Clone, Copy, Default)]
pub struct Flags {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
    pub controls: vk::PhysicalDeviceShaderFloatControls2FeaturesKHR<'static>,
    pub feedback: vk::PhysicalDeviceTransformFeedbackFeaturesEXT<'static>,
    pub interlock: vk::PhysicalDeviceFragmentShaderInterlockFeaturesEXT<'static>,
    pub atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    pub robustness: vk::PhysicalDeviceRobustness2FeaturesEXT<'static>,
    pub maintenance5: vk::PhysicalDeviceMaintenance5FeaturesKHR<'static>,
    pub v12_properties: vk::PhysicalDeviceVulkan12Properties<'static>,
    pub streams: vk::PhysicalDeviceTransformFeedbackPropertiesEXT<'static>,
    pub coverage: vk::PhysicalDeviceConservativeRasterizationPropertiesEXT<'static>,
}

pub enum Flag<'a> {
    /// A device must be asked for it.
    Switch(&'a mut vk::Bool32),
    /// It holds without asking.
    Property(vk::Bool32),
}

/// Links structures of `$flags` to `$head`, each only if its extension is among `$extensions`.
macro_rules! chain {
    ($head:expr, $flags:ident, $extensions:ident: $($field:ident $(if $extension:expr)?,)*) => {{
        let mut head = $head;
        $(
            // An earlier chain has left its link here.
            $flags.$field.p_next = std::ptr::null_mut();
            if true $(&& $extensions.contains(&name_of($extension)))? {
                head = head.push_next(&mut $flags.$field);
            }
        )*
        head
    }};
}

impl Flags {
    pub fn feature_chain(&mut self, extensions: &Extensions) -> vk::PhysicalDeviceFeatures2<'_> {
        chain! { vk::PhysicalDeviceFeatures2::default().features(self.core), self, extensions:
            v11,
            v12,
            v13,
            controls if khr::shader_float_controls2::NAME,
            feedback if ext::transform_feedback::NAME,
            interlock if ext::fragment_shader_interlock::NAME,
            atomics if ext::shader_atomic_float::NAME,
            robustness if ext::robustness2::NAME,
            maintenance5 if khr::maintenance5::NAME,
        }
    }

    pub fn property_chain(&mut self, extensions: &Extensions) -> vk::PhysicalDeviceProperties2<'_> {
        chain! { vk::PhysicalDeviceProperties2::default(), self, extensions:
            v12_properties,
            streams if ext::transform_feedback::NAME,
            coverage if ext::conservative_rasterization::NAME,
        }
    }

    pub fn flag(&mut self, feature: Feature) -> Flag<'_> {
        use Feature::*;
        use Flag::{Property, Switch};
        let Self { core, v11, v12, v13, v12_properties: floats, .. } = self;
        match feature {
            GeometryShader => Switch(&mut core.geometry_shader),
            TessellationShader => Switch(&mut core.tessellation_shader),
            SampleRateShading => Switch(&mut core.sample_rate_shading),
            DualSrcBlend => Switch(&mut core.dual_src_blend),
            MultiViewport => Switch(&mut core.multi_viewport),
            VertexPipelineStoresAndAtomics => Switch(&mut core.vertex_pipeline_stores_and_atomics),
            FragmentStoresAndAtomics => Switch(&mut core.fragment_stores_and_atomics),
            TessellationAndGeometryPointSize => {
                Switch(&mut core.shader_tessellation_and_geometry_point_size)
            }
            ImageGatherExtended => Switch(&mut core.shader_image_gather_extended),
            ImageCubeArray => Switch(&mut core.image_cube_array),
            StorageImageExtendedFormats => Switch(&mut core.shader_storage_image_extended_formats),
            StorageImageReadWithoutFormat => {
                Switch(&mut core.shader_storage_image_read_without_format)
            }
            StorageImageWriteWithoutFormat => {
                Switch(&mut core.shader_storage_image_write_without_format)
            }
            UniformBufferArrayDynamicIndexing => {
                Switch(&mut core.shader_uniform_buffer_array_dynamic_indexing)
            }
            SampledImageArrayDynamicIndexing => {
                Switch(&mut core.shader_sampled_image_array_dynamic_indexing)
            }
            StorageBufferArrayDynamicIndexing => {
                Switch(&mut core.shader_storage_buffer_array_dynamic_indexing)
            }
            StorageImageArrayDynamicIndexing => {
                Switch(&mut core.shader_storage_image_array_dynamic_indexing)
            }
            ClipDistance => Switch(&mut core.shader_clip_distance),
            CullDistance => Switch(&mut core.shader_cull_distance),
            Float64 => Switch(&mut core.shader_float64),
            ResourceResidency => Switch(&mut core.shader_resource_residency),
            ResourceMinLod => Switch(&mut core.shader_resource_min_lod),
            DrawParameters => Switch(&mut v11.shader_draw_parameters),
            RuntimeDescriptorArray => Switch(&mut v12.runtime_descriptor_array),
            UniformTexelBufferArrayDynamicIndexing => {
                Switch(&mut v12.shader_uniform_texel_buffer_array_dynamic_indexing)
            }
            StorageTexelBufferArrayDynamicIndexing => {
                Switch(&mut v12.shader_storage_texel_buffer_array_dynamic_indexing)
            }
            UniformBufferArrayNonUniformIndexing => {
                Switch(&mut v12.shader_uniform_buffer_array_non_uniform_indexing)
            }
            SampledImageArrayNonUniformIndexing => {
                Switch(&mut v12.shader_sampled_image_array_non_uniform_indexing)
            }
            StorageBufferArrayNonUniformIndexing => {
                Switch(&mut v12.shader_storage_buffer_array_non_uniform_indexing)
            }
            StorageImageArrayNonUniformIndexing => {
                Switch(&mut v12.shader_storage_image_array_non_uniform_indexing)
            }
            UniformTexelBufferArrayNonUniformIndexing => {
                Switch(&mut v12.shader_uniform_texel_buffer_array_non_uniform_indexing)
            }
            StorageTexelBufferArrayNonUniformIndexing => {
                Switch(&mut v12.shader_storage_texel_buffer_array_non_uniform_indexing)
            }
            OutputLayer => Switch(&mut v12.shader_output_layer),
            OutputViewportIndex => Switch(&mut v12.shader_output_viewport_index),
            DemoteToHelperInvocation => Switch(&mut v13.shader_demote_to_helper_invocation),
            Maintenance4 => Switch(&mut v13.maintenance4),
            FloatControls2 => Switch(&mut self.controls.shader_float_controls2),
            SignedZeroInfNanPreserveFloat32 => {
                Property(floats.shader_signed_zero_inf_nan_preserve_float32)
            }
            SignedZeroInfNanPreserveFloat64 => {
                Property(floats.shader_signed_zero_inf_nan_preserve_float64)
            }
            DenormFlushToZeroFloat32 => Property(floats.shader_denorm_flush_to_zero_float32),
            DenormPreserveFloat64 => Property(floats.shader_denorm_preserve_float64),
            TransformFeedback => Switch(&mut self.feedback.transform_feedback),
            GeometryStreams => Switch(&mut self.feedback.geometry_streams),
            PixelInterlock => Switch(&mut self.interlock.fragment_shader_pixel_interlock),
            SampleInterlock => Switch(&mut self.interlock.fragment_shader_sample_interlock),
            // An extension without a flag of its own.
            StencilExport => Property(vk::TRUE),
            FullyCovered => Property(self.coverage.fully_covered_fragment_shader_input_variable),
            ImageFloat32Atomics => Switch(&mut self.atomics.shader_image_float32_atomics),
            RobustBufferAccess2 => Switch(&mut self.robustness.robust_buffer_access2),
            RobustImageAccess2 => Switch(&mut self.robustness.robust_image_access2),
            NullDescriptor => Switch(&mut self.robustness.null_descriptor),
            BufferDeviceAddress => Switch(&mut v12.buffer_device_address),
            Float16 => Switch(&mut v12.shader_float16),
            SignedZeroInfNanPreserveFloat16 => {
                Property(floats.shader_signed_zero_inf_nan_preserve_float16)
            }
            DenormPreserveFloat16 => Property(floats.shader_denorm_preserve_float16),
            RoundingModeRtzFloat16 => Property(floats.shader_rounding_mode_rtz_float16),
        }
    }
}
