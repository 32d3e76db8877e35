//! Finds what feeds only outputs that nothing takes. It runs before the sweep, and only if there
//! are such outputs.
//!
//! The sweep keeps every branch, and whatever a loop or a variable carries. This pass starts from
//! nothing being needed and repeats until no more is, so it also finds a loop that only sums up an
//! unread colour. Its operands have not been checked yet: what is out of range counts as needed.

use super::{LIVE, positions_read, whole_doubles};
use crate::analysis::sets::{Set, Sets};
use crate::analysis::{Analysis, ConstructKind, Context, Phase, Storage, slot};
use crate::components::set_bits;
use crate::dxbc::{DataType, Group, Instruction, Opcode, Operand, OperandKind, Role};
use crate::interface::Stage;
use crate::limits;

/// Past these, all code stays, which keeps time and memory proportional to the shader.
const MOST_ROUNDS: usize = 16;
const MOST_SLOTS_OF_ALL_LOOPS: usize = 1 << 20;

const REGISTERS: usize = limits::IO_REGISTERS as usize;

/// By stream and `o#`, the components that a later stage, a target or a buffer takes.
pub type WantedOutputs = [[u8; REGISTERS]; limits::STREAMS as usize];

#[derive(Default)]
pub struct Scratch {
    sets: Sets,
    frames: Vec<Frame>,
    /// By construct: what is live at a loop's head, and whether it holds anything that is needed.
    constructs: Vec<(Set, bool)>,
    /// By slot and then by `x#`: what needed code reads of a variable, wherever it does.
    variables: Vec<u8>,
    /// By statement, as [`crate::analysis::Facts::live`].
    live: Vec<u8>,
}

#[derive(Clone, Copy)]
struct Frame {
    construct: usize,
    kind: ConstructKind,
    exit: Set,
    /// What is live at a loop's head, or at the start of the branches seen so far.
    entry: Set,
    has_break: bool,
}

struct Search<'a> {
    analysis: &'a Analysis,
    context: Context<'a>,
    wanted: &'a WantedOutputs,
    known: &'a mut Scratch,
    phase: Phase,
    /// Whether this round has learnt something that code behind it depends on.
    must_repeat: bool,
}

impl Analysis {
    #[inline(never)]
    pub(in crate::analysis) fn mark_unread(&mut self, context: Context, wanted: &WantedOutputs) {
        let mut known = std::mem::take(&mut self.liveness.unread);
        let (phase, must_repeat) = (Phase::Main, true);
        if (Search { analysis: self, context, wanted, known: &mut known, phase, must_repeat }).run()
        {
            self.facts.iter_mut().zip(&known.live).for_each(|(facts, live)| facts.unread = !live);
            for (construct, &(_, is_needed)) in self.constructs.iter().zip(&known.constructs) {
                if !is_needed && !self.facts[construct.start].is_dead {
                    let inside = &mut self.facts[construct.start..=construct.end];
                    inside.iter_mut().for_each(|facts| facts.is_dead = true);
                }
            }
        }
        self.liveness.unread = known;
    }
}

