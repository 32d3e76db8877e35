//! What the invocations of a job share, and the running of one instruction.

use super::addressed::Addressed;
use super::code::{Code, Step};
use super::memory::Memory;
use super::pixel::Gradients;
use super::thread::Thread;
use super::value::{UNDEFINED, Value, Vector, ZERO};
use super::{alu, double, float, skipped};
use crate::dxbc::{
    DataType, Group, Opcode, Operand, OperandKind, Role, is_half_arithmetic, opcode_flags,
};
use crate::exec::{Buffer, Failure, Job, Texture};
use crate::interface::{Feature, Register, RegisterClass};
use crate::options::{ClassInstance, Workaround};

pub struct Machine<'a> {
    pub job: &'a Job,
    pub code: &'a Code<'a>,
    pub memory: Memory,
    pub addressed: Addressed,
    steps_left: u64,
}

impl<'a> Machine<'a> {
    pub fn new(job: &'a Job, code: &'a Code<'a>) -> Self {
        Self {
            job,
            code,
            memory: Memory::new(job, code),
            addressed: Addressed::of(job),
            steps_left: 0,
        }
    }

    pub fn restart(&mut self, step_limit: u64) {
        self.memory.restart();
        self.steps_left = step_limit;
    }

    /// The slot that a `cb#`, `s#`, `t#` or `u#` names, if it is known and within its range.
    pub fn binding(&self, thread: &Thread, operand: &Operand) -> Option<Register> {
        let class = operand.kind.register_class()?;
        let register = self.slot(thread, operand, class);
        if register.is_none() {
            self.addressed.note_unknown_slot(class);
        }
        register
    }

    fn slot(&self, thread: &Thread, operand: &Operand, class: RegisterClass) -> Option<Register> {
        if !self.code.program.has_ranges() {
            return Some(Register::new(class, 0, self.index(thread, operand, 0)?));
        }
        let (range, _) = self.code.ranges.get(&(class, operand.values[0]))?;
        let register = Register::new(class, range.first.space(), self.index(thread, operand, 1)?);
        let offset = register.offset_from(range.first)?;
        range.count.is_none_or(|count| offset < count).then_some(register)
    }

