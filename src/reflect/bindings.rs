//! Turns each resource in use into a descriptor type, an image type, or push constants.

use super::{
    Binding, DescriptorType, ImageDim, ImageFormat, ImageType, PushConstantRange,
    PushConstantSource, Reflector, Source, Use, Uses,
};
use crate::analysis::RangeInfo;
use crate::container::TYPED_UAV_LOAD_ADDITIONAL_FORMATS;
use crate::dxbc::{ComponentType, Content, Dimension, RegisterClass, View};
use crate::error::{Result, bail};
use crate::limits;
use crate::options::{BindingSource, BufferKind, Feature, HostValue, PushConstantRule};

const VECTOR_BYTES: u32 = 16;

/// Where the lowering finds a range: indices in the reflection's bindings, or push constants.
#[derive(Clone, Copy, Default)]
pub struct RangeDescriptors {
    pub own: Option<usize>,
    pub counter: Option<usize>,
    pub pushed: Option<PushConstantRule>,
}

/// The binding of each thing that the analysis knows.
#[derive(Default)]
pub struct Descriptors {
    pub ranges: Vec<RangeDescriptors>,
    /// The pairs' bindings follow one another from here.
    pub first_pair: usize,
    pub class_instances: Option<usize>,
    pub immediate_constants: Option<usize>,
}

impl Binding {
    /// One descriptor, yet to be placed.
    fn new(source: BindingSource, descriptor_type: DescriptorType, uses: Uses) -> Self {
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
            dimension: None,
            image: None,
            stride: None,
            size: None,
            uses,
            name: None,
        }
    }
}

impl Reflector {
    #[inline(never)]
    pub(super) fn list_bindings(&mut self, source: Source) -> Result<()> {
        let Source { analysis, subject, .. } = source;
        let options = subject.options;
        self.descriptors.ranges.clear();
        for info in &analysis.ranges.all {
            let is_needed = !info.uses.is_empty() && !info.is_unbound;
            let descriptors =
                if is_needed { self.add_range(source, info)? } else { Default::default() };
            self.descriptors.ranges.push(descriptors);
        }

        self.descriptors.first_pair = self.reflection.bindings.len();
        for pair in &analysis.ranges.pairs {
            let info = &analysis.ranges.all[pair.range];
            let (Some(view), Some(sampler)) = (info.view(), pair.sampler) else { continue };
            let binding = Binding {
                source: BindingSource::Combined(pair.texture, sampler),
                descriptor_type: DescriptorType::CombinedImageSampler,
                register_count: Some(1),
                ..source.view_binding(info, view, pair.uses)?
            };
            self.add(source, binding, 0)?;
        }

        let reads_instances = analysis.usage.reads_instances && options.class_instances.is_none();
        let instance_vectors = reads_instances.then_some(2 * limits::INTERFACE_SLOTS);
        self.descriptors.class_instances =
            self.add_own_buffer(source, BindingSource::ClassInstances, instance_vectors)?;
        let constant_vectors = Some(analysis.arrays.immediate_vectors()).filter(|&vectors| {
            analysis.arrays.indexed_constant_mask != 0
                && options.immediate_constants_buffer.is_some_and(|least| vectors >= least.max(1))
        });
        self.descriptors.immediate_constants =
            self.add_own_buffer(source, BindingSource::ImmediateConstants, constant_vectors)?;

        if let HostValue::PushConstant(offset) = options.rasterizer_samples
            && analysis.usage.reads_rasterizer_samples
        {
            self.push(PushConstantSource::RasterizerSamples, offset, 4)?;
        }
        if self.reflection.push_constants.len() > 1 {
            self.reflection.push_constants.sort_unstable_by_key(|range| (range.offset, range.size));
            self.reflection.push_constants.dedup();
        }
        Ok(())
    }

