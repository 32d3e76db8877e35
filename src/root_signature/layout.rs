//! The Vulkan pipeline layout of a root signature. One list feeds both the host's layout and the
//! rules that shaders are translated with, so the two can't disagree.

use super::{RootContent, RootSignature, Visibility, with_offsets};
use crate::interface::{
    BindingSource, DescriptorType, PushConstantBlock, Register, RegisterClass, Stage,
};
use crate::options::{BindingLayout, BindingRule, BufferKind, Options, PushConstantRule, ViewKind};

/// The bindings that each root descriptor, range and static sampler sets aside.
const BINDINGS_PER_ENTRY: u32 = 4;
const COUNTER_BINDING: u32 = 3;

/// One `VkDescriptorSetLayoutBinding` of a root signature's layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RootBinding {
    source: BindingSource,
    binding: u32,
    descriptor_type: DescriptorType,
    count: Option<u32>,
    stage_flags: u32,
    view_kind: Option<ViewKind>,
    parameter: Option<usize>,
    table_offset: Option<u32>,
    static_sampler: Option<usize>,
}

impl RootBinding {
    /// The first register, or its counter.
    pub fn source(&self) -> BindingSource {
        self.source
    }

    /// The descriptor set, which is 0.
    pub fn set(&self) -> u32 {
        0
    }

    /// The binding number.
    pub fn binding(&self) -> u32 {
        self.binding
    }

    /// The Vulkan descriptor type.
    pub fn descriptor_type(&self) -> DescriptorType {
        self.descriptor_type
    }

    /// The `descriptorCount`. For an unbounded range it is the host's to choose.
    pub fn descriptor_count(&self) -> Option<u32> {
        self.count
    }

    /// The `VkShaderStageFlags` that visibility and the deny flags leave.
    pub fn stage_flags(&self) -> u32 {
        self.stage_flags
    }

    /// The index of the root parameter that fills it, unless it is a static sampler.
    pub fn parameter(&self) -> Option<usize> {
        self.parameter
    }

    /// For a range, the descriptors from the start of its table.
    pub fn table_offset(&self) -> Option<u32> {
        self.table_offset
    }

    /// For a static sampler, its index in [`RootSignature::static_samplers`].
    pub fn static_sampler(&self) -> Option<usize> {
        self.static_sampler
    }
}

/// The stages in the order of Vulkan's stage bits, which Direct3D's deny flags share.
const STAGES: [Stage; 6] =
    [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel, Stage::Compute];

/// The stages to make a rule for; `None` stands for all.
pub(super) fn rule_stages(stage_flags: u32) -> Vec<Option<Stage>> {
    if stage_flags == Stage::ALL_FLAGS {
        return vec![None];
    }
    STAGES.into_iter().filter(|&stage| stage_flags & stage.vulkan_flag() != 0).map(Some).collect()
}

fn buffer_type(class: RegisterClass, kind: BufferKind) -> DescriptorType {
    match (class, kind) {
        (_, BufferKind::Storage) => DescriptorType::StorageBuffer,
        (RegisterClass::Uav, _) => DescriptorType::StorageTexelBuffer,
        _ => DescriptorType::UniformTexelBuffer,
    }
}

/// The bindings of one entry: each one's number within the entry, type, and the views it takes.
fn entry_bindings(
    class: RegisterClass,
    in_table: bool,
    options: &Options,
) -> Vec<(u32, DescriptorType, Option<ViewKind>)> {
    let (image, raw) = match class {
        RegisterClass::ConstantBuffer if options.storage_constant_buffers => {
            return vec![(0, DescriptorType::StorageBuffer, None)];
        }
        RegisterClass::ConstantBuffer => return vec![(0, DescriptorType::UniformBuffer, None)],
        RegisterClass::Sampler => return vec![(0, DescriptorType::Sampler, None)],
        RegisterClass::Resource => (DescriptorType::SampledImage, options.raw_resources),
        RegisterClass::Uav => (DescriptorType::StorageImage, options.raw_uavs),
    };
    let buffer = |kind| match kind {
        BufferKind::Texel => (1, buffer_type(class, kind), Some(ViewKind::TexelBuffer)),
        BufferKind::Storage => (2, buffer_type(class, kind), Some(ViewKind::StorageBuffer)),
    };
    if !in_table {
        return vec![buffer(raw)];
    }
    let mut bindings = vec![(0, image, Some(ViewKind::Image)), buffer(BufferKind::Texel)];
    bindings.extend((raw == BufferKind::Storage).then(|| buffer(raw)));
    let counter = (COUNTER_BINDING, buffer_type(class, options.counters), None);
    bindings.extend((class == RegisterClass::Uav).then_some(counter));
    bindings
}

impl RootSignature {
    pub(super) fn stage_flags(&self, visibility: Visibility) -> u32 {
        let denied = self.flags >> 1 & 0x1f;
        let sees =
            |&stage: &Stage| [Visibility::All, Visibility::of_stage(stage)].contains(&visibility);
        STAGES.into_iter().filter(sees).map(Stage::vulkan_flag).sum::<u32>() & !denied
    }

