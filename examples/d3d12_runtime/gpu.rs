//! The least Vulkan 1.3 that has a descriptor heap, laid out as [`dxspv::HeapLayout`] says.
//!
//! It waits for each command, and leaves its objects to the end of the process. That is why every
//! `unsafe` block is sound: handles stay valid, and the device is idle between calls.

use std::ops::Range;

use ash::vk;

use crate::device::Device;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const HEAP_SIZE: u32 = 8;
const OFFSET_TABLE: u32 = 0;
/// No device asks more of a storage buffer's offset. Direct3D's views need only 16.
const DESCRIPTOR_ALIGNMENT: u64 = 256;
/// One buffer holds the offset table, then all uploads, and then the picture's copy.
const READBACK_START: u64 = 1 << 16;
const LAYOUT: vk::ImageLayout = vk::ImageLayout::GENERAL;
const COLOR: vk::ImageAspectFlags = vk::ImageAspectFlags::COLOR;

pub struct Gpu {
    device: Device,
    commands: vk::CommandBuffer,
    buffer: vk::Buffer,
    mapped: *mut u8,
    used_bytes: u64,
    extent: vk::Extent2D,
    picture: (vk::Image, vk::ImageView),
    heap: vk::DescriptorSet,
    layout: vk::PipelineLayout,
}

fn allocate(
    device: &Device,
    needs: vk::MemoryRequirements,
    flags: vk::MemoryPropertyFlags,
) -> Result<vk::DeviceMemory> {
    let fits = |&index: &u32| {
        needs.memory_type_bits >> index & 1 != 0
            && device.memory.memory_types[index as usize].property_flags.contains(flags)
    };
    let index = (0..device.memory.memory_type_count).find(fits).ok_or("no such memory")?;
    let mut addressable =
        vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
    let info =
        vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
    // SAFETY: see the module's comment, here and below.
    Ok(unsafe { device.api.allocate_memory(&info.push_next(&mut addressable), None)? })
}

fn mapped_buffer(device: &Device, bytes: u64) -> Result<(vk::Buffer, *mut u8)> {
    use vk::BufferUsageFlags as Usage;
    let usage = Usage::STORAGE_BUFFER | Usage::SHADER_DEVICE_ADDRESS | Usage::TRANSFER_DST;
    let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
    let api = &device.api;
    unsafe {
        let buffer =
            api.create_buffer(&vk::BufferCreateInfo::default().size(bytes).usage(usage), None)?;
        let memory = allocate(device, api.get_buffer_memory_requirements(buffer), flags)?;
        api.bind_buffer_memory(buffer, memory, 0)?;
        Ok((buffer, api.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast()))
    }
}

fn whole_image() -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(COLOR).level_count(1).layer_count(1)
}

fn picture(device: &Device, extent: vk::Extent2D) -> Result<(vk::Image, vk::ImageView)> {
    let (api, format) = (&device.api, vk::Format::R8G8B8A8_UNORM);
    let info = vk::ImageCreateInfo::default()
        .image_type(vk::ImageType::TYPE_2D)
        .format(format)
        .extent(extent.into())
        .mip_levels(1)
        .array_layers(1)
        .samples(vk::SampleCountFlags::TYPE_1)
        .usage(vk::ImageUsageFlags::STORAGE | vk::ImageUsageFlags::TRANSFER_SRC);
    unsafe {
        let image = api.create_image(&info, None)?;
        let needs = api.get_image_memory_requirements(image);
        api.bind_image_memory(image, allocate(device, needs, Default::default())?, 0)?;
        let info = vk::ImageViewCreateInfo::default()
            .image(image)
            .view_type(vk::ImageViewType::TYPE_2D)
            .format(format)
            .subresource_range(whole_image());
        Ok((image, api.create_image_view(&info, None)?))
    }
}