    /// Places a binding, of which literals reach `reach` registers past the first.
    fn add(&mut self, source: Source, mut binding: Binding, reach: u32) -> Result<usize> {
        let earlier_pairs =
            self.reflection.bindings.get(self.descriptors.first_pair..).unwrap_or_default();
        super::placement::place(&mut binding, source.subject, reach, earlier_pairs)?;
        if let Some(offset) = binding.pushed_offset {
            self.push(PushConstantSource::DescriptorOffset, offset, 4)?;
        }
        self.reflection.bindings.push(binding);
        Ok(self.reflection.bindings.len() - 1)
    }

    fn add_own_buffer(
        &mut self,
        source: Source,
        what: BindingSource,
        vectors: Option<u32>,
    ) -> Result<Option<usize>> {
        let Some(vectors) = vectors else { return Ok(None) };
        let binding = Binding::new(what, DescriptorType::UniformBuffer, Uses::of(Use::Read));
        self.add(source, Binding { size: Some(VECTOR_BYTES * vectors), ..binding }, 0).map(Some)
    }

    fn push(&mut self, source: PushConstantSource, offset: u32, size: u32) -> Result<()> {
        let end = offset.saturating_add(size);
        if !(offset | size).is_multiple_of(4)
            || end > VECTOR_BYTES * limits::CONSTANT_BUFFER_VECTORS
        {
            bail!(InvalidOptions, "push constants can't take {size} bytes at offset {offset}");
        }
        if size > 0 {
            self.reflection.push_constants.push(PushConstantRange { source, offset, size });
        }
        Ok(())
    }

    fn add_range(&mut self, source: Source, info: &RangeInfo) -> Result<RangeDescriptors> {
        let options = source.subject.options;
        let register = info.range.first;
        let reach = info.highest_register - register.index;
        let mut descriptors = RangeDescriptors::default();
        let binding = match info.content {
            Content::Sampler(_) => source.range_binding(info, DescriptorType::Sampler, info.uses),
            Content::Constants { vectors } => {
                let is_for_it = |rule: &&PushConstantRule| {
                    rule.register == register
                        && info.range.count == Some(1)
                        && rule.stage.is_none_or(|stage| stage == source.subject.stage)
                };
                if let Some(&rule) = options.push_constants.iter().find(is_for_it) {
                    self.push(
                        PushConstantSource::ConstantBuffer(register),
                        rule.offset,
                        rule.size,
                    )?;
                    return Ok(RangeDescriptors { pushed: Some(rule), ..descriptors });
                }
                // Applications read past the declared size, so only literals set a bound.
                let most = limits::CONSTANT_BUFFER_VECTORS;
                let vectors = if vectors == 0 {
                    most
                } else {
                    (vectors - 1).max(info.last_vector).min(most - 1) + 1
                };
                let binding = source.range_binding(info, DescriptorType::UniformBuffer, info.uses);
                Binding { size: Some(VECTOR_BYTES * vectors), ..binding }
            }
            Content::View(view) => {
                if info.uses.has(Use::Counter) {
                    descriptors.counter =
                        Some(self.add(source, source.counter_binding(info), reach)?);
                }
                let accesses = [Use::Read, Use::Write, Use::Atomic, Use::Query];
                if !accesses.into_iter().any(|usage| info.uses.has(usage)) {
                    return Ok(descriptors);
                }
                source.view_binding(info, view, info.uses)?
            }
        };
        descriptors.own = Some(self.add(source, binding, reach)?);
        Ok(descriptors)
    }
}

