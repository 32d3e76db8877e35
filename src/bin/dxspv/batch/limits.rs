//! The limits on the command's input, beyond the library's. `docs/limits.md` lists them all.

/// Bytes in a file that the command reads whole. Ours: it stops `/dev/zero`.
pub const FILE_BYTES: u64 = 256 << 20;
/// Shaders that overlap at one byte of a searched file. Ours: each is copied and hashed.
pub const OVERLAPPING_SHADERS: usize = 8;

/// Archives and compressed streams within each other. Ours: a Unity bundle in a `.tar.gz` in a
/// zip file takes six.
pub const NESTING: usize = 16;
/// Bytes that one stream may unpack to, besides [`EXPANSION`] times what was read of its file.
/// All streams of a file together get twice that. Ours.
pub const UNPACKED_BYTES: u64 = 256 << 20;
/// Ours: shader caches expand less than 30 times.
pub const EXPANSION: u64 = 256;
/// Bytes held at once to search one file: tables, blocks and dictionaries. Ours.
pub const HELD_BYTES: usize = 384 << 20;
/// Shaders and failures in one file, besides one for each [`BYTES_PER_FINDING`] read of it. Ours:
/// each stays in memory to the end of the run.
pub const FINDINGS: u64 = 100_000;
/// A shader's checksum alone takes this much, however well the rest compresses.
pub const BYTES_PER_FINDING: u64 = 16;
/// Bytes that are kept of a name inside an archive. Ours.
pub const NAME_BYTES: usize = 1024;
/// Bytes of an array in source code. Ours: twice the largest container.
pub const ARRAY_BYTES: usize = 128 << 20;
