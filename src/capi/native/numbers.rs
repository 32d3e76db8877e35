//! The enumerations of `dxspv.h`, under their names in C. Callers store these numbers, so none may
//! change. What comes from a caller is a plain word, since it may be anything.

#![allow(non_camel_case_types, clippy::upper_case_acronyms)]
#![allow(
    dead_code,
    reason = "the header names every number, and some are converted without a name"
)]

use crate::{
    Comparison, ComponentType, Dimension, ErrorKind, FogMode, FogSource, RegisterClass,
    RootSignatureVersion, Use,
};

/// An unbounded count, or a value that doesn't apply.
pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Status {
    DXSPV_OK = 0,
    DXSPV_INVALID_ARGUMENT = 1,
    /// A fault of dxspv. Later calls still work.
    DXSPV_INTERNAL_ERROR = 2,
    /// Also DXIL, Direct3D 9 bytecode and HLSL.
    DXSPV_NOT_DXBC = 3,
    DXSPV_CHECKSUM = 4,
    /// The message has the byte, or the line and column.
    DXSPV_MALFORMED = 5,
    /// Also a container without an entry point.
    DXSPV_UNSUPPORTED = 6,
    DXSPV_MISSING_FEATURE = 7,
    DXSPV_LIMIT_EXCEEDED = 8,
    /// Also a register that has no binding.
    DXSPV_INVALID_OPTIONS = 9,
    /// A pack can't be read.
    DXSPV_IO = 10,
}

impl From<ErrorKind> for Status {
    fn from(kind: ErrorKind) -> Self {
        use ErrorKind::*;
        match kind {
            NotDxbc | Dxil | LegacyBytecode | HlslSource => Self::DXSPV_NOT_DXBC,
            Checksum => Self::DXSPV_CHECKSUM,
            Malformed | Syntax => Self::DXSPV_MALFORMED,
            NoEntryPoint | Unsupported => Self::DXSPV_UNSUPPORTED,
            MissingFeature => Self::DXSPV_MISSING_FEATURE,
            LimitExceeded => Self::DXSPV_LIMIT_EXCEEDED,
            InvalidOptions => Self::DXSPV_INVALID_OPTIONS,
            Io => Self::DXSPV_IO,
        }
    }
}

#[repr(u32)]
pub enum SourceKind {
    DXSPV_SOURCE_REGISTER = 0,
    /// The counter of the UAV in `source`.
    DXSPV_SOURCE_COUNTER = 1,
    /// The texture in `source`, with `sampler`.
    DXSPV_SOURCE_COMBINED = 2,
    DXSPV_SOURCE_CLASS_INSTANCES = 3,
    DXSPV_SOURCE_IMMEDIATE_CONSTANTS = 4,
    /// All slots of the class in `source`, for class instances to index.
    DXSPV_SOURCE_TABLE = 5,
    DXSPV_SOURCE_DESCRIPTOR_OFFSET = 6,
    DXSPV_SOURCE_RASTERIZER_SAMPLES = 7,
    /// The buffer or the push constant that a `dxspv_host_value` names.
    DXSPV_SOURCE_HOST_VALUES = 8,
    DXSPV_SOURCE_ADDRESS_TABLE = 9,
    DXSPV_SOURCE_OFFSET_TABLE = 10,
    /// The uniform buffer that stands for the push constants.
    DXSPV_SOURCE_PUSHED_VALUES = 11,
    /// The device address of the buffer in `source`.
    DXSPV_SOURCE_ADDRESS = 12,
    /// The device address of the counter of the UAV in `source`.
    DXSPV_SOURCE_COUNTER_ADDRESS = 13,
    DXSPV_SOURCE_HEAP_SIZE = 14,
}

#[repr(u32)]
pub enum RegisterClassNumber {
    DXSPV_CLASS_B = 0,
    DXSPV_CLASS_S = 1,
    DXSPV_CLASS_T = 2,
    DXSPV_CLASS_U = 3,
}

#[repr(u32)]
pub enum ComponentTypeNumber {
    DXSPV_TYPE_UINT = 1,
    DXSPV_TYPE_INT = 2,
    DXSPV_TYPE_FLOAT = 3,
}

#[repr(u32)]
pub enum VersionNumber {
    DXSPV_ROOT_SIGNATURE_1_0 = 1,
    DXSPV_ROOT_SIGNATURE_1_1 = 2,
    DXSPV_ROOT_SIGNATURE_1_2 = 3,
}

/// The options that are on or off. All start off.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Flag {
    DXSPV_FLAG_IGNORE_CHECKSUM = 0,
    DXSPV_FLAG_DEBUG_NAMES = 1,
    DXSPV_FLAG_COMBINED_SAMPLERS = 2,
    /// These three take R32_UINT texel buffers instead of storage buffers.
    DXSPV_FLAG_TEXEL_RAW_RESOURCES = 3,
    DXSPV_FLAG_TEXEL_RAW_UAVS = 4,
    DXSPV_FLAG_TEXEL_COUNTERS = 5,
    DXSPV_FLAG_DUAL_SOURCE_BLENDING = 6,
    /// Writes a point size of 1.
    DXSPV_FLAG_POINT_SIZE = 7,
    DXSPV_FLAG_FLIP_Y = 8,
    DXSPV_FLAG_POINT_SPRITES = 9,
    DXSPV_FLAG_LINK_BY_SEMANTIC = 10,
    DXSPV_FLAG_FORCED_SAMPLE_SHADING = 11,
}

