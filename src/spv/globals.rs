//! Constants, variables, and what is said about them: decorations and names.

use spirv::{Decoration, Op, StorageClass};

use super::{
    AsType, Builder, Cache, Id, Scalar, Type, append, append_string, first_word, string_words,
};

#[derive(Default)]
pub struct Constants {
    /// The unsigned numbers that most indices are.
    small: [Id; 32],
    others: Cache,
}

impl Constants {
    pub fn reset(&mut self) {
        self.small = Default::default();
        self.others.reset();
    }
}

impl Builder {
    fn declare_constant(&mut self, op: Op, ty: impl AsType, operands: &[u32]) -> Id {
        let (ty, id) = (ty.declare(self), self.new_id());
        append(&mut self.globals, op, [ty.0, id], operands);
        id
    }

    #[inline]
    pub fn uint(&mut self, value: u32) -> Id {
        match self.constants.small.get(value as usize) {
            Some(&id) if id != 0 => id,
            _ => self.constant(Type::UINT, [value, 0, 0, 0]),
        }
    }

    /// The constant with these words, of which a double takes two. Unused words are 0.
    pub fn constant(&mut self, ty: Type, words: [u32; 4]) -> Id {
        let [x, y, z, w] = words;
        if ty == Type::UINT && (x as usize) < self.constants.small.len() {
            if self.constants.small[x as usize] == 0 {
                self.constants.small[x as usize] = self.declare_constant(Op::Constant, ty, &[x]);
            }
            return self.constants.small[x as usize];
        }
        let key = [x, y, z, w, ty.index() as u32];
        if let Some(id) = self.constants.others.get(&key) {
            return id;
        }
        let id = self.new_constant(ty, words);
        self.constants.others.insert(key, id)
    }

    #[inline(never)]
    fn new_constant(&mut self, ty: Type, words: [u32; 4]) -> Id {
        let scalar = ty.scalar.times(1);
        match ty.scalar {
            Scalar::Bool if ty.width == 1 => {
                let op = if words[0] == 0 { Op::ConstantFalse } else { Op::ConstantTrue };
                self.declare_constant(op, ty, &[])
            }
            Scalar::Double if ty.width == 1 => self.declare_constant(Op::Constant, ty, &words[..2]),
            _ if ty.width == 1 => self.declare_constant(Op::Constant, ty, &words[..1]),
            _ if words == [0; 4] => self.null(ty),
            Scalar::Double => {
                let parts =
                    [0, 2].map(|at| self.constant(scalar, [words[at], words[at + 1], 0, 0]));
                self.composite(ty, &parts)
            }
            _ => {
                let mut parts = [0; 4];
                for (part, word) in parts.iter_mut().zip(words).take(ty.width.into()) {
                    *part = self.constant(scalar, [word, 0, 0, 0]);
                }
                self.composite(ty, &parts[..ty.width.into()])
            }
        }
    }

    /// A constant with `bits` in each of its 32-bit components.
    pub fn splat(&mut self, ty: Type, bits: u32) -> Id {
        self.constant(ty, [0, 1, 2, 3].map(|at| if at < ty.width { bits } else { 0 }))
    }

    /// A float or double constant with `value` in each component.
    pub fn real(&mut self, ty: Type, value: f64) -> Id {
        if ty.scalar != Scalar::Double {
            return self.splat(ty, (value as f32).to_bits());
        }
        let [low, high] = [value.to_bits() as u32, (value.to_bits() >> 32) as u32];
        self.constant(ty, if ty.width == 1 { [low, high, 0, 0] } else { [low, high, low, high] })
    }

    pub fn composite(&mut self, ty: impl AsType, parts: &[Id]) -> Id {
        self.declare_constant(Op::ConstantComposite, ty, parts)
    }

    pub fn null(&mut self, ty: impl AsType) -> Id {
        self.declare_constant(Op::ConstantNull, ty, &[])
    }

    pub fn specialization_constant(&mut self, specialization_id: u32, default: u32) -> Id {
        let id = self.declare_constant(Op::SpecConstant, Type::UINT, &[default]);
        self.decorate(id, Decoration::SpecId, &[specialization_id]);
        id
    }

    pub fn variable(&mut self, class: StorageClass, ty: impl AsType, initial: Option<Id>) -> Id {
        let (pointer, id) = (self.pointer_type(class, ty), self.new_id());
        append(&mut self.globals, Op::Variable, [pointer.0, id, class as u32], initial.as_slice());
        if self.is_at_least(4) || matches!(class, StorageClass::Input | StorageClass::Output) {
            self.interface.push(id);
        }
        id
    }

    #[inline]
    pub fn decorate(&mut self, target: Id, decoration: Decoration, operands: &[u32]) {
        append(&mut self.decorations, Op::Decorate, [target, decoration as u32], operands);
    }

    pub fn name(&mut self, target: Id, name: &str) {
        self.names.extend([first_word(Op::Name, 1 + string_words(name)), target]);
        append_string(&mut self.names, name);
    }
}
