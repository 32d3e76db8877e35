//! Subroutines and class linkage: what each call can reach, and how large that grows.

use std::ops::Range;

use super::declarations::entry;
use super::{Analysis, Context, Section};
use crate::dxbc::{Group, Instruction, Opcode, Operand, OperandKind, Program};
use crate::error::{Result, bail, error};
use crate::interface::Stage;
use crate::limits;

/// What a section grows to when a driver inlines its calls.
#[derive(Clone, Copy, Default)]
pub struct Inlined {
    /// Those of its callees.
    statements: u32,
    depth: u32,
    /// Whether it or a callee names an `o#`, which is another register in each kind of phase.
    names_outputs: bool,
}

#[derive(Default)]
pub struct Linkage {
    /// The section of each `l#` and each `fb#`.
    labels: Vec<Option<usize>>,
    bodies: Vec<Option<usize>>,
    /// The bodies of each `ft#`, within `numbers`.
    tables: Vec<Range<usize>>,
    /// The tables of each interface slot, within `numbers`.
    interfaces: Vec<Option<Range<usize>>>,
    numbers: Vec<u32>,
    /// The sections that call one another, each with the statement and the target to look at next.
    path: Vec<(usize, usize, usize)>,
}

impl Linkage {
    pub(super) fn reset(&mut self) {
        self.labels.clear();
        self.bodies.clear();
        self.tables.clear();
        self.interfaces.clear();
        self.numbers.clear();
    }

    pub(super) fn define(&mut self, label: &Operand, section: usize) -> Result<()> {
        let is_body = label.kind == OperandKind::FunctionBody;
        let table = if is_body { &mut self.bodies } else { &mut self.labels };
        match entry(table, label.number(), limits::IDENTIFIER, "the label")?.replace(section) {
            Some(_) => bail!(Malformed, "the label is defined twice"),
            None => Ok(()),
        }
    }

    #[inline(never)]
    fn store(&mut self, numbers: &[u32]) -> Range<usize> {
        self.numbers.extend(numbers);
        self.numbers.len() - numbers.len()..self.numbers.len()
    }

    pub(super) fn declare_table(&mut self, id: u32, bodies: &[u32]) -> Result<()> {
        *entry(&mut self.tables, id, limits::IDENTIFIER, "the table's number")? =
            self.store(bodies);
        Ok(())
    }

    pub(super) fn declare_interface(&mut self, slots: Range<u32>, tables: &[u32]) {
        let tables = self.store(tables);
        self.interfaces.resize(self.interfaces.len().max(slots.end as usize), None);
        for slot in &mut self.interfaces[slots.start as usize..slots.end as usize] {
            slot.get_or_insert_with(|| tables.clone());
        }
    }

    /// The section that a `call` or `callc` names.
    pub fn subroutine(&self, label: &Operand) -> Option<usize> {
        let is_body = label.kind == OperandKind::FunctionBody;
        *(if is_body { &self.bodies } else { &self.labels }).get(label.number() as usize)?
    }

    /// The tables that an interface slot can be bound to, and a place that all slots of one
    /// declaration share.
    pub fn tables_of(&self, slot: u32) -> Option<(Range<usize>, &[u32])> {
        let place = self.interfaces.get(slot as usize)?.clone()?;
        Some((place.clone(), &self.numbers[place]))
    }

    /// The section that a table has for a call site.
    pub fn method(&self, table: u32, site: u32) -> Option<usize> {
        let bodies = &self.numbers[self.tables.get(table as usize)?.clone()];
        *self.bodies.get(*bodies.get(site as usize)? as usize)?
    }

    /// Target number `nth` of a call, until there are no more.
    fn target(&self, program: &Program, call: &Instruction, nth: usize) -> Result<Option<usize>> {
        let operands = program.operands(call);
        let name = crate::error::invariant!(operands.last(), else return Ok(None));
        let number = name.number();
        if call.opcode != Opcode::FCall {
            let section = self.subroutine(name);
            let section =
                section.ok_or_else(|| error!(Malformed, "label {number} is not defined"))?;
            return Ok((nth == 0).then_some(section));
        }
        let Some((_, tables)) = self.tables_of(number) else {
            bail!(Malformed, "fp{number} is not declared");
        };
        if tables.len() > limits::SWITCH_CASES {
            bail!(LimitExceeded, "fp{number} has more than {} tables", limits::SWITCH_CASES);
        }
        let site = program.call_site(call);
        let method = |&table| {
            let missing = || error!(Malformed, "ft{table} has no body for call site {site}");
            self.method(table, site).ok_or_else(missing)
        };
        tables.get(nth).map(method).transpose()
    }
}

