//! The enumerations of `dxspv.h`, under their names in C. Callers store these numbers, so none may
//! change. What comes from a caller is a plain word, since it may be anything.

#![allow(non_camel_case_types, clippy::upper_case_acronyms)]

use crate::{ComponentType, ErrorKind, RegisterClass, RootSignatureVersion};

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
            Io => Self::DXSPV_INTERNAL_ERROR,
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

// The last three are converted by their numbers.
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
};
