//! Turns each resource in use into a descriptor type, an image type, or push constants.

use super::by_register::ByRegister;
use super::placement::place_all;
use super::{Analyzed, Reflector};
use crate::analysis::RangeInfo;
use crate::container::TYPED_UAV_LOAD_ADDITIONAL_FORMATS;
use crate::dxbc::{Content, View};
use crate::error::{Result, bail};
use crate::interface::{
    Binding, BindingSource, ComponentType, DescriptorType, Dimension, Feature, ImageDim,
    ImageFormat, ImageType, PushConstantRange, PushConstantSource, RegisterClass, Use, Uses,
    VECTOR_BYTES,
};
use crate::limits;
use crate::lists::{push_with, refill};
use crate::options::{BufferKind, HostValue, PushConstantRule};

/// Where a range of constant buffers, samplers, resources or UAVs lives.
#[derive(Clone, Copy, Default)]
pub enum Placement {
    /// It is unbound, unused, or only used in pairs of a texture and a sampler.
    #[default]
    Nowhere,
    /// In the reflection's binding with this index.
    Descriptor(usize),
    /// In the reflection's addressed buffer with this index.
    Address(usize),
    Pushed(PushConstantRule),
}

#[derive(Clone, Copy, Default)]
pub struct RangeDescriptors {
    pub placement: Placement,
    pub counter: Placement,
}

/// The binding of each thing that the analysis knows.
#[derive(Default)]
pub struct Descriptors {
    pub ranges: Vec<RangeDescriptors>,
    /// The pairs' bindings follow one another from here.
    pub first_pair: usize,
    pub class_instances: Option<usize>,
    pub immediate_constants: Option<usize>,
    /// Of this shader only if debug names are on.
    pub constant_names: Option<super::constant_names::ConstantNames>,
    /// By binding: how far past its first register a literal goes.
    pub(super) reaches: Vec<u32>,
    pub(super) moves: super::indirection::Moves,
}

impl Binding {
    /// One descriptor, yet to be placed.
    pub(super) fn new(source: BindingSource, descriptor_type: DescriptorType, uses: Uses) -> Self {
        Self {
            source,
            register_count: Some(1),
            set: 0,
            binding: 0,
            descriptor_type,
            descriptor_count: Some(1),
            is_array: false,
            first_element: 0,
            pushed_offset: None,
            counter_word: 0,
            indirection: Default::default(),
            dimension: None,
            image: None,
            stride: None,
            size: None,
            uses,
            name: None,
        }
    }
}

impl RangeInfo {
    /// An index could reach a whole constant buffer, but the host need bind only what is declared.
    #[inline]
    pub(super) fn needed_vectors(&self) -> u32 {
        let Content::Constants { vectors } = self.content else { return 0 };
        let is_bounded = self.last_vector < limits::CONSTANT_BUFFER_VECTORS - 1;
        vectors.max(if is_bounded { self.last_vector + 1 } else { 1 })
    }
}

