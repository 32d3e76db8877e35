//! Reflection as JSON. Packs read it back, so it holds all of a [`Reflection`].

mod class_linkage;
mod layouts;
#[cfg(feature = "pack")]
mod read;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::binding_rules::Place;
use super::values::{Mask, Named};
use crate::interface::{
    Binding, BindingSource, BuiltIn, CommutingWrite, ComponentType, DescriptorType, Dimension,
    Feature, ImageDim, ImageFormat, ImageType, Primitive, PushConstantRange, PushConstantSource,
    Reflection, Register, Stage, Target, TessDomain, TessPartitioning, TessPrimitive, Topology,
    Use, Varying,
};
pub use layouts::json_with_layouts;

const VERSION: u32 = 1;

impl Reflection {
    /// All of it as one JSON object, which `docs/command-line.md` describes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(&ReflectionFile::from(self))
            .expect("the structures hold only strings and numbers")
    }

    /// The same on one line, as caches store it.
    #[cfg(feature = "pack")]
    pub(crate) fn to_json_line(&self) -> Vec<u8> {
        let mut line = Vec::with_capacity(4096);
        serde_json::to_writer(&mut line, &ReflectionFile::from(self))
            .expect("the structures hold only strings and numbers");
        line.push(b'\n');
        line
    }
}

/// Declares structures whose `Option`s are left out when they are `None`.
macro_rules! records {
    ($($visibility:vis struct $name:ident {
        $($field:ident: $type:ty,)* $(@optional { $($optional:ident: $optional_type:ty,)* })?
    })*) => {$(
        #[derive(Serialize, Deserialize)]
        $visibility struct $name {
            $($field: $type,)*
            $($(
                #[serde(skip_serializing_if = "Option::is_none")]
                $optional: Option<$optional_type>,
            )*)?
        }
    )*};
}

records! {
    pub struct ReflectionFile {
        version: u32,
        stage: Named<Stage>,
        shader_model: (u8, u8),
        target: Named<Target>,
        features: Vec<Named<Feature>>,
        extensions: Vec<String>,
        bindings: Vec<BindingRecord>,
        push_constants: Vec<PushConstantRecord>,
        inputs: Vec<VaryingRecord>,
        outputs: Vec<VaryingRecord>,
        warnings: Vec<String>,
        @optional {
            limits: BTreeMap<String, i64>,
            addressed_buffers: Vec<BindingRecord>,
            push_constant_block: PushConstantBlockRecord,
            thread_group_size: [u32; 3],
            shared_memory_bytes: u32,
            input_primitive: Named<Primitive>,
            output_topology: Named<Topology>,
            max_output_vertices: u32,
            gs_instances: u32,
            input_control_points: u32,
            output_control_points: u32,
            tess_domain: Named<TessDomain>,
            tess_partitioning: Named<TessPartitioning>,
            tess_primitive: Named<TessPrimitive>,
            interface_slots: u32,
            runs_per_sample: bool,
            disables_alpha_to_coverage: bool,
            rasterizer_samples_id: u32,
            gather_offset_range: (i32, i32),
            immediate_constants: Vec<u32>,
            commuting_writes: Vec<CommutingRecord>,
        }
    }

    struct BindingRecord {
        source: Named<BindingSource>,
        set: u32,
        binding: u32,
        descriptor_type: Named<DescriptorType>,
        descriptor_count: Option<u32>,
        register_count: Option<u32>,
        uses: Vec<Named<Use>>,
        @optional {
            class: String,
            register: u32,
            space: u32,
            name: String,
            array: bool,
            first_element: u32,
            pushed_offset: u32,
            pushed_offset_size: u32,
            pushed_address: u32,
            offset_table: Place,
            counter_word: u32,
            dimension: Named<Dimension>,
            image: ImageRecord,
            demoted: bool,
            stride: u32,
            size: u32,
        }
    }

    struct ImageRecord {
        name: String,
        sampled_type: Named<ComponentType>,
        dim: Named<ImageDim>,
        depth: bool,
        arrayed: bool,
        multisampled: bool,
        storage: bool,
        readable: bool,
        writable: bool,
        @optional {
            format: Named<ImageFormat>,
        }
    }

    struct CommutingRecord {
        source: String,
        operation: String,
        @optional {
            value: u32,
        }
    }

    struct PushConstantRecord {
        source: String,
        offset: u32,
        size: u32,
    }

    struct PushConstantBlockRecord {
        offset: u32,
        size: u32,
    }

    struct VaryingRecord {
        semantic: String,
        semantic_index: u32,
        mask: Named<Mask>,
        r#type: Named<ComponentType>,
        @optional {
            register: u8,
            location: u32,
            component: u8,
            blend_index: u8,
            built_in: Named<BuiltIn>,
            element: u8,
            patch: bool,
            stream: u8,
            capture: CaptureRecord,
        }
    }

    struct CaptureRecord {
        buffer: u32,
        offset: u32,
        stride: u32,
    }
}

const DESCRIPTOR_OFFSET: &str = "descriptor-offset";
const RASTERIZER_SAMPLES: &str = "rasterizer-samples";
const HEAP_SIZE: &str = "heap-size";
const ADDRESS_OF: &str = "address-of-";
const HOST_VALUE: &str = "host-value";

/// Leaves out zero, false and the empty list.
fn unless_default<T: Default + PartialEq>(value: T) -> Option<T> {
    (value != T::default()).then_some(value)
}