#[repr(u32)]
pub enum LayoutKind {
    /// Set = space, and binding = 48 * register + 8 * stage + kind.
    DXSPV_LAYOUT_PER_STAGE = 0,
    /// Set = space, and binding = register + the shift of its class.
    DXSPV_LAYOUT_SHIFTED = 1,
    DXSPV_LAYOUT_RULES_ONLY = 2,
}

#[repr(u32)]
pub enum ViewKindNumber {
    DXSPV_VIEW_ANY = 0,
    DXSPV_VIEW_BUFFER = 1,
    DXSPV_VIEW_IMAGE = 2,
    DXSPV_VIEW_TEXEL_BUFFER = 3,
    DXSPV_VIEW_STORAGE_BUFFER = 4,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum HostValueKind {
    DXSPV_VALUE_CONSTANT = 0,
    DXSPV_VALUE_SPECIALIZATION = 1,
    DXSPV_VALUE_PUSH_CONSTANT = 2,
    DXSPV_VALUE_BUFFER = 3,
}

/// The numbers are Direct3D's.
#[repr(u32)]
pub enum ComparisonNumber {
    DXSPV_COMPARISON_NEVER = 1,
    DXSPV_COMPARISON_LESS = 2,
    DXSPV_COMPARISON_EQUAL = 3,
    DXSPV_COMPARISON_LESS_EQUAL = 4,
    DXSPV_COMPARISON_GREATER = 5,
    DXSPV_COMPARISON_NOT_EQUAL = 6,
    DXSPV_COMPARISON_GREATER_EQUAL = 7,
    DXSPV_COMPARISON_ALWAYS = 8,
}

#[repr(u32)]
pub enum FogModeNumber {
    DXSPV_FOG_EXP = 1,
    DXSPV_FOG_EXP2 = 2,
    DXSPV_FOG_LINEAR = 3,
}

#[repr(u32)]
pub enum FogSourceNumber {
    DXSPV_FOG_FROM_OUTPUT = 0,
    DXSPV_FOG_FROM_SPECULAR_ALPHA = 1,
    DXSPV_FOG_FROM_POSITION_Z = 2,
    DXSPV_FOG_FROM_POSITION_W = 3,
}

/// What a t# or u# is declared as.
#[repr(u32)]
pub enum DimensionNumber {
    DXSPV_DIMENSION_BUFFER = 1,
    DXSPV_DIMENSION_TEXTURE_1D = 2,
    DXSPV_DIMENSION_TEXTURE_2D = 3,
    DXSPV_DIMENSION_TEXTURE_2D_MS = 4,
    DXSPV_DIMENSION_TEXTURE_3D = 5,
    DXSPV_DIMENSION_TEXTURE_CUBE = 6,
    DXSPV_DIMENSION_TEXTURE_1D_ARRAY = 7,
    DXSPV_DIMENSION_TEXTURE_2D_ARRAY = 8,
    DXSPV_DIMENSION_TEXTURE_2D_MS_ARRAY = 9,
    DXSPV_DIMENSION_TEXTURE_CUBE_ARRAY = 10,
    DXSPV_DIMENSION_RAW_BUFFER = 11,
    DXSPV_DIMENSION_STRUCTURED_BUFFER = 12,
}

/// The ways in which a shader uses a binding.
#[repr(u32)]
pub enum UseBit {
    DXSPV_USE_READ = 0x1,
    DXSPV_USE_WRITE = 0x2,
    DXSPV_USE_ATOMIC = 0x4,
    DXSPV_USE_SAMPLE = 0x8,
    DXSPV_USE_COMPARE = 0x10,
    DXSPV_USE_QUERY = 0x20,
    DXSPV_USE_COUNTER = 0x40,
    DXSPV_USE_FEEDBACK = 0x80,
    DXSPV_USE_DYNAMIC_INDEX = 0x100,
    DXSPV_USE_NON_UNIFORM_INDEX = 0x200,
    DXSPV_USE_PRECISE = 0x400,
}

// These are converted by their numbers.
const _: () = {
    use {ComponentTypeNumber::*, RegisterClassNumber::*, VersionNumber::*};
    assert!(DXSPV_CLASS_B as u32 == RegisterClass::ConstantBuffer as u32);
    assert!(DXSPV_CLASS_S as u32 == RegisterClass::Sampler as u32);
    assert!(DXSPV_CLASS_T as u32 == RegisterClass::Resource as u32);
    assert!(DXSPV_CLASS_U as u32 == RegisterClass::Uav as u32);
    assert!(DXSPV_TYPE_UINT as u32 == ComponentType::Uint as u32);
    assert!(DXSPV_TYPE_INT as u32 == ComponentType::Int as u32);
    assert!(DXSPV_TYPE_FLOAT as u32 == ComponentType::Float as u32);
    assert!(DXSPV_ROOT_SIGNATURE_1_0 as u32 == RootSignatureVersion::V1_0 as u32);
    assert!(DXSPV_ROOT_SIGNATURE_1_1 as u32 == RootSignatureVersion::V1_1 as u32);
    assert!(DXSPV_ROOT_SIGNATURE_1_2 as u32 == RootSignatureVersion::V1_2 as u32);
    assert!(ComparisonNumber::DXSPV_COMPARISON_ALWAYS as u32 == Comparison::Always as u32);
    assert!(FogModeNumber::DXSPV_FOG_LINEAR as u32 == FogMode::Linear as u32);
    assert!(FogSourceNumber::DXSPV_FOG_FROM_POSITION_W as u32 == FogSource::PositionW as u32);
    assert!(DimensionNumber::DXSPV_DIMENSION_RAW_BUFFER as u32 == Dimension::RawBuffer as u32);
    assert!(UseBit::DXSPV_USE_PRECISE as u32 == 1 << Use::Precise as u32);
};
