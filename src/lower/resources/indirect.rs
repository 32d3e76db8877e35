//! Buffers that the module finds for itself: by a device address, or as a part of a descriptor.

use spirv::{Decoration, Op};

use super::Resources;
use super::address::ADDRESSABLE_WORDS;
use super::buffer::{Memory, Store, element_of};
use super::descriptors::access_decorations;
use crate::error::invariant;
use crate::interface::{Binding, BindingSource};
use crate::lower::Lowering;
use crate::lower::operands::Resource;
use crate::spv::{Scalar, Type};
use crate::ssa::{Function, IntOp, Lane, Lanes, Memo, Uniformity, Value};

/// A run of a buffer's elements.
#[derive(Clone, Copy)]
pub struct Part {
    first: Lane,
    pub length: Lane,
}

impl Part {
    pub fn holds(self, f: &mut Function, index: Value) -> Value {
        let length = f.join_one(self.length, Scalar::Uint);
        f.pure(Op::ULessThan, Type::BOOL, [index, length])
    }

    /// The buffer's element for one of the part's.
    pub fn place(self, f: &mut Function, index: Value) -> Value {
        let place = f.int_lane(IntOp::Add, index.lane(), self.first);
        f.join_one(place, Scalar::Uint)
    }

    /// The same, or an element past any buffer, which robustness takes care of.
    pub fn place_or_outside(self, f: &mut Function, index: Value, element: Type) -> Value {
        let outside = f.uint(ADDRESSABLE_WORDS / u32::from(element.width) - 1);
        let operands = [self.holds(f, index), self.place(f, index), outside];
        f.pure(Op::Select, Type::UINT, operands)
    }
}

impl<'a> Lowering<'a> {
    #[inline(never)]
    pub(super) fn addressed_memory(&mut self, number: usize, resource: Resource) -> Memory<'a> {
        let binding = &self.plan.reflection.addressed_buffers[number];
        let range = Some(&self.plan.analysis.ranges.all[resource.range()]);
        let (offset, f) = (self.register_offset(resource), &mut *self.f);
        let [low, high] = match binding.pushed_address() {
            Some(first) => {
                let at = first + 8 * invariant!(offset.as_literal());
                [at, at + 4].map(|at| self.resources.push_constant(f, at))
            }
            None => {
                let table = (BindingSource::AddressTable, (binding.set, binding.binding));
                self.resources.table_entry(f, table, binding, offset)
            }
        };
        // A block has one member, and at most one of the two applies to it.
        let access = access_decorations(self.plan, binding, range)
            .find(|it| matches!(it, Decoration::NonWritable | Decoration::Coherent));
        let ty = f.module().address_type(element_of(binding, range), access);
        let address = f.join(&[low, high].into_iter().collect(), Scalar::Uint);
        let block =
            f.remember(Memo::Pointer(address, ty), |f| f.opaque(Op::Bitcast, ty, [address]));
        let mut memory = Memory::in_store(Store::Addressed(block), binding, range);
        if matches!(binding.source, BindingSource::Counter(_)) {
            let bits = f.int_lane(IntOp::Or, low, high);
            let exists = f.int_lane(IntOp::Min, bits, 1);
            let length = f.int_lane(IntOp::Mul, exists, u32::MAX);
            memory.part = Some(Part { first: Lane::ZERO, length });
        }
        memory
    }

    /// What a binding's offset table says of an operand's view.
    #[inline(never)]
    pub(super) fn part_of(&mut self, binding: &Binding, resource: Resource, element: Type) -> Part {
        let table = (BindingSource::OffsetTable, invariant!(binding.offset_table()));
        let offset = self.register_offset(resource);
        let entry = self.resources.table_entry(self.f, table, binding, offset);
        let shift = if binding.image.is_some() { 0 } else { 2 + element.width.ilog2() };
        let [first, length] = entry.map(|it| self.f.int_lane(IntOp::ShiftRight, it, shift));
        Part { first, length }
    }

    /// A vector of a constant buffer that is no uniform buffer.
    #[inline(never)]
    pub(super) fn read_stored_constants(&mut self, buffer: Resource, index: Lane) -> [Lane; 4] {
        let Some(memory) = self.memory(buffer) else { return [Lane::ZERO; 4] };
        let vectors = invariant!(memory.binding.and_then(|it| it.size), else 16) / 16;
        let clamped = self.f.clamped_index(index, vectors - 1);
        let vector = self.resources.load_constant(self.f, &memory, clamped);
        self.f.zero_from(index, vectors, vector).lanes().to_register()
    }
}

impl Resources<'_> {
    /// The two words for the register `offset` into a binding.
    fn table_entry(
        &mut self,
        f: &mut Function,
        (source, place): (BindingSource, (u32, u32)),
        binding: &Binding,
        offset: Lane,
    ) -> [Lane; 2] {
        let table = invariant!(self.plan.reflection.own_buffer(source, place));
        let memory = Memory::of(self.descriptor(f, table, None, Lane::ZERO), None);
        let element = self.element(f, binding, offset);
        let element = f.join_one(element, Scalar::Uint);
        let entry: Lanes = self.load_constant(f, &memory, element).lanes();
        [entry[0], entry[1]]
    }

    /// An element of memory that never changes, or zeros. It takes no branch, since constants are
    /// also read for the function's prologue. So the store's first element must always be readable.
    fn load_constant(&mut self, f: &mut Function, memory: &Memory, index: Value) -> Value {
        let (mut index, is_inside) = memory.locate(f, self.plan, index);
        if let Some(is_inside) = is_inside {
            let first = f.uint(0);
            index = f.pure(Op::Select, Type::UINT, [is_inside, index, first]);
        }
        let memo = match memory.store {
            Store::Buffer(descriptor) => Some(Memo::Element(descriptor.key, index.lane())),
            Store::Addressed(block) => Some(Memo::Pointee(block, index)),
            Store::Shared { .. } | Store::Texels(_) => None,
        };
        let (ty, contents) = (memory.element, Uniformity::Uniform);
        let memo = invariant!(memo, else Memo::Pointee(index, index));
        let value = f.remember(memo, |f| {
            let pointer = self.pointer(f, memory, index, None);
            match memory.alignment() {
                Some(bytes) => f.load_aligned(ty, (pointer, bytes), contents, false),
                None => f.load(ty, pointer, contents),
            }
        });
        is_inside.map_or(value, |is_inside| {
            let zeros = f.splat(ty, 0);
            f.select_whole(is_inside, value, zeros)
        })
    }
}
