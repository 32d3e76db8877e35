//! Turns the bindings that reflection lists into descriptor sets.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use ash::vk;

use super::Result;
use super::image::{Image, vulkan_format};
use super::indirect::{Tables, element_of, heap_size};
use super::lavapipe;
use super::layout::Layout;
use super::pipeline::stage_flag;
use super::push_constants::{Push, descriptor_offset, pushed_words, pushes};
use super::recording::{Buffer, Recording};
use super::stages::{Module, require, require_that};
use crate::exec::{Address, Failure, Filter, Job, Resource, Sampler};
use crate::interface::{
    Binding, BindingSource, DescriptorType, Dimension, Feature, Features, ImageDim,
    PushConstantBlock, Reflection, Register, RegisterClass, Use,
};
use crate::options::Comparison;

/// The job's resources on the device, made when a binding first needs them.
#[derive(Default)]
pub struct Bound {
    pub buffers: BTreeMap<Register, Buffer>,
    pub images: BTreeMap<Register, Image>,
    /// With the word that holds the counter.
    pub counters: BTreeMap<Register, (Buffer, usize)>,
    /// What views show of images that have both depth and stencil.
    pub aspect: Option<vk::ImageAspectFlags>,
    pub push_constants: Option<PushConstantBlock>,
}

/// The fields that the descriptor's type doesn't use are null. If all are, nothing is bound.
#[derive(Clone, Copy, Default)]
struct Descriptor {
    buffer: Option<Buffer>,
    texels: vk::BufferView,
    image: vk::ImageView,
    sampler: vk::Sampler,
}

struct Slot {
    kind: DescriptorType,
    count: u32,
    stages: vk::ShaderStageFlags,
    elements: BTreeMap<u32, Descriptor>,
}

pub struct Descriptors {
    /// By set and binding.
    slots: BTreeMap<(u32, u32), Slot>,
    push_constants: Option<PushConstantBlock>,
    pub pushes: Vec<Push>,
    pub host_values: Vec<u32>,
}

impl Descriptors {
    pub fn layout(&self) -> Layout {
        let bindings = (self.slots.iter())
            .map(|(&(set, binding), slot)| (set, binding, slot.kind, slot.count, slot.stages));
        Layout { bindings: bindings.collect(), push_constants: self.push_constants }
    }
}

pub fn compare_op(comparison: Comparison) -> vk::CompareOp {
    vk::CompareOp::from_raw(comparison as i32 - 1)
}

/// The registers behind a binding that the job has something for, each with its place in the range.
pub fn registers(job: &Job, binding: &Binding) -> Vec<(u32, Option<Register>)> {
    let table = |class| (Register::new(class, 0, 0), binding.descriptor_count());
    let (first, count) = match binding.source() {
        BindingSource::ConstantBufferTable => table(RegisterClass::ConstantBuffer),
        BindingSource::SamplerTable => table(RegisterClass::Sampler),
        BindingSource::ResourceTable(..) => table(RegisterClass::Resource),
        other => match other.register() {
            Some(first) if binding.register_count() == Some(1) => return vec![(0, Some(first))],
            Some(first) => (first, binding.register_count()),
            None => return vec![(0, None)],
        },
    };
    let fits_table = |resource: &Resource| match (binding.source(), resource) {
        (BindingSource::ResourceTable(dimension, component), Resource::Texture(texture)) => {
            (texture.dimension, texture.format.component) == (dimension, component)
        }
        (BindingSource::ResourceTable(dimension, component), Resource::Buffer(buffer)) => {
            buffer.format.map_or(dimension.is_untyped(), |format| {
                (Dimension::Buffer, format.component) == (dimension, component)
            })
        }
        _ => true,
    };
    (job.resources.iter().filter(|(_, resource)| fits_table(resource)))
        .filter_map(|(&register, _)| Some((register.offset_from(first)?, Some(register))))
        .filter(|&(offset, _)| count.is_none_or(|count| offset < count))
        .collect()
}

fn mismatch(register: Register, binding: &Binding) -> Failure {
    let wanted = binding.dimension().map_or(binding.descriptor_type().name(), Dimension::name);
    Failure::Failed(format!("{register} doesn't hold the {wanted} that the shader declares"))
}

