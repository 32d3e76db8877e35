//! What a host learns about a shader.

use super::{
    Binding, BindingSource, BuiltIn, CommutingWrite, Features, Primitive, PushConstantRange,
    Register, Stage, Target, TessDomain, TessPartitioning, TessPrimitive, Topology, Varying,
    getters,
};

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
    pub(crate) addressed_buffers: Vec<Binding>,
    pub(crate) push_constants: Vec<PushConstantRange>,
    /// The inputs, then the outputs.
    pub(crate) varyings: Vec<Varying>,
    pub(crate) first_output: usize,
    pub(crate) info: StageInfo,
    pub(crate) runs_per_sample: bool,
    pub(crate) rasterizer_samples_id: Option<u32>,
    pub(crate) gather_offset_range: Option<(i32, i32)>,
    /// The most bytes that a uniform buffer is declared with or read at by a literal.
    pub(crate) uniform_buffer_range: u32,
    pub(crate) immediate_constants: Vec<u32>,
    pub(crate) commuting_writes: Vec<(Register, CommutingWrite)>,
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
        /// The Vulkan version that the module is for.
        target: Target,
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
        /// The most vertices that a geometry shader's module emits.
        max_output_vertices: Option<u32>,
        /// How often a geometry shader runs for each primitive, if it says.
        gs_instances: Option<u32>,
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

    /// The buffers that the module reaches by device address. They take no descriptors.
    pub fn addressed_buffers(&self) -> &[Binding] {
        &self.addressed_buffers
    }

    /// The index of the binding for one of dxspv's own buffers, which come last.
    pub(crate) fn own_buffer(&self, source: BindingSource, place: (u32, u32)) -> Option<usize> {
        self.bindings.iter().rposition(|it| (it.source, (it.set, it.binding)) == (source, place))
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

    /// The content for the buffer of [`super::BindingSource::ImmediateConstants`].
    pub fn immediate_constants(&self) -> &[u32] {
        &self.immediate_constants
    }

    /// Where the module departs from Direct3D's behaviour. Each also goes to the `log` crate.
    pub fn warnings(&self) -> impl Iterator<Item = &str> {
        self.warnings.iter().map(String::as_str)
    }
}
