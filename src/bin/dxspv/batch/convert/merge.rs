//! Joins the shards of a conversion into what one run would have written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::cache::{self, Cache, Destination};
use super::manifest_files;
use super::summarize;
use crate::batch::error::{Result, bail};
use crate::batch::formats::manifest::{MODULES, Manifest, REFLECTIONS, Shard, Source};
use crate::batch::guard::{self, Folder};
use crate::batch::inputs::{self, UNREADABLE};
use crate::batch::printable::{name_of, place_text};
use crate::batch::subject::set_subject;
use crate::batch::summary::Summary;

type Shards<'a> = BTreeMap<Shard, (&'a Path, Manifest)>;

/// Merges the shards in `folders`, one of which may be the destination.
pub fn merge(folders: &[PathBuf], destination: &Destination) -> Result<Summary> {
    inputs::require(folders)?;
    let cache = Cache::claim(destination, None)?;
    let shards = read_shards(folders, &cache.folder)?;
    require_same_files(&shards)?;
    let manifests = || shards.values().map(|(_, manifest)| manifest);
    let sources = || manifests().flat_map(|manifest| &manifest.sources);
    if let Some(objection) = cache.objection_to_emptying()
        && sources().all(|source| source.shader.is_none())
    {
        bail!(Io, "{}: {objection}", name_of(&destination.folder));
    }
    if destination.prune && manifests().any(|one| one.inputs.is_some_and(|seen| seen.has_gaps)) {
        let cause = "a shard met a dead link or an empty folder among its inputs";
        bail!(Io, "{cause}, so nothing is merged and nothing is pruned");
    }
    let is_unread = |error: &str| error.starts_with(UNREADABLE);
    let read_all = !sources().any(|source| source.error.as_deref().is_some_and(is_unread));
    let mut earlier = cache.earlier()?;
    cache.acquire(&mut earlier)?;

    let (output, mut shards) = (&cache.folder, shards.into_values());
    let (first_folder, mut whole) = shards.next().expect("at least one folder is named");
    copy_outputs(first_folder, &whole, output)?;
    for (folder, shard) in shards {
        copy_outputs(folder, &shard, output)?;
        whole.sources.extend(shard.sources);
        whole.files_without_shader = whole.files_without_shader.max(shard.files_without_shader);
    }
    // Each shard reports a file that it could not read.
    let mut seen = BTreeSet::new();
    let is_new = |one: &Source| {
        !one.error.as_deref().is_some_and(is_unread)
            || seen.insert((one.path.clone(), one.error.clone()))
    };
    whole.sources.retain(is_new);
    let mut manifest = Manifest::new(&whole.translator, whole.settings, None, whole.sources);
    manifest.files_without_shader = whole.files_without_shader;
    cache.write_manifest(&manifest)?;
    let mut summary = summarize(&manifest);
    cache.finish(&manifest, &earlier, read_all, &mut summary)?;
    Ok(summary)
}

/// Every shard of one run, each with its folder.
fn read_shards<'a>(folders: &'a [PathBuf], output: &Folder) -> Result<Shards<'a>> {
    let mut shards = Shards::new();
    for folder in folders {
        let mut paths = manifest_files::paths_in(folder)?;
        paths.retain(|path| !path.ends_with(manifest_files::file_name(None)));
        if paths.is_empty() {
            bail!(
                Io,
                "{}: it has no manifest of a shard; `convert --shard` writes one",
                name_of(folder)
            );
        }
        for path in paths {
            // In the output folder they are earlier outputs, which `--prune` removes.
            if !output.is(folder) {
                guard::admit_named(&path)?;
            }
            let (manifest, name) = (manifest_files::read(&path)?, name_of(&path));
            let Some(shard) = manifest.shard.filter(|Shard(k, n)| (1..=*n).contains(k)) else {
                bail!(Malformed, "{name}: the manifest doesn't say which shard it is");
            };
            if let Some((other, (_, first))) = shards.first_key_value() {
                let seen = manifest.inputs.zip(first.inputs);
                let differences = [
                    (shard.1 != other.1, "number of shards"),
                    (manifest.translator != first.translator, "build of dxspv"),
                    (manifest.settings != first.settings, "set of options"),
                    (seen.is_some_and(|(a, b)| a.hash != b.hash), "set of inputs"),
                    (seen.is_some_and(|(a, b)| a.overrides != b.overrides), "set of overrides"),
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

/// Shards that don't record their inputs can only be caught contradicting each other.
fn require_same_files(shards: &Shards) -> Result<()> {
    let unsure = shards.values().find(|(_, manifest)| manifest.inputs.is_none());
    let Some((folder, _)) = unsure.filter(|_| shards.len() > 1) else { return Ok(()) };
    let mut owners = BTreeMap::new();
    for (shard, (_, manifest)) in shards {
        for source in manifest.sources.iter().filter(|it| it.shader.is_some()) {
            if owners.insert(source.place(), shard).is_some_and(|other| other != shard) {
                let place = place_text(&source.path, &source.inside, source.offset);
                bail!(InvalidOptions, "{place}: it differs between the shards' sets of inputs");
            }
        }
    }
    set_subject(name_of(folder));
    log::warn!(
        "an older dxspv made this shard, and did not record whether all saw the same inputs"
    );
    Ok(())
}

fn copy_outputs(from: &Path, manifest: &Manifest, to: &Folder) -> Result<()> {
    let sources = manifest.sources.iter();
    let modules =
        sources.clone().filter_map(|one| Some((MODULES.path(one.module?), one.module_hash?)));
    let reflections =
        sources.filter_map(|one| one.reflection).map(|one| (REFLECTIONS.path(one), one));
    let files: BTreeSet<_> = modules.chain(reflections).collect();
    files.par_iter().try_for_each(|(name, hash)| {
        to.store_if_different(name, &cache::read_verified(from, name, *hash)?)
    })
}
