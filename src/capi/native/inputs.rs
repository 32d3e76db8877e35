//! The structures that a caller fills. They never grow, so a new setting takes a new function.

use std::ffi::c_char;

use super::numbers::{HostValueKind, NONE, SourceKind};
use super::records::RegisterRecord;
use super::{Outcome, invalid, numbered, text};
use crate::{
    BindingRule, BindingShifts, BindingSource, ClassInstance, ComponentType, Dimension, Fog,
    FogMode, HostValue, RegisterClass, SignatureElement, Stage, StreamOutputEntry, ViewKind,
};

/// `DXSPV_NONE` is `None`.
pub fn optional(number: u32) -> Option<u32> {
    (number != NONE).then_some(number)
}

/// A VkShaderStageFlagBits, where 0 is every stage.
pub fn stage(flag: u32) -> Outcome<Option<Stage>> {
    let find = |flag| Stage::ALL.iter().copied().find(|stage| stage.vulkan_flag() == flag);
    (flag != 0).then(|| numbered("stage", flag, find)).transpose()
}

/// Places one register or a run of them. Members that are 0 have their usual meaning.
#[repr(C)]
pub struct RuleRecord {
    /// A `dxspv_source_kind`.
    source_kind: u32,
    source: RegisterRecord,
    /// For `DXSPV_SOURCE_COMBINED`.
    sampler: RegisterRecord,
    /// For a `DXSPV_SOURCE_TABLE` of resources: a `dxspv_dimension` and a `dxspv_component_type`.
    table_dimension: u32,
    table_type: u32,
    set: u32,
    binding: u32,
    /// The registers that it covers. 0 is one, and `DXSPV_NONE` is unbounded.
    count: u32,
    /// A VkShaderStageFlagBits, or 0 for every stage.
    stage: u32,
    /// A `dxspv_view_kind`.
    view_kind: u32,
    /// The element of the descriptor array that holds `source`.
    has_array_offset: bool,
    array_offset: u32,
    /// The byte offset of a push constant that is added to that element.
    has_pushed_offset: bool,
    pushed_offset: u32,
    /// The word of its buffer that a counter is.
    counter_word: u32,
    /// The push constant at `pushed_offset` has 16 bits.
    has_short_offset: bool,
    /// The buffer goes by the device address at this byte of the push constants.
    has_pushed_address: bool,
    pushed_address: u32,
    /// The buffer goes by a device address, from the storage buffer at `set` and `binding`.
    has_address_table: bool,
    /// The view's offset and size come from a storage buffer.
    has_offset_table: bool,
    offset_table_set: u32,
    offset_table_binding: u32,
}

impl RuleRecord {
    fn source(&self) -> Outcome<BindingSource> {
        use SourceKind::*;
        let is = |kind: SourceKind| self.source_kind == kind as u32;
        let register = self.source.register()?;
        Ok(match register.class {
            _ if is(DXSPV_SOURCE_REGISTER) => register.into(),
            _ if is(DXSPV_SOURCE_COUNTER) => BindingSource::Counter(register),
            _ if is(DXSPV_SOURCE_COMBINED) => {
                BindingSource::Combined(register, self.sampler.register()?)
            }
            _ if is(DXSPV_SOURCE_CLASS_INSTANCES) => BindingSource::ClassInstances,
            _ if is(DXSPV_SOURCE_IMMEDIATE_CONSTANTS) => BindingSource::ImmediateConstants,
            RegisterClass::ConstantBuffer if is(DXSPV_SOURCE_TABLE) => {
                BindingSource::ConstantBufferTable
            }
            RegisterClass::Sampler if is(DXSPV_SOURCE_TABLE) => BindingSource::SamplerTable,
            RegisterClass::Resource if is(DXSPV_SOURCE_TABLE) => BindingSource::ResourceTable(
                numbered("dimension", self.table_dimension, Dimension::from_number)?,
                numbered("component type", self.table_type, ComponentType::from_number)?,
            ),
            _ => return Err(invalid(format!("no rule places source kind {}", self.source_kind))),
        })
    }

    pub fn rule(&self) -> Outcome<BindingRule> {
        use ViewKind::*;
        let kinds = [None, Some(Buffer), Some(Image), Some(TexelBuffer), Some(StorageBuffer)];
        let source = self.source()?;
        let rule = match (self.has_pushed_address, self.has_address_table) {
            (false, false) => BindingRule::new(source, self.set, self.binding),
            (true, false) => BindingRule::pushed_address(source, self.pushed_address),
            (false, true) => BindingRule::address_table(source, self.set, self.binding),
            (true, true) => {
                return Err(invalid("an address is pushed or in a table, not both".into()));
            }
        };
        let mut rule =
            rule.with_count(optional(self.count.max(1))).with_counter_word(self.counter_word);
        rule.stage = stage(self.stage)?;
        rule.view_kind =
            numbered("view kind", self.view_kind, |it| kinds.get(it as usize).copied())?;
        rule.array_offset = self.has_array_offset.then_some(self.array_offset);
        rule.pushed_offset = self.has_pushed_offset.then_some(self.pushed_offset);
        rule.indirection.has_short_offset = self.has_pushed_offset && self.has_short_offset;
        rule.indirection.offset_table =
            self.has_offset_table.then_some((self.offset_table_set, self.offset_table_binding));
        Ok(rule)
    }
}