    pub fn buffer(&self, register: Register) -> Option<&'a Buffer> {
        self.job.buffer(register).filter(|_| !self.job.options.unbound.contains(&register))
    }

    pub fn texture(&self, register: Register) -> Option<&'a Texture> {
        self.job.texture(register).filter(|_| !self.job.options.unbound.contains(&register))
    }

    pub fn class_instance(&self, slot: u32) -> Option<&'a ClassInstance> {
        let fixed = self.job.options.class_instances.as_ref();
        fixed.unwrap_or(&self.job.class_instances).get(slot as usize)
    }

    /// Runs an invocation until it ends, or comes to an instruction that `waits` for others.
    pub fn advance(
        &mut self,
        thread: &mut Thread,
        waits: fn(&Step) -> bool,
    ) -> Result<(), Failure> {
        self.spend()?;
        while let Some(at) = thread.next {
            match self.code.steps.get(at) {
                Some(step) if waits(step) => break,
                Some(_) => self.execute(thread, at, None)?,
                None => self.leave_subroutine(thread),
            }
        }
        Ok(())
    }

    fn spend(&mut self) -> Result<(), Failure> {
        if self.steps_left == 0 {
            return skipped("it runs past the step limit");
        }
        self.steps_left -= 1;
        Ok(())
    }

    /// Runs instruction number `at`. In a pixel shader its quad supplies the `gradients`.
    pub fn execute(
        &mut self,
        thread: &mut Thread,
        at: usize,
        gradients: Option<&Gradients>,
    ) -> Result<(), Failure> {
        self.spend()?;
        let step = &self.code.steps[at];
        let opcode = step.instruction.opcode;
        thread.next = Some(at + 1);
        let result = match opcode.group() {
            Group::Flow | Group::Call | Group::Section | Group::Discard => {
                return self.branch(thread, at);
            }
            Group::Move | Group::Float | Group::Integer | Group::Convert | Group::Double => {
                let mut results = self.compute(thread, step);
                self.compare_identities(thread, step, &mut results[0]);
                let copied = self.copied_identities(thread, step);
                self.retire(thread, step, results);
                if let Some(copied) = copied {
                    thread.identify(&step.operands[0], |component| copied[component]);
                }
                return Ok(());
            }
            Group::Derivative => gradients.map(|gradients| gradients.for_instruction(opcode)),
            Group::Interpolate => self.evaluate_input(thread, step),
            Group::Sample => self.sample(thread, step, gradients),
            Group::Gather => self.gather(thread, step),
            Group::Load => self.load_texel(thread, step),
            Group::Query => {
                let register = step.find(Role::Resource).and_then(|it| self.binding(thread, it));
                let has_size = register.is_none_or(|it| !self.addressed.is_unchecked(it));
                self.query(thread, step, gradients).filter(|_| has_size)
            }
            Group::LoadWords => self.load_words(thread, step),
            Group::Atomic | Group::Counter => Some([self.atomic(thread, step); 4]),
            Group::Store => {
                self.store(thread, step);
                None
            }
            Group::Barrier | Group::Inert | Group::Declaration => None,
            Group::Emit => return Err(Failure::Failed("only a geometry shader can emit".into())),
        };
        let mut results = [result.unwrap_or(UNDEFINED), UNDEFINED];
        if let Some(resource) = step.find(Role::Resource) {
            results[0] = super::thread::swizzle(resource, results[0]);
            if let Some(register) =
                self.binding(thread, resource).filter(|_| opcode.has(opcode_flags::FEEDBACK))
            {
                results[1] = match (self.texture(register), self.buffer(register)) {
                    (None, None) => UNDEFINED,
                    _ if opcode.group() == Group::Load
                        && !self.is_within_view(thread, step, resource) =>
                    {
                        UNDEFINED
                    }
                    (texture, _) => {
                        [Value::Residency(texture.is_none_or(|texture| !texture.unmapped)); 4]
                    }
                };
            }
        }
        self.retire(thread, step, results);
        Ok(())
    }

    /// Denormals follow Direct3D if the job needs a device that can, and may go either way if not.
    fn with_denormal_mode(&self, values: Vector, opcode: Opcode, data_type: DataType) -> Vector {
        let needs = |feature| self.job.needs.contains(feature);
        match data_type {
            DataType::Float if needs(Feature::DenormFlushToZeroFloat32) => values.map(float::flush),
            DataType::Double if matches!(opcode, Opcode::DMov | Opcode::DMovC) => values,
            DataType::Double if !needs(Feature::DenormPreserveFloat64) => {
                double::or_flushed(&values)
            }
            _ => values,
        }
    }

    /// The results of an instruction that needs nothing but its sources.
    fn compute(&self, thread: &Thread, step: &Step) -> [Vector; 2] {
        let opcode = step.instruction.opcode;
        let mut sources = [[ZERO; 4]; 4];
        let (mut count, mut mask) = (0, 0);
        for (role, operand) in opcode.roles().iter().zip(step.operands) {
            if let Role::Source(data_type, _) = *role {
                sources[count] = self.with_denormal_mode(
                    self.source(thread, operand, data_type),
                    opcode,
                    data_type,
                );

                count += 1;
            } else if operand.kind != OperandKind::Null {
                mask |= operand.mask;
            }
        }
        let precise =
            if self.code.refactoring_allowed { step.instruction.precise_mask() } else { 0xf };
        let all_precise = mask & !precise == 0;
        let is_half = is_half_arithmetic(opcode, step.operands)
            && self.job.options.has_feature(Feature::Float16)
            && !self.job.options.uses(Workaround::FullPrecision);
        if is_half {
            // The conversion, and each factor's share of the roundings in a sum of four products.
            sources = sources.map(|source| source.map(|value| float::coarsened(value, 3.0)));
        }
        let [a, b, c, d] = sources;
        let dot = |length: usize| {
            let factors = [0, 1, 2, 3].map(|component| (a[component], b[component]));
            [float::sum_of_products(&factors[..length], all_precise); 4]
        };
        let mut results = [UNDEFINED; 2];
        match opcode {
            Opcode::Frc if self.job.options.uses(Workaround::StrictFrc) => {
                results[0] = a.map(float::fraction_below_one);
            }
            Opcode::Dp2 => results[0] = dot(2),
            Opcode::Dp3 => results[0] = dot(3),
            Opcode::Dp4 => results[0] = dot(4),
            _ if opcode.group() == Group::Double => {
                results[0] = double::evaluate(opcode, &sources, mask, all_precise);
                if opcode.roles()[0] == Role::Destination(DataType::Double) {
                    results[0] = self.with_denormal_mode(results[0], opcode, DataType::Double);
                }
            }
            _ => {
                for at in (0..4).filter(|at| mask >> at & 1 != 0) {
                    [results[0][at], results[1][at]] =
                        alu::evaluate(opcode, [a[at], b[at], c[at], d[at]], precise >> at & 1 != 0);
                }
            }
        }
        if is_half {
            results[0] = results[0].map(|value| float::coarsened(value, 4.0));
        }
        results
    }

    /// Writes the destinations, whose indices are read before either changes.
    fn retire(&self, thread: &mut Thread, step: &Step, results: [Vector; 2]) {
        let mut writes = [None; 2];
        for (write, (operand, data_type)) in writes.iter_mut().zip(step.destinations()) {
            if operand.kind != OperandKind::Null {
                *write = Some((operand, data_type, self.locate(thread, operand)));
            }
        }
        for (write, result) in writes.into_iter().zip(results) {
            let Some((operand, data_type, register)) = write else { continue };
            let result = match data_type {
                DataType::Double if step.instruction.saturates() => double::saturate(&result),
                DataType::Float | DataType::Bits if step.instruction.saturates() => {
                    result.map(float::saturate)
                }
                _ => result,
            };
            thread.write(operand, register, result);
        }
    }
}
