//! A shader with its options, in a form from which a worker process can make the same.

use std::collections::BTreeMap;
use std::sync::Arc;

use dxspv::Options;
use dxspv::unstable::exec::Listing;
use dxspv::unstable::ignores_checksum;
use dxspv::unstable::pack::Digest;

/// The options of a run.
pub struct OptionSet {
    pub options: Options,
    /// By checksum.
    pub overrides: BTreeMap<Digest, Options>,
}

impl OptionSet {
    pub fn all(&self) -> impl Iterator<Item = &Options> {
        [&self.options].into_iter().chain(self.overrides.values())
    }

    /// For the shader with this checksum, which may be a listing of a case.
    pub(super) fn of(&self, checksum: Digest, listing: Option<&Listing>) -> Options {
        let options = self.overrides.get(&checksum).unwrap_or(&self.options);
        listing.map_or_else(|| options.clone(), |listing| listing.options_under(options))
    }

    pub(super) fn hash(&self) -> Digest {
        let mut bytes = Vec::from_iter(self.overrides.keys().flat_map(|checksum| checksum.0));
        for options in self.all() {
            bytes.extend(options.fingerprint());
            bytes.push(ignores_checksum(options).into());
        }
        Digest::of(&bytes)
    }
}

#[derive(Clone)]
pub struct Sample {
    /// For its warnings.
    pub place: String,
    pub container: Vec<u8>,
    pub options: Options,
    /// What chose the override. A reduced container keeps that of its original.
    pub checksum: Digest,
    /// The text of its case, and its number among the listings.
    pub case: Option<(Arc<str>, usize)>,
    /// Knows it under any name. Cases translate one container with several options, so those count.
    pub content: Digest,
}

impl Sample {
    pub fn new(container: Vec<u8>, options: &OptionSet) -> Self {
        let checksum = container.get(4..20).and_then(|bytes| bytes.try_into().ok());
        let (checksum, content) = (Digest(checksum.unwrap_or_default()), Digest::of(&container));
        let (place, options) = (String::new(), options.of(checksum, None));
        Self { place, container, options, checksum, case: None, content }
    }

    pub fn in_case(self, case: (Arc<str>, usize), listing: &Listing, options: &OptionSet) -> Self {
        Self {
            options: options.of(self.checksum, Some(listing)),
            case: Some(case),
            content: Digest::of_parts(&[&self.content.0, &listing.options.fingerprint()]),
            ..self
        }
    }
}
