//! A root signature as a Direct3D 12 runtime binds it: tables are offsets into heaps, and root
//! descriptors are device addresses. Only push constants then change between draws.

use super::layout::rule_stages;
use super::{RootContent, RootSignature, with_offsets};
use crate::interface::{BindingSource, DescriptorType, Register, RegisterClass};
use crate::options::{BindingLayout, BindingRule, Options, PushConstantRule, ViewKind};

/// How a host keeps its descriptor heaps, for [`Options::with_root_signature_in_heaps`].
///
/// | Set | Binding | Holds |
/// |---|---|---|
/// | 0 | 0 | The [offset table](Self::with_offset_table): a storage buffer |
/// | 0 | 1 | The device addresses of UAV counters, by heap index: a storage buffer |
/// | 0 | 2 to 7 | The heap of views, once for each `VkDescriptorType` of that number. Constant buffers are in 6, also as storage buffers |
/// | 1 | 0 | The heap of samplers |
/// | 2 | n | Static sampler n |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct HeapLayout {
    is_mutable: bool,
    has_offset_table: bool,
}

const VIEW_SET: u32 = 0;
const OFFSET_TABLE: u32 = 0;
const COUNTER_TABLE: u32 = 1;
const SAMPLER_SET: u32 = 1;
const STATIC_SAMPLER_SET: u32 = 2;

impl HeapLayout {
    /// An array for each type of descriptor, and no offset table.
    pub fn new() -> Self {
        Self::default()
    }

    /// All views share binding 2, as `VK_EXT_mutable_descriptor_type` allows.
    #[must_use]
    pub fn with_mutable_descriptors(self, is_mutable: bool) -> Self {
        Self { is_mutable, ..self }
    }

    /// Buffer views in the heap take their offsets and sizes from
    /// [a table](BindingRule::with_offset_table), by heap index.
    #[must_use]
    pub fn with_offset_table(self, has_offset_table: bool) -> Self {
        Self { has_offset_table, ..self }
    }

    /// The rules for a range, before its place in the heap is known.
    fn rules(self, first: Register) -> Vec<BindingRule> {
        use DescriptorType::*;
        let view = |kind: DescriptorType| {
            let binding = if self.is_mutable { SampledImage } else { kind };
            let rule = BindingRule::new(first, VIEW_SET, binding as u32);
            if self.has_offset_table {
                rule.with_offset_table(VIEW_SET, OFFSET_TABLE)
            } else {
                rule
            }
        };
        let (image, texels) = match first.class {
            RegisterClass::ConstantBuffer => return vec![view(UniformBuffer)],
            RegisterClass::Sampler => return vec![BindingRule::new(first, SAMPLER_SET, 0)],
            RegisterClass::Resource => (SampledImage, UniformTexelBuffer),
            RegisterClass::Uav => (StorageImage, StorageTexelBuffer),
        };
        let mut rules = vec![
            view(image).with_view_kind(ViewKind::Image),
            view(texels).with_view_kind(ViewKind::TexelBuffer),
            view(StorageBuffer).with_view_kind(ViewKind::StorageBuffer),
        ];
        if first.class == RegisterClass::Uav {
            let counters = BindingSource::Counter(first);
            rules.push(BindingRule::address_table(counters, VIEW_SET, COUNTER_TABLE));
        }
        rules
    }
}

impl RootSignature {
    /// Where each root parameter starts in the push constants under
    /// [`Options::with_root_signature_in_heaps`], and then where the last one ends, in bytes.
    ///
    /// They follow one another as Direct3D counts them: a table is its first index in the heap, in 4
    /// bytes, and a root descriptor its address, in 8.
    pub fn argument_offsets(&self) -> Vec<u32> {
        let sizes = self.parameters.iter().map(|parameter| match parameter.content {
            RootContent::Table(_) => 4,
            RootContent::Descriptor { .. } => 8,
            RootContent::Constants { words, .. } => words.saturating_mul(4),
        });
        let ends = sizes.scan(0u32, |end, size| {
            *end = end.saturating_add(size);
            Some(*end)
        });
        [0].into_iter().chain(ends).collect()
    }
}

impl Options {
    /// Places a root signature's registers in heaps, and its arguments in the push constants at
    /// [`RootSignature::argument_offsets`]. A shader that uses any other register is an error.
    ///
    /// Rules that were added before come first.
    #[must_use]
    pub fn with_root_signature_in_heaps(
        mut self,
        signature: &RootSignature,
        heaps: HeapLayout,
    ) -> Self {
        let mut rules = Vec::new();
        for (parameter, offset) in signature.parameters.iter().zip(signature.argument_offsets()) {
            for stage in rule_stages(signature.stage_flags(parameter.visibility)) {
                let mut add = |rule| rules.push(BindingRule { stage, ..rule });
                match &parameter.content {
                    RootContent::Table(ranges) => {
                        for (range, start) in with_offsets(ranges) {
                            for rule in heaps.rules(range.first) {
                                add(rule
                                    .with_count(range.count())
                                    .with_array_offset(start.unwrap_or(u32::MAX))
                                    .with_pushed_offset(offset));
                            }
                        }
                    }
                    &RootContent::Descriptor { register, .. } => {
                        add(BindingRule::pushed_address(register, offset));
                    }
                    &RootContent::Constants { register, words } => {
                        let size = words.saturating_mul(4);
                        self.push_constants.push(PushConstantRule {
                            register,
                            offset,
                            size,
                            stage,
                        });
                    }
                }
            }
        }
        for (binding, sampler) in (0..).zip(&signature.samplers) {
            let rule = BindingRule::new(sampler.register, STATIC_SAMPLER_SET, binding);
            let stages = rule_stages(signature.stage_flags(sampler.visibility));
            rules.extend(stages.into_iter().map(|stage| BindingRule { stage, ..rule }));
        }
        rules.into_iter().fold(self, Self::with_binding).with_layout(BindingLayout::RulesOnly)
    }
}
