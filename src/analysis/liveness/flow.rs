//! The sweep through `if`, `loop` and `switch`: what is live along each edge, and what merges.

use super::{LIVE, Scratch, Sweep};
use crate::analysis::sets::Set;
use crate::analysis::{Analysis, ConstructKind, MergedSlot, Storage, slot};
use crate::dxbc::Opcode;
use crate::limits;

/// Phi operands that a construct may have for each of its statements, and for free.
const PHI_BUDGET: (usize, usize) = (4, 512);
/// The same for the whole program, since nested constructs all count the same statements.
pub const TOTAL_PHI_BUDGET: (usize, usize) = (4, 1 << 15);
/// The most registers that the summaries of all loops list.
const MOST_EXPOSED: usize = 1 << 20;

/// A construct that the sweep is inside.
#[derive(Clone, Copy)]
pub struct Frame {
    construct: usize,
    kind: ConstructKind,
    /// What is live after it.
    exit: Set,
    /// What is live at a loop's head, or at the start of the branches swept so far.
    entry: Set,
    pub written: Set,
}

impl Analysis {
    #[inline(never)]
    pub(super) fn forget_spilled_merges(&mut self) {
        let lists = self.constructs.iter_mut();
        for list in lists.flat_map(|it| [&mut it.exit_slots, &mut it.carried_slots]) {
            let mut end = list.start;
            for index in list.clone() {
                self.merged[end] = self.merged[index];
                end +=
                    usize::from(self.storage[usize::from(self.merged[end].slot)] == Storage::Ssa);
            }
            list.end = end;
        }
    }
}

impl<const SUMMARY: bool> Sweep<'_, SUMMARY> {
    pub(super) fn leave_function(&mut self, always: bool) {
        if always {
            self.sets().clear(LIVE);
        }
        if self.returns_outputs {
            self.sets().fill_below(LIVE, slot::PATCH_CONSTANTS);
        }
    }

    pub(super) fn flow(&mut self, index: usize, opcode: Opcode) {
        use Opcode::*;
        let Scratch { sets, frames, .. } = &mut self.analysis.liveness;
        match (opcode, frames.iter().rfind(|frame| frame.kind.is_target_of(opcode))) {
            (Ret | RetC, _) => self.leave_function(opcode == Ret),
            (EndIf | EndLoop | EndSwitch, _) => {
                self.enter(self.analysis.facts[index].construct as usize);
            }
            (If | Loop | Switch, Some(&frame)) => self.leave(frame),
            (Else, Some(frame)) => {
                sets.assign(frame.entry, LIVE);
                sets.assign(LIVE, frame.exit);
            }
            (Case | Default, Some(frame)) => sets.unite(frame.entry, LIVE),
            (Break, Some(frame)) => sets.assign(LIVE, frame.exit),
            (BreakC, Some(frame)) => sets.cover(frame.exit),
            (Continue, Some(frame)) => sets.assign(LIVE, frame.entry),
            (ContinueC, Some(frame)) => sets.cover(frame.entry),
            _ => {}
        }
    }

    /// Steps into a construct from its end.
    fn enter(&mut self, index: usize) {
        let construct = &self.analysis.constructs[index];
        let Scratch { sets, frames, exposed, open_loops, .. } = &mut self.analysis.liveness;
        let kind = construct.kind;
        let is_loop = kind == ConstructKind::Loop;
        // A summary is of the loop alone, so it sets aside what is live after it, in `written`.
        let written = if SUMMARY && is_loop { sets.push_copy(LIVE) } else { sets.push_empty() };
        if SUMMARY && is_loop {
            sets.clear(LIVE);
        }
        let exit = sets.push_copy(LIVE);
        match construct.exposed.clone() {
            Some(list) => {
                exposed[list].iter().for_each(|&(slot, mask)| sets.add(LIVE, slot.into(), mask))
            }
            None => sets.fill_below(LIVE, self.analysis.storage.len()),
        }
        let entry = if construct.is_exhaustive { sets.push_empty() } else { sets.push_copy(LIVE) };
        *open_loops += usize::from(is_loop);
        frames.push(Frame { construct: index, kind, exit, entry, written });
    }

    /// Steps out of a construct at its start.
    fn leave(&mut self, frame: Frame) {
        let scratch = &mut self.analysis.liveness;
        scratch.frames.pop();
        match frame.kind {
            ConstructKind::If => scratch.sets.unite(LIVE, frame.entry),
            ConstructKind::Switch => scratch.sets.assign(LIVE, frame.entry),
            ConstructKind::Loop => scratch.open_loops -= 1,
        }
        if !SUMMARY {
            self.list_merges(frame);
        } else if frame.kind == ConstructKind::Loop {
            let start = scratch.exposed.len();
            self.analysis.constructs[frame.construct].exposed = (start < MOST_EXPOSED).then(|| {
                let list = |slot, mask| scratch.exposed.push((slot as u16, mask));
                scratch.sets.for_each_common(LIVE, LIVE, list);
                start..scratch.exposed.len()
            });
            scratch.sets.unite(LIVE, frame.written);
        }
        self.sets().pop(frame.written);
    }

    fn list_merges(&mut self, frame: Frame) {
        let Analysis { liveness: scratch, merged, constructs, storage, has_spills, .. } =
            self.analysis;
        let construct = &mut constructs[frame.construct];
        let start = merged.len();
        let mut list = |live| {
            let first = merged.len();
            scratch.sets.for_each_common(frame.written, live, |slot, mask| {
                if storage[slot] == Storage::Ssa {
                    merged.push(MergedSlot {
                        slot: slot as u16,
                        mask,
                        writes: scratch.writes[slot],
                    });
                }
            });
            first..merged.len()
        };
        // Falling through makes every case a merge, which is too rare to deserve phis.
        construct.exit_slots =
            list(if construct.falls_through { frame.written } else { frame.exit });
        if frame.kind == ConstructKind::Loop {
            construct.carried_slots = list(LIVE);
        }
        let budget = PHI_BUDGET.0 * (construct.end - construct.start) + PHI_BUDGET.1;
        let cost = construct.jumps.saturating_mul(merged.len() - start);
        let is_costly =
            cost > budget.min(scratch.phi_budget) || construct.jumps > limits::SWITCH_CASES;
        if is_costly || construct.falls_through {
            merged.drain(start..).for_each(|it| storage[usize::from(it.slot)] = Storage::Spilled);
            (construct.exit_slots, construct.carried_slots) = (0..0, 0..0);
            *has_spills = true;
        } else {
            scratch.phi_budget -= cost;
        }
        if let Some(outer) = scratch.frames.last() {
            scratch.sets.unite(outer.written, frame.written);
        }
    }
}
