//! Creates pipeline layouts.

use ash::vk;

use super::Result;
use super::device::Gpu;
use super::objects::Objects;
use super::stages::require_that;
use crate::interface::{DescriptorType, PushConstantBlock, Stage};

/// (set, binding, type, count, stages).
type Entry = (u32, u32, DescriptorType, u32, vk::ShaderStageFlags);

#[derive(PartialEq, Eq, Hash)]
pub struct Layout {
    pub bindings: Vec<Entry>,
    pub push_constants: Option<PushConstantBlock>,
}

/// Skips a job in which a stage has more descriptors of some type than the device allows.
fn require_room(entries: &[Entry], limits: &vk::PhysicalDeviceLimits) -> Result<()> {
    use DescriptorType::*;
    let kinds: [(&str, u32, &[DescriptorType]); 5] = [
        ("samplers", limits.max_per_stage_descriptor_samplers, &[Sampler, CombinedImageSampler]),
        ("uniform buffers", limits.max_per_stage_descriptor_uniform_buffers, &[UniformBuffer]),
        ("storage buffers", limits.max_per_stage_descriptor_storage_buffers, &[StorageBuffer]),
        (
            "sampled images",
            limits.max_per_stage_descriptor_sampled_images,
            &[SampledImage, CombinedImageSampler, UniformTexelBuffer],
        ),
        (
            "storage images",
            limits.max_per_stage_descriptor_storage_images,
            &[StorageImage, StorageTexelBuffer],
        ),
    ];
    for (name, most, types) in kinds {
        let fits = |&stage: &Stage| {
            let counted = entries.iter().filter(|&(_, _, kind, _, stages)| {
                types.contains(kind) && stages.as_raw() & stage.vulkan_flag() != 0
            });
            counted.map(|&(.., count, _)| u64::from(count)).sum::<u64>() <= most.into()
        };
        require_that(Stage::ALL.iter().all(fits), &format!("room for so many {name}"))?;
    }
    Ok(())
}

pub fn create_layout(
    gpu: &Gpu,
    Layout { bindings: entries, push_constants }: &Layout,
    objects: &mut Objects,
) -> Result<(vk::PipelineLayout, Vec<vk::DescriptorSetLayout>)> {
    let limits = &gpu.support.limits;
    let last_set = entries.iter().map(|&(set, ..)| set).max();
    require_that(last_set < Some(limits.max_bound_descriptor_sets), "enough descriptor sets")?;
    require_room(entries, limits)?;
    let mut set_layouts = Vec::new();
    for set in last_set.into_iter().flat_map(|last| 0..=last) {
        let bindings: Vec<_> = (entries.iter().filter(|entry| entry.0 == set))
            .map(|&(_, binding, kind, count, stages)| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(binding)
                    .descriptor_type(vk::DescriptorType::from_raw(kind as i32))
                    .descriptor_count(count)
                    .stage_flags(stages)
            })
            .collect();
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let flags = vec![vk::DescriptorBindingFlags::PARTIALLY_BOUND; bindings.len()];
        let mut flags =
            vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        if gpu.enabled.partially_bound {
            info = info.push_next(&mut flags);
        }
        // SAFETY: the structure and what it points to live through the call.
        let layout = unsafe { gpu.device.create_descriptor_set_layout(&info, None)? };
        set_layouts.push(objects.own(layout));
    }
    let range = push_constants.map(|block| vk::PushConstantRange {
        stage_flags: vk::ShaderStageFlags::from_raw(block.stage_flags()),
        offset: block.offset(),
        size: block.size(),
    });
    let info = vk::PipelineLayoutCreateInfo::default()
        .set_layouts(&set_layouts)
        .push_constant_ranges(range.as_slice());
    // SAFETY: as above.
    let layout = unsafe { gpu.device.create_pipeline_layout(&info, None)? };
    Ok((objects.own(layout), set_layouts))
}
