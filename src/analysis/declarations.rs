//! Gathers the declarations, and checks them against the limits.

use std::ops::Range;

use super::{Analysis, Context, Phase, slot};
use crate::components::set_bits;
use crate::dxbc::{
    Declaration, Instruction, Interpolation, IoDeclaration, Operand, OperandKind, SystemValue,
};
use crate::error::{Result, bail, error};
use crate::interface::{Primitive, Stage};
use crate::limits::{self, at_most};

const REGISTERS: usize = limits::IO_REGISTERS as usize;

/// What is declared and used of one file of input or output registers.
#[derive(Clone, Default)]
pub struct IoFile {
    pub declared: [u8; REGISTERS],
    /// The components that live code reads or writes.
    pub used: [u8; REGISTERS],
    pub system_values: [[Option<SystemValue>; 4]; REGISTERS],
    pub interpolation: [Option<Interpolation>; REGISTERS],
    /// The registers that are declared or used.
    pub present: u32,
    /// The registers in index ranges.
    indexed: u32,
}

impl IoFile {
    /// The registers that a relative index can select.
    pub fn index_candidates(&self) -> u32 {
        if self.indexed != 0 {
            return self.indexed;
        }
        set_bits(self.present).filter(|&at| self.declared[at] != 0).fold(0, |all, at| all | 1 << at)
    }

    #[inline]
    pub(super) fn add_use(&mut self, register: usize, mask: u8) {
        self.used[register] |= mask;
        self.present |= 1 << register;
    }
}

#[derive(Default)]
pub struct IoRegisters {
    pub inputs: IoFile,
    /// What a hull shader writes, or a domain shader reads.
    pub patch_constants: IoFile,
    /// By stream. Undeclared writes count for the first.
    pub outputs: [IoFile; limits::STREAMS as usize],
    /// Bit n stands for the [`OperandKind`] with number n: those declared, or used by live code.
    special: u64,
    /// The streams that are declared or emitted to.
    pub streams: u8,
    /// Whether an input is declared that differs between samples.
    pub runs_per_sample: bool,
    stream_being_declared: usize,
}

impl IoRegisters {
    pub(super) fn reset(&mut self) {
        let files =
            [&mut self.inputs, &mut self.patch_constants].into_iter().chain(&mut self.outputs);
        files
            .filter(|file| file.present | file.indexed != 0)
            .for_each(|file| *file = IoFile::default());
        (self.special, self.streams, self.stream_being_declared) = (0, 0, 0);
        self.runs_per_sample = false;
    }

    /// Whether the shader has a register of its own such as `oDepth` or `vPrim`.
    pub fn has(&self, kind: OperandKind) -> bool {
        self.special >> kind as u8 & 1 != 0
    }

    pub(super) fn add_special(&mut self, kind: OperandKind) {
        self.special |= 1 << kind as u8;
    }

    /// The file that a `v#`, `o#`, `vicp`, `vocp` or `vpc#` is in.
    pub fn file(&self, kind: OperandKind, phase: Phase) -> &IoFile {
        match (kind, phase) {
            (OperandKind::Input | OperandKind::InputControlPoint, _) => &self.inputs,
            (OperandKind::PatchConstant, _) | (OperandKind::Output, Phase::PatchConstant) => {
                &self.patch_constants
            }
            _ => &self.outputs[0],
        }
    }

    #[inline]
    pub(super) fn file_mut(
        &mut self,
        kind: OperandKind,
        phase: Phase,
        stream: usize,
    ) -> Option<&mut IoFile> {
        use OperandKind::*;
        match (kind, phase) {
            (Input | InputControlPoint, _) => Some(&mut self.inputs),
            (PatchConstant, _) | (Output, Phase::PatchConstant) => Some(&mut self.patch_constants),
            (Output | OutputControlPoint, _) => Some(&mut self.outputs[stream]),
            _ => None,
        }
    }

    /// The registers that a relative index on `kind` can select.
    pub fn index_candidates(&self, kind: OperandKind, phase: Phase) -> u32 {
        let other_streams = if kind == OperandKind::Output { &self.outputs[1..] } else { &[] };
        let files = other_streams.iter().chain([self.file(kind, phase)]);
        files.fold(0, |all, file| all | file.index_candidates())
    }
}

/// A `g#`.
#[derive(Clone, Copy, Default)]
pub struct SharedMemory {
    /// 0 if it is not declared.
    pub words: u32,
    /// In bytes. Raw memory has none.
    pub stride: Option<u32>,
    pub is_used: bool,
    /// See [`super::RangeInfo::needs_words`].
    pub needs_words: bool,
}

