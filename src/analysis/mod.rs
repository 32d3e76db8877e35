//! Learns what the lowering must know before it starts, and refuses what it could not lower.
//!
//! A forward scan reads declarations and nesting. A backward sweep finds the live components of
//! each destination and the registers that differ at each merge, and notes what live code uses.
//!
//! Invariant: whatever passes here can be lowered; the lowering checks nothing but its own size.

mod barriers;
mod calls;
mod commuting;
mod declarations;
mod discards;
mod float_range;
mod liveness;
mod nesting;
mod operands;
mod ranges;
mod sample_shading;
mod sets;
pub mod slot;
mod storage;
#[cfg(test)]
mod tests;
mod usage;

use std::ops::Range;

pub use calls::Linkage;
pub use commuting::Accesses;
pub use declarations::{Arrays, IoFile, IoRegisters};
pub use float_range::{FloatRange, RangeFinder};
pub use liveness::WantedOutputs;
pub use ranges::{RangeInfo, Ranges};
pub use usage::{Counts, Usage};

use crate::components::{MergedSlot, WriteHint};
use crate::dxbc::{Group, Opcode, Program};
use crate::error::{Result, bail};
use crate::interface::{Stage, StageInfo};
use crate::options::{Options, Workaround};

/// What is known about one statement.
#[derive(Clone, Copy, Default)]
pub struct Facts {
    /// The live components of the first destination, and of the second above them.
    live: u8,
    /// Likewise, those that feed only outputs that nothing takes.
    unread: u8,
    pub is_dead: bool,
    /// The flags of a `sync` that a workaround adds before it, or 0.
    pub barrier: u8,
    /// For the statements that open and close a construct, its index.
    pub construct: u32,
}

impl Facts {
    #[inline]
    pub fn live_mask(self, destination: usize) -> u8 {
        self.live >> (4 * destination) & 0xf
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstructKind {
    If,
    Loop,
    Switch,
}

impl ConstructKind {
    /// Whether a statement of control flow belongs to such a construct, if no nearer one takes it.
    #[inline]
    fn is_target_of(self, opcode: Opcode) -> bool {
        match opcode {
            Opcode::Break | Opcode::BreakC => self != Self::If,
            Opcode::Continue | Opcode::ContinueC => self == Self::Loop,
            _ => true,
        }
    }
}

/// A reachable `if`, `loop` or `switch`.
#[derive(Clone)]
pub struct Construct {
    pub kind: ConstructKind,
    /// Its statements, from the opening one to the closing one.
    pub start: usize,
    pub end: usize,
    /// Within [`Analysis::merged`]: what is written inside and live after it.
    pub exit_slots: Range<usize>,
    /// Likewise, what is written inside a loop and live at its head.
    pub carried_slots: Range<usize>,
    /// Branches to its end or, in a loop, its head.
    jumps: usize,
    /// Whether it has an `else` or a `default`.
    is_exhaustive: bool,
    /// Whether a case runs on into the next. All that such a switch writes lives in variables.
    pub falls_through: bool,
    is_in_loop: bool,
    /// Within the sweep's summaries: what a loop reads before writing it. `None` stands for all.
    exposed: Option<Range<usize>>,
}

/// The part of a hull shader that code belongs to. Other stages only have `Main`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Main,
    ControlPoint,
    /// A fork or a join phase.
    PatchConstant,
}

/// Code that becomes one function: the main program, a phase or a subroutine.
#[derive(Clone)]
pub struct Section {
    pub statements: Range<usize>,
    /// A subroutine has its first caller's. Only one that names no output can have other callers'.
    pub phase: Phase,
    pub is_subroutine: bool,
    pub instances: u32,
    /// A subroutine that nothing calls is not.
    pub is_used: bool,
    /// Whether it returns anywhere but at its end.
    pub returns_early: bool,
    ends_in_ret: bool,
    inlined: calls::Inlined,
}

impl Section {
    /// Its statements but for a last `ret`, which does what running off the end does.
    #[inline]
    pub fn body(&self) -> Range<usize> {
        self.statements.start..self.statements.end - usize::from(self.ends_in_ret)
    }
}

#[derive(Default)]
pub struct Analysis {
    pub info: StageInfo,
    pub global_flags: u32,
    pub ranges: Ranges,
    pub io: IoRegisters,
    pub arrays: Arrays,
    pub linkage: Linkage,
    pub usage: Usage,
    pub sections: Vec<Section>,
    pub facts: Vec<Facts>,
    pub constructs: Vec<Construct>,
    pub merged: Vec<MergedSlot>,
    /// Where each [`slot`] lives.
    pub storage: Vec<Storage>,
    /// Whether any is [`Storage::Spilled`].
    pub has_spills: bool,
    /// Whether a [`Facts::barrier`] may be set.
    pub has_added_barriers: bool,
    pub counts: Counts,
    /// Only if [`Usage::has`] any.
    pub discards: discards::Discards,
    barriers: barriers::Scratch,
    nesting: nesting::Scratch,
    liveness: liveness::Scratch,
}

/// Where a register's value is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Ssa,
    /// In a variable, because its phis would cost too much.
    Spilled,
    /// In a variable that functions share or an index selects. Every write to it counts as live.
    Shared,
}

