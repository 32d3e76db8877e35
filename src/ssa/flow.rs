//! Structured control flow (section 2.11 of the SPIR-V specification), and whether all invocations
//! take it together.
//!
//! Invariant: each open construct owns a merge label that is not yet written, a scope in the
//! cache, and a mark in the slots' undo log. Leaving a branch closes the scope and unwinds the
//! log, so what remains dominates whatever comes next.

use std::ops::Range;

use spirv::{Op, StorageClass};

use super::Function;
use super::lanes::{Uniformity, Value};
use super::phis::Edges;
use crate::components::MergedSlot;
use crate::error::invariant;
use crate::spv::{LabelId, Patch, Position, Type, VariableId};

/// A condition, and whether the branch is taken when it holds or when it doesn't.
#[derive(Clone, Copy)]
pub struct Test {
    pub condition: Value,
    pub expected: bool,
}

impl From<Value> for Test {
    fn from(condition: Value) -> Self {
        Self { condition, expected: true }
    }
}

/// Where a branch leads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    /// Past the end of a construct.
    Break,
    /// To the head of a loop.
    Continue,
}

#[derive(Clone, Copy)]
enum Kind {
    /// With the operand that leads past the first branch.
    If(Patch<LabelId>),
    Loop {
        first_phi: usize,
    },
    /// `relays` counts the edges to its merge that only pass a `continue` on.
    Switch {
        selector: Value,
        place: Position,
        first_case: usize,
        falls_through: bool,
        relays: usize,
    },
}

#[derive(Clone)]
struct Open {
    kind: Kind,
    merge: LabelId,
    /// The block that opens it, and where that block's branch starts.
    header: (LabelId, Position),
    /// A loop's continue block, an `else` or a `default`.
    other_block: Option<LabelId>,
    undo_mark: usize,
    /// By [`Jump`], within `Flow::merged`: the slots that may need a phi there.
    merged: [Range<usize>; 2],
}

impl Open {
    fn is_loop(&self) -> bool {
        matches!(self.kind, Kind::Loop { .. })
    }
}

#[derive(Default)]
pub struct Flow {
    open: Vec<Open>,
    merged: Vec<MergedSlot>,
    /// By depth, then by [`Jump`].
    edges: Vec<[Edges; 2]>,
    cases: Vec<(u32, LabelId)>,
    spare_cases: Vec<(u32, LabelId)>,
    /// Invocations may have parted until fewer constructs than this are open.
    divergent_from: Option<usize>,
    is_continuing: Option<VariableId>,
}

impl Flow {
    pub fn begin_module(&mut self) {
        self.is_continuing = None;
    }

    pub fn begin_function(&mut self) {
        self.open.clear();
        self.merged.clear();
        self.cases.clear();
        self.divergent_from = None;
    }
}

impl Function {
    #[inline]
    pub fn is_nested(&self) -> bool {
        !self.flow.open.is_empty()
    }

    pub fn is_reachable(&self) -> bool {
        self.block.is_some()
    }

    /// Whether only some invocations may be here, or may pass this test.
    pub fn is_divergent(&self, test: Option<Test>) -> bool {
        self.flow.divergent_from.is_some()
            || test.is_some_and(|it| it.condition.lane().is_divergent())
    }

    /// Notes that invocations may have parted for the rest of the function.
    pub fn diverge(&mut self) {
        self.diverge_from(0);
    }

    fn diverge_from(&mut self, depth: usize) {
        self.flow.divergent_from =
            Some(self.flow.divergent_from.map_or(depth, |from| from.min(depth)));
    }

    pub(super) fn open_block(&self) -> LabelId {
        invariant!(self.block)
    }

    pub(super) fn start_block(&mut self, label: LabelId) {
        debug_assert!(self.block.is_none());
        self.spv.label(label);
        self.block = Some(label);
    }

    fn branch(&mut self, label: LabelId) {
        self.spv.branch(label);
        self.block = None;
    }

    /// Ends the block with a return, a kill or the like.
    pub fn terminate(&mut self, op: Op) {
        self.spv.statement(op, []);
        self.block = None;
    }

    /// Returns the operand `otherwise`.
    fn branch_on(&mut self, test: Test, taken: LabelId, otherwise: LabelId) -> Patch<LabelId> {
        let targets = if test.expected { [taken, otherwise] } else { [otherwise, taken] };
        self.block = None;
        self.spv.branch_on(test.condition.id(), targets)[usize::from(test.expected)]
    }

