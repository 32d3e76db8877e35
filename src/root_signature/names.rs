//! The words of the text form, with the numbers of `d3d12.h`.

use std::borrow::Cow;

use super::Visibility;
use super::descriptor_flags::*;
use crate::interface::RegisterClass;

/// The values of one parameter.
#[derive(Clone, Copy)]
pub enum Names {
    Listed(&'static [(&'static str, u32)]),
    Filters,
    Visibilities,
}

pub const ROOT_FLAGS: Names = Names::Listed(&[
    ("ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT", 0x1),
    ("DENY_VERTEX_SHADER_ROOT_ACCESS", 0x2),
    ("DENY_HULL_SHADER_ROOT_ACCESS", 0x4),
    ("DENY_DOMAIN_SHADER_ROOT_ACCESS", 0x8),
    ("DENY_GEOMETRY_SHADER_ROOT_ACCESS", 0x10),
    ("DENY_PIXEL_SHADER_ROOT_ACCESS", 0x20),
    ("ALLOW_STREAM_OUTPUT", 0x40),
    ("LOCAL_ROOT_SIGNATURE", 0x80),
    ("DENY_AMPLIFICATION_SHADER_ROOT_ACCESS", 0x100),
    ("DENY_MESH_SHADER_ROOT_ACCESS", 0x200),
    ("CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED", 0x400),
    ("SAMPLER_HEAP_DIRECTLY_INDEXED", 0x800),
]);

pub const DESCRIPTOR_FLAGS: Names = Names::Listed(&[
    ("DESCRIPTORS_VOLATILE", DESCRIPTORS_VOLATILE),
    ("DESCRIPTORS_STATIC_KEEPING_BUFFER_BOUNDS_CHECKS", DESCRIPTORS_STATIC_KEEPING_CHECKS),
    ("DATA_VOLATILE", DATA_VOLATILE),
    ("DATA_STATIC_WHILE_SET_AT_EXECUTE", DATA_STATIC_WHILE_SET),
    ("DATA_STATIC", DATA_STATIC),
]);

pub const ADDRESS_MODES: Names = Names::Listed(&[
    ("TEXTURE_ADDRESS_WRAP", 1),
    ("TEXTURE_ADDRESS_MIRROR", 2),
    ("TEXTURE_ADDRESS_CLAMP", 3),
    ("TEXTURE_ADDRESS_BORDER", 4),
    ("TEXTURE_ADDRESS_MIRROR_ONCE", 5),
]);

/// HLSL has no word for `D3D12_COMPARISON_FUNC_NONE`, but serialized signatures hold it.
pub const COMPARISONS: Names = Names::Listed(&[
    ("COMPARISON_NEVER", 1),
    ("COMPARISON_LESS", 2),
    ("COMPARISON_EQUAL", 3),
    ("COMPARISON_LESS_EQUAL", 4),
    ("COMPARISON_GREATER", 5),
    ("COMPARISON_NOT_EQUAL", 6),
    ("COMPARISON_GREATER_EQUAL", 7),
    ("COMPARISON_ALWAYS", 8),
    ("COMPARISON_NONE", 0),
]);

pub const BORDER_COLORS: Names = Names::Listed(&[
    ("STATIC_BORDER_COLOR_TRANSPARENT_BLACK", 0),
    ("STATIC_BORDER_COLOR_OPAQUE_BLACK", 1),
    ("STATIC_BORDER_COLOR_OPAQUE_WHITE", 2),
    ("STATIC_BORDER_COLOR_OPAQUE_BLACK_UINT", 3),
    ("STATIC_BORDER_COLOR_OPAQUE_WHITE_UINT", 4),
]);

/// The second two are Clang's spelling.
pub const SAMPLER_FLAGS: Names = Names::Listed(&[
    ("SAMPLER_FLAG_UINT_BORDER_COLOR", 1),
    ("SAMPLER_FLAG_NON_NORMALIZED_COORDINATES", 2),
    ("UINT_BORDER_COLOR", 1),
    ("NON_NORMALIZED_COORDINATES", 2),
]);

/// A filter is a reduction and a footprint. The last footprint is in `d3d12.h`, but not in HLSL.
const REDUCTIONS: [(&str, u32); 4] =
    [("", 0), ("COMPARISON_", 0x80), ("MINIMUM_", 0x100), ("MAXIMUM_", 0x180)];
const FOOTPRINTS: [(&str, u32); 10] = [
    ("MIN_MAG_MIP_POINT", 0x00),
    ("MIN_MAG_POINT_MIP_LINEAR", 0x01),
    ("MIN_POINT_MAG_LINEAR_MIP_POINT", 0x04),
    ("MIN_POINT_MAG_MIP_LINEAR", 0x05),
    ("MIN_LINEAR_MAG_MIP_POINT", 0x10),
    ("MIN_LINEAR_MAG_POINT_MIP_LINEAR", 0x11),
    ("MIN_MAG_LINEAR_MIP_POINT", 0x14),
    ("MIN_MAG_MIP_LINEAR", 0x15),
    ("ANISOTROPIC", 0x55),
    ("MIN_MAG_ANISOTROPIC_MIP_POINT", 0x54),
];

impl Names {
    fn entries(self) -> Vec<(Cow<'static, str>, u32)> {
        match self {
            Self::Listed(list) => list.iter().map(|&(name, value)| (name.into(), value)).collect(),
            Self::Visibilities => {
                Visibility::ALL.iter().map(|&each| (each.name().into(), each as u32)).collect()
            }
            Self::Filters => {
                let filters = REDUCTIONS.iter().flat_map(|(reduction, high)| {
                    FOOTPRINTS.iter().map(move |(footprint, low)| {
                        (format!("FILTER_{reduction}{footprint}").into(), high | low)
                    })
                });
                filters.collect()
            }
        }
    }

    pub fn value(self, word: &str) -> Option<u32> {
        let mut entries = self.entries().into_iter();
        entries.find(|(name, _)| name.eq_ignore_ascii_case(word)).map(|(_, value)| value)
    }

    pub fn name(self, value: u32) -> Option<Cow<'static, str>> {
        self.entries().into_iter().find(|entry| entry.1 == value).map(|(name, _)| name)
    }

    /// The names of the bits of `flags`, if all have one.
    pub fn flag_names(self, flags: u32) -> Option<Vec<Cow<'static, str>>> {
        (0..32)
            .map(|bit| flags & 1 << bit)
            .filter(|&flag| flag != 0)
            .map(|f| self.name(f))
            .collect()
    }

    /// What to offer in place of a wrong value.
    pub fn choices(self) -> String {
        if let Self::Filters = self {
            let footprints = FOOTPRINTS.map(|(name, _)| name).join(", ");
            return format!(
                "FILTER_, then COMPARISON_, MINIMUM_, MAXIMUM_ or nothing, then one of {footprints}"
            );
        }
        let names: Vec<_> = self.entries().into_iter().map(|(name, _)| name).collect();
        format!("one of {}", names.join(", "))
    }
}

/// The word for a descriptor or a range of `class`.
pub fn clause(class: RegisterClass) -> &'static str {
    match class {
        RegisterClass::ConstantBuffer => "CBV",
        RegisterClass::Resource => "SRV",
        RegisterClass::Uav => "UAV",
        RegisterClass::Sampler => "Sampler",
    }
}

/// The words that can start a root signature.
pub const ELEMENTS: [&str; 7] =
    ["RootFlags", "RootConstants", "CBV", "SRV", "UAV", "DescriptorTable", "StaticSampler"];