/// The memory that a shader declares for itself.
#[derive(Default)]
pub struct Arrays {
    /// The vectors of each `x#`, or 0. Phases that declare the same one share the largest.
    pub indexable_temps: Vec<u32>,
    pub shared: Vec<SharedMemory>,
    /// The words of the immediate constant buffer, within the program's tokens.
    pub immediate_constants: Range<usize>,
    /// The components that are read from it at a relative index.
    pub indexed_constant_mask: u8,
}

impl Arrays {
    pub(super) fn reset(&mut self) {
        self.indexable_temps.clear();
        self.shared.clear();
        self.immediate_constants = 0..0;
        self.indexed_constant_mask = 0;
    }

    pub fn immediate_vectors(&self) -> u32 {
        self.immediate_constants.len() as u32 / 4
    }
}

/// The entry for `id`, of at most `highest`, in a table that grows to hold it.
pub(super) fn entry<'a, T: Default>(
    table: &'a mut Vec<T>,
    id: u32,
    highest: u32,
    what: &str,
) -> Result<&'a mut T> {
    let index = at_most(id, highest, what)? as usize;
    if table.len() == index {
        table.push(T::default());
    } else if table.len() < index {
        table.resize_with(index + 1, T::default);
    }
    Ok(&mut table[index])
}

/// The register number of an input or output, which is its last index.
#[inline]
pub(super) fn io_register(operand: &Operand) -> Result<usize> {
    let register = operand.indices().last().copied().unwrap_or(0);
    Ok(at_most(register, limits::IO_REGISTERS - 1, "the register number")? as usize)
}

pub(super) fn check_stride(stride: u32) -> Result<u32> {
    if stride == 0 || !stride.is_multiple_of(4) {
        bail!(Malformed, "a structure's stride is a multiple of 4, not {stride}");
    }
    at_most(stride, limits::STRUCTURE_STRIDE, "the stride")
}

impl Analysis {
    #[inline(never)]
    pub(super) fn declare(&mut self, context: Context, statement: &Instruction) -> Result<()> {
        use Declaration as D;
        let declaration = context.program.declaration(statement)?;
        // An interpolation mode does no harm outside pixel shaders.
        if !statement.opcode.is_allowed_in(context.stage) && !matches!(declaration, D::Input(_)) {
            bail!(Malformed, "a {} shader can't have this declaration", context.stage);
        }
        let info = &mut self.info;
        match declaration {
            D::GlobalFlags(flags) => self.global_flags |= flags,
            D::IndexRange { first, count } => {
                let register = io_register(first)? as u32;
                let end = register.saturating_add(count).min(limits::IO_REGISTERS);
                if let Some(file) = self.file_being_declared(first.kind) {
                    file.indexed |= ((1u64 << end) - (1 << register)) as u32;
                }
            }
            D::IndexableTemp { id, vectors } => {
                at_most(vectors, limits::INDEXABLE_TEMP_VECTORS, "the array's size")?;
                let sizes = &mut self.arrays.indexable_temps;
                let size = entry(sizes, id, limits::INDEXABLE_TEMPS - 1, "the array's number")?;
                *size = vectors.max(*size).max(1);
            }
            D::SharedMemory { id, stride, bytes } => {
                let total = info.shared_memory_bytes.saturating_add(bytes);
                info.shared_memory_bytes =
                    at_most(total, limits::SHARED_MEMORY_BYTES, "the size of all g# in bytes")?;
                let stride = stride.map(check_stride).transpose()?;
                let memories = &mut self.arrays.shared;
                *entry(memories, id, limits::SHARED_MEMORIES - 1, "the register number")? =
                    SharedMemory { words: bytes.div_ceil(4).max(1), stride, ..Default::default() };
            }
            D::ImmediateConstants(words) => {
                let vectors = words.len() as u32 / 4;
                at_most(vectors, limits::CONSTANT_BUFFER_VECTORS, "the number of vectors")?;
                let start = statement.position as usize + usize::from(statement.head_words);
                self.arrays.immediate_constants = start..start + 4 * vectors as usize;
            }
            D::Message => self.usage.has_debug_instructions = true,
            D::ThreadGroup(size) => {
                let threads = size.into_iter().fold(1, u32::saturating_mul);
                if at_most(threads, limits::GROUP_THREADS, "the number of threads")? == 0 {
                    bail!(Malformed, "the thread group is empty");
                }
                info.thread_group_size = Some(size);
            }
            D::Stream(stream) => {
                let stream = at_most(stream, limits::STREAMS - 1, "the stream")?;
                self.io.stream_being_declared = stream as usize;
                self.io.streams |= 1 << stream;
            }
            D::InputPrimitive(primitive) => info.input_primitive = Some(primitive),
            D::InputPatch(points) => {
                let fits = Primitive::ALL.iter().copied().find(|known| known.vertices() == points);
                info.input_primitive = Some(fits.ok_or_else(|| {
                    error!(Unsupported, "Vulkan can't give a geometry shader {points} vertices")
                })?);
                info.input_control_points = Some(points);
            }
            D::OutputTopology(topology) => info.output_topology = Some(topology),
            D::MaxOutputVertices(count) => {
                at_most(count, limits::GS_OUTPUT_VERTICES, "the number of vertices")?;
                info.max_output_vertices = Some(count);
            }
            D::GsInstances(count) => {
                info.gs_instances = Some(at_most(count, limits::GS_INSTANCES, "the count")?);
            }
            D::InputControlPoints(count) => {
                info.input_control_points =
                    Some(at_most(count, limits::CONTROL_POINTS, "the count")?);
            }
            D::OutputControlPoints(count) => {
                info.output_control_points =
                    Some(at_most(count, limits::CONTROL_POINTS, "the count")?);
            }
            D::TessDomain(domain) => info.tess_domain = Some(domain),
            D::TessPartitioning(partitioning) => info.tess_partitioning = Some(partitioning),
            D::TessPrimitive(primitive) => info.tess_primitive = Some(primitive),
            D::PhaseInstances(count) => {
                self.current_section().instances =
                    at_most(count, limits::PHASE_INSTANCES, "the count")?;
            }
            D::FunctionTable { id, bodies } => self.linkage.declare_table(id, bodies)?,
            D::Interface { id, slots, tables } => {
                let end =
                    at_most(id.saturating_add(slots), limits::INTERFACE_SLOTS, "the slot count")?;
                info.interface_slots = info.interface_slots.max(end);
                self.linkage.declare_interface(id..end, tables);
            }
            D::Range(range, content) => self.ranges.declare(range, content, context)?,
            D::Input(io) | D::Output(io) => self.declare_io(context, io)?,
            D::Ignored => {}
        }
        Ok(())
    }