impl Reflector {
    #[inline(never)]
    pub(super) fn list_bindings(&mut self, analyzed: Analyzed) -> Result<()> {
        let Analyzed { analysis, context, .. } = analyzed;
        let options = context.options;
        refill(&mut self.descriptors.ranges, analysis.ranges.all.len());
        self.descriptors.reaches.clear();
        let is_for_stage =
            |rule: &&PushConstantRule| rule.stage.is_none_or(|it| it == context.stage);
        let pushed = options.push_constants.iter().filter(is_for_stage);
        let pushed =
            ByRegister::new(pushed.map(|rule| (rule.register, *rule)), analysis.ranges.all.len());
        for (index, info) in analysis.ranges.all.iter().enumerate() {
            if info.uses.is_empty() || info.is_unbound {
                continue;
            }
            let register = info.range.first;
            if matches!(info.content, Content::Constants { .. })
                && info.range.count == Some(1)
                && let Some(rule) = pushed.find(register)
            {
                self.descriptors.ranges[index].placement = Placement::Pushed(rule);
                self.push(PushConstantSource::ConstantBuffer(register), rule.offset, rule.size)?;
            } else {
                self.add_range(analyzed, index, info)?;
            }
        }

        self.descriptors.first_pair = self.reflection.bindings.len();
        for pair in &analysis.ranges.pairs {
            let info = &analysis.ranges.all[pair.range];
            let (Some(view), Some(sampler)) = (info.view(), pair.sampler) else { continue };
            let binding = self.begin_range(info, pair.uses);
            analyzed.describe_view(binding, info, view)?;
            binding.source = BindingSource::Combined(pair.texture, sampler);
            binding.descriptor_type = DescriptorType::CombinedImageSampler;
            binding.register_count = Some(1);
            self.end_binding(0);
        }

        let reads_instances = analysis.usage.reads_instances && options.class_instances.is_none();
        let instance_vectors = reads_instances.then_some(2 * limits::INTERFACE_SLOTS);
        self.descriptors.class_instances =
            instance_vectors.map(|it| self.add_own_buffer(BindingSource::ClassInstances, it));
        let constant_vectors = Some(analysis.arrays.immediate_vectors()).filter(|&vectors| {
            analysis.arrays.indexed_constant_mask != 0
                && options.immediate_constants_buffer.is_some_and(|least| vectors >= least.max(1))
        });
        self.descriptors.immediate_constants =
            constant_vectors.map(|it| self.add_own_buffer(BindingSource::ImmediateConstants, it));

        let Descriptors { reaches, first_pair, .. } = &self.descriptors;
        place_all(&mut self.reflection.bindings, reaches, *first_pair, context)?;
        if options.debug_names {
            self.name_bindings(analyzed);
        }
        if !options.rules.is_empty() {
            self.follow_indirections(analyzed)?;
        }
        if analysis.usage.reads_rasterizer_samples {
            self.add_value(options.rasterizer_samples, PushConstantSource::RasterizerSamples)?;
        }
        self.sort_push_constants();
        Ok(())
    }

    #[inline]
    pub(super) fn sort_push_constants(&mut self) {
        if self.reflection.push_constants.len() > 1 {
            self.reflection.push_constants.sort_unstable_by_key(|range| (range.offset, range.size));
            self.reflection.push_constants.dedup();
        }
    }

    /// Adds the binding of a range, as a uniform buffer until it is described.
    #[inline(always)]
    fn begin_range(&mut self, info: &RangeInfo, uses: Uses) -> &mut Binding {
        let register = info.range.first;
        let what = match info.content {
            _ if !info.is_table => BindingSource::Register(register),
            Content::Constants { .. } => BindingSource::ConstantBufferTable,
            Content::Sampler(_) => BindingSource::SamplerTable,
            Content::View(view) => {
                BindingSource::ResourceTable(view.dimension, view.return_type.component_type())
            }
        };
        push_with(&mut self.reflection.bindings, || Binding {
            register_count: info.range.count,
            ..Binding::new(what, DescriptorType::UniformBuffer, uses)
        })
    }

    /// Returns the index of the last binding, of which literals reach `reach` registers past the first.
    fn end_binding(&mut self, reach: u32) -> usize {
        self.descriptors.reaches.push(reach);
        self.reflection.bindings.len() - 1
    }

    pub(super) fn add_own_buffer(&mut self, what: BindingSource, vectors: u32) -> usize {
        let binding =
            Binding::new(what, DescriptorType::UniformBuffer, Uses::none().with(Use::Read));
        self.reflection.bindings.push(Binding { size: Some(VECTOR_BYTES * vectors), ..binding });
        self.need_uniform_vectors(vectors);
        self.end_binding(0)
    }

    pub(super) fn need_uniform_vectors(&mut self, vectors: u32) {
        let range = &mut self.reflection.uniform_buffer_range;
        *range = (VECTOR_BYTES * vectors.min(limits::CONSTANT_BUFFER_VECTORS)).max(*range);
    }

