//! Reads from a module what a pipeline must give it. Another translator's has no reflection.

use std::collections::{BTreeMap, HashMap};

use rspirv::dr::{Instruction, Operand};
use spirv::{Decoration, Dim, ExecutionModel, Op, StorageClass};

use crate::exec::Failure;
use crate::exec::vulkan::Result;
use crate::interface::{ComponentType, DescriptorType, Stage};
use crate::limits;
use crate::spirv_text::ParsedModule;

/// The descriptors of an array without a size.
const UNBOUNDED: u32 = 1024;

pub struct Interface {
    pub stage: Stage,
    pub entry_point: String,
    /// Type and count, by set and binding.
    pub bindings: BTreeMap<(u32, u32), (DescriptorType, u32)>,
    pub has_push_constants: bool,
    /// By location: a vertex shader's inputs, or a pixel shader's outputs.
    pub locations: BTreeMap<u32, ComponentType>,
}

#[derive(Default)]
struct Ids<'a> {
    definitions: HashMap<u32, &'a Instruction>,
    decorations: HashMap<(u32, Decoration), &'a [Operand]>,
}

impl<'a> Ids<'a> {
    /// The definition of the id that an instruction has as operand `index`.
    fn follow(&self, instruction: &Instruction, index: usize) -> Option<&'a Instruction> {
        let id = instruction.operands.get(index)?.id_ref_any()?;
        self.definitions.get(&id).copied().filter(|it| it.result_id != instruction.result_id)
    }

    fn decoration(&self, of: &Instruction, decoration: Decoration) -> Option<&'a [Operand]> {
        self.decorations.get(&(of.result_id?, decoration)).copied()
    }

    /// The type of a variable or of its elements, and their count.
    fn elements(&self, variable: &Instruction) -> Option<(&'a Instruction, u32)> {
        let mut ty = self.follow(self.definitions.get(&variable.result_type?)?, 1)?;
        let mut count = 1u32;
        // No chain of types is longer, unless it is a circle.
        for _ in 0..self.definitions.len() {
            count = count.saturating_mul(match ty.class.opcode {
                Op::TypeArray => number(&self.follow(ty, 1)?.operands)?,
                Op::TypeRuntimeArray => UNBOUNDED,
                Op::TypeVector => 1,
                _ => return Some((ty, count)),
            });
            ty = self.follow(ty, 0)?;
        }
        None
    }

    fn descriptor_type(&self, ty: &Instruction, class: StorageClass) -> Option<DescriptorType> {
        use DescriptorType::*;
        let is_buffer_block = self.decoration(ty, Decoration::BufferBlock).is_some();
        Some(match (ty.class.opcode, &ty.operands[..]) {
            _ if class == StorageClass::StorageBuffer || is_buffer_block => StorageBuffer,
            (Op::TypeStruct, _) => UniformBuffer,
            (Op::TypeSampler, _) => Sampler,
            (Op::TypeSampledImage, _) => CombinedImageSampler,
            (
                Op::TypeImage,
                [_, Operand::Dim(dim), _, _, _, Operand::LiteralBit32(sampled), ..],
            ) => match (dim, sampled) {
                (Dim::DimBuffer, 2) => StorageTexelBuffer,
                (Dim::DimBuffer, _) => UniformTexelBuffer,
                (_, 2) => StorageImage,
                _ => SampledImage,
            },
            _ => return None,
        })
    }
}

fn number(operands: &[Operand]) -> Option<u32> {
    match operands {
        &[.., Operand::LiteralBit32(number)] => Some(number),
        _ => None,
    }
}

impl Interface {
    pub fn read(words: &[u32]) -> Result<Self> {
        let instructions = ParsedModule::parse(words).map_err(Failure::Failed)?.instructions;
        let (mut ids, mut entry_point) = (Ids::default(), None);
        let globals = || instructions.iter().take_while(|it| it.class.opcode != Op::Function);
        for instruction in globals() {
            ids.definitions.extend(instruction.result_id.map(|id| (id, instruction)));
            match &instruction.operands[..] {
                [Operand::ExecutionModel(model), _, Operand::LiteralString(name), ..] => {
                    entry_point = entry_point.or(Some((model, name)));
                }
                [Operand::IdRef(id), Operand::Decoration(decoration), values @ ..] => {
                    ids.decorations.insert((*id, *decoration), values);
                }
                _ => {}
            }
        }
        let failure = |reason: &str| Failure::Failed(format!("the module {reason}"));
        let (model, name) = entry_point.ok_or_else(|| failure("has no entry point"))?;
        let stage = match model {
            ExecutionModel::Vertex => Stage::Vertex,
            ExecutionModel::Fragment => Stage::Pixel,
            ExecutionModel::GLCompute => Stage::Compute,
            _ => {
                let reason = "only a vertex, pixel or compute shader can be compiled alone";
                return Err(Failure::Skipped(reason.to_owned()));
            }
        };
        let (bindings, locations) = Default::default();
        let mut interface = Self {
            stage,
            entry_point: name.clone(),
            bindings,
            has_push_constants: false,
            locations,
        };
        for variable in globals().filter(|it| it.class.opcode == Op::Variable) {
            let added = interface.add(&ids, variable);
            added.ok_or_else(|| failure("has a variable of an unknown kind"))?;
        }
        Ok(interface)
    }

    fn add(&mut self, ids: &Ids, variable: &Instruction) -> Option<()> {
        use StorageClass::*;
        let &Operand::StorageClass(class) = variable.operands.first()? else { return None };
        let decoration = |decoration| number(ids.decoration(variable, decoration)?);
        match (class, self.stage, decoration(Decoration::Location)) {
            (PushConstant, ..) => self.has_push_constants = true,
            (UniformConstant | Uniform | StorageBuffer, ..) => {
                let place =
                    (decoration(Decoration::DescriptorSet)?, decoration(Decoration::Binding)?);
                let (ty, count) = ids.elements(variable)?;
                // Variables may share a binding.
                let entry =
                    self.bindings.entry(place).or_insert((ids.descriptor_type(ty, class)?, 0));
                entry.1 = entry.1.max(count);
            }
            (Input, Stage::Vertex, Some(first)) | (Output, Stage::Pixel, Some(first)) => {
                let (ty, count) = ids.elements(variable)?;
                let component = match (ty.class.opcode, number(&ty.operands)) {
                    (Op::TypeInt, Some(0)) => ComponentType::Uint,
                    (Op::TypeInt, _) => ComponentType::Int,
                    _ => ComponentType::Float,
                };
                let locations = (first..limits::IO_REGISTERS).take(count as usize);
                self.locations.extend(locations.map(|location| (location, component)));
            }
            _ => {}
        }
        Some(())
    }
}
