//! Where registers keep their values, in SSA or in variables, and how destinations change them.

use spirv::{Decoration, GlslStd450Op, Op, StorageClass};

use super::lanes::{Lane, Lanes};
use super::{Lowering, Step};
use crate::analysis::{Analysis, Home, Section, set_bits, slot};
use crate::dxbc::{Group, MinPrecision, Operand, OperandKind, component_count, first_components};
use crate::options::Workaround;
use crate::spv::{Id, Real, Scalar, Type, TypeId};

const WORDS: Type = Scalar::Uint.times(4);
/// Larger `x#` are not cleared, which would slow the GPU for a value that Direct3D leaves undefined.
const MOST_CLEARED_VECTORS: u32 = 16;

/// Patch constants never live in SSA, so the `v#` that are loaded at the start take their slots.
pub const INPUT_SLOTS: usize = slot::PATCH_CONSTANTS;
/// No register's number leads from here to a slot.
const ELSEWHERE: usize = usize::MAX / 2;

/// The lanes of each slot that lives in SSA.
#[derive(Default)]
pub struct Registers {
    pub lanes: Vec<[Lane; 4]>,
    /// The slots of `r0`, `v0` and `o0`, if all of their kind live here, or else [`ELSEWHERE`].
    /// The fourth kind, `x#`, never does.
    first_slots: [usize; 4],
    /// What writes within open constructs replaced.
    undo_log: Vec<(usize, [Lane; 4])>,
}

impl Registers {
    pub fn begin_section(&mut self, analysis: &Analysis, section: &Section) {
        // A subroutine's registers all live in variables.
        if !section.is_subroutine {
            self.lanes.resize(analysis.homes.len(), [Lane::ZERO; 4]);
            self.lanes[..INPUT_SLOTS].fill([Lane::ZERO; 4]);
            self.lanes[slot::TEMPS..].fill([Lane::ZERO; 4]);
        }
        self.undo_log.clear();
        let has_variables = analysis.has_spills || analysis.usage.has_calls;
        let outputs = slot::outputs(section.phase);
        let first = |slot, is_here: bool| if is_here && !has_variables { slot } else { ELSEWHERE };
        self.first_slots = [ELSEWHERE; 4];
        self.first_slots[OperandKind::Temp as usize] = first(slot::TEMPS, true);
        self.first_slots[OperandKind::Output as usize] =
            first(outputs, analysis.homes[outputs] == Home::Ssa);
    }

    /// Makes room for the `v#` of a mask. They are 0 until they are loaded.
    pub fn begin_inputs(&mut self, registers: u32) {
        set_bits(registers).for_each(|at| self.lanes[INPUT_SLOTS + at] = [Lane::ZERO; 4]);
        self.first_slots[OperandKind::Input as usize] = INPUT_SLOTS;
    }

    /// Whether all `v#` were loaded at the start.
    pub fn has_inputs(&self) -> bool {
        self.first_slots[OperandKind::Input as usize] == INPUT_SLOTS
    }

    /// The slot of most operands: an `r#`, `v#` or `o#` that lives here and has no modifier.
    #[inline(always)]
    pub fn plain_slot(&self, operand: &Operand) -> Option<usize> {
        let slot =
            self.first_slots[operand.plain_low_kind()?].wrapping_add(operand.values[0] as usize);
        (slot < self.lanes.len()).then_some(slot)
    }

    pub fn undo_mark(&self) -> usize {
        self.undo_log.len()
    }

    pub fn undo_to(&mut self, mark: usize) {
        for (slot, lanes) in self.undo_log.drain(mark..).rev() {
            self.lanes[slot] = lanes;
        }
    }
}

/// A destination whose indices have been read.
#[derive(Clone, Copy)]
enum Place {
    Nowhere,
    Slot(usize),
    /// The output register with this number.
    Output(Lane),
    /// A vector of an `x#`.
    Element(usize, Lane),
}

