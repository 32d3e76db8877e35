//! The buffers that go by address. Like a root descriptor, one without a size has no bounds, so a
//! job that leaves it has no defined result, and could crash the device.

use std::cell::Cell;

use crate::exec::Job;
use crate::interface::{Binding, BindingSource, Register, RegisterClass};
use crate::translator::Translator;

#[derive(Default)]
pub struct Addressed {
    buffers: Vec<Binding>,
    may_fault: Cell<bool>,
}

impl Addressed {
    pub fn of(job: &Job) -> Self {
        let has_addresses = job.options.rules.iter().any(|it| it.indirection.address.is_some());
        let shaders = job.shaders.iter().filter(|_| has_addresses);
        let reflections = shaders.flat_map(|it| Translator::new().reflect(it, &job.options));
        let buffers = reflections.flat_map(|it| it.addressed_buffers).collect();
        Self { buffers, ..Self::default() }
    }

    pub fn is_unchecked(&self, register: Register) -> bool {
        self.buffers.iter().any(|buffer| {
            let BindingSource::Register(first) = buffer.source else { return false };
            let is_within = |offset| buffer.register_count.is_none_or(|count| offset < count);
            buffer.offset_table().is_none() && register.offset_from(first).is_some_and(is_within)
        })
    }

    pub fn note_outside(&self, register: Register) {
        self.may_fault.set(self.may_fault.get() || self.is_unchecked(register));
    }

    /// An index that is unknown or past its range could pick any address.
    pub fn note_unknown_slot(&self, class: RegisterClass) {
        let is_of_class = |it: &Binding| it.source.register().is_none_or(|it| it.class == class);
        self.may_fault.set(self.may_fault.get() || self.buffers.iter().any(is_of_class));
    }

    pub fn may_fault(&self) -> bool {
        self.may_fault.get()
    }
}
