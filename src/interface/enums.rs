//! Direct3D's small enumerations that hosts see, each with its number in the bytecode.

use crate::names::named_enum;

named_enum! {
    /// A programmable stage of the pipeline.
    Stage "stage" as Display {
        0 Pixel "ps",
        1 Vertex "vs",
        2 Geometry "gs",
        3 Hull "hs",
        4 Domain "ds",
        5 Compute "cs",
    }
}

impl Stage {
    /// The `VkShaderStageFlags` of all six.
    pub(crate) const ALL_FLAGS: u32 = 0x3f;

    /// Its `VkShaderStageFlagBits`.
    pub(crate) fn vulkan_flag(self) -> u32 {
        match self {
            Self::Vertex => 0x1,
            Self::Hull => 0x2,
            Self::Domain => 0x4,
            Self::Geometry => 0x8,
            Self::Pixel => 0x10,
            Self::Compute => 0x20,
        }
    }
}

named_enum! {
    /// The type of the 32-bit components of an input, an output or a texel.
    ComponentType "component type" as Display {
        1 Uint "uint",
        2 Int "int",
        3 Float "float",
    }
}

named_enum! {
    /// The shape of a `t#` or `u#`.
    Dimension "dimension" {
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

named_enum! {
    /// What a geometry shader takes in. Numbers 8 to 39 are patches of 1 to 32 control points.
    Primitive "primitive" {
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

named_enum! {
    /// What a geometry shader puts out.
    Topology "topology" {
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

named_enum! {
    /// The shape that the tessellator divides.
    TessDomain "domain" less "domain_" {
        1 Isoline "domain_isoline",
        2 Triangle "domain_tri",
        3 Quad "domain_quad",
    }
}

named_enum! {
    /// How the tessellator spaces its points.
    TessPartitioning "partitioning" less "partitioning_" as Display {
        1 Integer "partitioning_integer",
        2 Pow2 "partitioning_pow2",
        3 FractionalOdd "partitioning_fractional_odd",
        4 FractionalEven "partitioning_fractional_even",
    }
}

named_enum! {
    /// What the tessellator puts out.
    TessPrimitive "tessellator output" less "output_" as Display {
        1 Point "output_point",
        2 Line "output_line",
        3 TriangleCw "output_triangle_cw",
        4 TriangleCcw "output_triangle_ccw",
    }
}