impl Lowering<'_> {
    pub(super) fn read_slot(&mut self, slot: usize) -> [Lane; 4] {
        if self.homes[slot] == Home::Ssa {
            return self.registers.lanes[slot];
        }
        let variable = self.slot_variable(slot);
        Lanes::of(self.spv.op(Op::Load, WORDS, [variable]), WORDS).padded()
    }

    /// Writes the live components of the first destination. A single lane goes to all of them.
    #[inline(always)]
    pub(super) fn write(&mut self, step: &Step, lanes: &Lanes) {
        match self.registers.plain_slot(&step.operands[0]) {
            Some(slot) if !step.statement.saturates() => self.write_lanes(slot, step.live(), lanes),
            _ => self.write_other(step, lanes.to_register(), lanes.width()),
        }
    }

    #[inline(never)]
    fn write_other(&mut self, step: &Step, lanes: [Lane; 4], width: u8) {
        let place = self.place(step, 0);
        self.write_place(step, 0, place, &Lanes::masked(&lanes, first_components(width)));
    }

    /// Writes a value with one component for each that is live.
    #[inline(always)]
    pub(super) fn write_value(&mut self, step: &Step, id: Id, ty: Type) {
        self.write(step, &Lanes::of(id, ty));
    }

    /// Writes both destinations, neither of which moves the other by being its index.
    pub(super) fn write_both(&mut self, step: &Step, lanes: [Lanes; 2]) {
        let places = [0, 1].map(|which| self.place(step, which));
        for which in [0, 1] {
            self.write_place(step, which, places[which], &lanes[which]);
        }
    }

    fn place(&mut self, step: &Step, which: usize) -> Place {
        let operand = &step.operands[which];
        match operand.kind {
            _ if step.note.live_mask(which) == 0 => Place::Nowhere,
            OperandKind::IndexableTemp => {
                Place::Element(operand.values[0] as usize, self.index(operand, 1))
            }
            OperandKind::Output if operand.relative != 0 => Place::Output(self.index(operand, 0)),
            _ => slot::of(operand, self.phase()).map_or(Place::Nowhere, Place::Slot),
        }
    }

    fn write_place(&mut self, step: &Step, which: usize, place: Place, lanes: &Lanes) {
        let mask = step.note.live_mask(which);
        if mask == 0 {
            return;
        }
        let lanes = self.finish_result(step, which, lanes);
        match place {
            Place::Nowhere => {}
            Place::Slot(slot) => self.write_slot(slot, mask, &lanes),
            Place::Element(array, index) => self.write_element(array, index, mask, &lanes),
            Place::Output(index) => {
                let lanes = lanes.widened(component_count(mask));
                let candidates =
                    self.analysis.ports.index_candidates(OperandKind::Output, self.phase());
                for register in set_bits(candidates) {
                    let Some(is_it) = self.might_equal(index, register as u32) else { continue };
                    let slot = slot::outputs(self.phase()) + register;
                    let old = Lanes::masked(&self.read_slot(slot), mask);
                    let new = self.choose(&is_it.into(), &lanes, &old);
                    self.write_slot(slot, mask, &new);
                }
            }
        }
    }

    /// Applies `_sat` and minimum precision.
    fn finish_result(&mut self, step: &Step, which: usize, lanes: &Lanes) -> Lanes {
        use crate::dxbc::{DataType, Role};
        let opcode = step.statement.opcode;
        let is_half = matches!(
            step.operands[which].min_precision(),
            Some(MinPrecision::Float16 | MinPrecision::Float2_8)
        );
        let is_new_float = opcode.group() == Group::Float && lanes.first().is(Scalar::Float);
        if is_half && is_new_float && self.options.uses(Workaround::RelaxedPrecision) {
            self.spv.decorate(lanes.first().id(), Decoration::RelaxedPrecision, &[]);
        }
        let ty = match opcode.roles()[which] {
            _ if !step.statement.saturates() => return *lanes,
            Role::Destination(DataType::Uint) => return *lanes,
            Role::Destination(DataType::Double) => Scalar::Double.times(lanes.width() / 2),
            _ => Scalar::Float.times(lanes.width()),
        };
        let value = self.gather(lanes, ty.scalar);
        Lanes::of(self.saturate(value, ty), ty)
    }

    /// Clamps to 0..1. NaN becomes 0.
    pub(super) fn saturate(&mut self, value: Id, ty: Type) -> Id {
        let [low, high] = [Real::ZERO, Real::ONE].map(|limit| self.spv.real(ty, limit));
        self.spv.glsl(GlslStd450Op::NClamp, ty, [value, low, high])
    }

    /// `mask` is not empty.
    #[inline]
    pub(super) fn write_slot(&mut self, slot: usize, mask: u8, lanes: &Lanes) {
        if self.homes[slot] != Home::Ssa {
            return self.store_slot(slot, mask, *lanes);
        }
        self.write_lanes(slot, mask, lanes);
    }

    #[inline(always)]
    fn write_lanes(&mut self, slot: usize, mask: u8, lanes: &Lanes) {
        let register = &mut self.registers.lanes[slot];
        if self.flow.is_nested() {
            self.registers.undo_log.push((slot, *register));
        }
        lanes.varying_if(self.reads_varying).spread(register, mask);
    }

    #[inline(never)]
    fn store_slot(&mut self, slot: usize, mask: u8, lanes: Lanes) {
        let variable = self.slot_variable(slot);
        self.store_words(&[variable], mask, &lanes);
    }

    fn slot_variable(&mut self, slot: usize) -> Id {
        self.globals.registers.resize(self.homes.len(), 0);
        if self.globals.registers[slot] == 0 {
            let zeros = self.spv.splat(WORDS, 0);
            self.globals.registers[slot] =
                self.spv.variable(StorageClass::Private, WORDS, Some(zeros));
        }
        self.globals.registers[slot]
    }

    /// Stores to some components of the private vector at the end of `path`.
    fn store_words(&mut self, path: &[Id], mask: u8, lanes: &Lanes) {
        let lanes = lanes.widened(component_count(mask));
        if mask == 0xf {
            let value = self.gather(&lanes, Scalar::Uint);
            return self.spv.store(StorageClass::Private, WORDS, path, value);
        }
        let mut longer = [path[0], path[path.len() - 1], 0];
        for (component, &lane) in set_bits(mask).zip(lanes.iter()) {
            let value = self.gather_one(lane, Scalar::Uint);
            longer[path.len()] = self.spv.uint(component as u32);
            self.spv.store(StorageClass::Private, Type::UINT, &longer[..=path.len()], value);
        }
    }

    /// The path to a vector of an `x#`. An index out of range gives a spare vector after the last.
    fn element_path(&mut self, array: usize, index: Lane) -> [Id; 2] {
        let vectors = self.analysis.arrays.indexable_temps[array];
        if self.globals.indexable_temps[array] == 0 {
            let (ty, zeros) = self.array_and_zeros(vectors);
            self.globals.indexable_temps[array] =
                self.spv.variable(StorageClass::Private, ty, zeros);
        }
        [self.globals.indexable_temps[array], self.clamped_index(index, vectors)]
    }

    /// The type of an `x#`, and the value that it starts with if it is cleared.
    fn array_and_zeros(&mut self, vectors: u32) -> (TypeId, Option<Id>) {
        let ty = self.spv.array_type(WORDS, Some(vectors + 1));
        let is_cleared =
            vectors <= MOST_CLEARED_VECTORS || self.options.uses(Workaround::ZeroIndexableTemps);
        (ty, is_cleared.then(|| self.spv.null(ty)))
    }

    /// Gives the variables of all `r#` and `x#` the values that they started with.
    pub(super) fn clear_temp_variables(&mut self) {
        for &variable in self.globals.registers.iter().skip(slot::TEMPS).filter(|&&it| it != 0) {
            let zeros = self.spv.splat(WORDS, 0);
            self.spv.statement(Op::Store, [variable, zeros]);
        }
        for (array, &vectors) in self.analysis.arrays.indexable_temps.iter().enumerate() {
            let variable = self.globals.indexable_temps[array];
            if variable != 0
                && let (_, Some(zeros)) = self.array_and_zeros(vectors)
            {
                self.spv.statement(Op::Store, [variable, zeros]);
            }
        }
    }

    pub(super) fn read_element(&mut self, operand: &Operand) -> [Lane; 4] {
        let (array, index) = (operand.values[0] as usize, self.index(operand, 1));
        let path = self.element_path(array, index);
        let vector = self.spv.load(StorageClass::Private, WORDS, &path);
        let vectors = self.analysis.arrays.indexable_temps[array];
        Lanes::of(self.zero_from(index, vectors, vector, WORDS), WORDS).padded()
    }

    fn write_element(&mut self, array: usize, index: Lane, mask: u8, lanes: &Lanes) {
        let path = self.element_path(array, index);
        self.store_words(&path, mask, lanes);
    }
}
