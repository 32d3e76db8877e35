//! One row of a signature table: `m1:TEXCOORD  0  xy  1  NONE  float  xy`.

use nom::bytes::complete::{tag_no_case, take_till1};
use nom::character::complete::{char, one_of, u32 as decimal};
use nom::sequence::delimited;
use smol_str::SmolStr;

use super::components::{LETTERS, mask_of};
use super::cursor::{Cursor, Parsed};
use super::{looked_up, put};
use crate::dxbc::{MinPrecision, OperandKind};
use crate::error::ErrorKind;
use crate::interface::{ComponentType, NO_REGISTER, SignatureElement};
use crate::limits;

pub const HEADING: &str = "\
// Name                 Index   Mask Register SysValue  Format   Used
// -------------------- ----- ------ -------- -------- ------- ------
";

/// Each `D3D_NAME` that fxc stores.
const SYSTEM_VALUES: &[(u32, &str)] = &[
    (0, "NONE"),
    (1, "POS"),
    (2, "CLIPDST"),
    (3, "CULLDST"),
    (4, "RTINDEX"),
    (5, "VPINDEX"),
    (6, "VERTID"),
    (7, "PRIMID"),
    (8, "INSTID"),
    (9, "FFACE"),
    (10, "SAMPLE"),
    (11, "QUADEDGE"),
    (12, "QUADINT"),
    (13, "TRIEDGE"),
    (14, "TRIINT"),
    (15, "LINEDET"),
    (16, "LINEDEN"),
];

/// The system values that fxc stores as 0 and lists by their semantic, with their registers.
pub const BY_SEMANTIC: &[(&str, &str, OperandKind)] = &[
    ("SV_Target", "TARGET", OperandKind::Output),
    ("SV_Depth", "DEPTH", OperandKind::Depth),
    ("SV_Coverage", "COVERAGE", OperandKind::OutputCoverage),
    ("SV_DepthGreaterEqual", "DEPTHGE", OperandKind::DepthGreaterEqual),
    ("SV_DepthLessEqual", "DEPTHLE", OperandKind::DepthLessEqual),
    ("SV_StencilRef", "STENCILREF", OperandKind::StencilRef),
    ("SV_InnerCoverage", "INNERCOV", OperandKind::InnerCoverage),
];

/// The component type and minimum precision of each format.
const FORMATS: &[((u32, u32), &str)] = {
    use {ComponentType::*, MinPrecision::*};
    &[
        ((Float as u32, 0), "float"),
        ((Uint as u32, 0), "uint"),
        ((Int as u32, 0), "int"),
        ((0, 0), "unknown"),
        ((Float as u32, Float16 as u32), "min16f"),
        ((Float as u32, Float2_8 as u32), "min2_8f"),
        ((Int as u32, Int16 as u32), "min16i"),
        ((Uint as u32, Uint16 as u32), "min16u"),
    ]
};

/// A name as one word of a table. Odd bytes become `%20` and so on, and no name becomes `%`.
pub fn format_name(name: &str) -> String {
    escaped_name(name, b"[]")
}

/// As [`format_name`], for a place where these signs may stand in a name.
pub fn escaped_name(name: &str, signs: &[u8]) -> String {
    let mut word = String::from(if name.is_empty() { "%" } else { "" });
    for byte in name.bytes() {
        match byte.is_ascii_alphanumeric() || b"_$.".contains(&byte) || signs.contains(&byte) {
            true => word.push(char::from(byte)),
            false => put!(word, "%{byte:02x}"),
        }
    }
    word
}

pub fn parse_name(cursor: &mut Cursor) -> Parsed<SmolStr> {
    let start = *cursor;
    let word = cursor.take(take_till1(|next: char| next.is_whitespace() || next == '\0'));
    let mut parts = word.ok_or_else(|| start.expected("a name"))?.split('%');
    let mut bytes = Vec::from(parts.next().unwrap_or_default());
    for part in parts {
        let escaped = part.get(..2).and_then(|digits| u8::from_str_radix(digits, 16).ok());
        bytes.extend(escaped);
        bytes.extend(&part.as_bytes()[if escaped.is_some() { 2 } else { 0 }..]);
    }
    let name = String::from_utf8_lossy(&bytes);
    if name.len() >= limits::NAME_BYTES {
        let message = format!("a name must have under {} bytes", limits::NAME_BYTES);
        return Err(start.refusal(ErrorKind::LimitExceeded, message));
    }
    if name.contains('\0') {
        return Err(start.mistake("a name can't hold a zero"));
    }
    Ok(name.into())
}