impl Source<'_> {
    pub(super) fn rasterizer_samples_id(self) -> Option<u32> {
        match self.subject.options.rasterizer_samples {
            HostValue::Specialization(id) if self.analysis.usage.reads_rasterizer_samples => {
                Some(id)
            }
            _ => None,
        }
    }

    fn range_binding(
        self,
        info: &RangeInfo,
        descriptor_type: DescriptorType,
        uses: Uses,
    ) -> Binding {
        let register = info.range.first;
        let source = match info.content {
            _ if !info.is_table => BindingSource::Register(register),
            Content::Constants { .. } => BindingSource::ConstantBufferTable,
            Content::Sampler(_) => BindingSource::SamplerTable,
            Content::View(view) => {
                BindingSource::ResourceTable(view.dimension, view.return_type.component_type())
            }
        };
        let is_named = self.subject.options.debug_names && !info.is_table;
        let names = if is_named { &self.shader.names[..] } else { &[] };
        let name = names.iter().find(|(named, _)| *named == register).map(|(_, name)| name.clone());
        Binding {
            register_count: info.range.count,
            name,
            ..Binding::new(source, descriptor_type, uses)
        }
    }

    fn counter_binding(self, info: &RangeInfo) -> Binding {
        let mut uses = Uses::of(Use::Atomic);
        let indexing = [Use::DynamicIndex, Use::NonUniformIndex];
        indexing
            .into_iter()
            .filter(|&usage| info.uses.has(usage))
            .for_each(|usage| uses.add(usage));
        let (descriptor_type, image) = match self.subject.options.counters {
            BufferKind::Storage => (DescriptorType::StorageBuffer, None),
            BufferKind::Texel => {
                (DescriptorType::StorageTexelBuffer, Some(word_buffer(true, uses)))
            }
        };
        let binding = Binding::new(BindingSource::Counter(info.range.first), descriptor_type, uses);
        Binding { register_count: info.range.count, image, ..binding }
    }

    fn view_binding(self, info: &RangeInfo, view: View, uses: Uses) -> Result<Binding> {
        let options = self.subject.options;
        let is_uav = info.range.first.class == RegisterClass::Uav;
        let kind = if is_uav { options.raw_uavs } else { options.raw_resources };
        let image = if !view.dimension.is_untyped() {
            Some(self.image_type(info, view, uses)?)
        } else {
            // Only images have instructions that report residency.
            (kind == BufferKind::Texel || uses.has(Use::Feedback))
                .then(|| word_buffer(is_uav, uses))
        };
        let descriptor_type = match (image.map(|image| image.dim), is_uav) {
            (None, _) => DescriptorType::StorageBuffer,
            (Some(ImageDim::Buffer), false) => DescriptorType::UniformTexelBuffer,
            (Some(ImageDim::Buffer), true) => DescriptorType::StorageTexelBuffer,
            (_, false) => DescriptorType::SampledImage,
            (_, true) => DescriptorType::StorageImage,
        };
        Ok(Binding {
            dimension: Some(view.dimension),
            image,
            stride: (view.dimension == Dimension::StructuredBuffer).then_some(view.stride),
            ..self.range_binding(
                info,
                descriptor_type,
                if is_uav { uses } else { uses.without(Use::Precise) },
            )
        })
    }

    /// The one place where a declaration becomes an image type, and so where demotion happens.
    fn image_type(self, info: &RangeInfo, view: View, uses: Uses) -> Result<ImageType> {
        use Dimension::*;
        let register = info.range.first;
        let is_uav = register.class == RegisterClass::Uav;
        let overridden =
            self.subject.options.sample_counts.get(&register).filter(|_| !info.is_table);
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
            depth: uses.has(Use::Compare) && !uses.has(Use::Sample),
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
        let (options, register) = (self.subject.options, info.range.first);
        let single_word = ImageFormat::single_word(component);
        match options.uav_formats.get(&register) {
            Some(format) if format.component_type() != component => {
                bail!(
                    InvalidOptions,
                    "{register} holds {component}, so its format can't be {format}"
                )
            }
            Some(&format) if format != single_word && uses.has(Use::Atomic) => {
                bail!(InvalidOptions, "{register} has atomics, so its format can't be {format}")
            }
            Some(&format) => return Ok(Some(format)),
            None => {}
        }
        // Direct3D only loads from other formats than R32 if the shader says that it does.
        let reads_single_words = uses.has(Use::Read)
            && !options.has_feature(Feature::StorageImageReadWithoutFormat)
            && self.shader.feature_flags & TYPED_UAV_LOAD_ADDITIONAL_FORMATS == 0;
        Ok((uses.has(Use::Atomic) || reads_single_words).then_some(single_word))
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
