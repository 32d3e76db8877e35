//! Turns the JSON that a pack stores back into a [`Reflection`].

use super::{
    ADDRESS_OF, BindingRecord, CommutingRecord, DESCRIPTOR_OFFSET, HEAP_SIZE, HOST_VALUE,
    ImageRecord, PushConstantRecord, RASTERIZER_SAMPLES, ReflectionFile, VERSION, VaryingRecord,
};
use crate::error::{Error, Result};
use crate::interface::{
    AddressPlace, Binding, BindingSource, BuiltIn, Capture, CommutingWrite, ImageType, Indirection,
    Limit, PushConstantRange, PushConstantSource, Reflection, Register, StageInfo, Uses, Varying,
    special_register,
};
use crate::json::check_version;

impl TryFrom<ReflectionFile> for Reflection {
    type Error = Error;

    fn try_from(file: ReflectionFile) -> Result<Self> {
        check_version(file.version, "reflection", VERSION)?;
        let push_constants = file.push_constants.into_iter().map(TryInto::try_into);
        // The other limits follow from the rest. Before limits were stored, the sizes have to do.
        let uniform_buffer_range = match &file.limits {
            Some(all) => {
                all.get(Limit::MaxUniformBufferRange.name()).and_then(|&it| it.try_into().ok())
            }
            None => file.bindings.iter().filter_map(|binding| binding.size).max(),
        };
        Ok(Self {
            stage: file.stage.0,
            shader_model: file.shader_model,
            target: file.target.0,
            features: file.features.into_iter().map(|feature| feature.0).collect(),
            bindings: file.bindings.into_iter().map(Into::into).collect(),
            addressed_buffers: file
                .addressed_buffers
                .into_iter()
                .flatten()
                .map(addressed)
                .collect(),
            push_constants: push_constants.collect::<Result<_>>()?,
            first_output: file.inputs.len(),
            varyings: file.inputs.into_iter().chain(file.outputs).map(Into::into).collect(),
            info: StageInfo {
                thread_group_size: file.thread_group_size,
                shared_memory_bytes: file.shared_memory_bytes.unwrap_or_default(),
                input_primitive: file.input_primitive.map(|named| named.0),
                output_topology: file.output_topology.map(|named| named.0),
                max_output_vertices: file.max_output_vertices,
                gs_instances: file.gs_instances,
                input_control_points: file.input_control_points,
                output_control_points: file.output_control_points,
                tess_domain: file.tess_domain.map(|named| named.0),
                tess_partitioning: file.tess_partitioning.map(|named| named.0),
                tess_primitive: file.tess_primitive.map(|named| named.0),
                interface_slots: file.interface_slots.unwrap_or_default(),
            },
            runs_per_sample: file.runs_per_sample.unwrap_or_default(),
            rasterizer_samples_id: file.rasterizer_samples_id,
            gather_offset_range: file.gather_offset_range,
            uniform_buffer_range: uniform_buffer_range.unwrap_or_default(),
            immediate_constants: file.immediate_constants.unwrap_or_default(),
            commuting_writes: (file.commuting_writes.iter().flatten())
                .filter_map(CommutingRecord::read)
                .collect(),
            warnings: file.warnings,
        })
    }
}

fn addressed(record: BindingRecord) -> Binding {
    let mut buffer = Binding::from(record);
    buffer.indirection.address.get_or_insert(AddressPlace::Table);
    buffer
}

