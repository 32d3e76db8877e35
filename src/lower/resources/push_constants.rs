//! The block of push constants, and reads of the constant buffers in it.
//!
//! One block spans all that the module reads, since a stage has only one range. Its members follow
//! the 16-byte grid, so that an aligned vector is one load: single words up to the first boundary,
//! an array of whole vectors, and a shorter vector for what is left.

use spirv::{Decoration, Op, StorageClass};

use super::Resources;
use crate::components::set_bits;
use crate::error::invariant;
use crate::options::PushConstantRule;
use crate::spv::{AsType, Scalar, Type, VariableId};
use crate::ssa::{Function, IntOp, Lane, Lanes, Uniformity, Value};

const VECTOR: Type = Scalar::Uint.times(4);

/// The block's parts are in words from the start of the push constants.
#[derive(Clone, Copy)]
pub struct Block {
    variable: VariableId,
    start: u32,
    array_start: u32,
    array_end: u32,
    end: u32,
}

impl Block {
    fn declare(f: &mut Function, start: u32, end: u32) -> Self {
        let array_start = start.next_multiple_of(4).min(end);
        let (array_end, module) = ((end / 4 * 4).max(array_start), f.module());
        let word = Type::UINT.declare(module);
        // At most three words, the array and the last vector.
        let (mut members, mut count) = ([(word, 0); 5], 0);
        let mut add = |ty, word: u32| (members[count], count) = ((ty, 4 * word), count + 1);
        (start..array_start).for_each(|at| add(word, at));
        if array_start < array_end {
            add(module.packed_array_type(VECTOR, Some((array_end - array_start) / 4)), array_start);
        }
        if array_end < end {
            add(Scalar::Uint.times((end - array_end) as u8).declare(module), array_end);
        }
        let ty = module.block_of(&members[..count], Decoration::Block);
        Self {
            variable: module.variable(StorageClass::PushConstant, ty, None),
            start,
            array_start,
            array_end,
            end,
        }
    }

    /// The number of the array's member.
    fn array_member(self) -> u32 {
        self.array_start - self.start
    }

    fn load(self, f: &mut Function, ty: Type, indices: &[Value]) -> Value {
        f.load_once(StorageClass::PushConstant, ty, (self.variable, indices), Uniformity::Uniform)
    }
}

impl Resources<'_> {
    fn block(&mut self, f: &mut Function) -> Block {
        *self.push_constants.get_or_insert_with(|| {
            let range = self.plan.reflection.push_constant_block();
            let (offset, size) = invariant!(range.map(|it| (it.offset(), it.size())));
            Block::declare(f, offset / 4, (offset + size) / 4)
        })
    }

    /// The word at this byte offset.
    pub(super) fn push_constant(&mut self, f: &mut Function, offset: u32) -> Lane {
        if let Some(buffer) = self.plan.reflection.pushed_buffer() {
            return self.load_own_buffer(f, buffer, (offset / 16).into())[offset as usize / 4 % 4];
        }
        let (block, word) = (self.block(f), offset / 4);
        debug_assert!((block.start..block.end).contains(&word));
        let (ty, member, element) = if word < block.array_start {
            (Type::UINT, word - block.start, None)
        } else if word < block.array_end {
            (VECTOR, block.array_member(), Some((word - block.array_start) / 4))
        } else {
            let member = block.array_member() + u32::from(block.array_start < block.array_end);
            (Scalar::Uint.times((block.end - block.array_end) as u8), member, None)
        };
        let indices = [f.uint(member), element.map(|at| f.uint(at)).unwrap_or_default()];
        block.load(f, ty, &indices[..=element.iter().len()]).lanes().to_register()
            [word as usize % 4]
    }

    /// The vector at `index` of a constant buffer, which is right in these components.
    #[inline(never)]
    pub(super) fn read_pushed(
        &mut self,
        f: &mut Function,
        range: usize,
        rule: PushConstantRule,
        index: Lane,
        components: u8,
    ) -> [Lane; 4] {
        let vectors = rule.size.div_ceil(16);
        if let Some(index) = index.as_literal().or((vectors == 0).then_some(0)) {
            return self.pushed_vector(f, rule, index.min(vectors), components);
        }
        let buffer = self.plan.reflection.pushed_buffer();
        // Vulkan wants an index into push constants to be the same for all invocations.
        if !(rule.offset | rule.size).is_multiple_of(16) || index.is_divergent() && buffer.is_none()
        {
            let picker = self.vector_picker(f, range, rule);
            let index = f.join_one(index, Scalar::Uint);
            return f.pure_call(picker, VECTOR, index).lanes().padded();
        }
        let clamped = f.int_lane(IntOp::Min, index, vectors - 1);
        let vector = if let Some(buffer) = buffer {
            let element = f.int_lane(IntOp::Add, clamped, rule.offset / 16);
            let lanes = self.load_own_buffer(f, buffer, element);
            f.join(&Lanes::masked(&lanes, 0xf), Scalar::Uint)
        } else {
            let block = self.block(f);
            let first = (rule.offset / 4 - block.array_start) / 4;
            let element = f.int_lane(IntOp::Add, clamped, first);
            let indices = [f.uint(block.array_member()), f.join_one(element, Scalar::Uint)];
            block.load(f, VECTOR, &indices)
        };
        f.zero_from(index, vectors, vector).lanes().padded()
    }

    /// A size need not be whole vectors. The words past it are 0.
    fn pushed_vector(
        &mut self,
        f: &mut Function,
        rule: PushConstantRule,
        index: u32,
        components: u8,
    ) -> [Lane; 4] {
        let mut register = [Lane::ZERO; 4];
        for component in set_bits(components) {
            let word = 4 * index + component as u32;
            if word < rule.size / 4 {
                register[component] = self.push_constant(f, rule.offset + 4 * word);
            }
        }
        register
    }

    /// A function that loads every vector of a buffer, and selects the one at its parameter.
    fn vector_picker(
        &mut self,
        f: &mut Function,
        range: usize,
        rule: PushConstantRule,
    ) -> crate::spv::FunctionId {
        self.known.vector_pickers.resize(self.plan.analysis.ranges.all.len(), None);
        let picker = self.known.vector_pickers[range].unwrap_or_else(|| {
            f.define(Some(VECTOR), [Type::UINT], rule.size as usize / 4, |f, [index]| {
                let mut picked = Lanes::repeat(Lane::ZERO, 4);
                for at in 0..rule.size.div_ceil(16) {
                    let vector = Lanes::masked(&self.pushed_vector(f, rule, at, 0xf), 0xf);
                    let is_it = f.compare(Op::IEqual, &index.lanes(), &Lane::literal(at).into());
                    picked = f.choose(&is_it.widened(4), &vector, &picked);
                }
                Some(f.join(&picked, Scalar::Uint))
            })
        });
        *self.known.vector_pickers[range].insert(picker)
    }
}
