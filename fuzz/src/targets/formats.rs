//! The texts and stored files that users hand to dxspv.

use super::Target;

pub const TARGETS: &[Target] = &[];