/// What is being translated.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub program: &'a Program,
    pub options: &'a Options,
    pub stage: Stage,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a Program, options: &'a Options) -> Result<Self> {
        let Some(stage) = program.stage() else {
            let (major, minor) = program.shader_model();
            bail!(
                NoEntryPoint,
                "this is a library function (lib_{major}_{minor}), which has no entry point; \
                 link it into a shader first"
            );
        };
        Ok(Self { program, options, stage })
    }
}

impl Analysis {
    /// Replaces the analysis with that of `context`.
    pub fn run(&mut self, context: Context) -> Result<()> {
        self.run_for(context, |_| None)
    }

    /// The same, if only some outputs may be wanted. `wanted` tells which, from the declarations.
    #[inline(always)]
    pub fn run_for(
        &mut self,
        context: Context,
        wanted: impl FnOnce(&Self) -> Option<WantedOutputs>,
    ) -> Result<()> {
        self.read_structure(context)?;
        if let Some(wanted) = wanted(self) {
            self.mark_unread(context, &wanted);
        }
        self.read_live_code(context)
    }

    #[inline(never)]
    fn read_structure(&mut self, context: Context) -> Result<()> {
        self.info = StageInfo::default();
        self.global_flags = 0;
        self.ranges.reset();
        self.io.reset();
        self.arrays.reset();
        self.linkage.reset();
        self.usage = Usage::default();
        self.counts = Counts::default();
        self.has_spills = false;
        self.sections.clear();
        self.facts.clear();
        self.constructs.clear();
        self.merged.clear();

        self.scan(context)?;
        self.check_stage_declarations(context.stage)?;
        self.follow_calls(context)?;
        self.assign_storage(context)
    }

    #[inline(never)]
    fn read_live_code(&mut self, context: Context) -> Result<()> {
        self.sweep_sections(context)?;
        self.ranges.assign_lone_uses();
        if context.options.overrides.as_ref().is_some_and(|it| it.forces_sample_shading)
            && context.stage == Stage::Pixel
        {
            self.force_sample_shading(context);
        }
        if self.usage.has(Group::Discard) {
            self.follow_discards(context);
        }
        let uses = |workaround| context.options.uses(workaround);
        self.has_added_barriers = context.stage == Stage::Compute
            && (uses(Workaround::SharedMemoryBarriers) || uses(Workaround::UavBarriers));
        if self.has_added_barriers {
            self.place_barriers(context);
        }
        Ok(())
    }

    /// Whether a hull shader lacks a control point phase, and so passes its inputs on.
    pub fn passes_control_points_through(&self) -> bool {
        self.info.output_control_points.is_some_and(|count| count > 0)
            && !self.sections.iter().any(|section| section.phase == Phase::ControlPoint)
    }
}
