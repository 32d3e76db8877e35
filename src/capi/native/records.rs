//! The structures of `dxspv.h`, and how each is filled.

use std::ffi::c_char;

use super::numbers::NONE;
use super::numbers::SourceKind::{self, *};
use super::{Outcome, invalid};
use crate::{
    Binding, BindingSource, ImageDim, ImageType, PushConstantBlock, PushConstantRange,
    PushConstantSource, Register, RegisterClass, RootBinding, RootConstants, SamplerState,
};

/// t3 in space 1 is `{DXSPV_CLASS_T, 1, 3}`.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct RegisterRecord {
    register_class: u32,
    space: u32,
    index: u32,
}

impl RegisterRecord {
    pub fn register(self) -> Outcome<Register> {
        match RegisterClass::from_number(self.register_class) {
            Some(class) => Ok(Register::new(class, self.space, self.index)),
            None => Err(invalid(format!("unknown register class {}", self.register_class))),
        }
    }
}

impl From<Register> for RegisterRecord {
    fn from(Register { class, space, index }: Register) -> Self {
        Self { register_class: class as u32, space, index }
    }
}

/// The members of a VkSamplerCreateInfo, with Vulkan's numbers.
#[repr(C)]
pub struct SamplerRecord {
    mag_filter: u32,
    min_filter: u32,
    mipmap_mode: u32,
    address_modes: [u32; 3],
    mip_lod_bias: f32,
    /// 0 without anisotropy.
    max_anisotropy: f32,
    /// `DXSPV_NONE` without a comparison.
    compare_op: u32,
    min_lod: f32,
    max_lod: f32,
    border_color: u32,
    reduction_mode: u32,
    unnormalized_coordinates: bool,
}

impl From<SamplerState> for SamplerRecord {
    fn from(state: SamplerState) -> Self {
        Self {
            mag_filter: state.mag_filter,
            min_filter: state.min_filter,
            mipmap_mode: state.mipmap_mode,
            address_modes: state.address_modes,
            mip_lod_bias: state.mip_lod_bias,
            max_anisotropy: state.max_anisotropy.unwrap_or(0.0),
            compare_op: state.compare_op.unwrap_or(NONE),
            min_lod: state.min_lod,
            max_lod: state.max_lod,
            border_color: state.border_color,
            reduction_mode: state.reduction_mode,
            unnormalized_coordinates: state.unnormalized_coordinates,
        }
    }
}

/// The kind of a source, its register and its sampler.
fn source_parts(source: BindingSource) -> (SourceKind, [RegisterRecord; 2]) {
    let slots = |class| (DXSPV_SOURCE_TABLE, Some(Register::new(class, 0, 0)), None);
    let (kind, register, sampler) = match source {
        BindingSource::Register(register) => (DXSPV_SOURCE_REGISTER, Some(register), None),
        BindingSource::Counter(uav) => (DXSPV_SOURCE_COUNTER, Some(uav), None),
        BindingSource::Combined(texture, sampler) => {
            (DXSPV_SOURCE_COMBINED, Some(texture), Some(sampler))
        }
        BindingSource::ClassInstances => (DXSPV_SOURCE_CLASS_INSTANCES, None, None),
        BindingSource::ImmediateConstants => (DXSPV_SOURCE_IMMEDIATE_CONSTANTS, None, None),
        BindingSource::HostValues => (DXSPV_SOURCE_HOST_VALUES, None, None),
        BindingSource::ConstantBufferTable => slots(RegisterClass::ConstantBuffer),
        BindingSource::SamplerTable => slots(RegisterClass::Sampler),
        BindingSource::ResourceTable(..) => slots(RegisterClass::Resource),
    };
    (kind, [register, sampler].map(|each| each.map(Into::into).unwrap_or_default()))
}

/// A VkDescriptorSetLayoutBinding, and what to bind there.
#[repr(C)]
pub struct BindingRecord {
    source_kind: SourceKind,
    source: RegisterRecord,
    sampler: RegisterRecord,
    set: u32,
    binding: u32,
    /// A VkDescriptorType.
    descriptor_type: u32,
    /// `DXSPV_NONE` for a runtime array.
    descriptor_count: u32,
    /// VkShaderStageFlags.
    stage_flags: u32,
    /// The element of the array that holds `source`.
    first_element: u32,
    /// In a module, a VkImageViewType or `DXSPV_NONE`.
    image_view_type: u32,
    /// In a module.
    multisampled: bool,
    /// In the layout of a root signature, its index or `DXSPV_NONE`.
    root_parameter: u32,
    /// In a layout, the descriptors from the table's start or `DXSPV_NONE`.
    table_offset: u32,
    /// In a layout, or NULL.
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
        let (source_kind, [source, sampler]) = source_parts(found.source());
        Self {
            source_kind,
            source,
            sampler,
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
        let (source_kind, [source, sampler]) = source_parts(entry.source());
        Self {
            source_kind,
            source,
            sampler,
            root_parameter: entry.parameter().map_or(NONE, |index| index as u32),
            table_offset: entry.table_offset().unwrap_or(NONE),
            static_sampler: entry.static_sampler().map_or(std::ptr::null(), |at| &samplers[at]),
            stage_flags: entry.stage_flags(),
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

/// The one VkPushConstantRange of a pipeline layout. A pipeline takes the stages and the bytes of
/// all its modules' blocks together, and each vkCmdPushConstants takes those `stage_flags`.
#[repr(C)]
pub struct PushConstantBlockRecord {
    /// VkShaderStageFlags.
    stage_flags: u32,
    offset: u32,
    size: u32,
}

impl From<PushConstantBlock> for PushConstantBlockRecord {
    fn from(block: PushConstantBlock) -> Self {
        Self { stage_flags: block.stage_flags(), offset: block.offset(), size: block.size() }
    }
}

/// A part of the `dxspv_push_constant_block`, and what to put there.
#[repr(C)]
pub struct PushConstantRecord {
    source_kind: SourceKind,
    source: RegisterRecord,
    /// The stages that may read it. vkCmdPushConstants takes the block's instead.
    stage_flags: u32,
    offset: u32,
    size: u32,
    /// In the layout of a root signature; else `DXSPV_NONE`.
    root_parameter: u32,
}

impl PushConstantRecord {
    pub fn of_module(range: &PushConstantRange, stage_flags: u32) -> Self {
        let (source_kind, source) = match range.source() {
            PushConstantSource::ConstantBuffer(register) => {
                (DXSPV_SOURCE_REGISTER, register.into())
            }
            PushConstantSource::DescriptorOffset => {
                (DXSPV_SOURCE_DESCRIPTOR_OFFSET, Default::default())
            }
            PushConstantSource::HostValue => (DXSPV_SOURCE_HOST_VALUES, Default::default()),
            PushConstantSource::RasterizerSamples => {
                (DXSPV_SOURCE_RASTERIZER_SAMPLES, Default::default())
            }
        };
        Self {
            source_kind,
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
        let (source_kind, source) = (DXSPV_SOURCE_REGISTER, register.into());
        Self { source_kind, source, stage_flags, offset, size, root_parameter: parameter as u32 }
    }
}

/// A limit of the device, by its name in Vulkan, and the value that it must reach.
#[repr(C)]
pub struct LimitRecord {
    pub name: *const c_char,
    pub value: i64,
}

/// An input or output.
#[repr(C)]
pub struct VaryingRecord {
    pub semantic: *const c_char,
    pub semantic_index: u32,
    /// `DXSPV_NONE` for a built-in.
    pub location: u32,
    pub first_component: u32,
    pub components: u32,
    /// A `dxspv_component_type`.
    pub component_type: u32,
}
