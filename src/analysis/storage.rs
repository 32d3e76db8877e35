//! Decides which registers must live in variables whatever the control flow.

use super::{Analysis, Context, Storage, slot};
use crate::dxbc::{Operand, OperandKind, Program};
use crate::error::Result;
use crate::limits;
use crate::lists::refill_short;

impl Analysis {
    /// Also counts the slots.
    pub(super) fn assign_storage(&mut self, context: Context) -> Result<()> {
        let program = context.program;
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
        refill_short::<{ slot::USUAL }, _>(&mut self.storage, slots, Storage::Ssa);
        self.storage[slot::PATCH_CONSTANTS..slot::TEMPS].fill(Storage::Shared);
        if program.indexes_outputs || self.usage.has_calls {
            self.storage[..slot::PATCH_CONSTANTS].fill(Storage::Shared);
        }
        for section in
            self.sections.iter().filter(|section| section.is_subroutine && section.is_used)
        {
            for statement in &program.statements[section.statements.clone()] {
                visit_temps(program, program.operands(statement), &mut |temp| {
                    self.storage[slot::TEMPS + temp as usize] = Storage::Shared;
                });
            }
        }
        Ok(())
    }
}

fn visit_temps(program: &Program, operands: &[Operand], visit: &mut dyn FnMut(u32)) {
    for operand in operands {
        if operand.kind == OperandKind::Temp {
            visit(operand.number());
        }
        visit_temps(program, program.relative_indices(operand), visit);
    }
}
