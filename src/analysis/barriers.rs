//! Finds where the barrier workarounds add a barrier: before an access that races with an earlier
//! one, in the innermost flow that all threads of a group take together.
//!
//! A barrier that only some threads reach hangs the GPU, so flow counts as divergent unless it is
//! shown to be uniform. Forward passes track which temps may differ between threads and which
//! accesses have had no barrier since, until a pass learns nothing new about any loop.

use super::{Analysis, ConstructKind, Context, Storage, slot};
use crate::components::set_bits;
use crate::dxbc::sync_flags::{SHARED_MEMORY, THREADS, UAV_GLOBAL, UAV_GROUP};
use crate::dxbc::{Group, Instruction, Opcode, Operand, OperandKind, Reads, Role, opcode_flags};
use crate::lists::refill;
use crate::options::Workaround;

/// Bytes of state that the passes may copy for each statement, and for free. Past that, all
/// constructs count as divergent, which takes one pass.
const BUDGET: (usize, usize) = (256, 1 << 22);

/// In a set of memories, the `g#` have the low half and the UAVs the high one. Two that share a bit
/// only get a barrier too many.
const SHARED: u64 = u32::MAX as u64;
const UAVS: u64 = !SHARED;

/// The memories that are accessed, by kind of access.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Accesses {
    reads: u64,
    writes: u64,
    atomics: u64,
}

impl Accesses {
    /// The memories in which another thread's `later` accesses could depend on the order with these.
    fn races_with(self, later: Self) -> u64 {
        let races = |a: Self, b: Self| a.reads & (b.writes | b.atomics) | a.writes & b.atomics;
        races(self, later) | races(later, self)
    }

    fn and(self, other: Self) -> Self {
        Self {
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            atomics: self.atomics | other.atomics,
        }
    }

    /// What is left after a `sync` with these flags.
    fn after_sync(self, flags: u32) -> Self {
        let fenced = |flag, memories| if flags & flag != 0 { memories } else { 0 };
        let kept = match flags & THREADS {
            0 => !0,
            _ => !(fenced(SHARED_MEMORY, SHARED) | fenced(UAV_GROUP | UAV_GLOBAL, UAVS)),
        };
        Self { reads: self.reads & kept, writes: self.writes & kept, atomics: self.atomics & kept }
    }
}

/// What holds at one place in the program.
#[derive(Clone, Copy, Default)]
struct State {
    /// Where its masks start in [`Scratch::masks`]: for each temp, the components that may differ
    /// between threads.
    masks: usize,
    unfenced: Accesses,
}

/// What the passes have learnt of a construct.
#[derive(Clone, Copy, Default)]
struct Facts {
    /// The state in which each of its branches starts.
    entry: State,
    /// The states at all branches to its end or its head.
    arriving: State,
    /// All accesses inside it.
    accesses: Accesses,
    /// Whether all threads of the group run it together.
    is_uniform: bool,
    /// Whether threads leave it at different times.
    parts_threads: bool,
    /// Whether it has a barrier of the shader's own, which Direct3D only allows in uniform flow.
    has_barrier: bool,
}

#[derive(Default)]
pub struct Scratch {
    /// By construct.
    facts: Vec<Facts>,
    open: Vec<usize>,
    /// Those of the current state come first.
    masks: Vec<u8>,
}

struct Placer<'a> {
    analysis: &'a mut Analysis,
    context: Context<'a>,
    /// The memories that the workarounds cover.
    covered: u64,
    in_subroutines: Accesses,
    facts: &'a mut [Facts],
    open: &'a mut Vec<usize>,
    masks: &'a mut Vec<u8>,
    /// How many temps are tracked. All others count as divergent.
    temps: usize,
    state: State,
    /// Whether only some threads have returned.
    has_lost_threads: bool,
    has_learnt: bool,
    /// What is left of [`BUDGET`].
    budget: usize,
}

impl Analysis {
    /// Sets [`super::Facts::barrier`] in a compute shader's main program.
    #[cold]
    pub(super) fn place_barriers(&mut self, context: Context) {
        let covered =
            |workaround, memories| if context.options.uses(workaround) { memories } else { 0 };
        let mut scratch = std::mem::take(&mut self.barriers);
        refill(&mut scratch.facts, self.constructs.len());
        let mut placer = Placer {
            covered: covered(Workaround::SharedMemoryBarriers, SHARED)
                | covered(Workaround::UavBarriers, UAVS),
            in_subroutines: Accesses::default(),
            facts: &mut scratch.facts,
            open: &mut scratch.open,
            masks: &mut scratch.masks,
            temps: self.storage.len() - slot::TEMPS,
            state: State::default(),
            has_lost_threads: false,
            has_learnt: true,
            budget: BUDGET.0.saturating_mul(self.facts.len()).saturating_add(BUDGET.1),
            analysis: self,
            context,
        };
        placer.sum_up_constructs();
        placer.make_states();
        while std::mem::take(&mut placer.has_learnt) && placer.budget > 0 {
            placer.pass();
        }
        if placer.budget == 0 {
            placer.temps = 0;
            placer.pass();
        }
        self.barriers = scratch;
    }
}

