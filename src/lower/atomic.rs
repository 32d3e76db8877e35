//! Atomics and UAV counters. They are relaxed, and device-wide even without `_glc` (7.14.4).

use spirv::{Op, Scope};

use super::buffer::Memory;
use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use super::{Lowering, Step};
use crate::dxbc::{Dimension, Opcode, first_components};
use crate::spv::{Id, Type};

const RELAXED: u32 = 0;

impl Lowering<'_> {
    #[inline(never)]
    pub(super) fn atomic(&mut self, step: &Step) {
        let old = self.atomic_result(step).unwrap_or(Lane::ZERO);
        if step.statement.opcode.resource_position() > 0 {
            self.write_old_value(step, old);
        }
    }

    fn write_old_value(&mut self, step: &Step, old: Lane) {
        self.reads_varying = true;
        if step.live() != 0 {
            self.write(step, &old.into());
        }
    }

    /// `None` if the operation never happens.
    fn atomic_result(&mut self, step: &Step) -> Option<Lane> {
        let opcode = step.statement.opcode;
        let at = opcode.resource_position();
        let (memory, stride) = self.memory(&step.operands[at])?;
        let address = &step.operands[at + 1];
        let (ty, index, guard) = match memory {
            Memory::Texels(image)
                if !image.descriptor.binding.dimension.is_some_and(Dimension::is_untyped) =>
            {
                let coordinates =
                    self.uint_source(address, first_components(image.ty.coordinates()));
                (image.texel_type().scalar.times(1), coordinates, self.may_write())
            }
            _ => {
                let parts =
                    self.integer_source(address, if stride.is_some() { 0b11 } else { 0b01 });
                let structure = stride.map(|stride| (parts.first(), stride));
                let address = self.address(structure, parts[parts.len() - 1], 1);
                let guard = self.write_guard(&memory, address, 0)?;
                (Type::UINT, self.word_index(address, 0), guard)
            }
        };
        // Direct3D takes the comparand before the value, and SPIR-V after it.
        let (mut values, sources) = ([0; 2], &step.operands[at + 2..]);
        for (value, source) in values.iter_mut().zip(sources.iter().rev()) {
            let lanes = self.integer_source(source, 1);
            *value = self.gather(&lanes, ty.scalar);
        }
        Some(self.atomic_op(operation(opcode), &memory, index, ty, &values[..sources.len()], guard))
    }

    fn atomic_op(
        &mut self,
        op: Op,
        memory: &Memory,
        index: Id,
        ty: Type,
        values: &[Id],
        guard: Option<Id>,
    ) -> Lane {
        let scope =
            if matches!(memory, Memory::Shared(_)) { Scope::Workgroup } else { Scope::Device };
        let [scope, order] = [scope as u32, RELAXED].map(|word| self.spv.uint(word));
        let is_inside = self.bounds_check(memory, index);
        let guard = self.both(guard, is_inside);
        let old = self.value_when(guard, ty, |this| {
            let pointer = this.word_pointer(memory, index);
            match *values {
                [value, comparand] => {
                    this.spv.op(op, ty, [pointer, scope, order, order, value, comparand])
                }
                [value] => this.spv.op(op, ty, [pointer, scope, order, value]),
                _ => this.spv.op(op, ty, [pointer, scope, order]),
            }
        });
        Lanes::of(old, ty).first()
    }

    /// `imm_atomic_alloc` gives the counter's old value, and `imm_atomic_consume` its new one.
    #[inline(never)]
    pub(super) fn count(&mut self, step: &Step) {
        let (uav, range) = (&step.operands[1], self.range_of(&step.operands[1]));
        let Some(binding) = self.descriptors.ranges[range].counter else {
            return self.write_old_value(step, Lane::ZERO);
        };
        let descriptor = self.range_descriptor(binding, range, uav);
        let (index, guard) = (self.spv.uint(descriptor.binding.counter_word), self.may_write());
        let consumes = step.statement.opcode == Opcode::ImmAtomicConsume;
        let op = if consumes { Op::AtomicIDecrement } else { Op::AtomicIIncrement };
        let old = self.atomic_op(op, &Memory::of(descriptor), index, Type::UINT, &[], guard);
        let result = self.scalar_int(IntOp::Sub, old, consumes.into());
        self.write_old_value(step, result);
    }
}

fn operation(opcode: Opcode) -> Op {
    use Opcode::*;
    match opcode {
        AtomicAnd | ImmAtomicAnd => Op::AtomicAnd,
        AtomicOr | ImmAtomicOr => Op::AtomicOr,
        AtomicXor | ImmAtomicXor => Op::AtomicXor,
        AtomicIAdd | ImmAtomicIAdd => Op::AtomicIAdd,
        AtomicIMax | ImmAtomicIMax => Op::AtomicSMax,
        AtomicIMin | ImmAtomicIMin => Op::AtomicSMin,
        AtomicUMax | ImmAtomicUMax => Op::AtomicUMax,
        AtomicUMin | ImmAtomicUMin => Op::AtomicUMin,
        AtomicCmpStore | ImmAtomicCmpExch => Op::AtomicCompareExchange,
        _ => Op::AtomicExchange,
    }
}
