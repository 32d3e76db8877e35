//! The output folder of a conversion: modules, reflections and manifests.
//!
//! A manifest is written last, so that all it names is there. Files are removed only after that.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io;
use std::path::Path;

use rayon::prelude::*;

use super::manifest::{self, Kind, MODULES, Manifest, Outputs, REFLECTIONS};
use crate::batch::files::{io_error, write_output_with};
use crate::batch::folder::Folder;
use crate::error::{Result, bail};
use crate::pack::{Digest, PackWriter, lookup_key};

/// Whether something of this name at the top of the folder is ours.
pub fn is_output(name: &str) -> bool {
    name == MODULES.folder || name == REFLECTIONS.folder || manifest::is_file_name(name)
}

/// Reads an output that must have the hash that a manifest gives.
pub fn read_verified(folder: &Path, name: &str, hash: Digest) -> Result<Vec<u8>> {
    let path = folder.join(name);
    let bytes = fs::read(&path).map_err(|cause| io_error(&path, &cause))?;
    if Digest::of(&bytes) != hash {
        bail!(Malformed, "{}: it has changed since its manifest was written", path.display());
    }
    Ok(bytes)
}

pub fn write_manifest(folder: &Folder, manifest: &Manifest) -> Result<()> {
    let path = folder.path.join(manifest::file_name(manifest.shard));
    write_output_with(&path, |file| manifest.write(file)).map_err(|cause| io_error(&path, &cause))
}

/// Removes what killed runs left and, with `prune`, the outputs that no manifest needs. A whole
/// manifest supersedes those of shards. Returns the number of outputs removed.
pub fn tidy(folder: &Folder, current: &Manifest, prune: bool) -> Result<usize> {
    let own_name = manifest::file_name(current.shard);
    let (mut modules, mut reflections) = (HashSet::new(), HashSet::new());
    let mut keep = |manifest: &Manifest| {
        modules.extend(manifest.sources.iter().filter_map(|source| source.module));
        reflections.extend(manifest.sources.iter().filter_map(|source| source.reflection));
    };
    if prune {
        keep(current);
        for path in manifest::paths_in(&folder.path)? {
            if current.shard.is_some() && !path.ends_with(&own_name) {
                keep(&Manifest::read(&path)?);
            }
        }
    }
    let supersedes = prune && current.shard.is_none();
    let is_superseded = |name: &str| supersedes && name != own_name && manifest::is_file_name(name);
    let sweep = |kind: &Kind, needed: &HashSet<Digest>, first: u8| -> Result<usize> {
        let below = format!("{}/{first:02x}", kind.folder);
        let is_ours = |name: &str, hash| kind.path(hash) == format!("{below}/{name}");
        let removed = folder.sweep(&below, |name| {
            prune
                && kind
                    .parse(name)
                    .is_some_and(|hash| !needed.contains(&hash) && is_ours(name, hash))
        })?;
        // This fails, as it should, unless the folder is empty.
        let _ = fs::remove_dir(folder.path.join(&below));
        Ok(removed)
    };
    let manifests = folder.sweep("", is_superseded)?;
    let outputs = (0..=u8::MAX).into_par_iter().map(|first| {
        Ok(sweep(&MODULES, &modules, first)? + sweep(&REFLECTIONS, &reflections, first)?)
    });
    Ok(manifests + outputs.sum::<Result<usize>>()?)
}

/// Writes all of a manifest's modules into one file.
pub fn write_pack(folder: &Folder, manifest: &Manifest, path: &Path) -> Result<()> {
    let entries: BTreeMap<Digest, (Digest, Outputs)> = (manifest.sources.iter())
        .filter_map(|source| {
            let options = source.settings.unwrap_or(manifest.settings).options;
            Some((lookup_key(source.shader?, options), (source.module?, source.outputs()?)))
        })
        .collect();
    let written = write_output_with(path, |output| {
        let mut pack = PackWriter::new(output, &manifest.translator)?;
        let read =
            |name: String, hash| read_verified(&folder.path, &name, hash).map_err(io::Error::other);
        for (&key, &(module, Outputs { module_hash, reflection, .. })) in &entries {
            let module = read(MODULES.path(module), module_hash)?;
            pack.add(key, &module, &read(REFLECTIONS.path(reflection), reflection)?)?;
        }
        pack.finish()
    });
    written.map_err(|cause| io_error(path, &cause))
}
