//! Describes the runner's device, as a host would from what it has queried.

use ash::vk;

use super::features::Flags;
use crate::interface::{Device, Feature, Limit};

pub fn describe(
    features: impl Iterator<Item = Feature>,
    flags: &Flags,
    limits: &vk::PhysicalDeviceLimits,
) -> Device {
    let (general, streams) = (&flags.v12_properties, &flags.streams);
    // The instance is one of Vulkan 1.3, whatever the device could do.
    let mut device = features
        .fold(Device::new(vk::API_VERSION_1_3), |device, it| device.with_feature(it.name()))
        .with_property("driverID", general.driver_id.as_raw().into())
        .with_property(
            "denormBehaviorIndependence",
            general.denorm_behavior_independence.as_raw().into(),
        )
        .with_property(
            "roundingModeIndependence",
            general.rounding_mode_independence.as_raw().into(),
        );
    // But for case and underscores, these are Vulkan's names.
    macro_rules! members {
        ($($structure:ident: $($member:ident $([$index:literal])?)*;)*) => {$($(
            let name = stringify!($member$([$index])?).replace(['_', ' '], "");
            device = device.with_property(&name, $structure.$member$([$index])?.into());
        )*)*};
    }
    members! {
        limits:
            max_bound_descriptor_sets max_per_stage_descriptor_samplers
            max_per_stage_descriptor_uniform_buffers max_per_stage_descriptor_storage_buffers
            max_per_stage_descriptor_sampled_images max_per_stage_descriptor_storage_images
            max_per_stage_resources max_uniform_buffer_range max_push_constants_size
            min_texel_gather_offset max_texel_gather_offset
            max_vertex_input_attributes max_vertex_output_components max_tessellation_patch_size
            max_tessellation_control_per_vertex_input_components
            max_tessellation_control_per_vertex_output_components
            max_tessellation_control_per_patch_output_components
            max_tessellation_control_total_output_components
            max_tessellation_evaluation_input_components
            max_tessellation_evaluation_output_components
            max_geometry_shader_invocations max_geometry_input_components
            max_geometry_output_components max_geometry_output_vertices
            max_geometry_total_output_components
            max_fragment_input_components max_fragment_output_attachments
            max_fragment_dual_src_attachments max_fragment_combined_output_resources
            max_color_attachments
            max_clip_distances max_cull_distances max_combined_clip_and_cull_distances
            max_compute_shared_memory_size max_compute_work_group_invocations
            max_compute_work_group_size[0] max_compute_work_group_size[1]
            max_compute_work_group_size[2];
        streams:
            max_transform_feedback_streams max_transform_feedback_buffers
            max_transform_feedback_stream_data_size max_transform_feedback_buffer_data_size
            max_transform_feedback_buffer_data_stride;
    }
    debug_assert!(Limit::ALL.iter().all(|&limit| device.limit(limit).is_some()));
    device
}
