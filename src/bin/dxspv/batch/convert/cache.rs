//! The output folder of a conversion: modules, reflections and manifests, and the pack made of them.
//!
//! A manifest is written last, so that all it names is there. Files are removed only after that.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use dxspv::unstable::pack::{Digest, PACK_MAGIC, PackWriter, lookup_key};
use dxspv::{ErrorKind, Pack};
use rayon::prelude::*;

use super::manifest_files;
use crate::batch::error::{Result, bail};
use crate::batch::formats::manifest::{Kind, MODULES, Manifest, Outputs, REFLECTIONS, Shard};
use crate::batch::guard::{Folder, Format, LOCK, Output, io_error, read_back};
use crate::batch::printable::name_of;
use crate::batch::subject::set_subject;
use crate::batch::summary::Summary;

const KINDS: [&Kind; 2] = [&MODULES, &REFLECTIONS];

static PACK: Format = Format {
    name: "a pack",
    starts: |start| start.starts_with(PACK_MAGIC),
    replaces_others: false,
};
/// Its start is too little to go by, so [`Cache::earlier`] judges the whole file.
static MANIFEST: Format = Format { name: "a manifest", starts: |_| true, replaces_others: false };
static MODULE: Format = Format {
    name: "a module",
    starts: |start| start.is_empty() || start.starts_with(&spirv::MAGIC_NUMBER.to_le_bytes()),
    replaces_others: false,
};

/// Where a conversion or a merge goes.
pub struct Destination {
    pub folder: PathBuf,
    pub pack: Option<PathBuf>,
    pub prune: bool,
}

/// A [`Destination`] whose files are claimed.
pub struct Cache {
    pub folder: Folder,
    manifest_name: String,
    manifest: Output,
    pack: Option<Output>,
    prune: bool,
    /// Whether other runs have been kept out since the claim.
    is_locked: bool,
}

/// What earlier runs left in the folder.
#[derive(Default)]
pub struct Earlier {
    /// The manifests that could be read.
    pub manifests: Vec<Manifest>,
    /// The file names of those and of damaged ones.
    names: Vec<String>,
    /// If there will be pruning, the modules and reflections that they name.
    outputs: HashSet<Digest>,
}

impl Cache {
    /// Touches nothing.
    pub fn claim(destination: &Destination, shard: Option<Shard>) -> Result<Self> {
        let folder = Folder::claim(&destination.folder, is_reserved)?;
        KINDS.iter().try_for_each(|kind| folder.claim_subfolder(kind.folder))?;
        let is_locked = folder.join_queue()?;
        let pack =
            destination.pack.as_deref().map(|path| Output::claim_as(path, &PACK)).transpose()?;
        let manifest_name = manifest_files::file_name(shard);
        let manifest = folder.claim_file(&manifest_name, &MANIFEST)?;
        Ok(Self { folder, manifest_name, manifest, pack, prune: destination.prune, is_locked })
    }

    /// Whether a file that was found among the inputs is a module, reflection or manifest of this
    /// folder. Anything else in the folder is the user's, and is searched.
    pub fn has_made(&self, path: &Path) -> bool {
        if KINDS.iter().any(|kind| kind.parse_path(path).is_some()) {
            return path.ancestors().nth(2).is_some_and(|kind| self.folder.holds(kind));
        }
        path.file_name().and_then(|name| name.to_str()).is_some_and(manifest_files::is_file_name)
            && self.folder.holds(path)
            && read_back(path)
                .is_ok_and(|bytes| manifest_files::is_ours(&bytes, || self.lacks_its_manifest()))
    }

    /// Whether the folder has modules, and only one file that could be their manifest.
    fn lacks_its_manifest(&self) -> bool {
        let files = walkdir::WalkDir::new(self.folder.path().join(MODULES.folder)).max_depth(2);
        manifest_files::paths_in(self.folder.path()).is_ok_and(|paths| paths.len() == 1)
            && files.into_iter().flatten().any(|file| MODULES.parse_path(file.path()).is_some())
    }

    /// Reads the manifests. It refuses a newer one, and a stranger's file where this run's will be.
    pub fn earlier(&self) -> Result<Earlier> {
        let mut earlier = Earlier::default();
        if !self.folder.path().is_dir() {
            return Ok(earlier);
        }
        for path in manifest_files::paths_in(self.folder.path())? {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
            let is_replaced = name == self.manifest_name;
            if !is_replaced && !path.is_file() {
                continue;
            }
            let bytes = read_back(&path).map_err(|cause| io_error(&path, &cause))?;
            match Manifest::parse(&bytes) {
                Ok(manifest) => earlier.manifests.push(manifest),
                Err(_) if !manifest_files::is_ours(&bytes, || self.lacks_its_manifest()) => {
                    match is_replaced {
                        true => bail!(
                            Io,
                            "{}: this file is not a manifest of dxspv's, so it is not replaced by one; \
                         choose another output folder",
                            name_of(&path)
                        ),
                        false => continue,
                    }
                }
                Err(error) if error.kind() == ErrorKind::Malformed => {
                    set_subject(name_of(&path));
                    log::warn!("doing without it: {error}");
                }
                Err(error) => return Err(manifest_files::in_file(&path, &error)),
            }
            earlier.names.push(name);
        }
        if self.prune {
            earlier.outputs = earlier.manifests.iter().flat_map(outputs_of).collect();
        }
        Ok(earlier)
    }

