//! Why a shader fails, in words that shaders with the same trouble share.

use dxspv::{Error, ErrorKind};
use serde::{Deserialize, Serialize};

use crate::batch::formats::baseline::Outcome;
use crate::batch::panics::explain;

pub const DISAGREEMENT: &str = "Vulkan and the interpreter disagree";

#[derive(Serialize, Deserialize)]
pub struct Fault {
    pub outcome: Outcome,
    /// The message, less what differs between shaders that fail for one reason.
    pub cause: String,
    pub message: String,
}

impl Fault {
    pub fn new(outcome: Outcome, message: String) -> Self {
        let cause = match outcome {
            Outcome::Crashed => message.split(": ").next().unwrap_or_default().to_owned(),
            _ => {
                let line = message.lines().next().unwrap_or_default();
                // spirv-val starts with "error: line 12: ".
                let rest = line.strip_prefix("error: ").unwrap_or(line);
                let rest = rest.strip_prefix("line ").and_then(|rest| rest.split_once(": "));
                generalize(rest.map_or(line, |(_, rest)| rest))
            }
        };
        Self { outcome, cause, message }
    }

    /// For a message whose numbers belong to the cause.
    pub fn verbatim(outcome: Outcome, message: String) -> Self {
        Self { outcome, cause: message.clone(), message }
    }

    /// The first line names the inputs; then come wrong words, or why the run failed.
    pub fn mismatch(message: String) -> Self {
        let line = message.lines().nth(1).unwrap_or(&message);
        let cause =
            if line.contains(": expected ") { DISAGREEMENT.into() } else { generalize(line) };
        Self { outcome: Outcome::Mismatched, cause, message }
    }

    pub fn refusal(error: &Error) -> Self {
        let cause = match error.kind() {
            ErrorKind::Checksum => "the checksum is wrong".to_owned(),
            _ => generalize(error.message()),
        };
        Self { outcome: Outcome::Refused, cause, message: explain(error) }
    }
}

/// Replaces numbers with `#`, and drops the names that spirv-val gives ids, as in `12[%color]`.
fn generalize(message: &str) -> String {
    let mut general = String::new();
    let mut rest = message;
    while let Some(start) = rest.find(|letter: char| letter.is_ascii_digit()) {
        let (before, number) = rest.split_at(start);
        rest = match number.strip_prefix("0x") {
            Some(digits) => digits.trim_start_matches(|letter: char| letter.is_ascii_hexdigit()),
            None => number.trim_start_matches(|letter: char| letter.is_ascii_digit()),
        };
        // The digits of Float64 or VUID-Foo-04680 name something; those of t3 or cb0 only count.
        let word = before.rsplit(|letter: char| !letter.is_alphabetic() && letter != '-').next();
        let is_name = word.is_some_and(|word| word.len() > 2 && word != "space");
        general += before;
        general += if is_name { &number[..number.len() - rest.len()] } else { "#" };
        rest =
            rest.strip_prefix("[%").and_then(|name| name.split_once(']')).map_or(rest, |at| at.1);
    }
    general + rest
}

#[cfg(test)]
mod tests {
    use super::generalize;

    #[test]
    fn causes_lose_counts_and_keep_names() {
        assert_eq!(generalize("t12:space3 is not declared"), "t#:space# is not declared");
        assert_eq!(generalize("ID '41[%uv0]' at 0x1f is bad"), "ID '#' at # is bad");
        let named = "[VUID-StandaloneSpirv-None-04633] needs Float64";
        assert_eq!(generalize(named), named);
    }
}
