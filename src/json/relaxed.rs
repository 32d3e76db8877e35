//! Turns JSON as people write it into strict JSON of the same length, so that places stay the same.

use crate::error::{Result, error};

/// Blanks out comments, odd spaces and final commas, and puts keys, `true`, `false` and `null`
/// in small letters.
pub fn to_strict(text: &str) -> Result<Vec<u8>> {
    let mut strict = text.as_bytes().to_vec();
    // The last token, and whether it came after a value.
    let (mut previous, mut follows_value) = (0..0, false);
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let mistake = |message: &str| error!(Syntax, "{message}").in_text(text, at);
        let (length, is_blank) = match first {
            '/' if rest.starts_with("//") => (rest.find('\n').unwrap_or(rest.len()), true),
            '/' if rest.starts_with("/*") => {
                (rest[2..].find("*/").ok_or_else(|| mistake("this comment doesn't end"))? + 4, true)
            }
            '#' | ';' => return Err(mistake("a comment starts with `//`")),
            '\'' | '‘' | '’' | '“' | '”' => {
                return Err(mistake("a string has plain `\"` quotes"));
            }
            '"' => (string_length(rest).ok_or_else(|| mistake("this string doesn't end"))?, false),
            _ => (first.len_utf8(), first.is_whitespace()),
        };
        let token = at..at + length;
        at = token.end;
        if is_blank {
            strict[token].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
            continue;
        }
        let before = &mut strict[previous];
        match first {
            ':' => before.make_ascii_lowercase(),
            '}' | ']' if before == b"," && follows_value => before.fill(b' '),
            _ => {}
        }
        follows_value = !matches!(&*before, [] | b"{" | b"[" | b",");
        if first != '"' {
            strict[token.clone()].make_ascii_lowercase();
        }
        previous = token;
    }
    Ok(strict)
}

/// The length of the string that starts `text`, with its quotes, if it ends on its line.
fn string_length(text: &str) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(1);
    loop {
        match bytes.next()? {
            (at, b'"') => return Some(at + 1),
            (_, b'\n') => return None,
            (_, b'\\') => drop(bytes.next()),
            _ => {}
        }
    }
}
