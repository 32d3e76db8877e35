//! What a host learns about a shader.

use smol_str::SmolStr;

use super::{ImageType, PushConstantRange};
use crate::container::Name;
use crate::dxbc::{
    ComponentType, Dimension, Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive,
    Topology, token_enum,
};
use crate::options::{BindingSource, Features, Target};

/// Declares methods that return a copy of the field of the same name.
macro_rules! getters {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> $type {
            self.$name
        }
    )*};
}

token_enum! {
    /// A `VkDescriptorType`, with its number.
    DescriptorType {
        0 Sampler "sampler",
        1 CombinedImageSampler "combined_image_sampler",
        2 SampledImage "sampled_image",
        3 StorageImage "storage_image",
        4 UniformTexelBuffer "uniform_texel_buffer",
        5 StorageTexelBuffer "storage_texel_buffer",
        6 UniformBuffer "uniform_buffer",
        7 StorageBuffer "storage_buffer",
    }
}

token_enum! {
    /// A way in which a shader uses a binding.
    Use {
        0 Read "read",
        1 Write "write",
        2 Atomic "atomic",
        3 Sample "sample",
        4 Compare "compare",
        5 Query "query",
        6 Counter "counter",
        7 Feedback "feedback",
        8 DynamicIndex "dynamic_index",
        9 NonUniformIndex "non_uniform_index",
        10 Precise "precise",
    }
}

/// A set of [`Use`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Uses(u16);

impl Uses {
    pub fn of(usage: Use) -> Self {
        Self(1 << usage as u8)
    }

    pub fn reads(self) -> bool {
        self.has(Use::Read) || self.has(Use::Atomic)
    }

    pub fn writes(self) -> bool {
        self.has(Use::Write) || self.has(Use::Atomic)
    }

    #[inline]
    pub fn has(self, usage: Use) -> bool {
        self.0 >> usage as u8 & 1 != 0
    }

    #[inline]
    pub fn add(&mut self, usage: Use) {
        self.0 |= 1 << usage as u8;
    }

    #[inline]
    pub fn unite(&mut self, other: Self) {
        self.0 |= other.0;
    }

    #[must_use]
    pub fn without(self, usage: Use) -> Self {
        Self(self.0 & !(1 << usage as u8))
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

/// A descriptor, or an array of them, that the module uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    pub(crate) source: BindingSource,
    pub(crate) register_count: Option<u32>,
    pub(crate) set: u32,
    pub(crate) binding: u32,
    pub(crate) descriptor_type: DescriptorType,
    pub(crate) descriptor_count: Option<u32>,
    pub(crate) is_array: bool,
    pub(crate) first_element: u32,
    pub(crate) pushed_offset: Option<u32>,
    pub(crate) counter_word: u32,
    pub(crate) dimension: Option<Dimension>,
    pub(crate) image: Option<ImageType>,
    pub(crate) stride: Option<u32>,
    pub(crate) size: Option<u32>,
    pub(crate) uses: Uses,
    pub(crate) name: Option<SmolStr>,
}

impl Binding {
    getters! {
        /// What the host binds here.
        source: BindingSource,
        /// How many registers the shader's range has. `None` is unbounded.
        register_count: Option<u32>,
        /// The descriptor set.
        set: u32,
        /// The binding number.
        binding: u32,
        /// The Vulkan descriptor type.
        descriptor_type: DescriptorType,
        /// The least `descriptorCount`. `None` is a runtime array.
        descriptor_count: Option<u32>,
        /// The element of the descriptor array that holds the first register.
        first_element: u32,
        /// The dimension that a `t#` or `u#` was declared with.
        dimension: Option<Dimension>,
        /// The type of an image or texel buffer, after demotion.
        image: Option<ImageType>,
        /// The stride of a structured buffer, in bytes.
        stride: Option<u32>,
        /// The bytes of a uniform buffer that the module can reach. Less may be bound.
        size: Option<u32>,
    }

    /// Whether a multisampled declaration became a plain 2D image.
    pub fn is_demoted(&self) -> bool {
        self.dimension.is_some_and(Dimension::is_multisampled)
            && self.image.is_some_and(|image| !image.multisampled)
    }

