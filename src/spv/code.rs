//! The code of functions. It is written front to back; what belongs in an earlier block is written
//! at the end, moved aside, and spliced in when the module is put together.

use spirv::{Decoration, GlslStd450Op, Op, StorageClass};

use super::{AsType, Builder, Id, Scalar, Type, TypeId, append, append_some, first_of};

/// A place between two instructions, or that of an operand to patch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(u32);

/// How float arithmetic is kept from being fused or reordered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Exactness {
    /// The module's default applies.
    #[default]
    Unmarked,
    NoContraction,
    NoFastMath,
}

/// Words of `Code::moved` that belong at a position.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Splice {
    at: Position,
    start: u32,
    end: u32,
}

/// The busiest fields come first, as in [`Builder`].
#[derive(Default)]
#[repr(C)]
pub struct Code {
    exactness: Exactness,
    words: Vec<u32>,
    moved: Vec<u32>,
    splices: Vec<Splice>,
}

impl Code {
    pub fn reset(&mut self) {
        self.words.clear();
        self.moved.clear();
        self.splices.clear();
        self.exactness = Exactness::Unmarked;
    }

    pub fn len(&self) -> usize {
        self.words.len() + self.moved.len()
    }

    /// Visits the words in their final order, once the splices are sorted.
    #[inline(always)]
    pub fn for_each_part(&self, mut visit: impl FnMut(&[u32])) {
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
}

impl Position {
    /// After all functions.
    pub const END: Self = Self(u32::MAX);
}

impl Builder {
    #[inline]
    pub fn position(&self) -> Position {
        Position(self.code.words.len() as u32)
    }

    pub fn code_words(&self) -> usize {
        self.code.len()
    }

    /// Moves all code from `start` on to `target`, behind what was moved there before.
    pub fn move_code(&mut self, start: Position, target: Position) {
        if start == self.position() {
            return;
        }
        let Code { words, moved, splices, .. } = &mut self.code;
        let first = moved.len() as u32;
        moved.extend_from_slice(&words[start.0 as usize..]);
        words.truncate(start.0 as usize);
        match splices.last_mut() {
            Some(last) if last.at == target => last.end = moved.len() as u32,
            _ => splices.push(Splice { at: target, start: first, end: moved.len() as u32 }),
        }
    }

    /// The place of the operand that is `back` words before the last one written.
    pub fn recent_operand(&self, back: u32) -> Position {
        Position(self.position().0 - 1 - back)
    }

    pub fn patch(&mut self, operand: Position, id: Id) {
        self.code.words[operand.0 as usize] = id;
    }

    /// An instruction without a result.
    #[inline]
    pub fn statement<const N: usize>(&mut self, op: Op, operands: [u32; N]) {
        append(&mut self.code.words, op, operands, &[]);
    }

    /// An instruction with a result.
    #[inline(always)]
    pub fn op<const N: usize>(&mut self, op: Op, ty: impl AsType, operands: [u32; N]) -> Id {
        self.op_some(op, ty, operands, N)
    }

    /// An instruction with a result and the first `count` of these operands.
    #[inline(always)]
    pub fn op_some<const N: usize>(
        &mut self,
        op: Op,
        ty: impl AsType,
        operands: [u32; N],
        count: usize,
    ) -> Id {
        let (ty, id) = (ty.declare(self), self.new_id());
        append_some(&mut self.code.words, op, [ty.0, id], operands, count);
        id
    }

    /// An instruction of GLSL.std.450.
    #[inline]
    pub fn glsl<const N: usize>(&mut self, op: GlslStd450Op, ty: Type, operands: [Id; N]) -> Id {
        if self.glsl_instructions == 0 {
            self.glsl_instructions = self.new_id();
        }
        let (ty, id) = (ty.declare(self), self.new_id());
        let head = [ty.0, id, self.glsl_instructions, op as u32];
        append_some(&mut self.code.words, Op::ExtInst, head, operands, N);
        id
    }

