//! Puts the sections together, behind the capabilities and extensions that their use called for.

use spirv::{AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel, Op};

use super::capabilities::{extension_of, is_allowed};
use super::{
    AsType, Builder, FunctionId, Id, Type, append, append_some, append_string, first_of,
    first_word, string_words, version,
};
use crate::interface::{Feature, Features};

const GLSL_INSTRUCTIONS: &str = "GLSL.std.450";

impl Builder {
    #[inline]
    pub fn execution_mode(
        &mut self,
        entry_point: FunctionId,
        mode: ExecutionMode,
        operands: &[u32],
    ) {
        let (head, tail) = ([entry_point.number(), mode as u32], first_of::<3>(operands));
        append_some(&mut self.execution_modes, Op::ExecutionMode, head, tail, operands.len());
    }

    /// Sets the `FPFastMathMode` flags of all undecorated arithmetic on `ty`.
    pub fn fast_math_default(&mut self, entry_point: FunctionId, ty: Type, flags: u32) {
        self.require(Capability::FloatControls2);
        let mode = ExecutionMode::FPFastMathDefault as u32;
        let operands =
            [entry_point.number(), mode, ty.declare(self).number(), self.uint(flags).number()];
        append(&mut self.execution_modes, Op::ExecutionModeId, operands, &[]);
    }

    /// Writes all that comes before the execution modes. The module is then complete.
    /// `features` are those that its host is told to enable.
    #[inline(never)]
    pub fn finish(
        &mut self,
        model: ExecutionModel,
        entry_point: FunctionId,
        name: &str,
        mut features: Features,
    ) {
        // Vulkan 1.3 allows these two capabilities on any device.
        if self.is_at_least(6) {
            features.insert(Feature::StorageImageReadWithoutFormat);
            features.insert(Feature::StorageImageWriteWithoutFormat);
        }
        debug_assert_eq!(self.capabilities.iter().find(|&&it| !is_allowed(it, features)), None);
        self.code.sort_splices();
        let module = &mut self.head;
        module.clear();
        module.extend_from_slice(&[spirv::MAGIC_NUMBER, self.version, 0, self.last_id + 1, 0]);
        let declaration = first_word(Op::Capability, 1);
        module.extend_from_slice(&[declaration, Capability::Shader as u32]);
        for &capability in &self.capabilities {
            module.extend_from_slice(&[declaration, capability as u32]);
        }
        for (index, &capability) in self.capabilities.iter().enumerate() {
            let Some((extension, core)) = extension_of(capability) else { continue };
            let is_repeat = |&earlier| extension_of(earlier) == Some((extension, core));
            if self.version < version(core) && !self.capabilities[..index].iter().any(is_repeat) {
                module.push(first_word(Op::Extension, string_words(extension)));
                append_string(module, extension);
            }
        }
        if let Some(id) = self.glsl_instructions {
            let operand_words = 1 + string_words(GLSL_INSTRUCTIONS);
            module.extend([first_word(Op::ExtInstImport, operand_words), id.number()]);
            append_string(module, GLSL_INSTRUCTIONS);
        }
        let addressing = match features.contains(Feature::BufferDeviceAddress)
            && self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses)
        {
            true => AddressingModel::PhysicalStorageBuffer64,
            false => AddressingModel::Logical,
        };
        let memory_model = [addressing as u32, MemoryModel::GLSL450 as u32];
        append(module, Op::MemoryModel, memory_model, &[]);
        let first = first_word(Op::EntryPoint, 2 + string_words(name) + self.interface.len());
        module.extend([first, model as u32, entry_point.number()]);
        append_string(module, name);
        module.extend(self.interface.iter().map(|variable| variable.number()));
    }

    fn sections(&self) -> [&[u32]; 5] {
        [&self.head, &self.execution_modes, &self.names, &self.decorations, &self.globals]
    }

    /// The length of the finished module.
    pub fn word_count(&self) -> usize {
        self.sections().iter().map(|section| section.len()).sum::<usize>() + self.code_words()
    }

    /// Visits the finished module from front to back.
    #[inline(always)]
    pub fn for_each_part(&self, mut visit: impl FnMut(&[u32])) {
        self.sections().into_iter().filter(|section| !section.is_empty()).for_each(&mut visit);
        self.code.for_each_part(visit);
    }

    /// The finished module, in one allocation.
    pub fn to_words(&self) -> Vec<u32> {
        let mut words = Vec::with_capacity(self.word_count());
        self.for_each_part(|part| words.extend_from_slice(part));
        words
    }
}
