//! The features that a module needs of the device, and the warnings about it.

use super::Analyzed;
use crate::dxbc::{Group, Opcode, OperandKind};
use crate::error::{Result, bail};
use crate::interface::{
    Binding, BuiltIn, ComponentType, DescriptorType, Driver, Feature, Features, ImageDim,
    Reflection, Stage, Target, Topology, Use, Varying,
};
use crate::options::{Options, Workaround};

struct Needs<'a> {
    features: Features,
    options: &'a Options,
}

impl Needs<'_> {
    /// The module can't do without the feature.
    #[inline]
    fn require(&mut self, feature: Feature, is_needed: bool) {
        if is_needed {
            self.features = self.features.with(feature);
        }
    }

    /// The module needs one of two features, and takes the first unless only the second is there.
    fn require_either(&mut self, first: Feature, second: Feature) {
        let has = |feature| self.options.has_feature(feature);
        self.require(if !has(first) && has(second) { second } else { first }, true);
    }

    /// The module uses the feature if the device has it.
    #[inline]
    fn prefer(&mut self, feature: Feature, is_useful: bool) {
        self.require(feature, is_useful && self.options.has_feature(feature));
    }
}

/// Adds features and warnings, and refuses a shader that the device can't run.
#[inline(never)]
pub(super) fn complete(reflection: &mut Reflection, analyzed: Analyzed) -> Result<()> {
    let options = analyzed.context.options;
    let mut needs = Needs { features: reflection.features, options };
    needs.of_code(analyzed, reflection);
    let mut clamps_depth = false;
    for (index, varying) in reflection.varyings.iter().enumerate() {
        needs.of_varying(varying, reflection.stage, index < reflection.first_output);
        clamps_depth |= varying.built_in == Some(BuiltIn::FragDepth);
    }
    needs.of_floats(analyzed, clamps_depth);
    for binding in &reflection.bindings {
        needs.of_binding(binding, reflection.stage);
    }
    for buffer in &reflection.addressed_buffers {
        if options.target == Target::Vulkan1_0 {
            bail!(MissingFeature, "{} goes by address, which needs Vulkan 1.1", buffer.source);
        }
        needs.require(Feature::BufferDeviceAddress, true);
        needs.of_stores(buffer, reflection.stage);
    }
    let missing = needs.features.minus(options.features());
    if missing != Features::none() {
        let names: Vec<_> = missing.iter().map(Feature::name).collect();
        bail!(MissingFeature, "the shader needs the Vulkan feature {}", names.join(" and "));
    }
    if let Some(topology) =
        reflection.info.output_topology.filter(|&topology| topology > Topology::TriangleStrip)
    {
        bail!(Malformed, "a geometry shader can't put out a {}", topology.name());
    }
    let name = options.entry_point.as_bytes();
    if name != b"main" && (name.contains(&0) || name.len() > crate::limits::NAME_BYTES) {
        bail!(InvalidOptions, "the entry point's name is too long, or has a zero byte");
    }
    reflection.features = needs.features;
    add_warnings(reflection, analyzed);
    super::idle_rules::warn(&mut reflection.warnings, options);
    Ok(())
}

