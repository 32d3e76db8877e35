//! `dxspv convert`: a folder of modules from all the shaders under some paths.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use dxspv::unstable::pack::Digest;

use crate::batch::guard::scratch_folder;
use crate::batch::{Conversion, Destination, Shard};
use crate::failure::{Failure, Outcome, name_of, tell};
use crate::flags::{BatchFlags, OptionFlags, SelectionFlags};
use crate::io;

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
    /// Do only part K of N, counted from 1
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Apply an options file over the rest, for the shader with this checksum
    #[arg(long = "override", value_name = "CHECKSUM=FILE", value_parser = parse_override)]
    single_overrides: Vec<(Digest, PathBuf)>,
    /// The same for each CHECKSUM.json in a folder
    #[arg(long, value_name = "DIR")]
    overrides: Option<PathBuf>,
    #[command(flatten)]
    batch: BatchFlags,
    #[command(flatten)]
    flags: OptionFlags,
}

pub fn run(arguments: Arguments) -> Outcome {
    let Arguments { paths, destination, shard, single_overrides, batch, flags, .. } = arguments;
    let options = flags.options()?;
    let from_folder = arguments.overrides.as_deref().map(overrides_in).transpose()?;
    let mut overrides = BTreeMap::new();
    for (checksum, path) in from_folder.into_iter().flatten().chain(single_overrides) {
        let base = overrides.remove(&checksum).unwrap_or_else(|| options.clone());
        overrides.insert(checksum, io::parse(&path, |text| base.with_json(text))?);
    }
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
    };
    batch.run(|| conversion.run())
}

fn parse_override(text: &str) -> Result<(Digest, PathBuf), String> {
    let (checksum, path) = text.split_once('=').ok_or("write it as CHECKSUM=FILE")?;
    Ok((checksum.parse()?, path.into()))
}

fn overrides_in(folder: &Path) -> Outcome<Vec<(Digest, PathBuf)>> {
    let mut overrides = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| Failure::about(folder, error))? {
        let path = entry.map_err(|error| Failure::about(folder, error))?.path();
        if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json")) {
            let checksum = path.file_stem().unwrap_or_default().to_string_lossy().parse();
            let misnamed = |_| Failure::about(&path, "an override is named after a checksum");
            overrides.push((checksum.map_err(misnamed)?, path));
        }
    }
    if overrides.is_empty() {
        tell(format_args!("warning: {}: it holds no CHECKSUM.json", name_of(folder)));
    }
    overrides.sort();
    Ok(overrides)
}
