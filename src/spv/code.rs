//! The code of functions. It is written front to back; what belongs in an earlier block is written
//! at the end, moved aside, and spliced in when the module is put together.

use std::marker::PhantomData;

use spirv::{GlslStd450Op, ImageOperands, MemoryAccess, Op};

use super::{
    AsType, Builder, FunctionId, Id, LabelId, Type, TypeId, ValueId, append, append_some,
    first_word,
};

const NO_CONTROL: u32 = 0;

/// A place between two instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(u32);

impl Position {
    /// After all functions.
    pub const END: Self = Self(u32::MAX);
}

/// An operand that was written before its id was known.
#[derive(Clone, Copy, Default)]
pub struct Patch<T>(usize, PhantomData<T>);

/// Words of `Code::moved` that belong at a position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Splice {
    at: Position,
    start: u32,
    end: u32,
}

#[derive(Default)]
pub struct Code {
    words: Vec<u32>,
    moved: Vec<u32>,
    splices: Vec<Splice>,
}

impl Code {
    pub fn reset(&mut self) {
        self.words.clear();
        self.moved.clear();
        self.splices.clear();
    }

    /// Visits the words in their final order, once the splices are sorted.
    pub fn for_each_part(&self, mut visit: impl FnMut(&[u32])) {
        debug_assert!(self.splices.is_sorted());
        let mut written = 0;
        for splice in &self.splices {
            let at = (splice.at.0 as usize).min(self.words.len());
            visit(&self.words[written..at]);
            visit(&self.moved[splice.start as usize..splice.end as usize]);
            written = at;
        }
        visit(&self.words[written..]);
    }

    pub fn sort_splices(&mut self) {
        self.splices.sort_unstable();
    }

    /// Takes all words out in their final order, for a pass to write them anew.
    pub(super) fn take(&mut self) -> Vec<u32> {
        let mut words = Vec::new();
        self.sort_splices();
        self.for_each_part(|part| words.extend_from_slice(part));
        self.reset();
        words
    }

    /// Where such a pass writes.
    pub(super) fn end(&mut self) -> &mut Vec<u32> {
        &mut self.words
    }
}

impl Builder {
    pub fn position(&self) -> Position {
        Position(self.code.words.len() as u32)
    }

    pub fn code_words(&self) -> usize {
        self.code.words.len() + self.code.moved.len()
    }

    /// Moves all code from `start` on to `target`, behind what was moved there before.
    pub fn move_code(&mut self, start: Position, target: Position) {
        debug_assert!(target <= start || target == Position::END);
        if start == self.position() {
            return;
        }
        let Code { words, moved, splices } = &mut self.code;
        let first = moved.len() as u32;
        moved.extend_from_slice(&words[start.0 as usize..]);
        words.truncate(start.0 as usize);
        match splices.last_mut() {
            Some(last) if last.at == target => last.end = moved.len() as u32,
            _ => splices.push(Splice { at: target, start: first, end: moved.len() as u32 }),
        }
    }

    /// The operand that is `back` words from the end.
    fn recent_operand<T>(&self, back: usize) -> Patch<T> {
        Patch(self.code.words.len() - back, PhantomData)
    }

    pub fn patch<T: Id>(&mut self, operand: Patch<T>, id: T) {
        self.code.words[operand.0] = id.number();
    }

    /// An instruction with a result and the first `count` of these words.
    #[inline(always)]
    fn result<const N: usize>(
        &mut self,
        op: Op,
        ty: impl AsType,
        words: [u32; N],
        count: usize,
    ) -> ValueId {
        let (ty, id) = (ty.declare(self), self.new_id::<ValueId>());
        append_some(&mut self.code.words, op, [ty.number(), id.number()], words, count);
        id
    }

    /// An instruction without a result.
    pub fn statement<const N: usize>(&mut self, op: Op, operands: [ValueId; N]) {
        append(&mut self.code.words, op, operands.map(Id::number), &[]);
    }

    /// An instruction with a result and the first `count` of these operands.
    #[inline(always)]
    pub fn op<const N: usize>(
        &mut self,
        op: Op,
        ty: impl AsType,
        operands: [ValueId; N],
        count: usize,
    ) -> ValueId {
        self.result(op, ty, operands.map(Id::number), count)
    }

    /// An instruction of GLSL.std.450.
    #[inline(always)]
    pub fn glsl<const N: usize>(
        &mut self,
        op: GlslStd450Op,
        ty: Type,
        operands: [ValueId; N],
    ) -> ValueId {
        let set = self.glsl_instructions.unwrap_or_else(|| self.new_id());
        self.glsl_instructions = Some(set);
        let (ty, id) = (ty.declare(self), self.new_id::<ValueId>());
        let head = [ty.number(), id.number(), set.number(), op as u32];
        append_some(&mut self.code.words, Op::ExtInst, head, operands.map(Id::number), N);
        id
    }

    #[inline(always)]
    pub fn extract(&mut self, ty: Type, composite: ValueId, index: u32) -> ValueId {
        self.result(Op::CompositeExtract, ty, [composite.number(), index], 2)
    }

    pub fn insert(&mut self, ty: Type, part: ValueId, composite: ValueId, index: u32) -> ValueId {
        self.result(Op::CompositeInsert, ty, [part.number(), composite.number(), index], 3)
    }

    /// The components of `b` are numbered after those of `a`.
    #[inline(always)]
    pub fn shuffle(&mut self, ty: Type, [a, b]: [ValueId; 2], [x, y, z, w]: [u32; 4]) -> ValueId {
        let words = [a.number(), b.number(), x, y, z, w];
        self.result(Op::VectorShuffle, ty, words, 2 + usize::from(ty.width))
    }

