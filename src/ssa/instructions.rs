//! Constants, and the instructions that compute a value from others.

use spirv::{Decoration, GlslStd450Op, Op};

use super::Function;
use super::lanes::{Uniformity, Value};
use crate::spv::{FunctionId, Id, Key, Real, Scalar, Type};

/// An instruction of the core or of GLSL.std.450.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Core(Op),
    Glsl(GlslStd450Op),
}

impl From<Op> for Operation {
    fn from(op: Op) -> Self {
        Self::Core(op)
    }
}

impl From<GlslStd450Op> for Operation {
    fn from(op: GlslStd450Op) -> Self {
        Self::Glsl(op)
    }
}

/// How float arithmetic is kept from being fused or reordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exactness {
    /// The module's default applies.
    Unmarked,
    NoContraction,
    NoFastMath,
}

/// Whether a result is worth looking up in the cache, and keeping there.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reuse {
    Remember,
    Once,
}

/// The kinds of remembered thing. A key holds its kind above 24 bits of detail.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Joined,
    Swizzled,
    Core,
    Glsl,
    Loaded,
    Element,
    Handle,
    Derivative,
}

impl Kind {
    #[inline]
    pub fn key<const N: usize>(self, detail: u32, words: [u32; N]) -> Key {
        Key::new((self as u32) << 24 | detail, padded(words))
    }
}

#[inline(always)]
fn padded<T: Copy + Default, const N: usize, const M: usize>(items: [T; N]) -> [T; M] {
    std::array::from_fn(|at| items.get(at).copied().unwrap_or_default())
}

impl Function {
    #[inline(always)]
    pub fn uint(&mut self, number: u32) -> Value {
        Value::new(self.spv.uint(number), Type::UINT, Uniformity::Constant)
    }

    /// The constant with the first of these words, of which a double takes two.
    #[inline]
    pub fn constant(&mut self, ty: Type, words: [u32; 4]) -> Value {
        Value::new(self.spv.constant(ty, words), ty, Uniformity::Constant)
    }

    /// A constant with `bits` in each of its 32-bit components.
    pub fn splat(&mut self, ty: Type, bits: u32) -> Value {
        self.constant(ty, [bits; 4])
    }

    /// A float or double constant with `number` in each component.
    pub fn real(&mut self, ty: Type, number: Real) -> Value {
        Value::new(self.spv.real(ty, number), ty, Uniformity::Constant)
    }

    /// An instruction without a result.
    pub fn statement<const N: usize>(&mut self, op: Op, operands: [Value; N]) {
        self.spv.statement(op, operands.map(Value::id));
    }

    /// An instruction with a result.
    #[inline(always)]
    pub fn op<const N: usize>(
        &mut self,
        operation: impl Into<Operation>,
        ty: Type,
        operands: [Value; N],
    ) -> Value {
        let (operation, ids) = (operation.into(), operands.map(Value::id));
        let id = match operation {
            Operation::Core(op) => self.spv.op(op, ty, ids, N),
            Operation::Glsl(op) => self.spv.glsl(op, ty, ids),
        };
        Value::new(id, ty, Uniformity::of(&operands))
    }

    /// [`Self::op`] for a result that depends on its operands alone, and is remembered.
    #[inline]
    pub fn pure<const N: usize>(
        &mut self,
        operation: impl Into<Operation>,
        ty: Type,
        operands: [Value; N],
    ) -> Value {
        let (operation, ids) = (operation.into(), operands.map(|it| it.id().number()));
        let key = match operation {
            Operation::Core(op) => Kind::Core.key((op as u32) << 8 | ty.index() as u32, ids),
            Operation::Glsl(op) => Kind::Glsl.key(op as u32, ids),
        };
        self.cached(key, |f| f.op(operation, ty, operands))
    }

    /// [`Self::op`] for float arithmetic.
    #[inline(always)]
    pub fn arithmetic<const N: usize>(
        &mut self,
        operation: impl Into<Operation>,
        exactness: Exactness,
        ty: Type,
        operands: [Value; N],
    ) -> Value {
        let result = self.op(operation, ty, operands);
        match exactness {
            Exactness::Unmarked => {}
            Exactness::NoContraction => {
                self.spv.decorate(result.id(), Decoration::NoContraction, &[])
            }
            Exactness::NoFastMath => {
                self.spv.decorate(result.id(), Decoration::FPFastMathMode, &[0])
            }
        }
        result
    }

