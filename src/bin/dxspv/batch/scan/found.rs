//! What a search finds, and where.

use std::sync::Arc;

use dxspv::Error;

use crate::batch::printable::place_suffix;

/// Where something stands in a file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Place {
    /// The entries and compressed parts that lead to it, the outermost first.
    pub inside: Vec<Arc<str>>,
    /// In the innermost of those, unpacked.
    pub offset: u64,
    /// What its source calls it.
    pub name: Option<Arc<str>>,
    /// Whether it was assembled from a listing.
    pub is_listing: bool,
}

impl Place {
    /// What follows the file's path in messages and baselines, as `!a.bin@0x10`.
    pub fn suffix(&self) -> String {
        place_suffix(&self.inside, self.offset)
    }
}

/// Why something is passed over, which is no failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutOfScope {
    Dxil,
    Legacy,
    LibraryFunction,
    RootSignature,
    Compressed(&'static str),
    NoShader,
}

impl OutOfScope {
    pub fn compression(self) -> Option<&'static str> {
        if let Self::Compressed(format) = self { Some(format) } else { None }
    }

    /// Whether it is about a shader or the like, not about a whole file.
    pub fn is_shader(self) -> bool {
        !matches!(self, Self::Compressed(_) | Self::NoShader)
    }

    /// The name in summaries and manifests.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dxil => "DXIL",
            Self::Legacy => "SM1-3",
            Self::LibraryFunction => "library function",
            Self::RootSignature => "root signature",
            Self::Compressed(_) => "compressed file",
            Self::NoShader => "no shader",
        }
    }
}

/// What stands at some offset.
pub enum Found {
    /// A container with an entry point. Its checksum is yet to be verified.
    Shader(Vec<u8>),
    /// A library function or a root signature: DXBC, but nothing to translate.
    Other(OutOfScope, Vec<u8>),
    /// A container, listing or archive that is broken, or that dxspv can't open.
    Damaged(Error),
    Foreign(OutOfScope),
}
