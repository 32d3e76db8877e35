//! The least Vulkan 1.3 that draws the picture. Layouts and pipelines follow from reflection.
//!
//! It waits for each command, and leaves its objects to the end of the process. That is why every
//! `unsafe` block is sound: handles stay valid, and the device is idle between calls.

use ash::vk;
use dxspv::{Binding, PushConstantBlock, Translation};

use crate::device::Device;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const FORMAT: vk::Format = vk::Format::R8G8B8A8_UNORM;
const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;

#[derive(Clone, Copy)]
pub struct Texture {
    image: vk::Image,
    view: vk::ImageView,
    extent: vk::Extent2D,
    pub samples: u32,
}

#[derive(Clone, Copy)]
pub enum Resource {
    Constants(vk::Buffer),
    /// A constant buffer of one vector, which needs no memory.
    Pushed([f32; 4]),
    Texture(Texture),
}

/// A module, and what it reads.
pub struct Stage {
    pub flag: vk::ShaderStageFlags,
    pub module: Translation,
    /// For each of the reflection's bindings, all of which are in set 0.
    pub resources: Vec<Resource>,
    /// For each part of the reflection's push constants.
    pub pushed: Vec<[f32; 4]>,
}

pub struct Gpu {
    device: Device,
    commands: vk::CommandBuffer,
    queue: vk::Queue,
}

