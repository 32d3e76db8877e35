//! The forward scan: splits the program into sections, checks the nesting, and finds dead code.

use super::calls::Inlined;
use super::{Analysis, Construct, ConstructKind, Context, Facts, Phase, Section};
use crate::dxbc::{Access, Group, Instruction, Opcode, OperandKind, opcode_flags};
use crate::error::{Result, bail, error};
use crate::fast_paths::are_on;
use crate::interface::Stage;
use crate::limits;

/// By opcode: whether any stage may have it, and it tells the scan nothing.
static IS_ORDINARY: [bool; 256] = {
    use Group::*;
    let mut table = [false; 256];
    let mut at = 0;
    while at < Opcode::ALL.len() {
        let info = Opcode::ALL[at].info();
        table[Opcode::ALL[at] as usize] = match info.group {
            Declaration | Section | Flow | Gather | Call | Emit => false,
            Sample => true,
            _ => info.stages.count_ones() as usize == Stage::ALL.len(),
        };
        at += 1;
    }
    table
};

struct Open {
    kind: ConstructKind,
    start: usize,
    /// `None` if the whole construct is dead code.
    construct: Option<usize>,
    is_exhaustive: bool,
    /// Whether some path leads to its end.
    is_left: bool,
    /// Where its values start in `Scratch::cases`.
    first_case: usize,
}

#[derive(Default)]
pub struct Scratch {
    open: Vec<Open>,
    cases: Vec<u32>,
    open_loops: usize,
    phases: u32,
    is_reachable: bool,
}

impl Analysis {
    #[inline(never)]
    pub(super) fn scan(&mut self, context: Context) -> Result<()> {
        let program = context.program;
        self.nesting.open.clear();
        self.nesting.cases.clear();
        self.nesting.open_loops = 0;
        self.nesting.phases = 0;
        self.facts.resize(program.statements.len(), Facts::default());
        self.begin_section(0, Phase::Main, false);
        let statements = program.statements.as_slice();
        let mut index = 0;
        // Declarations come first in all that compilers write, and later passes start after them.
        while let Some(statement) = statements.get(index).filter(|it| it.opcode.is_declaration()) {
            self.declare(context, statement).map_err(|error| program.locate(error, index))?;
            index += 1;
        }
        self.sections[0].statements.start = index;
        loop {
            if self.nesting.is_reachable && !self.is_before_phases(context) && are_on() {
                while statements.get(index).is_some_and(|it| IS_ORDINARY[it.opcode as usize]) {
                    index += 1;
                }
            }
            let Some(statement) = statements.get(index) else { break };
            self.scan_statement(context, index, statement)
                .map_err(|error| program.locate(error, index))?;
            index += 1;
        }
        self.end_section(context, program.statements.len())
    }

    #[inline]
    fn scan_statement(
        &mut self,
        context: Context,
        index: usize,
        statement: &Instruction,
    ) -> Result<()> {
        let opcode = statement.opcode;
        let group = opcode.group();
        if group == Group::Declaration || !self.nesting.is_reachable {
            self.facts[index].is_dead = true;
        }
        if group == Group::Declaration {
            return self.declare(context, statement);
        }
        // `sample` outside pixel shaders has a sensible reading, and drivers take it.
        if !opcode.is_allowed_in(context.stage) && group != Group::Sample {
            bail!(Malformed, "a {} shader can't have this instruction", context.stage);
        }
        match group {
            Group::Section => return self.scan_section(context, index, statement),
            Group::Flow => self.scan_flow(context, index, statement)?,
            Group::Gather if opcode.has(opcode_flags::COMPARES) => {
                let access = Access::of(opcode, context.program.operands(statement));
                self.usage.compares_other_channels |= access.channel() != 0;
            }
            Group::Call => {
                self.usage.has_calls = true;
                self.usage.nests_calls |= self.current_section().is_subroutine;
            }
            Group::Emit => self.usage.emits_in_loop |= self.nesting.open_loops > 0,
            _ => {}
        }
        if self.is_before_phases(context) && group != Group::Inert {
            bail!(Malformed, "a hull shader's instructions belong in a phase");
        }
        Ok(())
    }