    /// The second result of an instruction that has two of its operands' type.
    pub fn second_result(&mut self, op: Op, operands: [Value; 2]) -> Value {
        let ty = operands[0].ty();
        let pair = self.spv.pair_type(ty, ty);
        let both = self.spv.op(op, pair, operands.map(Value::id), 2);
        Value::new(self.spv.extract(ty, both, 1), ty, Uniformity::of(&operands))
    }

    pub fn derivative(&mut self, op: Op, value: Value) -> Value {
        self.cached(Kind::Derivative.key(op as u32, [value.id().number()]), |f| {
            f.op(op, value.ty(), [value])
        })
    }

    #[inline(always)]
    pub fn extract(&mut self, vector: Value, index: u32) -> Value {
        let ty = vector.ty().scalar.times(1);
        Value::new(self.spv.extract(ty, vector.id(), index), ty, vector.uniformity())
    }

    pub fn insert(&mut self, vector: Value, index: u32, part: Value) -> Value {
        let id = self.spv.insert(vector.ty(), part.id(), vector.id(), index);
        Value::new(id, vector.ty(), Uniformity::of(&[vector, part]))
    }

    /// The components of the second vector are numbered after those of the first.
    #[inline(always)]
    pub fn shuffle(&mut self, ty: Type, vectors: [Value; 2], indices: [u32; 4]) -> Value {
        let id = self.spv.shuffle(ty, vectors.map(Value::id), indices);
        Value::new(id, ty, Uniformity::of(&vectors))
    }

    /// A vector of the first `count` parts. The others are copies of them, or the default.
    #[inline(always)]
    pub(super) fn construct(&mut self, ty: Type, parts: [Value; 4], count: usize) -> Value {
        let id = self.spv.op(Op::CompositeConstruct, ty, parts.map(Value::id), count);
        Value::new(id, ty, Uniformity::of(&parts))
    }

    /// `OpSelect` with one condition for all components, remembered.
    pub fn select_whole(&mut self, mut condition: Value, if_true: Value, if_false: Value) -> Value {
        let (ty, ids) = (if_true.ty(), [condition, if_true, if_false].map(|it| it.id().number()));
        self.cached(Kind::Core.key((Op::Select as u32) << 8 | ty.index() as u32, ids), |f| {
            if ty.width > 1 && !f.spv.is_at_least(4) {
                condition = f.construct(ty.of(Scalar::Bool), [condition; 4], ty.width.into());
            }
            f.op(Op::Select, ty, [condition, if_true, if_false])
        })
    }

    /// Calls a function whose result depends on its arguments alone.
    pub fn call<const N: usize>(
        &mut self,
        function: FunctionId,
        ty: Type,
        arguments: [Value; N],
    ) -> Value {
        let result = self.spv.result_type(Some(ty));
        let id = self.spv.call(function, result, arguments.map(Value::id));
        Value::new(id, ty, Uniformity::of(&arguments))
    }

    /// [`Self::call`], remembered.
    pub fn pure_call(&mut self, function: FunctionId, ty: Type, argument: Value) -> Value {
        let detail = (Op::FunctionCall as u32) << 8 | ty.index() as u32;
        let key = Kind::Core.key(detail, [function.number(), argument.id().number()]);
        self.cached(key, |f| f.call(function, ty, [argument]))
    }

    pub fn call_procedure<const N: usize>(&mut self, function: FunctionId, arguments: [Value; N]) {
        let void = self.spv.result_type(None);
        self.spv.call(function, void, arguments.map(Value::id));
    }

    #[inline(always)]
    pub(super) fn cached(&mut self, key: Key, make: impl FnOnce(&mut Self) -> Value) -> Value {
        self.cache.find(key).unwrap_or_else(|vacancy| {
            let value = make(self);
            self.cache.insert(vacancy, key, value)
        })
    }
}