    /// Whether the shader uses it in this way. [`Use::DynamicIndex`] keeps a texture and its
    /// sampler from being combined.
    pub fn has_use(&self, usage: Use) -> bool {
        self.uses.has(usage)
    }

    /// Every way in which the shader uses it.
    pub fn uses(&self) -> impl Iterator<Item = Use> {
        Use::ALL.iter().copied().filter(|&usage| self.uses.has(usage))
    }

    /// Its name in the HLSL source, with [`crate::Options::with_debug_names`].
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }
}

token_enum! {
    /// The SPIR-V built-in that carries an input or output.
    BuiltIn {
        0 Position "Position",
        1 PointSize "PointSize",
        3 ClipDistance "ClipDistance",
        4 CullDistance "CullDistance",
        7 PrimitiveId "PrimitiveId",
        9 Layer "Layer",
        10 ViewportIndex "ViewportIndex",
        11 TessLevelOuter "TessLevelOuter",
        12 TessLevelInner "TessLevelInner",
        15 FragCoord "FragCoord",
        17 FrontFacing "FrontFacing",
        18 SampleId "SampleId",
        20 SampleMask "SampleMask",
        22 FragDepth "FragDepth",
        42 VertexIndex "VertexIndex",
        43 InstanceIndex "InstanceIndex",
        255 FragStencilRef "FragStencilRefEXT",
    }
}

/// Where stream output stores an output.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capture {
    pub(crate) buffer: u32,
    pub(crate) offset: u32,
    pub(crate) stride: u32,
}

impl Capture {
    getters! {
        /// The buffer.
        buffer: u32,
        /// The offset within a vertex, in bytes.
        offset: u32,
        /// The bytes for each vertex in the buffer.
        stride: u32,
    }
}

/// An input or output of the module: some components of one register.
#[derive(Clone, Debug, PartialEq, Eq)]
// With the name first, it is copied in aligned halves.
#[repr(C)]
pub struct Varying {
    pub(crate) semantic: Name,
    pub(crate) semantic_index: u32,
    /// Past the `v#` and `o#` come the registers of [`crate::analysis::slot`].
    pub(crate) register: u8,
    pub(crate) first_lane: u8,
    pub(crate) components: u8,
    pub(crate) component_type: ComponentType,
    pub(crate) location: Option<u32>,
    pub(crate) component: u8,
    pub(crate) blend_index: u8,
    pub(crate) built_in: Option<BuiltIn>,
    /// Where it starts in a built-in array.
    pub(crate) element: u8,
    pub(crate) is_patch: bool,
    pub(crate) stream: u8,
    pub(crate) capture: Option<Capture>,
}

impl Varying {
    getters! {
        /// The number after the semantic name.
        semantic_index: u32,
        /// The type of the components.
        component_type: ComponentType,
        /// The location, unless it is a built-in.
        location: Option<u32>,
        /// The built-in, unless it has a location.
        built_in: Option<BuiltIn>,
        /// Whether it is a patch constant.
        is_patch: bool,
        /// Where stream output stores it.
        capture: Option<Capture>,
    }

    /// The semantic name. It is empty where the signature lacks the register.
    pub fn semantic(&self) -> &str {
        &self.semantic
    }

    /// The `v#` or `o#`, unless it has a register of its own, such as `oDepth`.
    pub fn register(&self) -> Option<u32> {
        Some(u32::from(self.register)).filter(|&register| register < crate::limits::IO_REGISTERS)
    }

    /// The components of the register; bit 0 is x.
    pub fn mask(&self) -> u8 {
        ((1 << self.components) - 1) << self.first_lane
    }

    /// Its first component within the location.
    pub fn component(&self) -> u32 {
        self.component.into()
    }

    /// The number of components.
    pub fn components(&self) -> u32 {
        self.components.into()
    }

    /// The blend source of a pixel shader output: 1 for the second of two.
    pub fn blend_index(&self) -> u32 {
        self.blend_index.into()
    }

    /// The geometry shader stream.
    pub fn stream(&self) -> u32 {
        self.stream.into()
    }
}

/// The declarations that concern a stage as a whole.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageInfo {
    pub thread_group_size: Option<[u32; 3]>,
    pub shared_memory_bytes: u32,
    pub input_primitive: Option<Primitive>,
    pub output_topology: Option<Topology>,
    pub max_output_vertices: Option<u32>,
    pub gs_instances: Option<u32>,
    pub input_control_points: Option<u32>,
    pub output_control_points: Option<u32>,
    pub tess_domain: Option<TessDomain>,
    pub tess_partitioning: Option<TessPartitioning>,
    pub tess_primitive: Option<TessPrimitive>,
    pub interface_slots: u32,
}