    fn is_before_phases(&self, context: Context) -> bool {
        context.stage == Stage::Hull && self.sections.len() == 1
    }

    fn begin_section(&mut self, start: usize, phase: Phase, is_subroutine: bool) {
        self.nesting.is_reachable = true;
        self.sections.push(Section {
            statements: start..start,
            phase,
            is_subroutine,
            instances: 1,
            is_used: !is_subroutine,
            returns_early: false,
            ends_in_ret: false,
            inlined: Inlined::default(),
        });
    }

    fn end_section(&mut self, context: Context, end: usize) -> Result<()> {
        if let Some(open) = self.nesting.open.last() {
            return Err(context
                .program
                .locate(error!(Malformed, "it is never closed"), open.start));
        }
        let section = self.current_section();
        section.statements.end = end;
        let last = context.program.statements[section.statements.clone()].last();
        section.ends_in_ret = last.is_some_and(|last| last.opcode == Opcode::Ret);
        Ok(())
    }

    pub(super) fn current_section(&mut self) -> &mut Section {
        let last = self.sections.len() - 1;
        &mut self.sections[last]
    }

    fn scan_section(
        &mut self,
        context: Context,
        index: usize,
        statement: &Instruction,
    ) -> Result<()> {
        self.facts[index].is_dead = true;
        let phase = match statement.opcode {
            Opcode::HsDecls => return Ok(()),
            Opcode::HsControlPointPhase => Phase::ControlPoint,
            Opcode::HsForkPhase | Opcode::HsJoinPhase => Phase::PatchConstant,
            other => {
                debug_assert_eq!(other, Opcode::Label);
                let label = &context.program.operands(statement)[0];
                self.linkage.define(label, self.sections.len())?;
                Phase::Main
            }
        };
        if phase == Phase::ControlPoint && self.sections.iter().any(|other| other.phase == phase) {
            bail!(Malformed, "a hull shader has at most one control point phase");
        }
        if statement.opcode != Opcode::Label {
            self.nesting.phases =
                limits::at_most(self.nesting.phases + 1, limits::PHASES, "the number of phases")?;
        }
        self.end_section(context, index)?;
        self.begin_section(index + 1, phase, statement.opcode == Opcode::Label);
        Ok(())
    }

    fn scan_flow(&mut self, context: Context, index: usize, statement: &Instruction) -> Result<()> {
        use {ConstructKind as Kind, Opcode::*};
        match statement.opcode {
            If => self.open(Kind::If, index)?,
            Loop => self.open(Kind::Loop, index)?,
            Switch => self.open(Kind::Switch, index)?,
            Else => self.next_branch(Kind::If, index, true)?,
            Case | Default => self.scan_case(context, index, statement)?,
            EndIf => self.close(Kind::If, index)?,
            EndLoop => self.close(Kind::Loop, index)?,
            EndSwitch => self.close(Kind::Switch, index)?,
            Break | BreakC => self.jump(true)?,
            Continue | ContinueC => self.jump(false)?,
            other => {
                debug_assert!(matches!(other, Ret | RetC));
                let is_nested = other == RetC || !self.nesting.open.is_empty();
                self.current_section().returns_early |= is_nested && self.nesting.is_reachable;
            }
        }
        if matches!(statement.opcode, Break | Continue | Ret | Switch) {
            self.nesting.is_reachable = false;
        }
        Ok(())
    }

    fn open(&mut self, kind: ConstructKind, start: usize) -> Result<()> {
        let nesting = &mut self.nesting;
        if nesting.open.len() == limits::NESTING {
            bail!(LimitExceeded, "control flow nests deeper than {}", limits::NESTING);
        }
        let construct = nesting.is_reachable.then_some(self.constructs.len());
        if nesting.is_reachable {
            self.facts[start].construct = self.constructs.len() as u32;
            self.constructs.push(Construct {
                kind,
                start,
                end: start,
                exit_slots: 0..0,
                carried_slots: 0..0,
                jumps: 1,
                is_exhaustive: false,
                falls_through: false,
                is_in_loop: nesting.open_loops > 0,
                exposed: Some(0..0),
            });
        }
        nesting.open_loops += usize::from(kind == ConstructKind::Loop);
        let first_case = nesting.cases.len();
        let open =
            Open { kind, start, construct, is_exhaustive: false, is_left: false, first_case };
        nesting.open.push(open);
        Ok(())
    }

