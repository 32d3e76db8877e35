//! Raw and structured memory: storage buffers, texel buffers of words, and group shared memory.
//!
//! Each word is accessed alone, because Direct3D checks bounds for each (22.4.10).

use spirv::{Op, StorageClass};

use super::Resources;
use super::descriptors::Descriptor;
use super::image::Image;
use crate::components::set_bits;
use crate::dxbc::OperandKind;
use crate::interface::Feature;
use crate::lower::operands::{Access, Resource};
use crate::lower::{Lowering, Step};
use crate::reflect::Plan;
use crate::spv::{Scalar, Type, VariableId};
use crate::ssa::{Function, ImageOptions, IntOp, Lane, Lanes, Memo, Uniformity, Value};

/// Words from here on have byte offsets that wrap around into the buffer.
const ADDRESSABLE_WORDS: u32 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Memory<'a> {
    /// A `g#` of so many words.
    Shared {
        number: usize,
        words: u32,
    },
    Storage(Descriptor<'a>),
    Texels(Image<'a>),
}

impl<'a> From<Descriptor<'a>> for Memory<'a> {
    fn from(descriptor: Descriptor<'a>) -> Self {
        Image::of(descriptor).map_or(Self::Storage(descriptor), Self::Texels)
    }
}

/// The first word of an access: a part known at run time, and a literal one.
#[derive(Clone, Copy)]
pub struct Address {
    base: Lane,
    /// Tighter than the lane's own bound, which is a power of two.
    base_bound: u32,
    offset: u32,
}

impl Address {
    /// The address of an access to `words` words, from a structure's index and stride if it has
    /// them, and a byte offset. One that would wrap around stays out of range instead.
    pub fn new(f: &mut Function, structure: Option<(Lane, u32)>, bytes: Lane, words: u32) -> Self {
        let mut within = f.int_lane(IntOp::ShiftRight, bytes, 2);
        let Some((index, stride)) = structure else {
            within = f.int_lane(IntOp::Min, within, ADDRESSABLE_WORDS - words);
            return match within.as_literal() {
                Some(offset) => Self { base: Lane::ZERO, base_bound: 0, offset },
                None => Self { base: within, base_bound: within.bound(), offset: 0 },
            };
        };
        let stride = stride / 4;
        let last_index = ADDRESSABLE_WORDS / stride - 1;
        let clamped = f.int_lane(IntOp::Min, index, last_index);
        let base = f.int_lane(IntOp::Mul, clamped, stride);
        let base_bound = index.bound().min(last_index) * stride;
        match within.as_literal() {
            Some(offset) => Self { base, base_bound, offset },
            None => Self {
                base: f.int_lane(IntOp::Add, base, within),
                base_bound: base_bound + within.bound(),
                offset: 0,
            },
        }
    }

    pub fn word_index(self, f: &mut Function, word: usize) -> Value {
        let index = f.int_lane(IntOp::Add, self.base, self.offset + word as u32);
        f.join_one(index, Scalar::Uint)
    }

    /// How many bases keep an access of up to word number `last` within so many words.
    fn room(self, words: u32, last: u32) -> u32 {
        words.saturating_sub(self.offset + last)
    }
}

/// When a write happens.
pub enum Guard {
    Never,
    /// `None` is always.
    If(Option<Value>),
}

pub fn buffer_words(f: &mut Function, descriptor: &Descriptor) -> Value {
    f.remember(Memo::Length(descriptor.key), |f| {
        let block = descriptor.pointer(f);
        f.array_length(block)
    })
}

/// The bounds check that a device without robustness needs.
pub fn bounds_check(f: &mut Function, plan: &Plan, memory: &Memory, index: Value) -> Option<Value> {
    let Memory::Storage(descriptor) = memory else { return None };
    (!plan.uses(Feature::RobustBufferAccess2)).then(|| {
        let length = buffer_words(f, descriptor);
        f.pure(Op::ULessThan, Type::BOOL, [index, length])
    })
}

