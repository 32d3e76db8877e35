//! Reads a whole listing, and builds its container.

use nom::bytes::complete::{tag_no_case, take_while};
use nom::character::complete::{char, digit1, hex_digit1};
use nom::combinator::opt;

use super::cursor::{Cursor, Parsed, is_blank};
use super::statement::{self, StatementReader, Version};
use super::tables::{Tables, check_element_count, has_signature};
use super::{decode_text, decode_within, derive, looked_up};
use crate::container::signature::{self, SignatureKind};
use crate::container::{self, Container, Tag, rdef};
use crate::dxbc::{Opcode, Program, Stage, global_flags};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;

/// Turns a listing in fxc's syntax into a signed container.
///
/// The listing is a string, or the bytes of a file in UTF-8 or UTF-16. Signatures come from its
/// comment tables, or else from its declarations. A mistake has a [place](Error::text_position).
///
/// ```
/// let dxbc = dxspv::assemble("ps_5_0\ndcl_output o0.xyzw\nmov o0.xyzw, l(1.0)\nret")?;
/// let shader = dxspv::Shader::decode(&dxbc, &dxspv::Options::default())?;
/// assert_eq!(shader.output_signature()[0].semantic(), "SV_Target");
/// # Ok::<(), dxspv::Error>(())
/// ```
pub fn assemble(listing: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
    let text = decode_within(listing.as_ref(), limits::LISTING_CHARACTERS, "the listing")?;
    let (container, _) = build(Cursor::new(&text)).map_err(|mistake| mistake.into_error(&text))?;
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

/// Whether a line of `text` starts with a version such as `ps_5_0`, as no line of HLSL does.
pub fn looks_like_listing(text: &str) -> bool {
    let is_version = |line| {
        let mut cursor = Cursor::new(line);
        skip_numbering(&mut cursor);
        cursor.word_as(Version::parse).is_some() && cursor.at_line_end()
    };
    text.split(['\n', '\r']).any(is_version)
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
    let (version, comments) = find_version(&mut cursor)?;
    let mut tables = Tables::default();
    for mut comment in comments {
        tables.read_line(&mut comment, version.stage)?;
    }
    let version_line = cursor;
    let mut code = Code::new(version);
    code.read(&mut cursor)?;
    let (program, mut bytes) = code.decode(version_line)?;
    bytes.extend(&code.tail);

    let mut chunks = Vec::new();
    if !tables.names.is_empty() {
        chunks.push((*b"RDEF", rdef::write_names(&tables.names, &program)));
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

/// Passes over the instruction number and the byte offset of `fxc /Ni /No`.
fn skip_numbering(cursor: &mut Cursor) {
    let offset = || opt((tag_no_case("0x"), hex_digit1));
    let blanks = || take_while(is_blank);
    if cursor.at_number() {
        cursor.take((offset(), opt(digit1), blanks(), offset(), blanks(), char(':')));
    }
}

/// Goes to the version line, and returns the comments before it.
///
/// Direct3D 9 code is passed over, since fxc lists that of a level 9 shader first. So is the banner
/// that fxc prints before a listing on standard output.
fn find_version<'a>(cursor: &mut Cursor<'a>) -> Parsed<(Version, Vec<Cursor<'a>>)> {
    let mut comments = Vec::new();
    let mut older = None;
    let missing = "a version, such as ps_5_0";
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
            comments.push(comment);
        } else if let Some(version) = { *cursor }.word_as(Version::parse) {
            match version.model {
                (4 | 5, 0 | 1) => return Ok((version, comments)),
                (..4, _) => older = older.or(Some((*cursor, version))),
                _ => return Err(unsupported(*cursor, version)),
            }
        } else if cursor.at_open_comment() || older.is_none() && !is_preamble(*cursor) {
            return Err(cursor.expected(missing));
        }
        if !cursor.next_line() {
            let older = older.map(|(line, version)| unsupported(line, version));
            return Err(older.unwrap_or_else(|| cursor.expected(missing)));
        }
    }
}

fn is_preamble(mut line: Cursor) -> bool {
    line.at_line_end() || line.eat('#') || line.eat_word("Microsoft") || line.eat_word("Copyright")
}

/// The code chunk, as far as it has been read.
struct Code<'a> {
    reader: StatementReader,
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
        let mut draft = if cursor.at_line_end() { None } else { Some(self.reader.parse(cursor)?) };
        let mut exact = None;
        if let Some(comment) = cursor.comment() {
            let cursor = &mut { comment };
            if cursor.eat_annotation("tokens") {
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
        self.places.push((self.tokens.len(), start));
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

fn chunk_bytes(version_token: u32, statements: &[u32]) -> Vec<u8> {
    let header = [version_token, statements.len() as u32 + 2];
    header.iter().chain(statements).flat_map(|token| token.to_le_bytes()).collect()
}
