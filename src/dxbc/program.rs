//! A decoded program: flat arrays, with no allocation for each instruction.

use super::{Opcode, Operand, ReturnType, opcode_flags};
use crate::error::Error;
use crate::interface::{Dimension, Stage};

/// The program type of a library function, in the version token.
pub const LIBRARY_PROGRAM_TYPE: u32 = 0xfff0;

/// The bit of a token that says that an extended one follows.
pub const EXTENDED: u32 = 1 << 31;

/// The types of extended opcode tokens.
pub mod extension_type {
    pub const TEXEL_OFFSET: u32 = 1;
    pub const DIMENSION: u32 = 2;
    pub const RETURN_TYPE: u32 = 3;
}

/// The flags of `sync`, within [`Instruction::controls`].
pub mod sync_flags {
    pub const THREADS: u32 = 1;
    pub const SHARED_MEMORY: u32 = 2;
    pub const UAV_GROUP: u32 = 4;
    pub const UAV_GLOBAL: u32 = 8;
}

/// An instruction or a declaration. [`Program::operands`] gives its operands.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    pub(crate) opcode: Opcode,
    pub(crate) operand_count: u8,
    /// Extended opcode tokens. The length word of a long instruction is none.
    pub(crate) extension_count: u8,
    /// Words from the opcode token to the end of the operands.
    pub(crate) head_words: u8,
    pub(crate) token: u32,
    /// The index of the opcode token in `Program::tokens`.
    pub(crate) position: u32,
    pub(crate) length: u32,
    pub(crate) first_operand: u32,
}

impl Instruction {
    /// The operation.
    #[inline]
    pub fn opcode(&self) -> Opcode {
        self.opcode
    }

    /// Whether it has `_sat`.
    #[inline]
    pub fn saturates(&self) -> bool {
        self.token >> 13 & 1 != 0 && self.opcode.has(opcode_flags::SATURATES)
    }

    /// Whether a conditional instruction has `_nz`, not `_z`.
    #[inline]
    pub fn tests_nonzero(&self) -> bool {
        self.token >> 18 & 1 != 0
    }

    /// The components marked `precise`; bit 0 is x.
    #[inline]
    pub fn precise_mask(&self) -> u8 {
        (self.token >> 19 & 0xf) as u8
    }

    /// Bits 11 to 23 of the opcode token, whose meaning depends on the opcode.
    #[inline]
    pub(crate) fn controls(&self) -> u32 {
        self.token >> 11 & 0x1fff
    }
}

/// The code of a shader, decoded.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The code chunk, from the version token to the length that it states.
    pub(crate) tokens: Vec<u32>,
    /// Where the tokens start in the container.
    pub(crate) byte_offset: usize,
    /// Declarations and instructions in their order, which hull shaders and streams depend on.
    pub(crate) statements: Vec<Instruction>,
    pub(crate) operands: Vec<Operand>,
    /// The operands inside indices.
    pub(crate) relatives: Vec<Operand>,
    /// The highest number of an `r#`.
    pub(crate) highest_temp: u32,
    /// Whether an `o#` has a relative index.
    pub(crate) indexes_outputs: bool,
}

impl Program {
    #[inline]
    fn version_token(&self) -> u32 {
        self.tokens.first().copied().unwrap_or_default()
    }

    /// The stage, or `None` for a library function.
    pub fn stage(&self) -> Option<Stage> {
        Stage::from_number(self.version_token() >> 16)
    }

    /// The major and minor version.
    pub fn shader_model(&self) -> (u8, u8) {
        let version = self.version_token() as u8;
        (version >> 4, version & 0xf)
    }

    /// Whether resources are named by range and register, as from Shader Model 5.1 on.
    pub(crate) fn has_ranges(&self) -> bool {
        self.version_token() as u8 >= 0x51
    }

    /// The declarations, in order.
    pub fn declarations(&self) -> impl Iterator<Item = &Instruction> {
        self.statements.iter().filter(|statement| statement.opcode.is_declaration())
    }