impl Recording<'_> {
    pub fn descriptors(
        &mut self,
        job: &Job,
        modules: &[Module],
        bound: &mut Bound,
    ) -> Result<Descriptors> {
        let all_bindings = || modules.iter().flat_map(|module| module.reflection.bindings());
        // Only depth formats are sure to compare, so these textures go first.
        for binding in all_bindings().filter(|binding| binding.has_use(Use::Compare)) {
            for register in registers(job, binding).into_iter().filter_map(|it| it.1) {
                if let Some(texture) = job.texture(register)
                    && vulkan_format(texture.format) == vk::Format::R32_SFLOAT
                    && texture.dimension != Dimension::Texture3d
                    && texture.samples == 1
                    && !bound.images.contains_key(&register)
                {
                    lavapipe::check_comparison(&self.gpu.support, job, binding, texture)?;
                    let (format, tiled) =
                        (vk::Format::D32_SFLOAT, lavapipe::needs_tiles(&self.gpu.support, binding));
                    let image = self.upload(texture, format, Default::default(), tiled)?;
                    bound.images.insert(register, image);
                }
            }
        }
        let counter_words = all_bindings().map(|it| it.counter_word as usize + 1).max();
        let push_constants = bound.push_constants;
        let tables = self.tables(job, modules, bound)?;
        let pushed = pushed_words(job, modules, &tables);
        let pushes = pushes(&pushed, modules, push_constants, &self.gpu.support)?;
        let mut descriptors = Descriptors {
            slots: BTreeMap::new(),
            push_constants,
            pushes,
            host_values: job.host_values.clone(),
        };
        for Module { reflection, .. } in modules {
            for binding in reflection.bindings() {
                let kind = binding.descriptor_type();
                let place = (binding.set(), binding.binding());
                let (stages, elements) = Default::default();
                let empty = Slot { kind, count: 1, stages, elements };
                let slot = descriptors.slots.entry(place).or_insert(empty);
                if slot.kind != kind {
                    return Err(Failure::Failed(format!("two types share the binding {place:?}")));
                }
                let shift = binding.pushed_offset.map_or(0, descriptor_offset);
                slot.stages |= stage_flag(reflection.stage());
                let past_heap = heap_size(job, binding).map(|size| size.saturating_add(1));
                let count = binding.descriptor_count().or(past_heap);
                slot.count = slot.count.max(count.unwrap_or(1 + shift));
                for (offset, register) in registers(job, binding) {
                    // Only a runtime array grows with what is bound.
                    let Some(element) = element_of(job, binding, offset) else { continue };
                    slot.count = slot.count.max(element.saturating_add(1));
                    let descriptor = match (binding.source(), register) {
                        (BindingSource::Counter(_), Some(register)) => {
                            let shared = slot.elements.get(&element).and_then(|it| it.buffer);
                            let words = counter_words.unwrap_or(1);
                            let buffer =
                                self.counter(job, register, binding, shared, words, bound)?;
                            self.buffer_descriptor(buffer, kind, vk::Format::R32_UINT)?
                        }
                        (_, Some(register)) => self.descriptor(job, register, binding, bound)?,
                        (_, None) => {
                            self.own_buffer(job, reflection, binding, (&tables, &pushed))?
                        }
                    };
                    slot.elements.insert(element, descriptor);
                }
                require_that(slot.count <= 1 << 16, "room for so many descriptors")?;
            }
        }
        Ok(descriptors)
    }

    /// The buffer with a UAV's counter. Rules may put several counters in one.
    pub fn counter(
        &mut self,
        job: &Job,
        register: Register,
        binding: &Binding,
        shared: Option<Buffer>,
        words: usize,
        bound: &mut Bound,
    ) -> Result<Option<Buffer>> {
        let Some(uav) = job.buffer(register) else { return Ok(shared) };
        if let Some(&(buffer, _)) = bound.counters.get(&register) {
            return Ok(Some(buffer));
        }
        require_that(words <= 1 << 16, "room for so many counters")?;
        let buffer = shared.map_or_else(|| self.buffer(&vec![0; words]), Ok)?;
        buffer.write(binding.counter_word as usize, &[uav.counter]);
        bound.counters.insert(register, (buffer, binding.counter_word as usize));
        Ok(Some(buffer))
    }

    fn own_buffer(
        &mut self,
        job: &Job,
        module: &Reflection,
        binding: &Binding,
        (tables, pushed): (&Tables, &[u32]),
    ) -> Result<Descriptor> {
        let words = match binding.source() {
            BindingSource::ImmediateConstants => module.immediate_constants().to_vec(),
            BindingSource::AddressTable | BindingSource::OffsetTable => tables.words_of(binding),
            BindingSource::PushedValues => pushed.to_vec(),
            BindingSource::HostValues => job.host_values.clone(),
            _ => job.class_instances.iter().flat_map(|instance| instance.to_words()).collect(),
        };
        let buffer = self.buffer(&words)?;
        self.buffer_descriptor(Some(buffer), binding.descriptor_type(), vk::Format::UNDEFINED)
    }

    fn descriptor(
        &mut self,
        job: &Job,
        register: Register,
        binding: &Binding,
        bound: &mut Bound,
    ) -> Result<Descriptor> {
        let compares = binding.has_use(Use::Compare);
        let sampler = match binding.source() {
            BindingSource::Combined(_, sampler) => self.sampler(job.sampler(sampler), compares)?,
            _ => vk::Sampler::null(),
        };
        match binding.descriptor_type() {
            DescriptorType::Sampler => {
                let sampler = self.sampler(job.sampler(register), compares)?;
                Ok(Descriptor { sampler, ..Descriptor::default() })
            }
            DescriptorType::CombinedImageSampler
            | DescriptorType::SampledImage
            | DescriptorType::StorageImage => {
                let image = self.image_view(job, register, binding, bound)?;
                Ok(Descriptor { image, sampler, ..Descriptor::default() })
            }
            kind => {
                let buffer = self.bound_buffer(job, register, binding, bound)?;
                let typed =
                    job.buffer(register).filter(|_| binding.dimension() == Some(Dimension::Buffer));
                let format = match typed {
                    Some(typed) => vulkan_format(typed.format.ok_or(mismatch(register, binding))?),
                    None => vk::Format::R32_UINT,
                };
                self.buffer_descriptor(buffer, kind, format)
            }
        }
    }

    /// The buffer in a register, unless the job leaves that empty.
    pub fn bound_buffer(
        &mut self,
        job: &Job,
        register: Register,
        binding: &Binding,
        bound: &mut Bound,
    ) -> Result<Option<Buffer>> {
        if let Some(resource) = job.resources.get(&register) {
            let Resource::Buffer(buffer) = resource else {
                return Err(mismatch(register, binding));
            };
            if let Entry::Vacant(entry) = bound.buffers.entry(register) {
                let tiled = lavapipe::needs_tiles(&self.gpu.support, binding);
                entry.insert(self.view_buffer(register, binding, &buffer.words, tiled)?);
            }
        }
        Ok(bound.buffers.get(&register).copied())
    }

    fn buffer_descriptor(
        &mut self,
        buffer: Option<Buffer>,
        kind: DescriptorType,
        format: vk::Format,
    ) -> Result<Descriptor> {
        let buffer = buffer.filter(|buffer| buffer.words != 0);
        let mut descriptor = Descriptor { buffer, ..Descriptor::default() };
        if let Some(buffer) = buffer
            && matches!(
                kind,
                DescriptorType::UniformTexelBuffer | DescriptorType::StorageTexelBuffer
            )
        {
            let info = vk::BufferViewCreateInfo::default()
                .buffer(buffer.handle)
                .format(format)
                .range(buffer.bytes());
            // SAFETY: `Job::check` has seen that the buffer holds whole texels.
            let view = unsafe { self.gpu.device.create_buffer_view(&info, None)? };
            descriptor.texels = self.objects.own(view);
        }
        Ok(descriptor)
    }

    fn image_view(
        &mut self,
        job: &Job,
        register: Register,
        binding: &Binding,
        bound: &mut Bound,
    ) -> Result<vk::ImageView> {
        use vk::ImageViewType as View;
        let wanted = binding.image().ok_or_else(|| mismatch(register, binding))?;
        if let Entry::Vacant(entry) = bound.images.entry(register) {
            let texture = match job.resources.get(&register) {
                Some(Resource::Texture(texture)) => texture,
                Some(_) => return Err(mismatch(register, binding)),
                None => return Ok(vk::ImageView::null()),
            };
            let usage = match wanted.is_storage() {
                true => vk::ImageUsageFlags::STORAGE,
                false => vk::ImageUsageFlags::SAMPLED,
            };
            let (format, tiled) =
                (vulkan_format(texture.format), lavapipe::needs_tiles(&self.gpu.support, binding));
            let image = self.upload(texture, format, usage, tiled)?;
            entry.insert(image);
        }
        let image = &bound.images[&register];
        let is_cube = image.shape.dimension.is_cube();
        if image.shape.dimension.axes() != wanted.axes()
            || is_cube != (wanted.dim() == ImageDim::Cube)
        {
            return Err(mismatch(register, binding));
        }
        let mut range = image.range(bound.aspect.unwrap_or(image.aspects()));
        if !wanted.is_arrayed() {
            range.layer_count = if is_cube { 6 } else { 1 };
        }
        let kind = match (wanted.dim(), wanted.is_arrayed()) {
            (ImageDim::D1, false) => View::TYPE_1D,
            (ImageDim::D1, true) => View::TYPE_1D_ARRAY,
            (ImageDim::D2, false) => View::TYPE_2D,
            (ImageDim::D2, true) => View::TYPE_2D_ARRAY,
            (ImageDim::Cube, false) => View::CUBE,
            (ImageDim::Cube, true) => View::CUBE_ARRAY,
            _ => View::TYPE_3D,
        };
        self.view(image, kind, range)
    }

    fn sampler(&mut self, sampler: Sampler, compares: bool) -> Result<vk::Sampler> {
        let filter = vk::Filter::from_raw((sampler.filter == Filter::Linear).into());
        let address = match sampler.address {
            Address::Wrap => vk::SamplerAddressMode::REPEAT,
            Address::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            Address::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Address::Border => vk::SamplerAddressMode::CLAMP_TO_BORDER,
        };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(filter)
            .min_filter(filter)
            .mipmap_mode(vk::SamplerMipmapMode::from_raw(
                (sampler.mip_filter == Filter::Linear).into(),
            ))
            .address_mode_u(address)
            .address_mode_v(address)
            .address_mode_w(address)
            .compare_enable(compares)
            .compare_op(compare_op(sampler.comparison))
            .mip_lod_bias(sampler.lod_bias)
            .min_lod(sampler.min_lod)
            .max_lod(sampler.max_lod);
        // SAFETY: the structure lives through the call.
        Ok(self.objects.own(unsafe { self.gpu.device.create_sampler(&info, None)? }))
    }

    /// Allocates the sets, and writes every element: null or a default sampler where the job has
    /// nothing.
    pub fn write_sets(
        &mut self,
        descriptors: &Descriptors,
        layouts: &[vk::DescriptorSetLayout],
    ) -> Result<Vec<vk::DescriptorSet>> {
        if layouts.is_empty() {
            return Ok(Vec::new());
        }
        let gpu = self.gpu;
        let size = |slot: &Slot| vk::DescriptorPoolSize {
            ty: vk::DescriptorType::from_raw(slot.kind as i32),
            descriptor_count: slot.count,
        };
        let sizes: Vec<_> = descriptors.slots.values().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(layouts.len() as u32)
            .pool_sizes(&sizes);
        // SAFETY: the pool has room for exactly these sets.
        let sets = unsafe {
            let pool = self.objects.own(gpu.device.create_descriptor_pool(&info, None)?);
            let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool);
            gpu.device.allocate_descriptor_sets(&info.set_layouts(layouts))?
        };
        let sampler = self.sampler(Sampler::default(), false)?;
        let nothing = Descriptor { sampler, ..Descriptor::default() };
        for (&(set, binding), slot) in &descriptors.slots {
            let most_bytes = match slot.kind {
                DescriptorType::UniformBuffer => gpu.support.limits.max_uniform_buffer_range.into(),
                _ => u64::MAX,
            };
            let (mut buffers, mut texels, mut images) = (Vec::new(), Vec::new(), Vec::new());
            for element in 0..slot.count {
                let it = slot.elements.get(&element).unwrap_or(&nothing);
                let is_null = it.buffer.is_none() && it.image == vk::ImageView::null();
                if is_null && slot.kind != DescriptorType::Sampler {
                    require(Features::none().with(Feature::NullDescriptor), &gpu.support)?;
                }
                let (buffer, range) = (it.buffer)
                    .map_or((vk::Buffer::null(), vk::WHOLE_SIZE), |buffer| {
                        (buffer.handle, buffer.bytes().min(most_bytes))
                    });
                buffers.push(vk::DescriptorBufferInfo { buffer, offset: 0, range });
                texels.push(it.texels);
                images.push(vk::DescriptorImageInfo {
                    sampler: it.sampler,
                    image_view: it.image,
                    image_layout: vk::ImageLayout::GENERAL,
                });
            }
            let write = vk::WriteDescriptorSet::default()
                .dst_set(sets[set as usize])
                .dst_binding(binding)
                .descriptor_type(size(slot).ty)
                .buffer_info(&buffers)
                .texel_buffer_view(&texels)
                .image_info(&images);
            // SAFETY: all three arrays have the binding's count, and its type picks one.
            unsafe { gpu.device.update_descriptor_sets(&[write], &[]) };
        }
        Ok(sets)
    }
}
