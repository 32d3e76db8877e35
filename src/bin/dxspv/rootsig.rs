//! `dxspv rootsig`: root signatures between HLSL's text and containers.

use std::path::PathBuf;

use dxspv::unstable::decode_text;
use dxspv::{RootSignature, RootSignatureVersion};

use crate::failure::Outcome;
use crate::flags::ChecksumFlag;
use crate::io::{self, OutputFile};

const EXAMPLES: &str = "\
Examples:
  dxspv rootsig signature.txt -o signature.rts
  dxspv rootsig shaders.hlsl --define MainRS --root-version 1.0 -o signature.rts
  dxspv rootsig shader.cso";

/// Compile a root signature, or print the one in a container
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Root signature text, an HLSL file that defines one, or a container that holds one
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Write a container here, instead of printing text
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// 1.0, 1.1 or 1.2. Text is 1.1 by default, and a container keeps its own
    #[arg(long, value_name = "VERSION")]
    root_version: Option<RootSignatureVersion>,
    /// The macro to read, in an HLSL file with several root signatures
    #[arg(long, value_name = "NAME")]
    define: Option<String>,
    #[command(flatten)]
    checksum: ChecksumFlag,
}

pub fn run(Arguments { input, output, root_version, define, checksum }: Arguments) -> Outcome {
    let output = output.as_deref().map(OutputFile::claim).transpose()?;
    let signature = io::parse(&input, |bytes| {
        if !io::is_text(bytes) {
            let found = RootSignature::from_bytes(bytes, &checksum.options())?;
            if let Err(fault) = found.validate() {
                log::warn!("Direct3D refuses this root signature: {fault}");
            }
            let version = root_version.unwrap_or(found.version());
            return found.convert(version);
        }
        if decode_text(bytes).trim().is_empty() {
            log::warn!("the text is empty, so the root signature binds nothing");
        }
        let version = root_version.unwrap_or(RootSignatureVersion::V1_1);
        match &define {
            Some(name) => RootSignature::from_define(bytes, name, version),
            None => RootSignature::from_text(bytes, version),
        }
    })?;
    match output {
        Some(output) => output.write(signature.to_bytes()),
        None => io::print(format!("{signature}\n")),
    }
}