    #[inline(always)]
    fn file_being_declared(&mut self, kind: OperandKind) -> Option<&mut IoFile> {
        let phase = self.current_section().phase;
        self.io.file_mut(kind, phase, self.io.stream_being_declared)
    }

    /// Any stage may use any of the opcodes, as long as it has the register.
    #[inline(always)]
    fn declare_io(&mut self, context: Context, io: IoDeclaration) -> Result<()> {
        let operand = io.operand;
        super::operands::check_stage(operand.kind, context.stage)?;
        let Some(file) = self.file_being_declared(operand.kind) else {
            if slot::of(operand, Phase::Main).is_some() {
                self.io.add_special(operand.kind);
            }
            return Ok(());
        };
        let register = io_register(operand)?;
        file.declared[register] |= operand.mask;
        file.present |= 1 << register;
        if io.system_value.is_some() {
            for lane in set_bits(operand.mask) {
                file.system_values[register][lane] = io.system_value;
            }
        }
        // A system value may share its register with data that is interpolated otherwise.
        if io.system_value.is_none() || file.interpolation[register].is_none() {
            file.interpolation[register] = io.interpolation;
        }
        self.io.runs_per_sample |= operand.kind == OperandKind::Input
            && (io.system_value == Some(SystemValue::SampleIndex)
                || io.interpolation.is_some_and(Interpolation::is_per_sample));
        Ok(())
    }

    pub(super) fn check_stage_declarations(&self, stage: Stage) -> Result<()> {
        let info = &self.info;
        let missing = match stage {
            Stage::Compute if info.thread_group_size.is_none() => "dcl_thread_group",
            Stage::Geometry if info.input_primitive.is_none() => "dcl_inputprimitive",
            Stage::Geometry if info.max_output_vertices.is_none() => "dcl_maxout",
            Stage::Hull | Stage::Domain if info.tess_domain.is_none() => "dcl_tessellator_domain",
            Stage::Hull if info.output_control_points.is_none() => "dcl_output_control_point_count",
            _ => return Ok(()),
        };
        bail!(Malformed, "the {stage} shader lacks {missing}")
    }
}
