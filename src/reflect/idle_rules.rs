//! Warns of rules that could have no effect on any shader. One that only this shader has no use
//! for is usual, and so is one that an earlier rule overrides.

use std::fmt::Display;

use super::needs::add_warning;
use crate::interface::{BindingSource, Register, RegisterClass};
use crate::options::{BindingRule, Options, ViewKind};

#[inline]
pub(super) fn warn(warnings: &mut Vec<String>, options: &Options) {
    for rule in &options.rules {
        if let Some(reason) = why_idle(rule, options) {
            add(warnings, "binding rule", &rule.source, reason);
        }
    }
    let is_set = !(options.push_constants.is_empty()
        && options.sample_counts.is_empty()
        && options.uav_formats.is_empty()
        && options.unbound.is_empty()
        && options.comparisons.is_empty()
        && options.max_lods.is_empty());
    if is_set {
        warn_of_classes(warnings, options);
    }
}

#[cold]
fn add(warnings: &mut Vec<String>, what: &str, subject: &dyn Display, reason: &str) {
    add_warning(warnings, &format!("the {what} for {subject} has no effect: {reason}"));
}

#[inline]
fn why_idle(rule: &BindingRule, options: &Options) -> Option<&'static str> {
    use {BindingSource::*, RegisterClass::*};
    Some(match rule.source {
        _ if rule.count == Some(0) => "its count is 0",
        Counter(uav) if uav.class != Uav => "only a u# has a counter",
        Counter(_) if rule.view_kind == Some(ViewKind::Image) => "a counter is no image",
        Combined(texture, sampler) if (texture.class, sampler.class) != (Resource, Sampler) => {
            "a pair is a t# and an s#"
        }
        Combined(..) if !options.combined_samplers => "combined_samplers is off",
        ImmediateConstants if options.immediate_constants_buffer.is_none() => {
            "immediate_constants_buffer is not set"
        }
        HostValues => "each value names its own buffer",
        _ => return None,
    })
}

#[inline(never)]
fn warn_of_classes(warnings: &mut Vec<String>, options: &Options) {
    use RegisterClass::*;
    let mut check = |what, class, reason, registers: &mut dyn Iterator<Item = &Register>| {
        registers.filter(|it| it.class != class).for_each(|it| add(warnings, what, it, reason));
    };
    let mut pushed = options.push_constants.iter().map(|rule| &rule.register);
    check("push constant rule", ConstantBuffer, "it is no b#", &mut pushed);
    check("sample count", Resource, "it is no t#", &mut options.sample_counts.keys());
    check("format", Uav, "it is no u#", &mut options.uav_formats.keys());
    check("comparison", Sampler, "it is no s#", &mut options.comparisons.keys());
    check("maximum LOD", Sampler, "it is no s#", &mut options.max_lods.keys());
    for sampler in options.unbound.iter().filter(|it| it.class == Sampler) {
        add(warnings, "empty slot", sampler, "a sampler is always bound");
    }
}
