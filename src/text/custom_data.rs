//! The custom data that has a syntax: the immediate constant buffer, `printf` and `errorf`.

use nom::bytes::complete::take_till;
use nom::character::complete::char;
use nom::sequence::terminated;

use super::cursor::{Cursor, Parsed};
use super::number::{format_word, parse_word};
use super::operand::{self, OperandReader, Place, Style};
use super::{joined, looked_up, put};
use crate::dxbc::encode::StatementDraft;
use crate::dxbc::{DataType, Instruction, Opcode, Program, custom_data_class, decode_operand};

const CONSTANTS: &str = "dcl_immediateConstantBuffer";
const MESSAGES: &[(u32, &str)] = &[(0x0020_0102, "printf"), (0x0020_0103, "errorf")];
const PRINTF_FORMAT: u32 = 1;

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
        match byte {
            // Quotes aren't escaped, so the string could seem to end before a comment.
            b'*' if out.ends_with('/') => *out += "\\x2a",
            b' '..=b'~' => out.push(char::from(byte)),
            _ => put!(out, "{}", byte.escape_ascii()),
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
pub fn parse(cursor: &mut Cursor, reader: OperandReader) -> Parsed<Option<StatementDraft>> {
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

fn parse_vector(cursor: &mut Cursor) -> Parsed<[u32; 4]> {
    let start = *cursor;
    let values = cursor.braced(|cursor| parse_word(cursor, DataType::Bits))?;
    values.try_into().map_err(|_| start.mistake("a vector has four values"))
}

/// fxc doesn't escape quotes, so the string ends at the first one that only operands follow.
fn parse_message(cursor: &mut Cursor, id: u32, reader: OperandReader) -> Parsed<Vec<u32>> {
    let mut mistake = cursor.mistake("this string doesn't end");
    cursor.expect('"')?;
    let mut string = Vec::new();
    let to_quote = || terminated(take_till(|next| matches!(next, '"' | '\n' | '\r')), char('"'));
    while let Some(part) = cursor.adjacent(to_quote()) {
        string.extend(part.bytes());
        let mut ahead = *cursor;
        match parse_arguments(&mut ahead, reader) {
            Ok((count, encoded)) => {
                *cursor = ahead;
                let mut words =
                    vec![id, PRINTF_FORMAT, string.len() as u32, count, encoded.len() as u32];
                string.resize((string.len() + 1).next_multiple_of(4), 0);
                words.extend(encoded);
                words.extend(string.as_chunks().0.iter().copied().map(u32::from_le_bytes));
                return Ok(words);
            }
            Err(found) => mistake = found,
        }
        string.push(b'"');
    }
    Err(mistake)
}

fn parse_arguments(cursor: &mut Cursor, reader: OperandReader) -> Parsed<(u32, Vec<u32>)> {
    let (mut count, mut encoded) = (0, Vec::new());
    while cursor.eat(',') {
        reader.parse(cursor, Place::Source(DataType::Bits))?.encode(&mut encoded);
        count += 1;
    }
    cursor.expect_line_end()?;
    Ok((count, encoded))
}
