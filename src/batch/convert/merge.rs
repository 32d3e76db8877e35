//! Joins the shards of a conversion into what one run would have written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::manifest::{self, MODULES, Manifest, REFLECTIONS, Shard, Source};
use super::{Destination, cache, summarize};
use crate::batch::folder::Folder;
use crate::batch::inputs;
use crate::batch::summary::Summary;
use crate::error::{Result, bail};

/// Merges the shards in `folders`, one of which may be the destination.
pub fn merge(folders: &[PathBuf], destination: &Destination) -> Result<Summary> {
    inputs::require(folders)?;
    let output = Folder::acquire(&destination.folder)?;
    let mut shards = read_shards(folders)?.into_values();
    let (first_folder, mut whole) = shards.next().expect("at least one folder is named");
    copy_outputs(first_folder, &whole, &output)?;
    for (folder, shard) in shards {
        copy_outputs(folder, &shard, &output)?;
        whole.sources.extend(shard.sources);
    }
    // Each shard reports a file that it could not read.
    let mut seen = BTreeSet::new();
    let is_new = |one: &Source| {
        one.shader.is_some() || seen.insert((one.path.clone(), one.offset, one.error.clone()))
    };
    whole.sources.retain(is_new);
    let manifest = Manifest::new(&whole.translator, whole.settings, None, whole.sources);
    cache::write_manifest(&output, &manifest)?;
    let mut summary = summarize(&manifest);
    destination.finish(&output, &manifest, true, &mut summary)?;
    Ok(summary)
}

/// Every shard of one run, each with its folder.
fn read_shards(folders: &[PathBuf]) -> Result<BTreeMap<Shard, (&Path, Manifest)>> {
    let mut shards = BTreeMap::<Shard, (&Path, Manifest)>::new();
    for folder in folders {
        let mut paths = manifest::paths_in(folder)?;
        paths.retain(|path| !path.ends_with(manifest::file_name(None)));
        if paths.is_empty() {
            bail!(
                Io,
                "{}: it has no manifest of a shard; `convert --shard` writes one",
                folder.display()
            );
        }
        for path in paths {
            let (manifest, name) = (Manifest::read(&path)?, path.display());
            let Some(shard) = manifest.shard.filter(|Shard(k, n)| (1..=*n).contains(k)) else {
                bail!(Malformed, "{name}: the manifest doesn't say which shard it is");
            };
            if let Some((other, (_, first))) = shards.first_key_value() {
                let differences = [
                    (shard.1 != other.1, "number of shards"),
                    (manifest.translator != first.translator, "build of dxspv"),
                    (manifest.settings != first.settings, "set of options"),
                    (shards.get(&shard).is_some_and(|twin| twin.1 != manifest), "set of inputs"),
                ];
                if let Some((_, what)) = differences.iter().find(|(differs, _)| *differs) {
                    bail!(InvalidOptions, "{name}: it was made with another {what} than the rest");
                }
            }
            shards.insert(shard, (folder, manifest));
        }
    }
    let count = shards.keys().next().map_or(1, |shard| shard.1);
    if let Some(absent) = (1..=count).find(|&part| !shards.contains_key(&Shard(part, count))) {
        bail!(Io, "shard {absent}/{count} is in none of the folders");
    }
    Ok(shards)
}

fn copy_outputs(from: &Path, manifest: &Manifest, to: &Folder) -> Result<()> {
    let sources = manifest.sources.iter();
    let modules =
        sources.clone().filter_map(|one| Some((MODULES.path(one.module?), one.module_hash?)));
    let reflections =
        sources.filter_map(|one| one.reflection).map(|one| (REFLECTIONS.path(one), one));
    let files: BTreeSet<_> = modules.chain(reflections).collect();
    files.par_iter().try_for_each(|(name, hash)| {
        to.store_if_different(name, &cache::read_verified(from, name, *hash)?).map(drop)
    })
}