    /// The descriptors of the pipeline layout, by binding. Of the options, the kinds of descriptor
    /// for constant buffers, raw buffers and counters count.
    ///
    /// Root descriptors and ranges are numbered in order from 0, and the static samplers after
    /// them. Entry n has binding 4n for a constant buffer, sampler or image, 4n + 1 for texel
    /// buffers, 4n + 2 for storage buffers and 4n + 3 for UAV counters. A range has all that its
    /// class allows, because only the shader says what a register holds.
    pub fn bindings(&self, options: &Options) -> Vec<RootBinding> {
        let (mut bindings, mut base) = (Vec::new(), 0);
        let mut add = |first: Register,
                       count,
                       visibility,
                       owner: Result<usize, usize>,
                       table_offset: Option<u32>| {
            for (number, descriptor_type, view_kind) in
                entry_bindings(first.class, table_offset.is_some(), options)
            {
                let is_counter = number == COUNTER_BINDING;
                bindings.push(RootBinding {
                    source: if is_counter { BindingSource::Counter(first) } else { first.into() },
                    binding: base + number,
                    descriptor_type,
                    count,
                    stage_flags: self.stage_flags(visibility),
                    view_kind,
                    parameter: owner.ok(),
                    table_offset,
                    static_sampler: owner.err(),
                });
            }
            base += BINDINGS_PER_ENTRY;
        };
        for (index, parameter) in self.parameters.iter().enumerate() {
            match &parameter.content {
                RootContent::Table(ranges) => {
                    for (range, offset) in with_offsets(ranges) {
                        let offset = offset.or(Some(u32::MAX));
                        add(range.first, range.count(), parameter.visibility, Ok(index), offset);
                    }
                }
                &RootContent::Descriptor { register, .. } => {
                    add(register, Some(1), parameter.visibility, Ok(index), None);
                }
                RootContent::Constants { .. } => {}
            }
        }
        for (index, sampler) in self.samplers.iter().enumerate() {
            add(sampler.register, Some(1), sampler.visibility, Err(index), None);
        }
        bindings
    }

    /// The pipeline layout's one `VkPushConstantRange`, unless no stage sees any push constant. It
    /// spans the root constants and whatever else `options` puts into push constants.
    pub fn push_constant_block(&self, options: &Options) -> Option<PushConstantBlock> {
        let roots =
            self.push_constants().into_iter().map(|it| (it.stage_flags, it.offset, it.size));
        PushConstantBlock::around(roots.chain(options.push_constant_parts()))
            .filter(|_| options.pushed_buffer.is_none())
    }

    /// Where the root constants lie in the push constants: one after another from byte 0. For the
    /// pipeline layout, take [`Self::push_constant_block`].
    pub fn push_constants(&self) -> Vec<RootConstants> {
        let (mut constants, mut offset) = (Vec::new(), 0u32);
        for (parameter, found) in self.parameters.iter().enumerate() {
            if let RootContent::Constants { register, words } = found.content {
                let (size, stage_flags) =
                    (words.saturating_mul(4), self.stage_flags(found.visibility));
                constants.push(RootConstants { parameter, register, offset, size, stage_flags });
                offset = offset.saturating_add(size);
            }
        }
        constants
    }
}

/// Where a root parameter's constants lie in the push constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RootConstants {
    /// The index of the root parameter.
    pub parameter: usize,
    /// The `b#`.
    pub register: Register,
    /// The offset in bytes.
    pub offset: u32,
    /// The size in bytes.
    pub size: u32,
    /// The `VkShaderStageFlags` that visibility and the deny flags leave. `vkCmdPushConstants`
    /// takes those of [`RootSignature::push_constant_block`] instead.
    pub stage_flags: u32,
}

impl Options {
    /// Places descriptors as [`RootSignature::bindings`] and [`RootSignature::push_constants`] list
    /// them. A shader that uses a register which the signature doesn't show to its stage is an error.
    ///
    /// Rules that were added before come first.
    #[must_use]
    pub fn with_root_signature(mut self, signature: &RootSignature) -> Self {
        // Rules for both kinds of raw buffer, so that the kind can still be chosen afterwards.
        let as_texels =
            Self::new().with_raw_resources(BufferKind::Texel).with_raw_uavs(BufferKind::Texel);
        let mut bindings = signature.bindings(&Self::new());
        bindings.extend(signature.bindings(&as_texels));
        bindings.sort_by_key(|binding| binding.binding);
        bindings.dedup_by_key(|binding| binding.binding);
        for found in bindings {
            let rule =
                BindingRule::new(found.source, found.set(), found.binding).with_count(found.count);
            let for_stage = |stage| BindingRule { stage, view_kind: found.view_kind, ..rule };
            self.rules.extend(rule_stages(found.stage_flags).into_iter().map(for_stage));
        }
        for RootConstants { register, offset, size, stage_flags, .. } in signature.push_constants()
        {
            let for_stage = |stage| PushConstantRule { register, offset, size, stage };
            self.push_constants.extend(rule_stages(stage_flags).into_iter().map(for_stage));
        }
        self.with_layout(BindingLayout::RulesOnly)
    }
}
