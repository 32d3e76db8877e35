//! Raw and structured memory: storage buffers, texel buffers of words, and group shared memory.
//!
//! Each word is accessed alone, because Direct3D checks bounds for each (22.4.10).

use spirv::{MemoryAccess, Op, StorageClass};

use super::descriptors::Descriptor;
use super::image::{Extras, FULLY_MAPPED, Image};
use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use super::values::Made;
use super::{Lowering, Step};
use crate::analysis::set_bits;
use crate::dxbc::{Opcode, Operand, OperandKind};
use crate::options::Feature;
use crate::spv::{Id, Scalar, Type};

/// Words from here on have byte offsets that wrap around into the buffer.
const ADDRESSABLE_WORDS: u32 = 1 << 30;

#[derive(Clone, Copy)]
pub enum Memory<'a> {
    Shared(usize),
    Storage(Descriptor<'a>),
    Texels(Image<'a>),
}

/// The first word of an access: a part known at run time, and a literal one.
#[derive(Clone, Copy)]
pub struct Address {
    base: Lane,
    /// Tighter than the lane's own bound, which is a power of two.
    base_bound: u32,
    offset: u32,
}

impl<'a> Lowering<'a> {
    /// The memory that an operand names, with its stride, unless nothing is bound there.
    pub(super) fn memory(&mut self, operand: &Operand) -> Option<(Memory<'a>, Option<u32>)> {
        if operand.kind == OperandKind::SharedMemory {
            let number = operand.values[0] as usize;
            return Some((Memory::Shared(number), self.analysis.arrays.shared[number].stride));
        }
        let range = self.range_of(operand);
        let descriptor = self.range_descriptor(self.descriptors.ranges[range].own?, range, operand);
        Some((Memory::of(descriptor), descriptor.binding.stride))
    }

    /// The address of an access to `words` words, from a structure's index and stride if it has
    /// them, and a byte offset. One that would wrap around stays out of range instead.
    pub(super) fn address(
        &mut self,
        structure: Option<(Lane, u32)>,
        bytes: Lane,
        words: u32,
    ) -> Address {
        let mut within = self.scalar_int(IntOp::ShiftRight, bytes, 2);
        let Some((index, stride)) = structure else {
            if let Some(offset) = within.as_literal() {
                return Address {
                    base: Lane::ZERO,
                    base_bound: 0,
                    offset: offset.min(ADDRESSABLE_WORDS - words),
                };
            }
            within = self.scalar_int(IntOp::Min, within, ADDRESSABLE_WORDS - words);
            return Address { base: within, base_bound: within.bound(), offset: 0 };
        };
        let stride = stride / 4;
        let last_index = ADDRESSABLE_WORDS / stride - 1;
        let clamped = self.scalar_int(IntOp::Min, index, last_index);
        let base = self.scalar_int(IntOp::Mul, clamped, stride);
        let base_bound = index.bound().min(last_index) * stride;
        match within.as_literal() {
            Some(offset) => Address { base, base_bound, offset },
            None => {
                let base = self.int(IntOp::Add, &base.into(), &within.into()).first();
                Address { base, base_bound: base_bound + within.bound(), offset: 0 }
            }
        }
    }

    /// The address of `ld_raw` or `store_raw`, or of their structured forms, whose operands these are.
    fn operand_address(
        &mut self,
        sources: &[Operand],
        stride: Option<u32>,
        components: u8,
    ) -> Address {
        let first = self.integer_lane(&sources[0], 1);
        let words = components.max(1).ilog2() + 1;
        match sources.get(1).zip(stride) {
            Some((offset, stride)) => {
                let offset = self.integer_lane(offset, 1);
                self.address(Some((first, stride)), offset, words)
            }
            None => self.address(None, first, words),
        }
    }

    pub(super) fn word_index(&mut self, address: Address, word: usize) -> Id {
        let index = self.scalar_int(IntOp::Add, address.base, address.offset + word as u32);
        self.gather_one(index, Scalar::Uint)
    }

    /// How many bases keep an access of up to word number `last` within a `g#`.
    fn shared_room(&self, number: usize, address: Address, last: u32) -> u32 {
        self.analysis.arrays.shared[number].words.saturating_sub(address.offset + last)
    }

    /// Whether a write of up to word number `last` may happen. The outer `None` is never.
    pub(super) fn write_guard(
        &mut self,
        memory: &Memory,
        address: Address,
        last: u32,
    ) -> Option<Option<Id>> {
        let &Memory::Shared(number) = memory else { return Some(self.may_write()) };
        match self.shared_room(number, address, last) {
            0 => None,
            room if address.base_bound < room => Some(None),
            room => Some(self.is_below(address.base, room)),
        }
    }

    pub(super) fn buffer_words(&mut self, descriptor: &Descriptor) -> Lane {
        let [variable, which] = descriptor.identity();
        let length = self.remember(Made::Handle.key(3, [variable, which, 0, 0]), |this| {
            let block = this.descriptor_pointer(descriptor);
            this.spv.op(Op::ArrayLength, Type::UINT, [block, 0])
        });
        Lanes::of(length, Type::UINT).first()
    }

    /// The bounds check that a device without robustness needs.
    pub(super) fn bounds_check(&mut self, memory: &Memory, index: Id) -> Option<Id> {
        let Memory::Storage(descriptor) = memory else { return None };
        (!self.options.has_feature(Feature::RobustBufferAccess2)).then(|| {
            let length = self.buffer_words(descriptor).id();
            self.pure(Op::ULessThan, Type::BOOL, [index, length])
        })
    }

    pub(super) fn shared_variable(&mut self, number: usize) -> Id {
        if self.globals.shared_memory[number] == 0 {
            let array =
                self.spv.array_type(Type::UINT, Some(self.analysis.arrays.shared[number].words));
            self.globals.shared_memory[number] =
                self.spv.variable(StorageClass::Workgroup, array, None);
        }
        self.globals.shared_memory[number]
    }

    /// The pointer to a word or texel. That of a texel serves for atomics alone.
    pub(super) fn word_pointer(&mut self, memory: &Memory, index: Id) -> Id {
        match memory {
            &Memory::Shared(number) => {
                let variable = self.shared_variable(number);
                self.spv.access(StorageClass::Workgroup, Type::UINT, &[variable, index])
            }
            Memory::Storage(descriptor) => self.element_pointer(descriptor, Type::UINT, index),
            Memory::Texels(image) => {
                let ty =
                    self.spv.pointer_type(StorageClass::Image, image.texel_type().scalar.times(1));
                let operands =
                    [self.descriptor_pointer(&image.descriptor), index, self.spv.uint(0)];
                let pointer = self.spv.op(Op::ImageTexelPointer, ty, operands);
                self.non_uniform_if(image.descriptor.is_non_uniform, pointer)
            }
        }
    }

    #[inline(never)]
    pub(super) fn load_words(&mut self, step: &Step) {
        let opcode = step.statement.opcode;
        let at = opcode.resource_position();
        let resource = &step.operands[at];
        let Some((memory, stride)) = self.memory(resource) else { return self.write_zeros(step) };
        let first_source =
            at - 1 - usize::from(matches!(opcode, Opcode::LdStructured | Opcode::LdStructuredS));
        // A status covers the words of the whole mask, whether or not they are read later.
        let positions =
            if step.reports_status() { step.operands[0].mask.max(1) } else { step.live() };
        let components = resource.components(positions);
        let mut address =
            self.operand_address(&step.operands[first_source..at], stride, components);
        if let Memory::Shared(number) = memory {
            // What is read out of range is undefined, but the read must not be.
            match self.shared_room(number, address, components.ilog2()) {
                0 => return self.write_zeros(step),
                room if address.base_bound < room => {}
                room => address.base = self.scalar_int(IntOp::Min, address.base, room - 1),
            }
        }
        let is_constant = resource.kind == OperandKind::Resource;
        let is_volatile =
            resource.kind == OperandKind::Uav && self.analysis.is_precise(step.statement);
        self.reads_varying |= !is_constant;
        let (mut words, mut is_mapped) = ([Lane::ZERO; 4], None);
        for word in set_bits(components) {
            let index = self.word_index(address, word);
            words[word] = match &memory {
                Memory::Texels(image) => {
                    let (texel, status) =
                        self.read_texel(image, index, Extras::default(), step.reports_status());
                    is_mapped = self.both(is_mapped, (!status.is_literal()).then_some(status.id()));
                    texel.first()
                }
                _ => Lanes::of(self.load_word(&memory, index, is_volatile), Type::UINT).first(),
            };
        }
        let status = is_mapped.map_or(FULLY_MAPPED, |id| Lanes::of(id, Type::BOOL).first());
        self.write_texel(step, &words, status);
    }

    fn load_word(&mut self, memory: &Memory, index: Id, is_volatile: bool) -> Id {
        let is_inside = self.bounds_check(memory, index);
        self.value_when(is_inside, Type::UINT, |this| {
            let pointer = this.word_pointer(memory, index);
            match is_volatile {
                true => this.spv.op(Op::Load, Type::UINT, [pointer, MemoryAccess::VOLATILE.bits()]),
                false => this.spv.op(Op::Load, Type::UINT, [pointer]),
            }
        })
    }

    #[inline(never)]
    pub(super) fn store(&mut self, step: &Step) {
        if step.statement.opcode == Opcode::StoreUavTyped {
            return self.store_texel(step);
        }
        let (mask, last) = (step.operands[0].mask, step.operands.len() - 1);
        let Some((memory, stride)) = self.memory(&step.operands[0]).filter(|_| mask != 0) else {
            return;
        };
        let address = self.operand_address(&step.operands[1..last], stride, mask);
        let values = self.float_lanes(&step.operands[last], mask);
        let Some(guard) = self.write_guard(&memory, address, mask.ilog2()) else { return };
        self.when(guard, |this| {
            for (word, &value) in set_bits(mask).zip(values.iter()) {
                let index = this.word_index(address, word);
                this.store_word(&memory, index, value);
            }
        });
    }

    fn store_word(&mut self, memory: &Memory, index: Id, value: Lane) {
        if let Memory::Texels(image) = memory {
            return self.write_image(image, index, &Lanes::repeat(value, 4));
        }
        let value = self.gather_one(value, Scalar::Uint);
        let is_inside = self.bounds_check(memory, index);
        self.when(is_inside, |this| {
            let pointer = this.word_pointer(memory, index);
            this.spv.statement(Op::Store, [pointer, value]);
        });
    }
}

impl<'a> Memory<'a> {
    pub fn of(descriptor: Descriptor<'a>) -> Self {
        match &descriptor.binding.image {
            Some(ty) => Self::Texels(Image { descriptor, ty }),
            None => Self::Storage(descriptor),
        }
    }
}
