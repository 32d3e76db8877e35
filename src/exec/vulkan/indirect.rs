//! What a host keeps for buffers that go by address or are parts of larger ones: their tables.

use std::collections::BTreeMap;

use ash::vk;

use super::Result;
use super::descriptors::{Bound, registers};
use super::push_constants::descriptor_offset;
use super::recording::{Buffer, Recording};
use super::stages::{Module, require_that};
use crate::exec::{Failure, Job, Output, UNWRITTEN};
use crate::interface::{Binding, BindingSource, Dimension, Register};
use crate::limits::CONSTANT_BUFFER_VECTORS;
use crate::options::HostValue;

/// A multiple of every texel's and vector's words.
const MARGIN_UNIT: usize = 12;
/// So many constant buffers of a range have an address, whether or not the job binds them.
const EMPTY_SLOTS: u32 = 64;
const MOST_ELEMENTS: u32 = 1 << 16;

#[derive(Default)]
pub struct Tables {
    /// By set and binding.
    words: BTreeMap<(u32, u32), Vec<u32>>,
    /// By byte of the push constants.
    pub pushed_addresses: BTreeMap<u32, [u32; 2]>,
}

impl Tables {
    /// A table has room for an entry of zeros.
    pub fn words_of(&self, table: &Binding) -> Vec<u32> {
        self.words.get(&(table.set, table.binding)).cloned().unwrap_or(vec![0; 2])
    }

    fn set(&mut self, table: (u32, u32), element: u32, entry: [u32; 2]) -> Result<()> {
        require_that(element < MOST_ELEMENTS, "room for so many descriptors")?;
        let (words, at) = (self.words.entry(table).or_default(), 2 * element as usize);
        words.resize(words.len().max(at + 2), 0);
        words[at..][..2].copy_from_slice(&entry);
        Ok(())
    }
}

/// The size that a binding's index is checked against.
pub fn heap_size(job: &Job, binding: &Binding) -> Option<u32> {
    let word = |at: u32| job.host_values.get(at as usize).copied().unwrap_or(0);
    Some(
        match job.options.heap_sizes.filter(|_| binding.pushed_offset.is_some())?[binding.heap()] {
            HostValue::Constant(size) => size,
            HostValue::Specialization(id) => word(id),
            HostValue::PushConstant(offset) | HostValue::Buffer { offset, .. } => word(offset / 4),
        },
    )
}

/// Where the register `offset` into a binding goes in its array or table, unless that is past it.
pub fn element_of(job: &Job, binding: &Binding, offset: u32) -> Option<u32> {
    let shift = binding.pushed_offset.map_or(0, descriptor_offset);
    let element = offset.saturating_add(binding.first_element).saturating_add(shift);
    let count = binding.descriptor_count.or(heap_size(job, binding));
    count.is_none_or(|count| element < count).then_some(element)
}

/// The words of a buffer that its view holds. A change to any other fails the job.
pub fn view_of(buffer: Buffer, output: Output) -> Result<Vec<u32>> {
    let mut margins = buffer.read();
    let view = margins.drain(buffer.margin..buffer.words - buffer.margin).collect();
    match margins.iter().all(|&word| word == UNWRITTEN) {
        true => Ok(view),
        false => Err(Failure::Failed(format!("a word outside the view of {output} has changed"))),
    }
}

