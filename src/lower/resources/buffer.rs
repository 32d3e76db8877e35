//! Raw and structured memory: storage buffers, device addresses, texel buffers of words, and group
//! shared memory.
//!
//! Direct3D checks bounds for each word (22.4.10), and Vulkan for each access. So raw memory is an
//! array of words. A view holds whole structures, and those may be arrays of vectors.

use spirv::{Op, StorageClass};

use super::Resources;
use super::address::{Address, Addressing};
use super::descriptors::{Descriptor, vector_type};
use super::image::Image;
use super::indirect::Part;
use crate::analysis::RangeInfo;
use crate::components::set_bits;
use crate::dxbc::OperandKind;
use crate::interface::{Binding, Feature, Promise};
use crate::lower::operands::{Access, Resource};
use crate::lower::{Lowering, Step};
use crate::reflect::{Placement, Plan};
use crate::spv::{Scalar, Type, VariableId};
use crate::ssa::{Function, ImageOptions, IntOp, Lane, Lanes, Memo, Uniformity, Value};

#[derive(Clone, Copy)]
pub enum Store<'a> {
    /// A `g#` of so many words.
    Shared {
        number: usize,
        words: u32,
    },
    Buffer(Descriptor<'a>),
    Texels(Image<'a>),
    /// The pointer to a block, which nothing checks accesses against.
    Addressed(Value),
}

#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub store: Store<'a>,
    /// Only a `g#` has none.
    pub binding: Option<&'a Binding>,
    /// In bytes. Raw memory has none.
    pub stride: Option<u32>,
    /// That of the array's elements.
    pub element: Type,
    /// The elements that the view holds, unless it holds all.
    pub part: Option<Part>,
}

impl<'a> Memory<'a> {
    pub fn of(descriptor: Descriptor<'a>, range: Option<&RangeInfo>) -> Self {
        let store = Image::of(descriptor).map_or(Store::Buffer(descriptor), Store::Texels);
        Self::in_store(store, descriptor.binding, range)
    }

    pub fn in_store(store: Store<'a>, binding: &'a Binding, range: Option<&RangeInfo>) -> Self {
        let (stride, element) = (binding.stride, element_of(binding, range));
        Self { store, binding: Some(binding), stride, element, part: None }
    }

    /// Where an element of the view lies in the store, and the condition for touching it.
    pub fn locate(&self, f: &mut Function, plan: &Plan, index: Value) -> (Value, Option<Value>) {
        let is_robust = match self.store {
            Store::Buffer(_) => plan.uses(Feature::RobustBufferAccess2),
            Store::Texels(_) => true,
            Store::Shared { .. } | Store::Addressed(_) => false,
        };
        let (index, is_inside) = match self.part {
            Some(part) if is_robust => (part.place_or_outside(f, index, self.element), None),
            Some(part) => (part.place(f, index), Some(part.holds(f, index))),
            None => (index, None),
        };
        let Store::Buffer(descriptor) = &self.store else { return (index, is_inside) };
        let is_bound = (!is_robust).then(|| {
            let length = buffer_length(f, descriptor);
            f.pure(Op::ULessThan, Type::BOOL, [index, length])
        });
        (index, f.both(is_inside, is_bound))
    }

    /// Whether an access out of range is the application's fault, as with a root descriptor.
    fn is_unchecked(&self) -> bool {
        matches!(self.store, Store::Addressed(_)) && self.part.is_none()
    }

    /// What a device address is a multiple of.
    pub fn alignment(&self) -> Option<u32> {
        let bytes = if self.binding?.holds_constants() { 16 } else { 4 };
        matches!(self.store, Store::Addressed(_)).then_some(bytes)
    }
}

/// The type of the array's elements in a buffer.
pub fn element_of(binding: &Binding, range: Option<&RangeInfo>) -> Type {
    if binding.holds_constants() {
        return vector_type(range);
    }
    element_type(binding.stride, binding.image.is_some() || range.is_some_and(|it| it.needs_words))
}

/// The widest vector of words that every structure starts on.
fn element_type(stride: Option<u32>, needs_words: bool) -> Type {
    let alignment = stride.filter(|_| !needs_words).map_or(2, u32::trailing_zeros);
    Scalar::Uint.times(1 << (alignment.clamp(2, 4) - 2))
}

/// When a write happens.
pub enum Guard {
    Never,
    /// `None` is always.
    If(Option<Value>),
}

/// The number of elements in a storage buffer.
pub fn buffer_length(f: &mut Function, descriptor: &Descriptor) -> Value {
    f.remember(Memo::Length(descriptor.key), |f| {
        let block = descriptor.pointer(f);
        f.array_length(block)
    })
}