    /// Runs `body` if the test passes, or always without one. It must write no slot.
    pub fn when<T>(
        &mut self,
        test: Option<impl Into<Test>>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let after = self.begin_when(test);
        let result = body(self);
        self.end_when(after);
        result
    }

    /// [`Self::when`] in two halves, for a caller that needs more than the function between.
    #[must_use]
    pub fn begin_when(&mut self, test: Option<impl Into<Test>>) -> Option<LabelId> {
        let (test, [inside, after]) = (test?.into(), [self.spv.new_id(), self.spv.new_id()]);
        self.spv.selection_merge(after);
        self.branch_on(test, inside, after);
        self.start_block(inside);
        self.cache.open_scope();
        Some(after)
    }

    pub fn end_when(&mut self, after: Option<LabelId>) {
        let Some(after) = after else { return };
        self.cache.close_scope();
        if self.is_reachable() {
            self.branch(after);
        }
        self.start_block(after);
    }

    /// The value that `body` makes if the condition holds, and else 0.
    pub fn value_when(
        &mut self,
        condition: Option<Value>,
        body: impl FnOnce(&mut Self) -> Value,
    ) -> Value {
        let before = self.open_block();
        let (value, inside) = self.when(condition, |f| (body(f), f.open_block()));
        let Some(condition) = condition else { return value };
        let sources = [(value.id(), inside), (self.splat(value.ty(), 0).id(), before)];
        Value::new(
            self.spv.phi(value.ty(), &sources),
            value.ty(),
            Uniformity::of(&[condition, value]),
        )
    }

    /// Runs `body` with the one of the literals that the selector is, if any. It must make no value.
    pub fn dispatch(
        &mut self,
        selector: Value,
        literals: &[u32],
        mut body: impl FnMut(&mut Self, u32),
    ) {
        let (merge, mut cases) = (self.spv.new_id(), std::mem::take(&mut self.flow.spare_cases));
        cases.clear();
        cases.extend(literals.iter().map(|&literal| (literal, self.spv.new_id())));
        cases.sort_unstable();
        cases.dedup_by_key(|(literal, _)| *literal);
        self.spv.selection_merge(merge);
        self.spv.switch(selector.id(), merge, &cases);
        self.block = None;
        for &(literal, label) in &cases {
            self.start_block(label);
            body(self, literal);
            self.branch(merge);
        }
        self.start_block(merge);
        self.flow.spare_cases = cases;
    }

    /// Runs `body` with `first` and every `step` after it, below `end`. It must make no value.
    pub fn count(&mut self, [first, end, step]: [Value; 3], body: impl FnOnce(&mut Self, Value)) {
        let before = self.open_block();
        let [head, inside, after] = [(); 3].map(|()| self.spv.new_id());
        self.branch(head);
        self.start_block(head);
        let (number, back_edge) = self.spv.loop_phi(Type::UINT, first.id(), [before, inside]);
        let number = Value::new(number, Type::UINT, Uniformity::Divergent);
        let goes_on = self.op(Op::ULessThan, Type::BOOL, [number, end]);
        self.spv.loop_merge(after, inside);
        self.branch_on(goes_on.into(), inside, after);
        self.start_block(inside);
        body(self, number);
        let next = self.op(Op::IAdd, Type::UINT, [number, step]);
        self.spv.patch(back_edge, next.id());
        self.branch(head);
        self.start_block(after);
    }

    /// `exits` are the slots that are written inside the construct, and read after it.
    pub fn open_if(&mut self, test: Test, exits: &[MergedSlot]) {
        let (header, [merge, first_branch]) = (self.here(), [self.spv.new_id(), self.spv.new_id()]);
        self.spv.selection_merge(merge);
        let otherwise = self.branch_on(test, first_branch, merge);
        self.start_block(first_branch);
        self.push(Kind::If(otherwise), merge, header, [exits, &[]], test.condition.uniformity());
    }

    pub fn open_else(&mut self) {
        self.end_branch();
        let (label, open) = (self.spv.new_id(), self.innermost());
        open.other_block = Some(label);
        if let Kind::If(otherwise) = open.kind {
            self.spv.patch(otherwise, label);
        }
        self.start_block(label);
        self.cache.open_scope();
    }

