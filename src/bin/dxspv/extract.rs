//! `dxspv extract`: the containers inside other files.

use std::path::PathBuf;

use crate::batch;
use crate::failure::Outcome;
use crate::flags::{BatchFlags, ChecksumFlag};

const EXAMPLES: &str = "\
Examples:
  dxspv extract game.exe data/shaders.pak -o shaders
  dxspv extract src/generated/*.h -o shaders
  zstd -dc cache.zst | dxspv extract - -o shaders";

/// Find every distinct container inside files, executables, effects and fxc's C headers
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files and folders to search
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The folder for the *.dxbc files
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    checksum: ChecksumFlag,
}

pub fn run(Arguments { paths, output, batch, checksum }: Arguments) -> Outcome {
    batch.run(|| batch::extract(&paths, &output, checksum.ignore_checksum))
}
