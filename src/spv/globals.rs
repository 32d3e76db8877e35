//! Constants, variables, and what is said about them: decorations and names.

use spirv::{Decoration, Op, StorageClass};

use super::{
    AsType, Builder, Cache, Id, Key, Scalar, Type, ValueId, VariableId, append_some, append_string,
    first_of, first_word, string_words,
};

const SMALL_CONSTANTS: usize = 32;

/// A number as the bits of a float and of a double.
///
/// The translator computes with no float while it runs, since the result, or a trap, would depend on
/// the caller's float mode. So these are made by the compiler.
#[derive(Clone, Copy)]
pub struct Real {
    float: u32,
    double: u64,
}

impl Real {
    pub const ZERO: Self = Self::new(0.0);
    pub const HALF: Self = Self::new(0.5);
    pub const ONE: Self = Self::new(1.0);

    /// For constants only.
    pub const fn new(value: f64) -> Self {
        Self { float: (value as f32).to_bits(), double: value.to_bits() }
    }
}

#[derive(Default)]
pub struct Constants {
    /// The unsigned numbers that most indices are.
    small: [Option<ValueId>; SMALL_CONSTANTS],
    others: Cache<ValueId>,
}

impl Constants {
    pub fn reset(&mut self, statements: usize) {
        self.small = Default::default();
        self.others.reset(statements / 2);
    }
}

impl Builder {
    #[inline]
    fn declare_constant<const N: usize>(
        &mut self,
        op: Op,
        ty: impl AsType,
        operands: [u32; N],
    ) -> ValueId {
        let (ty, id) = (ty.declare(self), self.new_id::<ValueId>());
        append_some(&mut self.globals, op, [ty.number(), id.number()], operands, N);
        id
    }

    #[inline(always)]
    pub fn uint(&mut self, value: u32) -> ValueId {
        match self.constants.small.get(value as usize) {
            Some(None) => self.small_constant(value),
            Some(&Some(id)) => id,
            None => self.scalar_constant(Scalar::Uint, value),
        }
    }

    #[inline(never)]
    fn small_constant(&mut self, value: u32) -> ValueId {
        let id = self.declare_constant(Op::Constant, Type::UINT, [value]);
        self.constants.small[value as usize % SMALL_CONSTANTS] = Some(id);
        id
    }

    /// A constant of 32 bits, or a bool.
    #[inline(never)]
    pub fn scalar_constant(&mut self, scalar: Scalar, bits: u32) -> ValueId {
        let ty = scalar.times(1);
        if scalar == Scalar::Uint && (bits as usize) < SMALL_CONSTANTS {
            return self.uint(bits);
        }
        let key = Key::new(ty.index() as u32, [bits, 0, 0, 0]);
        self.constants.others.find(key).unwrap_or_else(|vacancy| {
            let id = match (scalar, bits) {
                (Scalar::Bool, 0) => self.declare_constant(Op::ConstantFalse, ty, []),
                (Scalar::Bool, _) => self.declare_constant(Op::ConstantTrue, ty, []),
                _ => self.declare_constant(Op::Constant, ty, [bits]),
            };
            self.constants.others.insert(vacancy, key, id)
        })
    }

    /// The constant with the first of these words, of which a double takes two.
    #[inline]
    pub fn constant(&mut self, ty: Type, words: [u32; 4]) -> ValueId {
        if ty.width == 1 && ty.scalar != Scalar::Double {
            return self.scalar_constant(ty.scalar, words[0]);
        }
        self.wide_constant(ty, words)
    }

    #[inline(never)]
    fn wide_constant(&mut self, ty: Type, [x, y, z, w]: [u32; 4]) -> ValueId {
        let used = if ty.scalar == Scalar::Double { 2 * ty.width } else { ty.width };
        let words = [x, y, if used > 2 { z } else { 0 }, if used > 3 { w } else { 0 }];
        let key = Key::new(ty.index() as u32, words);
        let vacancy = match self.constants.others.find(key) {
            Ok(id) => return id,
            Err(vacancy) => vacancy,
        };
        let id = match ty.scalar {
            Scalar::Double if ty.width == 1 => self.declare_constant(Op::Constant, ty, [x, y]),
            _ if words == [0; 4] => self.null(ty),
            Scalar::Double => {
                let parts = [[x, y, 0, 0], [z, w, 0, 0]]
                    .map(|words| self.constant(ty.scalar.times(1), words));
                self.composite(ty, &parts)
            }
            _ => {
                let mut parts = [self.scalar_constant(ty.scalar, x); 4];
                for at in (1..usize::from(ty.width).min(4)).filter(|&at| words[at] != x) {
                    parts[at] = self.scalar_constant(ty.scalar, words[at]);
                }
                self.composite(ty, &parts[..ty.width.into()])
            }
        };
        self.constants.others.insert(vacancy, key, id)
    }

    /// A float or double constant with `value` in each component.
    pub fn real(&mut self, ty: Type, value: Real) -> ValueId {
        debug_assert_ne!(ty.scalar, Scalar::Half);
        if ty.scalar != Scalar::Double {
            return self.constant(ty, [value.float; 4]);
        }
        let [low, high] = [value.double as u32, (value.double >> 32) as u32];
        self.constant(ty, [low, high, low, high])
    }

    pub fn composite(&mut self, ty: impl AsType, parts: &[ValueId]) -> ValueId {
        let (ty, id) = (ty.declare(self), self.new_id::<ValueId>());
        let first = first_word(Op::ConstantComposite, 2 + parts.len());
        self.globals.extend([first, ty.number(), id.number()]);
        self.globals.extend(parts.iter().map(|part| part.number()));
        id
    }

    pub fn null(&mut self, ty: impl AsType) -> ValueId {
        self.declare_constant(Op::ConstantNull, ty, [])
    }

    pub fn specialization_constant(&mut self, specialization_id: u32, default: u32) -> ValueId {
        let id = self.declare_constant(Op::SpecConstant, Type::UINT, [default]);
        self.decorate(id, Decoration::SpecId, &[specialization_id]);
        id
    }

    #[inline(always)]
    pub fn variable(
        &mut self,
        class: StorageClass,
        ty: impl AsType,
        initial: Option<ValueId>,
    ) -> VariableId {
        let (pointer, id) = (self.pointer_type(class, ty), self.new_id::<VariableId>());
        let head = [pointer.number(), id.number(), class as u32];
        let tail = [initial.map_or(0, Id::number)];
        append_some(&mut self.globals, Op::Variable, head, tail, initial.iter().len());
        self.variables += 1;
        if self.is_at_least(4) || matches!(class, StorageClass::Input | StorageClass::Output) {
            self.interface.push(id);
        }
        id
    }

    /// A decoration has at most one operand.
    #[inline(always)]
    pub fn decorate(&mut self, target: impl Id, decoration: Decoration, operands: &[u32]) {
        let (head, tail) = ([target.number(), decoration as u32], first_of::<1>(operands));
        append_some(&mut self.decorations, Op::Decorate, head, tail, operands.len());
    }

    pub fn name(&mut self, target: impl Id, name: &str) {
        self.names.extend([first_word(Op::Name, 1 + string_words(name)), target.number()]);
        append_string(&mut self.names, name);
    }
}
