//! Which components of the outputs anything takes. This is asked before the code has been swept, and
//! covers at least the registers of the varyings that are listed afterwards for a reader.

use super::Analyzed;
use super::captures::captured_varying;
use super::slices::{built_in, for_each_slice};
use crate::analysis::{Analysis, Context, WantedOutputs};
use crate::container::signature::SignatureKind;
use crate::interface::{SignatureElement, Stage};
use crate::limits;
use crate::shader::Shader;

type Registers = [u8; limits::IO_REGISTERS as usize];

const ALL: Registers = [0xf; _];

/// `None` if the options rule out no output.
#[inline]
pub fn wanted_outputs(
    shader: &Shader,
    context: Context,
    analysis: &Analysis,
) -> Option<WantedOutputs> {
    let options = context.options;
    let may_drop_some = match context.stage {
        Stage::Compute => false,
        Stage::Pixel => options.dual_source_blending,
        Stage::Geometry => options.next_stage.is_some() || options.stream_output.is_some(),
        _ => options.next_stage.is_some(),
    };
    may_drop_some.then(|| Analyzed { shader, context, analysis }.wanted_outputs()).flatten()
}

fn components<'a>(elements: impl Iterator<Item = &'a SignatureElement>) -> Registers {
    let mut registers = Registers::default();
    for element in elements {
        registers.get_mut(element.register as usize).into_iter().for_each(|it| *it |= element.mask);
    }
    registers
}

impl Analyzed<'_> {
    #[inline(never)]
    fn wanted_outputs(self) -> Option<WantedOutputs> {
        let (stage, mut wanted) = (self.context.stage, WantedOutputs::default());
        if stage == Stage::Pixel {
            wanted[0][..2].fill(0xf);
            return Some(wanted);
        }
        if let Some(stream) = self.rasterized_stream() {
            wanted[stream] = self.passed_on(stream).unwrap_or(ALL);
        }
        for entry in self.context.options.stream_output.iter().flat_map(|it| &it.entries) {
            // An error is for the reflection to report, which also knows the undeclared outputs.
            if let Some(it) = captured_varying(self, entry).ok()? {
                wanted[usize::from(it.stream)][usize::from(it.register)] |= it.mask();
            }
        }
        (stage == Stage::Geometry || wanted[0] != ALL).then_some(wanted)
    }

    /// What the next stage or the rasterizer takes, if that is known.
    fn passed_on(self, stream: usize) -> Option<Registers> {
        let (options, own) = (self.context.options, self.shader.signature(SignatureKind::Output));
        let next = options.next_stage.as_ref()?;
        let mut registers = components(next.iter());
        if self.links_by_semantic() {
            registers = Registers::default();
            for source in next.iter().filter_map(|input| self.output_for(input, stream)) {
                registers[source.register] |= source.mask;
            }
        } else if let Some(reads) = &options.next_stage_reads {
            registers.iter_mut().zip(reads).for_each(|(mask, read)| *mask &= read);
        } else {
            // See `Reflector::link_outputs`.
            let named = own.iter().filter(|it| it.stream as usize == stream);
            let named = components(named.filter(|it| !it.semantic.is_empty()));
            registers.iter_mut().zip(named).for_each(|(mask, named)| *mask |= !named & 0xf);
        }
        if let Some((source, _)) = self.fog_output(stream) {
            registers[source.register] |= source.mask;
        }
        let built_ins = for_each_slice(&self.analysis.io.outputs[stream], own, stream, |slice| {
            if built_in(&slice, self.context.stage, false, false).is_some() {
                registers[slice.register] |= slice.mask;
            }
            Ok(())
        });
        built_ins.ok().map(|()| registers)
    }
}
