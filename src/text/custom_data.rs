//! The custom data that has a syntax: the immediate constant buffer, `printf` and `errorf`, and
//! the line that stands for all other kinds.

use nom::bytes::complete::{tag, tag_no_case};
use nom::character::complete::{char, hex_digit1};
use nom::combinator::opt;
use nom::sequence::preceded;

use super::cursor::{Cursor, Parsed};
use super::number::{format_word, parse_word};
use super::operand::{self, OperandReader, Place, Style};
use super::{joined, looked_up, put};
use crate::dxbc::encode::StatementDraft;
use crate::dxbc::{DataType, Instruction, Opcode, Program, custom_data_class, decode_operand};

const CONSTANTS: &str = "dcl_immediateConstantBuffer";
const MESSAGES: &[(u32, &str)] = &[(0x0020_0102, "printf"), (0x0020_0103, "errorf")];
const PRINTF_FORMAT: u32 = 1;
/// A byte, and the letter for it after a backslash.
const ESCAPES: [(u8, u8); 5] =
    [(b'\\', b'\\'), (b'\n', b'n'), (b'\r', b'r'), (b'\t', b't'), (8, b'b')];

pub fn print(out: &mut String, program: &Program, statement: &Instruction) -> Option<()> {
    let words = program.trailing_words(statement);
    match statement.token >> 11 {
        custom_data_class::IMMEDIATE_CONSTANTS => {
            let vectors = words.chunks(4).map(|vector| {
                let values = vector.iter().map(|&bits| format_word(bits, DataType::Bits));
                format!("{{ {}}}", joined(values, ", "))
            });
            let separator = format!(",\n{:1$}", "", CONSTANTS.len() + 3);
            put!(out, "{CONSTANTS} {{ {} }}", joined(vectors, &separator));
            Some(())
        }
        custom_data_class::MESSAGE => print_message(out, words, program),
        _ => None,
    }
}

fn print_message(out: &mut String, words: &[u32], program: &Program) -> Option<()> {
    let (&[id, _, characters, operand_count, operand_words], rest) = words.split_first_chunk()?;
    let (mut encoded, string) = rest.split_at_checked(operand_words as usize)?;
    put!(out, "{} \"", MESSAGES.iter().find(|message| message.0 == id)?.1);
    for byte in string.iter().flat_map(|word| word.to_le_bytes()).take(characters as usize) {
        match ESCAPES.iter().find(|escape| escape.0 == byte) {
            Some(escape) => put!(out, "\\{}", char::from(escape.1)),
            None if matches!(byte, b' '..=b'~') => out.push(char::from(byte)),
            None => put!(out, "\\x{byte:02x}"),
        }
    }
    out.push('"');
    // Indices refer to the program that they are decoded into.
    let version = program.tokens.first().copied();
    let mut arguments = Program { tokens: version.into_iter().collect(), ..Program::default() };
    for _ in 0..operand_count {
        let argument = decode_operand(&mut encoded, &mut arguments.relatives, 0).ok()?;
        *out += ", ";
        operand::print(
            out,
            &arguments,
            &argument,
            Style { data_type: DataType::Bits, ..Style::PLAIN },
        );
    }
    Some(())
}

/// Reads the statement at the cursor, if it is custom data.
pub fn parse(cursor: &mut Cursor, reader: &mut OperandReader) -> Parsed<Option<StatementDraft>> {
    let mut draft = StatementDraft::new(Opcode::CustomData);
    (draft.controls, draft.trailing) = if cursor.eat_word(CONSTANTS) {
        (custom_data_class::IMMEDIATE_CONSTANTS, cursor.braced(parse_vector)?.concat())
    } else if let Some(id) = cursor.word_as(|word| looked_up(MESSAGES, word)) {
        (custom_data_class::MESSAGE, parse_message(cursor, id, reader)?)
    } else {
        return Ok(None);
    };
    Ok(Some(draft))
}

/// Reads `undecipherable custom data`, which Microsoft's disassembler writes for a block that
/// doesn't affect what the shader does. Returns the block's words, which 3Dmigoto may add, or none.
pub fn parse_undecipherable(cursor: &mut Cursor) -> Parsed<Option<Vec<u32>>> {
    let mut ahead = *cursor;
    if !["undecipherable", "custom", "data"].iter().all(|word| ahead.eat_word(word)) {
        return Ok(None);
    }
    *cursor = ahead;
    let mut words = Vec::new();
    while !cursor.at_line_end() {
        let start = *cursor;
        let digits = cursor.take(preceded(opt(tag_no_case("0x")), hex_digit1));
        let word = digits.and_then(|digits| u32::from_str_radix(digits, 16).ok());
        words.push(word.ok_or_else(|| start.expected("a word in hexadecimal"))?);
        cursor.check_length(words.len())?;
    }
    match words[..] {
        [] => Ok(Some(words)),
        [token, length, ..]
            if token & 0x7ff == Opcode::CustomData as u32 && length as usize == words.len() =>
        {
            Ok(Some(words))
        }
        _ => Err(ahead.mistake("these words are not one block of custom data")),
    }
}

fn parse_vector(cursor: &mut Cursor) -> Parsed<[u32; 4]> {
    let start = *cursor;
    let values = cursor.braced(|cursor| parse_word(cursor, DataType::Bits))?;
    values.try_into().map_err(|_| start.mistake("a vector has four values"))
}

/// fxc doesn't escape quotes, so the string ends at the last one on its line.
fn parse_message(cursor: &mut Cursor, id: u32, reader: &mut OperandReader) -> Parsed<Vec<u32>> {
    let start = *cursor;
    cursor.expect('"')?;
    let quoted = cursor.rest_of_line().rsplit_once('"').map(|(string, _)| string);
    let quoted = quoted.ok_or_else(|| start.mistake("this string doesn't end"))?;
    cursor.adjacent((tag(quoted), char('"')));
    let mut string = unescape(quoted.as_bytes());
    let (mut count, mut encoded) = (0, Vec::new());
    while !cursor.at_statement_end() && cursor.eat(',') {
        reader.parse(cursor, Place::Source(DataType::Bits))?.encode(&mut encoded);
        cursor.check_length(encoded.len())?;
        count += 1;
    }
    let mut words = vec![id, PRINTF_FORMAT, string.len() as u32, count, encoded.len() as u32];
    string.resize((string.len() + 1).next_multiple_of(4), 0);
    words.extend(encoded);
    words.extend(string.as_chunks().0.iter().copied().map(u32::from_le_bytes));
    Ok(words)
}

fn unescape(mut text: &[u8]) -> Vec<u8> {
    let digit = |byte: &u8| char::from(*byte).to_digit(16).map(|value| value as u8);
    let mut bytes = Vec::new();
    loop {
        let (byte, length) = match text {
            [] => return bytes,
            [b'\\', b'x', high, low, ..] => match digit(high).zip(digit(low)) {
                Some((high, low)) => (high << 4 | low, 4),
                None => (b'x', 2),
            },
            [b'\\', letter, ..] => {
                let escape = ESCAPES.iter().find(|escape| escape.1 == *letter);
                (escape.map_or(*letter, |escape| escape.0), 2)
            }
            [byte, ..] => (*byte, 1),
        };
        bytes.push(byte);
        text = &text[length..];
    }
}
