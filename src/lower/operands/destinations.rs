//! Writes the live components of destinations. A single lane goes to all of them.

use spirv::Decoration;

use super::{Access, Step};
use crate::analysis::slot;
use crate::components::{component_count, set_bits};
use crate::dxbc::{DataType, Group, MinPrecision, OperandKind, Role, opcode_flags};
use crate::lower::Lowering;
use crate::lower::alu::saturate;
use crate::options::Workaround;
use crate::spv::Scalar;
use crate::ssa::{Lane, Lanes, Value};

/// A destination whose indices have been read.
#[derive(Clone, Copy)]
enum Place {
    Slot(usize),
    /// The output register with this number.
    Output(Lane),
    /// A vector of an `x#`.
    Element(usize, Lane),
}

impl Lowering<'_> {
    #[inline(always)]
    pub(in crate::lower) fn write(&mut self, step: &Step, lanes: &Lanes) {
        match self.quick_destination(step) {
            Some(slot) => self.f.write_slot(slot, step.live(), lanes),
            None => self.write_both(step, [*lanes, Lanes::EMPTY]),
        }
    }

    /// Writes a value with one component for each that is live.
    #[inline(always)]
    pub(in crate::lower) fn write_value(&mut self, step: &Step, value: Value) {
        match self.quick_destination(step) {
            Some(slot) => self.f.write_slot(slot, step.live(), &value.lanes()),
            None => self.write_value_elsewhere(step, value),
        }
    }

    #[inline(never)]
    fn write_value_elsewhere(&mut self, step: &Step, value: Value) {
        self.write_both(step, [value.lanes(), Lanes::EMPTY]);
    }

    /// The slot of a destination that takes the result as it is.
    #[inline(always)]
    fn quick_destination(&self, step: &Step) -> Option<usize> {
        let is_unchanged = !step.statement.saturates() && step.operands[0].extension == 0;
        self.registers.quick_slot(self.f, &step.operands[0]).filter(|_| is_unchanged)
    }

    /// Writes what an access gives, in the order of the resource's swizzle, and its residency. A
    /// status is ours to define (5.9.4.5.2), and is the bool that all was resident.
    pub(in crate::lower) fn write_texel(
        &mut self,
        step: &Step,
        access: &Access,
        texel: &[Lane; 4],
        is_resident: Option<Value>,
    ) {
        let lanes = Lanes::select(texel, access.resource.operand.swizzle, step.live());
        if step.opcode().has(opcode_flags::FEEDBACK) {
            let status = is_resident.map_or(u32::MAX.into(), Value::lane);
            return self.write_both(step, [lanes, status.into()]);
        }
        self.write(step, &lanes);
    }

    /// Writes both destinations, neither of which moves the other by being its index.
    #[inline(never)]
    pub(in crate::lower) fn write_both(&mut self, step: &Step, results: [Lanes; 2]) {
        let places = [self.place(step, 0), self.place(step, 1)];
        for (which, place) in places.into_iter().enumerate() {
            if let Some(place) = place {
                let lanes = self.finish_result(step, which, &results[which]);
                self.write_place(place, step.facts.live_mask(which), &lanes);
            }
        }
    }

    /// Writes a result to which `_sat` has been applied already.
    pub(in crate::lower) fn write_finished(&mut self, step: &Step, lanes: &Lanes) {
        if let Some(place) = self.place(step, 0) {
            self.write_place(place, step.live(), lanes);
        }
    }

    #[inline(always)]
    fn place(&mut self, step: &Step, which: usize) -> Option<Place> {
        let operand = (step.facts.live_mask(which) != 0).then(|| &step.operands[which])?;
        match operand.kind {
            OperandKind::IndexableTemp => {
                Some(Place::Element(operand.number() as usize, self.index(operand, 1)))
            }
            OperandKind::Output if operand.relative != 0 => {
                Some(Place::Output(self.index(operand, 0)))
            }
            _ => slot::of(operand, self.registers.phase).map(Place::Slot),
        }
    }

    fn write_place(&mut self, place: Place, mask: u8, lanes: &Lanes) {
        let (f, registers) = (&mut *self.f, &mut self.registers);
        match place {
            Place::Slot(slot) => registers.write(f, slot, mask, lanes),
            Place::Element(array, index) => registers.write_element(f, array, index, mask, lanes),
            Place::Output(index) => {
                let (lanes, phase) = (lanes.widened(component_count(mask)), registers.phase);
                for register in
                    set_bits(self.plan.analysis.io.index_candidates(OperandKind::Output, phase))
                {
                    let Some(is_it) = f.might_equal(index, register as u32) else { continue };
                    let slot = slot::outputs(phase) + register;
                    let old = Lanes::masked(&registers.read(f, slot), mask);
                    let new = f.choose(&is_it, &lanes, &old);
                    registers.write(f, slot, mask, &new);
                }
            }
        }
    }

    /// Applies minimum precision and `_sat`.
    fn finish_result(&mut self, step: &Step, which: usize, lanes: &Lanes) -> Lanes {
        if self.plan.works_around(Workaround::RelaxedPrecision)
            && matches!(
                step.operands[which].min_precision(),
                Some(MinPrecision::Float16 | MinPrecision::Float2_8)
            )
            && step.opcode().group() == Group::Float
            && lanes.first().is(Scalar::Float)
        {
            self.f.module().decorate(lanes.first().value().id(), Decoration::RelaxedPrecision, &[]);
        }
        let scalar = match step.opcode().roles()[which] {
            _ if !step.statement.saturates() => return *lanes,
            Role::Destination(DataType::Uint) => return *lanes,
            Role::Destination(DataType::Double) => Scalar::Double,
            _ => Scalar::Float,
        };
        let value = self.f.join(lanes, scalar);
        saturate(self.f, value).lanes()
    }
}
