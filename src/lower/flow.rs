//! Turns `if`, `loop` and `switch` into structured SPIR-V (specification section 2.11).
//!
//! Invariant: each open construct owns a merge label that is not yet written, a scope in the
//! cache, and a mark in the registers' undo log. Leaving a branch closes the scope and unwinds the
//! log, so what remains dominates whatever comes next.

use spirv::Op;

use super::phis::{Edges, Phis};
use super::{Lowering, Step};
use crate::analysis::{Construct, ConstructKind, MergedRegister};
use crate::dxbc::Opcode;
use crate::spv::{Id, Position, Scalar, Type};

const NO_CONTROL: u32 = 0;

#[derive(Clone, Copy)]
struct Open {
    kind: ConstructKind,
    construct: usize,
    merge: Id,
    /// The block that opens it, and where that block's branch starts.
    header: Id,
    header_end: Position,
    /// Of an `if`, the operand that leads past the first branch. Of a `switch`, its own place.
    pending: Position,
    /// The label of a loop's continue block, an `else` or a `default`, or 0.
    other_label: Id,
    selector: Id,
    undo_mark: usize,
    /// Where its part of `Flow::cases`, or of the loop phis, starts.
    first_item: usize,
    /// How many of the edges to a switch's merge only pass a `continue` on.
    relays: usize,
}

#[derive(Default)]
pub struct Flow {
    open: Vec<Open>,
    /// For each depth, the edges to the merge and to the continue block.
    edges: Vec<[Edges; 2]>,
    cases: Vec<[u32; 2]>,
    pub phis: Phis,
    /// Invocations may have parted until fewer constructs than this are open.
    divergent_from: Option<usize>,
}

impl Flow {
    pub fn reset(&mut self) {
        self.open.clear();
        self.cases.clear();
        self.phis.reset();
        self.divergent_from = None;
    }

    #[inline]
    pub fn is_nested(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn is_divergent(&self) -> bool {
        self.divergent_from.is_some()
    }

    pub fn diverge(&mut self, depth: usize) {
        self.divergent_from = Some(self.divergent_from.map_or(depth, |from| from.min(depth)));
    }
}

/// A condition, and whether the branch is taken when it holds or when it doesn't.
#[derive(Clone, Copy)]
pub struct Test {
    pub condition: Id,
    pub expected: bool,
}

impl From<Id> for Test {
    fn from(condition: Id) -> Self {
        Self { condition, expected: true }
    }
}

impl<'a> Lowering<'a> {
    #[inline(never)]
    pub(super) fn flow_instruction(&mut self, step: &Step) {
        use Opcode::*;
        match step.statement.opcode {
            If => self.open_if(step),
            Loop => self.open_loop(step),
            Switch => self.open_switch(step),
            Else => self.open_else(),
            Case | Default => self.open_case(step),
            EndIf | EndLoop | EndSwitch => self.close(),
            opcode @ (Break | BreakC | Continue | ContinueC) => {
                let test = self.test(step);
                self.jump(matches!(opcode, Continue | ContinueC), test);
            }
            _ => {
                let test = self.test(step);
                if self.flow.is_divergent() || self.reads_varying {
                    self.flow.diverge(0);
                }
                self.when(test, Self::leave_function);
            }
        }
    }

    /// The test of a conditional instruction. It looks at bits, so -0.0 is true (22.7.1).
    pub(super) fn test(&mut self, step: &Step) -> Option<Test> {
        if !step.statement.opcode.has(crate::dxbc::opcode_flags::TESTS) {
            return None;
        }
        let lane = self.integer_lane(&step.operands[0], 1);
        Some(Test {
            condition: self.gather_one(lane, Scalar::Bool),
            expected: step.statement.tests_nonzero(),
        })
    }

    pub(super) fn start_block(&mut self, label: Id) {
        self.spv.statement(Op::Label, [label]);
        self.block = label;
    }

    pub(super) fn branch(&mut self, label: Id) {
        self.terminate(Op::Branch, [label]);
    }

    pub(super) fn terminate<const N: usize>(&mut self, op: Op, operands: [u32; N]) {
        self.spv.statement(op, operands);
        self.block = 0;
    }

    /// Returns the place of the operand `otherwise`.
    pub(super) fn branch_on(&mut self, test: Test, taken: Id, otherwise: Id) -> Position {
        let [if_true, if_false] =
            if test.expected { [taken, otherwise] } else { [otherwise, taken] };
        self.terminate(Op::BranchConditional, [test.condition, if_true, if_false]);
        self.spv.recent_operand(u32::from(!test.expected))
    }

