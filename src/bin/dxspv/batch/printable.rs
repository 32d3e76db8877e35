//! Keeps users' text as text: in a terminal, a table, a page or JSON.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::Path;

/// Whether a character acts on the text around it, or can't be seen. Joiners are left alone, as
/// Persian and emoji are spelt with them.
pub fn is_hidden(letter: char) -> bool {
    let sets_direction = matches!(
        letter,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{206f}'
    );
    let ends_line = matches!(letter, '\u{2028}' | '\u{2029}');
    let has_no_width = matches!(letter, '\u{200b}' | '\u{2060}' | '\u{feff}');
    letter.is_control() || sets_direction || ends_line || has_no_width
}

fn replace(
    text: &str,
    is_replaced: impl Fn(char) -> bool,
    escape: impl Fn(char) -> String,
) -> Cow<'_, str> {
    if !text.contains(&is_replaced) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_replaced(letter) { escaped += &escape(letter) } else { escaped.push(letter) }
    }
    escaped.into()
}

/// Escapes the hidden characters in a name, so that it stays on its line, in its order and out of
/// the terminal's settings.
pub fn printable(text: &str) -> Cow<'_, str> {
    replace(text, is_hidden, |letter| letter.escape_default().to_string())
}

/// As [`printable`], for a text of several lines.
pub fn printable_lines(text: &str) -> Cow<'_, str> {
    let is_replaced = |letter| is_hidden(letter) && !matches!(letter, '\n' | '\t');
    replace(text, is_replaced, |letter| letter.escape_default().to_string())
}

/// JSON with the same value, in which the hidden characters that strings may hold are escaped.
pub fn printable_json(json: &str) -> Cow<'_, str> {
    let is_replaced = |letter| letter > '~' && is_hidden(letter);
    replace(json, is_replaced, |letter| format!("\\u{:04x}", u32::from(letter)))
}

/// A path for a cell of a table. If a spreadsheet would take it for a formula or a quotation, it
/// gets `./` before it, which names the same file. A cell passes through unchanged.
pub fn path_cell(path: &str) -> String {
    let is_active = path != "-" && path.trim_start().starts_with(['=', '+', '-', '@', '"']);
    format!("{}{}", if is_active { "./" } else { "" }, printable(path))
}

/// A path as text, with `/` between its parts and `\xNN` for bytes that aren't UTF-8.
pub fn path_text(path: &Path) -> String {
    let text = bytes_text(path.as_os_str().as_encoded_bytes());
    if cfg!(windows) { text.replace('\\', "/") } else { text }
}

/// A name as text, with `\xNN` for bytes that aren't UTF-8.
pub fn bytes_text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text
}

/// How messages name a file. `-` is taken for an input.
pub fn name_of(path: &Path) -> String {
    if path == Path::new("-") { "<stdin>".into() } else { printable(&path_text(path)).into_owned() }
}

/// What follows a file's path to name a place in it, as `!a.bin@0x10`.
pub fn place_suffix(inside: &[impl AsRef<str>], offset: u64) -> String {
    let parts: String = inside.iter().flat_map(|part| ["!", part.as_ref()]).collect();
    if offset == 0 { parts } else { format!("{parts}@{offset:#x}") }
}

/// How messages name a place in a file.
pub fn place_text(path: &str, inside: &[impl AsRef<str>], offset: u64) -> String {
    printable(&format!("{path}{}", place_suffix(inside, offset))).into_owned()
}