/// The words of an access, as a mask for each element that holds any.
fn by_element(address: Address, mut words: u8) -> impl Iterator<Item = (usize, u8)> {
    std::iter::from_fn(move || {
        let first = set_bits(words).next()?;
        let is_beside = |&word: &usize| address.place_of(word).0 == address.place_of(first).0;
        let together = set_bits(words).filter(is_beside).fold(0, |mask, word| mask | 1 << word);
        words &= !together;
        Some((first, together))
    })
}

impl Resources<'_> {
    /// The variable of a `g#`, and the type and number of its elements.
    pub fn shared_variable(&mut self, f: &mut Function, number: usize) -> (VariableId, Type, u32) {
        let shared = self.plan.analysis.arrays.shared[number];
        let element = element_type(shared.stride, shared.needs_words);
        let length = shared.words.div_ceil(element.width.into());
        let variable = *self.known.shared_memory[number].get_or_insert_with(|| {
            let array = f.module().array_type(element, Some(length));
            f.module().variable(StorageClass::Workgroup, array, None)
        });
        (variable, element, length)
    }

    /// The pointer to an element, or to the word at one place in it. That to a texel serves for
    /// atomics alone.
    pub(super) fn pointer(
        &mut self,
        f: &mut Function,
        memory: &Memory,
        index: Value,
        place: Option<u32>,
    ) -> Value {
        let place = place.filter(|_| memory.element.width > 1).map(|place| f.uint(place));
        let indices = &[index, place.unwrap_or_default()][..=place.iter().len()];
        let pointee = if place.is_some() { Type::UINT } else { memory.element };
        match &memory.store {
            &Store::Shared { number, .. } => {
                let (variable, ..) = self.shared_variable(f, number);
                f.access(StorageClass::Workgroup, pointee, variable, indices)
            }
            Store::Buffer(descriptor) => descriptor.element_pointer(f, pointee, indices),
            Store::Texels(image) => image.texel_pointer(f, index),
            &Store::Addressed(block) => {
                let ty = f.module().pointer_type(StorageClass::PhysicalStorageBuffer, pointee);
                let member = f.uint(0);
                match place {
                    Some(place) => f.opaque(Op::AccessChain, ty, [block, member, index, place]),
                    None => f.opaque(Op::AccessChain, ty, [block, member, index]),
                }
            }
        }
    }
}