impl Section {
    /// Even an empty section is a function to call.
    fn inlined_statements(&self) -> u32 {
        (self.statements.len() as u32).max(1) + self.inlined.statements
    }
}

fn names_output(program: &Program, operands: &[Operand]) -> bool {
    let names_one = |operand: &Operand| {
        operand.kind == OperandKind::Output
            || names_output(program, program.relative_indices(operand))
    };
    operands.iter().any(names_one)
}

fn check_inlined(statements: u32) -> Result<u32> {
    limits::at_most(
        statements,
        limits::INLINED_STATEMENTS,
        "the number of instructions with all calls inlined",
    )
}

impl Analysis {
    /// Marks the subroutines that are called. Refuses recursion, and code that inlining would blow up.
    #[inline]
    pub(super) fn follow_calls(&mut self, context: Context) -> Result<()> {
        if !self.usage.has_calls && context.stage != Stage::Hull {
            return Ok(());
        }
        let mut total = 0u32;
        for root in 0..self.sections.len() {
            if !self.sections[root].is_subroutine {
                self.follow_calls_from(context.program, root)?;
                let section = &self.sections[root];
                total = total.saturating_add(
                    section.instances.max(1).saturating_mul(section.inlined_statements()),
                );
                check_inlined(total)?;
            }
        }
        Ok(())
    }

    #[inline(never)]
    fn follow_calls_from(&mut self, program: &Program, root: usize) -> Result<()> {
        self.linkage.path.clear();
        self.linkage.path.push((root, self.sections[root].statements.start, 0));
        // No more than the root grows to, but known before all callees have been followed.
        let mut targets = 0;
        while let Some((caller, from, nth)) = self.linkage.path.pop() {
            let is_call = |&index: &usize| {
                program.statements[index].opcode.group() == Group::Call
                    && !self.facts[index].is_dead
            };
            let Some(index) = (from..self.sections[caller].statements.end).find(is_call) else {
                let section = &mut self.sections[caller];
                section.is_used = true;
                section.inlined.names_outputs |= program.stage() == Some(Stage::Hull)
                    && program.statements[section.statements.clone()]
                        .iter()
                        .any(|statement| names_output(program, program.operands(statement)));
                continue;
            };
            let locate = |error| program.locate(error, index);
            let target = self.linkage.target(program, &program.statements[index], nth);
            let Some(callee) = target.map_err(locate)? else {
                self.linkage.path.push((caller, index + 1, 0));
                continue;
            };
            let (path, section) = (&mut self.linkage.path, &self.sections[callee]);
            let depth = path.len() as u32 + 1 + section.inlined.depth;
            limits::at_most(depth, limits::CALL_DEPTH, "the depth of calls").map_err(locate)?;
            if section.is_used {
                let (statements, depth) = (section.inlined_statements(), section.inlined.depth + 1);
                let names_outputs = section.inlined.names_outputs;
                if names_outputs && section.phase != self.sections[caller].phase {
                    return Err(locate(error!(
                        Unsupported,
                        "a subroutine that names o# can't serve both the control point phase and \
                         a fork or join phase"
                    )));
                }
                let inlined = &mut self.sections[caller].inlined;
                inlined.names_outputs |= names_outputs;
                inlined.statements =
                    check_inlined(inlined.statements + statements).map_err(locate)?;
                inlined.depth = inlined.depth.max(depth);
                targets = check_inlined(targets + 1).map_err(locate)?;
                path.push((caller, index, nth + 1));
                continue;
            }
            path.push((caller, index, nth));
            if path.iter().any(|&(section, ..)| section == callee) {
                return Err(locate(error!(Malformed, "subroutines can't be recursive")));
            }
            path.push((callee, section.statements.start, 0));
            self.sections[callee].phase = self.sections[caller].phase;
        }
        Ok(())
    }
}