/// The heap has an array for each type of descriptor, at the binding of the type's number. This
/// runtime makes only two of the six.
fn heap(device: &Device, argument_bytes: u32) -> Result<(vk::DescriptorSet, vk::PipelineLayout)> {
    use vk::DescriptorType as Type;
    let array = |ty: Type| (ty.as_raw() as u32, ty, HEAP_SIZE);
    let entries = [
        (OFFSET_TABLE, Type::STORAGE_BUFFER, 1),
        array(Type::STORAGE_IMAGE),
        array(Type::STORAGE_BUFFER),
    ];
    let bindings = entries.map(|(binding, ty, count)| {
        let entry = vk::DescriptorSetLayoutBinding::default().binding(binding).descriptor_type(ty);
        entry.descriptor_count(count).stage_flags(vk::ShaderStageFlags::ALL)
    });
    let sizes =
        entries.map(|(_, ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count });
    let flags = entries.map(|_| vk::DescriptorBindingFlags::PARTIALLY_BOUND);
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    let pushed = [vk::PushConstantRange::default()
        .stage_flags(vk::ShaderStageFlags::ALL)
        .size(argument_bytes)];
    let api = &device.api;
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        let layouts = [api.create_descriptor_set_layout(&info.push_next(&mut flags), None)?];
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let pool = api.create_descriptor_pool(&info, None)?;
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        let set = api.allocate_descriptor_sets(&info)?[0];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&layouts)
            .push_constant_ranges(&pushed);
        Ok((set, api.create_pipeline_layout(&info, None)?))
    }
}

impl Gpu {
    pub fn new(device: Device, [width, height]: [u32; 2], argument_bytes: u32) -> Result<Self> {
        let extent = vk::Extent2D { width, height };
        let (buffer, mapped) =
            mapped_buffer(&device, READBACK_START + u64::from(4 * width * height))?;
        let (picture, (heap, layout)) = (picture(&device, extent)?, heap(&device, argument_bytes)?);
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER)
            .queue_family_index(device.queue_family);
        let pool = unsafe { device.api.create_command_pool(&info, None)? };
        let info =
            vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        let commands = unsafe { device.api.allocate_command_buffers(&info)?[0] };
        let mut gpu =
            Self { device, commands, buffer, mapped, used_bytes: 0, extent, picture, heap, layout };

