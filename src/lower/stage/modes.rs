//! The entry point's execution model and modes.

use spirv::{Capability, ExecutionMode as Mode, ExecutionModel, FPFastMathMode};

use crate::dxbc::{Group, OperandKind, global_flags};
use crate::error::invariant;
use crate::interface::{
    Feature, Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive, Topology,
};
use crate::reflect::Plan;
use crate::spv::{Builder, FunctionId, Scalar, Type};

pub fn declare(module: &mut Builder, plan: &Plan, entry: FunctionId) -> ExecutionModel {
    let info = &plan.reflection.info;
    float_modes(module, plan, entry);
    if plan.uses(Feature::TransformFeedback) {
        module.require(Capability::TransformFeedback);
        module.execution_mode(entry, Mode::Xfb, &[]);
    }
    match plan.stage {
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::Pixel => {
            pixel_modes(module, plan, entry);
            ExecutionModel::Fragment
        }
        Stage::Compute => {
            module.execution_mode(entry, Mode::LocalSize, &invariant!(info.thread_group_size));
            ExecutionModel::GLCompute
        }
        Stage::Geometry => {
            geometry_modes(module, plan, entry);
            ExecutionModel::Geometry
        }
        Stage::Hull => {
            let points = invariant!(info.output_control_points).max(1);
            module.execution_mode(entry, Mode::OutputVertices, &[points]);
            tessellator_modes(module, plan, entry);
            ExecutionModel::TessellationControl
        }
        Stage::Domain => {
            tessellator_modes(module, plan, entry);
            ExecutionModel::TessellationEvaluation
        }
    }
}

/// NaN, infinity and signed zero always count. 32-bit arithmetic flushes denormals (3.1.3).
fn float_modes(module: &mut Builder, plan: &Plan, entry: FunctionId) {
    let has_defaults = plan.uses(Feature::FloatControls2);
    if has_defaults {
        // It is the flag of an `add` that lets it fuse with the `mul` before it. So that none
        // fuses with a precise one (22.19.2), a shader that has any goes without the flag.
        let flags = match plan.analysis.usage.precise_components {
            _ if plan.is_wholly_precise() => FPFastMathMode::NONE,
            // Mesa takes an instruction as exact unless it has all four.
            0 => {
                FPFastMathMode::ALLOW_CONTRACT
                    | FPFastMathMode::ALLOW_RECIP
                    | FPFastMathMode::ALLOW_REASSOC
                    | FPFastMathMode::ALLOW_TRANSFORM
            }
            _ => FPFastMathMode::ALLOW_RECIP,
        };
        module.fast_math_default(entry, Type::FLOAT, flags.bits());
        if plan.uses(Feature::Float16) {
            module.fast_math_default(entry, Scalar::Half.times(1), flags.bits());
        }
        if plan.analysis.usage.has(Group::Double) {
            module.fast_math_default(entry, Scalar::Double.times(1), 0);
        }
    }
    // The fast-math defaults replace the older mode, and may not stand beside it.
    let modes = [
        (Feature::SignedZeroInfNanPreserveFloat16, Mode::SignedZeroInfNanPreserve, 16),
        (Feature::SignedZeroInfNanPreserveFloat32, Mode::SignedZeroInfNanPreserve, 32),
        (Feature::SignedZeroInfNanPreserveFloat64, Mode::SignedZeroInfNanPreserve, 64),
        (Feature::DenormFlushToZeroFloat32, Mode::DenormFlushToZero, 32),
        (Feature::DenormPreserveFloat64, Mode::DenormPreserve, 64),
        (Feature::DenormPreserveFloat16, Mode::DenormPreserve, 16),
        (Feature::RoundingModeRtzFloat16, Mode::RoundingModeRTZ, 16),
    ];
    for &(feature, mode, width) in
        modes[if has_defaults { 3 } else { 0 }..].iter().filter(|it| plan.uses(it.0))
    {
        module.require_feature(feature);
        module.execution_mode(entry, mode, &[width]);
    }
}

