//! Atomics and UAV counters. They are relaxed, and device-wide even without `_glc` (7.14.4).

use spirv::{Op, Scope};

use super::address::Address;
use super::buffer::{Guard, Memory, Store};
use crate::components::first_components;
use crate::interface::Dimension;
use crate::lower::{Lowering, Step};
use crate::spv::Type;
use crate::ssa::{IntOp, Lane, Value};

const RELAXED: u32 = 0;

impl Lowering<'_> {
    pub(in crate::lower) fn atomic(&mut self, step: &Step, op: Op) {
        let old = self.atomic_result(step, op);
        self.write_old_value(step, old.unwrap_or(Lane::ZERO));
    }

    fn write_old_value(&mut self, step: &Step, old: Lane) {
        if step.live() != 0 {
            self.write(step, &old.into());
        }
    }

    /// `None` if the operation never happens.
    fn atomic_result(&mut self, step: &Step, op: Op) -> Option<Lane> {
        let access = step.access(self.plan);
        let memory = self.memory(access.resource)?;
        let (ty, index, guard) = match memory.store {
            Store::Texels(image)
                if !image.descriptor.binding.dimension.is_some_and(Dimension::is_untyped) =>
            {
                let coordinates =
                    self.uint(access.address(), first_components(image.ty.coordinates()));
                (image.texel_type().scalar.times(1), coordinates, self.may_write())
            }
            _ => {
                let positions = if memory.stride.is_some() { 0b11 } else { 0b01 };
                let (parts, addressing) =
                    (self.integers(access.address(), positions), self.addressing(&memory, true));
                let address = match memory.stride {
                    Some(stride) => {
                        Address::structured(self.f, addressing, (parts[0], stride), parts[1])
                    }
                    None => Address::raw(self.f, addressing, parts[0], 1),
                };
                let Guard::If(guard) = self.write_guard(&memory, address, 0) else { return None };
                (Type::UINT, address.index_of(self.f, 0), guard)
            }
        };
        // Direct3D takes the comparand before the value, and SPIR-V after it.
        let [second, first] = [1, 0].map(|number| {
            let lane = self.integer(access.argument(number)?);
            Some(self.f.join_one(lane, ty.scalar))
        });
        let values = if second.is_some() { [second, first] } else { [first, None] };
        Some(self.atomic_op(op, &memory, index, ty, values, guard))
    }

    fn atomic_op(
        &mut self,
        op: Op,
        memory: &Memory,
        index: Value,
        ty: Type,
        values: [Option<Value>; 2],
        guard: Option<Value>,
    ) -> Lane {
        let (f, is_shared) = (&mut *self.f, matches!(memory.store, Store::Shared { .. }));
        let scope = if is_shared { Scope::Workgroup } else { Scope::Device };
        let [scope, order] = [scope as u32, RELAXED].map(|word| f.uint(word));
        let (index, is_inside) = memory.locate(f, self.plan, index);
        let guard = f.both(guard, is_inside);
        let old = f.value_when(guard, |f| {
            // Each invocation finds another value.
            let pointer = self.resources.pointer(f, memory, index, None).divergent();
            match values {
                [Some(value), Some(comparand)] => {
                    f.op(op, ty, [pointer, scope, order, order, value, comparand])
                }
                [Some(value), None] => f.op(op, ty, [pointer, scope, order, value]),
                [None, _] => f.op(op, ty, [pointer, scope, order]),
            }
        });
        old.lane()
    }

    /// `imm_atomic_alloc` gives the counter's old value, and `imm_atomic_consume` its new one.
    pub(in crate::lower) fn step_counter(&mut self, step: &Step, op: Op) {
        let uav = step.access(self.plan).resource;
        let counters = self.memory_at(self.plan.descriptors.ranges[uav.range()].counter, uav);
        let result = counters.map_or(Lane::ZERO, |memory| {
            let index = self.f.uint(memory.binding.map_or(0, |it| it.counter_word));
            let guard = self.may_write();
            let old = self.atomic_op(op, &memory, index, Type::UINT, [None; 2], guard);
            self.f.int_lane(IntOp::Sub, old, u32::from(op == Op::AtomicIDecrement))
        });
        self.write_old_value(step, result);
    }
}
