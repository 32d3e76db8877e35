//! `dxspv asm`: a listing to a signed container.

use std::path::PathBuf;

use crate::failure::{Failure, Outcome};
use crate::io;

const EXAMPLES: &str = "\
Examples:
  dxspv asm shader.asm -o shader.dxbc
  dxspv disasm shader.cso | sed 's/^mad_sat/mad/' | dxspv asm - -o edited.cso";

/// Assemble a listing into a signed container
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// A listing from `dxspv disasm` or from fxc
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// Where the container goes
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
}

pub fn run(Arguments { input, output }: Arguments) -> Outcome {
    let listing = io::read(&input)?;
    if listing.starts_with(b"DXBC") {
        return Err(Failure::about(&input, "this is a container already; see `dxspv disasm`"));
    }
    io::write(&output, dxspv::assemble(listing).map_err(|error| Failure::in_file(&input, &error))?)
}
