//! One statement of any kind, and the version line that stands before them all.

use std::collections::HashMap;

use nom::bytes::complete::take;

use super::cursor::{Cursor, Parsed};
use super::operand::OperandReader;
use super::{custom_data, declaration, instruction, named};
use crate::dxbc::encode::{StatementDraft, version_token};
use crate::dxbc::{Instruction, Opcode, Program};
use crate::interface::Stage;

const LIBRARY: &str = "lib";

/// Names from the specification that fxc doesn't use.
const ALIASES: &[(&str, Opcode)] = &[
    ("ld2dms", Opcode::LdMs),
    ("ld2dms_s", Opcode::LdMsS),
    ("emitthencut", Opcode::EmitThenCut),
    ("emitthencut_stream", Opcode::EmitThenCutStream),
    ("dcl_maxoutputvertexcount", Opcode::DclMaxOut),
];

/// A line such as `ps_5_0`.
#[derive(Clone, Copy, Debug)]
pub struct Version {
    /// `None` is a library function.
    pub stage: Option<Stage>,
    pub model: (u8, u8),
}

impl Version {
    pub fn of(program: &Program) -> Self {
        Self { stage: program.stage(), model: program.shader_model() }
    }

    /// It may be of any shader model. Profiles such as `ps_2_x` have minor version 0.
    pub fn parse(word: &str) -> Option<Self> {
        // The level 9 code of a library function is listed as `lib_4_0_ps_2_x`.
        let word = word.strip_prefix("lib_4_0_").filter(|it| it.contains("s_2_")).unwrap_or(word);
        let mut parts = word.splitn(4, '_');
        let (name, major, minor) = (parts.next()?, parts.next()?.parse().ok()?, parts.next()?);
        let stage = named(Stage::ALL, Stage::name, name);
        let is_known = stage.is_some() || name.eq_ignore_ascii_case(LIBRARY);
        let minor = minor.parse().ok().or((major < 4).then_some(0))?;
        let is_level_9 = |rest: &str| rest.to_ascii_lowercase().starts_with("level_9");
        let is_whole = parts.next().is_none_or(is_level_9);
        (is_known && is_whole).then_some(Self { stage, model: (major, minor) })
    }

    pub fn token(self) -> u32 {
        version_token(self.stage, self.model)
    }

    pub fn name(self) -> String {
        format!("{}_{}_{}", self.stage.map_or(LIBRARY, Stage::name), self.model.0, self.model.1)
    }
}

/// The text of a statement, if the syntax has one.
pub fn print(program: &Program, statement: &Instruction) -> Option<String> {
    let mut text = String::with_capacity(64);
    match statement.opcode {
        Opcode::CustomData => custom_data::print(&mut text, program, statement)?,
        opcode if opcode.is_declaration() => declaration::print(&mut text, program, statement)?,
        _ => instruction::print(&mut text, program, statement),
    }
    Some(text)
}

/// Reads the statements of one program.
pub struct StatementReader {
    /// In small letters.
    mnemonics: HashMap<String, Opcode>,
    longest_mnemonic: usize,
    version: Version,
}

impl StatementReader {
    pub fn new(version: Version) -> Self {
        let own = Opcode::ALL.iter().map(|&opcode| (opcode.mnemonic(), opcode));
        let all = own.filter(|row| row.1 != Opcode::CustomData).chain(ALIASES.iter().copied());
        let mnemonics: HashMap<_, _> =
            all.map(|(name, opcode)| (name.to_ascii_lowercase(), opcode)).collect();
        Self {
            longest_mnemonic: mnemonics.keys().map(String::len).max().unwrap_or(0),
            mnemonics,
            version,
        }
    }

    /// The opcode whose mnemonic is the longest start of `word`, and that length.
    fn opcode(&self, word: &str) -> Option<(Opcode, usize)> {
        let word = word[..word.len().min(self.longest_mnemonic + 1)].to_ascii_lowercase();
        let mut start = word.as_str();
        loop {
            match self.mnemonics.get(start) {
                Some(&opcode) => return Some((opcode, start.len())),
                None => start = start.rsplit_once('_')?.0,
            }
        }
    }

    /// Reads up to the end of the line, or to the comment or the stray punctuation there.
    pub fn parse(
        &self,
        cursor: &mut Cursor,
        operands: &mut OperandReader,
    ) -> Parsed<StatementDraft> {
        let word = { *cursor }.word().ok_or_else(|| cursor.expected("an instruction"))?;
        let draft = if let Some((opcode, length)) = self.opcode(word) {
            cursor.take(take(length));
            let parse =
                if opcode.is_declaration() { declaration::parse } else { instruction::parse };
            parse(cursor, opcode, operands)?
        } else if let Some(draft) = custom_data::parse(cursor, operands)? {
            draft
        } else if Version::parse(word).is_some() {
            return Err(cursor.mistake("a second shader starts here, but a listing holds one"));
        } else {
            return Err(cursor.mistake(format!("unknown instruction `{word:.60}`")));
        };
        if !cursor.at_statement_end() {
            return Err(cursor.expected("the end of the line"));
        }
        Ok(draft)
    }

    /// What the text of one statement, and nothing more, assembles to.
    pub fn read_back(&self, text: &str) -> Option<StatementDraft> {
        let mut cursor = Cursor::new(text);
        let draft = self.parse(&mut cursor, &mut OperandReader::new(self.version));
        draft.ok().filter(|_| cursor.peek().is_none())
    }
}
