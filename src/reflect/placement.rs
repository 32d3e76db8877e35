//! Gives a descriptor its set and binding, by the host's rules or else by the layout.

use super::by_register::{first_rules, repays_an_index};
use super::indirection::ADDRESS_BYTES;
use crate::analysis::Context;
use crate::error::{Result, bail, error};
use crate::interface::{AddressPlace, Binding, BindingSource, DescriptorType, Stage};
use crate::options::{BindingLayout, BindingRule, BindingShifts, ViewKind};

/// The kinds of descriptor in [`BindingLayout::PerStage`]. The register classes come first.
mod kind {
    pub const COUNTER: u32 = 4;
    pub const PAIR: u32 = 5;
    pub const OWN_BUFFER: u32 = 6;
    pub const TABLE: u32 = 7;
    pub const COUNT: u32 = 8;
}

/// Places the bindings. `reaches` says for each how far past its first register a literal goes, and
/// the combined pairs follow one another from `first_pair` on.
pub fn place_all(
    bindings: &mut [Binding],
    reaches: &[u32],
    first_pair: usize,
    context: Context,
) -> Result<()> {
    let (rules, stage) = (&context.options.rules, context.stage);
    let known =
        repays_an_index(rules.len(), bindings.len()).then(|| first_rules(rules, bindings, stage));
    for (index, &reach) in reaches.iter().enumerate() {
        let (earlier, rest) = bindings.split_at_mut(index);
        let binding = &mut rest[0];
        let candidates = match &known {
            Some(first) => first[index].map_or(&[][..], |rule| &rules[rule..]),
            None => rules,
        };
        match candidates.iter().find_map(|rule| Some((rule, offset_in(rule, binding, stage)?))) {
            Some((rule, offset)) => apply(rule, offset, reach, binding)?,
            None => follow_layout(binding, context, earlier.get(first_pair..).unwrap_or_default())?,
        }
    }
    Ok(())
}

fn follow_layout(binding: &mut Binding, context: Context, earlier_pairs: &[Binding]) -> Result<()> {
    let source = binding.source;
    let number = match context.options.layout {
        BindingLayout::PerStage => per_stage(source, context.stage, earlier_pairs.len() as u32),
        BindingLayout::Shifted(shifts) => shifted(source, shifts, earlier_pairs),
        BindingLayout::RulesOnly => None,
    };
    let Some(number) = number else {
        let stage = context.stage;
        bail!(InvalidOptions, "the {stage} shader uses {source}, for which there is no binding");
    };
    binding.set = source.register().map_or(0, |register| register.space);
    binding.binding = number;
    binding.descriptor_count = binding.register_count;
    binding.is_array = binding.register_count != Some(1);
    Ok(())
}

/// How many registers into `rule` the binding starts, if the rule covers it.
#[inline]
pub(super) fn offset_in(rule: &BindingRule, binding: &Binding, stage: Stage) -> Option<u32> {
    use BindingSource::{Counter, Register};
    let offset = match (binding.source, rule.source) {
        (Register(register), Register(first)) | (Counter(register), Counter(first)) => {
            register.offset_from(first)?
        }
        (source, other) => (source == other).then_some(0)?,
    };
    let fits = rule.count.is_none_or(|count| offset < count)
        && rule.stage.is_none_or(|only| only == stage)
        && rule.view_kind.is_none_or(|kind| {
            binding.holds_constants() || is_of_kind(binding.descriptor_type, kind)
        });
    fits.then_some(offset)
}

fn is_of_kind(descriptor: DescriptorType, kind: ViewKind) -> bool {
    use DescriptorType::*;
    match descriptor {
        Sampler | UniformBuffer => true,
        SampledImage | StorageImage | CombinedImageSampler => kind == ViewKind::Image,
        UniformTexelBuffer | StorageTexelBuffer => {
            matches!(kind, ViewKind::Buffer | ViewKind::TexelBuffer)
        }
        StorageBuffer => matches!(kind, ViewKind::Buffer | ViewKind::StorageBuffer),
    }
}

fn apply(rule: &BindingRule, offset: u32, reach: u32, binding: &mut Binding) -> Result<()> {
    let source = binding.source;
    let is_table = source.register().is_none();
    let count = if is_table { binding.register_count } else { rule.count };
    if let Some(register) = source.register()
        && count.is_some_and(|count| reach >= count - offset)
    {
        let missing = crate::interface::Register { index: register.index + reach, ..register };
        bail!(InvalidOptions, "the shader uses {missing}, past the binding that holds {register}");
    }
    let start = rule.array_offset.unwrap_or(0);
    let after_start = |elements: u32| {
        let overflow = || error!(InvalidOptions, "the array offset of {source} is too large");
        start.checked_add(elements).ok_or_else(overflow)
    };
    binding.set = rule.set;
    binding.binding = rule.binding;
    binding.first_element = after_start(offset)?;
    binding.descriptor_count =
        count.filter(|_| rule.pushed_offset.is_none()).map(after_start).transpose()?;
    binding.is_array = binding.descriptor_count != Some(1) || rule.array_offset.is_some();
    binding.pushed_offset = rule.pushed_offset;
    binding.counter_word = rule.counter_word;
    binding.indirection = rule.indirection;
    if let Some(AddressPlace::Pushed(first)) = &mut binding.indirection.address {
        *first = first.saturating_add(offset.saturating_mul(ADDRESS_BYTES));
    }
    Ok(())
}

fn per_stage(source: BindingSource, stage: Stage, earlier_pairs: u32) -> Option<u32> {
    let (kind, index) = match source {
        BindingSource::Register(register) => (register.class as u32, register.index),
        BindingSource::Counter(register) => (kind::COUNTER, register.index),
        BindingSource::Combined(..) => (kind::PAIR, earlier_pairs),
        BindingSource::ClassInstances => (kind::OWN_BUFFER, 0),
        BindingSource::ImmediateConstants => (kind::OWN_BUFFER, 1),
        // The host has placed it.
        BindingSource::HostValues
        | BindingSource::AddressTable
        | BindingSource::OffsetTable
        | BindingSource::PushedValues => return None,
        BindingSource::ConstantBufferTable => (kind::TABLE, 0),
        BindingSource::SamplerTable => (kind::TABLE, 1),
        BindingSource::ResourceTable(dimension, component) => {
            (kind::TABLE, 2 + 3 * (dimension as u32 - 1) + (component as u32 - 1))
        }
    };
    let stride = kind::COUNT * Stage::ALL.len() as u32;
    index.checked_mul(stride)?.checked_add(kind::COUNT * stage as u32 + kind)
}

fn shifted(source: BindingSource, shifts: BindingShifts, earlier_pairs: &[Binding]) -> Option<u32> {
    match (source, shifts.combined) {
        (BindingSource::Combined(..), Some(first)) => first.checked_add(earlier_pairs.len() as u32),
        (BindingSource::Combined(texture, _), None)
            if earlier_pairs.last().is_some_and(|pair| pair.source.register() == Some(texture)) =>
        {
            None
        }
        (BindingSource::Register(register) | BindingSource::Combined(register, _), _) => {
            register.index.checked_add(shifts.classes[register.class as usize])
        }
        (BindingSource::Counter(register), _) => register.index.checked_add(shifts.counters?),
        _ => None,
    }
}
