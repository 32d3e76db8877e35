//! `dxspv extract`: the containers inside other files.

use std::path::PathBuf;

use crate::batch;
use crate::failure::Outcome;
use crate::flags::{BatchFlags, ChecksumFlag, SelectionFlags};

const EXAMPLES: &str = "\
Examples:
  dxspv extract game.exe data/shaders.pak -o shaders
  dxspv extract src/generated/*.h -o shaders
  dxspv extract Game_Data mods.zip -o shaders --exclude '*.resS'";

/// Find every distinct container inside files, archives, game caches and source code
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
    selection: SelectionFlags,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    checksum: ChecksumFlag,
}

pub fn run(Arguments { paths, output, selection, batch, checksum }: Arguments) -> Outcome {
    batch.run(|| batch::extract(&paths, &selection.into(), &output, checksum.ignore_checksum))
}
