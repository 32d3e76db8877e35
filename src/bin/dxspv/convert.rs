//! `dxspv convert`: a folder of modules from all the shaders under some paths.

use std::path::PathBuf;

use crate::batch::guard::scratch_folder;
use crate::batch::{Conversion, Destination, Shard};
use crate::failure::{Failure, Outcome};
use crate::flags::{BatchFlags, OptionFlags, SelectionFlags};
use crate::overrides::OverrideFlags;

const EXAMPLES: &str = "\
Examples:
  dxspv convert game/shaders -o cache
  dxspv convert game -o cache --options host.json --prune --pack shaders.pack
  dxspv convert game -o cache --override 5f0c1d2e3a4b59687786a5b4c3d2e1f0=fix.json
  dxspv convert game --tree modules --include '*.assets'
  dxspv convert game -o part2 --shard 2/3    (then see `dxspv merge`)";

#[derive(clap::Args)]
pub struct DestinationFlags {
    /// Also write all modules and their reflection as one indexed file
    #[arg(long, value_name = "FILE")]
    pack: Option<PathBuf>,
    /// Remove the outputs that the manifest no longer needs
    #[arg(long, requires = "output")]
    prune: bool,
}

impl DestinationFlags {
    pub fn in_folder(self, folder: PathBuf) -> Destination {
        Destination { folder, pack: self.pack, prune: self.prune }
    }
}

/// Translate every distinct shader found inside files, with a manifest; reruns do only what changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files and folders to search
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// The folder for the modules and the manifest
    #[arg(short, long, value_name = "DIR", required_unless_present = "tree")]
    output: Option<PathBuf>,
    /// Write the modules under names that follow their sources
    #[arg(long, value_name = "DIR", conflicts_with = "shard")]
    tree: Option<PathBuf>,
    #[command(flatten)]
    destination: DestinationFlags,
    #[command(flatten)]
    selection: SelectionFlags,
    /// Run spirv-val on every module; one that it rejects is a failure, and is left out
    #[arg(long)]
    validate: bool,
    /// Do only part K of N, counted from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    #[command(flatten)]
    overrides: OverrideFlags,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    flags: OptionFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { paths, destination, shard, overrides, batch, flags, .. } = arguments;
    let options = flags.options()?;
    let overrides = overrides.over(&options)?;
    let scratch;
    let folder = match arguments.output {
        Some(folder) => folder,
        None => {
            let unavailable = |cause| Failure::new(format_args!("no temporary folder: {cause}"));
            scratch = scratch_folder().map_err(unavailable)?;
            scratch.path().to_owned()
        }
    };
    let (destination, selection) = (destination.in_folder(folder), arguments.selection.into());
    let conversion = Conversion {
        paths,
        selection,
        options,
        overrides,
        shard,
        destination,
        tree: arguments.tree,
        validate: arguments.validate,
    };
    batch.run(|| conversion.run())
}
