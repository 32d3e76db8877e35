//! Slips: faults of a listing whose meaning is plain. They ship in working game mods, because
//! 3Dmigoto's assembler lets them pass, so they get a warning and no refusal.

use super::cursor::{Cursor, Mistake};
use crate::limits::LISTING_WARNINGS;

/// The slips of one listing. The first few are kept, and the rest counted.
#[derive(Default)]
pub struct Slips {
    kept: Vec<Mistake>,
    count: usize,
}

impl Slips {
    pub fn note(&mut self, place: Cursor, message: impl std::fmt::Display) {
        if self.kept.len() < LISTING_WARNINGS {
            self.kept.push(place.mistake(message.to_string()));
        }
        self.count += 1;
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Forgets all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        self.kept.truncate(count);
        self.count = count;
    }

    /// Warns of each, by its line in a file where `text` starts on `first_line`.
    pub fn log(mut self, text: &str, first_line: usize) {
        self.kept.sort_by_key(|slip| slip.offset_in(text));
        let (mut line, mut counted_to) = (first_line, 0);
        for slip in &self.kept {
            let offset = slip.offset_in(text);
            line += text[counted_to..offset].matches('\n').count();
            counted_to = offset;
            log::warn!("line {line}: {}", slip.message());
        }
        if self.count > self.kept.len() {
            log::warn!("{} more warnings are not shown", self.count - self.kept.len());
        }
    }
}
