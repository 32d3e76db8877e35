//! Checks each operand of live code, and notes the inputs, outputs and constants that it names.

use super::declarations::io_register;
use super::{Analysis, Context, Phase, slot};
use crate::components::set_bits;
use crate::dxbc::{DataType, Instruction, Operand, OperandKind};
use crate::error::{Result, bail};
use crate::interface::Stage;

/// Refuses a kind of register that a stage lacks.
#[inline(always)]
pub(super) fn check_stage(kind: OperandKind, stage: Stage) -> Result<()> {
    use {OperandKind::*, Stage::*};
    /// For each kind, bit n is set if the stage with number n has it.
    static STAGES: [u8; OperandKind::ALL.len()] = {
        const fn only(stage: Stage) -> u8 {
            1 << stage as u8
        }
        let mut stages = [0; OperandKind::ALL.len()];
        let mut at = 0;
        while at < stages.len() {
            stages[OperandKind::ALL[at] as usize] = match OperandKind::ALL[at] {
                Input | Output => !only(Compute),
                PrimitiveId => !(only(Vertex) | only(Compute)),
                Depth | DepthGreaterEqual | DepthLessEqual | OutputCoverage | StencilRef
                | InputCoverage | InnerCoverage => only(Pixel),
                OutputControlPointId | ForkInstanceId | JoinInstanceId | OutputControlPoint => {
                    only(Hull)
                }
                InputControlPoint | PatchConstant => only(Hull) | only(Domain),
                DomainPoint => only(Domain),
                GsInstanceId => only(Geometry),
                ThreadId | ThreadGroupId | ThreadIdInGroup | ThreadIndexInGroup => only(Compute),
                _ => !0,
            };
            at += 1;
        }
        stages
    };
    let is_allowed = STAGES[kind as usize] >> stage as u8 & 1 != 0;
    if !is_allowed {
        bail!(Malformed, "a {stage} shader has no {} register", kind.name());
    }
    Ok(())
}

impl Analysis {
    /// Notes a destination other than a directly named temp. Returns its slot, if it has exactly one.
    #[inline(never)]
    pub(super) fn note_destination(
        &mut self,
        context: Context,
        statement: &Instruction,
        operand: &Operand,
        phase: Phase,
    ) -> Result<Option<usize>> {
        use OperandKind::*;
        match operand.kind {
            Null => return Ok(None),
            Output | IndexableTemp | Depth | DepthGreaterEqual | DepthLessEqual
            | OutputCoverage | StencilRef | Temp => {}
            other => bail!(Malformed, "{} can't be written", other.name()),
        }
        self.note_source(context, statement, operand, phase, operand.mask, DataType::Bits)?;
        Ok(slot::of(operand, phase).filter(|_| operand.relative == 0))
    }

    /// Notes a source other than a directly named temp or a literal.
    #[inline(always)]
    pub(super) fn note_source(
        &mut self,
        context: Context,
        statement: &Instruction,
        operand: &Operand,
        phase: Phase,
        components: u8,
        ty: DataType,
    ) -> Result<()> {
        use OperandKind::*;
        match operand.kind {
            ConstantBuffer => self.note_constants(context, statement, operand, ty),
            Input | Output | InputControlPoint | OutputControlPoint | PatchConstant => {
                self.note_io(context.stage, operand, phase, components)
            }
            _ => self.note_rare_source(context, operand, components),
        }
    }

    #[inline(never)]
    fn note_rare_source(
        &mut self,
        context: Context,
        operand: &Operand,
        components: u8,
    ) -> Result<()> {
        use OperandKind::*;
        let (name, number) = (operand.kind.name(), operand.number());
        match operand.kind {
            Immediate32 | Immediate64 => {}
            ImmediateConstantBuffer if operand.is_relative(0) => {
                self.arrays.indexed_constant_mask |= components;
            }
            ImmediateConstantBuffer => {}
            This => self.usage.reads_instances = true,
            Temp | IndexableTemp if operand.is_relative(0) => {
                bail!(Malformed, "the number of {name}# can't be relative");
            }
            IndexableTemp => {
                if self.arrays.indexable_temps.get(number as usize).is_none_or(|&size| size == 0) {
                    bail!(Malformed, "x{number} is not declared");
                }
            }
            Sampler | Resource | Uav | SharedMemory | Label | Null | Rasterizer | Stream
            | FunctionBody | FunctionTable | Interface | FunctionInput | FunctionOutput => {
                bail!(Malformed, "{name} has no value to read");
            }
            _ if operand.relative != 0 => bail!(Malformed, "{name} can't have a relative index"),
            kind => {
                check_stage(kind, context.stage)?;
                self.io.add_special(kind);
            }
        }
        Ok(())
    }

    /// Notes a `cb#` without relative indices, if its buffer is declared and is no array.
    #[inline(always)]
    pub(super) fn note_direct_constants(&mut self, operand: &Operand, ty: DataType) -> bool {
        let Some(info) = self.ranges.constant_buffer(operand.number()) else { return false };
        let vector = match *operand.indices() {
            [_, vector] if !info.has_ranges => vector,
            [_, register, vector] if info.has_ranges && register == info.range.first.index => {
                vector
            }
            _ => return false,
        };
        info.note_read(vector, ty);
        true
    }

    #[inline(always)]
    fn note_constants(
        &mut self,
        context: Context,
        statement: &Instruction,
        operand: &Operand,
        ty: DataType,
    ) -> Result<()> {
        let index = self.ranges.resolve(context.program, statement, operand)?;
        let uses = self.register_uses(index, operand)?;
        let info = &mut self.ranges.all[index];
        info.uses.unite(uses);
        let at = info.register_index() + 1;
        info.note_read(if operand.is_relative(at) { u32::MAX } else { operand.index(at) }, ty);
        Ok(())
    }

    fn note_io(
        &mut self,
        stage: Stage,
        operand: &Operand,
        phase: Phase,
        components: u8,
    ) -> Result<()> {
        use OperandKind::*;
        check_stage(operand.kind, stage)?;
        let has_vertices = match operand.kind {
            Input => !matches!(stage, Stage::Vertex | Stage::Pixel),
            other => matches!(other, InputControlPoint | OutputControlPoint),
        };
        let register_index = usize::from(has_vertices);
        if operand.indices().len() != register_index + 1 {
            let (name, count) = (operand.kind.name(), register_index + 1);
            bail!(Malformed, "in a {stage} shader, {name} takes {count} indices");
        }
        let registers = match operand.is_relative(register_index) {
            true => self.io.index_candidates(operand.kind, phase),
            false => 1 << io_register(operand)?,
        };
        // With streams, only the declarations tell which of them a register belongs to.
        if operand.kind == Output && self.io.streams > 1 {
            return Ok(());
        }
        if let Some(file) = self.io.file_mut(operand.kind, phase, 0) {
            for register in set_bits(registers) {
                // A relative index reaches what is declared, and declares nothing new.
                let reach =
                    if operand.is_relative(register_index) { file.declared[register] } else { 0xf };
                file.add_use(register, components & reach);
            }
        }
        Ok(())
    }
}
