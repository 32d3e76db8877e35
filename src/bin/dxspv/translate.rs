//! `dxspv translate`: one shader to one module.

use std::path::PathBuf;

use dxspv::unstable::spirv_text;

use crate::batch::printable_lines;
use crate::failure::{Failure, Outcome};
use crate::flags::OptionFlags;
use crate::io::OutputFile;
use crate::shader_file::with_shader;

const EXAMPLES: &str = "\
Examples:
  dxspv translate shader.cso -o shader.spv
  dxspv translate shader.asm -o - --emit spirv-text --names
  dxspv translate resolve.cso -o resolve.spv --target vulkan1.1 --sample-count t0=1
  dxspv translate shader.cso -o shader.spv --t-shift 16 --s-shift 144 --u-shift 160";

#[derive(Clone, Copy, clap::ValueEnum)]
enum Emit {
    /// A binary module
    Spirv,
    /// Its disassembly
    SpirvText,
}

/// Translate one container, or one listing, to SPIR-V
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A DXBC container, a listing in fxc's syntax, or a header from `fxc /Fh`
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where the module goes
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The form of the output
    #[arg(long, value_name = "FORM", default_value = "spirv")]
    emit: Emit,
    #[command(flatten)]
    flags: OptionFlags,
}

pub fn run(Arguments { input, output, emit, flags }: Arguments) -> Outcome {
    let output = OutputFile::claim(&output)?;
    let options = flags.options()?;
    let translation = with_shader(&input, |dxbc| dxspv::translate(dxbc, &options))?;
    match emit {
        Emit::Spirv => output.write(translation.to_bytes()),
        Emit::SpirvText => {
            let text = spirv_text(translation.words());
            let text = text.map_err(|reason| Failure::about(&input, reason))?;
            output.write(&*printable_lines(&text))
        }
    }
}