fn pixel_modes(module: &mut Builder, plan: &Plan, entry: FunctionId) {
    let has = |kind| plan.analysis.io.has(kind);
    let [any, greater, less] =
        [OperandKind::Depth, OperandKind::DepthGreaterEqual, OperandKind::DepthLessEqual].map(has);
    let tests_early = plan.analysis.global_flags & global_flags::EARLY_DEPTH_STENCIL != 0;
    let replaces_stencil = has(OperandKind::StencilRef);
    let mut add = |mode, applies: bool| {
        if applies {
            module.execution_mode(entry, mode, &[]);
        }
    };
    add(Mode::OriginUpperLeft, true);
    add(Mode::EarlyFragmentTests, tests_early);
    add(Mode::DepthReplacing, any || greater || less);
    add(Mode::DepthGreater, greater && !any && !less);
    add(Mode::DepthLess, less && !any && !greater);
    add(Mode::StencilRefReplacingEXT, replaces_stencil);
    add(Mode::PixelInterlockOrderedEXT, plan.uses(Feature::PixelInterlock));
    add(Mode::SampleInterlockOrderedEXT, plan.uses(Feature::SampleInterlock));
    let interlocks = [Feature::PixelInterlock, Feature::SampleInterlock].into_iter();
    interlocks.filter(|&it| plan.uses(it)).for_each(|it| module.require_feature(it));
}

fn geometry_modes(module: &mut Builder, plan: &Plan, entry: FunctionId) {
    let info = &plan.reflection.info;
    module.require(Capability::Geometry);
    if plan.uses(Feature::GeometryStreams) {
        module.require(Capability::GeometryStreams);
    }
    let input = match info.input_primitive {
        Some(Primitive::Point) | None => Mode::InputPoints,
        Some(Primitive::Line) => Mode::InputLines,
        Some(Primitive::Triangle) => Mode::Triangles,
        Some(Primitive::LineAdjacency) => Mode::InputLinesAdjacency,
        Some(Primitive::TriangleAdjacency) => Mode::InputTrianglesAdjacency,
    };
    let output = match info.output_topology {
        Some(Topology::LineList | Topology::LineStrip) => Mode::OutputLineStrip,
        Some(Topology::TriangleList | Topology::TriangleStrip) => Mode::OutputTriangleStrip,
        _ => Mode::OutputPoints,
    };
    module.execution_mode(entry, input, &[]);
    module.execution_mode(entry, output, &[]);
    let vertices = invariant!(info.max_output_vertices).max(1);
    module.execution_mode(entry, Mode::OutputVertices, &[vertices]);
    module.execution_mode(entry, Mode::Invocations, &[info.gs_instances.unwrap_or(0).max(1)]);
}

/// The winding is for Vulkan's default domain origin, the upper left.
fn tessellator_modes(module: &mut Builder, plan: &Plan, entry: FunctionId) {
    let (partitioning, primitive) = plan.tessellator();
    module.require(Capability::Tessellation);
    let domain = plan.reflection.info.tess_domain.map(|domain| match domain {
        TessDomain::Isoline => Mode::Isolines,
        TessDomain::Triangle => Mode::Triangles,
        TessDomain::Quad => Mode::Quads,
    });
    let spacing = partitioning.map(|partitioning| match partitioning {
        TessPartitioning::Integer | TessPartitioning::Pow2 => Mode::SpacingEqual,
        TessPartitioning::FractionalOdd => Mode::SpacingFractionalOdd,
        TessPartitioning::FractionalEven => Mode::SpacingFractionalEven,
    });
    let winding = primitive.map(|primitive| match primitive {
        TessPrimitive::TriangleCw => Mode::VertexOrderCw,
        _ => Mode::VertexOrderCcw,
    });
    let points = (primitive == Some(TessPrimitive::Point)).then_some(Mode::PointMode);
    for mode in [domain, spacing, winding, points].into_iter().flatten() {
        module.execution_mode(entry, mode, &[]);
    }
}
