//! The backward sweep: which components of each destination are read, and where values merge.
//!
//! A loop's back edge is covered without iterating. A first sweep over the loops alone finds what
//! each reads before writing it; that, and what is live after the loop, is live at its head.

mod flow;
mod unread;

use std::ops::Range;

use flow::{Frame, TOTAL_PHI_BUDGET};
pub use unread::WantedOutputs;

use super::sets::{Set, Sets};
use super::{Analysis, ConstructKind, Context, Phase, Storage, WriteHint, slot};
use crate::components::first_components;
use crate::dxbc::{Arithmetic, DataType, Group, Instruction, Operand, OperandKind, Reads, Role};
use crate::error::Result;
use crate::fast_paths::are_on;
use crate::interface::Stage;
use crate::limits;

const LIVE: Set = Sets::FIRST;

#[derive(Default)]
pub struct Scratch {
    sets: Sets,
    frames: Vec<Frame>,
    open_loops: usize,
    /// Slots and components; see `Construct::exposed`.
    exposed: Vec<(u16, u8)>,
    /// By slot: the earliest write seen so far.
    writes: Vec<[WriteHint; 4]>,
    /// What is left of [`TOTAL_PHI_BUDGET`].
    phi_budget: usize,
    unread: unread::Scratch,
}

/// One sweep over a section. With `SUMMARY`, it only sums up loops, and takes every write as live.
struct Sweep<'a, const SUMMARY: bool> {
    analysis: &'a mut Analysis,
    context: Context<'a>,
    phase: Phase,
    /// Whether returning hands the outputs on.
    returns_outputs: bool,
    /// How many `v#` and `o#` need no check but that of their number.
    unchecked_io: u32,
}

impl Analysis {
    pub(super) fn sweep_sections(&mut self, context: Context) -> Result<()> {
        let scratch = &mut self.liveness;
        scratch.frames.clear();
        scratch.exposed.clear();
        scratch.open_loops = 0;
        scratch.phi_budget = TOTAL_PHI_BUDGET.0 * self.facts.len() + TOTAL_PHI_BUDGET.1;
        scratch.writes.resize(self.storage.len(), Default::default());
        let mut next_construct = 0;
        for index in 0..self.sections.len() {
            let section = self.sections[index].clone();
            let phase = section.phase;
            self.liveness.sets.reset(self.storage.len());
            while let Some(construct) = self.constructs.get(next_construct)
                && construct.start < section.statements.end
            {
                next_construct += 1;
                if construct.kind == ConstructKind::Loop && !construct.is_in_loop && section.is_used
                {
                    let statements = construct.start..construct.end + 1;
                    Sweep::<true>::new(self, context, phase).run(statements)?;
                    self.liveness.sets.clear(LIVE);
                }
            }
            if section.is_used {
                let mut sweep = Sweep::<false>::new(self, context, phase);
                sweep.leave_function(false);
                sweep.run(section.body())?;
            }
        }
        if self.has_spills {
            self.forget_spilled_merges();
        }
        Ok(())
    }
}

impl<'a, const SUMMARY: bool> Sweep<'a, SUMMARY> {
    fn new(analysis: &'a mut Analysis, context: Context<'a>, phase: Phase) -> Self {
        let returns_outputs = context.stage != Stage::Geometry;
        let has_no_vertex_index = matches!(context.stage, Stage::Vertex | Stage::Pixel);
        let unchecked_io = if has_no_vertex_index && are_on() { limits::IO_REGISTERS } else { 0 };
        Self { analysis, context, phase, returns_outputs, unchecked_io }
    }

    #[inline(never)]
    fn run(&mut self, statements: Range<usize>) -> Result<()> {
        let program = self.context.program;
        for (index, statement) in statements.clone().zip(&program.statements[statements]).rev() {
            let result = match statement.opcode.info().arithmetic {
                _ if self.analysis.facts[index].is_dead => continue,
                Some(shape) if are_on() => self.arithmetic_step(index, statement, shape),
                _ => self.step(index, statement),
            };
            result.map_err(|error| program.locate(error, index))?;
        }
        Ok(())
    }

