//! Creates a device with everything on that it has, and says what that is.

use ash::{ext, khr, vk};

use super::Result;
use crate::options::{Feature, Features};

pub struct Support {
    pub features: Features,
    pub core: vk::PhysicalDeviceFeatures,
    pub limits: vk::PhysicalDeviceLimits,
    pub driver: String,
    pub is_lavapipe: bool,
    pub conservative_rasterization: bool,
    /// With `maintenance5`, points need no size.
    pub default_point_size: bool,
    pub rasterizes_any_stream: bool,
    pub streams_of_lines_and_triangles: bool,
}

pub fn create_device(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    queue_family: u32,
) -> Result<(ash::Device, Support)> {
    // SAFETY: the device is of this instance.
    let offered = unsafe { instance.enumerate_device_extension_properties(physical)? };
    let mut extensions = Vec::new();
    let mut enable = |name: &'static std::ffi::CStr| {
        let present = offered.iter().any(|offer| offer.extension_name_as_c_str() == Ok(name));
        extensions.extend(present.then_some(name.as_ptr()));
        present
    };

    let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
    let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
    let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
    let mut all = vk::PhysicalDeviceFeatures2::default();
    all = all.push_next(&mut v11).push_next(&mut v12).push_next(&mut v13);
    macro_rules! chain {
        ($($name:ident: $type:ident if $extension:expr;)*) => {$(
            let mut $name = vk::$type::default();
            if enable($extension) {
                all = all.push_next(&mut $name);
            }
        )*};
    }
    chain! {
        controls: PhysicalDeviceShaderFloatControls2FeaturesKHR if khr::shader_float_controls2::NAME;
        feedback: PhysicalDeviceTransformFeedbackFeaturesEXT if ext::transform_feedback::NAME;
        interlock: PhysicalDeviceFragmentShaderInterlockFeaturesEXT if ext::fragment_shader_interlock::NAME;
        atomics: PhysicalDeviceShaderAtomicFloatFeaturesEXT if ext::shader_atomic_float::NAME;
        robustness: PhysicalDeviceRobustness2FeaturesEXT if ext::robustness2::NAME;
        maintenance: PhysicalDeviceMaintenance5FeaturesKHR if khr::maintenance5::NAME;
    }
    let has_feedback = offered
        .iter()
        .any(|offer| offer.extension_name_as_c_str() == Ok(ext::transform_feedback::NAME));
    let stencil_export = enable(ext::shader_stencil_export::NAME);
    let conservative_rasterization = enable(ext::conservative_rasterization::NAME);
    // Modules for Vulkan 1.0 and 1.1 name this extension's own capability.
    let layer_extension = enable(ext::shader_viewport_index_layer::NAME);

    let mut floats = vk::PhysicalDeviceVulkan12Properties::default();
    let mut streams = vk::PhysicalDeviceTransformFeedbackPropertiesEXT::default();
    let mut coverage = vk::PhysicalDeviceConservativeRasterizationPropertiesEXT::default();
    let mut properties = vk::PhysicalDeviceProperties2::default().push_next(&mut floats);
    if has_feedback {
        properties = properties.push_next(&mut streams);
    }
    if conservative_rasterization {
        properties = properties.push_next(&mut coverage);
    }

    let queues = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(queue_family)
        .queue_priorities(&[1.0])];
    // SAFETY: the chains hold only structures that the device knows, and it is asked for exactly
    // the features that it reports.
    let (device, core, limits) = unsafe {
        instance.get_physical_device_properties2(physical, &mut properties);
        instance.get_physical_device_features2(physical, &mut all);
        let core = all.features;
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .push_next(&mut all);
        (instance.create_device(physical, &info, None)?, core, properties.properties.limits)
    };

    let independent_denormals =
        floats.denorm_behavior_independence != vk::ShaderFloatControlsIndependence::NONE;
    let has = |feature: &Feature| {
        use Feature::*;
        vk::TRUE
            == match feature {
                GeometryShader => core.geometry_shader,
                TessellationShader => core.tessellation_shader,
                SampleRateShading => core.sample_rate_shading,
                DualSrcBlend => core.dual_src_blend,
                MultiViewport => core.multi_viewport,
                VertexPipelineStoresAndAtomics => core.vertex_pipeline_stores_and_atomics,
                FragmentStoresAndAtomics => core.fragment_stores_and_atomics,
                TessellationAndGeometryPointSize => {
                    core.shader_tessellation_and_geometry_point_size
                }
                ImageGatherExtended => core.shader_image_gather_extended,
                ImageCubeArray => core.image_cube_array,
                StorageImageExtendedFormats => core.shader_storage_image_extended_formats,
                StorageImageReadWithoutFormat => core.shader_storage_image_read_without_format,
                StorageImageWriteWithoutFormat => core.shader_storage_image_write_without_format,
                UniformBufferArrayDynamicIndexing => {
                    core.shader_uniform_buffer_array_dynamic_indexing
                }
                SampledImageArrayDynamicIndexing => {
                    core.shader_sampled_image_array_dynamic_indexing
                }
                StorageBufferArrayDynamicIndexing => {
                    core.shader_storage_buffer_array_dynamic_indexing
                }
                StorageImageArrayDynamicIndexing => {
                    core.shader_storage_image_array_dynamic_indexing
                }
                ClipDistance => core.shader_clip_distance,
                CullDistance => core.shader_cull_distance,
                Float64 => core.shader_float64,
                ResourceResidency => core.shader_resource_residency,
                ResourceMinLod => core.shader_resource_min_lod,
                DrawParameters => v11.shader_draw_parameters,
                RuntimeDescriptorArray => v12.runtime_descriptor_array,
                UniformTexelBufferArrayDynamicIndexing => {
                    v12.shader_uniform_texel_buffer_array_dynamic_indexing
                }
                StorageTexelBufferArrayDynamicIndexing => {
                    v12.shader_storage_texel_buffer_array_dynamic_indexing
                }
                UniformBufferArrayNonUniformIndexing => {
                    v12.shader_uniform_buffer_array_non_uniform_indexing
                }
                SampledImageArrayNonUniformIndexing => {
                    v12.shader_sampled_image_array_non_uniform_indexing
                }
                StorageBufferArrayNonUniformIndexing => {
                    v12.shader_storage_buffer_array_non_uniform_indexing
                }
                StorageImageArrayNonUniformIndexing => {
                    v12.shader_storage_image_array_non_uniform_indexing
                }
                UniformTexelBufferArrayNonUniformIndexing => {
                    v12.shader_uniform_texel_buffer_array_non_uniform_indexing
                }
                StorageTexelBufferArrayNonUniformIndexing => {
                    v12.shader_storage_texel_buffer_array_non_uniform_indexing
                }
                OutputLayer => v12.shader_output_layer & u32::from(layer_extension),
                OutputViewportIndex => {
                    v12.shader_output_viewport_index & u32::from(layer_extension)
                }
                DemoteToHelperInvocation => v13.shader_demote_to_helper_invocation,
                Maintenance4 => v13.maintenance4,
                FloatControls2 => controls.shader_float_controls2,
                SignedZeroInfNanPreserveFloat32 => {
                    floats.shader_signed_zero_inf_nan_preserve_float32
                }
                SignedZeroInfNanPreserveFloat64 => {
                    floats.shader_signed_zero_inf_nan_preserve_float64
                }
                DenormFlushToZeroFloat32 => {
                    floats.shader_denorm_flush_to_zero_float32 & u32::from(independent_denormals)
                }
                DenormPreserveFloat64 => floats.shader_denorm_preserve_float64,
                TransformFeedback => feedback.transform_feedback,
                GeometryStreams => feedback.geometry_streams,
                PixelInterlock => interlock.fragment_shader_pixel_interlock,
                SampleInterlock => interlock.fragment_shader_sample_interlock,
                StencilExport => stencil_export.into(),
                FullyCovered => coverage.fully_covered_fragment_shader_input_variable,
                ImageFloat32Atomics => atomics.shader_image_float32_atomics,
                RobustBufferAccess2 => robustness.robust_buffer_access2,
                RobustImageAccess2 => robustness.robust_image_access2,
                NullDescriptor => robustness.null_descriptor,
            }
    };
    let support = Support {
        features: Features::all().iter().filter(has).collect(),
        driver: floats.driver_info_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
        is_lavapipe: floats.driver_id == vk::DriverId::MESA_LLVMPIPE,
        default_point_size: maintenance.maintenance5 == vk::TRUE,
        rasterizes_any_stream: streams.transform_feedback_rasterization_stream_select == vk::TRUE,
        streams_of_lines_and_triangles: streams.transform_feedback_streams_lines_triangles
            == vk::TRUE,
        core,
        limits,
        conservative_rasterization,
    };
    Ok((device, support))
}
