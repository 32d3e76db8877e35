//! The structures of `dxspv.h`, and how each is filled.

use std::ffi::c_char;

use super::numbers::NONE;
use super::numbers::SourceKind::{self, *};
use super::{Outcome, numbered};
use crate::{
    Binding, BindingSource, BuiltIn, ImageDim, ImageType, PushConstantBlock, PushConstantRange,
    PushConstantSource, Reflection, Register, RegisterClass, RootBinding, RootConstants,
    SamplerState, Varying,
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
        let class = numbered("register class", self.register_class, RegisterClass::from_number)?;
        Ok(Register::new(class, self.space, self.index))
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
        BindingSource::AddressTable => (DXSPV_SOURCE_ADDRESS_TABLE, None, None),
        BindingSource::OffsetTable => (DXSPV_SOURCE_OFFSET_TABLE, None, None),
        BindingSource::PushedValues => (DXSPV_SOURCE_PUSHED_VALUES, None, None),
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
    /// The members from here on are a module's. In a layout they are 0, NULL or `DXSPV_NONE`.
    /// This is the name in the HLSL source, with `DXSPV_FLAG_DEBUG_NAMES`, or NULL.
    name: *const c_char,
    /// The registers of the shader's range, or `DXSPV_NONE` if it is unbounded.
    register_count: u32,
    /// The bits of `dxspv_use`.
    uses: u32,
    /// The byte offset of a push constant that is added to `first_element`, or `DXSPV_NONE`.
    pushed_offset: u32,
    /// The word of its buffer that a counter is.
    counter_word: u32,
    /// A `dxspv_dimension`, or 0.
    dimension: u32,
    /// Of a structured buffer, in bytes, or 0.
    stride: u32,
    /// The bytes of a uniform buffer that the module can reach, or 0.
    size: u32,
    /// Of an image or texel buffer, a `dxspv_component_type`, or 0.
    sampled_type: u32,
    /// A SpvImageFormat, where 0 is unknown.
    image_format: u32,
    /// Whether the module declares an array of descriptors, even of one.
    is_array: bool,
    /// Whether a multisampled declaration became a plain 2D image.
    is_demoted: bool,
    /// These three describe an image or texel buffer.
    is_depth: bool,
    is_readable: bool,
    is_writable: bool,
    /// The bytes of the push constant at `pushed_offset`: 2 or 4.
    pushed_offset_size: u32,
    /// The byte offset of an addressed buffer's address, or `DXSPV_NONE`. Without one, `set` and
    /// `binding` are its address table's.
    pushed_address: u32,
    /// Where the view's offset and size are, or `DXSPV_NONE`.
    offset_table_set: u32,
    offset_table_binding: u32,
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
    /// One descriptor that nothing more is known of.
    fn new(source: BindingSource, stage_flags: u32) -> Self {
        let (source_kind, [source, sampler]) = source_parts(source);
        Self {
            source_kind,
            source,
            sampler,
            stage_flags,
            image_view_type: NONE,
            root_parameter: NONE,
            table_offset: NONE,
            pushed_offset: NONE,
            pushed_address: NONE,
            offset_table_set: NONE,
            offset_table_binding: NONE,
            // SAFETY: zeros are valid for every member.
            ..unsafe { std::mem::zeroed() }
        }
    }

    pub fn of_module(found: &Binding, stage_flags: u32, name: *const c_char) -> Self {
        let image = found.image();
        let (offset_table_set, offset_table_binding) = found.offset_table().unwrap_or((NONE, NONE));
        Self {
            pushed_offset_size: found.pushed_offset_size(),
            pushed_address: found.pushed_address().unwrap_or(NONE),
            offset_table_set,
            offset_table_binding,
            set: found.set(),
            binding: found.binding(),
            descriptor_type: found.descriptor_type() as u32,
            descriptor_count: found.descriptor_count().unwrap_or(NONE),
            first_element: found.first_element(),
            image_view_type: image.map_or(NONE, view_type),
            multisampled: image.is_some_and(|image| image.is_multisampled()),
            name,
            register_count: found.register_count().unwrap_or(NONE),
            uses: found.uses().fold(0, |bits, usage| bits | 1 << usage as u32),
            pushed_offset: found.pushed_offset().unwrap_or(NONE),
            counter_word: found.counter_word(),
            dimension: found.dimension().map_or(0, |dimension| dimension as u32),
            stride: found.stride().unwrap_or(0),
            size: found.size().unwrap_or(0),
            sampled_type: image.map_or(0, |image| image.sampled_type() as u32),
            image_format: image.and_then(|image| image.format()).map_or(0, |it| it as u32),
            is_array: found.is_array(),
            is_demoted: found.is_demoted(),
            is_depth: image.is_some_and(|image| image.is_depth()),
            is_readable: image.is_some_and(|image| image.is_readable()),
            is_writable: image.is_some_and(|image| image.is_writable()),
            ..Self::new(found.source(), stage_flags)
        }
    }

    pub fn of_layout(entry: &RootBinding, samplers: &[SamplerRecord]) -> Self {
        Self {
            root_parameter: entry.parameter().map_or(NONE, |index| index as u32),
            table_offset: entry.table_offset().unwrap_or(NONE),
            static_sampler: entry.static_sampler().map_or(std::ptr::null(), |at| &samplers[at]),
            set: entry.set(),
            binding: entry.binding(),
            descriptor_type: entry.descriptor_type() as u32,
            descriptor_count: entry.descriptor_count().unwrap_or(NONE),
            ..Self::new(entry.source(), entry.stage_flags())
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
            PushConstantSource::Address(BindingSource::Counter(uav)) => {
                (DXSPV_SOURCE_COUNTER_ADDRESS, uav.into())
            }
            PushConstantSource::Address(buffer) => {
                (DXSPV_SOURCE_ADDRESS, source_parts(buffer).1[0])
            }
            PushConstantSource::HeapSize => (DXSPV_SOURCE_HEAP_SIZE, Default::default()),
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
    semantic: *const c_char,
    semantic_index: u32,
    /// `DXSPV_NONE` for a built-in.
    location: u32,
    first_component: u32,
    components: u32,
    /// A `dxspv_component_type`.
    component_type: u32,
    /// The v# or o#, or `DXSPV_NONE` if it has a register of its own.
    register_index: u32,
    /// The components of that register; bit 0 is x.
    mask: u32,
    /// A SpvBuiltIn, or `DXSPV_NONE`.
    built_in: u32,
    /// Where it starts in that built-in.
    element: u32,
    /// 1 for the second of two blend sources.
    blend_index: u32,
    stream: u32,
    /// Where stream output stores it, or `DXSPV_NONE`. The other two are in bytes.
    capture_buffer: u32,
    capture_offset: u32,
    capture_stride: u32,
    is_patch: bool,
}

impl VaryingRecord {
    pub fn new(varying: &Varying, semantic: *const c_char) -> Self {
        let capture = varying.capture();
        Self {
            semantic,
            semantic_index: varying.semantic_index(),
            location: varying.location().unwrap_or(NONE),
            first_component: varying.component(),
            components: varying.components(),
            component_type: varying.component_type() as u32,
            register_index: varying.register().unwrap_or(NONE),
            mask: varying.mask().into(),
            built_in: varying.built_in().map_or(NONE, |built_in| match built_in {
                BuiltIn::FragStencilRef => spirv::BuiltIn::FragStencilRefEXT as u32,
                _ => built_in as u32,
            }),
            element: varying.element(),
            blend_index: varying.blend_index(),
            stream: varying.stream(),
            capture_buffer: capture.map_or(NONE, |it| it.buffer()),
            capture_offset: capture.map_or(0, |it| it.offset()),
            capture_stride: capture.map_or(0, |it| it.stride()),
            is_patch: varying.is_patch(),
        }
    }
}

/// What concerns a stage as a whole. A member that doesn't apply is 0.
#[repr(C)]
pub struct StageRecord {
    shader_model_major: u32,
    shader_model_minor: u32,
    vulkan_minor_version: u32,
    shared_memory_bytes: u32,
    /// A D3D_PRIMITIVE.
    input_primitive: u32,
    /// A D3D_PRIMITIVE_TOPOLOGY.
    output_topology: u32,
    max_output_vertices: u32,
    gs_instances: u32,
    input_control_points: u32,
    output_control_points: u32,
    /// A D3D_TESSELLATOR_DOMAIN.
    tess_domain: u32,
    /// A D3D_TESSELLATOR_PARTITIONING.
    tess_partitioning: u32,
    /// A D3D_TESSELLATOR_OUTPUT_PRIMITIVE.
    tess_primitive: u32,
    /// The slots that take a class instance.
    interface_slots: u32,
    /// The specialization constant for the rasterizer's sample count, or `DXSPV_NONE`.
    rasterizer_samples_id: u32,
    /// The minTexelGatherOffset and maxTexelGatherOffset that the gathers need.
    min_gather_offset: i32,
    max_gather_offset: i32,
    /// Whether the pipeline must turn sample shading on.
    runs_per_sample: bool,
}

impl From<&Reflection> for StageRecord {
    fn from(all: &Reflection) -> Self {
        let (min_gather_offset, max_gather_offset) = all.gather_offset_range().unwrap_or_default();
        Self {
            shader_model_major: all.shader_model().0.into(),
            shader_model_minor: all.shader_model().1.into(),
            vulkan_minor_version: all.target() as u32,
            shared_memory_bytes: all.shared_memory_bytes(),
            input_primitive: all.input_primitive().map_or(0, |it| it as u32),
            output_topology: all.output_topology().map_or(0, |it| it as u32),
            max_output_vertices: all.max_output_vertices().unwrap_or(0),
            gs_instances: all.gs_instances().unwrap_or(0),
            input_control_points: all.input_control_points().unwrap_or(0),
            output_control_points: all.output_control_points().unwrap_or(0),
            tess_domain: all.tess_domain().map_or(0, |it| it as u32),
            tess_partitioning: all.tess_partitioning().map_or(0, |it| it as u32),
            tess_primitive: all.tess_primitive().map_or(0, |it| it as u32),
            interface_slots: all.interface_slots(),
            rasterizer_samples_id: all.rasterizer_samples_id().unwrap_or(NONE),
            min_gather_offset,
            max_gather_offset,
            runs_per_sample: all.runs_per_sample(),
        }
    }
}