    /// `carried` are the slots that are written inside the loop, and read in a later round.
    pub fn open_loop(&mut self, exits: &[MergedSlot], carried: &[MergedSlot]) {
        let before = self.here();
        let [merge, head, continue_block] = [(); 3].map(|()| self.spv.new_id());
        let first_phi = self.plan_loop_phis(carried);
        self.branch(head);
        self.start_block(head);
        // Whether invocations leave at different times is only known at the loop's end.
        let kind = Kind::Loop { first_phi };
        self.push(kind, merge, (head, before.1), [exits, carried], Uniformity::Divergent);
        self.innermost().other_block = Some(continue_block);
        self.write_loop_phis(first_phi, [before.0, continue_block]);
        let body = self.spv.new_id();
        self.spv.loop_merge(merge, continue_block);
        self.branch(body);
        self.start_block(body);
    }

    /// A switch in which one case runs on into the next must write no slot that outlives the case.
    pub fn open_switch(&mut self, selector: Value, exits: &[MergedSlot], falls_through: bool) {
        debug_assert!(exits.is_empty() || !falls_through);
        let (header, merge) = (self.here(), self.spv.new_id());
        self.spv.selection_merge(merge);
        // The instruction is put here once all cases are known.
        let (place, first_case) = (self.spv.position(), self.flow.cases.len());
        let kind = Kind::Switch { selector, place, first_case, falls_through, relays: 0 };
        self.block = None;
        self.push(kind, merge, header, [exits, &[]], selector.uniformity());
    }

    /// Starts a case, or without a literal the default. One that follows another at once shares its block.
    pub fn open_case(&mut self, literal: Option<u32>, shares_block: bool) {
        if !shares_block {
            let label = self.spv.new_id();
            if self.is_reachable() {
                self.branch(label);
            }
            self.forget_branch();
            self.cache.open_scope();
            self.start_block(label);
        }
        match literal {
            Some(literal) => self.flow.cases.push((literal, self.open_block())),
            None => self.innermost().other_block = self.block,
        }
    }

    /// Leaves the nearest loop or switch, or continues the nearest loop.
    pub fn jump(&mut self, jump: Jump, test: Option<Test>) {
        let open = &self.flow.open;
        let nearest =
            invariant!(open.iter().rposition(|it| !matches!(it.kind, Kind::If(_))), else return);
        let (depth, target) = match jump {
            Jump::Break => (nearest, open[nearest].merge),
            Jump::Continue => {
                let depth = invariant!(open.iter().rposition(Open::is_loop), else return);
                (depth, invariant!(open[depth].other_block))
            }
        };
        let falls_through =
            |open: &Open| matches!(open.kind, Kind::Switch { falls_through: true, .. });
        let crosses_fall_through = open[depth + 1..].iter().any(falls_through);
        if self.is_divergent(test) {
            self.diverge_from(depth + 1);
        }
        match test {
            // Mesa loses a `continue` that leaves a switch whose cases fall through. So that one sets a
            // flag and breaks, and the switch's merge passes it on. Such a switch has no phis to mind.
            _ if crosses_fall_through => self.when(test, |f| {
                f.set_continuing(true);
                if let Kind::Switch { relays, .. } = &mut f.flow.open[nearest].kind {
                    *relays += 1;
                }
                f.jump(Jump::Break, None);
            }),
            // A loop's own exits need no selection around them.
            Some(test) if self.flow.open[nearest].is_loop() => {
                let next = self.spv.new_id();
                self.add_edge(depth, jump, self.here());
                self.branch_on(test, target, next);
                self.start_block(next);
            }
            _ => self.when(test, |f| {
                f.add_edge(depth, jump, f.here());
                f.branch(target);
            }),
        }
    }

    fn continue_flag(&mut self) -> VariableId {
        let mut known = self.flow.is_continuing;
        let flag = self.zeroed_variable(Type::BOOL, &mut known);
        *self.flow.is_continuing.insert(flag)
    }

    fn set_continuing(&mut self, is_continuing: bool) {
        let (flag, value) = (self.continue_flag(), self.splat(Type::BOOL, is_continuing.into()));
        self.store(StorageClass::Private, flag, &[], value);
    }