    /// Starts an `else`, `case` or `default`.
    fn next_branch(
        &mut self,
        kind: ConstructKind,
        index: usize,
        is_last_resort: bool,
    ) -> Result<()> {
        let nesting = &mut self.nesting;
        let open = nesting.open.last_mut().filter(|open| open.kind == kind);
        let open = open.ok_or_else(|| unmatched(kind))?;
        if is_last_resort && std::mem::replace(&mut open.is_exhaustive, true) {
            bail!(Malformed, "its {} already has one", name(kind));
        }
        open.is_left |= kind == ConstructKind::If && nesting.is_reachable;
        nesting.is_reachable = open.construct.is_some();
        if nesting.is_reachable {
            self.facts[index].is_dead = false;
        }
        Ok(())
    }

    fn scan_case(&mut self, context: Context, index: usize, statement: &Instruction) -> Result<()> {
        let falls_in = self.nesting.is_reachable && !context.program.follows_case_label(index);
        self.next_branch(ConstructKind::Switch, index, statement.opcode == Opcode::Default)?;
        if let Some(construct) = self.nesting.open.last().and_then(|open| open.construct) {
            self.constructs[construct].falls_through |= falls_in;
        }
        if let [value] = context.program.operands(statement) {
            if value.kind != OperandKind::Immediate32 {
                bail!(Malformed, "a case takes a literal");
            }
            self.nesting.cases.push(value.number());
        }
        Ok(())
    }

    #[inline(never)]
    fn jump(&mut self, is_break: bool) -> Result<()> {
        let is_target = |open: &&mut Open| {
            open.kind == ConstructKind::Loop || is_break && open.kind == ConstructKind::Switch
        };
        let Some(open) = self.nesting.open.iter_mut().rfind(is_target) else {
            bail!(Malformed, "it is outside any loop{}", if is_break { " or switch" } else { "" });
        };
        if let Some(construct) = open.construct.filter(|_| self.nesting.is_reachable) {
            self.constructs[construct].jumps += 1;
            open.is_left |= is_break;
        }
        Ok(())
    }

    #[inline(never)]
    fn close(&mut self, kind: ConstructKind, end: usize) -> Result<()> {
        let nesting = &mut self.nesting;
        let open = nesting.open.pop_if(|open| open.kind == kind).ok_or_else(|| unmatched(kind))?;
        check_cases(&mut nesting.cases[open.first_case..])?;
        nesting.cases.truncate(open.first_case);
        nesting.open_loops -= usize::from(kind == ConstructKind::Loop);
        let Some(index) = open.construct else { return Ok(()) };
        let runs_out = kind != ConstructKind::Loop && (nesting.is_reachable || !open.is_exhaustive);
        nesting.is_reachable = open.is_left || runs_out;
        self.facts[end] = Facts { construct: index as u32, ..Facts::default() };
        self.constructs[index].end = end;
        self.constructs[index].is_exhaustive = open.is_exhaustive;
        Ok(())
    }
}

fn check_cases(values: &mut [u32]) -> Result<()> {
    if values.len() > limits::SWITCH_CASES {
        bail!(LimitExceeded, "the switch has more than {} cases", limits::SWITCH_CASES);
    }
    values.sort_unstable();
    match values.windows(2).find(|pair| pair[0] == pair[1]) {
        Some(pair) => bail!(Malformed, "the switch has case {} twice", pair[0] as i32),
        None => Ok(()),
    }
}

fn name(kind: ConstructKind) -> &'static str {
    match kind {
        ConstructKind::If => "if",
        ConstructKind::Loop => "loop",
        ConstructKind::Switch => "switch",
    }
}

fn unmatched(kind: ConstructKind) -> crate::error::Error {
    error!(Malformed, "the innermost open construct is no {}", name(kind))
}
