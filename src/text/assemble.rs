//! Reads a whole listing, and builds its container.

use super::cursor::{Cursor, Parsed};
use super::operand::OperandReader;
use super::preamble::{find_version, skip_numbering};
use super::statement::{self, StatementReader, Version};
use super::tables::{Tables, check_element_count, has_signature};
use super::{custom_data, decode_text, decode_within, derive, looked_up};
use crate::container::signature::{self, SignatureKind};
use crate::container::{self, Container, Tag, layouts, rdef};
use crate::dxbc::{Opcode, Program, global_flags};
use crate::error::{Error, Result};
use crate::interface::Stage;
use crate::limits;

/// Turns a listing in fxc's syntax into a signed container.
///
/// The listing is a string, or the bytes of a file in UTF-8 or UTF-16. Signatures come from its
/// comment tables, or else from its declarations.
/// A slip whose meaning is plain, such as a semicolon after a statement, is logged as a warning.
///
/// ```
/// let dxbc = dxspv::assemble("ps_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0)\nret")?;
/// let shader = dxspv::Shader::decode(&dxbc, &dxspv::Options::default())?;
/// assert_eq!(shader.output_signature()[0].semantic(), "SV_Target");
/// # Ok::<(), dxspv::Error>(())
/// ```
///
/// # Errors
///
/// [`Syntax`](crate::ErrorKind::Syntax), with its [place](Error::text_position), for a mistake, and
/// [`LimitExceeded`](crate::ErrorKind::LimitExceeded) for a listing that is too large. HLSL, DXIL
/// and Direct3D 9 text have kinds of their own. Only syntax is checked: an undeclared register is
/// an error when the container is translated.
pub fn assemble(listing: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
    assemble_from_line(listing.as_ref(), Some(1))
}

/// As [`assemble`], for a part of a file. Warnings count its lines from `first_line`; without
/// one there are none, as suits a second reading.
pub fn assemble_from_line(listing: &[u8], first_line: Option<usize>) -> Result<Vec<u8>> {
    let text = decode_within(listing, limits::LISTING_CHARACTERS, "the listing")?;
    let (container, code) = build(Cursor::new(&text)).map_err(|it| it.into_error(&text))?;
    if let Some(first_line) = first_line {
        code.operands.slips.log(&text, first_line);
    }
    Ok(container)
}

/// An error about a statement of the container that `listing` assembles to, at its line instead.
pub fn place_in_listing(error: &Error, listing: &[u8]) -> Option<Error> {
    error.instruction()?;
    let text = decode_text(listing);
    let (container, code) = build(Cursor::new(&text)).ok()?;
    let code_offset = Container::parse(&container).ok()?.code().ok()?.offset;
    let place = code.place_of(error.byte_offset()?.checked_sub(code_offset)?)?;
    Some(place.refusal(error.kind(), error.message()).into_error(&text))
}

/// The tag that fxc gives to a code chunk: `SHEX` if Direct3D 10 couldn't run it.
pub fn usual_code_tag(program: &Program) -> Tag {
    let has_newer_flags = program.declarations().any(|it| {
        it.opcode == Opcode::DclGlobalFlags
            && it.controls() & !global_flags::REFACTORING_ALLOWED != 0
    });
    let is_newer = program.shader_model().0 > 4 || program.stage() == Some(Stage::Compute);
    if is_newer || has_newer_flags { *b"SHEX" } else { *b"SHDR" }
}