    pub fn exactness(&self) -> Exactness {
        self.code.exactness
    }

    #[inline]
    pub fn set_exactness(&mut self, exactness: Exactness) {
        self.code.exactness = exactness;
    }

    #[inline]
    fn mark_exactness(&mut self, id: Id) -> Id {
        match self.code.exactness {
            Exactness::Unmarked => {}
            Exactness::NoContraction => self.decorate(id, Decoration::NoContraction, &[]),
            Exactness::NoFastMath => self.decorate(id, Decoration::FPFastMathMode, &[0]),
        }
        id
    }

    /// Float arithmetic, marked with the current exactness.
    #[inline(always)]
    pub fn arithmetic(&mut self, op: Op, ty: Type, operands: [Id; 2]) -> Id {
        let id = self.op(op, ty, operands);
        self.mark_exactness(id)
    }

    #[inline]
    pub fn fma(&mut self, ty: Type, operands: [Id; 3]) -> Id {
        let id = self.glsl(GlslStd450Op::Fma, ty, operands);
        self.mark_exactness(id)
    }

    /// `OpSelect` with one condition for all components.
    pub fn select_whole(&mut self, ty: Type, mut condition: Id, if_true: Id, if_false: Id) -> Id {
        if ty.width > 1 && !self.is_at_least(4) {
            condition = self.op_some(
                Op::CompositeConstruct,
                ty.of(Scalar::Bool),
                [condition; 4],
                ty.width.into(),
            );
        }
        self.op(Op::Select, ty, [condition, if_true, if_false])
    }

    /// `path` is the variable, then up to three indices.
    #[inline(always)]
    pub fn access(&mut self, class: StorageClass, pointee: impl AsType, path: &[Id]) -> Id {
        if let [variable] = path {
            return *variable;
        }
        let pointer = self.pointer_type(class, pointee);
        self.op_some(Op::AccessChain, pointer, first_of::<4>(path), path.len())
    }

    #[inline(always)]
    pub fn load(&mut self, class: StorageClass, ty: impl AsType, path: &[Id]) -> Id {
        let pointer = self.access(class, ty, path);
        self.op(Op::Load, ty, [pointer])
    }

    #[inline]
    pub fn store(&mut self, class: StorageClass, ty: Type, path: &[Id], value: Id) {
        let pointer = self.access(class, ty, path);
        self.statement(Op::Store, [pointer, value]);
    }

    /// `sources` alternates values and the blocks that they come from.
    pub fn phi(&mut self, ty: Type, sources: &[Id]) -> Id {
        let (ty, id) = (ty.declare(self), self.new_id());
        append(&mut self.code.words, Op::Phi, [ty.0, id], sources);
        id
    }

    /// `cases` holds literals with their labels.
    pub fn switch(&mut self, selector: Id, default: Id, cases: &[[u32; 2]]) {
        append(&mut self.code.words, Op::Switch, [selector, default], cases.as_flattened());
    }

    /// Starts a function without parameters or result. Returns its first block.
    pub fn begin_procedure(&mut self, id: Id) -> Id {
        let [void, signature] = self.procedure_types();
        let block = self.new_id();
        self.statement(Op::Function, [void.0, id, 0, signature.0]);
        self.statement(Op::Label, [block]);
        block
    }

    /// Starts a function and its first block. Returns the parameters.
    pub fn begin_function<const N: usize>(
        &mut self,
        id: Id,
        result: impl AsType,
        parameters: [Type; N],
    ) -> [Id; N] {
        let result = result.declare(self);
        let parameters: [TypeId; N] = parameters.map(|ty| ty.declare(self));
        let signature = self.function_type(result, &parameters);
        self.statement(Op::Function, [result.0, id, 0, signature.0]);
        let parameters = parameters.map(|ty| self.op(Op::FunctionParameter, ty, []));
        let block = self.new_id();
        self.statement(Op::Label, [block]);
        parameters
    }
}
