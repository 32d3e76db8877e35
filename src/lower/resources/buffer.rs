//! Raw and structured memory: storage buffers, texel buffers of words, and group shared memory.
//!
//! Direct3D checks bounds for each word (22.4.10), and Vulkan for each access. So raw memory is an
//! array of words. A view holds whole structures, and those may be arrays of vectors.

use spirv::{Op, StorageClass};

use super::Resources;
use super::address::{Address, Addressing};
use super::descriptors::Descriptor;
use super::image::Image;
use crate::components::set_bits;
use crate::dxbc::OperandKind;
use crate::interface::{Feature, Promise};
use crate::lower::operands::{Access, Resource};
use crate::lower::{Lowering, Step};
use crate::reflect::Plan;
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
}

#[derive(Clone, Copy)]
pub struct Memory<'a> {
    pub store: Store<'a>,
    /// In bytes. Raw memory has none.
    pub stride: Option<u32>,
    /// That of the array's elements.
    pub element: Type,
}

impl<'a> Memory<'a> {
    pub fn of(descriptor: Descriptor<'a>, needs_words: bool) -> Self {
        let (image, stride) = (Image::of(descriptor), descriptor.binding.stride);
        let element = element_type(stride, needs_words || image.is_some());
        Self { store: image.map_or(Store::Buffer(descriptor), Store::Texels), stride, element }
    }

    /// The bounds check that a device without robustness needs.
    pub fn bounds_check(&self, f: &mut Function, plan: &Plan, index: Value) -> Option<Value> {
        let Store::Buffer(descriptor) = &self.store else { return None };
        (!plan.uses(Feature::RobustBufferAccess2)).then(|| {
            let length = buffer_length(f, descriptor);
            f.pure(Op::ULessThan, Type::BOOL, [index, length])
        })
    }
}

/// The widest vector of words that every structure starts on.
pub fn element_type(stride: Option<u32>, needs_words: bool) -> Type {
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
        }
    }
}

impl<'a> Lowering<'a> {
    /// The memory that an operand names, unless nothing is bound there.
    pub(super) fn memory(&mut self, resource: Resource) -> Option<Memory<'a>> {
        let Some(number) = resource.shared_memory() else {
            let needs_words = self.plan.analysis.ranges.all[resource.range()].needs_words;
            return self.descriptor(resource).map(|it| Memory::of(it, needs_words));
        };
        let shared = self.plan.analysis.arrays.shared[number];
        let element = element_type(shared.stride, shared.needs_words);
        Some(Memory {
            store: Store::Shared { number, words: shared.words },
            stride: shared.stride,
            element,
        })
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
            must_not_wrap: !is_shared || is_guarded && writes,
            is_modular: self.plan.relies_on(Promise::ChecksByteOffsets)
                && !matches!(memory.store, Store::Texels(_))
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
            if let Store::Texels(image) = &memory.store {
                let options =
                    ImageOptions { reports_residency: step.reports_status(), ..Default::default() };
                let (texel, is_resident) = image.read(f, index, &options);
                (words[first], all_resident) = (texel.lane(), f.both(all_resident, is_resident));
                continue;
            }
            let place = together.is_power_of_two().then(|| address.place_of(first).1);
            let ty = if place.is_some() { Type::UINT } else { memory.element };
            let is_inside = memory.bounds_check(f, self.plan, index);
            let value = f.value_when(is_inside, |f| {
                match self.resources.pointer(f, &memory, index, place) {
                    pointer if is_volatile => f.load_volatile(ty, pointer),
                    pointer => f.load(ty, pointer, contents),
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
                if let Store::Texels(image) = &memory.store {
                    image.write(f, index, &Lanes::repeat(values[first], 4));
                    continue;
                }
                let is_inside = memory.bounds_check(f, self.plan, index);
                let mut store = |f: &mut Function, words, place| {
                    let value = f.join(&Lanes::masked(&values, words), Scalar::Uint);
                    let pointer = self.resources.pointer(f, &memory, index, place);
                    f.statement(Op::Store, [pointer, value]);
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
