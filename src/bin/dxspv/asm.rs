//! `dxspv asm`: a listing to a signed container.

use std::path::PathBuf;

use dxspv::Error;
use dxspv::unstable::{Container, decode_text};

use crate::batch::container_in_header;
use crate::failure::{Failure, Outcome};
use crate::io::{self, OutputFile};

const EXAMPLES: &str = "\
Examples:
  dxspv asm shader.asm -o shader.dxbc
  dxspv disasm shader.cso | sed 's/^mad_sat/mad/' | dxspv asm - -o edited.cso";

/// Assemble a listing into a signed container
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A listing from `dxspv disasm` or from fxc, or a header from `fxc /Fh`
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where the container goes
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(Arguments { input, output }: Arguments) -> Outcome {
    let output = OutputFile::claim(&output)?;
    let listing = io::read(&input)?;
    if listing.starts_with(b"DXBC") {
        return Err(Failure::about(&input, "this is a container already; see `dxspv disasm`"));
    }
    let container = container_of(&decode_text(&listing));
    output.write(container.map_err(|error| Failure::in_file(&input, &error))?)
}

fn container_of(text: &str) -> Result<Vec<u8>, Error> {
    let Some(container) = container_in_header(text)? else {
        return dxspv::assemble(text);
    };
    Container::parse(&container)?.verify_checksum()?;
    log::warn!(
        "this is a C header, so its byte array is taken; to assemble its listing, delete the array"
    );
    Ok(container)
}
