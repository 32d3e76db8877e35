//! Turns the caller's interface into binding rules. A runtime lists its whole root signature, so
//! only the entries that the shader declares become rules.

use super::abi::*;
use super::scan::{Declared, Usage};
use crate::dxbc::Range;
use crate::interface::{Register, RegisterClass, Stage};
use crate::root_signature::range_type;
use crate::{
    BindingLayout, BindingRule, BindingSource, Options, PushConstantRule, ViewKind, Visibility,
};

const NO_INTERFACE: Interface = Interface {
    link: Link { kind: Interface::KIND, next: std::ptr::null_mut() },
    bindings: List::EMPTY,
    push_constants: List::EMPTY,
    pairs: List::EMPTY,
    counters: List::EMPTY,
};

struct Binder<'a> {
    interface: &'a Interface,
    offsets: Option<&'a Offsets>,
    visibility: u32,
    /// Where the caller lists nothing, descriptors count up in set 0, in the order of declaration.
    next_binding: u32,
}

pub unsafe fn add(options: &mut Options, info: &CompileInfo, stage: Stage, usage: &Usage) {
    let mut binder = Binder {
        interface: info.find().unwrap_or(&NO_INTERFACE),
        offsets: info.find(),
        visibility: match stage {
            Stage::Compute => VISIBILITY_COMPUTE,
            _ => Visibility::of_stage(stage) as u32,
        },
        next_binding: 0,
    };
    options.layout = BindingLayout::RulesOnly;
    options.rules.clear();
    options.push_constants.clear();
    options.combined_samplers = false;
    for pair in binder.interface.pairs.as_slice().iter().filter(|pair| binder.sees(pair.visibility))
    {
        let Pair { texture_space, texture, sampler_space, sampler } = pair.pair;
        let texture = Register::new(RegisterClass::Resource, texture_space, texture);
        let source = match sampler {
            NO_SAMPLER => texture.into(),
            _ => BindingSource::Combined(
                texture,
                Register::new(RegisterClass::Sampler, sampler_space, sampler),
            ),
        };
        options.combined_samplers = true;
        options.rules.push(BindingRule::new(source, pair.place.set, pair.place.binding));
    }
    for declared in &usage.declared {
        if let Some(rule) = binder.push_constants(declared.range.first) {
            options.push_constants.push(rule);
            continue;
        }
        options.rules.extend(binder.descriptor(declared));
        if declared.has_counter() {
            options.rules.extend(binder.counter(declared.range));
        }
    }
}

impl Binder<'_> {
    fn sees(&self, visibility: u32) -> bool {
        visibility == Visibility::All as u32 || visibility == self.visibility
    }

    unsafe fn push_constants(&self, register: Register) -> Option<PushConstantRule> {
        let found = self.interface.push_constants.as_slice().iter().find(|found| {
            register == Register::new(RegisterClass::ConstantBuffer, found.space, found.index)
                && self.sees(found.visibility)
        })?;
        Some(PushConstantRule::new(register, found.offset, found.size))
    }

    fn next_in_set_0(&mut self, source: BindingSource, range: Range) -> BindingRule {
        self.next_binding += 1;
        BindingRule::new(source, 0, self.next_binding - 1).with_count(range.count)
    }

    unsafe fn descriptor(&mut self, declared: &Declared) -> Option<BindingRule> {
        let (bindings, wanted) = (self.interface.bindings.as_slice(), declared.range.first);
        if bindings.is_empty() {
            return Some(self.next_in_set_0(wanted.into(), declared.range));
        }
        let (flag, view_kind) = match wanted.class {
            RegisterClass::ConstantBuffer | RegisterClass::Sampler => (0, None),
            _ if declared.is_image() => (BINDING_IMAGE, Some(ViewKind::Image)),
            _ => (BINDING_BUFFER, Some(ViewKind::Buffer)),
        };
        let class = range_type(wanted.class);
        let position = bindings.iter().position(|found| {
            found.class == class
                && found.flags & flag == flag
                && self.sees(found.visibility)
                && covers(found.space, found.index, found.place, wanted)
        })?;
        let first = Register { index: bindings[position].index, ..wanted };
        let rule = self.rule(first.into(), bindings[position].place, |all| all.bindings, position);
        Some(BindingRule { view_kind, ..rule })
    }

    unsafe fn counter(&mut self, range: Range) -> Option<BindingRule> {
        let counters = self.interface.counters.as_slice();
        if counters.is_empty() && self.interface.bindings.count == 0 {
            return Some(self.next_in_set_0(BindingSource::Counter(range.first), range));
        }
        let position = counters.iter().position(|found| {
            self.sees(found.visibility)
                && covers(found.space, found.index, found.place, range.first)
        })?;
        let source =
            BindingSource::Counter(Register { index: counters[position].index, ..range.first });
        Some(self.rule(source, counters[position].place, |all| all.counters, position))
    }

    /// The rule for entry `position` of a list, whose offsets `select` picks.
    unsafe fn rule(
        &self,
        source: BindingSource,
        place: Place,
        select: fn(&Offsets) -> *const Offset,
        position: usize,
    ) -> BindingRule {
        let count = (place.count != u32::MAX).then_some(place.count.max(1));
        let mut rule = BindingRule::new(source, place.set, place.binding).with_count(count);
        if let Some(offsets) = self.offsets.filter(|offsets| !select(offsets).is_null()) {
            let Offset { fixed, pushed_index } = *select(offsets).add(position);
            rule.array_offset = (fixed != 0).then_some(fixed);
            rule.pushed_offset = (pushed_index != u32::MAX)
                .then(|| offsets.table_offset.saturating_add(pushed_index.saturating_mul(4)));
        }
        rule
    }
}

fn covers(space: u32, first: u32, place: Place, register: Register) -> bool {
    space == register.space
        && register.index.checked_sub(first).is_some_and(|at| at < place.count.max(1))
}