impl From<&Reflection> for ReflectionFile {
    fn from(reflection: &Reflection) -> Self {
        let info = &reflection.info;
        Self {
            version: VERSION,
            stage: Named(reflection.stage),
            shader_model: reflection.shader_model,
            target: Named(reflection.target),
            features: reflection.features.iter().map(Named).collect(),
            extensions: reflection.extensions().into_iter().map(Into::into).collect(),
            bindings: reflection.bindings.iter().map(Into::into).collect(),
            addressed_buffers: (!reflection.addressed_buffers.is_empty())
                .then(|| reflection.addressed_buffers.iter().map(Into::into).collect()),
            push_constants: reflection.push_constants.iter().map(Into::into).collect(),
            inputs: reflection.inputs().iter().map(Into::into).collect(),
            outputs: reflection.outputs().iter().map(Into::into).collect(),
            warnings: reflection.warnings.clone(),
            limits: Some(
                reflection.limits().iter().map(|&(it, need)| (it.name().into(), need)).collect(),
            ),
            push_constant_block: (reflection.push_constant_block())
                .map(|it| PushConstantBlockRecord { offset: it.offset(), size: it.size() }),
            thread_group_size: info.thread_group_size,
            shared_memory_bytes: unless_default(info.shared_memory_bytes),
            input_primitive: info.input_primitive.map(Named),
            output_topology: info.output_topology.map(Named),
            max_output_vertices: info.max_output_vertices,
            gs_instances: info.gs_instances,
            input_control_points: info.input_control_points,
            output_control_points: info.output_control_points,
            tess_domain: info.tess_domain.map(Named),
            tess_partitioning: info.tess_partitioning.map(Named),
            tess_primitive: info.tess_primitive.map(Named),
            interface_slots: unless_default(info.interface_slots),
            runs_per_sample: unless_default(reflection.runs_per_sample),
            disables_alpha_to_coverage: unless_default(reflection.disables_alpha_to_coverage()),
            rasterizer_samples_id: reflection.rasterizer_samples_id,
            gather_offset_range: reflection.gather_offset_range,
            immediate_constants: unless_default(reflection.immediate_constants.clone()),
            commuting_writes: (!reflection.commuting_writes.is_empty())
                .then(|| reflection.commuting_writes.iter().map(Into::into).collect()),
        }
    }
}

impl From<&Binding> for BindingRecord {
    fn from(binding: &Binding) -> Self {
        let register = binding.source.register();
        Self {
            source: Named(binding.source),
            set: binding.set,
            binding: binding.binding,
            descriptor_type: Named(binding.descriptor_type),
            descriptor_count: binding.descriptor_count,
            register_count: binding.register_count,
            uses: binding.uses().map(Named).collect(),
            class: register.map(|register| register.class.name().into()),
            register: register.map(|register| register.index),
            space: register.map(|register| register.space),
            name: binding.name().map(Into::into),
            array: unless_default(binding.is_array),
            first_element: unless_default(binding.first_element),
            pushed_offset: binding.pushed_offset,
            pushed_offset_size: Some(binding.pushed_offset_size()).filter(|&bytes| bytes == 2),
            pushed_address: binding.pushed_address(),
            offset_table: binding.offset_table().map(|(set, binding)| Place { set, binding }),
            counter_word: unless_default(binding.counter_word),
            dimension: binding.dimension.map(Named),
            image: binding.image.map(Into::into),
            demoted: binding.image.map(|_| binding.is_demoted()),
            stride: binding.stride,
            size: binding.size,
        }
    }
}

impl From<ImageType> for ImageRecord {
    fn from(image: ImageType) -> Self {
        Self {
            name: image.to_string(),
            sampled_type: Named(image.sampled_type),
            dim: Named(image.dim),
            depth: image.depth,
            arrayed: image.arrayed,
            multisampled: image.multisampled,
            storage: image.storage,
            readable: image.readable,
            writable: image.writable,
            format: image.format.map(Named),
        }
    }
}

impl From<&(Register, CommutingWrite)> for CommutingRecord {
    fn from(&(uav, write): &(Register, CommutingWrite)) -> Self {
        let value = if let CommutingWrite::Store(bits) = write { Some(bits) } else { None };
        Self { source: uav.to_string(), operation: write.name().into(), value }
    }
}

impl From<&PushConstantRange> for PushConstantRecord {
    fn from(range: &PushConstantRange) -> Self {
        let source = match range.source {
            PushConstantSource::ConstantBuffer(register) => register.to_string(),
            PushConstantSource::DescriptorOffset => DESCRIPTOR_OFFSET.into(),
            PushConstantSource::RasterizerSamples => RASTERIZER_SAMPLES.into(),
            PushConstantSource::Address(source) => format!("{ADDRESS_OF}{source}"),
            PushConstantSource::HeapSize => HEAP_SIZE.into(),
            PushConstantSource::HostValue => HOST_VALUE.into(),
        };
        Self { source, offset: range.offset, size: range.size }
    }
}

impl From<&Varying> for VaryingRecord {
    fn from(varying: &Varying) -> Self {
        Self {
            semantic: varying.semantic().into(),
            semantic_index: varying.semantic_index,
            mask: Named(Mask(varying.mask())),
            r#type: Named(varying.component_type),
            register: varying.register().map(|register| register as u8),
            location: varying.location,
            component: unless_default(varying.component),
            blend_index: unless_default(varying.blend_index),
            built_in: varying.built_in.map(Named),
            element: unless_default(varying.element),
            patch: unless_default(varying.is_patch),
            stream: unless_default(varying.stream),
            capture: varying.capture.map(|capture| CaptureRecord {
                buffer: capture.buffer,
                offset: capture.offset,
                stride: capture.stride,
            }),
        }
    }
}