    /// The instructions, in order.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.statements.iter().filter(|statement| !statement.opcode.is_declaration())
    }

    /// The operands of one of this program's instructions, destinations first.
    #[inline]
    pub fn operands(&self, instruction: &Instruction) -> &[Operand] {
        let first = instruction.first_operand as usize;
        let range = first..first + usize::from(instruction.operand_count);
        self.operands.get(range).unwrap_or_else(no_operands)
    }

    /// The register that index number `index` of `operand` adds to its constant part.
    #[inline]
    pub fn relative_index(&self, operand: &Operand, index: usize) -> Option<&Operand> {
        if index > 2 || !operand.is_relative(index) {
            return None;
        }
        let earlier = (operand.relative & ((1 << index) - 1)).count_ones();
        self.relatives.get((operand.values[3] + earlier) as usize)
    }

    /// The registers in all of `operand`'s indices.
    #[inline]
    pub(crate) fn relative_indices(&self, operand: &Operand) -> &[Operand] {
        if operand.relative == 0 {
            return &[];
        }
        &self.relatives[operand.values[3] as usize..][..operand.relative.count_ones() as usize]
    }

    /// All words of the instruction.
    #[inline]
    pub(crate) fn words(&self, instruction: &Instruction) -> &[u32] {
        &self.tokens[instruction.position as usize..][..instruction.length as usize]
    }

    /// The words after the operands: a declaration's numbers, custom data, or padding.
    #[inline]
    pub(crate) fn trailing_words(&self, instruction: &Instruction) -> &[u32] {
        &self.words(instruction)[usize::from(instruction.head_words)..]
    }

    #[inline]
    pub(crate) fn extensions(&self, instruction: &Instruction) -> &[u32] {
        &self.words(instruction)[1..][..usize::from(instruction.extension_count)]
    }

    #[inline]
    fn extension(&self, instruction: &Instruction, kind: u32) -> Option<u32> {
        self.extensions(instruction).iter().copied().find(|token| token & 0x3f == kind)
    }

    /// The immediate offset in u, v and w.
    #[inline]
    pub(crate) fn texel_offset(&self, instruction: &Instruction) -> [i32; 3] {
        let token = self.extension(instruction, extension_type::TEXEL_OFFSET).unwrap_or(0);
        [19, 15, 11].map(|shift| (token << shift) as i32 >> 28)
    }

    /// The dimension and structure stride that an `_indexable` instruction states.
    pub(crate) fn stated_dimension(&self, instruction: &Instruction) -> Option<(Dimension, u32)> {
        let token = self.extension(instruction, extension_type::DIMENSION)?;
        Some((Dimension::from_number(token >> 6 & 0x1f)?, token >> 11 & 0xfff))
    }

    /// The return type of x that an `_indexable` instruction states.
    pub(crate) fn stated_return_type(&self, instruction: &Instruction) -> Option<ReturnType> {
        let token = self.extension(instruction, extension_type::RETURN_TYPE)?;
        ReturnType::from_number(token >> 6 & 0xf)
    }

    /// The position in the function table that an `fcall` calls.
    pub(crate) fn call_site(&self, fcall: &Instruction) -> u32 {
        self.words(fcall)[1 + (fcall.token >> 31) as usize]
    }

    /// Whether statement number `index` comes right after a `case` or `default`.
    pub(crate) fn follows_case_label(&self, index: usize) -> bool {
        let previous = self.statements[..index].last();
        previous.is_some_and(|previous| matches!(previous.opcode, Opcode::Case | Opcode::Default))
    }

    /// Adds the place of statement number `index` to an error.
    #[cold]
    pub(crate) fn locate(&self, error: Error, index: usize) -> Error {
        match self.statements.get(index) {
            Some(statement) => error
                .at_byte(self.byte_offset + 4 * statement.position as usize)
                .in_instruction(index, statement.opcode.mnemonic()),
            None => error.at_byte(self.byte_offset + 4 * self.tokens.len()),
        }
    }
}

/// A caller may pass an instruction of another program, which must not panic. The `black_box` keeps
/// this a branch, where the compiler would otherwise choose between two slices on every call.
#[cold]
fn no_operands<'a>() -> &'a [Operand] {
    std::hint::black_box(&[])
}