impl<'a> Lowering<'a> {
    /// The memory that an operand names, unless nothing is bound there.
    pub(super) fn memory(&mut self, resource: Resource) -> Option<Memory<'a>> {
        let Some(number) = resource.shared_memory() else {
            return self.memory_at(self.resources.placement(resource.range()), resource);
        };
        let shared = self.plan.analysis.arrays.shared[number];
        let element = element_type(shared.stride, shared.needs_words);
        Some(Memory {
            store: Store::Shared { number, words: shared.words },
            binding: None,
            stride: shared.stride,
            element,
            part: None,
        })
    }

    /// That of an operand or of its counter.
    #[inline]
    pub(super) fn memory_at(&mut self, place: Placement, resource: Resource) -> Option<Memory<'a>> {
        let range = &self.plan.analysis.ranges.all[resource.range()];
        let mut memory = match place {
            Placement::Descriptor(at) => Memory::of(self.descriptor_in(at, resource), Some(range)),
            Placement::Address(at) => self.addressed_memory(at, resource),
            Placement::Pushed(_) | Placement::Nowhere => return None,
        };
        if let Some(binding) = memory.binding.filter(|it| it.offset_table().is_some()) {
            memory.part = Some(self.part_of(binding, resource, memory.element));
        }
        Some(memory)
    }

    /// The words of a `g#`, if accesses must be kept within them.
    fn guarded_words(&self, memory: &Memory) -> Option<u32> {
        let Store::Shared { words, .. } = memory.store else { return None };
        (!self.plan.relies_on(Promise::ContainsSharedMemory)).then_some(words)
    }

    pub(super) fn addressing(&self, memory: &Memory, writes: bool) -> Addressing {
        let is_shared = matches!(memory.store, Store::Shared { .. });
        let is_guarded = self.guarded_words(memory).is_some();
        Addressing {
            element_words: memory.element.width.into(),
            // What is read outside a `g#` is undefined.
            must_not_wrap: if is_shared { is_guarded && writes } else { !memory.is_unchecked() },
            is_modular: self.plan.relies_on(Promise::ChecksByteOffsets)
                && !matches!(memory.store, Store::Texels(_) | Store::Addressed(_))
                && memory.part.is_none()
                && !is_guarded,
        }
    }

    fn address(&mut self, access: &Access, memory: &Memory, words: u8, writes: bool) -> Address {
        let (first, addressing) = (self.integer(access.address()), self.addressing(memory, writes));
        match access.offset.zip(memory.stride) {
            Some((offset, stride)) => {
                let offset = self.integer(offset);
                Address::structured(self.f, addressing, (first, stride), offset)
            }
            None => Address::raw(self.f, addressing, first, words.max(1).ilog2() + 1),
        }
    }

    /// When a write of up to word number `last` may happen.
    pub(super) fn write_guard(&mut self, memory: &Memory, address: Address, last: u32) -> Guard {
        let Store::Shared { words, .. } = memory.store else { return Guard::If(self.may_write()) };
        match address.room(words, last) {
            room if address.base.as_literal().is_some_and(|base| base >= room) => Guard::Never,
            room if address.base_bound < room || self.guarded_words(memory).is_none() => {
                Guard::If(None)
            }
            0 => Guard::Never,
            room => Guard::If(self.f.is_below(address.base, room)),
        }
    }

    pub(in crate::lower) fn load_words(&mut self, step: &Step) {
        let access = &step.access(self.plan);
        let Some(memory) = self.memory(access.resource) else {
            return self.write_zeros(step, access);
        };
        // A status covers the words of the whole mask, whether or not they are read later.
        let components = access.resource.components(if step.reports_status() {
            step.written().max(1)
        } else {
            step.live()
        });
        let mut address = self.address(access, &memory, components, false);
        if let Store::Shared { words, .. } = memory.store
            && (address.base.is_literal() || self.guarded_words(&memory).is_some())
        {
            // What is read out of range is undefined, but the read must not be.
            match address.room(words, components.ilog2()) {
                0 => return self.write_zeros(step, access),
                room if address.base_bound < room => {}
                room => address.base = self.f.int_lane(IntOp::Min, address.base, room - 1),
            }
        }
        let kind = access.resource.kind();
        let is_volatile = kind == OperandKind::Uav && self.plan.analysis.is_precise(step.statement);
        // Other invocations may write to all but a `t#`.
        let contents =
            if kind == OperandKind::Resource { Uniformity::Uniform } else { Uniformity::Divergent };
        let (f, mut words, mut all_resident) = (&mut *self.f, [Lane::ZERO; 4], None);
        for (first, together) in by_element(address, components) {
            let index = address.index_of(f, first);
            let (index, is_inside) = memory.locate(f, self.plan, index);
            if let Store::Texels(image) = &memory.store {
                let options =
                    ImageOptions { reports_residency: step.reports_status(), ..Default::default() };
                let (texel, is_resident) = image.read(f, index, &options);
                (words[first], all_resident) = (texel.lane(), f.both(all_resident, is_resident));
                continue;
            }
            let place = together.is_power_of_two().then(|| address.place_of(first).1);
            let ty = if place.is_some() { Type::UINT } else { memory.element };
            let value = f.value_when(is_inside, |f| {
                let pointer = self.resources.pointer(f, &memory, index, place);
                match memory.alignment() {
                    Some(bytes) => f.load_aligned(ty, (pointer, bytes), contents, is_volatile),
                    None if is_volatile => f.load_volatile(ty, pointer),
                    None => f.load(ty, pointer, contents),
                }
            });
            let loaded = value.lanes().to_register();
            set_bits(together)
                .for_each(|word| words[word] = loaded[address.place_of(word).1 as usize]);
        }
        self.write_texel(step, access, &words, all_resident);
    }

    pub(in crate::lower) fn store_words(&mut self, step: &Step) {
        let (access, mask) = (&step.access(self.plan), step.written());
        let Some(memory) = self.memory(access.resource).filter(|_| mask != 0) else { return };
        let (address, [source]) = (self.address(access, &memory, mask, true), access.arguments());
        let values = self.floats(source, mask).spread_over_zeros(mask);
        let Guard::If(guard) = self.write_guard(&memory, address, mask.ilog2()) else { return };
        self.f.when(guard, |f| {
            for (first, together) in by_element(address, mask) {
                let index = address.index_of(f, first);
                let (index, is_inside) = memory.locate(f, self.plan, index);
                if let Store::Texels(image) = &memory.store {
                    image.write(f, index, &Lanes::repeat(values[first], 4));
                    continue;
                }
                let mut store = |f: &mut Function, words, place| {
                    let value = f.join(&Lanes::masked(&values, words), Scalar::Uint);
                    let pointer = self.resources.pointer(f, &memory, index, place);
                    match memory.alignment() {
                        Some(bytes) => f.module().aligned_store(pointer.id(), value.id(), bytes),
                        None => f.statement(Op::Store, [pointer, value]),
                    }
                };
                f.when(is_inside, |f| match together.count_ones() as u8 == memory.element.width {
                    true => store(f, together, None),
                    false => set_bits(together)
                        .for_each(|it| store(f, 1 << it, Some(address.place_of(it).1))),
                });
            }
        });
    }
}
