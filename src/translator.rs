//! Runs the phases in order, and keeps their buffers between calls.

use crate::analysis::{Analysis, Context};
use crate::error::Result;
use crate::interface::Reflection;
use crate::lists::kept_words_before;
use crate::lower;
use crate::options::Options;
use crate::reflect::{Plan, Reflector, note_fog_input, wanted_outputs};
use crate::shader::Shader;
use crate::spv::Builder;

/// A SPIR-V module, and what a host needs to know about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Translation {
    words: Vec<u32>,
    reflection: Reflection,
}

impl Translation {
    /// The module, for `VkShaderModuleCreateInfo`.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The module as the bytes of a `.spv` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.words.iter().map(|word| word.to_le_bytes()).collect::<Vec<_>>().into_flattened()
    }

    /// The module's interface.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    #[cfg(feature = "pack")]
    pub(crate) fn from_parts(words: Vec<u32>, reflection: Reflection) -> Self {
        Self { words, reflection }
    }

    /// The words and the reflection.
    pub fn into_parts(self) -> (Vec<u32>, Reflection) {
        (self.words, self.reflection)
    }
}

/// Translates shaders one after another. Once warm, it allocates only its results.
///
/// Keep one for each thread. Earlier calls leave no trace in later results. The memory that a
/// huge shader took is given back at the next small one.
///
/// ```
/// use dxspv::{Options, Stage, Translator};
///
/// let pixel = dxspv::assemble("ps_5_0\n dcl_output o0.xyzw\n mov o0.xyzw, l(1.0)\n ret")?;
/// let compute = dxspv::assemble("cs_5_0\n dcl_thread_group 8, 8, 1\n ret")?;
/// let (mut translator, options) = (Translator::new(), Options::new());
///
/// let first = translator.translate(&pixel, &options)?;
/// assert_eq!(translator.translate(&compute, &options)?.reflection().stage(), Stage::Compute);
/// assert_eq!(translator.translate(&pixel, &options)?, first);
/// # Ok::<(), dxspv::Error>(())
/// ```
#[derive(Default)]
pub struct Translator {
    shader: Shader,
    phases: Box<Phases>,
}

#[derive(Default)]
struct Phases {
    analysis: Analysis,
    reflector: Reflector,
    lowering: lower::Buffers,
    /// The words of the largest program or module that the buffers have served.
    most_words: usize,
}

impl Translator {
    /// A translator with empty buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Translates a DXBC container.
    pub fn translate(&mut self, dxbc: &[u8], options: &Options) -> Result<Translation> {
        self.shader.reload(dxbc, options.ignore_checksum, options.debug_names)?;
        self.phases.translate(&self.shader, options)
    }

    /// Translates a shader that is already decoded, as for each variant of the pipeline state.
    pub fn translate_shader(&mut self, shader: &Shader, options: &Options) -> Result<Translation> {
        self.phases.translate(shader, options)
    }

    /// The reflection that translating would give, without writing a module.
    pub fn reflect(&mut self, shader: &Shader, options: &Options) -> Result<Reflection> {
        self.phases.reflect(shader, Context::new(&shader.program, options)?)?;
        Ok(self.phases.reflector.take())
    }

    /// Runs the analysis alone.
    pub(crate) fn analyze(&mut self, shader: &Shader, options: &Options) -> Result<&Analysis> {
        self.phases.analyze(shader, Context::new(&shader.program, options)?)?;
        Ok(self.analysis())
    }

    /// That of the last shader.
    pub(crate) fn analysis(&self) -> &Analysis {
        &self.phases.analysis
    }

    /// [`Self::translate_shader`] without any allocation: it lends its results.
    #[cfg(feature = "capi")]
    pub(crate) fn translate_in_place(
        &mut self,
        shader: &Shader,
        options: &Options,
    ) -> Result<(&Builder, &Reflection)> {
        self.phases.lower(shader, options)
    }
}

impl Phases {
    #[cold]
    fn give_memory_back(&mut self) {
        *self = Self::default();
    }

    fn reflect(&mut self, shader: &Shader, context: Context) -> Result<()> {
        self.analyze(shader, context)?;
        self.reflector.run(shader, context, &self.analysis)
    }

    #[inline(always)]
    fn analyze(&mut self, shader: &Shader, context: Context) -> Result<()> {
        let words = context.program.tokens.len();
        if self.most_words > kept_words_before(words) {
            self.give_memory_back();
        }
        self.most_words = self.most_words.max(words);
        self.analysis.run_for(context, |declared| wanted_outputs(shader, context, declared))?;
        if context.options.pixel_state.is_some() {
            note_fog_input(shader, context, &mut self.analysis);
        }
        Ok(())
    }

    fn lower(&mut self, shader: &Shader, options: &Options) -> Result<(&Builder, &Reflection)> {
        let context = Context::new(&shader.program, options)?;
        self.reflect(shader, context)?;
        let result = self.lowering.lower(&Plan::new(context, &self.analysis, &self.reflector));
        let module = self.lowering.module();
        self.most_words = self.most_words.max(module.code_words());
        result.map(|()| (module, &self.reflector.reflection))
    }

    fn translate(&mut self, shader: &Shader, options: &Options) -> Result<Translation> {
        let words = self.lower(shader, options)?.0.to_words();
        Ok(Translation { words, reflection: self.reflector.take() })
    }
}