impl Recording<'_> {
    /// A register's buffer. With an offset table, words that show if they are read lie around it.
    pub fn view_buffer(
        &mut self,
        register: Register,
        binding: &Binding,
        words: &[u32],
        tiled: bool,
    ) -> Result<Buffer> {
        let units = binding.offset_table().map_or(0, |_| 1 + register.index as usize % 3);
        let margin = vec![UNWRITTEN; units * MARGIN_UNIT];
        let mut words = [&margin, words, &margin].concat();
        // Nothing checks these reads, and the reference reads zeros past a constant buffer's end.
        if binding.holds_constants() && binding.indirection.address.is_some() && units == 0 {
            words.resize(words.len().max(4 * CONSTANT_BUFFER_VECTORS as usize), 0);
        }
        Ok(self.tiled_or_plain_buffer(&words, tiled)?.with_margin(margin.len()))
    }

    /// Makes the buffers that go by address or have an offset table, and fills the tables.
    pub fn tables(&mut self, job: &Job, modules: &[Module], bound: &mut Bound) -> Result<Tables> {
        let reflections = modules.iter().map(|module| &module.reflection);
        let all = reflections.flat_map(|it| it.bindings().iter().chain(it.addressed_buffers()));
        let (mut tables, mut zeros) = (Tables::default(), None);
        for binding in all.filter(|it| it.indirection.moves_buffer()) {
            let address_table = (binding.indirection.address.is_some()
                && binding.pushed_address().is_none())
            .then_some((binding.set, binding.binding));
            // Constants are read even where the view is empty.
            if binding.holds_constants() && zeros.is_none() {
                zeros = Some(self.buffer(&vec![0; 4 * CONSTANT_BUFFER_VECTORS as usize])?);
            }
            let spare = zeros.filter(|_| binding.holds_constants());
            let past_heap = heap_size(job, binding).map(|size| (u32::MAX, Some(size), None));
            let slots = spare.map_or(0, |_| binding.register_count.unwrap_or(1).min(EMPTY_SLOTS));
            let places = (0..slots).map(|offset| (offset, None)).chain(registers(job, binding));
            let places = places.map(|(offset, it)| (offset, element_of(job, binding, offset), it));
            for (offset, element, register) in places.chain(past_heap) {
                let buffer = register.map(|it| self.buffer_for(job, it, binding, bound));
                let buffer = buffer.transpose()?.flatten();
                if let Some((table, element)) = binding.offset_table().zip(element) {
                    let format = register.and_then(|it| job.buffer(it)?.format);
                    tables.set(
                        table,
                        element,
                        extent(buffer, binding, format.map(|it| it.channels)),
                    )?;
                }
                if binding.indirection.address.is_none() {
                    continue;
                }
                let address = buffer.or(spare).map_or([0; 2], |it| self.address_of(it));
                if let Some((table, element)) = address_table.zip(element) {
                    tables.set(table, element, address)?;
                } else if let Some(first) = binding.pushed_address() {
                    // A range may be declared past its rule, where another's addresses lie.
                    if element.is_none() {
                        continue;
                    }
                    let offset = first.saturating_add(offset.saturating_mul(8));
                    tables.pushed_addresses.insert(offset, address);
                }
            }
        }
        Ok(tables)
    }

    fn buffer_for(
        &mut self,
        job: &Job,
        register: Register,
        binding: &Binding,
        bound: &mut Bound,
    ) -> Result<Option<Buffer>> {
        if matches!(binding.source, BindingSource::Counter(_)) {
            let words = binding.counter_word as usize + 1;
            return self.counter(job, register, binding, None, words, bound);
        }
        self.bound_buffer(job, register, binding, bound)
    }

    fn address_of(&self, buffer: Buffer) -> [u32; 2] {
        let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.handle);
        // SAFETY: reflection listed the feature, so every buffer was made to have an address.
        let address = unsafe { self.gpu.device.get_buffer_device_address(&info) };
        [address as u32, (address >> 32) as u32]
    }
}

/// A view's offset and size, in the units of its table.
fn extent(buffer: Option<Buffer>, binding: &Binding, channels: Option<u32>) -> [u32; 2] {
    let words = buffer.map_or([0; 2], |it| [it.margin, it.words - 2 * it.margin]);
    words.map(|words| match (binding.image, binding.dimension) {
        (None, _) => 4 * words as u32,
        (_, Some(Dimension::Buffer)) => words as u32 / channels.unwrap_or(1),
        _ => words as u32,
    })
}
