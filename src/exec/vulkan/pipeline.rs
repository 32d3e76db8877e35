//! Creates pipelines, and keeps the latest so that jobs that differ only in data share one.

use std::collections::{BTreeMap, HashMap};
use std::ffi::CString;

use ash::vk;

use super::Result;
use super::device::Gpu;
use super::layout::{Layout, create_layout};
use super::objects::Objects;
use super::stages::Module;
use crate::exec::Failure;
use crate::interface::Stage;

const KEPT_PIPELINES: usize = 16;

/// The fixed state of a graphics pipeline. Viewports are dynamic.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Raster {
    pub topology: vk::PrimitiveTopology,
    pub control_points: u32,
    /// (location, format), each taking 16 bytes of one buffer.
    pub attributes: Vec<(u32, vk::Format)>,
    /// `None` discards the primitives.
    pub stream: Option<u32>,
    pub conservative: bool,
    pub samples: u32,
    pub runs_per_sample: bool,
    pub targets: Vec<(vk::Format, vk::ColorComponentFlags)>,
    /// Target 0 gets the product of the two sources.
    pub dual_source: bool,
    /// (format, test, stencil reference).
    pub depth: Option<(vk::Format, vk::CompareOp, u32)>,
}

#[derive(PartialEq, Eq, Hash)]
struct StageKey {
    stage: Stage,
    words: Vec<u32>,
    entry_point: String,
    /// The specialization constants, by id.
    constants: BTreeMap<u32, u32>,
}

#[derive(PartialEq, Eq, Hash)]
pub struct PipelineKey {
    stages: Vec<StageKey>,
    layout: Layout,
    raster: Option<Raster>,
}

impl PipelineKey {
    pub fn new(
        modules: &[Module],
        layout: Layout,
        raster: Option<Raster>,
        host_values: &[u32],
    ) -> Self {
        let samples = raster.as_ref().map_or(1, |raster| raster.samples);
        let key = |module: &Module| StageKey {
            stage: module.reflection.stage(),
            words: module.words.clone(),
            entry_point: module.entry_point.clone(),
            constants: ((0..).zip(host_values.iter().copied()))
                .chain(module.reflection.rasterizer_samples_id().map(|id| (id, samples)))
                .collect(),
        };
        Self { stages: modules.iter().map(key).collect(), layout, raster }
    }
}

#[derive(Clone)]
pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
    pub set_layouts: Vec<vk::DescriptorSetLayout>,
}

#[derive(Default)]
pub struct Pipelines {
    by_key: HashMap<PipelineKey, Pipeline>,
    objects: Objects,
    created: usize,
}

impl Pipelines {
    pub fn get(&mut self, gpu: &Gpu, key: PipelineKey) -> Result<Pipeline> {
        if let Some(pipeline) = self.by_key.get(&key) {
            return Ok(pipeline.clone());
        }
        self.created += 1;
        let (layout, set_layouts) = create_layout(gpu, &key.layout, &mut self.objects)?;
        let handle = create_pipeline(gpu, &key, layout, &mut self.objects)?;
        // A pipeline that drew a complaint must draw it again for the next job.
        gpu.instance.take_complaints()?;
        Ok(self.by_key.entry(key).or_insert(Pipeline { handle, layout, set_layouts }).clone())
    }

    /// To be called between jobs.
    pub fn trim(&mut self, gpu: &Gpu) {
        if self.created > KEPT_PIPELINES {
            self.clear(gpu);
        }
    }

    pub fn clear(&mut self, gpu: &Gpu) {
        self.by_key.clear();
        self.objects.destroy(gpu);
        self.created = 0;
    }
}

pub fn stage_flag(stage: Stage) -> vk::ShaderStageFlags {
    vk::ShaderStageFlags::from_raw(stage.vulkan_flag())
}

fn create_pipeline(
    gpu: &Gpu,
    key: &PipelineKey,
    layout: vk::PipelineLayout,
    objects: &mut Objects,
) -> Result<vk::Pipeline> {
    let mut parts = Vec::new();
    for stage in &key.stages {
        let info = vk::ShaderModuleCreateInfo::default().code(&stage.words);
        // SAFETY: the words live through the call.
        let module = objects.own(unsafe { gpu.device.create_shader_module(&info, None)? });
        let name = CString::new(stage.entry_point.as_str())
            .map_err(|_| Failure::Failed("the entry point's name holds a NUL".to_owned()))?;
        let entry = |(at, &constant_id): (u32, _)| vk::SpecializationMapEntry {
            constant_id,
            offset: 4 * at,
            size: 4,
        };
        let entries: Vec<_> = (0u32..).zip(stage.constants.keys()).map(entry).collect();
        let data: Vec<_> = stage.constants.values().flat_map(|word| word.to_ne_bytes()).collect();
        parts.push((stage_flag(stage.stage), module, name, (entries, data)));
    }
    let constants: Vec<_> = (parts.iter())
        .map(|(.., (entries, data))| {
            vk::SpecializationInfo::default().map_entries(entries).data(data)
        })
        .collect();
    let stages: Vec<_> = (parts.iter().zip(&constants))
        .map(|((stage, module, name, _), constants)| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(*stage)
                .module(*module)
                .name(name)
                .specialization_info(constants)
        })
        .collect();
    let pipeline = match &key.raster {
        Some(raster) => create_graphics(gpu, &stages, raster, layout)?,
        None => {
            let info = [vk::ComputePipelineCreateInfo::default().stage(stages[0]).layout(layout)];
            // SAFETY: the structures and what they point to live through the call.
            unsafe { gpu.device.create_compute_pipelines(Default::default(), &info, None) }
                .map_err(|(_, error)| error)?[0]
        }
    };
    Ok(objects.own(pipeline))
}