impl Needs<'_> {
    fn of_code(&mut self, analyzed: Analyzed, reflection: &Reflection) {
        use Feature::*;
        let (usage, io) = (&analyzed.analysis.usage, &analyzed.analysis.io);
        let stage = reflection.stage;
        self.require(GeometryShader, stage == Stage::Geometry);
        if stage == Stage::Pixel && io.has(OperandKind::PrimitiveId) {
            self.require_either(GeometryShader, TessellationShader);
        }
        self.require(TessellationShader, matches!(stage, Stage::Hull | Stage::Domain));
        self.require(
            SampleRateShading,
            reflection.runs_per_sample || usage.has(Group::Interpolate),
        );
        self.require(Float64, usage.has(Group::Double));
        self.require(ResourceMinLod, usage.clamps_lod);
        self.require(ImageGatherExtended, usage.gathers_at_dynamic_offsets);
        self.require(FullyCovered, io.has(OperandKind::InnerCoverage));
        self.require(GeometryStreams, io.streams > 1);
        let interlock = if reflection.runs_per_sample { SampleInterlock } else { PixelInterlock };
        self.require(interlock, usage.ordered_statements.is_some());
        self.prefer(DemoteToHelperInvocation, usage.has(Group::Discard));
    }

    fn of_floats(&mut self, analyzed: Analyzed, clamps_depth: bool) {
        use Feature::*;
        let usage = &analyzed.analysis.usage;
        let has_doubles = usage.has(Group::Double);
        let computes = [Group::Float, Group::Convert, Group::Derivative]
            .into_iter()
            .any(|group| usage.has(group))
            || has_doubles
            || usage.modifies_moves;
        let tests_alpha = || self.options.pixel_state.iter().any(|it| it.alpha_test.is_some());
        let tests_nan = clamps_depth
            || analyzed.context.stage == Stage::Pixel
                && (self.options.uses(Workaround::ZeroNanOutputs) || tests_alpha());
        // Float controls 2 can only keep NaN, infinity and signed zero in the widths that have these.
        let has = |feature| self.options.has_feature(feature);
        let keeps_special_values = has(SignedZeroInfNanPreserveFloat32)
            && (!has_doubles || has(SignedZeroInfNanPreserveFloat64));
        self.prefer(FloatControls2, (computes || tests_nan) && keeps_special_values);
        self.prefer(SignedZeroInfNanPreserveFloat32, computes || tests_nan);
        self.prefer(SignedZeroInfNanPreserveFloat64, has_doubles);
        self.prefer(DenormFlushToZeroFloat32, computes);
        self.prefer(DenormPreserveFloat64, has_doubles);
        // Many devices tie the modes of halves to those of doubles.
        if self.options.has_feature(Float16) && !has_doubles {
            self.of_halves(analyzed);
        }
    }

    /// Native conversions are exact if they keep denormals and, to halves, round toward zero (3.2.2).
    #[cold]
    fn of_halves(&mut self, analyzed: Analyzed) {
        use Feature::*;
        let (options, analysis) = (self.options, analyzed.analysis);
        let has = |feature| options.has_feature(feature);
        let occurs = |opcode| analysis.counts.repeats(opcode, 1);
        let unpacks = occurs(Opcode::F16toF32) && has(DenormPreserveFloat16);
        let packs =
            occurs(Opcode::F32toF16) && has(DenormPreserveFloat16) && has(RoundingModeRtzFloat16);
        let computes = analysis.has_half_arithmetic(analyzed.context);
        if (unpacks || packs || computes) && has(SignedZeroInfNanPreserveFloat16) {
            self.require(Float16, true);
            self.require(SignedZeroInfNanPreserveFloat16, true);
            self.require(DenormPreserveFloat16, unpacks || packs);
            self.require(RoundingModeRtzFloat16, packs);
        }
    }

    fn of_stores(&mut self, binding: &Binding, stage: Stage) {
        let stores = if stage == Stage::Pixel {
            Feature::FragmentStoresAndAtomics
        } else {
            Feature::VertexPipelineStoresAndAtomics
        };
        self.require(stores, binding.uses.writes() && stage != Stage::Compute);
    }

    fn of_binding(&mut self, binding: &Binding, stage: Stage) {
        use Feature::*;
        let uses = binding.uses;
        if binding.is_array {
            let (dynamic, non_uniform) = binding.descriptor_type.indexing_features();
            self.require(RuntimeDescriptorArray, binding.descriptor_count.is_none());
            self.require(
                dynamic,
                uses.contains(Use::DynamicIndex) || binding.pushed_offset.is_some(),
            );
            self.require(non_uniform, uses.contains(Use::NonUniformIndex));
        }
        if binding.descriptor_type == DescriptorType::Sampler {
            return;
        }
        self.of_stores(binding, stage);
        self.prefer(NullDescriptor, binding.source.register().is_some() || binding.is_array);
        let Some(image) = binding.image else {
            return self.prefer(RobustBufferAccess2, true);
        };
        let robustness =
            if image.dim == ImageDim::Buffer { RobustBufferAccess2 } else { RobustImageAccess2 };
        self.prefer(robustness, true);
        self.require(ResourceResidency, uses.contains(Use::Feedback));
        self.require(ImageCubeArray, image.dim == ImageDim::Cube && image.arrayed);
        if image.storage {
            // From Vulkan 1.3 on, the bound view's format may allow these where the device doesn't.
            let need =
                if self.options.target >= Target::Vulkan1_3 { Self::prefer } else { Self::require };
            need(self, StorageImageReadWithoutFormat, image.format.is_none() && image.readable);
            need(self, StorageImageWriteWithoutFormat, image.format.is_none() && image.writable);
            self.require(
                StorageImageExtendedFormats,
                image.format.is_some_and(|it| it.is_extended()),
            );
            self.require(
                ImageFloat32Atomics,
                uses.contains(Use::Atomic) && image.sampled_type == ComponentType::Float,
            );
        }
    }

    #[inline]
    fn of_varying(&mut self, varying: &Varying, stage: Stage, is_input: bool) {
        use Feature::*;
        self.require(TransformFeedback, varying.capture.is_some());
        self.require(DualSrcBlend, varying.blend_index > 0);
        self.require(GeometryStreams, varying.stream > 0);
        let Some(built_in) = varying.built_in else { return };
        let is_early = !is_input && stage != Stage::Geometry;
        match built_in {
            BuiltIn::ClipDistance => self.require(ClipDistance, true),
            BuiltIn::CullDistance => self.require(CullDistance, true),
            BuiltIn::VertexIndex | BuiltIn::InstanceIndex => {
                self.require(DrawParameters, self.options.driver != Driver::WebGpu)
            }
            BuiltIn::SampleId => self.require(SampleRateShading, true),
            BuiltIn::FragStencilRef => self.require(StencilExport, true),
            BuiltIn::PointSize => {
                self.require(TessellationAndGeometryPointSize, stage != Stage::Vertex)
            }
            BuiltIn::Layer if is_early => self.require(OutputLayer, true),
            BuiltIn::Layer => self.require_either(GeometryShader, OutputLayer),
            BuiltIn::PrimitiveId => self.require_either(GeometryShader, TessellationShader),
            BuiltIn::ViewportIndex => {
                self.require(MultiViewport, true);
                self.require(OutputViewportIndex, is_early);
            }
            _ => {}
        }
    }
}

