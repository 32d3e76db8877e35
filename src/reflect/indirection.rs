//! What rules put between a register and its memory: pushed offsets, device addresses and tables.

use super::needs::add_warning;
use super::{Analyzed, Placement, Reflector};
use crate::error::{Result, bail};
use crate::interface::{
    AddressPlace, Binding, BindingSource, DescriptorType, PushConstantSource, Register, Use, Uses,
};

pub const ADDRESS_BYTES: u32 = 8;
const NO_SIZE: &str = "a buffer goes by address without an offset table, so its size reads as 0";

/// Room for sorting the bindings into descriptors and addresses.
#[derive(Default)]
pub struct Moves {
    bindings: Vec<Binding>,
    places: Vec<Placement>,
    /// Each with its set and binding.
    tables: Vec<(BindingSource, (u32, u32))>,
}

impl Reflector {
    /// Lists the push constants and the tables that the bindings' rules name.
    pub(super) fn follow_indirections(&mut self, analyzed: Analyzed) -> Result<()> {
        let (mut moves_buffers, mut uses_heap) = (false, [false; 2]);
        for index in 0..self.reflection.bindings.len() {
            let binding = &self.reflection.bindings[index];
            moves_buffers |= binding.indirection.moves_buffer();
            if let Some(offset) = binding.pushed_offset {
                uses_heap[binding.heap()] = true;
                let size = binding.pushed_offset_size();
                self.push(PushConstantSource::DescriptorOffset, offset, size)?;
            }
        }
        if moves_buffers {
            self.move_buffers(analyzed)?;
        }
        let sizes = analyzed.context.options.heap_sizes.into_iter().flatten();
        for (size, _) in sizes.zip(uses_heap).filter(|&(_, is_used)| is_used) {
            self.add_value(size, PushConstantSource::HeapSize)?;
        }
        Ok(())
    }

    #[cold]
    fn move_buffers(&mut self, analyzed: Analyzed) -> Result<()> {
        let mut lists = std::mem::take(&mut self.descriptors.moves);
        lists.bindings.append(&mut self.reflection.bindings);
        lists.tables.clear();
        lists.places.clear();
        for (index, mut binding) in lists.bindings.drain(..).enumerate() {
            if binding.indirection.address.is_some() {
                self.check_address(&mut binding, self.descriptors.reaches[index])?;
            }
            if !binding.can_be_a_part() {
                binding.indirection.offset_table = None;
            }
            lists.tables.extend(binding.offset_table().map(|it| (BindingSource::OffsetTable, it)));
            if binding.indirection.address == Some(AddressPlace::Table) {
                lists.tables.push((BindingSource::AddressTable, (binding.set, binding.binding)));
            }
            let reflection = &mut self.reflection;
            if binding.indirection.address.is_some() {
                lists.places.push(Placement::Address(reflection.addressed_buffers.len()));
                reflection.addressed_buffers.push(binding);
            } else {
                lists.places.push(Placement::Descriptor(reflection.bindings.len()));
                reflection.bindings.push(binding);
            }
        }
        self.renumber(&lists.places);

        // The constant buffers that went by address ask nothing of uniform buffers' size.
        self.reflection.uniform_buffer_range = 0;
        let own = [self.descriptors.class_instances, self.descriptors.immediate_constants];
        for index in own.into_iter().flatten() {
            self.need_uniform_vectors(self.reflection.bindings[index].size.unwrap_or(0) / 16);
        }
        for (range, info) in analyzed.analysis.ranges.all.iter().enumerate() {
            if let Placement::Descriptor(index) = self.descriptors.ranges[range].placement
                && self.reflection.bindings[index].descriptor_type == DescriptorType::UniformBuffer
            {
                self.need_uniform_vectors(info.needed_vectors());
            }
        }

        lists.tables.sort_unstable();
        lists.tables.dedup();
        for &(source, (set, binding)) in &lists.tables {
            let table =
                Binding::new(source, DescriptorType::StorageBuffer, Uses::none().with(Use::Read));
            self.reflection.bindings.push(Binding { set, binding, stride: Some(8), ..table });
        }
        self.descriptors.moves = lists;
        Ok(())
    }

    /// Refuses what has no address, and lists the pushed ones. Literals name registers up to
    /// `reach` past the binding's first.
    fn check_address(&mut self, binding: &mut Binding, reach: u32) -> Result<()> {
        let source = binding.source;
        let is_counter = matches!(source, BindingSource::Counter(_));
        let is_own =
            matches!(source, BindingSource::ClassInstances | BindingSource::ImmediateConstants);
        let is_plain_memory = binding.dimension.is_some_and(|it| it.is_untyped());
        if is_own || !(is_counter || is_plain_memory || binding.holds_constants()) {
            bail!(
                InvalidOptions,
                "{source} can't go by address: it is no constant, raw or structured buffer"
            );
        }
        if binding.has_use(Use::Feedback) {
            bail!(InvalidOptions, "{source} can't go by address: the shader asks if it is mapped");
        }
        (binding.descriptor_type, binding.image) = (DescriptorType::StorageBuffer, None);
        if binding.has_use(Use::Query)
            && binding.offset_table().is_none()
            && !self.reflection.warnings.iter().any(|it| it == NO_SIZE)
        {
            add_warning(&mut self.reflection.warnings, NO_SIZE);
        }
        let Some(first) = binding.pushed_address() else { return Ok(()) };
        let Some(register) = source.register().filter(|_| !binding.has_use(Use::DynamicIndex))
        else {
            bail!(InvalidOptions, "{source} is indexed at run time, so it needs an address table");
        };
        for step in 0..=reach {
            let register = Register { index: register.index + step, ..register };
            let what = if is_counter { BindingSource::Counter(register) } else { register.into() };
            let offset = first.saturating_add(step * ADDRESS_BYTES);
            self.push(PushConstantSource::Address(what), offset, ADDRESS_BYTES)?;
        }
        Ok(())
    }

    /// `places` says where each of the former bindings went.
    fn renumber(&mut self, places: &[Placement]) {
        let descriptors = &mut self.descriptors;
        for range in &mut descriptors.ranges {
            for placement in [&mut range.placement, &mut range.counter] {
                if let Placement::Descriptor(index) = *placement {
                    *placement = places[index];
                }
            }
        }
        // Pairs and dxspv's own buffers follow all that may have an address.
        let own = [&mut descriptors.class_instances, &mut descriptors.immediate_constants];
        for index in own.into_iter().flatten().chain([&mut descriptors.first_pair]) {
            *index -= self.reflection.addressed_buffers.len();
        }
    }

    /// Adds the uniform buffer that stands for the push constants, if any are read.
    #[cold]
    pub(super) fn add_pushed_buffer(&mut self, (set, binding): (u32, u32)) {
        let Some(block) = self.reflection.pushed_bytes() else { return };
        let vectors = (block.offset() + block.size()).div_ceil(16);
        let index = self.add_own_buffer(BindingSource::PushedValues, vectors);
        let buffer = &mut self.reflection.bindings[index];
        (buffer.set, buffer.binding) = (set, binding);
    }
}

impl Binding {
    /// Its heap's place in [`crate::Options::with_heap_sizes`].
    pub(crate) fn heap(&self) -> usize {
        usize::from(self.descriptor_type == DescriptorType::Sampler)
    }

    /// Whether an offset table applies to it.
    fn can_be_a_part(&self) -> bool {
        use DescriptorType::*;
        matches!(self.descriptor_type, StorageBuffer | UniformTexelBuffer | StorageTexelBuffer)
            && !matches!(self.source, BindingSource::Counter(_))
    }
}
