//! The small enumerations of the token format, each with its number and its name in listings.

/// Declares an enum with `ALL`, `from_number` and `name`.
macro_rules! token_enum {
    ($(#[$meta:meta])* $name:ident { $($number:literal $variant:ident $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[repr(u8)]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant = $number,)*
        }

        #[allow(dead_code, reason = "not every enumeration is both listed and decoded")]
        impl $name {
            pub(crate) const ALL: &[Self] = &[$(Self::$variant),*];

            #[inline]
            pub(crate) fn from_number(number: u32) -> Option<Self> {
                match number {
                    $($number => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The name in listings and messages.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}
pub(crate) use token_enum;

token_enum! {
    /// A programmable stage of the pipeline.
    Stage {
        0 Pixel "ps",
        1 Vertex "vs",
        2 Geometry "gs",
        3 Hull "hs",
        4 Domain "ds",
        5 Compute "cs",
    }
}

token_enum! {
    /// The type of the 32-bit components of an input, an output or a texel.
    ComponentType {
        1 Uint "uint",
        2 Int "int",
        3 Float "float",
    }
}

token_enum! {
    /// The shape of a `t#` or `u#`.
    Dimension {
        1 Buffer "buffer",
        2 Texture1d "texture1d",
        3 Texture2d "texture2d",
        4 Texture2dMs "texture2dms",
        5 Texture3d "texture3d",
        6 TextureCube "texturecube",
        7 Texture1dArray "texture1darray",
        8 Texture2dArray "texture2darray",
        9 Texture2dMsArray "texture2dmsarray",
        10 TextureCubeArray "texturecubearray",
        11 RawBuffer "raw_buffer",
        12 StructuredBuffer "structured_buffer",
    }
}

impl Dimension {
    /// The number of coordinates, without the array layer.
    pub(crate) fn axes(self) -> u8 {
        use Dimension::*;
        match self {
            Buffer | RawBuffer | Texture1d | Texture1dArray => 1,
            StructuredBuffer | Texture2d | Texture2dArray | Texture2dMs | Texture2dMsArray => 2,
            Texture3d | TextureCube | TextureCubeArray => 3,
        }
    }

    pub(crate) fn is_array(self) -> bool {
        use Dimension::*;
        matches!(self, Texture1dArray | Texture2dArray | Texture2dMsArray | TextureCubeArray)
    }

    pub(crate) fn is_cube(self) -> bool {
        matches!(self, Self::TextureCube | Self::TextureCubeArray)
    }

    pub(crate) fn is_multisampled(self) -> bool {
        matches!(self, Self::Texture2dMs | Self::Texture2dMsArray)
    }

    /// Whether it is addressed in bytes, with no format.
    pub(crate) fn is_untyped(self) -> bool {
        matches!(self, Self::RawBuffer | Self::StructuredBuffer)
    }
}

token_enum! {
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

token_enum! {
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

token_enum! {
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

token_enum! {
    /// How a sampler is used.
    SamplerMode {
        0 Default "mode_default",
        1 Comparison "mode_comparison",
        2 Mono "mode_mono",
    }
}

token_enum! {
    /// What a geometry shader takes in. Numbers 8 to 39 are patches of 1 to 32 control points.
    Primitive {
        1 Point "point",
        2 Line "line",
        3 Triangle "triangle",
        6 LineAdjacency "lineadj",
        7 TriangleAdjacency "triangleadj",
    }
}

impl Primitive {
    pub(crate) fn vertices(self) -> u32 {
        match self {
            Self::Point => 1,
            Self::Line => 2,
            Self::Triangle => 3,
            Self::LineAdjacency => 4,
            Self::TriangleAdjacency => 6,
        }
    }
}

token_enum! {
    /// What a geometry shader puts out.
    Topology {
        1 PointList "pointlist",
        2 LineList "linelist",
        3 LineStrip "linestrip",
        4 TriangleList "trianglelist",
        5 TriangleStrip "trianglestrip",
        10 LineListAdjacency "linelistadj",
        11 LineStripAdjacency "linestripadj",
        12 TriangleListAdjacency "trianglelistadj",
        13 TriangleStripAdjacency "trianglestripadj",
    }
}

token_enum! {
    /// The shape that the tessellator divides.
    TessDomain {
        1 Isoline "domain_isoline",
        2 Triangle "domain_tri",
        3 Quad "domain_quad",
    }
}

token_enum! {
    /// How the tessellator spaces its points.
    TessPartitioning {
        1 Integer "partitioning_integer",
        2 Pow2 "partitioning_pow2",
        3 FractionalOdd "partitioning_fractional_odd",
        4 FractionalEven "partitioning_fractional_even",
    }
}

token_enum! {
    /// What the tessellator puts out.
    TessPrimitive {
        1 Point "output_point",
        2 Line "output_line",
        3 TriangleCw "output_triangle_cw",
        4 TriangleCcw "output_triangle_ccw",
    }
}

token_enum! {
    /// The least precision that an operand needs.
    MinPrecision {
        1 Float16 "min16f",
        2 Float2_8 "min2_8f",
        4 Int16 "min16i",
        5 Uint16 "min16u",
    }
}

token_enum! {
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