fn build(mut cursor: Cursor) -> Parsed<(Vec<u8>, Code)> {
    // The tables come before the version, but can't be read without its stage.
    let version = find_version(&mut { cursor }, |_| Ok(()))?;
    let mut tables = Tables::default();
    find_version(&mut cursor, |mut comment| tables.read_line(&mut comment, version.stage))?;
    let version_line = cursor;
    let mut code = Code::new(version);
    code.read(&mut cursor)?;
    let (program, mut bytes) = code.decode(version_line)?;
    bytes.extend(&code.tail);

    let mut chunks = Vec::new();
    if !tables.names.is_empty() || !tables.layouts.buffers.is_empty() {
        let mut chunk = rdef::write_names(&tables.names, program.stage(), program.shader_model());
        layouts::append(&mut chunk, &tables.layouts.buffers, program.shader_model().0 >= 5);
        chunks.push((*b"RDEF", chunk));
    }
    let kinds = [SignatureKind::Input, SignatureKind::Output, SignatureKind::PatchConstant];
    for ((kind, listed), derived) in
        kinds.into_iter().zip(tables.signatures).zip(derive::signatures(&program))
    {
        let is_due = has_signature(kind, version.stage);
        let elements = listed.unwrap_or(if is_due { derived } else { Vec::new() });
        if is_due || !elements.is_empty() {
            check_element_count(elements.len(), version_line)?;
            chunks.push(signature::write(kind, &elements));
        }
    }
    chunks.push((code.tag.unwrap_or_else(|| usual_code_tag(&program)), bytes));
    if tables.feature_flags != 0 {
        chunks.push((*b"SFI0", tables.feature_flags.to_le_bytes().into()));
    }
    let chunks: Vec<_> = chunks.iter().map(|(tag, data)| (*tag, &data[..])).collect();
    let container = container::write(&chunks);
    // Its size must be within the reader's limit.
    Container::parse(&container).map_err(|error| version_line.blame(&error))?;
    Ok((container, code))
}

/// The code chunk, as far as it has been read.
struct Code<'a> {
    reader: StatementReader,
    operands: OperandReader,
    tokens: Vec<u32>,
    /// For each statement, its first token's index and its text.
    places: Vec<(usize, Cursor<'a>)>,
    tag: Option<Tag>,
    tail: Vec<u8>,
}

impl<'a> Code<'a> {
    fn new(version: Version) -> Self {
        Self {
            reader: StatementReader::new(version),
            operands: OperandReader::new(version),
            tokens: vec![version.token(), 0],
            places: Vec::new(),
            tag: None,
            tail: Vec::new(),
        }
    }

    /// Reads from the version line on.
    fn read(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        cursor.word();
        cursor.expect_line_end()?;
        if let Some(mut comment) = cursor.comment()
            && comment.eat_annotation("tokens")
        {
            let start = comment;
            let token = comment.number()?;
            if token & !0xff00 != self.tokens[0] {
                return Err(start.mistake("this token is of another version; delete the comment"));
            }
            self.tokens[0] = token;
        }
        while cursor.next_line() {
            if !cursor.eat('#') {
                self.read_line(cursor)?;
            } else if cursor.eat_word("endif") {
                // The rest of a header from `fxc /Fh` is the container as a C array.
                if cursor.rest().contains('{') {
                    let message = "the header's listing is read, whose floats are rounded, \
                        and not the byte array below";
                    self.operands.slips.note(*cursor, message);
                }
                break;
            } else if !cursor.eat_word("line") {
                return Err(cursor.expected("`line`, the only directive that a listing has"));
            }
        }
        Ok(())
    }

    fn read_line(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        skip_numbering(cursor);
        let start = *cursor;
        if let Some(words) = custom_data::parse_undecipherable(cursor)? {
            return self.push(start, words);
        }
        if is_comment_border(start) {
            self.operands.slips.note(start, "this is left from a comment, and is passed over");
            return Ok(());
        }
        let earlier_slips = self.operands.slips.count();
        let mut draft = match cursor.at_statement_end() {
            true => None,
            false => Some(self.reader.parse(cursor, &mut self.operands)?),
        };
        if !cursor.at_line_end() {
            let (stray, symbol) = (*cursor, cursor.peek().unwrap_or_default());
            while cursor.eat(';') || cursor.eat(',') {}
            let message = format_args!("the `{symbol}` at the end of the line is passed over");
            self.operands.slips.note(stray, message);
        }
        let mut exact = None;
        if let Some(comment) = cursor.comment() {
            let cursor = &mut { comment };
            if cursor.eat_annotation("tokens") {
                // The tokens leave no doubt about what the line means.
                self.operands.slips.truncate(earlier_slips);
                exact = Some((comment, cursor.numbers()?));
                cursor.expect_line_end()?;
            } else if let Some(draft) = draft.as_mut().filter(|_| cursor.eat_annotation("pad")) {
                draft.trailing.extend(cursor.numbers()?);
                cursor.expect_line_end()?;
            } else {
                self.read_chunk_annotation(cursor)?;
            }
        }
        let encoded = draft.map(|draft| draft.encode()).transpose();
        let words = match (encoded.map_err(|error| start.blame(&error))?, exact) {
            (Some(words), Some((comment, exact))) if !self.reads_as(&exact, &words) => {
                return Err(
                    comment.mistake("these tokens don't say what the line does; delete them")
                );
            }
            (_, Some((_, words))) | (Some(words), None) => words,
            (None, None) => return Ok(()),
        };
        self.push(start, words)
    }

