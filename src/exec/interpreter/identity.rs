//! Follows an inexact float through `mov`, `min` and `max`, so that it compares equal to itself.
//! Shaders find the greatest of several values that way, which bounds alone can't decide.

use super::code::Step;
use super::float::Relation;
use super::machine::Machine;
use super::thread::Thread;
use super::value::{Value, Vector};
use crate::dxbc::{Opcode, Operand, OperandKind};

/// The write that made a temp component's value, and the modifiers applied since.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Identity {
    write: u64,
    component: usize,
    absolute: bool,
    negated: bool,
}

impl Identity {
    pub fn new(write: u64, component: usize) -> Self {
        Self { write, component, ..Self::default() }
    }
}

fn of_source(thread: &Thread, source: &Operand, position: usize) -> Option<Identity> {
    let register = thread.identities.get(source.values[0] as usize);
    let mut identity =
        register.filter(|_| source.kind == OperandKind::Temp)?[source.component(position)];
    if source.is_absolute() {
        (identity.absolute, identity.negated) = (true, false);
    }
    identity.negated ^= source.is_negated();
    Some(identity)
}

impl Machine<'_> {
    /// Decides the comparisons of a value with itself that `result` leaves open.
    pub fn compare_identities(&self, thread: &Thread, step: &Step, result: &mut Vector) {
        let opcode = step.instruction.opcode;
        let (Opcode::Eq | Opcode::Ne | Opcode::Lt | Opcode::Ge, [_, a, b]) =
            (opcode, step.operands)
        else {
            return;
        };
        for (at, value) in self.floats(thread, a).into_iter().enumerate() {
            let identity = of_source(thread, a, at);
            if value.span().is_some() && identity.is_some() && identity == of_source(thread, b, at)
            {
                result[at] = Value::mask(matches!(opcode, Opcode::Eq | Opcode::Ge));
            }
        }
    }

    /// For each component that an instruction certainly copies to a temp, what it copies.
    pub fn copied_identities(&self, thread: &Thread, step: &Step) -> Option<[Option<Identity>; 4]> {
        let opcode = step.instruction.opcode;
        let picks: [Option<&Operand>; 4] = match (opcode, step.operands) {
            _ if step.instruction.saturates() => return None,
            (Opcode::Mov, [_, source]) => [Some(source); 4],
            (Opcode::Min | Opcode::Max, [_, a, b]) => {
                let (first, second) = (self.floats(thread, a), self.floats(thread, b));
                std::array::from_fn(|at| {
                    let is_less = |x: Value, y: Value| Relation::Less.of(x, y) == Value::mask(true);
                    let [lesser, greater] = match (first[at], second[at]) {
                        (x, y) if is_less(x, y) => [a, b],
                        (x, y) if is_less(y, x) => [b, a],
                        _ => return None,
                    };
                    Some(if opcode == Opcode::Min { lesser } else { greater })
                })
            }
            _ => return None,
        };
        Some(std::array::from_fn(|at| of_source(thread, picks[at]?, at)))
    }
}
