//! The stages, built-ins and bindings that WebGPU has.

use crate::dxbc::{Group, Interpolation, OperandKind, global_flags, uav_flags};
use crate::error::{Result, bail};
use crate::interface::{
    Binding, BuiltIn, ComponentType, DescriptorType, Feature, ImageDim, ImageFormat, Reflection,
    Stage, Use, Varying,
};
use crate::reflect::needs::add_warning;
use crate::reflect::{Analyzed, interpolation_of};

/// The least `maxBindingsPerBindGroup`, which few adapters pass.
const BINDINGS_PER_GROUP: u32 = 1000;

pub(super) fn adapt(reflection: &mut Reflection, analyzed: Analyzed) -> Result<()> {
    match reflection.stage {
        Stage::Geometry => bail!(MissingFeature, "WebGPU lacks geometry shaders"),
        Stage::Hull | Stage::Domain => bail!(MissingFeature, "WebGPU lacks tessellation"),
        Stage::Vertex => check_vertex_shader(reflection, analyzed)?,
        Stage::Pixel => check_pixel_shader(reflection, analyzed)?,
        Stage::Compute => {}
    }
    if reflection.push_constant_block().is_some() {
        bail!(
            MissingFeature,
            "WebGPU lacks push constants; pushed_buffer puts them in a uniform buffer"
        );
    }
    let Reflection { bindings, warnings, .. } = reflection;
    for binding in bindings.iter_mut() {
        adapt_binding(binding, warnings)?;
    }
    if let Some(far) = bindings.iter().find(|it| it.binding >= BINDINGS_PER_GROUP) {
        let Binding { source, binding, .. } = far;
        let warning = format!(
            "{source} is at binding {binding}, past WebGPU's usual {BINDINGS_PER_GROUP}; \
             shifts or binding rules can choose a lower one"
        );
        add_warning(warnings, &warning);
    }
    let mut views = analyzed.analysis.ranges.all.iter().filter(|it| !it.uses.is_empty());
    if views.any(|it| it.view().is_some_and(|it| it.flags & uav_flags::GLOBALLY_COHERENT != 0)) {
        add_warning(warnings, "in WebGPU, a UAV is coherent only within a thread group");
    }
    Ok(())
}

fn check_vertex_shader(reflection: &mut Reflection, analyzed: Analyzed) -> Result<()> {
    let has = |built_in| reflection.varyings.iter().any(|it| it.built_in == Some(built_in));
    if !has(BuiltIn::Position) {
        bail!(MissingFeature, "WebGPU lacks vertex shaders without SV_Position");
    }
    if has(BuiltIn::PointSize) {
        bail!(MissingFeature, "WebGPU lacks a point size; its points are one pixel wide");
    }
    if has(BuiltIn::VertexIndex) || has(BuiltIn::InstanceIndex) {
        let warning =
            "in WebGPU, SV_VertexID and SV_InstanceID include the draw's first vertex and instance";
        add_warning(&mut reflection.warnings, warning);
    }
    // Its outputs repeat the pixel shader's modes.
    let modes = analyzed.context.options.next_stage_interpolation.iter();
    if modes.filter_map(|it| Interpolation::from_number(it.1)).any(Interpolation::is_per_sample) {
        reflection.features.insert(Feature::SampleRateShading);
    }
    Ok(())
}

fn check_pixel_shader(reflection: &mut Reflection, analyzed: Analyzed) -> Result<()> {
    let analysis = analyzed.analysis;
    for input in reflection.inputs() {
        let what = match input.built_in {
            Some(BuiltIn::ClipDistance) => "SV_ClipDistance",
            Some(BuiltIn::Layer) => "SV_RenderTargetArrayIndex",
            Some(BuiltIn::PointCoord) => "a point's coordinates",
            _ => continue,
        };
        bail!(MissingFeature, "WebGPU lacks {what} as a pixel shader's input");
    }
    // SPIR-V's is an array, and naga takes only a scalar.
    if analysis.io.has(OperandKind::InputCoverage) || analysis.io.has(OperandKind::OutputCoverage) {
        bail!(Unsupported, "naga can't read SV_Coverage from SPIR-V");
    }
    // Nothing else can tell when the tests run.
    let shows_order = analysis.usage.writes_uavs
        || analysis.usage.has(Group::Discard)
        || analyzed.context.options.pixel_state.iter().any(|it| it.alpha_test.is_some())
        || reflection.output_of(BuiltIn::FragDepth).is_some();
    if analysis.global_flags & global_flags::EARLY_DEPTH_STENCIL != 0 && shows_order {
        bail!(MissingFeature, "WebGPU lacks forced early depth and stencil tests");
    }
    let has_source = |index| {
        reflection.outputs().iter().any(|it| it.location.is_some() && it.blend_index == index)
    };
    if has_source(1) && !has_source(0) {
        bail!(MissingFeature, "WebGPU lacks a second blend source without the first");
    }
    let loses_place = |input: &Varying| {
        let mode = interpolation_of(input, analysis, analyzed.context.options);
        input.location.is_some()
            && matches!(mode, Interpolation::LinearCentroid | Interpolation::LinearSample)
    };
    if reflection.inputs().iter().any(loses_place) {
        let warning = "naga drops centroid and sample from inputs with perspective";
        add_warning(&mut reflection.warnings, warning);
    }
    if reflection.runs_per_sample {
        let warning = "in WebGPU, a shader that runs for each sample may get all inputs there";
        add_warning(&mut reflection.warnings, warning);
    }
    Ok(())
}

fn adapt_binding(binding: &mut Binding, warnings: &mut Vec<String>) -> Result<()> {
    let (source, uses) = (binding.source, binding.uses);
    let lacking = match (binding.descriptor_type, binding.image) {
        _ if binding.is_array => Some("arrays of descriptors"),
        (DescriptorType::CombinedImageSampler, _) => Some("combined samplers"),
        (DescriptorType::Sampler, _) if uses.contains(Use::Compare) => {
            uses.contains(Use::Sample).then_some("samplers that compare only at times")
        }
        (_, None) => None,
        (_, Some(image)) if image.dim == ImageDim::Buffer => Some("texel buffers"),
        (_, Some(image)) if image.multisampled && image.arrayed => {
            Some("multisampled texture arrays")
        }
        _ => uses.contains(Use::Atomic).then_some("atomics on textures"),
    };
    if let Some(what) = lacking {
        bail!(MissingFeature, "WebGPU lacks {what}, which {source} needs");
    }
    let Some(image) = &mut binding.image else { return Ok(()) };
    // WebGPU's 1D textures have neither mips nor layers.
    if image.dim == ImageDim::D1 {
        image.dim = ImageDim::D2;
    }
    image.depth = uses.contains(Use::Compare) && image.dim != ImageDim::D3;
    if image.storage && image.format.is_none() {
        let format = *image.format.insert(match image.sampled_type {
            ComponentType::Float => ImageFormat::Rgba32f,
            ComponentType::Int => ImageFormat::Rgba32i,
            ComponentType::Uint => ImageFormat::Rgba32ui,
        });
        let warning =
            format!("WebGPU needs the format of {source}; it is {format} until the host names one");
        add_warning(warnings, &warning);
    }
    Ok(())
}
