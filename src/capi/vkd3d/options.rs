//! Turns a `vkd3d_shader_compile_info` and its chain into [`Options`].

use std::ffi::CStr;

use smol_str::SmolStr;

use super::abi::*;
use super::scan::{Declared, Usage};
use super::{Failure, Outcome, bindings, parameters};
use crate::capi::array;
use crate::dxbc::{Declaration, Group};
use crate::interface::Topology;
use crate::{
    BufferKind, Feature, Features, HostValue, Options, Shader, Stage, StreamOutput,
    StreamOutputEntry, Swizzle, Target, TessPartitioning, TessPrimitive,
};

/// What the original uses without being told that the device has it.
const ASSUMED: Features = {
    use Feature::*;
    features(&[
        GeometryShader,
        TessellationShader,
        SampleRateShading,
        DualSrcBlend,
        MultiViewport,
        VertexPipelineStoresAndAtomics,
        FragmentStoresAndAtomics,
        TessellationAndGeometryPointSize,
        ImageGatherExtended,
        ImageCubeArray,
        StorageImageExtendedFormats,
        StorageImageWriteWithoutFormat,
        UniformBufferArrayDynamicIndexing,
        SampledImageArrayDynamicIndexing,
        StorageBufferArrayDynamicIndexing,
        StorageImageArrayDynamicIndexing,
        ClipDistance,
        CullDistance,
        Float64,
        ResourceResidency,
        ResourceMinLod,
        DrawParameters,
        ImageFloat32Atomics,
        TransformFeedback,
        GeometryStreams,
        // It leaves all that lies out of bounds to the runtime and its device.
        RobustBufferAccess2,
        RobustImageAccess2,
    ])
};

const fn features(mut list: &[Feature]) -> Features {
    let mut set = Features::none();
    while let [first, rest @ ..] = list {
        (set, list) = (set.with(*first), rest);
    }
    set
}

/// The features that a `vkd3d_shader_spirv_extension` brings.
fn extension_features(extension: u32) -> &'static [Feature] {
    use Feature::*;
    match extension {
        1 => &[DemoteToHelperInvocation],
        2 => &[
            RuntimeDescriptorArray,
            UniformTexelBufferArrayDynamicIndexing,
            StorageTexelBufferArrayDynamicIndexing,
            UniformBufferArrayNonUniformIndexing,
            SampledImageArrayNonUniformIndexing,
            StorageBufferArrayNonUniformIndexing,
            StorageImageArrayNonUniformIndexing,
            UniformTexelBufferArrayNonUniformIndexing,
            StorageTexelBufferArrayNonUniformIndexing,
        ],
        3 => &[StencilExport],
        4 => &[OutputLayer, OutputViewportIndex],
        5 => &[PixelInterlock, SampleInterlock],
        _ => &[],
    }
}

mod option {
    pub const STRIP_DEBUG: u32 = 1;
    pub const BUFFER_UAV: u32 = 2;
    pub const API_VERSION: u32 = 4;
    pub const TYPED_UAV: u32 = 5;
    pub const WRITE_TESS_GEOM_POINT_SIZE: u32 = 6;
    pub const FRAGMENT_COORDINATE_ORIGIN: u32 = 9;
    pub const FEATURE: u32 = 10;
    pub const DENORMALS_F16: u32 = 14;
    pub const DENORMALS_F32: u32 = 15;
    pub const DENORMALS_F64: u32 = 16;
    pub const FEATURE_FLOAT64: u32 = 2;
}

/// A `vkd3d_shader_denormal_mode`.
mod denormals {
    pub const ANY: u32 = 0;
    pub const PRESERVE: u32 = 1;
    pub const FLUSH: u32 = 2;
}

const EXTENSION_FLOAT_CONTROLS: u32 = 6;
const API_VERSION_2_0: u32 = 20;

/// The compile options.
pub struct Settings {
    /// The x of API version 1.x. Version 2.0 follows 1.19.
    pub minor_version: u32,
    pub debug_names: bool,
    raw_uavs: BufferKind,
    features: Features,
    /// Whether domain and geometry shaders write a point size, if the caller says.
    late_point_size: Option<bool>,
    lower_left_origin: bool,
    /// The modes that the caller wants for halves, floats and doubles.
    denormals: [Option<u32>; 3],
}

