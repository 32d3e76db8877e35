//! The JSON formats. Each has structures of its own, so that the library's can change freely.

mod binding_rules;
mod device;
mod fixed_function;
mod options;
mod reflection;
mod relaxed;
mod sample_positions;
mod values;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result, bail, error};
use crate::limits;
use crate::text::decode_within;
#[cfg(feature = "pack")]
pub use reflection::ReflectionFile;
pub use reflection::json_with_layouts;

/// Reads a file that people write, of a format whose newest version is `newest`. No version is 1.
pub fn parse<T: DeserializeOwned>(file: &[u8], what: &str, newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: Option<u32>,
    }

    let text = &*decode_within(file, limits::TEXT_CHARACTERS, what)?;
    let strict = relaxed::to_strict(text)?;
    let content = strict.trim_ascii_start();
    if !content.starts_with(b"{") {
        let error = error!(Syntax, "{what} is a JSON object, which starts with `{{`");
        return Err(error.in_text(text, text.len() - content.len()));
    }
    // The version goes first: a newer file's keys aren't mistakes.
    let Versioned { version } =
        serde_json::from_slice(&strict).map_err(|error| place(&error, text))?;
    check_version(version.unwrap_or(1), what, newest)?;
    serde_json::from_slice(&strict).map_err(|error| place(&error, text))
}

/// Refuses a version of a stored format that this release doesn't know.
pub fn check_version(version: u32, what: &str, newest: u32) -> Result<()> {
    if version == 0 {
        bail!(Malformed, "{what} has no version 0");
    }
    if version > newest {
        bail!(
            Unsupported,
            "this is {what} of version {version}, but this dxspv reads up to version {newest}; \
             use a newer dxspv"
        );
    }
    Ok(())
}

/// `serde_json` points at the last byte that it read. People look for the start of that word.
fn place(error: &serde_json::Error, text: &str) -> Error {
    let lines_before = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let end = (lines_before.map(str::len).sum::<usize>() + error.column()).min(text.len());
    let start = match &text.as_bytes()[..end] {
        _ if !error.is_data() => end.saturating_sub(1),
        [before @ .., b'"'] => before.iter().rposition(|&byte| byte == b'"').unwrap_or(0),
        [before @ .., last] if last.is_ascii_alphanumeric() => {
            let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-.".contains(byte);
            before.len() - before.iter().rev().take_while(is_word).count()
        }
        _ => end.saturating_sub(1),
    };
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(message, _)| message);
    let message = match message {
        "expected value" | "expected ident" => {
            "expected a value, such as 1, true or \"word\"".into()
        }
        _ => message.replace("expected u32", "expected a number from 0 to 4294967295"),
    };
    error!(Syntax, "{message}").in_text(text, start)
}