/// What `DXSPV_LAYOUT_SHIFTED` adds to register numbers.
#[repr(C)]
pub struct ShiftsRecord {
    /// By `dxspv_register_class`.
    classes: [u32; 4],
    /// With `DXSPV_NONE`, each counter needs a rule.
    counters: u32,
    /// The binding of the first combined pair. With `DXSPV_NONE`, a pair takes its texture's.
    combined: u32,
}

impl From<&ShiftsRecord> for BindingShifts {
    fn from(&ShiftsRecord { classes, counters, combined }: &ShiftsRecord) -> Self {
        Self { classes, counters: optional(counters), combined: optional(combined) }
    }
}

/// How a number reaches the shader.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct HostValueRecord {
    /// A `dxspv_host_value_kind`.
    kind: u32,
    /// A constant's bits, a specialization constant's id, or an offset in bytes.
    value: u32,
    /// For `DXSPV_VALUE_BUFFER`.
    set: u32,
    binding: u32,
}

impl HostValueRecord {
    pub fn value(&self) -> Outcome<HostValue> {
        use HostValueKind::*;
        let &Self { kind, value, set, binding } = self;
        let forms = [
            (DXSPV_VALUE_CONSTANT, HostValue::Constant(value)),
            (DXSPV_VALUE_SPECIALIZATION, HostValue::Specialization(value)),
            (DXSPV_VALUE_PUSH_CONSTANT, HostValue::PushConstant(value)),
            (DXSPV_VALUE_BUFFER, HostValue::Buffer { set, binding, offset: value }),
        ];
        let find = |kind| forms.into_iter().find(|it| it.0 as u32 == kind).map(|it| it.1);
        numbered("kind of value", kind, find)
    }
}

pub fn values<const N: usize>(records: &[HostValueRecord; N]) -> Outcome<[HostValue; N]> {
    let mut values = [HostValue::Constant(0); N];
    for (value, record) in values.iter_mut().zip(records) {
        *value = record.value()?;
    }
    Ok(values)
}

/// docs/fixed-function.md has the formulas.
#[repr(C)]
pub struct FogRecord {
    /// A `dxspv_fog_mode`.
    mode: u32,
    color: [HostValueRecord; 3],
    scale: HostValueRecord,
    end: HostValueRecord,
    /// The register whose x is the coordinate, or `DXSPV_NONE` for the input FOG0.
    input_register: u32,
}

impl FogRecord {
    pub fn fog(&self) -> Outcome<Fog> {
        let fog =
            Fog::new(numbered("fog mode", self.mode, FogMode::from_number)?, values(&self.color)?);
        let fog = fog.with_scale(self.scale.value()?).with_end(self.end.value()?);
        Ok(Fog { register: optional(self.input_register), ..fog })
    }
}

/// The class instance in one interface slot.
#[repr(C)]
pub struct InstanceRecord {
    /// The number of its class's ft#.
    function_table: u32,
    /// Where its data starts: a slot, and an offset in vectors.
    constant_buffer: u32,
    offset: u32,
    first_texture: u32,
    first_sampler: u32,
}

impl From<ClassInstance> for InstanceRecord {
    fn from(ClassInstance { this, function_table }: ClassInstance) -> Self {
        let [constant_buffer, offset, first_texture, first_sampler] = this;
        Self { function_table, constant_buffer, offset, first_texture, first_sampler }
    }
}

impl From<&InstanceRecord> for ClassInstance {
    fn from(record: &InstanceRecord) -> Self {
        Self::new(record.function_table)
            .with_data(record.constant_buffer, record.offset)
            .with_resources(record.first_texture, record.first_sampler)
    }
}

/// Some components of an output that go to a stream output buffer.
#[repr(C)]
pub struct CaptureRecord {
    /// NULL is a gap.
    semantic: *const c_char,
    semantic_index: u32,
    stream: u32,
    buffer: u32,
    first_component: u32,
    components: u32,
}

impl CaptureRecord {
    pub unsafe fn entry(&self) -> StreamOutputEntry {
        let &Self { semantic_index, buffer, components, .. } = self;
        match text(self.semantic, "semantic").map(|name| name.to_string_lossy()) {
            Ok(name) => StreamOutputEntry::new(buffer, &name, semantic_index, components),
            Err(_) => StreamOutputEntry::gap(buffer, components),
        }
        .with_stream(self.stream)
        .with_first_component(self.first_component)
    }
}

/// An element of a neighbouring stage's signature.
#[repr(C)]
pub struct ElementRecord {
    semantic: *const c_char,
    semantic_index: u32,
    /// `DXSPV_NONE` if it has a register of its own.
    register_index: u32,
    /// Bit 0 is x.
    mask: u32,
    /// A `dxspv_component_type`.
    component_type: u32,
    /// A D3D_NAME, or 0.
    system_value: u32,
    stream: u32,
}

impl ElementRecord {
    pub unsafe fn element(&self) -> Outcome<SignatureElement> {
        let name = text(self.semantic, "semantic")?.to_string_lossy();
        let kind = numbered("component type", self.component_type, ComponentType::from_number)?;
        let mask = numbered("mask", self.mask, |mask| (mask < 16).then_some(mask as u8))?;
        let element =
            SignatureElement::new(&name, self.semantic_index, self.register_index, mask, kind);
        Ok(element.with_system_value(self.system_value).with_stream(self.stream))
    }
}