impl Settings {
    pub unsafe fn read(info: &CompileInfo) -> Self {
        let mut values = [None; option::DENORMALS_F64 as usize + 1];
        for option in array(info.options, info.option_count as usize) {
            if let Some(value) = values.get_mut(option.name as usize) {
                *value = Some(option.value);
            }
        }
        let value = |name: u32| values[name as usize];
        let is_set = |name| value(name).is_some_and(|value| value != 0);
        let minor_version = value(option::API_VERSION).unwrap_or(2);
        let mut features = ASSUMED;
        if is_set(option::TYPED_UAV) {
            features = features.with(Feature::StorageImageReadWithoutFormat);
        }
        // Version 1.2 writes these from any stage, and its callers can't name their extension.
        if minor_version <= 2 {
            features = features.with(Feature::OutputLayer).with(Feature::OutputViewportIndex);
        }
        // Callers could name doubles from version 1.11 on.
        let named = value(option::FEATURE).unwrap_or(0);
        if minor_version >= 11 && named & option::FEATURE_FLOAT64 == 0 {
            features = features.without(Feature::Float64);
        }
        Self {
            minor_version,
            debug_names: value(option::STRIP_DEBUG) == Some(0),
            raw_uavs: if is_set(option::BUFFER_UAV) {
                BufferKind::Storage
            } else {
                BufferKind::Texel
            },
            features,
            late_point_size: value(option::WRITE_TESS_GEOM_POINT_SIZE).map(|value| value != 0),
            lower_left_origin: is_set(option::FRAGMENT_COORDINATE_ORIGIN),
            denormals: [option::DENORMALS_F16, option::DENORMALS_F32, option::DENORMALS_F64]
                .map(value),
        }
    }

    /// For halves, floats and doubles. From version 2.0 on, they are Direct3D's by default.
    pub fn denormal_modes(&self, shader: &Shader) -> [u32; 3] {
        use denormals::*;
        let knows_modes = self.minor_version >= API_VERSION_2_0;
        let [half, float, double] = self.denormals;
        let for_doubles = || if knows_modes && has_doubles(shader) { PRESERVE } else { ANY };
        [
            half.unwrap_or(ANY),
            float.unwrap_or(if knows_modes { FLUSH } else { ANY }),
            double.unwrap_or_else(for_doubles),
        ]
    }

    /// The drop-in's modules have no halves. Without float controls, the default modes are left to
    /// the device, and one that the caller asks for is an error.
    fn set_denormals(&self, options: &mut Options, shader: &Shader, has_controls: bool) -> Outcome {
        use denormals::*;
        let [_, float, double] = self.denormal_modes(shader);
        let double = if double != ANY && has_doubles(shader) { double } else { ANY };
        let widths = [
            (float, self.denormals[1], FLUSH, Feature::DenormFlushToZeroFloat32),
            (double, self.denormals[2], PRESERVE, Feature::DenormPreserveFloat64),
        ];
        for (mode, asked, own, feature) in widths.into_iter().filter(|it| it.0 != ANY) {
            if mode != own {
                return Err(Failure::unsupported("other denormal modes than Direct3D's"));
            } else if has_controls {
                options.missing_features = options.missing_features.without(feature);
            } else if asked.is_some() {
                return Err(Failure::new(INVALID_SHADER, "a denormal mode needs float controls"));
            }
        }
        Ok(())
    }

    /// Whether typed UAVs that are read get a 32-bit format, whatever the shader says of them.
    pub fn reads_r32(&self) -> bool {
        !self.features.contains(Feature::StorageImageReadWithoutFormat)
    }

    fn writes_point_size(
        &self,
        stage: Stage,
        shader: &Shader,
        layout: Option<&StreamOutput>,
    ) -> bool {
        let puts_out_points = |statement| {
            matches!(
                shader.program.declaration(statement),
                Ok(Declaration::OutputTopology(Topology::PointList))
            )
        };
        // Version 1.2 writes one only where it can tell that there may be points.
        let by_default = || {
            self.minor_version > 2
                || layout.is_some_and(|layout| !layout.entries.is_empty())
                || stage == Stage::Geometry && shader.program.declarations().any(puts_out_points)
        };
        match stage {
            Stage::Vertex => by_default(),
            Stage::Domain | Stage::Geometry => self.late_point_size.unwrap_or_else(by_default),
            _ => false,
        }
    }

