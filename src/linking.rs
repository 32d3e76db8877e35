//! The signatures that a shader shows to the stages beside it.
//!
//! A mod often adds a register to two stages' code and leaves their signature chunks alone. Direct3D
//! links by register, so that works. A signature that is handed out for linking therefore also has
//! what the code declares or uses.

use crate::analysis::{Analysis, Context};
use crate::container::signature::SignatureKind;
use crate::interface::{SignatureElement, Stage};
use crate::options::Options;
use crate::reflect::unlisted_elements;
use crate::shader::Shader;

impl Shader {
    /// The input signature. After the chunk's elements come those without a semantic: registers
    /// from the stage before that only the code has.
    pub fn input_signature(&self) -> &[SignatureElement] {
        &self.linked_signatures.get_or_init(|| self.complete_signatures())[0]
    }

    /// The output signature. After the chunk's elements come those without a semantic: registers
    /// for the stage after that only the code has.
    pub fn output_signature(&self) -> &[SignatureElement] {
        &self.linked_signatures.get_or_init(|| self.complete_signatures())[1]
    }

    fn complete_signatures(&self) -> [Vec<SignatureElement>; 2] {
        let [listed_inputs, listed_outputs] =
            [SignatureKind::Input, SignatureKind::Output].map(|kind| self.signature(kind));
        let (mut inputs, mut outputs) = (listed_inputs.to_vec(), listed_outputs.to_vec());
        let (options, mut analysis) = (Options::new(), Analysis::default());
        // A shader that can't be translated is never linked.
        if let Ok(context) = Context::new(&self.program, &options)
            && analysis.run(context).is_ok()
        {
            if context.stage != Stage::Vertex {
                inputs.extend(unlisted_elements(&analysis.io.inputs, listed_inputs, 0));
            }
            for (stream, file) in analysis.io.outputs.iter().enumerate() {
                if context.stage != Stage::Pixel {
                    outputs.extend(unlisted_elements(file, listed_outputs, stream));
                }
            }
        }
        [inputs, outputs]
    }
}