    /// Adds a statement. The decoder has these limits too, but would come only after the last line.
    fn push(&mut self, place: Cursor<'a>, words: Vec<u32>) -> Parsed<()> {
        if words.is_empty() {
            return Ok(());
        }
        let (count, what) = (
            self.places.len() as u32 + 1,
            "the number of instructions and declarations, up to here,",
        );
        limits::at_most(count, limits::STATEMENTS, what).map_err(|error| place.blame(&error))?;
        place.check_length(self.tokens.len() + words.len())?;
        self.places.push((self.tokens.len(), place));
        self.tokens.extend(words);
        Ok(())
    }

    fn read_chunk_annotation(&mut self, cursor: &mut Cursor) -> Parsed<()> {
        if cursor.eat_annotation("chunk") {
            let tags = [(*b"SHDR", "SHDR"), (*b"SHEX", "SHEX")];
            let tag = cursor.word_as(|word| looked_up(&tags, word));
            self.tag = Some(tag.ok_or_else(|| cursor.expected("SHDR or SHEX"))?);
        } else if cursor.eat_annotation("tail") {
            while !cursor.at_line_end() {
                self.tail.push(cursor.number_to(0xff)? as u8);
            }
        }
        Ok(())
    }

    /// Whether `exact` is one statement whose text assembles to `words`. Without this check, an
    /// edit to a line with `@tokens` would be lost.
    fn reads_as(&self, exact: &[u32], words: &[u32]) -> bool {
        let mut program = Program::default();
        if program.decode(&chunk_bytes(self.tokens[0], exact), 0).is_err() {
            return false;
        }
        let [statement] = &program.statements[..] else {
            return false;
        };
        let draft = statement::print(&program, statement).and_then(|it| self.reader.read_back(&it));
        draft.is_some_and(|draft| draft.encode().is_ok_and(|encoded| encoded == words))
    }

    fn decode(&self, version_line: Cursor) -> Parsed<(Program, Vec<u8>)> {
        let bytes = chunk_bytes(self.tokens[0], &self.tokens[2..]);
        let mut program = Program::default();
        program.decode(&bytes, 0).map_err(|error| {
            let place = error.byte_offset().and_then(|offset| self.place_of(offset));
            place.unwrap_or(version_line).blame(&error)
        })?;
        Ok((program, bytes))
    }

    /// The text of the statement at this byte of the chunk.
    fn place_of(&self, offset: usize) -> Option<Cursor<'a>> {
        self.places.iter().rfind(|place| place.0 <= offset / 4).map(|place| place.1)
    }
}

/// Whether the line is like `~~~~*/`, which ends the listing within 3Dmigoto's HLSL files.
fn is_comment_border(mut line: Cursor) -> bool {
    matches!(line.peek(), Some('~' | '*'))
        && line.rest_of_line().trim_end().chars().all(|symbol| "~*/".contains(symbol))
}

fn chunk_bytes(version_token: u32, statements: &[u32]) -> Vec<u8> {
    let header = [version_token, statements.len() as u32 + 2];
    header.iter().chain(statements).flat_map(|token| token.to_le_bytes()).collect()
}
