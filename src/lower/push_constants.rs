//! The block of push constants, and reads of the constant buffers in it.
//!
//! One block spans all that the module reads, since a stage has only one range. Its members follow
//! the 16-byte grid, so that an aligned vector is one load: single words up to the first boundary,
//! an array of whole vectors, and a shorter vector for what is left.

use spirv::{Op, StorageClass};

use super::Lowering;
use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use crate::analysis::set_bits;
use crate::options::PushConstantRule;
use crate::spv::{AsType, Id, Position, Scalar, Type};

const VECTOR: Type = Scalar::Uint.times(4);

/// The block's parts, as numbers of words from the start of the push constants.
#[derive(Clone, Copy)]
pub struct Layout {
    start: u32,
    array_start: u32,
    array_end: u32,
    end: u32,
}

impl Layout {
    fn new(start: u32, end: u32) -> Self {
        let array_start = start.next_multiple_of(4).min(end);
        Self { start, array_start, array_end: (end / 4 * 4).max(array_start), end }
    }

    /// The number of the array's member.
    fn array_member(self) -> u32 {
        self.array_start - self.start
    }

    fn last_vector(self) -> Type {
        Scalar::Uint.times((self.end - self.array_end) as u8)
    }
}

impl Lowering<'_> {
    /// The vector at `index` of a constant buffer, which is right in these components.
    pub(super) fn read_pushed(
        &mut self,
        range: usize,
        rule: PushConstantRule,
        index: Lane,
        components: u8,
    ) -> [Lane; 4] {
        let vectors = rule.size.div_ceil(16);
        if vectors == 0 {
            return [Lane::ZERO; 4];
        }
        if let Some(index) = index.as_literal() {
            return self.pushed_vector(rule, index.min(vectors), components);
        }
        // Vulkan wants an index into push constants to be the same for all invocations.
        let id = if (rule.offset | rule.size).is_multiple_of(16) && !self.reads_varying {
            let (variable, layout) = self.push_constant_block();
            let clamped = self.scalar_int(IntOp::Min, index, vectors - 1);
            let first = (rule.offset / 4 - layout.array_start) / 4;
            let element = self.scalar_int(IntOp::Add, clamped, first);
            let member = self.spv.uint(layout.array_member());
            let path = [variable, member, self.gather_one(element, Scalar::Uint)];
            let vector = self.load_once(StorageClass::PushConstant, VECTOR, &path);
            self.zero_from(index, vectors, vector, VECTOR)
        } else {
            let operands = [self.vector_picker(range, rule), self.gather_one(index, Scalar::Uint)];
            self.pure(Op::FunctionCall, VECTOR, operands)
        };
        Lanes::of(id, VECTOR).padded()
    }

    /// A size need not be whole vectors. The words past it are 0.
    fn pushed_vector(&mut self, rule: PushConstantRule, index: u32, components: u8) -> [Lane; 4] {
        let mut register = [Lane::ZERO; 4];
        for component in set_bits(components) {
            let word = 4 * index + component as u32;
            if word < rule.size / 4 {
                register[component] = self.push_constant(rule.offset + 4 * word);
            }
        }
        register
    }

    /// A function that loads every vector of a buffer, and selects the one at its parameter.
    fn vector_picker(&mut self, range: usize, rule: PushConstantRule) -> Id {
        if let Some(&function) = self.globals.vector_pickers.get(&range) {
            return function;
        }
        let (start, function) = (self.spv.position(), self.spv.new_id());
        let [index] = self.spv.begin_function(function, VECTOR, [Type::UINT]);
        let index = Lanes::of(index, Type::UINT);
        // The caller's values don't exist in here.
        let mut cache = std::mem::take(&mut self.globals.spare_cache);
        cache.reset(rule.size as usize / 4);
        std::mem::swap(self.cache, &mut cache);
        let mut picked = Lanes::repeat(Lane::ZERO, 4);
        for at in 0..rule.size.div_ceil(16) {
            let vector = Lanes::masked(&self.pushed_vector(rule, at, 0xf), 0xf);
            let is_it = self.compare(Op::IEqual, &index, &index.filled(at));
            picked = self.choose(&is_it.widened(4), &vector, &picked);
        }
        let picked = self.gather(&picked, Scalar::Uint);
        self.globals.spare_cache = std::mem::replace(self.cache, cache);
        self.spv.statement(Op::ReturnValue, [picked]);
        self.spv.statement(Op::FunctionEnd, []);
        self.spv.move_code(start, Position::END);
        self.globals.vector_pickers.insert(range, function);
        function
    }

    /// The word at this byte offset.
    pub(super) fn push_constant(&mut self, offset: u32) -> Lane {
        let ((variable, layout), word) = (self.push_constant_block(), offset / 4);
        let (ty, member, element) = if word < layout.array_start {
            (Type::UINT, word - layout.start, None)
        } else if word < layout.array_end {
            (VECTOR, layout.array_member(), Some((word - layout.array_start) / 4))
        } else {
            let has_array = layout.array_start < layout.array_end;
            (layout.last_vector(), layout.array_member() + u32::from(has_array), None)
        };
        let path = [variable, self.spv.uint(member), element.map_or(0, |at| self.spv.uint(at))];
        let path = &path[..2 + element.iter().len()];
        Lanes::of(self.load_once(StorageClass::PushConstant, ty, path), ty).to_register()
            [word as usize % 4]
    }

    fn push_constant_block(&mut self) -> (Id, Layout) {
        let layout = *self.globals.singles.push_constant_layout.get_or_insert_with(|| {
            let block = self.reflection.push_constant_block();
            let (offset, size) = block.map_or((0, 0), |block| (block.offset(), block.size()));
            Layout::new(offset / 4, (offset + size) / 4)
        });
        if self.globals.singles.push_constants == 0 {
            let word = Type::UINT.declare(self.spv);
            // At most three words, the array and the last vector.
            let (mut members, mut count) = ([(word, 0); 5], 0);
            let mut add = |ty, word: u32| (members[count], count) = ((ty, 4 * word), count + 1);
            (layout.start..layout.array_start).for_each(|at| add(word, at));
            if layout.array_start < layout.array_end {
                let vectors = (layout.array_end - layout.array_start) / 4;
                add(self.spv.packed_array_type(VECTOR, Some(vectors)), layout.array_start);
            }
            if layout.array_end < layout.end {
                add(layout.last_vector().declare(self.spv), layout.array_end);
            }
            let block = self.spv.block_of(&members[..count], spirv::Decoration::Block);
            self.globals.singles.push_constants =
                self.spv.variable(StorageClass::PushConstant, block, None);
        }
        (self.globals.singles.push_constants, layout)
    }
}
