//! Options for single shaders, which `convert` and `check` take alike.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use dxspv::Options;
use dxspv::unstable::pack::Digest;

use crate::batch::set_subject;
use crate::failure::{Failure, Outcome, name_of};
use crate::io;

#[derive(clap::Args)]
pub struct OverrideFlags {
    /// Apply an options file over the rest, for the shader with this checksum
    #[arg(long = "override", value_name = "CHECKSUM=FILE", value_parser = parse_override)]
    single_overrides: Vec<(Digest, PathBuf)>,
    /// The same for each CHECKSUM.json in a folder
    #[arg(long, value_name = "DIR")]
    overrides: Option<PathBuf>,
}

impl OverrideFlags {
    /// By checksum, the options of the shaders that have their own.
    pub fn over(&self, options: &Options) -> Outcome<BTreeMap<Digest, Options>> {
        let from_folder = self.overrides.as_deref().map(overrides_in).transpose()?;
        let mut overrides = BTreeMap::new();
        for (checksum, path) in from_folder.iter().flatten().chain(&self.single_overrides) {
            let base = overrides.remove(checksum).unwrap_or_else(|| options.clone());
            overrides.insert(*checksum, io::parse(path, |text| base.with_json(text))?);
        }
        Ok(overrides)
    }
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
        set_subject(name_of(folder));
        // Batches show only their own warnings.
        log::warn!(target: "dxspv::batch", "it holds no CHECKSUM.json");
    }
    overrides.sort();
    Ok(overrides)
}