fn create_graphics(
    gpu: &Gpu,
    stages: &[vk::PipelineShaderStageCreateInfo],
    raster: &Raster,
    layout: vk::PipelineLayout,
) -> Result<vk::Pipeline> {
    let stride = 16 * raster.attributes.len() as u32;
    let buffers = [vk::VertexInputBindingDescription::default().stride(stride)];
    let attributes: Vec<_> = (raster.attributes.iter().zip((0..).step_by(16)))
        .map(|(&(location, format), offset)| vk::VertexInputAttributeDescription {
            location,
            binding: 0,
            format,
            offset,
        })
        .collect();
    let vertex_input = vk::PipelineVertexInputStateCreateInfo::default()
        .vertex_binding_descriptions(&buffers)
        .vertex_attribute_descriptions(&attributes);
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(raster.topology);
    let tessellation = vk::PipelineTessellationStateCreateInfo::default()
        .patch_control_points(raster.control_points);
    let viewports = vk::PipelineViewportStateCreateInfo::default();
    let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
        vk::DynamicState::VIEWPORT_WITH_COUNT,
        vk::DynamicState::SCISSOR_WITH_COUNT,
    ]);

    let mut stream = vk::PipelineRasterizationStateStreamCreateInfoEXT::default()
        .rasterization_stream(raster.stream.unwrap_or(0));
    let mut conservative = vk::PipelineRasterizationConservativeStateCreateInfoEXT::default()
        .conservative_rasterization_mode(vk::ConservativeRasterizationModeEXT::OVERESTIMATE);
    let mut rasterization = vk::PipelineRasterizationStateCreateInfo::default()
        .rasterizer_discard_enable(raster.stream.is_none())
        .front_face(vk::FrontFace::CLOCKWISE)
        .line_width(1.0);
    if raster.stream > Some(0) {
        rasterization = rasterization.push_next(&mut stream);
    }
    if raster.conservative {
        rasterization = rasterization.push_next(&mut conservative);
    }
    let multisample = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(raster.samples))
        .sample_shading_enable(raster.runs_per_sample)
        .min_sample_shading(1.0);

    let (depth_format, test, reference) = raster.depth.unwrap_or_default();
    let stencil = vk::StencilOpState::default()
        .pass_op(vk::StencilOp::REPLACE)
        .compare_op(vk::CompareOp::ALWAYS)
        .write_mask(0xff)
        .reference(reference);
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(raster.depth.is_some())
        .depth_write_enable(true)
        .depth_compare_op(test)
        .stencil_test_enable(raster.depth.is_some())
        .front(stencil)
        .back(stencil);
    let blend_state = |&(_, mask)| {
        let state = vk::PipelineColorBlendAttachmentState::default().color_write_mask(mask);
        match raster.dual_source {
            true => (state.blend_enable(true))
                .src_color_blend_factor(vk::BlendFactor::SRC1_COLOR)
                .src_alpha_blend_factor(vk::BlendFactor::SRC1_ALPHA),
            false => state,
        }
    };
    let blend_states: Vec<_> = raster.targets.iter().map(blend_state).collect();
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&blend_states);
    let formats: Vec<_> = raster.targets.iter().map(|&(format, _)| format).collect();
    let mut rendering = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&formats)
        .depth_attachment_format(depth_format)
        .stencil_attachment_format(depth_format);

    let mut info = vk::GraphicsPipelineCreateInfo::default()
        .stages(stages)
        .vertex_input_state(&vertex_input)
        .input_assembly_state(&assembly)
        .viewport_state(&viewports)
        .rasterization_state(&rasterization)
        .multisample_state(&multisample)
        .depth_stencil_state(&depth)
        .color_blend_state(&blend)
        .dynamic_state(&dynamic)
        .layout(layout)
        .push_next(&mut rendering);
    if raster.control_points != 0 {
        info = info.tessellation_state(&tessellation);
    }
    // SAFETY: the structures and what they point to live through the call.
    let created =
        unsafe { gpu.device.create_graphics_pipelines(Default::default(), &[info], None) };
    Ok(created.map_err(|(_, error)| error)?[0])
}