    /// Ends the innermost construct.
    pub fn close(&mut self) {
        self.end_branch();
        let (open, depth) = (self.innermost().clone(), self.flow.open.len() - 1);
        if open.other_block.is_none() {
            self.add_edge(depth, Jump::Break, open.header);
        }
        let mut relayed = 0;
        match open.kind {
            Kind::If(_) => {}
            Kind::Loop { first_phi } => {
                let is_continued =
                    self.merge_edges(depth, Jump::Continue, invariant!(open.other_block)) > 0;
                self.cache.open_scope();
                self.patch_loop_phis(first_phi, is_continued);
                self.branch(open.header.0);
                self.forget_branch();
            }
            Kind::Switch { selector, place, first_case, relays, .. } => {
                let start = self.spv.position();
                let default = open.other_block.unwrap_or(open.merge);
                self.spv.switch(selector.id(), default, &self.flow.cases[first_case..]);
                self.spv.move_code(start, place);
                self.flow.cases.truncate(first_case);
                relayed = relays;
            }
        }
        let edges = self.merge_edges(depth, Jump::Break, open.merge);
        self.flow.open.pop();
        self.flow.merged.truncate(open.merged[0].start);
        self.flow.divergent_from.take_if(|from| *from > depth);
        if relayed > 0 {
            let flag = self.continue_flag();
            let is_continuing = self.load_own(Type::BOOL, flag);
            self.when(Some(is_continuing), |f| {
                f.set_continuing(false);
                f.jump(Jump::Continue, None);
            });
        }
        if edges == relayed {
            self.terminate(Op::Unreachable);
        }
    }

    fn here(&self) -> (LabelId, Position) {
        (self.open_block(), self.spv.position())
    }

    fn push(
        &mut self,
        kind: Kind,
        merge: LabelId,
        header: (LabelId, Position),
        merged: [&[MergedSlot]; 2],
        uniformity: Uniformity,
    ) {
        let flow = &mut self.flow;
        let merged = merged.map(|slots| {
            flow.merged.extend_from_slice(slots);
            flow.merged.len() - slots.len()..flow.merged.len()
        });
        if flow.edges.len() == flow.open.len() {
            flow.edges.push(Default::default());
        }
        flow.edges[flow.open.len()].iter_mut().for_each(Edges::clear);
        flow.open.push(Open {
            kind,
            merge,
            header,
            other_block: None,
            undo_mark: self.slots.undo_mark(),
            merged,
        });
        if uniformity.may_differ() {
            self.diverge_from(self.flow.open.len());
        }
        self.cache.open_scope();
    }

    fn innermost(&mut self) -> &mut Open {
        let depth = self.flow.open.len() - 1;
        &mut self.flow.open[depth]
    }

    /// Notes that a block branches to the merge or the head of the construct at `depth`.
    fn add_edge(&mut self, depth: usize, jump: Jump, from: (LabelId, Position)) {
        let merged = &self.flow.merged[self.flow.open[depth].merged[jump as usize].clone()];
        self.flow.edges[depth][jump as usize].add(from, merged, &self.slots);
    }

    /// Ends the innermost construct's branch, which leads on to the merge or to a loop's head.
    fn end_branch(&mut self) {
        if self.is_reachable() {
            let (jump, target) = match self.innermost() {
                open if open.is_loop() => (Jump::Continue, invariant!(open.other_block)),
                open => (Jump::Break, open.merge),
            };
            self.add_edge(self.flow.open.len() - 1, jump, self.here());
            self.branch(target);
        }
        self.forget_branch();
    }

    fn forget_branch(&mut self) {
        let mark = self.innermost().undo_mark;
        self.slots.undo_to(mark);
        self.cache.close_scope();
    }

    /// Starts the block where a construct's edges meet. Returns how many there are.
    fn merge_edges(&mut self, depth: usize, jump: Jump, label: LabelId) -> usize {
        let edges = std::mem::take(&mut self.flow.edges[depth][jump as usize]);
        let merged = std::mem::take(&mut self.flow.merged);
        self.merge(&edges, &merged[self.flow.open[depth].merged[jump as usize].clone()], label);
        let count = edges.len();
        (self.flow.edges[depth][jump as usize], self.flow.merged) = (edges, merged);
        count
    }
}