impl Resources<'_> {
    pub fn shared_variable(&mut self, f: &mut Function, number: usize) -> VariableId {
        *self.known.shared_memory[number].get_or_insert_with(|| {
            let array = f
                .module()
                .array_type(Type::UINT, Some(self.plan.analysis.arrays.shared[number].words));
            f.module().variable(StorageClass::Workgroup, array, None)
        })
    }

    /// The pointer to a word or texel. That of a texel serves for atomics alone.
    pub(super) fn word_pointer(
        &mut self,
        f: &mut Function,
        memory: &Memory,
        index: Value,
    ) -> Value {
        match memory {
            &Memory::Shared { number, .. } => {
                let variable = self.shared_variable(f, number);
                f.access(StorageClass::Workgroup, Type::UINT, variable, &[index])
            }
            Memory::Storage(descriptor) => descriptor.element_pointer(f, Type::UINT, index),
            Memory::Texels(image) => image.texel_pointer(f, index),
        }
    }
}

impl<'a> Lowering<'a> {
    /// The memory that an operand names, with its stride, unless nothing is bound there.
    pub(super) fn memory(&mut self, resource: Resource) -> Option<(Memory<'a>, Option<u32>)> {
        let Some(number) = resource.shared_memory() else {
            return self.descriptor(resource).map(|it| (it.into(), it.binding.stride));
        };
        let shared = self.plan.analysis.arrays.shared[number];
        Some((Memory::Shared { number, words: shared.words }, shared.stride))
    }

    fn address(&mut self, access: &Access, stride: Option<u32>, components: u8) -> Address {
        let (first, words) = (self.integer(access.address()), components.max(1).ilog2() + 1);
        match access.offset.zip(stride) {
            Some((offset, stride)) => {
                let offset = self.integer(offset);
                Address::new(self.f, Some((first, stride)), offset, words)
            }
            None => Address::new(self.f, None, first, words),
        }
    }

    /// When a write of up to word number `last` may happen.
    pub(super) fn write_guard(&mut self, memory: &Memory, address: Address, last: u32) -> Guard {
        let &Memory::Shared { words, .. } = memory else { return Guard::If(self.may_write()) };
        match address.room(words, last) {
            0 => Guard::Never,
            room if address.base_bound < room => Guard::If(None),
            room => Guard::If(self.f.is_below(address.base, room)),
        }
    }

    pub(in crate::lower) fn load_words(&mut self, step: &Step) {
        let access = &step.access(self.plan);
        let Some((memory, stride)) = self.memory(access.resource) else {
            return self.write_zeros(step, access);
        };
        // A status covers the words of the whole mask, whether or not they are read later.
        let components = access.resource.components(if step.reports_status() {
            step.written().max(1)
        } else {
            step.live()
        });
        let mut address = self.address(access, stride, components);
        if let Memory::Shared { words, .. } = memory {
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
        for word in set_bits(components) {
            let index = address.word_index(f, word);
            let value = if let Memory::Texels(image) = &memory {
                let options =
                    ImageOptions { reports_residency: step.reports_status(), ..Default::default() };
                let (texel, is_resident) = image.read(f, index, &options);
                all_resident = f.both(all_resident, is_resident);
                texel
            } else {
                let is_inside = bounds_check(f, self.plan, &memory, index);
                f.value_when(is_inside, |f| match self.resources.word_pointer(f, &memory, index) {
                    pointer if is_volatile => f.load_volatile(Type::UINT, pointer),
                    pointer => f.load(Type::UINT, pointer, contents),
                })
            };
            words[word] = value.lane();
        }
        self.write_texel(step, access, &words, all_resident);
    }

    pub(in crate::lower) fn store_words(&mut self, step: &Step) {
        let (access, mask) = (&step.access(self.plan), step.written());
        let Some((memory, stride)) = self.memory(access.resource).filter(|_| mask != 0) else {
            return;
        };
        let (address, [source]) = (self.address(access, stride, mask), access.arguments());
        let values = self.floats(source, mask);
        let Guard::If(guard) = self.write_guard(&memory, address, mask.ilog2()) else { return };
        self.f.when(guard, |f| {
            for (word, &value) in set_bits(mask).zip(values.iter()) {
                let index = address.word_index(f, word);
                if let Memory::Texels(image) = &memory {
                    image.write(f, index, &Lanes::repeat(value, 4));
                    continue;
                }
                let value = f.join_one(value, Scalar::Uint);
                let is_inside = bounds_check(f, self.plan, &memory, index);
                f.when(is_inside, |f| {
                    let pointer = self.resources.word_pointer(f, &memory, index);
                    f.statement(Op::Store, [pointer, value]);
                });
            }
        });
    }
}