    /// Gives the bindings the names that `RDEF` has for their ranges.
    #[cold]
    fn name_bindings(&mut self, analyzed: Analyzed) {
        self.descriptors.constant_names =
            Some(super::constant_names::ConstantNames::of(analyzed.shader));
        let (ranges, bindings) = (&analyzed.analysis.ranges, &mut self.reflection.bindings);
        let names = analyzed.shader.names.iter().map(|(register, name)| (*register, name));
        let names = ByRegister::new(names, bindings.len());
        let owners = self.descriptors.ranges.iter().enumerate();
        let owners = owners.filter_map(|(range, it)| match it.placement {
            Placement::Descriptor(binding) => Some((binding, range)),
            _ => None,
        });
        let pairs = (self.descriptors.first_pair..).zip(ranges.pairs.iter().map(|pair| pair.range));
        for (binding, range) in owners.chain(pairs).filter(|&(_, it)| !ranges.all[it].is_table) {
            bindings[binding].name = names.find(ranges.all[range].range.first).cloned();
        }
    }

    pub(super) fn push(
        &mut self,
        source: PushConstantSource,
        offset: u32,
        size: u32,
    ) -> Result<()> {
        let end = offset.saturating_add(size);
        let unit = if (source, size) == (PushConstantSource::DescriptorOffset, 2) { 2 } else { 4 };
        if !(offset | size).is_multiple_of(unit)
            || end > VECTOR_BYTES * limits::CONSTANT_BUFFER_VECTORS
        {
            bail!(InvalidOptions, "push constants can't take {size} bytes at offset {offset}");
        }
        if size > 0 {
            self.reflection.push_constants.push(PushConstantRange { source, offset, size });
        }
        Ok(())
    }

    fn add_range(&mut self, analyzed: Analyzed, index: usize, info: &RangeInfo) -> Result<()> {
        let register = info.range.first;
        let reach = info.highest_register - register.index;
        if info.uses.contains(Use::Counter) {
            self.reflection.bindings.push(analyzed.counter_binding(info));
            self.descriptors.ranges[index].counter = Placement::Descriptor(self.end_binding(reach));
            let accesses = [Use::Read, Use::Write, Use::Atomic, Use::Query];
            if !accesses.into_iter().any(|usage| info.uses.contains(usage)) {
                return Ok(());
            }
        }
        let stores_constants = analyzed.context.options.storage_constant_buffers;
        let binding = self.begin_range(info, info.uses);
        match info.content {
            Content::Sampler(_) => binding.descriptor_type = DescriptorType::Sampler,
            Content::Constants { vectors } => {
                // Applications read past the declared size, so only literals set a bound.
                let last = vectors.wrapping_sub(1).max(info.last_vector);
                binding.size =
                    Some(VECTOR_BYTES * (last.min(limits::CONSTANT_BUFFER_VECTORS - 1) + 1));
                if stores_constants {
                    binding.descriptor_type = DescriptorType::StorageBuffer;
                } else {
                    self.need_uniform_vectors(info.needed_vectors());
                }
            }
            Content::View(view) => analyzed.describe_view(binding, info, view)?,
        }
        self.descriptors.ranges[index].placement = Placement::Descriptor(self.end_binding(reach));
        Ok(())
    }
}