    /// Sets all of `options` that a caller can choose, and leaves the rest at their defaults.
    pub unsafe fn apply(
        &self,
        options: &mut Options,
        info: &CompileInfo,
        shader: &Shader,
        usage: &Usage,
    ) -> Outcome {
        // A library function has no stage, which the translator reports.
        let stage = shader.program.stage().unwrap_or(Stage::Compute);
        if self.lower_left_origin && stage == Stage::Pixel {
            return Err(Failure::unsupported("a lower-left origin, which Vulkan lacks"));
        }
        if self.raw_uavs == BufferKind::Storage
            && usage.declared.iter().any(Declared::is_typed_buffer_uav)
        {
            return Err(Failure::unsupported(
                "a typed UAV as a storage buffer, which has no format",
            ));
        }
        options.entry_point = const { SmolStr::new_inline("main") };
        options.dual_source_blending = false;
        if !options.output_swizzles.is_empty() {
            options.output_swizzles.clear();
        }
        options.rasterizer_samples = HostValue::Specialization(0);
        (options.vertex_state, options.pixel_state) = (None, None);
        (options.next_stage, options.links_by_semantic) = (None, false);
        options.target = Target::Vulkan1_0;
        options.debug_names = self.debug_names;
        options.raw_resources = BufferKind::Texel;
        (options.raw_uavs, options.counters) = (self.raw_uavs, self.raw_uavs);
        options.missing_features = Features::all().minus(self.features);
        bindings::add(options, info, stage, usage);
        let target = info.find::<SpirvTarget>();
        if let Some(target) = target {
            set_target(options, target);
        }
        let has_controls =
            target.is_some_and(|it| it.extensions.as_slice().contains(&EXTENSION_FLOAT_CONTROLS));
        if has_controls
            || self.denormals.iter().any(|mode| mode.is_some_and(|it| it != denormals::ANY))
        {
            self.set_denormals(options, shader, has_controls)?;
        }
        options.tessellator = info.find::<DomainTarget>().and_then(|domain| {
            TessPartitioning::from_number(domain.partitioning)
                .zip(TessPrimitive::from_number(domain.primitive))
        });
        options.stream_output = info.find().map(|feedback| stream_output(feedback));
        options.point_size = self.writes_point_size(stage, shader, options.stream_output.as_ref());
        if let Some(map) = info.find() {
            parameters::link(options, map, shader);
        }
        Ok(())
    }
}

unsafe fn set_target(options: &mut Options, target: &SpirvTarget) {
    if target.environment == ENVIRONMENT_VULKAN_1_1 {
        options.target = Target::Vulkan1_1;
    }
    if !target.entry_point.is_null() {
        options.entry_point = CStr::from_ptr(target.entry_point).to_string_lossy().into();
    }
    options.dual_source_blending = target.dual_source_blending != 0;
    for (index, swizzle) in (0..).zip(target.output_swizzles.as_slice()) {
        if swizzle.to_le_bytes() != [0, 1, 2, 3] {
            let components =
                swizzle.to_le_bytes().map(|number| Swizzle::ALL[usize::from(number & 3)]);
            options.output_swizzles.insert(index, components);
        }
    }
    let named =
        target.extensions.as_slice().iter().flat_map(|&extension| extension_features(extension));
    let features = named.copied().fold(options.features(), Features::with);
    options.missing_features = Features::all().minus(features);
}

fn has_doubles(shader: &Shader) -> bool {
    shader.program.statements.iter().any(|statement| statement.opcode.group() == Group::Double)
}

unsafe fn stream_output(feedback: &Feedback) -> StreamOutput {
    let entries = feedback.elements.as_slice().iter().map(|element| StreamOutputEntry {
        semantic: (!element.semantic.is_null()).then(|| {
            (CStr::from_ptr(element.semantic).to_string_lossy().into(), element.semantic_index)
        }),
        stream: element.stream,
        buffer: element.buffer.into(),
        first_component: element.first_component.into(),
        components: element.components.into(),
    });
    StreamOutput::new(entries).with_strides(feedback.strides.as_slice().iter().copied())
}