impl From<BindingRecord> for Binding {
    fn from(record: BindingRecord) -> Self {
        let mut uses = Uses::default();
        record.uses.into_iter().for_each(|usage| uses.insert(usage.0));
        Self {
            source: record.source.0,
            register_count: record.register_count,
            set: record.set,
            binding: record.binding,
            descriptor_type: record.descriptor_type.0,
            descriptor_count: record.descriptor_count,
            is_array: record.array.unwrap_or_default(),
            first_element: record.first_element.unwrap_or_default(),
            pushed_offset: record.pushed_offset,
            counter_word: record.counter_word.unwrap_or_default(),
            indirection: Indirection {
                address: record.pushed_address.map(AddressPlace::Pushed),
                offset_table: record.offset_table.map(|it| (it.set, it.binding)),
                has_short_offset: record.pushed_offset_size == Some(2),
            },
            dimension: record.dimension.map(|named| named.0),
            image: record.image.map(Into::into),
            stride: record.stride,
            size: record.size,
            uses,
            name: record.name.map(Into::into),
        }
    }
}

impl CommutingRecord {
    /// An operation of a later release is left out, which only costs the host a barrier.
    fn read(&self) -> Option<(Register, CommutingWrite)> {
        use CommutingWrite::*;
        let atomics = [Add, And, Or, Xor, SignedMin, SignedMax, UnsignedMin, UnsignedMax];
        let mut writes = atomics.into_iter().chain(self.value.map(Store));
        Some((self.source.parse().ok()?, writes.find(|it| it.name() == self.operation)?))
    }
}

impl From<ImageRecord> for ImageType {
    fn from(record: ImageRecord) -> Self {
        let ImageRecord { depth, arrayed, multisampled, storage, readable, writable, .. } = record;
        let (sampled_type, dim) = (record.sampled_type.0, record.dim.0);
        let format = record.format.map(|named| named.0);
        Self {
            sampled_type,
            dim,
            depth,
            arrayed,
            multisampled,
            storage,
            format,
            readable,
            writable,
        }
    }
}

impl TryFrom<PushConstantRecord> for PushConstantRange {
    type Error = Error;

    fn try_from(PushConstantRecord { source, offset, size }: PushConstantRecord) -> Result<Self> {
        let source = match &*source {
            DESCRIPTOR_OFFSET => PushConstantSource::DescriptorOffset,
            RASTERIZER_SAMPLES => PushConstantSource::RasterizerSamples,
            HOST_VALUE => PushConstantSource::HostValue,
            HEAP_SIZE => PushConstantSource::HeapSize,
            other => match other.strip_prefix(ADDRESS_OF) {
                Some(buffer) => {
                    PushConstantSource::Address(match buffer.strip_suffix(".counter") {
                        Some(uav) => BindingSource::Counter(uav.parse()?),
                        None => BindingSource::Register(buffer.parse()?),
                    })
                }
                None => PushConstantSource::ConstantBuffer(other.parse()?),
            },
        };
        Ok(Self { source, offset, size })
    }
}

impl From<VaryingRecord> for Varying {
    fn from(record: VaryingRecord) -> Self {
        let mask = record.mask.0.0;
        let own_register = match record.built_in.map(|named| named.0) {
            Some(BuiltIn::FragDepth) => special_register::DEPTH,
            Some(BuiltIn::SampleMask) => special_register::COVERAGE,
            Some(BuiltIn::FragStencilRef) => special_register::STENCIL_REF,
            Some(BuiltIn::ClipDistance) => special_register::CLIP_PLANES,
            _ => special_register::POINT_SIZE,
        };
        Self {
            semantic: record.semantic.into(),
            semantic_index: record.semantic_index,
            register: record.register.unwrap_or(own_register as u8),
            first_lane: mask.trailing_zeros() as u8,
            components: mask.count_ones() as u8,
            component_type: record.r#type.0,
            location: record.location,
            component: record.component.unwrap_or_default(),
            blend_index: record.blend_index.unwrap_or_default(),
            built_in: record.built_in.map(|named| named.0),
            element: record.element.unwrap_or_default(),
            is_patch: record.patch.unwrap_or_default(),
            stream: record.stream.unwrap_or_default(),
            capture: record.capture.map(|at| Capture {
                buffer: at.buffer,
                offset: at.offset,
                stride: at.stride,
            }),
        }
    }
}
