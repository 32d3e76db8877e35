//! Makes a vertex or pixel shader an unlinked pipeline library, which keeps all its inputs and
//! outputs. Any change of this state makes new figures differ from recorded ones.

use ash::vk;

use super::interface::Interface;
use crate::exec::vulkan::Result;
use crate::exec::vulkan::device::Gpu;
use crate::interface::{ComponentType, Stage};
use crate::limits;

const ATTRIBUTE_BYTES: u32 = 16;
const TARGETS: u32 = 8;
const DEPTH_FORMAT: vk::Format = vk::Format::D32_SFLOAT_S8_UINT;
/// With one, a driver could fold away whatever is per sample.
const SAMPLES: vk::SampleCountFlags = vk::SampleCountFlags::TYPE_4;

fn attributes(interface: &Interface) -> Vec<vk::VertexInputAttributeDescription> {
    let attribute = |(&location, component): (&u32, &ComponentType)| {
        let format = match component {
            ComponentType::Uint => vk::Format::R32G32B32A32_UINT,
            ComponentType::Int => vk::Format::R32G32B32A32_SINT,
            _ => vk::Format::R32G32B32A32_SFLOAT,
        };
        let offset = ATTRIBUTE_BYTES * location;
        vk::VertexInputAttributeDescription { location, binding: 0, format, offset }
    };
    interface.locations.iter().map(attribute).collect()
}

fn targets(interface: &Interface) -> Vec<vk::Format> {
    let last = interface.locations.range(..TARGETS).next_back();
    let format = |location| match interface.locations.get(&location) {
        None => vk::Format::UNDEFINED,
        Some(ComponentType::Uint) => vk::Format::R16G16B16A16_UINT,
        Some(ComponentType::Int) => vk::Format::R16G16B16A16_SINT,
        Some(_) => vk::Format::R16G16B16A16_SFLOAT,
    };
    last.into_iter().flat_map(|(&last, _)| 0..=last).map(format).collect()
}

pub fn create(
    gpu: &Gpu,
    interface: &Interface,
    stage: vk::PipelineShaderStageCreateInfo,
    layout: vk::PipelineLayout,
    flags: vk::PipelineCreateFlags,
    cache: vk::PipelineCache,
) -> Result<vk::Pipeline> {
    use vk::GraphicsPipelineLibraryFlagsEXT as Part;
    let (parts, attributes, targets) = match interface.stage {
        Stage::Vertex => {
            let parts = Part::VERTEX_INPUT_INTERFACE | Part::PRE_RASTERIZATION_SHADERS;
            (parts, attributes(interface), Vec::new())
        }
        _ => (
            Part::FRAGMENT_SHADER | Part::FRAGMENT_OUTPUT_INTERFACE,
            Vec::new(),
            targets(interface),
        ),
    };
    let stride = ATTRIBUTE_BYTES * limits::IO_REGISTERS;
    let buffers = [vk::VertexInputBindingDescription::default().stride(stride)];
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewports =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let rasterization = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let multisample =
        vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(SAMPLES);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(vk::CompareOp::LESS);
    let written = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA);
    let blend_states = vec![written; targets.len()];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blend_states);
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&targets)
        .depth_attachment_format(DEPTH_FORMAT)
        .stencil_attachment_format(DEPTH_FORMAT);
    let mut library = vk::GraphicsPipelineLibraryCreateInfoEXT::default().flags(parts);
    let stages = [stage];
    let info = vk::GraphicsPipelineCreateInfo::default()
        .flags(flags | vk::PipelineCreateFlags::LIBRARY_KHR)
        .stages(&stages)
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewports)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .push_next(&mut rendering)
        .push_next(&mut library);
    // SAFETY: the structures and what they point to live through the call.
    let created = unsafe { gpu.device.create_graphics_pipelines(cache, &[info], None) };
    Ok(created.map_err(|(_, error)| error)?[0])
}