/// An output's usage mask has the components that are never written.
pub fn used_components(usage_mask: u8, is_output: bool) -> u8 {
    if is_output { !usage_mask & 0xf } else { usage_mask & 0xf }
}

fn spaced_letters(mask: u8) -> String {
    (0..4).map(|at| if mask >> at & 1 != 0 { LETTERS[at] } else { ' ' }).collect()
}

/// The fields that an `@element` gives.
fn raw_fields(element: &SignatureElement) -> [u32; 6] {
    let SignatureElement { system_value, component_type, min_precision, register, .. } = *element;
    let [mask, usage_mask] = [element.mask, element.usage_mask].map(u32::from);
    [system_value, component_type, min_precision, register, mask, usage_mask]
}

/// The row, without the slashes before it.
pub fn print(element: &SignatureElement, is_output: bool, shows_stream: bool) -> String {
    let stream = if shows_stream { format!("m{}:", element.stream) } else { String::new() };
    let name = stream + &format_name(&element.semantic);
    let special = BY_SEMANTIC.iter().find(|row| row.0.eq_ignore_ascii_case(&element.semantic));
    let stored = SYSTEM_VALUES.iter().find(|row| row.0 == element.system_value);
    let system_value = special.map(|row| row.1).or(stored.map(|row| row.1)).unwrap_or("NONE");
    let format = (element.component_type, element.min_precision);
    let format = FORMATS.iter().find(|row| row.0 == format).map_or("unknown", |row| row.1);
    let used = used_components(element.usage_mask, is_output);
    let (mask, register, used) = match element.register() {
        Some(register) => {
            (spaced_letters(element.mask), register.to_string(), spaced_letters(used))
        }
        None => {
            let other = if system_value == "PRIMID" { "primID" } else { "special" };
            let register = special.map_or(other, |row| row.2.name());
            ("N/A".into(), register.into(), if used & 1 != 0 { "YES" } else { "NO" }.into())
        }
    };
    let index = element.semantic_index;
    let mut row = format!(
        "{name:20} {index:5} {mask:>6} {register:>8} {system_value:>8} {format:>7} {used:>6}"
    );
    if parse(&mut Cursor::new(&row), is_output).ok().as_ref() != Some(element) {
        row += " @element";
        raw_fields(element).iter().for_each(|field| put!(row, " {field:#x}"));
    }
    row.trim_end().to_owned()
}

fn parse_spaced_letters(cursor: &mut Cursor) -> u8 {
    std::iter::from_fn(|| cursor.word_as(mask_of)).fold(0, |mask, part| mask | part)
}

pub fn parse(cursor: &mut Cursor, is_output: bool) -> Parsed<SignatureElement> {
    let mut element = SignatureElement {
        stream: cursor.take(delimited(one_of("mM"), decimal, char(':'))).unwrap_or(0),
        semantic: parse_name(cursor)?.as_str().into(),
        ..SignatureElement::default()
    };
    if !cursor.at_number() {
        return Err(cursor.expected("a semantic index (an empty comment line ends the table)"));
    }
    element.semantic_index = cursor.number()?;
    (element.mask, element.register) = match cursor.take(tag_no_case("N/A")) {
        Some(_) => {
            cursor.word().map(|_| (1, NO_REGISTER)).ok_or_else(|| cursor.expected("a register"))?
        }
        None => (parse_spaced_letters(cursor), cursor.number()?),
    };
    let by_semantic = |word: &str| BY_SEMANTIC.iter().find(|row| row.1.eq_ignore_ascii_case(word));
    element.system_value = cursor
        .word_as(|word| looked_up(SYSTEM_VALUES, word).or(by_semantic(word).map(|_| 0)))
        .ok_or_else(|| cursor.expected("a system value, such as NONE, POS or TARGET"))?;
    (element.component_type, element.min_precision) = cursor.keyword(FORMATS, |row| row.1)?.0;
    let used = match cursor.word_as(|word| looked_up(&[(1, "YES"), (0, "NO")], word)) {
        Some(used) => used,
        None => parse_spaced_letters(cursor),
    };
    element.usage_mask = used_components(used, is_output);
    if cursor.eat_annotation("element") {
        element.system_value = cursor.number()?;
        element.component_type = cursor.number()?;
        element.min_precision = cursor.number()?;
        element.register = cursor.number()?;
        element.mask = cursor.number_to(0xf)? as u8;
        element.usage_mask = cursor.number_to(0xff)? as u8;
    }
    cursor.expect_line_end()?;
    Ok(element)
}
