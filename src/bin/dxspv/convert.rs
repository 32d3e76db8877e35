//! `dxspv convert`: a folder of modules from all the shaders under some paths.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use dxspv::unstable::pack::Digest;

use crate::batch::{Conversion, Destination, Shard};
use crate::failure::{Failure, Outcome, name_of, tell};
use crate::flags::{BatchFlags, OptionFlags};
use crate::io;

const EXAMPLES: &str = "\
Examples:
  dxspv convert game/shaders -o cache
  dxspv convert game -o cache --options host.json --prune --pack shaders.pack
  dxspv convert game -o cache --override 5f0c1d2e3a4b59687786a5b4c3d2e1f0=fix.json
  dxspv convert game -o part2 --shard 2/3    (then see `dxspv merge`)";

#[derive(clap::Args)]
pub struct DestinationFlags {
    /// The folder for the modules and the manifest
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Also write all modules and their reflection as one indexed file
    #[arg(long, value_name = "FILE")]
    pack: Option<PathBuf>,
    /// Remove the outputs that the manifest no longer needs
    #[arg(long)]
    prune: bool,
}

impl From<DestinationFlags> for Destination {
    fn from(DestinationFlags { output, pack, prune }: DestinationFlags) -> Self {
        Self { folder: output, pack, prune }
    }
}

/// Translate every distinct shader found inside files, with a manifest; reruns do only what changed
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Files and folders to search
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    destination: DestinationFlags,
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
    let conversion =
        Conversion { paths, options, overrides, shard, destination: destination.into() };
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
