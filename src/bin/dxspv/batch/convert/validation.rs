//! `convert --validate`: has `spirv-val` judge the modules before a manifest names them.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;

use dxspv::Target;
use dxspv::unstable::Validator;
use dxspv::unstable::pack::Digest;
use rayon::prelude::*;

use super::cache::read_verified;
use crate::batch::error::{Result, error};
use crate::batch::formats::manifest::{MODULES, Source};

/// Starts the error of a source whose module is invalid.
pub const INVALID: &str = "spirv-val rejects its module";

pub fn unavailable(cause: io::Error) -> dxspv::Error {
    error!(Io, "{cause}")
}

/// Takes its module from each source whose module is invalid, and gives it an error.
/// Those of earlier runs are judged too, as nothing records that they were.
pub fn validate(
    sources: &mut [Source],
    folder: &Path,
    target_of: impl Fn(&Source) -> Target,
) -> Result<()> {
    let mut by_target = BTreeMap::<_, BTreeMap<_, _>>::new();
    for source in sources.iter() {
        by_target
            .entry(target_of(source))
            .or_default()
            .extend(source.module.zip(source.module_hash));
    }
    let mut errors = HashMap::new();
    for (target, modules) in by_target {
        let modules = Vec::from_iter(modules);
        let batch = modules.len().div_ceil(rayon::current_num_threads()).clamp(1, Validator::BATCH);
        let batches = modules.par_chunks(batch).map(|batch| errors_in(batch, folder, target));
        errors.extend(batches.collect::<Result<Vec<_>>>()?.into_iter().flatten());
    }
    for source in sources {
        if let Some(message) = source.module.and_then(|key| errors.get(&key)) {
            (source.module, source.size, source.module_hash) = (None, None, None);
            (source.reflection, source.error) = (None, Some(message.as_str().into()));
        }
    }
    Ok(())
}

/// `modules` are keys with their hashes.
fn errors_in(
    modules: &[(Digest, Digest)],
    folder: &Path,
    target: Target,
) -> Result<Vec<(Digest, String)>> {
    let read = |&(key, hash): &(Digest, Digest)| {
        let bytes = read_verified(folder, &MODULES.path(key), hash)?;
        Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
    };
    let words = modules.iter().map(read).collect::<Result<Vec<Vec<_>>>>()?;
    let words: Vec<_> = words.iter().map(Vec::as_slice).collect();
    let verdicts = Validator::default().validate_all(&words, target).map_err(unavailable)?;
    let errors = modules.iter().zip(verdicts).filter_map(|((key, _), verdict)| {
        Some((*key, format!("{INVALID}: {}", verdict.err()?.to_string().trim())))
    });
    Ok(errors.collect())
}