    /// Makes the folder and takes its lock. Another run may have finished during the wait.
    pub fn acquire(&self, earlier: &mut Earlier) -> Result<()> {
        self.folder.acquire()?;
        if !self.is_locked {
            *earlier = self.earlier()?;
        }
        Ok(())
    }

    /// Why a run that found no shader at all must leave everything as it is, if it must.
    pub fn objection_to_emptying(&self) -> Option<&'static str> {
        let pack = self.pack.as_ref().and_then(Output::file);
        let has_modules = pack.is_some_and(|path| Pack::open(path).is_ok_and(|it| !it.is_empty()));
        let pruning =
            self.prune.then_some("there is no shader in the inputs, so nothing is pruned");
        pruning.or(has_modules.then_some("there is no shader in the inputs, so the pack is kept"))
    }

    pub fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        self.manifest.write_with(|file| manifest.write(file))
    }

    /// What follows the manifest. Without `has_all_inputs`, nothing is pruned.
    pub fn finish(
        &self,
        manifest: &Manifest,
        earlier: &Earlier,
        has_all_inputs: bool,
        summary: &mut Summary,
    ) -> Result<()> {
        if self.prune && !has_all_inputs {
            set_subject(name_of(self.folder.path()));
            log::warn!("nothing is pruned, because some inputs could not be read");
        }
        let pruned = self.tidy(manifest, earlier, self.prune && has_all_inputs)?;
        summary.counts.extend(self.prune.then_some(("pruned", pruned)));
        self.pack.iter().try_for_each(|pack| self.write_pack(manifest, pack))
    }

    /// Removes what killed runs left and, with `prune`, the outputs that no manifest needs. A whole
    /// manifest supersedes those of shards. Returns the number of outputs removed.
    fn tidy(&self, current: &Manifest, earlier: &Earlier, prune: bool) -> Result<usize> {
        let others = || earlier.names.iter().filter(|name| prune && **name != self.manifest_name);
        let mut needed = HashSet::new();
        if prune {
            needed.extend(outputs_of(current));
        }
        for name in others().filter(|_| current.shard.is_some()) {
            needed.extend(outputs_of(&manifest_files::read(&self.folder.path().join(name))?));
        }
        let is_superseded = |name: &str| current.shard.is_none() && others().any(|it| it == name);
        let sweep = |kind: &Kind, first: u8| {
            let below = format!("{}/{first:02x}", kind.folder);
            self.folder.sweep(&below, |name| {
                let is_unneeded = |hash| {
                    let path = self.folder.path().join(&below).join(name);
                    kind.parse_path(&path).is_some()
                        && (earlier.outputs.contains(&hash) || is_orphan(&path, hash))
                };
                prune && kind.parse(name).is_some_and(|it| !needed.contains(&it) && is_unneeded(it))
            })
        };
        let manifests = self.folder.sweep("", is_superseded)?;
        let outputs = (0..=u8::MAX)
            .into_par_iter()
            .map(|first| Ok(sweep(&MODULES, first)? + sweep(&REFLECTIONS, first)?));
        Ok(manifests + outputs.sum::<Result<usize>>()?)
    }

    /// Writes all of a manifest's modules into one file.
    fn write_pack(&self, manifest: &Manifest, file: &Output) -> Result<()> {
        let entries: BTreeMap<Digest, (Digest, Outputs)> = (manifest.sources.iter())
            .filter_map(|source| {
                let options = source.settings.unwrap_or(manifest.settings).options;
                Some((lookup_key(source.shader?, options), (source.module?, source.outputs()?)))
            })
            .collect();
        file.write_with(|output| {
            let mut pack = PackWriter::new(output, &manifest.translator)?;
            let read = |name: String, hash| {
                read_verified(self.folder.path(), &name, hash).map_err(io::Error::other)
            };
            for (&key, &(module, Outputs { module_hash, reflection, .. })) in &entries {
                let module = read(MODULES.path(module), module_hash)?;
                pack.add(key, &module, &read(REFLECTIONS.path(reflection), reflection)?)?;
            }
            pack.finish()
        })
    }
}

/// Whether a conversion may make a file or folder at this path below its folder.
fn is_reserved(below: &Path) -> bool {
    let is_of = |kind: &&Kind| {
        let is_subfolder = |rest: &str| rest.len() == 2 && u8::from_str_radix(rest, 16).is_ok();
        let rest = below.strip_prefix(kind.folder).ok().and_then(Path::to_str);
        rest.is_some_and(|it| it.is_empty() || is_subfolder(it) || kind.parse_path(below).is_some())
    };
    below.to_str().is_some_and(|name| name == LOCK || manifest_files::is_file_name(name))
        || KINDS.iter().any(is_of)
}

fn outputs_of(manifest: &Manifest) -> impl Iterator<Item = Digest> {
    manifest.sources.iter().flat_map(|source| [source.module, source.reflection]).flatten()
}

/// Whether a file that no manifest names is a module or reflection all the same, as those of a
/// killed run or of earlier options are.
fn is_orphan(path: &Path, name: Digest) -> bool {
    MODULE.is_of(path) || read_back(path).is_ok_and(|bytes| Digest::of(&bytes) == name)
}

/// Reads an output that must have the hash that a manifest gives.
pub fn read_verified(folder: &Path, name: &str, hash: Digest) -> Result<Vec<u8>> {
    let path = folder.join(name);
    let bytes = read_back(&path).map_err(|cause| io_error(&path, &cause))?;
    if Digest::of(&bytes) != hash {
        bail!(Malformed, "{}: it has changed since its manifest was written", name_of(&path));
    }
    Ok(bytes)
}
