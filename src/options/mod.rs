//! Everything that a host can choose. A module is a pure function of bytes, options and version.

mod bindings;
mod fingerprint;
mod fixed_function;
mod overrides;
mod state;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use smol_str::SmolStr;

use crate::interface::{
    ComponentType, Device, Driver, Feature, Features, ImageFormat, Limit, Register,
    SignatureElement, Target, TessPartitioning, TessPrimitive,
};
pub use bindings::{
    BindingLayout, BindingRule, BindingShifts, BufferKind, PushConstantRule, ViewKind,
};
pub(crate) use fingerprint::Encode;
pub use fixed_function::{Fog, FogMode, FogSource};
pub(crate) use fixed_function::{PixelState, VertexState};
pub(crate) use overrides::Overrides;
use state::Workarounds;
pub use state::{
    ClassInstance, Comparison, HostValue, StreamOutput, StreamOutputEntry, Swizzle, Workaround,
};

/// The device, the binding model and the pipeline state to translate for.
///
/// The default is Vulkan 1.3 with every feature, and [`BindingLayout::PerStage`].
///
/// ```
/// use dxspv::{Feature, Options, Target};
///
/// let device = Options::new()
///     .with_target(Target::Vulkan1_2)
///     .with_features(Options::new().features().without(Feature::FloatControls2));
/// let pipeline = device.clone().with_dual_source_blending(true);
/// assert_ne!(pipeline.fingerprint(), device.fingerprint());
///
/// let dxbc = dxspv::assemble("ps_5_0\n dcl_output o0.xyzw\n mov o0.xyzw, l(1.0)\n ret")?;
/// let translation = dxspv::translate(&dxbc, &pipeline)?;
/// assert_eq!(translation.words()[1], 0x0001_0500); // SPIR-V 1.5
/// assert!(!translation.reflection().features().contains(Feature::FloatControls2));
/// # Ok::<(), dxspv::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) target: Target,
    pub(crate) ignore_checksum: bool,
    pub(crate) debug_names: bool,
    pub(crate) entry_point: SmolStr,
    /// Of [`Features::all`] alone, so that a later feature leaves old fingerprints as they are.
    pub(crate) missing_features: Features,
    /// The later ones.
    pub(crate) added_features: Features,
    pub(crate) driver: Driver,
    /// Shared, since hosts clone their options for each pipeline. Never empty.
    pub(crate) limits: Option<Arc<BTreeMap<Limit, i64>>>,
    pub(crate) combined_samplers: bool,
    pub(crate) layout: BindingLayout,
    pub(crate) rules: Vec<BindingRule>,
    pub(crate) push_constants: Vec<PushConstantRule>,
    /// A set and binding.
    pub(crate) pushed_buffer: Option<(u32, u32)>,
    /// Of the resources, and of the samplers.
    pub(crate) heap_sizes: Option<[HostValue; 2]>,
    pub(crate) storage_constant_buffers: bool,
    pub(crate) raw_resources: BufferKind,
    pub(crate) raw_uavs: BufferKind,
    pub(crate) counters: BufferKind,
    pub(crate) sample_counts: BTreeMap<Register, u32>,
    pub(crate) uav_formats: BTreeMap<Register, ImageFormat>,
    pub(crate) unbound: BTreeSet<Register>,
    pub(crate) comparisons: BTreeMap<Register, Comparison>,
    /// The bits of floats.
    pub(crate) max_lods: BTreeMap<Register, u32>,
    pub(crate) immediate_constants_buffer: Option<u32>,
    pub(crate) class_instances: Option<Vec<ClassInstance>>,
    pub(crate) rasterizer_samples: HostValue,
    pub(crate) output_swizzles: BTreeMap<u32, [Swizzle; 4]>,
    pub(crate) output_types: BTreeMap<u32, ComponentType>,
    pub(crate) dual_source_blending: bool,
    pub(crate) flat_inputs: u32,
    pub(crate) stream_output: Option<StreamOutput>,
    pub(crate) tessellator: Option<(TessPartitioning, TessPrimitive)>,
    pub(crate) max_tess_factor: Option<u32>,
    /// The bits of the float to add to it.
    pub(crate) max_tess_fraction: u32,
    pub(crate) point_size: bool,
    pub(crate) flip_y: bool,
    /// The semantics are in capitals.
    pub(crate) vertex_locations: BTreeMap<(SmolStr, u32), u32>,
    pub(crate) previous_stage: Option<Vec<SignatureElement>>,
    pub(crate) next_stage: Option<Vec<SignatureElement>>,
    /// By register, all that the next stage's live code reads. Only a whole pipeline knows it.
    pub(crate) next_stage_reads: Option<Vec<u8>>,
    /// For WebGPU, the locations that the pixel shader reads, each with the number of its mode.
    pub(crate) next_stage_interpolation: Vec<(u32, u32)>,
    pub(crate) workarounds: Workarounds,
    pub(crate) vertex_state: Option<Arc<VertexState>>,
    pub(crate) pixel_state: Option<Arc<PixelState>>,
    pub(crate) links_by_semantic: bool,
    pub(crate) overrides: Option<Arc<Overrides>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target: Target::Vulkan1_3,
            ignore_checksum: false,
            debug_names: false,
            entry_point: SmolStr::new_inline("main"),
            missing_features: Features::none(),
            added_features: Features::none(),
            driver: Driver::Unknown,
            limits: None,
            combined_samplers: false,
            layout: BindingLayout::PerStage,
            rules: Vec::new(),
            push_constants: Vec::new(),
            pushed_buffer: None,
            heap_sizes: None,
            storage_constant_buffers: false,
            raw_resources: BufferKind::Storage,
            raw_uavs: BufferKind::Storage,
            counters: BufferKind::Storage,
            sample_counts: BTreeMap::new(),
            uav_formats: BTreeMap::new(),
            unbound: BTreeSet::new(),
            comparisons: BTreeMap::new(),
            max_lods: BTreeMap::new(),
            immediate_constants_buffer: None,
            class_instances: None,
            rasterizer_samples: HostValue::Specialization(0),
            output_swizzles: BTreeMap::new(),
            output_types: BTreeMap::new(),
            dual_source_blending: false,
            flat_inputs: 0,
            stream_output: None,
            tessellator: None,
            max_tess_factor: None,
            max_tess_fraction: 0,
            point_size: false,
            flip_y: false,
            vertex_locations: BTreeMap::new(),
            previous_stage: None,
            next_stage: None,
            next_stage_reads: None,
            next_stage_interpolation: Vec::new(),
            workarounds: Workarounds::none(),
            vertex_state: None,
            pixel_state: None,
            links_by_semantic: false,
            overrides: None,
        }
    }
}

