//! The fuzz targets. The `guided` program runs one under libFuzzer, and the `seeded` test runs a
//! little of each.

mod capi;
mod container;
mod formats;
mod layouts;
mod program;
mod search;

use fastrand::Rng;

/// Changes an input, perhaps with pieces of a second one.
pub type Mutator = fn(&mut Vec<u8>, &[u8], &mut Rng);

/// A parser, and what a fuzzer needs to get into it.
pub struct Target {
    pub name: &'static str,
    /// Panics on a fault. It returns whether the input was accepted.
    pub run: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
    /// Keywords, for libFuzzer's dictionary.
    pub words: fn() -> Vec<String>,
    /// One that knows the format. It takes turns with those that know none.
    pub mutator: Option<Mutator>,
    /// The longest input that libFuzzer makes.
    pub max_bytes: usize,
}

impl Target {
    /// A target without keywords or a mutator of its own.
    pub const fn new(
        name: &'static str,
        run: fn(&[u8]) -> bool,
        seeds: fn() -> Vec<Vec<u8>>,
    ) -> Self {
        Self { name, run, seeds, words: Vec::new, mutator: None, max_bytes: 4096 }
    }
}

/// Every target.
pub fn all() -> impl Iterator<Item = &'static Target> {
    [&container::TARGET, &program::TARGET, &capi::TARGET, &layouts::TARGET]
        .into_iter()
        .chain(formats::TARGETS)
        .chain(search::TARGETS)
}
