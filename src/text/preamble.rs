//! What stands before a listing's version line, and the texts that people take for listings.

use nom::bytes::complete::{tag_no_case, take_while};
use nom::character::complete::{char, digit1, hex_digit1};
use nom::combinator::opt;

use super::cursor::{Cursor, Mistake, Parsed, is_blank};
use super::statement::Version;
use crate::container::Container;
use crate::error::ErrorKind;

const VERSION: &str = "a version, such as ps_5_0";
const RENDERDOC: &str = "this is RenderDoc's form of a listing, which lacks the signatures and \
    has names in place of registers; save the shader's bytecode from RenderDoc instead";

/// Whether a line of `text` starts with a version such as `ps_5_0`, as no line of HLSL does.
pub fn looks_like_listing(text: &str) -> bool {
    let is_version = |line| {
        let mut cursor = Cursor::new(line);
        skip_numbering(&mut cursor);
        cursor.word_as(Version::parse).is_some() && cursor.at_line_end()
    };
    text.split(['\n', '\r']).any(is_version)
}

/// Whether the first statement of `text` is a version. A text that only quotes a listing has others.
pub fn starts_as_listing(text: &str) -> bool {
    let mut cursor = Cursor::new(text);
    loop {
        skip_numbering(&mut cursor);
        if cursor.word_as(Version::parse).is_some() {
            return cursor.at_line_end() || cursor.eat(';');
        }
        if cursor.comment().is_none() && !is_preamble(cursor) || !cursor.next_line() {
            return false;
        }
    }
}

/// Passes over the instruction number and the byte offset of `fxc /Ni /No`.
pub fn skip_numbering(cursor: &mut Cursor) {
    let offset = || opt((tag_no_case("0x"), hex_digit1));
    let blanks = || take_while(is_blank);
    if cursor.at_number() {
        cursor.take((offset(), opt(digit1), blanks(), offset(), blanks(), char(':')));
    }
}

/// Goes to the version line, and shows `visit` each comment before it.
///
/// Direct3D 9 code is passed over, since fxc lists that of a level 9 shader first. So is the banner
/// that fxc prints before a listing on standard output.
pub fn find_version<'a>(
    cursor: &mut Cursor<'a>,
    mut visit: impl FnMut(Cursor<'a>) -> Parsed<()>,
) -> Parsed<Version> {
    let mut older = None;
    let unsupported = |line: Cursor, version: Version| {
        let kind = match version.model.0 {
            ..4 => ErrorKind::LegacyBytecode,
            6 => ErrorKind::Dxil,
            _ => ErrorKind::Syntax,
        };
        line.refusal(kind, format!("{} is not of Shader Model 4.0 to 5.1", version.name()))
    };
    loop {
        skip_numbering(cursor);
        if let Some(comment) = cursor.comment() {
            visit(comment)?;
        } else if let Some(version) = { *cursor }.word_as(Version::parse) {
            match version.model {
                (4 | 5, 0 | 1) => return Ok(version),
                (..4, _) => older = older.or(Some((*cursor, version))),
                _ => return Err(unsupported(*cursor, version)),
            }
        } else if cursor.at_open_comment() {
            return Err(cursor.expected(VERSION));
        } else if older.is_none() && !is_preamble(*cursor) {
            return Err(identify(*cursor));
        }
        if !cursor.next_line() {
            let older = older.map(|(line, version)| unsupported(line, version));
            return Err(older.unwrap_or_else(|| cursor.expected(VERSION)));
        }
    }
}

fn is_preamble(mut line: Cursor) -> bool {
    line.at_line_end() || line.eat('#') || line.eat_word("Microsoft") || line.eat_word("Copyright")
}

/// Explains a text that has this line where its version should be.
fn identify(line: Cursor) -> Mistake {
    let mut words = line;
    if words.eat_word("Shader") && words.eat_word("hash") {
        return line.mistake(RENDERDOC);
    }
    let mut words = line;
    if words.eat('<') && (words.eat_word("pre") || words.eat_word("body")) {
        return line.mistake("this is HTML, as from `fxc /Cc`; save the listing as plain text");
    }
    // 3Dmigoto's HLSL files end with the original's listing, in a comment.
    let code = line.rest().split("\n/*").next().unwrap_or_default();
    match Container::parse(code.as_bytes()) {
        Err(hlsl) if hlsl.kind() == ErrorKind::HlslSource && !looks_like_listing(code) => {
            line.refusal(hlsl.kind(), hlsl.message())
        }
        _ => line.expected(VERSION),
    }
}

/// Refuses `albedo (t0)` where a declaration has its register, as in a listing that was copied out
/// of RenderDoc without its first line.
pub fn refuse_named_register(place: Cursor, prefix: &'static str) -> Parsed<()> {
    let mut ahead = place;
    let is_named = ahead.word().is_some() && ahead.eat('(') && ahead.numbered(prefix).is_ok();
    if is_named { Err(place.mistake(RENDERDOC)) } else { Ok(()) }
}