impl Gpu {
    pub fn new(device: Device) -> Result<Self> {
        let (api, family) = (&device.api, device.queue_family);
        // SAFETY: see the module's comment, here and below.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default()
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
                .queue_family_index(family);
            let pool = api.create_command_pool(&info, None)?;
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = api.allocate_command_buffers(&info)?[0];
            Ok(Self { commands, queue: api.get_device_queue(family, 0), device })
        }
    }

    /// Runs commands, and makes their writes visible to all that follows.
    fn execute(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        let all = vk::PipelineStageFlags2::ALL_COMMANDS;
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(all)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(all | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let (device, commands) = (&self.device.api, [self.commands]);
        unsafe {
            device.begin_command_buffer(self.commands, &Default::default())?;
            record(device, self.commands);
            device.cmd_pipeline_barrier2(
                self.commands,
                &vk::DependencyInfo::default().memory_barriers(&barriers),
            );
            device.end_command_buffer(self.commands)?;
            self.device.check()?;
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(self.queue, &[submit], vk::Fence::null())?;
            Ok(device.queue_wait_idle(self.queue)?)
        }
    }

    fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let fits = |&index: &u32| {
            needs.memory_type_bits >> index & 1 != 0
                && self.device.memory.memory_types[index as usize].property_flags.contains(flags)
        };
        let index = (0..self.device.memory.memory_type_count).find(fits).ok_or("no such memory")?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        Ok(unsafe { self.device.api.allocate_memory(&info, None)? })
    }

    fn mapped_buffer(&self, bytes: usize) -> Result<(vk::Buffer, *mut u8)> {
        let usage = vk::BufferUsageFlags::UNIFORM_BUFFER | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(bytes as u64).usage(usage);
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        unsafe {
            let buffer = self.device.api.create_buffer(&info, None)?;
            let memory =
                self.allocate(self.device.api.get_buffer_memory_requirements(buffer), flags)?;
            self.device.api.bind_buffer_memory(buffer, memory, 0)?;
            Ok((
                buffer,
                self.device.api.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast(),
            ))
        }
    }

    pub fn constants(&self, vectors: &[[f32; 4]]) -> Result<Resource> {
        let (buffer, mapped) = self.mapped_buffer(size_of_val(vectors))?;
        unsafe { mapped.copy_from(vectors.as_ptr().cast(), size_of_val(vectors)) };
        Ok(Resource::Constants(buffer))
    }

    pub fn texture(&self, [width, height]: [u32; 2], samples: u32) -> Result<Texture> {
        use vk::ImageUsageFlags as Usage;
        let extent = vk::Extent2D { width, height };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(FORMAT)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(Usage::COLOR_ATTACHMENT | Usage::SAMPLED | Usage::TRANSFER_SRC);
        let range = vk::ImageSubresourceRange::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .level_count(1)
            .layer_count(1);
        unsafe {
            let image = self.device.api.create_image(&info, None)?;
            let needs = self.device.api.get_image_memory_requirements(image);
            let memory = self.allocate(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            self.device.api.bind_image_memory(image, memory, 0)?;
            let barriers = [vk::ImageMemoryBarrier2::default()
                .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
                .image(image)
                .new_layout(LAYOUT)
                .subresource_range(range)];
            let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
            self.execute(|device, commands| device.cmd_pipeline_barrier2(commands, &dependency))?;
            let info = vk::ImageViewCreateInfo::default()
                .image(image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(FORMAT)
                .subresource_range(range);
            Ok(Texture {
                image,
                view: self.device.api.create_image_view(&info, None)?,
                extent,
                samples,
            })
        }
    }

    fn layout_and_set(
        &self,
        stages: &[Stage],
        block: Option<PushConstantBlock>,
    ) -> Result<(vk::PipelineLayout, vk::DescriptorSet)> {
        let mut descriptors: Vec<(vk::ShaderStageFlags, &Binding, Resource)> = Vec::new();
        for Stage { flag, module, resources, .. } in stages {
            let used = module.reflection().bindings().iter().zip(resources);
            descriptors.extend(used.map(|(binding, &resource)| (*flag, binding, resource)));
        }
        let (bindings, sizes): (Vec<_>, Vec<_>) = (descriptors.iter())
            .map(|&(flag, used, _)| {
                let ty = vk::DescriptorType::from_raw(used.descriptor_type() as i32);
                let descriptor_count =
                    used.descriptor_count().expect("SM 5.0 has no runtime arrays");
                let binding = vk::DescriptorSetLayoutBinding::default()
                    .binding(used.binding())
                    .descriptor_type(ty)
                    .descriptor_count(descriptor_count)
                    .stage_flags(flag);
                (binding, vk::DescriptorPoolSize { ty, descriptor_count })
            })
            .unzip();
        let range = block.map(|block| vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::from_raw(block.stage_flags()),
            offset: block.offset(),
            size: block.size(),
        });
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let layouts = [self.device.api.create_descriptor_set_layout(&info, None)?];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
            let pool = self.device.api.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            let set = self.device.api.allocate_descriptor_sets(&info)?[0];
            for (&(_, used, resource), size) in descriptors.iter().zip(&sizes) {
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(set)
                    .dst_binding(used.binding())
                    .descriptor_type(size.ty);
                let update = |write: vk::WriteDescriptorSet| {
                    self.device.api.update_descriptor_sets(&[write], &[])
                };
                match resource {
                    Resource::Constants(buffer) => {
                        let info =
                            vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE };
                        update(write.buffer_info(&[info]));
                    }
                    Resource::Pushed(_) => return Err("pushed constants have no descriptor".into()),
                    Resource::Texture(Texture { view, .. }) => {
                        let info = vk::DescriptorImageInfo::default().image_view(view);
                        update(write.image_info(&[info.image_layout(LAYOUT)]));
                    }
                }
            }
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&layouts)
                .push_constant_ranges(range.as_slice());
            Ok((self.device.api.create_pipeline_layout(&info, None)?, set))
        }
    }

    fn pipeline(
        &self,
        stages: &[Stage],
        layout: vk::PipelineLayout,
        area: vk::Rect2D,
        samples: u32,
    ) -> Result<vk::Pipeline> {
        let mut infos = Vec::new();
        for stage in stages {
            let info = vk::ShaderModuleCreateInfo::default().code(stage.module.words());
            let module = unsafe { self.device.api.create_shader_module(&info, None) };
            self.device.check()?;
            let info = vk::PipelineShaderStageCreateInfo::default().stage(stage.flag);
            infos.push(info.module(module?).name(c"main"));
        }
        // A negative height makes y point up, as in Direct3D.
        let (x, side) = (area.offset.x as f32, area.extent.height as f32);
        let (viewports, scissors) = (
            [vk::Viewport::default().x(x).y(side).width(side).height(-side).max_depth(1.0)],
            [area],
        );
        let viewport = vk::PipelineViewportStateCreateInfo::default()
            .viewports(&viewports)
            .scissors(&scissors);
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(samples))
            .sample_shading_enable(stages.iter().any(|it| it.module.reflection().runs_per_sample()))
            .min_sample_shading(1.0);
        let targets = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&targets);
        let mut rendering =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&[FORMAT]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&infos)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .color_blend_state(&blend)
            .layout(layout)
            .push_next(&mut rendering);
        let created =
            unsafe { self.device.api.create_graphics_pipelines(Default::default(), &[info], None) };
        self.device.check()?;
        Ok(created.map_err(|(_, error)| error)?[0])
    }

    /// Clears the square of `target` that starts at `left`, and draws three vertices into it.
    pub fn draw(&self, target: Texture, left: u32, stages: &[Stage]) -> Result<()> {
        let extent = target.extent.width(target.extent.height);
        let area = vk::Rect2D { offset: vk::Offset2D { x: left as i32, y: 0 }, extent };
        let blocks = stages.iter().filter_map(|it| it.module.reflection().push_constant_block());
        let block = blocks.reduce(PushConstantBlock::join);
        let (layout, set) = self.layout_and_set(stages, block)?;
        let pipeline = self.pipeline(stages, layout, area, target.samples)?;
        let color = vk::ClearColorValue { float32: [0.0, 0.1, 0.25, 1.0] };
        let attachments = [vk::RenderingAttachmentInfo::default()
            .image_view(target.view)
            .image_layout(LAYOUT)
            .load_op(vk::AttachmentLoadOp::CLEAR)
            .clear_value(vk::ClearValue { color })];
        let info = vk::RenderingInfo::default()
            .render_area(area)
            .layer_count(1)
            .color_attachments(&attachments);
        self.execute(|device, commands| unsafe {
            let graphics = vk::PipelineBindPoint::GRAPHICS;
            device.cmd_begin_rendering(commands, &info);
            device.cmd_bind_pipeline(commands, graphics, pipeline);
            device.cmd_bind_descriptor_sets(commands, graphics, layout, 0, &[set], &[]);
            if let Some(block) = block {
                let flags = vk::ShaderStageFlags::from_raw(block.stage_flags());
                let bytes = pushed_bytes(stages, block);
                device.cmd_push_constants(commands, layout, flags, block.offset(), &bytes);
            }
            device.cmd_draw(commands, 3, 1, 0, 0);
            device.cmd_end_rendering(commands);
        })
    }

    pub fn read(&self, texture: Texture) -> Result<Vec<u8>> {
        let bytes = 4 * (texture.extent.width * texture.extent.height) as usize;
        let (buffer, mapped) = self.mapped_buffer(bytes)?;
        let layers = vk::ImageSubresourceLayers::default()
            .aspect_mask(vk::ImageAspectFlags::COLOR)
            .layer_count(1);
        let region = vk::BufferImageCopy::default()
            .image_subresource(layers)
            .image_extent(texture.extent.into());
        unsafe {
            self.execute(|device, commands| {
                device.cmd_copy_image_to_buffer(commands, texture.image, LAYOUT, buffer, &[region])
            })?;
            Ok(std::slice::from_raw_parts(mapped, bytes).to_vec())
        }
    }
}

fn pushed_bytes(stages: &[Stage], block: PushConstantBlock) -> Vec<u8> {
    let mut bytes = vec![0; block.size() as usize];
    for stage in stages {
        for (part, vector) in stage.module.reflection().push_constants().iter().zip(&stage.pushed) {
            let place = &mut bytes[(part.offset() - block.offset()) as usize..];
            place[..part.size() as usize]
                .copy_from_slice(vector.map(f32::to_ne_bytes).as_flattened());
        }
    }
    bytes
}
