//! Reads source operands: their indices, their registers and their modifiers.

use spirv::{GlslStd450Op, Op};

use super::Lowering;
use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use super::registers::INPUT_SLOTS;
use crate::analysis::{Home, set_bits, slot};
use crate::dxbc::{Operand, OperandKind, Order};
use crate::spv::{Id, Scalar};

const SIGN_BIT: u32 = 1 << 31;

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

    /// A source as one value. `other` makes it if it has modifiers or is of a rare kind.
    #[inline(always)]
    fn source_value(
        &mut self,
        operand: &Operand,
        positions: u8,
        scalar: Scalar,
        other: fn(&mut Self, &Operand, u8) -> Id,
    ) -> Id {
        let Some(slot) = self.registers.plain_slot(operand) else {
            return match operand.kind {
                _ if operand.has_modifier() => other(self, operand, positions),
                OperandKind::Immediate32 => self.literal_value(operand, positions, scalar),
                OperandKind::ConstantBuffer => self.constants_value(operand, positions, scalar),
                _ => other(self, operand, positions),
            };
        };
        let lanes = Lanes::select(&self.registers.lanes[slot], operand.swizzle, positions);
        if positions & positions.wrapping_sub(1) == 0 {
            self.reads_varying |= lanes.first().is_varying();
            return self.gather_one(lanes.first(), scalar);
        }
        if !lanes.share_a_value_of(scalar) {
            return other(self, operand, positions);
        }
        self.reads_varying |= lanes.is_varying();
        self.gather_parts(&lanes, scalar)
    }

    #[inline(never)]
    fn literal_value(&mut self, operand: &Operand, positions: u8, scalar: Scalar) -> Id {
        let order = Order::of(operand.swizzle, positions);
        let words = order.components.map(|component| operand.values[component as usize]);
        self.spv.constant(scalar.times(order.len), words)
    }

    #[inline(never)]
    fn constants_value(&mut self, operand: &Operand, positions: u8, scalar: Scalar) -> Id {
        let ty = scalar.times(4);
        let Some((id, _)) = self.plain_constants(operand).filter(|&(_, own)| own == ty) else {
            let lanes = self.plain_lanes(operand, positions);
            return self.gather(&lanes, scalar);
        };
        let Order { components, len, .. } = *Order::of(operand.swizzle, positions);
        let order = components.map(|component| component as u8);
        let whole = Lanes::of(id, ty).first();
        match len {
            1 => self.gather_one(whole.at(order[0]), scalar),
            4 if order == [0, 1, 2, 3] => id,
            width => self.swizzle(whole, u32::from_le_bytes(order), scalar.times(width)),
        }
    }

    /// [`Self::read`] at one position.
    #[inline(always)]
    fn read_one(&mut self, operand: &Operand, position: u8) -> Lane {
        let component = Order::of(operand.swizzle, position).components[0];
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
        let slot = self.registers.plain_slot(operand).or_else(|| self.ssa_slot(operand));
        let other;
        pick(if let Some(slot) = slot {
            &self.registers.lanes[slot]
        } else {
            other = match operand.kind {
                OperandKind::Immediate32 => operand.values.map(Lane::literal),
                OperandKind::ConstantBuffer => self.read_constants(operand, positions),
                _ => self.read_rare(operand, positions),
            };
            &other
        })
    }

    /// The slot of an `r#` or `v#` that lives in SSA.
    #[inline(always)]
    fn ssa_slot(&self, operand: &Operand) -> Option<usize> {
        let number = operand.values[0] as usize;
        if operand.kind == OperandKind::Temp {
            return Some(slot::TEMPS + number).filter(|&slot| self.homes[slot] == Home::Ssa);
        }
        (operand.has_one_number(OperandKind::Input) && self.registers.has_inputs())
            .then(|| INPUT_SLOTS + number)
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
    pub(super) fn might_equal(&mut self, lane: Lane, value: u32) -> Option<Lane> {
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
        self.source_value(operand, positions, Scalar::Float, Self::any_float_source)
    }

    #[inline(never)]
    fn any_float_source(&mut self, operand: &Operand, positions: u8) -> Id {
        let lanes = self.float_lanes(operand, positions);
        self.gather(&lanes, Scalar::Float)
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
        self.source_value(operand, positions, Scalar::Uint, Self::any_uint_source)
    }

    #[inline(never)]
    fn any_uint_source(&mut self, operand: &Operand, positions: u8) -> Id {
        let lanes = self.integer_source(operand, positions);
        self.gather(&lanes, Scalar::Uint)
    }
}
