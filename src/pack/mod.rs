//! Packs.

mod digest;

pub use digest::Digest;
