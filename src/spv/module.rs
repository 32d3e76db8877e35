//! Puts the sections together, behind the capabilities and extensions that their use called for.

use spirv::{AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel, Op};

use super::{
    AsType, Builder, Id, Type, append, append_some, append_string, first_of, first_word,
    string_words,
};

const GLSL_INSTRUCTIONS: &str = "GLSL.std.450";
/// The most words that a capability and its extension take.
const CAPABILITY_WORDS: usize = 13;
/// The header, the import, the memory model, the entry point's start and `Shader`.
const FIXED_WORDS: usize = 5 + 6 + 3 + 3 + 2;

/// The extension that brought a capability, and the SPIR-V 1.x that took it in.
fn origin(capability: Capability) -> Option<(&'static str, u32)> {
    use Capability::*;
    const NEVER: u32 = 0xff;
    Some(match capability {
        DrawParameters => ("SPV_KHR_shader_draw_parameters", 3),
        DenormPreserve | DenormFlushToZero | SignedZeroInfNanPreserve => {
            ("SPV_KHR_float_controls", 4)
        }
        _ if (ShaderNonUniform..=StorageTexelBufferArrayNonUniformIndexing)
            .contains(&capability) =>
        {
            ("SPV_EXT_descriptor_indexing", 5)
        }
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", 6),
        FloatControls2 => ("SPV_KHR_float_controls2", NEVER),
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", NEVER),
        StencilExportEXT => ("SPV_EXT_shader_stencil_export", NEVER),
        FragmentFullyCoveredEXT => ("SPV_EXT_fragment_fully_covered", NEVER),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => {
            ("SPV_EXT_fragment_shader_interlock", NEVER)
        }
        _ => return None,
    })
}

impl Builder {
    #[inline]
    pub fn execution_mode(&mut self, entry_point: Id, mode: ExecutionMode, operands: &[u32]) {
        let (head, tail) = ([entry_point, mode as u32], first_of::<3>(operands));
        append_some(&mut self.execution_modes, Op::ExecutionMode, head, tail, operands.len());
    }

    /// Sets the `FPFastMathMode` flags of all undecorated arithmetic on `ty`.
    pub fn fast_math_default(&mut self, entry_point: Id, ty: Type, flags: u32) {
        self.require(Capability::FloatControls2);
        let mode = ExecutionMode::FPFastMathDefault as u32;
        let operands = [entry_point, mode, ty.declare(self).0, self.uint(flags)];
        append(&mut self.execution_modes, Op::ExecutionModeId, operands, &[]);
    }

    /// Replaces `module` with the words, in at most one allocation.
    #[inline(never)]
    pub fn finish(
        &mut self,
        model: ExecutionModel,
        entry_point: Id,
        name: &str,
        module: &mut Vec<u32>,
    ) {
        let sections = [&self.execution_modes, &self.names, &self.decorations, &self.globals];
        let most_words = FIXED_WORDS
            + CAPABILITY_WORDS * self.capabilities.len()
            + string_words(name)
            + self.interface.len()
            + sections.iter().map(|section| section.len()).sum::<usize>()
            + self.code.len();
        module.clear();
        if module.capacity() < most_words {
            *module = Vec::with_capacity(most_words);
        }
        module.extend_from_slice(&[spirv::MAGIC_NUMBER, self.version, 0, self.last_id + 1, 0]);
        let declaration = first_word(Op::Capability, 1);
        module.extend_from_slice(&[declaration, Capability::Shader as u32]);
        for &capability in &self.capabilities {
            module.extend_from_slice(&[declaration, capability as u32]);
        }
        for (index, &capability) in self.capabilities.iter().enumerate() {
            let Some((extension, core)) = origin(capability) else { continue };
            let is_repeat = |&earlier| origin(earlier) == Some((extension, core));
            if !self.is_at_least(core) && !self.capabilities[..index].iter().any(is_repeat) {
                module.push(first_word(Op::Extension, string_words(extension)));
                append_string(module, extension);
            }
        }
        if self.glsl_instructions != 0 {
            let operand_words = 1 + string_words(GLSL_INSTRUCTIONS);
            module.extend([first_word(Op::ExtInstImport, operand_words), self.glsl_instructions]);
            append_string(module, GLSL_INSTRUCTIONS);
        }
        let memory_model = [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32];
        append(module, Op::MemoryModel, memory_model, &[]);
        let operand_words = 2 + string_words(name) + self.interface.len();
        module.extend([first_word(Op::EntryPoint, operand_words), model as u32, entry_point]);
        append_string(module, name);
        module.extend_from_slice(&self.interface);
        for section in sections.into_iter().filter(|section| !section.is_empty()) {
            module.extend_from_slice(section);
        }
        self.code.write_to(module);
    }
}