impl Analyzed<'_> {
    pub(super) fn rasterizer_samples_id(self) -> Option<u32> {
        match self.context.options.rasterizer_samples {
            HostValue::Specialization(id) if self.analysis.usage.reads_rasterizer_samples => {
                Some(id)
            }
            _ => None,
        }
    }

    #[cold]
    fn counter_binding(self, info: &RangeInfo) -> Binding {
        let mut uses = Uses::none().with(Use::Atomic);
        let indexing = [Use::DynamicIndex, Use::NonUniformIndex];
        indexing
            .into_iter()
            .filter(|&usage| info.uses.contains(usage))
            .for_each(|usage| uses.insert(usage));
        let (descriptor_type, image) = match self.context.options.counters {
            BufferKind::Storage => (DescriptorType::StorageBuffer, None),
            BufferKind::Texel => {
                (DescriptorType::StorageTexelBuffer, Some(word_buffer(true, uses)))
            }
        };
        let binding = Binding::new(BindingSource::Counter(info.range.first), descriptor_type, uses);
        Binding { register_count: info.range.count, image, ..binding }
    }

    fn describe_view(self, binding: &mut Binding, info: &RangeInfo, view: View) -> Result<()> {
        let (options, uses) = (self.context.options, binding.uses);
        let is_uav = info.range.first.class == RegisterClass::Uav;
        let kind = if is_uav { options.raw_uavs } else { options.raw_resources };
        let image = if !view.dimension.is_untyped() {
            Some(self.image_type(info, view, uses)?)
        } else {
            // Only images have instructions that report residency.
            (kind == BufferKind::Texel || uses.contains(Use::Feedback))
                .then(|| word_buffer(is_uav, uses))
        };
        binding.descriptor_type = match (image.map(|image| image.dim), is_uav) {
            (None, _) => DescriptorType::StorageBuffer,
            (Some(ImageDim::Buffer), false) => DescriptorType::UniformTexelBuffer,
            (Some(ImageDim::Buffer), true) => DescriptorType::StorageTexelBuffer,
            (_, false) => DescriptorType::SampledImage,
            (_, true) => DescriptorType::StorageImage,
        };
        (binding.dimension, binding.image) = (Some(view.dimension), image);
        binding.stride = (view.dimension == Dimension::StructuredBuffer).then_some(view.stride);
        binding.uses = if is_uav { uses } else { uses.without(Use::Precise) };
        Ok(())
    }

    /// The one place where a declaration becomes an image type, and so where demotion happens.
    fn image_type(self, info: &RangeInfo, view: View, uses: Uses) -> Result<ImageType> {
        use Dimension::*;
        let register = info.range.first;
        let is_uav = register.class == RegisterClass::Uav;
        let overridden =
            self.context.options.sample_counts.get(&register).filter(|_| !info.is_table);
        let sample_count = overridden.copied().unwrap_or(view.sample_count);
        let mut image = ImageType {
            sampled_type: view.return_type.component_type(),
            dim: match view.dimension {
                Buffer | RawBuffer | StructuredBuffer => ImageDim::Buffer,
                Texture1d | Texture1dArray => ImageDim::D1,
                Texture2d | Texture2dArray | Texture2dMs | Texture2dMsArray => ImageDim::D2,
                Texture3d => ImageDim::D3,
                TextureCube | TextureCubeArray => ImageDim::Cube,
            },
            depth: uses.contains(Use::Compare) && !uses.contains(Use::Sample),
            arrayed: view.dimension.is_array(),
            multisampled: view.dimension.is_multisampled() && sample_count != 1,
            format: None,
            ..word_buffer(is_uav, uses)
        };
        if is_uav {
            image.format = self.uav_format(info, image.sampled_type, uses)?;
        }
        Ok(image)
    }

    fn uav_format(
        self,
        info: &RangeInfo,
        component: ComponentType,
        uses: Uses,
    ) -> Result<Option<ImageFormat>> {
        let (options, register) = (self.context.options, info.range.first);
        let single_word = ImageFormat::single_word(component);
        match options.uav_formats.get(&register) {
            Some(format) if format.component_type() != component => {
                bail!(
                    InvalidOptions,
                    "{register} holds {component}, so its format can't be {format}"
                )
            }
            Some(&format) if format != single_word && uses.contains(Use::Atomic) => {
                bail!(InvalidOptions, "{register} has atomics, so its format can't be {format}")
            }
            Some(&format) => return Ok(Some(format)),
            None => {}
        }
        // Direct3D only loads from other formats than R32 if the shader says that it does.
        let reads_single_words = uses.contains(Use::Read)
            && !options.has_feature(Feature::StorageImageReadWithoutFormat)
            && self.shader.feature_flags & TYPED_UAV_LOAD_ADDITIONAL_FORMATS == 0;
        Ok((uses.contains(Use::Atomic) || reads_single_words).then_some(single_word))
    }
}

/// A texel buffer of 32-bit words.
fn word_buffer(is_uav: bool, uses: Uses) -> ImageType {
    ImageType {
        sampled_type: ComponentType::Uint,
        dim: ImageDim::Buffer,
        depth: false,
        arrayed: false,
        multisampled: false,
        storage: is_uav,
        format: is_uav.then_some(ImageFormat::R32ui),
        readable: !is_uav || uses.reads(),
        writable: uses.writes(),
    }
}
