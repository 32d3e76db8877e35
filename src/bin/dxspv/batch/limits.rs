//! The limits on the command's input, beyond the library's. `docs/limits.md` lists them all.

/// Bytes in a file that the command reads whole. Ours: it stops `/dev/zero`.
pub const FILE_BYTES: u64 = 256 << 20;
/// Shaders that overlap at one byte of a searched file. Ours: each is copied and hashed.
pub const OVERLAPPING_SHADERS: usize = 8;
