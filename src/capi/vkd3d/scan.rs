//! What a scan reports: every declared descriptor in its order, used or not, unlike reflection.

use std::collections::BTreeMap;

use super::abi::*;
use super::options::Settings;
use super::{Outcome, memory, signature};
use crate::container::signature::SignatureKind;
use crate::dxbc::{
    Content, Declaration, Group, Instruction, Operand, Program, Range, ReturnType, SamplerMode,
};
use crate::interface::{Dimension, Register, RegisterClass, Stage};
use crate::root_signature::range_type;
use crate::{Error, Shader};

const COUNTER: u32 = 0x1;
const READ: u32 = 0x2;
const COMPARISON: u32 = 0x4;
const ATOMIC: u32 = 0x8;
const RAW: u32 = 0x10;

const BUFFER: u32 = 1;
const UINT: u32 = ReturnType::Uint as u32;

pub struct Declared {
    pub range: Range,
    content: Content,
    flags: u32,
}

impl Declared {
    pub fn has_counter(&self) -> bool {
        self.flags & COUNTER != 0
    }

    pub fn is_typed_buffer_uav(&self) -> bool {
        self.range.first.class == RegisterClass::Uav
            && matches!(self.content, Content::View(view) if view.dimension == Dimension::Buffer)
    }

    pub fn is_image(&self) -> bool {
        use Dimension::*;
        matches!(self.content, Content::View(view) if !matches!(view.dimension, Buffer | RawBuffer | StructuredBuffer))
    }

    fn export(&self, minor_version: u32) -> Descriptor {
        let (dimension, data_type, flags) = match self.content {
            Content::Constants { .. } => (BUFFER, UINT, 0),
            Content::Sampler(mode) => {
                // "No type" came with version 1.16.
                let data_type = if minor_version < 16 { UINT } else { 0 };
                (0, data_type, if mode == SamplerMode::Comparison { COMPARISON } else { 0 })
            }
            Content::View(view) => match view.dimension {
                Dimension::RawBuffer => (BUFFER, UINT, RAW),
                Dimension::StructuredBuffer => (BUFFER, UINT, 0),
                // Types past float came with version 1.3. Their texels are unsigned.
                other if view.return_type > ReturnType::Float && minor_version < 3 => {
                    (other as u32, UINT, 0)
                }
                other => (other as u32, view.return_type as u32, 0),
            },
        };
        let known = if minor_version < 3 { COUNTER | READ | COMPARISON } else { u32::MAX };
        let Register { class, space, index } = self.range.first;
        let (flags, count) = ((flags | self.flags) & known, self.range.count.unwrap_or(u32::MAX));
        Descriptor { class: range_type(class), space, index, dimension, data_type, flags, count }
    }
}

/// A shader's descriptors, and what it does with its UAVs.
#[derive(Default)]
pub struct Usage {
    pub declared: Vec<Declared>,
    /// The id of each UAV, and its place in `declared`.
    uavs: Vec<(u32, usize)>,
}

impl Usage {
    /// Replaces the usage with that of `shader`.
    pub fn read(&mut self, shader: &Shader) -> Result<(), Error> {
        let program = &shader.program;
        self.declared.clear();
        self.uavs.clear();
        let statements = program.statements.iter().enumerate();
        for (index, statement) in statements.filter(|(_, it)| it.opcode.declares_range()) {
            let (range, content) =
                program.range(statement).map_err(|error| program.locate(error, index))?;
            if range.first.class == RegisterClass::Uav {
                self.uavs.push((range.id, self.declared.len()));
            }
            self.declared.push(Declared { range, content, flags: 0 });
        }
        if !self.uavs.is_empty() {
            self.note_uav_accesses(program);
        }
        Ok(())
    }

    fn note_uav_accesses(&mut self, program: &Program) {
        self.uavs.sort_unstable();
        for statement in &program.statements {
            let flags = match statement.opcode.group() {
                Group::Load | Group::LoadWords => READ,
                Group::Atomic => READ | ATOMIC,
                Group::Counter => READ | COUNTER,
                _ => continue,
            };
            let Some(uav) = operand_of(program, statement, RegisterClass::Uav) else { continue };
            // Of two declarations with one id, the later counts.
            let end = self.uavs.partition_point(|&(id, _)| id <= uav.values[0]);
            if let Some(&(_, position)) = self.uavs[..end].last().filter(|it| it.0 == uav.values[0])
            {
                self.declared[position].flags |= flags;
            }
        }
    }

