//! The structures of `dxspv.h`, and how each is filled.

use std::ffi::c_char;

use super::{Outcome, invalid};
use crate::{
    Binding, BindingSource, ImageDim, ImageType, PushConstantRange, PushConstantSource, Register,
    RegisterClass, RootBinding, RootConstants, SamplerState,
};

pub const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
#[repr(u32)]
enum SourceKind {
    Register,
    Counter,
    Combined,
    ClassInstances,
    ImmediateConstants,
    Table,
    DescriptorOffset,
    RasterizerSamples,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RegisterRecord {
    class: u32,
    space: u32,
    index: u32,
}

impl RegisterRecord {
    pub fn register(self) -> Outcome<Register> {
        match RegisterClass::from_number(self.class) {
            Some(class) => Ok(Register::new(class, self.space, self.index)),
            None => Err(invalid(format!("unknown register class {}", self.class))),
        }
    }
}

impl From<Register> for RegisterRecord {
    fn from(Register { class, space, index }: Register) -> Self {
        Self { class: class as u32, space, index }
    }
}

#[repr(C)]
pub struct SamplerRecord {
    filters: [u32; 3],
    address_modes: [u32; 3],
    mip_lod_bias: f32,
    max_anisotropy: f32,
    compare_op: u32,
    lod_range: [f32; 2],
    border_color: u32,
    reduction_mode: u32,
    unnormalized_coordinates: bool,
}

impl From<SamplerState> for SamplerRecord {
    fn from(state: SamplerState) -> Self {
        Self {
            filters: [state.mag_filter, state.min_filter, state.mipmap_mode],
            address_modes: state.address_modes,
            mip_lod_bias: state.mip_lod_bias,
            max_anisotropy: state.max_anisotropy.unwrap_or(0.0),
            compare_op: state.compare_op.unwrap_or(NONE),
            lod_range: [state.min_lod, state.max_lod],
            border_color: state.border_color,
            reduction_mode: state.reduction_mode,
            unnormalized_coordinates: state.unnormalized_coordinates,
        }
    }
}

#[repr(C)]
struct Source {
    kind: SourceKind,
    register: RegisterRecord,
    sampler: RegisterRecord,
}

impl From<BindingSource> for Source {
    fn from(source: BindingSource) -> Self {
        let slots = |class| (SourceKind::Table, Some(Register::new(class, 0, 0)), None);
        let (kind, register, sampler) = match source {
            BindingSource::Register(register) => (SourceKind::Register, Some(register), None),
            BindingSource::Counter(uav) => (SourceKind::Counter, Some(uav), None),
            BindingSource::Combined(texture, sampler) => {
                (SourceKind::Combined, Some(texture), Some(sampler))
            }
            BindingSource::ClassInstances => (SourceKind::ClassInstances, None, None),
            BindingSource::ImmediateConstants => (SourceKind::ImmediateConstants, None, None),
            BindingSource::ConstantBufferTable => slots(RegisterClass::ConstantBuffer),
            BindingSource::SamplerTable => slots(RegisterClass::Sampler),
            BindingSource::ResourceTable(..) => slots(RegisterClass::Resource),
        };
        let [register, sampler] =
            [register, sampler].map(|each| each.map(Into::into).unwrap_or_default());
        Self { kind, register, sampler }
    }
}

#[repr(C)]
pub struct BindingRecord {
    source: Source,
    set: u32,
    binding: u32,
    descriptor_type: u32,
    descriptor_count: u32,
    stage_flags: u32,
    first_element: u32,
    image_view_type: u32,
    multisampled: bool,
    root_parameter: u32,
    table_offset: u32,
    static_sampler: *const SamplerRecord,
}

/// The `VkImageViewType`.
fn view_type(image: ImageType) -> u32 {
    match (image.dim, image.arrayed) {
        (ImageDim::Buffer, _) => NONE,
        (dim, false) => dim as u32,
        (ImageDim::Cube, true) => 6,
        (dim, true) => 4 + dim as u32,
    }
}

impl BindingRecord {
    pub fn of_module(found: &Binding, stage_flags: u32) -> Self {
        Self {
            source: found.source().into(),
            set: found.set(),
            binding: found.binding(),
            descriptor_type: found.descriptor_type() as u32,
            descriptor_count: found.descriptor_count().unwrap_or(NONE),
            stage_flags,
            first_element: found.first_element(),
            image_view_type: found.image().map_or(NONE, view_type),
            multisampled: found.image().is_some_and(|image| image.is_multisampled()),
            root_parameter: NONE,
            table_offset: NONE,
            static_sampler: std::ptr::null(),
        }
    }

    pub fn of_layout(entry: &RootBinding, samplers: &[SamplerRecord]) -> Self {
        Self {
            root_parameter: entry.parameter().map_or(NONE, |index| index as u32),
            table_offset: entry.table_offset().unwrap_or(NONE),
            static_sampler: entry.static_sampler().map_or(std::ptr::null(), |at| &samplers[at]),
            stage_flags: entry.stage_flags(),
            source: entry.source().into(),
            set: entry.set(),
            binding: entry.binding(),
            first_element: 0,
            descriptor_type: entry.descriptor_type() as u32,
            descriptor_count: entry.descriptor_count().unwrap_or(NONE),
            image_view_type: NONE,
            multisampled: false,
        }
    }
}

#[repr(C)]
pub struct PushConstantRecord {
    kind: SourceKind,
    source: RegisterRecord,
    stage_flags: u32,
    offset: u32,
    size: u32,
    root_parameter: u32,
}

impl PushConstantRecord {
    pub fn of_module(range: &PushConstantRange, stage_flags: u32) -> Self {
        let (kind, source) = match range.source() {
            PushConstantSource::ConstantBuffer(register) => (SourceKind::Register, register.into()),
            PushConstantSource::DescriptorOffset => {
                (SourceKind::DescriptorOffset, Default::default())
            }
            PushConstantSource::RasterizerSamples => {
                (SourceKind::RasterizerSamples, Default::default())
            }
        };
        Self {
            kind,
            source,
            stage_flags,
            offset: range.offset(),
            size: range.size(),
            root_parameter: NONE,
        }
    }

    pub fn of_layout(
        RootConstants { parameter, register, offset, size, stage_flags }: RootConstants,
    ) -> Self {
        let (kind, source) = (SourceKind::Register, register.into());
        Self { kind, source, stage_flags, offset, size, root_parameter: parameter as u32 }
    }
}

#[repr(C)]
pub struct VaryingRecord {
    pub semantic: *const c_char,
    pub semantic_index: u32,
    pub location: u32,
    pub first_component: u32,
    pub components: u32,
    pub component_type: u32,
}
