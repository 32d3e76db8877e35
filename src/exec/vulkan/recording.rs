//! One job's command buffer and memory, from the uploads to reading the results.

use std::time::Duration;

use ash::vk;

use super::Result;
use super::descriptors::{Bound, Descriptors};
use super::device::Gpu;
use super::image::Image;
use super::indirect;
use super::objects::Objects;
use super::pipeline::{PipelineKey, Pipelines, Raster};
use super::push_constants::Push;
use super::stages::Module;
use crate::exec::{Failure, Job, Outcome, Output, Resource};
use crate::interface::{PushConstantBlock, RegisterClass, Stage};

/// A job that takes longer counts as hung.
const TIMEOUT: Duration = Duration::from_secs(60);

/// Memory that both the host and the device see. It lives as long as its [`Recording`].
#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    pub words: usize,
    /// So many of the words, at either end, lie outside the view that a shader has.
    pub margin: usize,
    mapped: *mut u32,
}

impl Buffer {
    pub fn bytes(self) -> u64 {
        4 * self.words as u64
    }

    pub fn with_margin(self, margin: usize) -> Self {
        Self { margin, ..self }
    }

    pub fn write(self, start: usize, words: &[u32]) {
        // SAFETY: the mapping has `self.words` words, and the device is not running yet.
        let memory = unsafe { std::slice::from_raw_parts_mut(self.mapped, self.words) };
        memory[start..][..words.len()].copy_from_slice(words);
    }

    pub fn read(self) -> Vec<u32> {
        // SAFETY: the mapping has `self.words` words, and the device has been waited for.
        unsafe { std::slice::from_raw_parts(self.mapped, self.words) }.to_vec()
    }
}

/// Adds a result to the outcome, once the device has finished.
pub type Reader = Box<dyn FnOnce(&mut Outcome) -> Result<()>>;

pub struct Recording<'a> {
    pub gpu: &'a Gpu,
    pub commands: vk::CommandBuffer,
    pub objects: Objects,
    pub readers: Vec<Reader>,
    pipelines: &'a mut Pipelines,
}

