//! `--include` and `--exclude`.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};

use super::inputs::Input;

/// A glob. Letter case doesn't count, as it doesn't where games come from.
#[derive(Clone)]
pub struct Pattern {
    /// For a path below the folder that the user named, where it may match at any depth.
    anywhere: GlobMatcher,
    /// For a path as messages show it.
    whole: GlobMatcher,
}

impl FromStr for Pattern {
    type Err = globset::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = if cfg!(windows) { text.replace('\\', "/") } else { text.to_owned() };
        let text = text.trim_start_matches("./").trim_end_matches('/');
        let matcher = |glob: &str| {
            let glob =
                GlobBuilder::new(glob).literal_separator(true).case_insensitive(true).build();
            glob.map(|glob| glob.compile_matcher())
        };
        Ok(Self { whole: matcher(text)?, anywhere: matcher(&format!("**/{text}"))? })
    }
}

impl Pattern {
    /// Whether it matches the file, or a folder that the file is in.
    fn matches(&self, whole: &Path, below: &Path) -> bool {
        let depth = below.components().count();
        below.ancestors().take(depth).any(|path| self.anywhere.is_match(path))
            || whole.ancestors().take(depth).any(|path| self.whole.is_match(path))
    }
}

/// Which files to search.
#[derive(Default)]
pub struct Selection {
    /// All, if there is none.
    pub include: Vec<Pattern>,
    pub exclude: Vec<Pattern>,
}

impl Selection {
    /// The others stay on record as inputs, so no output replaces them.
    pub(super) fn of(&self, mut inputs: Vec<Input>) -> Vec<Input> {
        if !self.include.is_empty() || !self.exclude.is_empty() {
            inputs.retain(|input| self.has(input));
        }
        inputs
    }

    fn has(&self, input: &Input) -> bool {
        let whole = input.path.strip_prefix(".").unwrap_or(&input.path);
        let above = whole.components().count().saturating_sub(input.depth.max(1));
        let below: PathBuf = whole.components().skip(above).collect();
        let matches = |patterns: &[Pattern]| patterns.iter().any(|it| it.matches(whole, &below));
        (self.include.is_empty() || matches(&self.include)) && !matches(&self.exclude)
    }
}
