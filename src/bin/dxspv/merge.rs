//! `dxspv merge`: the shards of a conversion, joined.

use std::path::PathBuf;

use crate::convert::DestinationFlags;
use crate::failure::Outcome;
use crate::flags::BatchFlags;

const EXAMPLES: &str = "\
Examples:
  dxspv merge part1 part2 part3 -o cache --pack shaders.pack
  dxspv merge cache -o cache    (when the shards were copied into one folder)";

/// Join the results of `convert --shard` into what one run would have written
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The output folders of all shards
    #[arg(value_name = "SHARD", required = true)]
    folders: Vec<PathBuf>,
    /// The folder for the modules and the manifest
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    destination: DestinationFlags,
    #[command(flatten)]
    batch: BatchFlags,
}

pub fn run(Arguments { folders, output, destination, batch }: Arguments) -> Outcome {
    let destination = destination.in_folder(output);
    batch.run(|| crate::batch::merge(&folders, &destination))
}
