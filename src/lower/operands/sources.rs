//! Reads sources: their indices, their registers and their modifiers. `positions` is a mask of the
//! places in the swizzle that are wanted.

use super::{Resource, Source, Step};
use crate::analysis::slot;
use crate::components::{Order, set_bits};
use crate::dxbc::{Operand, OperandKind, opcode_flags};
use crate::fast_paths;
use crate::interface::Stage;
use crate::lower::Lowering;
use crate::lower::alu::modify;
use crate::lower::io::{File, Io};
use crate::spv::Scalar;
use crate::ssa::{Function, IntOp, Lane, Lanes, Test, Value};

impl Lowering<'_> {
    /// A source without its modifiers.
    pub(in crate::lower) fn bits(&mut self, source: Source, positions: u8) -> Lanes {
        self.lanes(source, positions, None)
    }

    /// A source with its modifiers as float operations. Without any, its bits are untouched.
    pub(in crate::lower) fn floats(&mut self, source: Source, positions: u8) -> Lanes {
        self.lanes(source, positions, Some(Scalar::Float))
    }

    /// [`Self::floats`] as one value.
    #[inline(never)]
    pub(in crate::lower) fn float(&mut self, source: Source, positions: u8) -> Value {
        match self.quick_lanes(source, positions) {
            Some(lanes) => self.f.join(&lanes, Scalar::Float),
            None => self.any_float(source, positions),
        }
    }

    /// A fast path for most sources, whose lanes can then stay in the processor's registers.
    #[inline(always)]
    pub(in crate::lower) fn quick_lanes(&self, source: Source, positions: u8) -> Option<Lanes> {
        let slot =
            self.registers.quick_slot(self.f, source.0).filter(|_| !source.0.has_modifier())?;
        Some(Lanes::select(&self.f.slots()[slot], source.0.swizzle, positions))
    }

    #[inline(never)]
    fn any_float(&mut self, source @ Source(operand): Source, positions: u8) -> Value {
        if !operand.has_modifier() && fast_paths::are_on() {
            if let Some(words) = operand.immediate() {
                let Order { components, len, .. } = *Order::of(operand.swizzle, positions);
                let words = components.map(|component| words[component as usize]);
                return self.f.constant(Scalar::Float.times(len), words);
            } else if let Some(vector) = self.quick_constants(operand) {
                return self.f.join(&vector.select(operand.swizzle, positions), Scalar::Float);
            }
        }
        let lanes = self.floats(source, positions);
        self.f.join(&lanes, Scalar::Float)
    }

    pub(in crate::lower) fn doubles(&mut self, source: Source, positions: u8) -> Lanes {
        self.lanes(source, positions, Some(Scalar::Double))
    }

    /// A source with its modifiers as two's complement operations.
    pub(in crate::lower) fn integers(&mut self, source: Source, positions: u8) -> Lanes {
        self.lanes(source, positions, Some(Scalar::Uint))
    }

    /// [`Self::integers`] at the first position.
    pub(in crate::lower) fn integer(&mut self, source: Source) -> Lane {
        self.integers(source, 1).first()
    }

    /// [`Self::integers`] as one value.
    #[inline(never)]
    pub(in crate::lower) fn uint(&mut self, source: Source, positions: u8) -> Value {
        let lanes = self.integers(source, positions);
        self.f.join(&lanes, Scalar::Uint)
    }

    /// The test of a conditional instruction. It looks at bits, so -0.0 is true (22.7.1).
    pub(in crate::lower) fn test(&mut self, step: &Step) -> Option<Test> {
        let is_conditional = step.opcode().has(opcode_flags::TESTS);
        let lane = is_conditional.then(|| self.integer(Source(&step.operands[0])))?;
        Some(Test {
            condition: self.f.join_one(lane, Scalar::Bool),
            expected: step.statement.tests_nonzero(),
        })
    }

    /// An input as `evaluate` gives each of its varyings, with the source's modifiers.
    pub(in crate::lower) fn evaluated(
        &mut self,
        source: Source,
        positions: u8,
        evaluate: impl Fn(&mut Io, &mut Function, usize) -> Lanes,
    ) -> Lanes {
        let components = source.0.components(positions);
        let register = self.select_register(source.0, components, |this, register| {
            this.io.assemble_register(this.f, File::Inputs, register, components, &evaluate)
        });
        self.modified(source, Lanes::select(&register, source.0.swizzle, positions), Scalar::Float)
    }

    /// How many registers into its range a resource lies.
    pub(in crate::lower) fn register_offset(&mut self, resource: Resource) -> Lane {
        let info = &self.plan.analysis.ranges.all[resource.range()];
        self.index_less(resource.operand, info.register_index(), info.range.first.index)
    }

    /// The slot of the first interface that an `fcall` names, and the slot that it calls through.
    pub(in crate::lower) fn interface_slots(&mut self, step: &Step) -> (u32, Lane) {
        let interface = &step.operands[0];
        let element =
            if interface.indices().len() > 1 { self.index(interface, 1) } else { Lane::ZERO };
        (interface.number(), self.f.int_lane(IntOp::Add, element, interface.number()))
    }

    #[inline(never)]
    fn lanes(&mut self, source: Source, positions: u8, modified_as: Option<Scalar>) -> Lanes {
        let lanes = self.read(source.0, positions);
        modified_as.map_or(lanes, |scalar| self.modified(source, lanes, scalar))
    }

    #[inline(always)]
    fn modified(&mut self, source: Source, lanes: Lanes, scalar: Scalar) -> Lanes {
        match source.0.has_modifier() {
            true => modify(self.f, &{ lanes }, scalar, source.is_absolute(), source.is_negated()),
            false => lanes,
        }
    }

    #[inline(always)]
    fn read(&mut self, operand: &Operand, positions: u8) -> Lanes {
        let other;
        let register = if let Some(slot) = self.registers.quick_slot(self.f, operand) {
            &self.f.slots()[slot]
        } else {
            other = match operand.immediate() {
                Some(words) => words.map(Lane::literal),
                None if operand.kind == OperandKind::ConstantBuffer => {
                    match self.quick_constants(operand) {
                        Some(vector) => vector.lanes().to_register(),
                        None => self.constant_buffer(operand, positions),
                    }
                }
                None => self.register(operand, operand.components(positions)),
            };
            &other
        };
        Lanes::select(register, operand.swizzle, positions)
    }

    #[inline(always)]
    fn quick_constants(&mut self, operand: &Operand) -> Option<Value> {
        let is_direct = operand.kind == OperandKind::ConstantBuffer && operand.relative == 0;
        let vector =
            is_direct.then(|| operand.index(1 + usize::from(self.plan.program.has_ranges())))?;
        self.resources.quick_constants(self.f, operand.number(), vector)
    }

    #[inline(never)]
    fn constant_buffer(&mut self, operand: &Operand, positions: u8) -> [Lane; 4] {
        let ranges = &self.plan.analysis.ranges;
        let buffer = Resource { operand, range: ranges.find(self.plan.program, None, operand) };
        let at = ranges.all[buffer.range()].register_index() + 1;
        let relative = self.plan.program.relative_index(operand, at);
        let base = relative.map_or(Lane::ZERO, |register| self.integer(Source(register)));
        self.read_constants(buffer, base, operand.index(at), positions)
    }

    /// The register that an operand names. It is right in these components.
    #[inline(never)]
    fn register(&mut self, operand: &Operand, components: u8) -> [Lane; 4] {
        use OperandKind::*;
        let slots = match operand.kind {
            PatchConstant if self.plan.stage == Stage::Hull => slot::PATCH_CONSTANTS,
            Output => slot::outputs(self.registers.phase),
            Input | InputControlPoint => return self.varyings(operand, File::Inputs, components),
            PatchConstant => return self.varyings(operand, File::PatchInputs, components),
            OutputControlPoint => return self.varyings(operand, File::Outputs, components),
            ImmediateConstantBuffer => {
                let index = self.index(operand, 0);
                return self.resources.immediate_constants(self.f, index);
            }
            This => {
                let slot = self.index(operand, 0);
                return self.resources.instance_data(self.f, slot);
            }
            IndexableTemp => {
                let index = self.index(operand, 1);
                return self.registers.read_element(self.f, operand.number() as usize, index);
            }
            kind => {
                return match slot::of(operand, self.registers.phase) {
                    Some(slot) => self.registers.read(self.f, slot),
                    None => self.io.system_value(self.f, kind),
                };
            }
        };
        self.select_register(operand, components, |this, at| {
            this.registers.read(this.f, slots + at)
        })
    }

    fn varyings(&mut self, operand: &Operand, file: File, components: u8) -> [Lane; 4] {
        let count = self.io.vertex_count(file.class()).filter(|_| operand.indices().len() == 2);
        let vertex = count.map(|count| {
            let vertex = self.index(operand, 0);
            self.f.clamped_index(vertex, count - 1)
        });
        self.select_register(operand, components, |this, register| {
            this.io.read_register(this.f, file, register, components, vertex)
        })
    }

    /// The value of index number `at` of an operand.
    #[inline(always)]
    pub(super) fn index(&mut self, operand: &Operand, at: usize) -> Lane {
        self.index_less(operand, at, 0)
    }

    #[inline(always)]
    fn index_less(&mut self, operand: &Operand, at: usize, less: u32) -> Lane {
        let constant = operand.index(at).wrapping_sub(less);
        match self.plan.program.relative_index(operand, at) {
            Some(register) => self.relative_index(Source(register), constant),
            None => constant.into(),
        }
    }

    #[inline(never)]
    fn relative_index(&mut self, register: Source, constant: u32) -> Lane {
        let offset = self.integer(register);
        self.f.int_lane(IntOp::Add, offset, constant)
    }

    /// Reads the input or output register that an operand's last index selects.
    fn select_register(
        &mut self,
        operand: &Operand,
        components: u8,
        mut read: impl FnMut(&mut Self, usize) -> [Lane; 4],
    ) -> [Lane; 4] {
        let last = operand.indices().len() - 1;
        if !operand.is_relative(last) {
            return read(self, operand.index(last) as usize);
        }
        let index = self.index(operand, last);
        let mut selected = Lanes::masked(&[Lane::ZERO; 4], components);
        for register in
            set_bits(self.plan.analysis.io.index_candidates(operand.kind, self.registers.phase))
        {
            if let Some(is_it) = self.f.might_equal(index, register as u32) {
                let lanes = Lanes::masked(&read(self, register), components);
                selected = self.f.choose(&is_it, &lanes, &selected);
            }
        }
        selected.spread_over_zeros(components)
    }
}
