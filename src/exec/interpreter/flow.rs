//! Control flow (functional specification 22.7), also where a condition is not known.

use super::code::writes_memory;
use super::machine::Machine;
use super::skipped;
use super::thread::Thread;
use crate::dxbc::{DataType, Group, Opcode, OperandKind, opcode_flags};
use crate::exec::Failure;

/// Direct3D's limits: 32 nested calls, each with 64 nested loops.
const MAX_FRAMES: usize = 32 * 65;

impl Machine<'_> {
    /// Runs a flow instruction. `thread.next` already names the one after it.
    pub fn branch(&self, thread: &mut Thread, at: usize) -> Result<(), Failure> {
        use Opcode::*;
        let step = &self.code.steps[at];
        let opcode = step.instruction.opcode;
        let mut taken = true;
        if opcode.has(opcode_flags::TESTS) {
            match self.source(thread, &step.operands[0], DataType::Uint)[0].is_nonzero() {
                Some(nonzero) => taken = nonzero == step.instruction.tests_nonzero(),
                None => return self.branch_blindly(thread, at),
            }
        }
        let after = |instruction: usize| Some(instruction + 1);
        match opcode {
            If if !taken => thread.next = after(step.partner),
            _ if !taken => {}
            Else => thread.next = after(step.partner),
            Loop => thread.frames.push((at, 0)),
            EndLoop | Continue | ContinueC => {
                if let Some((_, iteration)) = thread.frames.last_mut() {
                    *iteration += 1;
                }
                thread.next = after(step.partner);
            }
            Break | BreakC => {
                if self.code.opcode(step.partner) == Loop {
                    thread.frames.pop();
                }
                thread.next = after(self.code.steps[step.partner].partner);
            }
            Switch => {
                let Some(selector) = self.scalar(thread, &step.operands[0]) else {
                    return self.branch_blindly(thread, at);
                };
                let labelled = |label: Option<u32>| {
                    let value =
                        |case: usize| self.code.steps[case].operands.first().map(|l| l.values[0]);
                    step.cases.iter().copied().find(|&case| value(case) == label)
                };
                thread.next =
                    after(labelled(Some(selector)).or(labelled(None)).unwrap_or(step.partner));
            }
            Call | CallC | FCall => {
                let Some(label) = self.callee(thread, at) else { return self.lose(thread) };
                if thread.frames.len() >= MAX_FRAMES {
                    return Err(Failure::Failed("calls nest too deeply".into()));
                }
                thread.frames.push((at, 0));
                thread.next = after(label);
            }
            Ret | RetC | Label => self.leave_subroutine(thread),
            Discard => thread.alive = Some(false),
            _ => {}
        }
        Ok(())
    }

    fn callee(&self, thread: &Thread, at: usize) -> Option<usize> {
        let step = &self.code.steps[at];
        let name = step.operands.last()?;
        let label = if step.instruction.opcode == Opcode::FCall {
            let slot = name.values[0].wrapping_add(self.index(thread, name, 1)?);
            let table =
                self.code.function_tables.get(&self.class_instance(slot)?.function_table)?;
            let site = self.code.program.call_site(step.instruction);
            (OperandKind::FunctionBody, *table.get(site as usize)?)
        } else {
            (name.kind, name.values[0])
        };
        self.code.labels.get(&label).copied()
    }

    /// Returns to the caller, or ends the invocation.
    pub fn leave_subroutine(&self, thread: &mut Thread) {
        let mut frames = std::iter::from_fn(|| thread.frames.pop());
        thread.next =
            frames.find(|&(at, _)| self.code.opcode(at) != Opcode::Loop).map(|(call, _)| call + 1);
    }

    /// Passes a branch that may go either way, and makes undefined what depends on it.
    fn branch_blindly(&self, thread: &mut Thread, at: usize) -> Result<(), Failure> {
        use Opcode::*;
        let steps = &self.code.steps;
        let partner = steps[at].partner;
        let end = match self.code.opcode(at) {
            Discard => {
                thread.alive = thread.alive.filter(|&alive| !alive);
                return Ok(());
            }
            If if self.code.opcode(partner) == Else => steps[partner].partner,
            If | Switch => partner,
            _ => return self.lose(thread),
        };
        let body = &steps[at..end];
        let changes_only_registers = body.iter().all(|step| match step.instruction.opcode {
            If | Else | EndIf | Switch | Case | Default | EndSwitch => true,
            Break | BreakC => step.partner >= at,
            other => {
                let group = other.group();
                !matches!(group, Group::Flow | Group::Call | Group::Discard | Group::Barrier)
                    && !writes_memory(other)
            }
        });
        if !changes_only_registers {
            return self.lose(thread);
        }
        body.iter()
            .flat_map(|step| step.destinations())
            .for_each(|(operand, _)| thread.spoil(operand));
        thread.next = Some(end);
        Ok(())
    }

    /// Gives up on an invocation whose path is unknown. If it could loop for ever or write memory,
    /// nothing can be said of the whole job.
    fn lose(&self, thread: &mut Thread) -> Result<(), Failure> {
        let mut opcodes = self.code.steps.iter().map(|step| step.instruction.opcode);
        if opcodes.any(|opcode| opcode == Opcode::Loop || writes_memory(opcode)) {
            return skipped("its path depends on an inexact or undefined value");
        }
        thread.alive = thread.alive.filter(|&alive| !alive);
        thread.next = None;
        Ok(())
    }
}