impl<'a> Recording<'a> {
    pub fn begin(gpu: &'a Gpu, pipelines: &'a mut Pipelines) -> Result<Self> {
        let (commands, objects) = Default::default();
        let mut recording = Self { gpu, commands, objects, readers: Vec::new(), pipelines };
        // SAFETY: the pool is new, and so is the command buffer.
        unsafe {
            let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.queue_family);
            let pool = recording.objects.own(gpu.device.create_command_pool(&info, None)?);
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            recording.commands = gpu.device.allocate_command_buffers(&info)?[0];
            gpu.device.begin_command_buffer(recording.commands, &Default::default())?;
        }
        Ok(recording)
    }

    pub fn run(
        mut self,
        job: &Job,
        modules: Vec<Module>,
        push_constants: Option<PushConstantBlock>,
    ) -> Result<Outcome> {
        let mut bound = Bound { push_constants, ..Bound::default() };
        if job.shader(Stage::Compute).is_some() {
            self.dispatch(job, &modules, &mut bound)?;
        } else {
            self.draw_job(job, modules, &mut bound)?;
        }
        let mut outcome = Outcome::new();
        let uavs = job.resources.iter().filter(|(it, _)| it.class() == RegisterClass::Uav);
        for (&register, resource) in uavs {
            let (words, result) = match resource {
                Resource::Buffer(buffer) => {
                    outcome.insert(Output::Counter(register), vec![buffer.counter]);
                    (&buffer.words, bound.buffers.get(&register).copied())
                }
                Resource::Texture(texture) => {
                    let image = bound.images.get(&register).filter(|_| !texture.unmapped);
                    let copy = image.map(|image| self.download(image, vk::ImageAspectFlags::COLOR));
                    (&texture.words, copy.transpose()?)
                }
                Resource::Sampler(_) => continue,
            };
            match result {
                Some(buffer) => self.read_later(Output::Uav(register), buffer),
                None => drop(outcome.insert(Output::Uav(register), words.clone())),
            }
        }
        self.submit()?;
        for (register, (buffer, word)) in bound.counters {
            outcome.insert(Output::Counter(register), vec![buffer.read()[word]]);
        }
        self.readers.drain(..).try_for_each(|reader| reader(&mut outcome))?;
        Ok(outcome)
    }

    pub fn read_later(&mut self, output: Output, buffer: Buffer) {
        self.readers.push(Box::new(move |outcome| {
            outcome.insert(output, indirect::view_of(buffer, output)?);
            Ok(())
        }));
    }

    pub fn dispatch(&mut self, job: &Job, modules: &[Module], bound: &mut Bound) -> Result<()> {
        let descriptors = self.descriptors(job, modules, bound)?;
        self.bind(modules, &descriptors, None)?;
        let [x, y, z] = job.dispatch.groups;
        // SAFETY: a compute pipeline and all of its descriptors are bound.
        unsafe { self.gpu.device.cmd_dispatch(self.commands, x, y, z) };
        self.barrier(None);
        Ok(())
    }

    /// Binds the pipeline for `modules`, with its descriptors and push constants.
    pub fn bind(
        &mut self,
        modules: &[Module],
        descriptors: &Descriptors,
        raster: Option<Raster>,
    ) -> Result<()> {
        let point = match raster {
            Some(_) => vk::PipelineBindPoint::GRAPHICS,
            None => vk::PipelineBindPoint::COMPUTE,
        };
        let key = PipelineKey::new(modules, descriptors.layout(), raster, &descriptors.host_values);
        let pipeline = self.pipelines.get(self.gpu, key)?;
        let sets = self.write_sets(descriptors, &pipeline.set_layouts)?;
        let (device, commands, layout) = (&self.gpu.device, self.commands, pipeline.layout);
        // SAFETY: the sets and the push constants were made for this layout.
        unsafe {
            device.cmd_bind_pipeline(commands, point, pipeline.handle);
            if !sets.is_empty() {
                device.cmd_bind_descriptor_sets(commands, point, layout, 0, &sets, &[]);
            }
            for Push { stages, offset, bytes } in &descriptors.pushes {
                device.cmd_push_constants(commands, layout, *stages, *offset, bytes);
            }
        }
        Ok(())
    }

    /// Waits for all earlier commands, and takes a new image to the general layout.
    pub fn barrier(&self, new_image: Option<&Image>) {
        let (access, stages) =
            (vk::AccessFlags2::MEMORY_WRITE, vk::PipelineStageFlags2::ALL_COMMANDS);
        let later_access = access | vk::AccessFlags2::MEMORY_READ;
        let memory = [vk::MemoryBarrier2::default()
            .src_stage_mask(stages)
            .src_access_mask(access)
            .dst_stage_mask(stages | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(later_access)];
        let image = new_image.map(|image| {
            vk::ImageMemoryBarrier2::default()
                .dst_stage_mask(stages)
                .dst_access_mask(later_access)
                .new_layout(vk::ImageLayout::GENERAL)
                .image(image.handle)
                .subresource_range(image.range(image.aspects()))
        });
        let info = vk::DependencyInfo::default()
            .memory_barriers(&memory)
            .image_memory_barriers(image.as_slice());
        // SAFETY: the command buffer is recording, outside any rendering.
        unsafe { self.gpu.device.cmd_pipeline_barrier2(self.commands, &info) };
    }

    fn has_addresses(&self) -> bool {
        self.gpu.enabled.features.contains(crate::Feature::BufferDeviceAddress)
    }

    pub fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let mut types = (0..).zip(self.gpu.support.memory.memory_types_as_slice());
        let (index, _) = types
            .find(|(index, it)| {
                needs.memory_type_bits >> index & 1 != 0 && it.property_flags.contains(flags)
            })
            .ok_or_else(|| Failure::Skipped(format!("the device lacks {flags:?} memory")))?;
        let mut info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        if self.has_addresses() {
            info = info.push_next(&mut addressable);
        }
        // SAFETY: the type is one of the device's.
        Ok(self.objects.own(unsafe { self.gpu.device.allocate_memory(&info, None)? }))
    }

    /// A buffer for any use. Zeros follow the words, as far as robust accesses may reach.
    pub fn buffer(&mut self, words: &[u32]) -> Result<Buffer> {
        self.tiled_or_plain_buffer(words, false)
    }

    pub fn bind_tiles(&self, tiles: vk::BindSparseInfo) -> Result<()> {
        // SAFETY: callers bind new memory that meets a new resource's requirements.
        unsafe {
            self.gpu.device.queue_bind_sparse(self.gpu.queue, &[tiles], vk::Fence::null())?;
            Ok(self.gpu.device.queue_wait_idle(self.gpu.queue)?)
        }
    }

    pub fn tiled_or_plain_buffer(&mut self, words: &[u32], tiled: bool) -> Result<Buffer> {
        use vk::{BufferUsageFlags as Usage, MemoryPropertyFlags as Memory};
        let mut usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::UNIFORM_TEXEL_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER;
        if self.gpu.enabled.features.contains(crate::Feature::TransformFeedback) {
            usage |=
                Usage::TRANSFORM_FEEDBACK_BUFFER_EXT | Usage::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT;
        }
        if self.has_addresses() {
            usage |= Usage::SHADER_DEVICE_ADDRESS;
        }
        let padded = (words.len() + 1).next_multiple_of(64);
        let mut info = vk::BufferCreateInfo::default().size(4 * padded as u64).usage(usage);
        if tiled {
            info.flags =
                vk::BufferCreateFlags::SPARSE_BINDING | vk::BufferCreateFlags::SPARSE_RESIDENCY;
        }
        let device = &self.gpu.device;
        // SAFETY: the memory meets the buffer's requirements, so it has at least `padded` words.
        let buffer = unsafe {
            let handle = self.objects.own(device.create_buffer(&info, None)?);
            let needs = device.get_buffer_memory_requirements(handle);
            let memory = self.allocate(needs, Memory::HOST_VISIBLE | Memory::HOST_COHERENT)?;
            if tiled {
                let all = [vk::SparseMemoryBind::default().size(needs.size).memory(memory)];
                let buffers =
                    [vk::SparseBufferMemoryBindInfo::default().buffer(handle).binds(&all)];
                self.bind_tiles(vk::BindSparseInfo::default().buffer_binds(&buffers))?;
            } else {
                device.bind_buffer_memory(handle, memory, 0)?;
            }
            let mapped: *mut u32 =
                device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
            mapped.write_bytes(0, padded);
            Buffer { handle, words: words.len(), margin: 0, mapped }
        };
        buffer.write(0, words);
        Ok(buffer)
    }

    fn submit(&mut self) -> Result<()> {
        let (device, commands) = (&self.gpu.device, [self.commands]);
        // SAFETY: all that the commands use lives until the fence is signalled, or is leaked.
        unsafe {
            device.end_command_buffer(self.commands)?;
            self.gpu.instance.take_complaints()?;
            let fence = self.objects.own(device.create_fence(&Default::default(), None)?);
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            device.queue_submit(self.gpu.queue, &[submit], fence)?;
            let waited = device.wait_for_fences(&[fence], true, TIMEOUT.as_nanos() as u64);
            self.gpu.is_lost.set(waited.is_err());
            if waited == Err(vk::Result::TIMEOUT) {
                return Err(Failure::Failed(format!("the device hangs after {TIMEOUT:?}")));
            }
            Ok(waited?)
        }
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        self.objects.destroy(self.gpu);
    }
}