    /// The textures and samplers that are used together, but for those that are indexed at run time.
    fn pairs(&self, program: &Program) -> Vec<Pair> {
        let ranges: BTreeMap<_, _> = self
            .declared
            .iter()
            .map(|d| ((d.range.first.class, d.range.id), d.range.first.space))
            .collect();
        let register = |class, operand: &Operand| {
            let space = *ranges.get(&(class, operand.values[0]))?;
            (operand.relative == 0)
                .then(|| [space, operand.values[usize::from(program.has_ranges())]])
        };
        let mut seen = std::collections::BTreeSet::new();
        let pairs = program.instructions().filter_map(|instruction| {
            let [texture, sampler] =
                [RegisterClass::Resource, RegisterClass::Sampler].map(|class| {
                    operand_of(program, instruction, class).map(|found| register(class, found))
                });
            Some([texture??, sampler.unwrap_or(Some([0, NO_SAMPLER]))?])
        });
        pairs
            .filter(|&pair| seen.insert(pair))
            .map(|[[texture_space, texture], [sampler_space, sampler]]| Pair {
                texture_space,
                texture,
                sampler_space,
                sampler,
            })
            .collect()
    }
}

fn operand_of<'a>(
    program: &'a Program,
    instruction: &Instruction,
    class: RegisterClass,
) -> Option<&'a Operand> {
    program
        .operands(instruction)
        .iter()
        .find(|operand| operand.kind.register_class() == Some(class))
}

/// Makes the lists in the chain of `info` safe to free, whatever they held.
pub unsafe fn empty_lists(info: &CompileInfo) {
    info.find_mut::<ScanDescriptors>().as_mut().into_iter().for_each(|it| it.list = List::EMPTY);
    info.find_mut::<ScanPairs>().as_mut().into_iter().for_each(|it| it.list = List::EMPTY);
    let signatures = info.find_mut::<ScanSignatures>().as_mut();
    signatures.into_iter().for_each(|it| it.lists = [List::EMPTY; 3]);
}

/// Fills the output structures in the chain of `info`.
pub unsafe fn fill(
    info: &CompileInfo,
    shader: &Shader,
    usage: &Usage,
    settings: &Settings,
) -> Outcome {
    let program = &shader.program;
    // First, so that a fault in a declaration leaves no list behind.
    if let Some(out) = info.find_mut::<ScanTessellator>().as_mut() {
        (out.primitive, out.partitioning) = (0, 0);
        for statement in program.declarations() {
            match program.declaration(statement)? {
                Declaration::TessPrimitive(primitive) => out.primitive = primitive as u32,
                Declaration::TessPartitioning(partitioning) => {
                    out.partitioning = partitioning as u32
                }
                _ => {}
            }
        }
    }
    if let Some(out) = info.find_mut::<ScanThreadGroup>().as_mut() {
        out.size = [0; 3];
        for statement in program.declarations() {
            if let Declaration::ThreadGroup(size) = program.declaration(statement)? {
                out.size = size;
            }
        }
    }
    if let Some(out) = info.find_mut::<ScanDenormals>().as_mut() {
        [out.half, out.float, out.double] = settings.denormal_modes(shader);
    }
    if let Some(out) = info.find_mut::<ScanDescriptors>().as_mut() {
        let descriptors = usage.declared.iter().map(|each| each.export(settings.minor_version));
        out.list = memory::list(&descriptors.collect::<Vec<_>>())?;
    }
    if let Some(out) = info.find_mut::<ScanPairs>().as_mut() {
        out.list = memory::list(&usage.pairs(program))?;
    }
    if let Some(out) = info.find_mut::<ScanSignatures>().as_mut() {
        out.lists = [
            signature::export(shader.signature(SignatureKind::Input), false)?,
            signature::export(shader.signature(SignatureKind::Output), true)?,
            signature::export(
                shader.patch_constant_signature(),
                program.stage() == Some(Stage::Hull),
            )?,
        ];
    }
    Ok(())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_free_scan_descriptor_info(info: Option<&mut ScanDescriptors>) {
    info.into_iter().for_each(|info| memory::release(&mut info.list));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn dxspv_vkd3d_free_scan_combined_resource_sampler_info(
    info: Option<&mut ScanPairs>,
) {
    info.into_iter().for_each(|info| memory::release(&mut info.list));
}