/// All that a host needs to build a pipeline for a shader. It lists what the module uses, not all
/// that the shader declares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reflection {
    pub(crate) stage: Stage,
    pub(crate) shader_model: (u8, u8),
    pub(crate) target: Target,
    pub(crate) features: Features,
    pub(crate) bindings: Vec<Binding>,
    pub(crate) push_constants: Vec<PushConstantRange>,
    /// The inputs, then the outputs.
    pub(crate) varyings: Vec<Varying>,
    pub(crate) first_output: usize,
    pub(crate) info: StageInfo,
    pub(crate) runs_per_sample: bool,
    pub(crate) rasterizer_samples_id: Option<u32>,
    pub(crate) gather_offset_range: Option<(i32, i32)>,
    pub(crate) immediate_constants: Vec<u32>,
    pub(crate) warnings: Vec<String>,
}

/// Declares methods that return a field of the [`StageInfo`].
macro_rules! stage_getters {
    ($($(#[$doc:meta])* $name:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        pub fn $name(&self) -> $type {
            self.info.$name
        }
    )*};
}

impl Reflection {
    getters! {
        /// The stage.
        stage: Stage,
        /// The major and minor version.
        shader_model: (u8, u8),
        /// The device features to enable.
        features: Features,
        /// Whether a pixel shader runs once for each sample.
        runs_per_sample: bool,
        /// The specialization constant that takes the rasterizer's sample count, if one is read.
        rasterizer_samples_id: Option<u32>,
        /// The `minTexelGatherOffset` and `maxTexelGatherOffset` that the gathers' offsets need.
        gather_offset_range: Option<(i32, i32)>,
    }

    stage_getters! {
        /// A compute shader's threads in x, y and z.
        thread_group_size: Option<[u32; 3]>,
        /// The group shared memory that is declared. Vulkan only guarantees 16 KiB.
        shared_memory_bytes: u32,
        /// What a geometry shader takes in.
        input_primitive: Option<Primitive>,
        /// What a geometry shader puts out.
        output_topology: Option<Topology>,
        /// The control points that a hull or domain shader takes in.
        input_control_points: Option<u32>,
        /// The control points that a hull shader puts out.
        output_control_points: Option<u32>,
        /// The domain of a hull or domain shader.
        tess_domain: Option<TessDomain>,
        /// A hull shader's partitioning.
        tess_partitioning: Option<TessPartitioning>,
        /// What a hull shader has the tessellator put out.
        tess_primitive: Option<TessPrimitive>,
        /// The number of interface slots that take a class instance.
        interface_slots: u32,
    }

    /// The descriptors. Two may share a set and binding where the host's rules say so.
    pub fn bindings(&self) -> &[Binding] {
        &self.bindings
    }

    /// The inputs that come in `v#` or `vpc#` registers.
    pub fn inputs(&self) -> &[Varying] {
        &self.varyings[..self.first_output]
    }

    /// The outputs.
    pub fn outputs(&self) -> &[Varying] {
        &self.varyings[self.first_output..]
    }

    /// Whether the pipeline must have `alphaToCoverageEnable` off, whatever the blend state says.
    /// Direct3D ignores that state for a shader that writes `oMask`, where Vulkan applies both.
    pub fn disables_alpha_to_coverage(&self) -> bool {
        self.outputs().iter().any(|output| output.built_in == Some(BuiltIn::SampleMask))
    }

    /// The device extensions to enable, sorted.
    pub fn extensions(&self) -> Vec<&'static str> {
        let needed = self.features.iter().filter_map(|feature| feature.extension(self.target));
        let mut extensions: Vec<_> = needed.collect();
        extensions.sort_unstable();
        extensions.dedup();
        extensions
    }

    /// The content for the buffer of [`BindingSource::ImmediateConstants`].
    pub fn immediate_constants(&self) -> &[u32] {
        &self.immediate_constants
    }

    /// Where the module departs from Direct3D's behaviour. Each also goes to the `log` crate.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }
}
