//! A summary of all that a run saw, by which `merge` knows that the shards saw the same.

use serde::{Deserialize, Serialize};

use super::manifest::Settings;
use crate::pack::Digest;

/// Its hashes are sums, so neither the order of the inputs nor their paths count: the machines of
/// a farm may have them in different places.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Survey {
    pub shaders: u64,
    /// Of the shaders, and of what is wrong with each damaged container.
    pub hash: Digest,
    /// Of the shaders that have an override, and their options.
    pub overrides: Digest,
    /// Whether a link was dead, or a named folder empty.
    pub has_gaps: bool,
}

impl Survey {
    pub fn new(has_gaps: bool) -> Self {
        Self { shaders: 0, hash: Digest([0; 16]), overrides: Digest([0; 16]), has_gaps }
    }

    pub fn add_damaged(&mut self, message: &str) {
        self.hash = sum(self.hash, Digest::of(message.as_bytes()));
    }

    pub fn add(&mut self, shader: Digest, overridden: Option<Settings>) {
        self.shaders += 1;
        self.hash = sum(self.hash, shader);
        if let Some(settings) = overridden {
            self.overrides = sum(self.overrides, settings.key("", shader));
        }
    }
}

fn sum(a: Digest, b: Digest) -> Digest {
    Digest(u128::from_le_bytes(a.0).wrapping_add(u128::from_le_bytes(b.0)).to_le_bytes())
}