    /// Runs `body` if the test passes, or always without one. It must write no register.
    pub(super) fn when<T>(
        &mut self,
        test: Option<impl Into<Test>>,
        body: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let Some(test) = test else { return body(self) };
        let [inside, after] = [self.spv.new_id(), self.spv.new_id()];
        self.spv.statement(Op::SelectionMerge, [after, NO_CONTROL]);
        self.branch_on(test.into(), inside, after);
        self.start_block(inside);
        self.cache.open_scope();
        let result = body(self);
        self.cache.close_scope();
        if self.block != 0 {
            self.branch(after);
        }
        self.start_block(after);
        result
    }

    /// The value that `body` makes if the condition holds, and else 0.
    pub(super) fn value_when(
        &mut self,
        condition: Option<Id>,
        ty: Type,
        body: impl FnOnce(&mut Self) -> Id,
    ) -> Id {
        let before = self.block;
        let (value, inside) = self.when(condition, |this| (body(this), this.block));
        if condition.is_none() {
            return value;
        }
        let zero = self.spv.splat(ty, 0);
        self.spv.phi(ty, &[value, inside, zero, before])
    }

    fn construct(&self, open: &Open) -> &'a Construct {
        &self.analysis.constructs[open.construct]
    }

    /// The registers that merge at a construct's end, or at a loop's head.
    fn merged(&self, open: &Open, at_head: bool) -> &'a [MergedRegister] {
        let construct = self.construct(open);
        let range = if at_head { &construct.carried_registers } else { &construct.exit_registers };
        &self.analysis.merged[range.clone()]
    }

    fn new_open(&mut self, step: &Step, kind: ConstructKind) -> Open {
        Open {
            kind,
            construct: step.note.construct as usize,
            merge: self.spv.new_id(),
            header: self.block,
            header_end: self.spv.position(),
            pending: Position::default(),
            other_label: 0,
            selector: 0,
            undo_mark: self.registers.undo_mark(),
            first_item: self.flow.cases.len(),
            relays: 0,
        }
    }

    fn push(&mut self, open: Open, diverges: bool) {
        let flow = &mut self.flow;
        if flow.edges.len() == flow.open.len() {
            flow.edges.push(Default::default());
        }
        flow.edges[flow.open.len()].iter_mut().for_each(Edges::clear);
        flow.open.push(open);
        if diverges {
            flow.diverge(flow.open.len());
        }
        self.cache.open_scope();
    }

    fn innermost(&self) -> (usize, Open) {
        let depth = self.flow.open.len() - 1;
        (depth, self.flow.open[depth])
    }

    /// Notes that `block` branches, at `end`, to the merge or the head of the construct at `depth`.
    fn add_edge(&mut self, depth: usize, to_head: bool, block: Id, end: Position) {
        let registers = self.merged(&self.flow.open[depth], to_head);
        self.flow.edges[depth][usize::from(to_head)].add(
            block,
            end,
            registers,
            &self.registers.lanes,
        );
    }

    /// Ends the innermost construct's branch, which leads on to the merge or to a loop's head.
    fn end_branch(&mut self) {
        let (depth, open) = self.innermost();
        if self.block != 0 {
            let is_loop = open.kind == ConstructKind::Loop;
            self.add_edge(depth, is_loop, self.block, self.spv.position());
            self.branch(if is_loop { open.other_label } else { open.merge });
        }
        self.forget_branch(&open);
    }

    fn forget_branch(&mut self, open: &Open) {
        self.registers.undo_to(open.undo_mark);
        self.cache.close_scope();
    }

    #[inline(never)]
    fn open_if(&mut self, step: &Step) {
        let Some(test) = self.test(step) else { return };
        let mut open = self.new_open(step, ConstructKind::If);
        let first_branch = self.spv.new_id();
        self.spv.statement(Op::SelectionMerge, [open.merge, NO_CONTROL]);
        open.pending = self.branch_on(test, first_branch, open.merge);
        self.start_block(first_branch);
        self.push(open, self.reads_varying);
    }

    fn open_else(&mut self) {
        self.end_branch();
        let ((depth, open), label) = (self.innermost(), self.spv.new_id());
        self.flow.open[depth].other_label = label;
        self.spv.patch(open.pending, label);
        self.start_block(label);
        self.cache.open_scope();
    }

    #[inline(never)]
    fn open_loop(&mut self, step: &Step) {
        let mut open = self.new_open(step, ConstructKind::Loop);
        let preheader = self.block;
        [open.header, open.other_label] = [self.spv.new_id(), self.spv.new_id()];
        open.first_item = self.plan_loop_phis(self.merged(&open, true));
        self.branch(open.header);
        self.start_block(open.header);
        // Whether invocations leave at different times is only known at the loop's end.
        self.push(open, true);
        self.write_loop_phis(open.first_item, preheader, open.other_label);
        let body = self.spv.new_id();
        self.spv.statement(Op::LoopMerge, [open.merge, open.other_label, NO_CONTROL]);
        self.branch(body);
        self.start_block(body);
    }

    #[inline(never)]
    fn open_switch(&mut self, step: &Step) {
        let selector = self.uint_source(&step.operands[0], 1);
        let mut open = Open { selector, ..self.new_open(step, ConstructKind::Switch) };
        self.spv.statement(Op::SelectionMerge, [open.merge, NO_CONTROL]);
        open.pending = self.spv.position();
        self.block = 0;
        self.push(open, self.reads_varying);
    }

    #[inline(never)]
    fn open_case(&mut self, step: &Step) {
        let (depth, open) = self.innermost();
        if !self.program.follows_case_label(step.index) {
            let label = self.spv.new_id();
            // Where code falls through, the analysis has put its registers in variables.
            if self.block != 0 {
                self.branch(label);
            }
            self.forget_branch(&open);
            self.cache.open_scope();
            self.start_block(label);
        }
        match step.operands.first() {
            Some(value) => self.flow.cases.push([value.values[0], self.block]),
            None => self.flow.open[depth].other_label = self.block,
        }
    }

    #[inline(never)]
    fn jump(&mut self, to_head: bool, test: Option<Test>) {
        let depth_of = |wanted: &dyn Fn(ConstructKind) -> bool| {
            self.flow.open.iter().rposition(|open| wanted(open.kind)).unwrap_or(0)
        };
        let nearest = depth_of(&|kind| kind != ConstructKind::If);
        let depth = if to_head { depth_of(&|kind| kind == ConstructKind::Loop) } else { nearest };
        let open = self.flow.open[depth];
        let target = if to_head { open.other_label } else { open.merge };
        if self.flow.is_divergent() || self.reads_varying {
            self.flow.diverge(depth + 1);
        }
        let crosses_fall_through =
            self.flow.open[depth + 1..].iter().any(|open| self.construct(open).falls_through);
        match test {
            _ if crosses_fall_through => self.when(test, |this| {
                this.set_continuing(true);
                this.flow.open[nearest].relays += 1;
                this.jump(false, None);
            }),
            // A loop's own exits need no selection around them.
            Some(test) if self.flow.open[nearest].kind == ConstructKind::Loop => {
                let next = self.spv.new_id();
                self.add_edge(depth, to_head, self.block, self.spv.position());
                self.branch_on(test, target, next);
                self.start_block(next);
            }
            _ => self.when(test, |this| {
                this.add_edge(depth, to_head, this.block, this.spv.position());
                this.branch(target);
            }),
        }
    }

    /// Mesa loses a `continue` that leaves a switch whose cases fall through. So that one sets a
    /// flag and breaks, and the switch's merge passes it on. Such a switch has no phis to mind.
    fn set_continuing(&mut self, is_continuing: bool) {
        let operands = [
            self.zeroed_variable(Type::BOOL, |singles| &mut singles.is_continuing),
            self.spv.splat(Type::BOOL, is_continuing.into()),
        ];
        self.spv.statement(Op::Store, operands);
    }

    fn relay_continue(&mut self) {
        let flag = self.zeroed_variable(Type::BOOL, |singles| &mut singles.is_continuing);
        let is_continuing = self.spv.op(Op::Load, Type::BOOL, [flag]);
        self.when(Some(is_continuing), |this| {
            this.set_continuing(false);
            this.jump(true, None);
        });
    }

    #[inline(never)]
    fn close(&mut self) {
        self.end_branch();
        let (depth, open) = self.innermost();
        if open.other_label == 0 {
            self.add_edge(depth, false, open.header, open.header_end);
        }
        match open.kind {
            ConstructKind::If => {}
            ConstructKind::Loop => {
                let is_continued = self.merge_edges(depth, true, open.other_label) > 0;
                self.cache.open_scope();
                self.patch_loop_phis(open.first_item, is_continued);
                self.branch(open.header);
                self.forget_branch(&open);
            }
            ConstructKind::Switch => {
                let start = self.spv.position();
                let default = if open.other_label == 0 { open.merge } else { open.other_label };
                self.spv.switch(open.selector, default, &self.flow.cases[open.first_item..]);
                self.spv.move_code(start, open.pending);
                self.flow.cases.truncate(open.first_item);
            }
        }
        let edges = self.merge_edges(depth, false, open.merge);
        self.flow.open.pop();
        self.flow.divergent_from.take_if(|from| *from > depth);
        if open.relays > 0 {
            self.relay_continue();
        }
        if edges == open.relays {
            self.terminate(Op::Unreachable, []);
        }
    }

    /// Starts the block where a construct's edges meet. Returns how many there are.
    fn merge_edges(&mut self, depth: usize, at_head: bool, label: Id) -> usize {
        let registers = self.merged(&self.flow.open[depth], at_head);
        let edges = std::mem::take(&mut self.flow.edges[depth][usize::from(at_head)]);
        self.merge(&edges, registers, label);
        let count = edges.len();
        self.flow.edges[depth][usize::from(at_head)] = edges;
        count
    }
}
