//! The entry point's execution model and modes.

use spirv::{Capability, ExecutionMode as Mode, ExecutionModel, FPFastMathMode};

use crate::dxbc::{
    Group, OperandKind, Primitive, Stage, TessDomain, TessPartitioning, TessPrimitive, Topology,
    global_flags,
};
use crate::lower::{Lowering, is_wholly_precise};
use crate::options::Feature;
use crate::spv::{Id, Scalar, Type};

impl Lowering<'_> {
    pub(super) fn declare_modes(&mut self, entry: Id) -> ExecutionModel {
        let info = &self.reflection.info;
        self.float_modes(entry);
        if self.reflection.features.contains(Feature::TransformFeedback) {
            self.spv.require(Capability::TransformFeedback);
            self.spv.execution_mode(entry, Mode::Xfb, &[]);
        }
        match self.stage {
            Stage::Vertex => ExecutionModel::Vertex,
            Stage::Pixel => {
                self.pixel_modes(entry);
                ExecutionModel::Fragment
            }
            Stage::Compute => {
                self.spv.execution_mode(
                    entry,
                    Mode::LocalSize,
                    &info.thread_group_size.unwrap_or([1; 3]),
                );
                ExecutionModel::GLCompute
            }
            Stage::Geometry => {
                self.geometry_modes(entry);
                ExecutionModel::Geometry
            }
            Stage::Hull => {
                let points = info.output_control_points.unwrap_or(0).max(1);
                self.spv.execution_mode(entry, Mode::OutputVertices, &[points]);
                self.tessellator_modes(entry, info.tess_partitioning, info.tess_primitive);
                ExecutionModel::TessellationControl
            }
            Stage::Domain => {
                let (partitioning, primitive) = self.options.tessellator.unzip();
                self.tessellator_modes(entry, partitioning, primitive);
                ExecutionModel::TessellationEvaluation
            }
        }
    }

    /// NaN, infinity and signed zero always count. 32-bit arithmetic flushes denormals (3.1.3).
    fn float_modes(&mut self, entry: Id) {
        let features = self.reflection.features;
        let has_defaults = features.contains(Feature::FloatControls2);
        if has_defaults {
            // It is the flag of an `add` that lets it fuse with the `mul` before it. So that none
            // fuses with a precise one (22.19.2), a shader that has any goes without the flag.
            let flags = match self.analysis.usage.precise_components {
                _ if is_wholly_precise(self.stage, self.analysis) => FPFastMathMode::NONE,
                0 => FPFastMathMode::ALLOW_CONTRACT | FPFastMathMode::ALLOW_RECIP,
                _ => FPFastMathMode::ALLOW_RECIP,
            };
            self.spv.fast_math_default(entry, Type::FLOAT, flags.bits());
            if self.analysis.usage.has(Group::Double) {
                self.spv.fast_math_default(entry, Scalar::Double.times(1), 0);
            }
        }
        let preserve = (Capability::SignedZeroInfNanPreserve, Mode::SignedZeroInfNanPreserve);
        let modes = [
            (Feature::SignedZeroInfNanPreserveFloat32, preserve, 32),
            (Feature::SignedZeroInfNanPreserveFloat64, preserve, 64),
            (
                Feature::DenormFlushToZeroFloat32,
                (Capability::DenormFlushToZero, Mode::DenormFlushToZero),
                32,
            ),
            (
                Feature::DenormPreserveFloat64,
                (Capability::DenormPreserve, Mode::DenormPreserve),
                64,
            ),
        ];
        for (feature, (capability, mode), width) in modes {
            // The fast-math defaults replace the older mode, and may not stand beside it.
            if features.contains(feature) && !(has_defaults && mode == preserve.1) {
                self.spv.require(capability);
                self.spv.execution_mode(entry, mode, &[width]);
            }
        }
    }

    fn pixel_modes(&mut self, entry: Id) {
        let has = |kind| self.analysis.ports.has(kind);
        let [any, greater, less] =
            [OperandKind::Depth, OperandKind::DepthGreaterEqual, OperandKind::DepthLessEqual]
                .map(has);
        let features = self.reflection.features;
        let tests_early = self.analysis.global_flags & global_flags::EARLY_DEPTH_STENCIL != 0;
        let replaces_stencil = has(OperandKind::StencilRef);
        let mut add = |mode, applies: bool| {
            if applies {
                self.spv.execution_mode(entry, mode, &[]);
            }
        };
        add(Mode::OriginUpperLeft, true);
        add(Mode::EarlyFragmentTests, tests_early);
        add(Mode::DepthReplacing, any || greater || less);
        add(Mode::DepthGreater, greater && !any && !less);
        add(Mode::DepthLess, less && !any && !greater);
        add(Mode::StencilRefReplacingEXT, replaces_stencil);
        add(Mode::PixelInterlockOrderedEXT, features.contains(Feature::PixelInterlock));
        add(Mode::SampleInterlockOrderedEXT, features.contains(Feature::SampleInterlock));
        if features.contains(Feature::PixelInterlock) {
            self.spv.require(Capability::FragmentShaderPixelInterlockEXT);
        }
        if features.contains(Feature::SampleInterlock) {
            self.spv.require(Capability::FragmentShaderSampleInterlockEXT);
        }
    }

    #[inline(never)]
    fn geometry_modes(&mut self, entry: Id) {
        let info = &self.reflection.info;
        self.spv.require(Capability::Geometry);
        if self.reflection.features.contains(Feature::GeometryStreams) {
            self.spv.require(Capability::GeometryStreams);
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
        self.spv.execution_mode(entry, input, &[]);
        self.spv.execution_mode(entry, output, &[]);
        self.spv.execution_mode(
            entry,
            Mode::OutputVertices,
            &[info.max_output_vertices.unwrap_or(0).max(1)],
        );
        self.spv.execution_mode(entry, Mode::Invocations, &[info.gs_instances.unwrap_or(0).max(1)]);
    }

    /// The winding is for Vulkan's default domain origin, the upper left.
    #[inline(never)]
    fn tessellator_modes(
        &mut self,
        entry: Id,
        partitioning: Option<TessPartitioning>,
        primitive: Option<TessPrimitive>,
    ) {
        self.spv.require(Capability::Tessellation);
        let domain = self.reflection.info.tess_domain.map(|domain| match domain {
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
            self.spv.execution_mode(entry, mode, &[]);
        }
    }
}