impl<'a> Placer<'a> {
    fn live_statement(&self, index: usize) -> Option<&'a Instruction> {
        (!self.analysis.facts[index].is_dead).then(|| &self.context.program.statements[index])
    }

    fn sum_up_constructs(&mut self) {
        let main = self.analysis.sections[0].statements.clone();
        for index in main.end..self.analysis.facts.len() {
            let accesses = self.live_statement(index).map(|statement| self.accesses(statement));
            self.in_subroutines = self.in_subroutines.and(accesses.unwrap_or_default());
        }
        self.open.clear();
        for index in main {
            let Some(statement) = self.live_statement(index) else { continue };
            let (mut accesses, mut has_barrier) = (self.accesses(statement), false);
            match statement.opcode {
                Opcode::If | Opcode::Loop | Opcode::Switch => {
                    self.open.push(self.analysis.facts[index].construct as usize)
                }
                Opcode::EndIf | Opcode::EndLoop | Opcode::EndSwitch => {
                    if let Some(inner) = self.open.pop().map(|inner| &self.facts[inner]) {
                        (accesses, has_barrier) = (inner.accesses, inner.has_barrier);
                    }
                }
                Opcode::Sync => has_barrier = statement.controls() & THREADS != 0,
                _ => {}
            }
            if let Some(facts) = self.open.last().map(|&construct| &mut self.facts[construct]) {
                facts.accesses = facts.accesses.and(accesses);
                facts.has_barrier |= has_barrier;
            }
        }
    }

    /// Gives each construct's two states their masks, if the budget allows.
    fn make_states(&mut self) {
        let bytes = (1 + 2 * self.facts.len()) * self.temps;
        self.budget = self.budget.saturating_sub(bytes);
        if self.budget > 0 {
            refill(self.masks, bytes);
            for (number, facts) in self.facts.iter_mut().enumerate() {
                facts.entry.masks = (1 + 2 * number) * self.temps;
                facts.arriving.masks = facts.entry.masks + self.temps;
            }
        }
    }

    /// The state that holds where `other` may also lead. Notes whether `state` lacked any of it.
    fn united(&mut self, state: State, other: State, has_grown: &mut bool) -> State {
        for temp in 0..self.temps {
            let more = self.masks[other.masks + temp] & !self.masks[state.masks + temp];
            self.masks[state.masks + temp] |= more;
            *has_grown |= more != 0;
        }
        let unfenced = state.unfenced.and(other.unfenced);
        *has_grown |= unfenced != state.unfenced;
        State { unfenced, ..state }
    }

    fn assigned(&mut self, state: State, other: State) -> State {
        if self.temps > 0 {
            self.masks.copy_within(other.masks..other.masks + self.temps, state.masks);
        }
        State { unfenced: other.unfenced, ..state }
    }

    fn also_come_from(&mut self, other: State) {
        self.state = self.united(self.state, other, &mut false);
    }

    fn accesses(&self, statement: &Instruction) -> Accesses {
        let (program, group) = (self.context.program, statement.opcode.group());
        let memory = || {
            let operand = &program.operands(statement)[statement.opcode.resource_position()];
            let range = self.analysis.ranges.find(program, Some(statement), operand).unwrap_or(0);
            self.covered
                & match operand.kind {
                    OperandKind::SharedMemory => 1 << (operand.number() % 32),
                    OperandKind::Uav => 1 << (32 + range % 32),
                    _ => 0,
                }
        };
        match group {
            Group::Load | Group::LoadWords => Accesses { reads: memory(), ..Accesses::default() },
            Group::Store => Accesses { writes: memory(), ..Accesses::default() },
            Group::Atomic => Accesses { atomics: memory(), ..Accesses::default() },
            Group::Call => self.in_subroutines,
            _ => Accesses::default(),
        }
    }

    fn pass(&mut self) {
        self.masks[..self.temps].fill(0);
        (self.state, self.has_lost_threads) = (State::default(), false);
        self.open.clear();
        for index in self.analysis.sections[0].statements.clone() {
            let Some(statement) = self.live_statement(index) else { continue };
            self.analysis.facts[index].barrier = 0;
            let is_flow = statement.opcode.group() == Group::Flow;
            self.budget = self.budget.saturating_sub(if is_flow { 16 + self.temps } else { 16 });
            if self.budget == 0 && self.temps > 0 {
                return;
            }
            match statement.opcode {
                _ if is_flow => self.flow(index, statement),
                Opcode::Sync if self.is_uniform() => {
                    self.state.unfenced = self.state.unfenced.after_sync(statement.controls());
                }
                _ => {
                    self.fence(index, self.accesses(statement));
                    self.write_destinations(statement);
                }
            }
        }
    }

    /// Whether all threads of the group are here.
    fn is_uniform(&self) -> bool {
        !self.has_lost_threads && self.open.last().is_none_or(|&open| self.facts[open].is_uniform)
    }

    /// Notes the accesses of a statement or a whole construct, behind a barrier if they race.
    fn fence(&mut self, index: usize, coming: Accesses) {
        let racing = self.state.unfenced.races_with(coming);
        if racing != 0 && self.is_uniform() {
            let flag = |memories, flag| if racing & memories != 0 { flag } else { 0 };
            let flags = THREADS | flag(SHARED, SHARED_MEMORY) | flag(UAVS, UAV_GROUP);
            self.analysis.facts[index].barrier = flags as u8;
            self.state.unfenced = self.state.unfenced.after_sync(flags);
        }
        self.state.unfenced = self.state.unfenced.and(coming);
    }

    fn flow(&mut self, index: usize, statement: &Instruction) {
        use Opcode::*;
        let opcode = statement.opcode;
        let has_test = opcode.has(opcode_flags::TESTS) || opcode == Switch;
        let test_differs =
            has_test && self.differs(&self.context.program.operands(statement)[0], 1);
        let kind = |construct: usize| self.analysis.constructs[construct].kind;
        match (opcode, self.open.last().copied()) {
            (If | Loop | Switch, _) => {
                let construct = self.analysis.facts[index].construct as usize;
                let facts = self.facts[construct];
                let agrees = !test_differs && !facts.parts_threads || facts.has_barrier;
                let is_uniform = self.is_uniform() && agrees && self.budget > 0;
                if !is_uniform {
                    self.fence(index, facts.accesses);
                }
                if opcode == Loop {
                    self.also_come_from(facts.arriving);
                }
                self.facts[construct].entry = self.assigned(facts.entry, self.state);
                self.facts[construct].is_uniform = is_uniform;
                self.open.push(construct);
            }
            (Else, Some(construct)) => {
                self.branch_to(construct);
                self.state = self.assigned(self.state, self.facts[construct].entry);
            }
            (Case | Default, Some(construct)) => self.also_come_from(self.facts[construct].entry),
            (EndIf | EndLoop | EndSwitch, Some(construct)) => {
                self.branch_to(construct);
                self.open.pop();
                self.also_come_from(self.facts[construct].arriving);
                if !self.analysis.constructs[construct].is_exhaustive {
                    self.also_come_from(self.facts[construct].entry);
                }
            }
            (Break | BreakC | Continue | ContinueC, _) => {
                let is_target = |&construct: &usize| match kind(construct) {
                    ConstructKind::Loop => true,
                    ConstructKind::Switch => matches!(opcode, Break | BreakC),
                    ConstructKind::If => false,
                };
                let Some(depth) = self.open.iter().rposition(is_target) else { return };
                self.branch_to(self.open[depth]);
                if test_differs || !self.is_uniform() {
                    self.part_threads(depth);
                }
            }
            (Ret | RetC, _) if test_differs || !self.is_uniform() => {
                self.has_lost_threads = true;
                self.part_threads(0);
            }
            _ => {}
        }
    }

    fn branch_to(&mut self, construct: usize) {
        let mut has_grown = false;
        self.facts[construct].arriving =
            self.united(self.facts[construct].arriving, self.state, &mut has_grown);
        self.has_learnt |=
            has_grown && self.analysis.constructs[construct].kind == ConstructKind::Loop;
    }

    /// Notes that only some threads leave the open constructs from `depth` on.
    fn part_threads(&mut self, depth: usize) {
        for &construct in &self.open[depth..] {
            self.has_learnt |= !std::mem::replace(&mut self.facts[construct].parts_threads, true);
        }
    }

    fn write_destinations(&mut self, statement: &Instruction) {
        let (opcode, operands) = (statement.opcode, self.context.program.operands(statement));
        let mut differing = if self.is_uniform() { 0 } else { 0xf };
        for (role, operand) in opcode.roles().iter().zip(operands) {
            differing |= match role {
                Role::Destination(_) => 0,
                Role::Source(_, Reads::PerComponent) if opcode.group() != Group::Double => {
                    let differs = |&at: &usize| self.differs(operand, 1 << at);
                    set_bits(0xfu8).filter(differs).fold(0, |mask, at| mask | 1 << at)
                }
                _ if self.differs(operand, 0xf) => 0xf,
                _ => 0,
            };
        }
        for (role, operand) in opcode.roles().iter().zip(operands) {
            if let (Role::Destination(_), OperandKind::Temp) = (role, operand.kind)
                && let Some(mask) = self.masks[..self.temps].get_mut(operand.number() as usize)
            {
                *mask = *mask & !operand.mask | differing & operand.mask;
            }
        }
    }

    /// Whether threads may see different values at these positions of a source or resource.
    fn differs(&self, operand: &Operand, positions: u8) -> bool {
        use OperandKind::*;
        let number = operand.number() as usize;
        let indices = self.context.program.relative_indices(operand);
        indices.iter().any(|index| self.differs(index, 1))
            || match operand.kind {
                // What a subroutine writes isn't tracked.
                Temp => self.masks[..self.temps].get(number).is_none_or(|mask| {
                    mask & operand.components(positions) != 0
                        || self.analysis.storage[slot::TEMPS + number] == Storage::Shared
                }),
                Immediate32
                | Immediate64
                | ConstantBuffer
                | ImmediateConstantBuffer
                | This
                | ThreadGroupId
                | Resource
                | Sampler => false,
                _ => true,
            }
    }
}