    pub fn volatile_load(&mut self, ty: Type, pointer: ValueId) -> ValueId {
        self.result(Op::Load, ty, [pointer.number(), MemoryAccess::VOLATILE.bits()], 2)
    }

    /// A load through a device address, which is a multiple of `alignment`.
    pub fn aligned_load(
        &mut self,
        ty: Type,
        pointer: ValueId,
        alignment: u32,
        is_volatile: bool,
    ) -> ValueId {
        let mut access = MemoryAccess::ALIGNED;
        access.set(MemoryAccess::VOLATILE, is_volatile);
        self.result(Op::Load, ty, [pointer.number(), access.bits(), alignment], 3)
    }

    pub fn aligned_store(&mut self, pointer: ValueId, value: ValueId, alignment: u32) {
        let operands = [pointer.number(), value.number(), MemoryAccess::ALIGNED.bits(), alignment];
        append(&mut self.code.words, Op::Store, operands, &[]);
    }

    /// The length of the array that is a block's first member.
    pub fn array_length(&mut self, block: ValueId) -> ValueId {
        self.result(Op::ArrayLength, Type::UINT, [block.number(), 0], 2)
    }

    /// A sample, gather, fetch or read. `optional` is in the order of the flags.
    #[inline(always)]
    pub fn image_op(
        &mut self,
        op: Op,
        ty: impl AsType,
        fixed: impl Iterator<Item = ValueId>,
        optional: impl Iterator<Item = (ImageOperands, ValueId)>,
    ) -> ValueId {
        let (mut words, mut mask_at) = ([0; 12], 0);
        fixed.for_each(|id| (words[mask_at], mask_at) = (id.number(), mask_at + 1));
        let mut count = mask_at;
        for (flag, id) in optional {
            debug_assert!(words[mask_at] < 2 * flag.bits());
            count = count.max(mask_at + 1) + 1;
            words[mask_at] |= flag.bits();
            words[count - 1] = id.number();
        }
        self.result(op, ty, words, count)
    }

    pub fn call<const N: usize>(
        &mut self,
        function: FunctionId,
        result: TypeId,
        arguments: [ValueId; N],
    ) -> ValueId {
        let id = self.new_id::<ValueId>();
        let head = [result.number(), id.number(), function.number()];
        append_some(&mut self.code.words, Op::FunctionCall, head, arguments.map(Id::number), N);
        id
    }

    /// `sources` has each value with the block that it comes from.
    pub fn phi(&mut self, ty: Type, sources: &[(ValueId, LabelId)]) -> ValueId {
        let (ty, id) = (ty.declare(self), self.new_id::<ValueId>());
        let words = &mut self.code.words;
        words.extend([first_word(Op::Phi, 2 + 2 * sources.len()), ty.number(), id.number()]);
        words.extend(sources.iter().flat_map(|(value, block)| [value.number(), block.number()]));
        id
    }

    /// A phi at a loop's head. Until it is patched, the back edge brings the initial value too.
    pub fn loop_phi(
        &mut self,
        ty: Type,
        initial: ValueId,
        [before, last]: [LabelId; 2],
    ) -> (ValueId, Patch<ValueId>) {
        (self.phi(ty, &[(initial, before), (initial, last)]), self.recent_operand(2))
    }

    pub fn label(&mut self, block: LabelId) {
        append(&mut self.code.words, Op::Label, [block.number()], &[]);
    }

    pub fn selection_merge(&mut self, merge: LabelId) {
        append(&mut self.code.words, Op::SelectionMerge, [merge.number(), NO_CONTROL], &[]);
    }

    pub fn loop_merge(&mut self, merge: LabelId, continue_block: LabelId) {
        let words = [merge.number(), continue_block.number(), NO_CONTROL];
        append(&mut self.code.words, Op::LoopMerge, words, &[]);
    }

    pub fn branch(&mut self, target: LabelId) {
        append(&mut self.code.words, Op::Branch, [target.number()], &[]);
    }

    /// The targets are for true and for false.
    pub fn branch_on(&mut self, condition: ValueId, [a, b]: [LabelId; 2]) -> [Patch<LabelId>; 2] {
        let words = [condition.number(), a.number(), b.number()];
        append(&mut self.code.words, Op::BranchConditional, words, &[]);
        [2, 1].map(|back| self.recent_operand(back))
    }

    pub fn switch(&mut self, selector: ValueId, default: LabelId, cases: &[(u32, LabelId)]) {
        let words = &mut self.code.words;
        let first = first_word(Op::Switch, 2 + 2 * cases.len());
        words.extend([first, selector.number(), default.number()]);
        words.extend(cases.iter().flat_map(|&(literal, block)| [literal, block.number()]));
    }

    /// Starts a function and its first block. Returns that and the parameters.
    pub fn begin_function<const N: usize>(
        &mut self,
        id: FunctionId,
        result: Option<Type>,
        parameters: [Type; N],
    ) -> (LabelId, [ValueId; N]) {
        let result = self.result_type(result);
        let parameters = parameters.map(|ty| ty.declare(self));
        let ty = self.function_type(result, &parameters);
        let words = [result.number(), id.number(), NO_CONTROL, ty.number()];
        append(&mut self.code.words, Op::Function, words, &[]);
        let parameters = parameters.map(|ty| self.result(Op::FunctionParameter, ty, [], 0));
        let block = self.new_id();
        self.label(block);
        (block, parameters)
    }
}
