//! The limits on cases and jobs. `docs/limits.md` lists them with the translator's.

/// Words in one list of values, resource or target. Ours.
pub const MOST_WORDS: usize = 1 << 24;
/// Vertices in one draw. Ours.
pub const MOST_VERTICES: u64 = 1 << 16;
/// Words that the inputs of a case expand to, over all its directives. Ours: a few characters can
/// repeat a value millions of times.
pub const CASE_WORDS: usize = 1 << 28;
/// Words in the UAVs of a job that the interpreter runs. Ours: it keeps 28 bytes for each.
pub const INTERPRETED_UAV_WORDS: usize = 1 << 25;