        let table = gpu.upload(&[0; 2 * HEAP_SIZE as usize]);
        gpu.write_buffer(OFFSET_TABLE, 0, table);
        let barriers = [vk::ImageMemoryBarrier2::default()
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .image(picture.0)
            .new_layout(LAYOUT)
            .subresource_range(whole_image())];
        let dependency = vk::DependencyInfo::default().image_memory_barriers(&barriers);
        gpu.execute(|api, commands| unsafe { api.cmd_pipeline_barrier2(commands, &dependency) })?;
        Ok(gpu)
    }

    fn execute(&self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        let all = vk::PipelineStageFlags2::ALL_COMMANDS;
        let barriers = [vk::MemoryBarrier2::default()
            .src_stage_mask(all)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(all | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        let (api, commands) = (&self.device.api, [self.commands]);
        unsafe {
            api.begin_command_buffer(self.commands, &Default::default())?;
            record(api, self.commands);
            let dependency = vk::DependencyInfo::default().memory_barriers(&barriers);
            api.cmd_pipeline_barrier2(self.commands, &dependency);
            api.end_command_buffer(self.commands)?;
            self.device.check()?;
            let queue = api.get_device_queue(self.device.queue_family, 0);
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            api.queue_submit(queue, &[submit], vk::Fence::null())?;
            Ok(api.queue_wait_idle(queue)?)
        }
    }

    fn store(&self, at: u64, words: &[u32]) {
        assert!(at + size_of_val(words) as u64 <= READBACK_START);
        unsafe { self.mapped.add(at as usize).copy_from(words.as_ptr().cast(), size_of_val(words)) }
    }

    /// Returns the bytes of the buffer that the words took.
    pub fn upload(&mut self, words: &[u32]) -> Range<u64> {
        let start = self.used_bytes.next_multiple_of(16);
        self.store(start, words);
        self.used_bytes = start + size_of_val(words) as u64;
        start..self.used_bytes
    }

    pub fn address_of(&self, bytes: &Range<u64>) -> u64 {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.buffer);
        bytes.start + unsafe { self.device.api.get_buffer_device_address(&info) }
    }

    fn slot(&self, binding: u32, index: u32) -> vk::WriteDescriptorSet<'_> {
        vk::WriteDescriptorSet::default()
            .dst_set(self.heap)
            .dst_binding(binding)
            .dst_array_element(index)
    }

    fn write_buffer(&self, binding: u32, index: u32, Range { start, end }: Range<u64>) {
        let info =
            [vk::DescriptorBufferInfo { buffer: self.buffer, offset: start, range: end - start }];
        let write = self.slot(binding, index).descriptor_type(vk::DescriptorType::STORAGE_BUFFER);
        unsafe { self.device.api.update_descriptor_sets(&[write.buffer_info(&info)], &[]) }
    }

    /// The descriptor starts where Vulkan allows, and the offset table says where the view does.
    pub fn write_buffer_view(&self, index: u32, bytes: &Range<u64>) {
        let skipped = bytes.start % DESCRIPTOR_ALIGNMENT;
        let binding = vk::DescriptorType::STORAGE_BUFFER.as_raw() as u32;
        self.write_buffer(binding, index, bytes.start - skipped..bytes.end);
        self.store(8 * u64::from(index), &[skipped as u32, (bytes.end - bytes.start) as u32]);
    }

    pub fn write_picture_view(&self, index: u32) {
        let ty = vk::DescriptorType::STORAGE_IMAGE;
        let info =
            [vk::DescriptorImageInfo::default().image_view(self.picture.1).image_layout(LAYOUT)];
        let write = self.slot(ty.as_raw() as u32, index).descriptor_type(ty);
        unsafe { self.device.api.update_descriptor_sets(&[write.image_info(&info)], &[]) }
    }

    pub fn pipeline(&self, words: &[u32]) -> Result<vk::Pipeline> {
        let api = &self.device.api;
        let module = unsafe {
            api.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)
        };
        self.device.check()?;
        let stage =
            vk::PipelineShaderStageCreateInfo::default().stage(vk::ShaderStageFlags::COMPUTE);
        let info =
            vk::ComputePipelineCreateInfo::default().stage(stage.module(module?).name(c"main"));
        let created = unsafe {
            api.create_compute_pipelines(Default::default(), &[info.layout(self.layout)], None)
        };
        self.device.check()?;
        Ok(created.map_err(|(_, error)| error)?[0])
    }

    /// Runs a square of thread groups.
    pub fn dispatch(&self, pipeline: vk::Pipeline, pushed: &[u8], groups: u32) -> Result<()> {
        self.execute(|api, commands| unsafe {
            let compute = vk::PipelineBindPoint::COMPUTE;
            api.cmd_bind_pipeline(commands, compute, pipeline);
            api.cmd_bind_descriptor_sets(commands, compute, self.layout, 0, &[self.heap], &[]);
            api.cmd_push_constants(commands, self.layout, vk::ShaderStageFlags::ALL, 0, pushed);
            api.cmd_dispatch(commands, groups, groups, 1);
        })
    }

    pub fn read_picture(&self) -> Result<Vec<u8>> {
        let region = vk::BufferImageCopy::default()
            .buffer_offset(READBACK_START)
            .image_subresource(
                vk::ImageSubresourceLayers::default().aspect_mask(COLOR).layer_count(1),
            )
            .image_extent(self.extent.into());
        let bytes = 4 * (self.extent.width * self.extent.height) as usize;
        unsafe {
            self.execute(|api, commands| {
                api.cmd_copy_image_to_buffer(
                    commands,
                    self.picture.0,
                    LAYOUT,
                    self.buffer,
                    &[region],
                )
            })?;
            Ok(std::slice::from_raw_parts(self.mapped.add(READBACK_START as usize), bytes).to_vec())
        }
    }
}