    /// [`Self::step`] for most arithmetic, which is most code.
    #[inline(always)]
    fn arithmetic_step(
        &mut self,
        index: usize,
        statement: &Instruction,
        shape: Arithmetic,
    ) -> Result<()> {
        let [destination, sources @ ..] = self.context.program.operands(statement) else {
            return Ok(());
        };
        let unread = self.analysis.facts[index].unread;
        let live = self.write::<false>(statement, destination, shape.result, unread)?;
        if live == 0 {
            return self.drop_statement(index, statement);
        }
        if !SUMMARY {
            self.analysis.facts[index].live = live;
            self.analysis.count_in(statement);
            if shape.source == DataType::Bits {
                self.analysis.usage.note_move(statement, sources);
            }
        }
        if destination.relative != 0 {
            self.read_indices(statement, destination)?;
        }
        let positions = if shape.positions == 0 { live } else { shape.positions };
        for source in sources {
            self.read(statement, source, positions, shape.source)?;
        }
        Ok(())
    }

    /// Marks a statement that nothing reads. What it names must still exist.
    #[cold]
    fn drop_statement(&mut self, index: usize, statement: &Instruction) -> Result<()> {
        if SUMMARY {
            return Ok(());
        }
        self.analysis.facts[index].is_dead = true;
        let program = self.context.program;
        let mut bound =
            program.operands(statement).iter().filter(|it| it.kind.register_class().is_some());
        bound.try_for_each(|operand| {
            self.analysis.ranges.resolve(program, statement, operand).map(drop)
        })
    }

    #[inline]
    fn sets(&mut self) -> &mut Sets {
        &mut self.analysis.liveness.sets
    }

