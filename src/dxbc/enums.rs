//! The small enumerations of the token format, each with its number and its name in listings.

use crate::interface::{ComponentType, RegisterClass};
use crate::names::named_enum;

named_enum! {
    /// What a component of a typed resource returns.
    ReturnType {
        1 Unorm "unorm",
        2 Snorm "snorm",
        3 Sint "sint",
        4 Uint "uint",
        5 Float "float",
        6 Mixed "mixed",
        7 Double "double",
        8 Continued "<continued>",
        9 Unused "<unused>",
    }
}

impl ReturnType {
    /// Doubles and structures are stored in unsigned formats.
    pub(crate) fn component_type(self) -> ComponentType {
        match self {
            Self::Unorm | Self::Snorm | Self::Float => ComponentType::Float,
            Self::Sint => ComponentType::Int,
            _ => ComponentType::Uint,
        }
    }
}

named_enum! {
    /// The meaning that a declaration gives to an input or output register.
    SystemValue {
        1 Position "position",
        2 ClipDistance "clip_distance",
        3 CullDistance "cull_distance",
        4 RenderTargetArrayIndex "rendertarget_array_index",
        5 ViewportArrayIndex "viewport_array_index",
        6 VertexId "vertex_id",
        7 PrimitiveId "primitive_id",
        8 InstanceId "instance_id",
        9 IsFrontFace "is_front_face",
        10 SampleIndex "sampleIndex",
        11 QuadU0Edge "finalQuadUeq0EdgeTessFactor",
        12 QuadV0Edge "finalQuadVeq0EdgeTessFactor",
        13 QuadU1Edge "finalQuadUeq1EdgeTessFactor",
        14 QuadV1Edge "finalQuadVeq1EdgeTessFactor",
        15 QuadUInside "finalQuadUInsideTessFactor",
        16 QuadVInside "finalQuadVInsideTessFactor",
        17 TriU0Edge "finalTriUeq0EdgeTessFactor",
        18 TriV0Edge "finalTriVeq0EdgeTessFactor",
        19 TriW0Edge "finalTriWeq0EdgeTessFactor",
        20 TriInside "finalTriInsideTessFactor",
        21 LineDetail "finalLineDetailTessFactor",
        22 LineDensity "finalLineDensityTessFactor",
    }
}

named_enum! {
    /// How a pixel shader input is interpolated.
    Interpolation {
        1 Constant "constant",
        2 Linear "linear",
        3 LinearCentroid "linear centroid",
        4 NoPerspective "linear noperspective",
        5 NoPerspectiveCentroid "linear noperspective centroid",
        6 LinearSample "linear sample",
        7 NoPerspectiveSample "linear noperspective sample",
    }
}

impl Interpolation {
    pub(crate) fn is_per_sample(self) -> bool {
        matches!(self, Self::LinearSample | Self::NoPerspectiveSample)
    }
}

named_enum! {
    /// How a sampler is used.
    SamplerMode {
        0 Default "mode_default",
        1 Comparison "mode_comparison",
        2 Mono "mode_mono",
    }
}

named_enum! {
    /// The least precision that an operand needs.
    MinPrecision {
        1 Float16 "min16f",
        2 Float2_8 "min2_8f",
        4 Int16 "min16i",
        5 Uint16 "min16u",
    }
}

named_enum! {
    /// The register file of an operand.
    OperandKind {
        0 Temp "r",
        1 Input "v",
        2 Output "o",
        3 IndexableTemp "x",
        4 Immediate32 "l",
        5 Immediate64 "d",
        6 Sampler "s",
        7 Resource "t",
        8 ConstantBuffer "cb",
        9 ImmediateConstantBuffer "icb",
        10 Label "label",
        11 PrimitiveId "vPrim",
        12 Depth "oDepth",
        13 Null "null",
        14 Rasterizer "rasterizer",
        15 OutputCoverage "oMask",
        16 Stream "m",
        17 FunctionBody "fb",
        18 FunctionTable "ft",
        19 Interface "fp",
        20 FunctionInput "in",
        21 FunctionOutput "out",
        22 OutputControlPointId "vOutputControlPointID",
        23 ForkInstanceId "vForkInstanceID",
        24 JoinInstanceId "vJoinInstanceID",
        25 InputControlPoint "vicp",
        26 OutputControlPoint "vocp",
        27 PatchConstant "vpc",
        28 DomainPoint "vDomain",
        29 This "this",
        30 Uav "u",
        31 SharedMemory "g",
        32 ThreadId "vThreadID",
        33 ThreadGroupId "vThreadGroupID",
        34 ThreadIdInGroup "vThreadIDInGroup",
        35 InputCoverage "vCoverage",
        36 ThreadIndexInGroup "vThreadIDInGroupFlattened",
        37 GsInstanceId "vGSInstanceID",
        38 DepthGreaterEqual "oDepthGE",
        39 DepthLessEqual "oDepthLE",
        40 CycleCounter "vCycleCounter",
        41 StencilRef "oStencilRef",
        42 InnerCoverage "vInnerCoverage",
    }
}

impl OperandKind {
    #[inline]
    pub(crate) fn register_class(self) -> Option<RegisterClass> {
        match self {
            Self::ConstantBuffer => Some(RegisterClass::ConstantBuffer),
            Self::Sampler => Some(RegisterClass::Sampler),
            Self::Resource => Some(RegisterClass::Resource),
            Self::Uav => Some(RegisterClass::Uav),
            _ => None,
        }
    }
}
