//! `dxspv disasm`: a container to its listing.

use std::path::PathBuf;

use dxspv::Shader;

use crate::failure::Outcome;
use crate::flags::ChecksumFlag;
use crate::io::OutputFile;
use crate::shader_file::with_shader;

const EXAMPLES: &str = "\
Examples:
  dxspv disasm shader.cso
  dxspv disasm patched.dxbc --ignore-checksum -o patched.asm";

/// Print a shader's listing, in fxc's syntax
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A DXBC container, or any file that holds one shader
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where the listing goes
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
    #[command(flatten)]
    checksum: ChecksumFlag,
}

pub fn run(Arguments { input, output, checksum }: Arguments) -> Outcome {
    let output = OutputFile::claim(&output)?;
    let shader = with_shader(&input, |dxbc| Shader::decode(dxbc, &checksum.options()))?;
    output.write(dxspv::disassemble(&shader))
}
