//! Reads and writes operands.

use spirv::{Decoration, GlslStd450Op, Op, StorageClass};

use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use super::orders::SWIZZLED;
use super::{Lowering, Step};
use crate::analysis::{Home, set_bits, slot};
use crate::dxbc::{Group, MinPrecision, Operand, OperandKind, component_count, first_components};
use crate::options::Workaround;
use crate::spv::{Id, Scalar, Type};

const WORDS: Type = Scalar::Uint.times(4);
/// Larger `x#` are not cleared, which would slow the GPU for a value that Direct3D leaves undefined.
const MOST_CLEARED_VECTORS: u32 = 16;
const IO_REGISTERS: usize = crate::limits::IO_REGISTERS as usize;
const SIGN_BIT: u32 = 1 << 31;

/// The lanes of each slot that lives in SSA.
#[derive(Default)]
pub struct Registers {
    pub lanes: Vec<[Lane; 4]>,
    /// What writes within open constructs replaced.
    undo_log: Vec<(usize, [Lane; 4])>,
}

impl Registers {
    pub fn reset(&mut self, slots: usize) {
        // Patch constants never live here.
        self.lanes.resize(slots, [Lane::ZERO; 4]);
        self.lanes[..slot::PATCH_CONSTANTS].fill([Lane::ZERO; 4]);
        self.lanes[slot::TEMPS..].fill([Lane::ZERO; 4]);
        self.undo_log.clear();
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
    /// The lanes that a source gives at the `positions` of a mask, without its modifiers.
    #[inline(always)]
    fn read(&mut self, operand: &Operand, positions: u8) -> Lanes {
        let lanes = self.with_register(operand, positions, |register| {
            Lanes::select(register, operand.swizzle, positions)
        });
        self.reads_varying |= lanes.is_varying();
        lanes
    }

    /// [`Self::read`] as one value.
    #[inline(always)]
    fn read_value(&mut self, operand: &Operand, positions: u8, scalar: Scalar) -> Id {
        let order = &SWIZZLED[usize::from(operand.swizzle)][usize::from(positions & 0xf)];
        if operand.kind == OperandKind::Immediate32 {
            let words = [0, 1, 2, 3].map(|at| operand.values[order[at] as usize]);
            return self.spv.constant(scalar.times(component_count(positions)), words);
        }
        if positions & positions.wrapping_sub(1) != 0 {
            let lanes = self.read(operand, positions);
            return self.gather_vector(&lanes, scalar);
        }
        let lane = self.read_one(operand, positions);
        self.gather_one(lane, scalar)
    }

    /// [`Self::read`] at one position.
    #[inline(always)]
    fn read_one(&mut self, operand: &Operand, position: u8) -> Lane {
        let component = SWIZZLED[usize::from(operand.swizzle)][usize::from(position & 0xf)][0];
        let lane = self.with_register(operand, position, |register| register[component as usize]);
        self.reads_varying |= lane.is_varying();
        lane
    }

    /// Lends a source's register, which is right in the components that `positions` select.
    #[inline(always)]
    fn with_register<T>(
        &mut self,
        operand: &Operand,
        positions: u8,
        pick: impl FnOnce(&[Lane; 4]) -> T,
    ) -> T {
        let number = operand.values[0] as usize;
        let other;
        pick(if let Some(slot) = self.ssa_temp(operand) {
            &self.registers.lanes[slot]
        } else if operand.has_one_number(OperandKind::Input) && self.has_inputs {
            &self.globals.io.inputs[number % IO_REGISTERS]
        } else {
            other = match operand.kind {
                OperandKind::Immediate32 => operand.values.map(Lane::literal),
                OperandKind::ConstantBuffer => self.read_constants(operand, positions),
                _ => self.read_rare(operand, positions),
            };
            &other
        })
    }

    /// The slot of an `r#` that lives in SSA.
    #[inline(always)]
    fn ssa_temp(&self, operand: &Operand) -> Option<usize> {
        let slot = slot::TEMPS.wrapping_add(operand.values[0] as usize);
        (operand.kind == OperandKind::Temp && self.is_ssa(slot)).then_some(slot)
    }

    #[inline(always)]
    fn is_ssa(&self, slot: usize) -> bool {
        self.homes.get(slot) == Some(&Home::Ssa)
    }

    #[inline(never)]
    fn read_rare(&mut self, operand: &Operand, positions: u8) -> [Lane; 4] {
        use OperandKind::*;
        let components = operand.components(positions);
        self.reads_varying |= !matches!(operand.kind, Immediate64 | ImmediateConstantBuffer | This);
        match operand.kind {
            Input | InputControlPoint | OutputControlPoint | PatchConstant => {
                self.read_port(operand, components)
            }
            Immediate64 => operand.values.map(Lane::literal),
            ImmediateConstantBuffer => self.read_immediate_constants(operand),
            This => self.read_instance(operand),
            IndexableTemp => self.read_element(operand),
            Output if operand.relative != 0 => {
                let first = slot::outputs(self.phase());
                self.select_register(operand, components, |this, at| this.read_slot(first + at))
            }
            kind => match slot::of(operand, self.phase()) {
                Some(slot) => self.read_slot(slot),
                None => self.read_system_value(kind),
            },
        }
    }

    pub(super) fn read_slot(&mut self, slot: usize) -> [Lane; 4] {
        if self.homes[slot] == Home::Ssa {
            return self.registers.lanes[slot];
        }
        let variable = self.slot_variable(slot);
        Lanes::of(self.spv.op(Op::Load, WORDS, [variable]), WORDS).padded()
    }

    /// The value of index number `at` of an operand.
    #[inline(always)]
    pub(super) fn index(&mut self, operand: &Operand, at: usize) -> Lane {
        if operand.is_relative(at) {
            self.relative_index(operand, at)
        } else {
            Lane::literal(operand.values[at & 3])
        }
    }

    #[inline(never)]
    fn relative_index(&mut self, operand: &Operand, at: usize) -> Lane {
        let register = self.program.relative_index(operand, at);
        let offset = register.map_or(Lane::ZERO, |register| self.integer_lane(register, 1));
        self.scalar_int(IntOp::Add, offset, operand.values[at])
    }

    /// Reads the register of an index range that an operand's last index selects.
    pub(super) fn select_register(
        &mut self,
        operand: &Operand,
        components: u8,
        mut read: impl FnMut(&mut Self, usize) -> [Lane; 4],
    ) -> [Lane; 4] {
        let last = operand.indices().len() - 1;
        if !operand.is_relative(last) {
            return read(self, operand.values[last] as usize);
        }
        let index = self.index(operand, last);
        let candidates = self.analysis.ports.index_candidates(operand.kind, self.phase());
        let mut selected = Lanes::masked(&[Lane::ZERO; 4], components);
        for register in set_bits(candidates) {
            if let Some(is_it) = self.might_equal(index, register as u32) {
                let lanes = Lanes::masked(&read(self, register), components);
                selected = self.choose(&is_it.into(), &lanes, &selected);
            }
        }
        let mut register = [Lane::ZERO; 4];
        selected.spread(&mut register, components);
        register
    }

    /// Whether `lane` is `value`, unless it is known not to be.
    fn might_equal(&mut self, lane: Lane, value: u32) -> Option<Lane> {
        match lane.as_literal() {
            Some(bits) => (bits == value).then_some(Lane::literal(u32::MAX)),
            None => {
                Some(self.compare(Op::IEqual, &lane.into(), &Lane::literal(value).into()).first())
            }
        }
    }

    /// A source as float, with its modifiers.
    #[inline(never)]
    pub(super) fn float_source(&mut self, operand: &Operand, positions: u8) -> Id {
        if operand.has_modifier() {
            let lanes = self.modified_floats(operand, positions);
            return self.gather(&lanes, Scalar::Float);
        }
        self.read_value(operand, positions, Scalar::Float)
    }

    /// A source with its modifiers as float operations. Without any, its bits are untouched.
    #[inline(always)]
    pub(super) fn float_lanes(&mut self, operand: &Operand, positions: u8) -> Lanes {
        match operand.has_modifier() {
            true => self.modified_floats(operand, positions),
            false => self.plain_lanes(operand, positions),
        }
    }

    /// [`Self::read`], for callers that don't repay a copy of it.
    #[inline(never)]
    pub(super) fn plain_lanes(&mut self, operand: &Operand, positions: u8) -> Lanes {
        self.read(operand, positions)
    }

    #[inline(never)]
    fn modified_floats(&mut self, operand: &Operand, positions: u8) -> Lanes {
        let lanes = self.plain_lanes(operand, positions);
        self.modify(&lanes, Scalar::Float, operand.is_absolute(), operand.is_negated())
    }

    /// Applies a source's modifiers to its lanes, as floats or doubles.
    #[inline(always)]
    pub(super) fn with_modifiers(
        &mut self,
        operand: &Operand,
        lanes: Lanes,
        scalar: Scalar,
    ) -> Lanes {
        if !operand.has_modifier() {
            return lanes;
        }
        self.modify(&lanes, scalar, operand.is_absolute(), operand.is_negated())
    }

    /// Takes the absolute value of floats or doubles, and then negates them.
    pub(super) fn modify(
        &mut self,
        lanes: &Lanes,
        scalar: Scalar,
        absolute: bool,
        negate: bool,
    ) -> Lanes {
        if scalar == Scalar::Float && lanes.are_literals() {
            let [cleared, flipped] = [absolute, negate].map(|on| if on { SIGN_BIT } else { 0 });
            return lanes.map(|lane| Lane::literal(lane.code() & !cleared ^ flipped));
        }
        let ty =
            scalar.times(if scalar == Scalar::Double { lanes.width() / 2 } else { lanes.width() });
        let mut id = self.gather(lanes, scalar);
        if absolute {
            id = self.pure_glsl(GlslStd450Op::FAbs, ty, [id]);
        }
        if negate {
            id = self.pure(Op::FNegate, ty, [id]);
        }
        Lanes::of(id, ty)
    }

    /// A source with its modifiers as two's complement operations.
    #[inline(always)]
    pub(super) fn integer_source(&mut self, operand: &Operand, positions: u8) -> Lanes {
        match operand.has_modifier() {
            true => self.modified_integers(operand, positions),
            false => self.plain_lanes(operand, positions),
        }
    }

    /// [`Self::integer_source`] at one position.
    #[inline(never)]
    pub(super) fn integer_lane(&mut self, operand: &Operand, position: u8) -> Lane {
        match operand.has_modifier() {
            true => self.modified_integers(operand, position).first(),
            false => self.read_one(operand, position),
        }
    }

    #[inline(never)]
    fn modified_integers(&mut self, operand: &Operand, positions: u8) -> Lanes {
        let mut lanes = self.plain_lanes(operand, positions);
        if operand.is_absolute() {
            let (ty, id) = (Scalar::Uint.times(lanes.width()), self.gather(&lanes, Scalar::Uint));
            lanes = Lanes::of(self.pure_glsl(GlslStd450Op::SAbs, ty, [id]), ty);
        }
        if operand.is_negated() { self.negate(&lanes) } else { lanes }
    }

    #[inline(never)]
    pub(super) fn uint_source(&mut self, operand: &Operand, positions: u8) -> Id {
        if operand.has_modifier() {
            let lanes = self.modified_integers(operand, positions);
            return self.gather(&lanes, Scalar::Uint);
        }
        self.read_value(operand, positions, Scalar::Uint)
    }

    /// Writes the live components of the first destination. A single lane goes to all of them.
    #[inline(always)]
    pub(super) fn write(&mut self, step: &Step, lanes: &Lanes) {
        let destination = &step.operands[0];
        let slot = if destination.is_plain(OperandKind::Temp) {
            slot::TEMPS + destination.values[0] as usize
        } else if destination.is_plain(OperandKind::Output) {
            slot::outputs(self.phase()) + destination.values[0] as usize
        } else {
            usize::MAX
        };
        if self.is_ssa(slot) && !step.statement.saturates() {
            self.write_lanes(slot, step.live(), lanes);
        } else {
            self.write_other(step, lanes.to_register(), lanes.width());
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
        let [low, high] = [0.0, 1.0].map(|limit| self.spv.real(ty, limit));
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
            let ty = self.spv.array_type(WORDS, Some(vectors + 1));
            let is_cleared = vectors <= MOST_CLEARED_VECTORS
                || self.options.uses(Workaround::ZeroIndexableTemps);
            let zeros = is_cleared.then(|| self.spv.null(ty));
            self.globals.indexable_temps[array] =
                self.spv.variable(StorageClass::Private, ty, zeros);
        }
        [self.globals.indexable_temps[array], self.clamped_index(index, vectors)]
    }

    fn read_element(&mut self, operand: &Operand) -> [Lane; 4] {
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
