//! The text form, one element to a line. Defaults are left out, but for a sampler's filter.

use std::fmt;

use super::names::{self, Names};
use super::{
    DescriptorRange, RootContent, RootParameter, RootSignature, StaticSampler, Visibility,
};
use crate::interface::Register;

/// The arguments of one element.
struct Arguments(Vec<String>);

impl Arguments {
    fn of(register: Register) -> Self {
        let name = format!("{}{}", register.class.name(), register.index);
        Self(vec![name]).with("space", (register.space != 0).then_some(register.space))
    }

    fn with(mut self, key: &str, value: Option<impl fmt::Display>) -> Self {
        self.0.extend(value.map(|value| format!("{key} = {value}")));
        self
    }

    fn with_flags(self, names: Names, flags: u32) -> Self {
        self.with("flags", (flags != 0).then(|| flag_list(names, flags)))
    }

    fn with_visibility(self, visibility: Visibility) -> Self {
        self.with("visibility", (visibility != Visibility::All).then(|| visibility.name()))
    }

    fn call(self, name: &str) -> String {
        format!("{name}({})", self.0.join(", "))
    }
}

fn flag_list(names: Names, flags: u32) -> String {
    match names.flag_names(flags) {
        Some(list) if !list.is_empty() => list.join(" | "),
        _ => flags.to_string(),
    }
}

fn range(range: &DescriptorRange) -> String {
    let count = range.count().map_or("unbounded".into(), |count| count.to_string());
    Arguments::of(range.first)
        .with("numDescriptors", (range.count != 1).then_some(count))
        .with("offset", range.offset())
        .with_flags(names::DESCRIPTOR_FLAGS, range.flags)
        .call(names::clause(range.first.class))
}

fn parameter(parameter: &RootParameter) -> String {
    let (name, arguments) = match parameter.content {
        RootContent::Table(ref ranges) => {
            ("DescriptorTable", Arguments(ranges.iter().map(range).collect()))
        }
        RootContent::Constants { register, words } => {
            let mut arguments = Arguments::of(register);
            arguments.0.insert(0, format!("num32BitConstants = {words}"));
            ("RootConstants", arguments)
        }
        RootContent::Descriptor { register, flags } => {
            let arguments = Arguments::of(register).with_flags(names::DESCRIPTOR_FLAGS, flags);
            (names::clause(register.class), arguments)
        }
    };
    arguments.with_visibility(parameter.visibility).call(name)
}

fn sampler(sampler: &StaticSampler) -> String {
    let default = StaticSampler::new(sampler.register);
    let mut arguments = Arguments::of(sampler.register);
    for ((key, names, value), usual) in
        sampler.named_values().into_iter().zip(default.named_values())
    {
        arguments =
            arguments.with(key, names.name(value).filter(|_| value != usual.2 || key == "filter"));
    }
    for ((key, value), usual) in sampler.float_values().into_iter().zip(default.float_values()) {
        let differs = value.to_bits() != usual.1.to_bits();
        arguments = arguments.with(key, differs.then(|| format!("{value:?}")));
    }
    let anisotropy = Some(sampler.max_anisotropy).filter(|&value| value != default.max_anisotropy);
    arguments
        .with("maxAnisotropy", anisotropy)
        .with_flags(names::SAMPLER_FLAGS, sampler.flags)
        .with_visibility(sampler.visibility)
        .call("StaticSampler")
}

/// Version 1.0's volatile flags are spelled out, so the text means the same in every version.
impl fmt::Display for RootSignature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RootFlags({})", flag_list(names::ROOT_FLAGS, self.flags))?;
        let elements =
            self.parameters.iter().map(parameter).chain(self.samplers.iter().map(sampler));
        elements.into_iter().try_for_each(|element| write!(f, ",\n{element}"))
    }
}
