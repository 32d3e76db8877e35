//! Rewrites a module's code for a translator that takes it on to another language. The result is
//! still valid SPIR-V with the same meaning. No other module pays for this pass.

mod metal;
mod opaque;
mod wgsl;

use std::collections::BTreeMap;
use std::num::NonZeroU32;

use spirv::Op;

use super::{AsType, Builder, Id, Type, ValueId, append};
use crate::error::invariant;

/// The words of one instruction.
#[derive(Clone, Copy)]
struct Instruction<'a>(&'a [u32]);

impl Instruction<'_> {
    fn op(self) -> Op {
        invariant!(Op::from_u32(self.0[0] & 0xffff), else Op::Nop)
    }

    fn value(self, at: usize) -> ValueId {
        invariant!(NonZeroU32::new(self.0[at]), else NonZeroU32::MIN).into()
    }
}

fn instructions(mut words: &[u32]) -> impl Iterator<Item = Instruction<'_>> + Clone {
    std::iter::from_fn(move || {
        let length = (*words.first()? as usize >> 16).max(1);
        words.split_off(..length).map(Instruction)
    })
}

fn retain(section: &mut Vec<u32>, keeps: impl Fn(Instruction) -> bool) {
    *section = instructions(section).filter(|&it| keeps(it)).flat_map(|it| it.0).copied().collect();
}

/// The type of each value that is a scalar or a vector.
struct Types(BTreeMap<u32, Type>);

impl Types {
    fn of(&self, value: ValueId) -> Type {
        invariant!(self.0.get(&value.number()).copied(), else Type::UINT)
    }
}

impl Builder {
    fn result_type_of(&self, instruction: Instruction) -> Option<Type> {
        // Only a type's own declaration has a type at this place and no result.
        let declares = matches!(instruction.op(), Op::TypeInt | Op::TypeFloat | Op::TypeVector);
        self.numeric_type(*instruction.0.get(1)?).filter(|_| !declares && instruction.0.len() > 2)
    }

    fn types_of_values(&self, code: &[u32]) -> Types {
        let all = instructions(&self.globals).chain(instructions(code));
        Types(all.filter_map(|it| Some((*it.0.get(2)?, self.result_type_of(it)?))).collect())
    }

    fn compute<const N: usize>(&mut self, op: Op, ty: Type, operands: [ValueId; N]) -> ValueId {
        self.op(op, ty, operands, N)
    }

    /// Gives the result of `replaced` this value.
    fn define(&mut self, replaced: Instruction, value: ValueId) {
        let operands = [replaced.0[1], replaced.0[2], value.number()];
        append(self.code.end(), Op::CopyObject, operands, &[]);
    }

    /// Writes `instruction` again with another type and a new result, and these words as operands.
    fn repeat(&mut self, instruction: Instruction, ty: Type, operands: &[u32]) -> ValueId {
        let (ty, id) = (ty.declare(self), self.new_id::<ValueId>());
        append(self.code.end(), instruction.op(), [ty.number(), id.number()], operands);
        id
    }

    fn keep(&mut self, instruction: Instruction) {
        self.code.end().extend_from_slice(instruction.0);
    }
}
