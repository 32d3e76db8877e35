//! `mov`, `movc` and `swapc`. Without modifiers they keep every bit, and a `mov` writes no code.

use super::lanes::Lanes;
use super::{Lowering, Step};
use crate::dxbc::{Opcode, Operand};

impl Lowering<'_> {
    #[inline(always)]
    pub(super) fn plain_move(&mut self, step: &Step) {
        let lanes = self.float_lanes(&step.operands[1], step.live());
        self.write(step, &lanes);
    }

    /// `movc` and `swapc`.
    #[inline(never)]
    pub(super) fn move_instruction(&mut self, step: &Step) {
        let (operands, mask) = (step.operands, step.live());
        let lanes = match step.statement.opcode {
            Opcode::MovC => self.conditional_move([&operands[1], &operands[2], &operands[3]], mask),
            _ => {
                // True puts the second value in the first destination (22.9.3).
                let results = [0, 1].map(|which| match step.note.live_mask(which) {
                    0 => Lanes::EMPTY,
                    mask => self
                        .conditional_move([2, 4 - which, 3 + which].map(|at| &operands[at]), mask),
                });
                return self.write_both(step, results);
            }
        };
        self.write(step, &lanes);
    }

    fn conditional_move(
        &mut self,
        [condition, if_true, if_false]: [&Operand; 3],
        mask: u8,
    ) -> Lanes {
        let condition = self.integer_source(condition, mask);
        let [if_true, if_false] = [if_true, if_false].map(|source| self.float_lanes(source, mask));
        self.choose(&condition, &if_true, &if_false)
    }
}