    #[inline(never)]
    fn step(&mut self, index: usize, statement: &Instruction) -> Result<()> {
        let info = statement.opcode.info();
        let operands = self.context.program.operands(statement);
        if operands.is_empty() && info.group == Group::Flow {
            self.flow(index, statement.opcode);
            return Ok(());
        }
        let (mut live, unread) = (0, self.analysis.facts[index].unread);
        // The later destination wins where two overlap, so it comes first here.
        if let ([_, Role::Destination(ty), ..], [_, operand, ..]) = (info.roles, operands) {
            live = self.write_any(statement, operand, *ty, unread >> 4)? << 4;
        }
        if let ([Role::Destination(ty), ..], [operand, ..]) = (info.roles, operands) {
            live |= self.write_any(statement, operand, *ty, unread)?;
        }
        let mut positions = (live | live >> 4) & 0xf;
        match info.group {
            Group::Flow => self.flow(index, statement.opcode),
            Group::Emit => self.sets().fill_below(LIVE, slot::PATCH_CONSTANTS),
            Group::Store => positions = operands[0].mask,
            Group::Atomic | Group::Counter | Group::Call => {}
            Group::Barrier | Group::Discard | Group::Inert => {}
            _ if live == 0 => return self.drop_statement(index, statement),
            _ => {}
        }
        let mut coordinates = (3, true);
        if !SUMMARY {
            self.analysis.facts[index].live = live;
            let dimension = self.analysis.note_instruction(self.context, index, statement)?;
            coordinates = dimension.map_or(coordinates, |it| (it.axes(), it.is_array()));
        }
        for (role, operand) in info.roles.iter().zip(operands) {
            if let Role::Source(ty, reads) = *role {
                // A move's condition is tested for any set bit, so it has no say in a buffer's type.
                let ty = if info.group == Group::Move { DataType::Bits } else { ty };
                self.read(statement, operand, positions_read(reads, positions, coordinates), ty)?;
            } else if operand.relative != 0 {
                let is_dead = matches!(role, Role::Destination(_)) && live == 0;
                if !is_dead {
                    self.read_indices(statement, operand)?;
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn write_any(
        &mut self,
        statement: &Instruction,
        operand: &Operand,
        ty: DataType,
        unread: u8,
    ) -> Result<u8> {
        match ty {
            DataType::Double => self.write::<true>(statement, operand, ty, unread),
            _ => self.write::<false>(statement, operand, ty, unread),
        }
    }

    /// Returns the components of a destination that are live.
    #[inline(always)]
    fn write<const DOUBLES: bool>(
        &mut self,
        statement: &Instruction,
        operand: &Operand,
        ty: DataType,
        unread: u8,
    ) -> Result<u8> {
        let whole_elements = |mask| if DOUBLES { whole_doubles(mask) } else { mask };
        let mask = whole_elements(operand.mask) & !unread;
        let slot = if operand.kind == OperandKind::Temp && operand.relative == 0 {
            slot::TEMPS + operand.number() as usize
        } else if let Some(register) = self.direct_io(operand, OperandKind::Output) {
            self.analysis.io.outputs[0].add_use(register, operand.mask);
            register
        } else {
            match self.analysis.note_destination(self.context, statement, operand, self.phase)? {
                Some(slot) => slot,
                None => return Ok(if operand.kind == OperandKind::Null { 0 } else { mask }),
            }
        };
        if self.analysis.storage[slot] == Storage::Shared {
            return Ok(mask);
        }
        let scratch = &mut self.analysis.liveness;
        let live = whole_elements(scratch.sets.take(slot, mask));
        let Some(frame) = scratch.frames.last() else { return Ok(live) };
        scratch.sets.note_taken(slot);
        if SUMMARY {
            return Ok(mask);
        }
        scratch.sets.add(frame.written, slot, live);
        if scratch.open_loops > 0 {
            let is_float = (ty != DataType::Bits).then_some(ty == DataType::Float);
            for (lane, hint) in scratch.writes[slot].iter_mut().enumerate() {
                *hint =
                    if live >> lane & 1 != 0 { WriteHint { mask: live, is_float } } else { *hint };
            }
        }
        Ok(live)
    }

    #[inline(always)]
    fn read(
        &mut self,
        statement: &Instruction,
        operand: &Operand,
        positions: u8,
        ty: DataType,
    ) -> Result<()> {
        let components = operand.components(positions);
        if operand.kind == OperandKind::Temp && operand.relative == 0 {
            self.sets().add(LIVE, slot::TEMPS + operand.number() as usize, components);
        } else if let Some(register) = self.direct_io(operand, OperandKind::Input) {
            if !SUMMARY {
                self.analysis.io.inputs.add_use(register, components);
            }
        } else if operand.kind == OperandKind::ConstantBuffer && operand.relative == 0 {
            if !SUMMARY {
                if are_on() && self.analysis.note_direct_constants(operand, ty) {
                    return Ok(());
                }
                return self.read_other(statement, operand, components, ty);
            }
        } else if operand.kind != OperandKind::Immediate32 {
            return self.read_other(statement, operand, components, ty);
        }
        Ok(())
    }

    /// The number of a `v#` or `o#` that needs no further check.
    #[inline(always)]
    fn direct_io(&self, operand: &Operand, kind: OperandKind) -> Option<usize> {
        let is_direct = operand.has_one_number(kind) && operand.number() < self.unchecked_io;
        is_direct.then_some((operand.number() % limits::IO_REGISTERS) as usize)
    }

    #[inline(never)]
    fn read_other(
        &mut self,
        statement: &Instruction,
        operand: &Operand,
        components: u8,
        ty: DataType,
    ) -> Result<()> {
        if !SUMMARY {
            self.analysis.note_source(
                self.context,
                statement,
                operand,
                self.phase,
                components,
                ty,
            )?;
        }
        if operand.relative != 0 {
            return self.read_indices(statement, operand);
        }
        // Direct3D can't read an output, but drivers can.
        if !matches!(operand.kind, OperandKind::ConstantBuffer | OperandKind::Input)
            && let Some(slot) = slot::of(operand, self.phase).filter(|&slot| slot < slot::TEMPS)
        {
            self.sets().add(LIVE, slot, components);
        }
        Ok(())
    }

    #[inline(never)]
    fn read_indices(&mut self, statement: &Instruction, operand: &Operand) -> Result<()> {
        let indices = self.context.program.relative_indices(operand);
        indices.iter().try_for_each(|index| self.read(statement, index, 1, DataType::Uint))
    }
}

/// A mask with both halves of each double that it touches.
#[inline(always)]
fn whole_doubles(mask: u8) -> u8 {
    ((mask | mask >> 1) & 0b0101) * 3
}

/// The swizzle positions that a source gives, for a resource's axes and whether it has layers.
#[inline]
fn positions_read(reads: Reads, written: u8, (axes, has_layers): (u8, bool)) -> u8 {
    match reads {
        Reads::PerComponent => written,
        Reads::First(count) => first_components(count),
        Reads::Axes => first_components(axes),
        Reads::Coordinates => first_components(axes + u8::from(has_layers)),
        Reads::CoordinatesAndMip => first_components(axes + u8::from(has_layers)) | 0b1000,
    }
}