fn add_warnings(reflection: &mut Reflection, analyzed: Analyzed) {
    let (usage, options) = (&analyzed.analysis.usage, analyzed.context.options);
    let samples_without_derivatives = usage.differentiates && reflection.stage != Stage::Pixel;
    let lacks_robustness = |binding: &Binding| match (binding.descriptor_type, binding.image) {
        (DescriptorType::Sampler | DescriptorType::StorageBuffer, _) => false,
        (_, Some(image)) if image.dim != ImageDim::Buffer => {
            !options.has_feature(Feature::RobustImageAccess2)
        }
        _ => !options.has_feature(Feature::RobustBufferAccess2),
    };
    let mixes_comparison = |binding: &Binding| {
        matches!(
            binding.descriptor_type,
            DescriptorType::Sampler | DescriptorType::CombinedImageSampler
        ) && binding.uses.contains(Use::Compare)
            && binding.uses.contains(Use::Sample)
    };
    let Reflection { bindings, warnings, .. } = reflection;
    let mut warn = |applies: bool, warning: &str| {
        if applies {
            add_warning(warnings, warning);
        }
    };
    warn(usage.has_debug_instructions, "abort, debug_break, printf and errorf do nothing");
    warn(samples_without_derivatives, "sample outside a pixel shader reads mip level 0");
    warn(
        usage.compares_wrong_channel,
        "gather4_c compares red instead of its channel; give the sampler's comparison function",
    );
    warn(
        usage.compares_other_channels && bindings.iter().any(mixes_comparison),
        "a sampler serves both sample_c, which needs its comparison, and gather4_c, which needs none",
    );
    warn(analyzed.analysis.io.has(OperandKind::CycleCounter), "vCycleCounter reads 0");
    let is_robust = options.has_feature(Feature::RobustBufferAccess2)
        && options.has_feature(Feature::RobustImageAccess2);
    warn(
        !is_robust && bindings.iter().any(lacks_robustness),
        "without robustBufferAccess2 and robustImageAccess2, reads out of bounds need not give 0",
    );
}

#[cold]
pub(super) fn add_warning(warnings: &mut Vec<String>, warning: &str) {
    log::warn!("{warning}");
    warnings.push(warning.to_owned());
}
