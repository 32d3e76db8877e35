//! A program as a tree that can hold any nonsense, and is written with the right lengths.
//!
//! It reads the tokens itself, since the decoder under test keeps only what makes sense.

use dxspv::Opcode;
use dxspv::unstable::vocabulary::{self, OpcodeInfo, opcode_flags};

pub const EXTENDED: u32 = 1 << 31;
const LENGTH: u32 = 0x7f << 24;
const DEEPEST_INDEX: u32 = 8;

/// Replaces `width` bits of `word`, from bit `start` on.
pub fn set_field(word: &mut u32, start: u32, width: u32, value: u32) {
    let mask = ((1 << width) - 1) << start;
    *word = *word & !mask | value << start & mask;
}

#[derive(Clone, Default)]
pub struct Index {
    pub constant: Option<u32>,
    /// Whether the constant takes two words.
    pub is_wide: bool,
    pub register: Option<Operand>,
}

#[derive(Clone, Default)]
pub struct Operand {
    /// Its components and kind. The rest of the token follows from the other fields.
    pub token: u32,
    pub extension: Option<u32>,
    /// What an immediate takes its words from.
    pub values: [u32; 4],
    pub indices: Vec<Index>,
}

impl Operand {
    pub fn kind(&self) -> u32 {
        self.token >> 12 & 0xff
    }

    fn value_words(&self) -> usize {
        match (self.kind(), self.token & 2) {
            (4 | 5, 2) => 4,
            (4, _) => 1,
            (5, _) => 2,
            _ => 0,
        }
    }

    fn read(words: &mut &[u32], depth: u32) -> Option<Self> {
        let token = *words.split_off_first().filter(|_| depth < DEEPEST_INDEX)?;
        let mut operand = Self { token: token & 0xf_ffff, ..Self::default() };
        if token & EXTENDED != 0 {
            operand.extension = Some(*words.split_off_first()?);
        }
        let count = operand.value_words();
        operand.values[..count].copy_from_slice(words.split_off(..count)?);
        for at in 0..token >> 20 & 3 {
            let form = token >> (22 + 3 * at) & 7;
            let constant = words.split_off(..*[1, 2, 0, 1, 2].get(form as usize)?)?;
            let register = if form >= 2 { Some(Self::read(words, depth + 1)?) } else { None };
            let is_wide = constant.len() == 2;
            operand.indices.push(Index { constant: constant.last().copied(), is_wide, register });
        }
        Some(operand)
    }

    fn write(&self, words: &mut Vec<u32>) {
        let (start, indices) = (words.len(), &self.indices[..self.indices.len().min(3)]);
        let extended = self.extension.map_or(0, |_| EXTENDED);
        words.push(self.token | (indices.len() as u32) << 20 | extended);
        words.extend(self.extension);
        words.extend(&self.values[..self.value_words()]);
        for (at, index) in indices.iter().enumerate() {
            let form = match (index.constant, &index.register) {
                (None, Some(_)) => 2,
                (constant, register) => {
                    words.extend(index.is_wide.then_some(0));
                    words.push(constant.unwrap_or(0));
                    3 * u32::from(register.is_some()) + u32::from(index.is_wide)
                }
            };
            words[start] |= form << (22 + 3 * at);
            index.register.iter().for_each(|register| register.write(words));
        }
    }
}

#[derive(Clone, Default)]
pub struct Statement {
    pub token: u32,
    pub extensions: Vec<u32>,
    /// Of an `fcall`.
    pub call_site: u32,
    pub operands: Vec<Operand>,
    pub trailing: Vec<u32>,
}

impl Statement {
    pub fn new(opcode: Opcode) -> Self {
        Self { token: opcode as u32, ..Self::default() }
    }

    pub fn opcode(&self) -> Option<Opcode> {
        let found = Opcode::ALL.binary_search_by_key(&(self.token & 0x7ff), |&it| it as u32);
        found.ok().map(|at| Opcode::ALL[at])
    }

    pub fn row(&self) -> &'static OpcodeInfo {
        vocabulary::row(self.opcode().unwrap_or(Opcode::Nop))
    }

    fn has_length_word(&self) -> bool {
        self.opcode() == Some(Opcode::CustomData)
            || self.token & EXTENDED != 0 && self.row().flags & opcode_flags::LONG != 0
    }

    fn read(words: &mut &[u32]) -> Option<Self> {
        let mut statement = Self { token: *words.first()?, ..Self::default() };
        let mut body;
        if statement.has_length_word() {
            body = words.split_off(..*words.get(1)? as usize)?.get(2..)?;
        } else {
            body = words.split_off(..(statement.token >> 24 & 0x7f) as usize)?.get(1..)?;
            while statement.extensions.last().unwrap_or(&statement.token) & EXTENDED != 0 {
                statement.extensions.push(*body.split_off_first()?);
            }
            statement.token &= !(EXTENDED | LENGTH);
        }
        if statement.opcode() == Some(Opcode::FCall) {
            statement.call_site = *body.split_off_first()?;
        }
        let operands = statement.row().roles.iter().map_while(|_| Operand::read(&mut body, 0));
        statement.operands = operands.collect();
        statement.trailing = body.to_vec();
        Some(statement)
    }

    fn write(&self, words: &mut Vec<u32>) {
        let start = words.len();
        words.push(self.token);
        if self.has_length_word() {
            words.push(0);
        } else {
            for extension in &self.extensions {
                let previous = words.len() - 1;
                words[previous] |= EXTENDED;
                words.push(extension & !EXTENDED);
            }
        }
        words.extend((self.opcode() == Some(Opcode::FCall)).then_some(self.call_site));
        self.operands.iter().for_each(|operand| operand.write(words));
        words.extend(&self.trailing);
        let length = (words.len() - start) as u32;
        if self.has_length_word() {
            words[start + 1] = length;
        } else {
            set_field(&mut words[start], 24, 7, length);
        }
    }
}

#[derive(Clone, Default)]
pub struct Code {
    pub version: u32,
    pub statements: Vec<Statement>,
}

impl Code {
    /// Reads a code chunk, as far as its statements can be told apart.
    pub fn read(chunk: &[u8]) -> Self {
        let words: Vec<_> = chunk.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)).collect();
        let [version, length, ..] = words[..] else { return Self::default() };
        let mut rest = &words[2..(length as usize).clamp(2, words.len())];
        Self { version, statements: std::iter::from_fn(|| Statement::read(&mut rest)).collect() }
    }

    pub fn write(&self) -> Vec<u8> {
        let mut words = vec![self.version, 0];
        self.statements.iter().for_each(|statement| statement.write(&mut words));
        words[1] = words.len() as u32;
        words.into_iter().map(u32::to_le_bytes).collect::<Vec<_>>().into_flattened()
    }
}