impl Search<'_> {
    /// Returns whether it came to an end.
    fn run(mut self) -> bool {
        let (analysis, Scratch { sets, constructs, variables, live, .. }) =
            (self.analysis, &mut *self.known);
        let slots = analysis.storage.len();
        let loops = analysis.constructs.iter().filter(|it| it.kind == ConstructKind::Loop);
        if loops.count().saturating_mul(slots) > MOST_SLOTS_OF_ALL_LOOPS {
            return false;
        }
        sets.reset(slots);
        constructs.clear();
        constructs.extend(analysis.constructs.iter().map(|construct| {
            (if construct.kind == ConstructKind::Loop { sets.push_empty() } else { LIVE }, false)
        }));
        variables.clear();
        variables.resize(slots + analysis.arrays.indexable_temps.len(), 0);
        variables[REGISTERS..slot::TEMPS].fill(0xf);
        for stream in self.wanted {
            variables.iter_mut().zip(stream).for_each(|(all, mask)| *all |= mask);
        }
        live.clear();
        live.resize(analysis.facts.len(), 0);
        (0..MOST_ROUNDS).any(|_| {
            self.must_repeat = false;
            for section in analysis.sections.iter().filter(|section| section.is_used) {
                self.phase = section.phase;
                self.leave_function(true);
                let body = section.body().rev().filter(|&index| !analysis.facts[index].is_dead);
                body.for_each(|index| self.step(index));
            }
            !self.must_repeat
        })
    }

    fn leave_function(&mut self, always: bool) {
        let Scratch { sets, variables, .. } = &mut *self.known;
        if always {
            sets.clear(LIVE);
        }
        if self.context.stage != Stage::Geometry {
            (0..slot::PATCH_CONSTANTS).for_each(|slot| sets.add(LIVE, slot, variables[slot]));
        }
    }

    fn step(&mut self, index: usize) {
        let statement = &self.context.program.statements[index];
        let (info, operands) = (statement.opcode.info(), self.context.program.operands(statement));
        let mut live = 0;
        // The later destination wins where two overlap, so it comes first here.
        for (which, (role, operand)) in info.roles.iter().zip(operands).enumerate().take(2).rev() {
            if let Role::Destination(ty) = *role {
                live |= self.write(operand, ty) << (4 * which);
            }
        }
        self.known.live[index] = live;
        let mut positions = (live | live >> 4) & 0xf;
        let is_needed = match info.group {
            Group::Flow => self.flow(index, statement),
            Group::Emit => {
                let stream = operands.first().map_or(0, |stream| stream.number() as usize);
                let outputs = self.wanted.get(stream).into_iter().flatten().enumerate();
                outputs.for_each(|(slot, &mask)| self.known.sets.add(LIVE, slot, mask));
                true
            }
            Group::Store => {
                positions = operands[0].mask;
                true
            }
            Group::Atomic | Group::Counter | Group::Call | Group::Barrier | Group::Discard => true,
            _ => live != 0,
        };
        if !is_needed {
            return;
        }
        if let Some(frame) = self.known.frames.last() {
            let was_needed = std::mem::replace(&mut self.known.constructs[frame.construct].1, true);
            // Its jumps are needed too, and some may have been passed.
            self.must_repeat |= !was_needed && frame.kind != ConstructKind::If;
        }
        for (role, operand) in info.roles.iter().zip(operands) {
            match *role {
                Role::Source(_, reads) => {
                    self.read(operand, positions_read(reads, positions, (3, true)))
                }
                _ => self.read_indices(operand),
            }
        }
    }

    /// Follows a statement's edges. Returns whether it is needed.
    fn flow(&mut self, index: usize, statement: &Instruction) -> bool {
        use Opcode::*;
        let (opcode, Scratch { sets, frames, constructs, .. }) =
            (statement.opcode, &mut *self.known);
        if matches!(opcode, Ret | RetC) {
            self.leave_function(opcode == Ret);
            return true;
        }
        if matches!(opcode, EndIf | EndLoop | EndSwitch) {
            let construct = self.analysis.facts[index].construct as usize;
            let (opened, exit) = (&self.analysis.constructs[construct], sets.push_copy(LIVE));
            let entry = match opened.kind {
                ConstructKind::Loop => constructs[construct].0,
                _ if opened.is_exhaustive => sets.push_empty(),
                _ => sets.push_copy(LIVE),
            };
            if opened.kind == ConstructKind::Loop {
                sets.assign(LIVE, entry);
            }
            frames.push(Frame { construct, kind: opened.kind, exit, entry, has_break: false });
            return false;
        }
        let Some(frame) = frames.iter_mut().rfind(|it| it.kind.is_target_of(opcode)) else {
            return true;
        };
        frame.has_break |= matches!(opcode, Break | BreakC);
        let Frame { construct, exit, entry, has_break, .. } = *frame;
        match opcode {
            Else => {
                sets.assign(entry, LIVE);
                sets.assign(LIVE, exit);
            }
            Case | Default => sets.unite(entry, LIVE),
            Break => sets.assign(LIVE, exit),
            BreakC => sets.unite(LIVE, exit),
            Continue | Switch => sets.assign(LIVE, entry),
            ContinueC | If => sets.unite(LIVE, entry),
            _ => {
                self.must_repeat |= !sets.holds(entry, LIVE);
                sets.unite(entry, LIVE);
                // The scan has taken what follows an endless loop as unreachable.
                self.must_repeat |=
                    !has_break && !std::mem::replace(&mut constructs[construct].1, true);
            }
        }
        if matches!(opcode, If | Loop | Switch) {
            frames.pop();
            sets.pop(exit);
        }
        constructs[construct].1
    }

    /// The places in [`Scratch::variables`] that an operand may name, as a first one and a set of
    /// offsets from it. `None` for a register that has its value in a slot, or is never written.
    fn variables_of(&self, operand: &Operand) -> Option<(usize, u32)> {
        let analysis = self.analysis;
        match operand.kind {
            OperandKind::IndexableTemp => {
                Some((analysis.storage.len().saturating_add(operand.number() as usize), 1))
            }
            OperandKind::Output if operand.relative != 0 => {
                let candidates = analysis.io.index_candidates(operand.kind, self.phase);
                Some((slot::outputs(self.phase), candidates))
            }
            OperandKind::OutputControlPoint => match operand.indices() {
                [_, register] if !operand.is_relative(1) => Some((*register as usize, 1)),
                _ => Some((0, !0)),
            },
            _ => slot::of(operand, self.phase)
                .filter(|&slot| analysis.storage.get(slot) != Some(&Storage::Ssa))
                .map(|slot| (slot, 1)),
        }
    }

    /// Returns the components of a destination that are needed.
    fn write(&mut self, operand: &Operand, ty: DataType) -> u8 {
        let whole = |mask| if ty == DataType::Double { whole_doubles(mask) } else { mask };
        let mask = whole(operand.mask) & 0xf;
        whole(match (self.variables_of(operand), slot::of(operand, self.phase)) {
            (Some((first, offsets)), _) => {
                let read = |at| self.known.variables.get(first + at).copied().unwrap_or(0xf);
                set_bits(offsets).fold(0, |all, at| all | read(at)) & mask
            }
            (None, Some(slot)) => self.known.sets.take(slot, mask),
            (None, None) => 0,
        })
    }

    fn read(&mut self, operand: &Operand, positions: u8) {
        let components = operand.components(positions);
        if let Some((first, offsets)) = self.variables_of(operand) {
            for offset in set_bits(offsets) {
                let Some(read) = self.known.variables.get_mut(first + offset) else { continue };
                self.must_repeat |= components & !*read != 0;
                *read |= components;
            }
        } else if let Some(slot) = slot::of(operand, self.phase) {
            self.known.sets.add(LIVE, slot, components);
        }
        self.read_indices(operand);
    }

    fn read_indices(&mut self, operand: &Operand) {
        let indices = self.context.program.relative_indices(operand);
        indices.iter().for_each(|index| self.read(index, 1));
    }
}
