//! Decides which registers must live in variables whatever the control flow.

use super::{Analysis, Home, Subject, slot};
use crate::dxbc::{Operand, OperandKind, Program};
use crate::error::Result;
use crate::limits;
use crate::lists::refill_short;

impl Analysis {
    /// Also counts the slots.
    pub(super) fn assign_homes(&mut self, subject: Subject) -> Result<()> {
        let program = subject.program;
        let highest_temp = program.highest_temp;
        limits::at_most(highest_temp, limits::TEMPS - 1, "the number of a temp").map_err(
            |error| {
                let is_culprit = |statement| {
                    let mut found = false;
                    visit_temps(program, program.operands(statement), &mut |at| {
                        found |= at == highest_temp
                    });
                    found
                };
                program.locate(error, program.statements.iter().position(is_culprit).unwrap_or(0))
            },
        )?;
        let slots = slot::TEMPS + highest_temp as usize + 1;
        refill_short::<{ slot::USUAL }, _>(&mut self.homes, slots, Home::Ssa);
        self.homes[slot::PATCH_CONSTANTS..slot::TEMPS].fill(Home::Shared);
        if program.indexes_outputs || self.usage.has_calls {
            self.homes[..slot::PATCH_CONSTANTS].fill(Home::Shared);
        }
        for section in
            self.sections.iter().filter(|section| section.is_subroutine && section.is_used)
        {
            for statement in &program.statements[section.statements.clone()] {
                visit_temps(program, program.operands(statement), &mut |temp| {
                    self.homes[slot::TEMPS + temp as usize] = Home::Shared;
                });
            }
        }
        Ok(())
    }
}

fn visit_temps(program: &Program, operands: &[Operand], visit: &mut dyn FnMut(u32)) {
    for operand in operands {
        if operand.kind == OperandKind::Temp {
            visit(operand.values[0]);
        }
        visit_temps(program, program.relative_indices(operand), visit);
    }
}
