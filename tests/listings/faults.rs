//! Finds what is wrong with a translation, and groups such faults by kind.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs, panic};

use dxspv::{Error, Options};

use crate::common::validate;
use crate::reduce::reduce;
use crate::support::report;

/// A panic, an error that is not `excused`, or the validator's complaint.
pub fn fault_of(
    dxbc: &[u8],
    options: &Options,
    excused: impl Fn(&Error) -> bool,
) -> Option<String> {
    match panic::catch_unwind(|| dxspv::translate(dxbc, options)) {
        Ok(Ok(translation)) => validate(translation.words(), options.target()).err(),
        Ok(Err(error)) => {
            (!excused(&error)).then(|| format!("refused: {}\n{error}", error.message()))
        }
        Err(payload) => {
            let text = payload.downcast_ref::<&str>().copied();
            let text = text.or(payload.downcast_ref::<String>().map(String::as_str));
            Some(format!("panic: {}", text.unwrap_or_default()))
        }
    }
}

/// The first line, without its numbers and the names of ids.
fn kind_of(fault: &str) -> String {
    let words = fault.lines().next().unwrap_or_default().split_whitespace();
    let words = words.filter(|word| !word.contains(|it: char| it.is_ascii_digit() || it == '%'));
    words.collect::<Vec<_>>().join(" ")
}

/// For each kind, the count and the first example.
#[derive(Default)]
pub struct Faults(BTreeMap<String, (usize, String)>);

impl Faults {
    /// `check` gives the fault of a container, so that `listing` can be shortened.
    pub fn add(
        &mut self,
        name: &str,
        fault: &str,
        listing: &str,
        options: &Options,
        check: impl Fn(&[u8]) -> Option<String>,
    ) {
        let kind = kind_of(fault);
        let entry = self.0.entry(kind.clone()).or_insert((0, format!("{name}: {fault}")));
        entry.0 += 1;
        let Some(folder) = env::var_os("DXSPV_FAILURES").filter(|_| entry.0 == 1) else {
            return;
        };
        let fault_now = |listing: &str| check(&dxspv::assemble(listing).ok()?);
        let short = reduce(listing, |it| fault_now(it).is_some_and(|it| kind_of(&it) == kind));
        let notes = format!("{}\n{options:?}", fault_now(&short).as_deref().unwrap_or(fault));
        let notes: String = notes.lines().map(|line| format!("// {line}\n")).collect();
        fs::create_dir_all(&folder).unwrap();
        fs::write(Path::new(&folder).join(format!("{name}.asm")), short + &notes).unwrap();
    }

    pub fn assert_none(&self) {
        let lines = self.0.values().map(|(count, example)| format!("{count} like {example}"));
        report(&lines.collect::<Vec<_>>());
    }
}
