//! A container, decoded once, to be translated for any number of options.

use std::sync::OnceLock;

use smol_str::SmolStr;

use crate::container::signature::{self, SignatureKind};
use crate::container::{self, Container, Part, layouts, rdef};
use crate::dxbc::Program;
use crate::error::Result;
use crate::interface::{ConstantBuffer, Register, SignatureElement, Statistic};
use crate::lists::kept_words_before;
use crate::options::Options;

/// A decoded shader. It owns its data, and any number of threads can translate it at once.
///
/// ```
/// use dxspv::{Options, Shader, Translator};
///
/// let dxbc = dxspv::assemble(
///     "vs_5_0
///      dcl_input v0.xyzw
///      dcl_output_siv o0.xyzw, position
///      mov o0.xyzw, v0.xyzw
///      ret",
/// )?;
/// let shader = Shader::decode(&dxbc, &Options::new())?;
///
/// let mut translator = Translator::new();
/// let plain = translator.translate_shader(&shader, &Options::new())?;
/// let flipped = translator.translate_shader(&shader, &Options::new().with_flip_y(true))?;
/// assert_eq!(plain, dxspv::translate(&dxbc, &Options::new())?);
/// assert_ne!(plain.words(), flipped.words());
/// # Ok::<(), dxspv::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Shader {
    pub(crate) program: Program,
    /// Indexed by [`SignatureKind`].
    pub(crate) signatures: [Vec<SignatureElement>; 3],
    /// The input and output signature as they are handed out, from the first request on.
    pub(crate) linked_signatures: OnceLock<[Vec<SignatureElement>; 2]>,
    /// From `RDEF`.
    pub(crate) names: Vec<(Register, SmolStr)>,
    /// `RDEF` and then `STAT` as they are. They are read only on request.
    descriptions: Vec<u8>,
    statistics_start: usize,
    /// From `SFI0`.
    pub(crate) feature_flags: u64,
    pub(crate) code_tag: container::Tag,
    /// What the code chunk holds after the program. Only listings keep it.
    pub(crate) code_tail: Vec<u8>,
    checksum: [u8; 16],
}

impl Shader {
    /// Decodes a container. Of the options, only [`Options::with_ignore_checksum`] counts here.
    pub fn decode(dxbc: &[u8], options: &Options) -> Result<Self> {
        let mut shader = Self::default();
        shader.reload(dxbc, options.ignore_checksum, true)?;
        Ok(shader)
    }

    /// Decodes into the buffers at hand.
    #[inline(never)]
    pub(crate) fn reload(&mut self, dxbc: &[u8], ignore_checksum: bool, names: bool) -> Result<()> {
        if self.program.tokens.capacity() > kept_words_before(dxbc.len() / 4) {
            *self = Self::default();
        }
        self.linked_signatures.take();
        // Header, chunks and code each say where the next is, so reading them would wait for memory
        // three times. The checksum, or else a glance, first goes through the bytes in their order.
        if ignore_checksum {
            container::fetch_start(dxbc);
        }
        let (container, checksum) = Container::parse_after(dxbc, |bytes| {
            (!ignore_checksum).then(|| container::checksum(bytes))
        })?;
        // First, because DXIL is often unsigned and should be named all the same.
        let code = container.code()?;
        checksum.map_or(Ok(()), |computed| container.compare_checksum(computed))?;
        self.checksum = container.stored_checksum();
        let parts = [Part::InputSignature, Part::OutputSignature, Part::PatchConstantSignature];
        for (part, elements) in parts.into_iter().zip(&mut self.signatures) {
            elements.clear();
            if let Some(chunk) = container.part(part) {
                signature::read(&chunk, elements)?;
            }
        }
        self.feature_flags =
            container.part(Part::FeatureFlags).as_ref().map_or(0, container::feature_flags);
        self.names.clear();
        self.descriptions.clear();
        if names {
            self.keep_descriptions(&container);
        }
        self.program.decode(code.data, code.offset)?;
        self.code_tag = code.tag;
        self.code_tail.clear();
        if let tail @ [_, ..] = &code.data[4 * self.program.tokens.len()..] {
            self.code_tail.extend_from_slice(tail);
        }
        Ok(())
    }

    #[inline(never)]
    fn keep_descriptions(&mut self, container: &Container) {
        let chunks = [Part::Resources, Part::Statistics].map(|part| container.part(part));
        chunks[0].iter().for_each(|chunk| rdef::read_names(chunk, &mut self.names));
        let [definitions, statistics] = chunks.map(|chunk| chunk.map_or(&[][..], |it| it.data));
        self.descriptions.reserve(definitions.len() + statistics.len());
        self.descriptions.extend_from_slice(definitions);
        self.descriptions.extend_from_slice(statistics);
        self.statistics_start = definitions.len();
    }

    /// The `RDEF` chunk, or no bytes.
    pub(crate) fn definitions(&self) -> &[u8] {
        self.descriptions.get(..self.statistics_start).unwrap_or_default()
    }

    /// The layouts that the HLSL compiler recorded, as `D3DReflect` gives them. A shader whose
    /// reflection data was stripped has none. Each call reads them anew.
    ///
    /// ```
    /// let listing = "// Buffer Definitions:
    ///     // cbuffer Scene
    ///     // {
    ///     //   float4x4 view;  // Offset: 0 Size: 64
    ///     //   float time;     // Offset: 64 Size: 4
    ///     // }
    ///     vs_5_0
    ///     ret";
    /// let shader = dxspv::Shader::decode(&dxspv::assemble(listing)?, &dxspv::Options::new())?;
    /// let scene = &shader.constant_buffers()?[0];
    /// assert_eq!((scene.name(), scene.size()), ("Scene", 80));
    /// assert_eq!((scene.members()[1].name(), scene.members()[1].offset()), ("time", 64));
    /// # Ok::<(), dxspv::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Malformed`](crate::ErrorKind::Malformed) or
    /// [`LimitExceeded`](crate::ErrorKind::LimitExceeded). The shader translates all the same.
    pub fn constant_buffers(&self) -> Result<Vec<ConstantBuffer>> {
        layouts::read(self.definitions(), &self.names)
    }

    /// The HLSL compiler's counts, as `D3DReflect` gives them. Shader Model 4 has fewer, and a
    /// stripped shader has none.
    pub fn statistics(&self) -> impl Iterator<Item = (Statistic, u32)> {
        let chunk = self.descriptions.get(self.statistics_start..).unwrap_or_default();
        let count = |what: Statistic| chunk.as_chunks().0.get(what as usize).copied();
        let counts = Statistic::ALL.iter().map_while(move |&what| Some((what, count(what)?)));
        counts.map(|(what, word)| (what, u32::from_le_bytes(word)))
    }

    /// The declarations and instructions.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The checksum in the container's header, by which tools know a shader. It is only the
    /// header's claim, so caches take [`Shader::cache_key`].
    pub fn checksum(&self) -> [u8; 16] {
        self.checksum
    }

    /// The elements of a signature chunk.
    #[inline]
    pub(crate) fn signature(&self, kind: SignatureKind) -> &[SignatureElement] {
        &self.signatures[kind as usize]
    }

    /// The patch constants that a hull shader writes or a domain shader reads.
    pub fn patch_constant_signature(&self) -> &[SignatureElement] {
        self.signature(SignatureKind::PatchConstant)
    }
}