/// Declares methods that take the options, change them, and hand them back.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident($options:ident $(, $argument:ident: $type:ty)*) => $change:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(self $(, $argument: $type)*) -> Self {
            let mut $options = self;
            $change;
            $options
        }
    )*};
}
use setters;

impl Options {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// The Vulkan version.
    pub fn target(&self) -> Target {
        self.target
    }

    /// The features that the device is taken to have.
    pub fn features(&self) -> Features {
        let mut features = Features::all().minus(self.missing_features);
        features.unite(self.added_features);
        features
    }

    /// Replaces the target, the features, the limits and the driver with a device's.
    #[must_use]
    pub fn with_device(self, device: &Device) -> Self {
        let limits = (!device.limits.is_empty()).then(|| Arc::new(device.limits.clone()));
        Self { target: device.target(), driver: device.driver(), limits, ..self }
            .with_features(device.features())
    }

    setters! {
        /// The Vulkan version.
        with_target(o, target: Target) => o.target = target;
        /// Takes containers without looking at their checksum, which is also faster.
        with_ignore_checksum(o, ignore: bool) => o.ignore_checksum = ignore;
        /// Names variables after `RDEF` and the signatures.
        with_debug_names(o, names: bool) => o.debug_names = names;
        /// The name of the entry point, instead of `main`.
        with_entry_point(o, name: &str) => o.entry_point = name.into();
        /// The features that the device has. A missing one gets an exact fallback where one
        /// exists, and is otherwise an error.
        with_features(o, features: Features) => (o.missing_features, o.added_features) =
            (Features::all().minus(features), features.minus(Features::all()));
        /// The driver that will run the modules.
        with_driver(o, driver: Driver) => o.driver = driver;
        /// A limit of the device. A module that passes it is an error.
        with_limit(o, limit: Limit, value: i64) =>
            Arc::make_mut(o.limits.get_or_insert_default()).insert(limit, value);

        /// Makes one descriptor of each texture and sampler pair in use. A pair that is indexed at
        /// run time stays separate.
        with_combined_samplers(o, combined: bool) => o.combined_samplers = combined;
        /// Where descriptors go that have no rule.
        with_layout(o, layout: BindingLayout) => o.layout = layout;
        /// Adds a rule that places descriptors. One with a device address also names
        /// [`Feature::BufferDeviceAddress`], unless a device's limits have been described.
        with_binding(o, rule: BindingRule) => {
            if rule.indirection.address.is_some() && o.limits.is_none() {
                o.added_features.insert(Feature::BufferDeviceAddress);
            }
            o.rules.push(rule)
        };
        /// Adds a constant buffer to the push constants.
        with_push_constants(o, rule: PushConstantRule) => o.push_constants.push(rule);
        /// Reads all that would be push constants from a uniform buffer, at the same offsets.
        with_pushed_buffer(o, set: u32, binding: u32) => o.pushed_buffer = Some((set, binding));
        /// Checks each index that has a pushed offset against the size of its heap. One past the
        /// heap becomes the size itself, so the host keeps a null descriptor, any sampler, or a
        /// table entry of zeros there.
        with_heap_sizes(o, resources: HostValue, samplers: HostValue) => o.heap_sizes = Some([resources, samplers]);
        /// Makes constant buffers storage buffers.
        with_storage_constant_buffers(o, storage: bool) => o.storage_constant_buffers = storage;
        /// The descriptors for raw and structured `t#`. Texel buffers are `R32_UINT`.
        with_raw_resources(o, kind: BufferKind) => o.raw_resources = kind;
        /// The descriptors for raw and structured `u#`. Texel buffers are `R32_UINT`.
        with_raw_uavs(o, kind: BufferKind) => o.raw_uavs = kind;
        /// The descriptors for UAV counters. Texel buffers are `R32_UINT`.
        with_counters(o, kind: BufferKind) => o.counters = kind;
        /// Puts an immediate constant buffer of at least `vectors` vectors in a uniform buffer.
        with_immediate_constants_buffer(o, vectors: u32) => o.immediate_constants_buffer = Some(vectors);

        /// Overrides the declared sample count of a multisampled texture. With 1 it is demoted to a
        /// plain 2D image; with any other it stays multisampled. A range goes by its first register.
        with_sample_count(o, texture: Register, count: u32) => o.sample_counts.insert(texture, count);
        /// The format of a typed UAV. A range goes by its first register.
        with_uav_format(o, uav: Register, format: ImageFormat) => o.uav_formats.insert(uav, format);
        /// Nothing is bound to a buffer or texture: it reads as 0 and takes no descriptor.
        with_unbound(o, register: Register) => o.unbound.insert(register);
        /// A sampler's comparison, which `gather4_c` needs for channels other than red.
        with_comparison(o, sampler: Register, function: Comparison) => o.comparisons.insert(sampler, function);
        /// A sampler's `MaxLOD`, or its `MinLOD` if that is higher. A sample whose own least LOD
        /// lies above it then reads as out of bounds, as in Direct3D.
        with_max_lod(o, sampler: Register, lod: f32) => o.max_lods.insert(sampler, lod.to_bits());
        /// The class instances, by interface slot. Without them the shader reads them from a buffer.
        with_class_instances(o, instances: &[ClassInstance]) => o.class_instances = Some(instances.to_vec());
        /// The rasterizer's sample count. The default is specialization constant 0, preset to 1.
        with_rasterizer_samples(o, count: HostValue) => o.rasterizer_samples = count;

        /// The components of `o#`, or the constants, that go to the four channels of render target `target`.
        with_output_swizzle(o, target: u32, swizzle: [Swizzle; 4]) => o.output_swizzles.insert(target, swizzle);
        /// The type of render target `target`, where it differs from the shader's. Bits are kept.
        with_output_type(o, target: u32, component: ComponentType) => o.output_types.insert(target, component);
        /// Makes `o1` the second blend source of target 0, and drops `o2` and up.
        with_dual_source_blending(o, dual: bool) => o.dual_source_blending = dual;
        /// Pixel shader inputs that are not interpolated. Bit n stands for register n.
        with_flat_inputs(o, registers: u32) => o.flat_inputs = registers;
        /// Captures the outputs of a vertex, domain or geometry shader.
        with_stream_output(o, layout: StreamOutput) => o.stream_output = Some(layout);
        /// Repeats the hull shader's tessellator state in a domain shader, where some drivers want it.
        with_tessellator(o, partitioning: TessPartitioning, primitive: TessPrimitive) =>
            o.tessellator = Some((partitioning, primitive));
        /// Caps a hull shader's tessellation factors. Factors that cull a patch still do.
        with_max_tess_factor(o, factor: u32) =>
            (o.max_tess_factor, o.max_tess_fraction) = (Some(factor), 0);
        /// As [`Self::with_max_tess_factor`], for a cap such as 7.5 under fractional partitioning.
        with_fractional_max_tess_factor(o, factor: f32) => {
            let fraction = factor.clamp(1.0, 64.0).fract().max(0.0);
            (o.max_tess_factor, o.max_tess_fraction) = (Some(factor as u32), fraction.to_bits())
        };
        /// Writes a point size of 1, which point lists need without `maintenance5`.
        with_point_size(o, write: bool) => o.point_size = write;
        /// Negates the position's y. Set it for the last stage before the rasterizer alone.
        with_flip_y(o, flip: bool) => o.flip_y = flip;
        /// The location of a vertex attribute. Once one is given, attributes without one read 0.
        with_vertex_location(o, semantic: &str, semantic_index: u32, location: u32) =>
            o.vertex_locations.insert((semantic.to_ascii_uppercase().into(), semantic_index), location);
        /// The output signature of the stage before. Inputs take its shapes and types, and read 0
        /// where it has nothing.
        with_previous_stage(o, outputs: &[SignatureElement]) => o.previous_stage = Some(outputs.to_vec());
        /// The input signature of the stage after. Outputs that it lacks are dropped with all that
        /// feeds only them, and inputs that this stage lacks are written as 0. Stages whose
        /// signatures differ in type, or in shape without `maintenance4`, are to be linked from one
        /// side only.
        with_next_stage(o, inputs: &[SignatureElement]) => o.next_stage = Some(inputs.to_vec());
        /// Turns a workaround on or off.
        with_workaround(o, workaround: Workaround, on: bool) =>
            o.workarounds = if on { o.workarounds.with(workaround) } else { o.workarounds.without(workaround) };
    }

    #[inline]
    pub(crate) fn has_feature(&self, feature: Feature) -> bool {
        let needs_vulkan_1_1 = matches!(
            feature,
            Feature::FloatControls2 | Feature::Maintenance4 | Feature::BufferDeviceAddress
        );
        self.features().contains(feature) && !(needs_vulkan_1_1 && self.target == Target::Vulkan1_0)
    }

    pub(crate) fn limit(&self, limit: Limit) -> Option<i64> {
        self.limits.as_ref()?.get(&limit).copied()
    }

    #[inline]
    pub(crate) fn uses(&self, workaround: Workaround) -> bool {
        self.workarounds.contains(workaround)
    }
}
