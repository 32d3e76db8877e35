//! Writes SPIR-V words, into one buffer for each section of a module.
//!
//! Nothing outside this module knows how words are laid out. Types, constants and capabilities are
//! declared by their first use, so a module holds none that it doesn't need.

mod cache;
mod code;
mod globals;
mod module;
mod types;

pub use cache::{Cache, Key};
pub use code::{Exactness, Position};
pub use globals::Real;
pub use types::{AsType, Scalar, Type, TypeId};

use spirv::{Capability, Op};

use crate::options::Target;

/// The id of a value, a variable, a label or a function. 0 is none.
pub type Id = u32;

/// The busiest fields come first, where shorter machine instructions reach them.
#[derive(Default)]
#[repr(C)]
pub struct Builder {
    last_id: Id,
    glsl_instructions: Id,
    /// Types, constants and variables.
    globals: Vec<u32>,
    decorations: Vec<u32>,
    code: code::Code,
    /// The SPIR-V version, as in the header.
    version: u32,
    variables: u32,
    capabilities: Vec<Capability>,
    /// From the header to the entry point.
    head: Vec<u32>,
    execution_modes: Vec<u32>,
    names: Vec<u32>,
    /// The variables that the entry point lists.
    interface: Vec<Id>,
    types: types::Interned,
    constants: globals::Constants,
}

impl Builder {
    /// Starts a new module in the buffers at hand, for a program of so many statements.
    pub fn reset(&mut self, target: Target, statements: usize) {
        self.version = match target {
            Target::Vulkan1_0 => version(0),
            Target::Vulkan1_1 => version(3),
            Target::Vulkan1_2 => version(5),
            Target::Vulkan1_3 => version(6),
        };
        self.last_id = 0;
        self.variables = 0;
        self.glsl_instructions = 0;
        self.capabilities.clear();
        self.execution_modes.clear();
        self.names.clear();
        self.decorations.clear();
        self.globals.clear();
        self.interface.clear();
        self.types.reset();
        self.constants.reset(statements);
        self.code.reset();
    }

    /// Whether the module is SPIR-V 1.`minor` or later.
    #[inline]
    pub fn is_at_least(&self, minor: u32) -> bool {
        self.version >= version(minor)
    }

    #[inline]
    pub fn new_id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    pub fn id_count(&self) -> u32 {
        self.last_id
    }

    pub fn variable_count(&self) -> u32 {
        self.variables
    }

    pub fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
        }
    }
}

/// The most words of an instruction that is built on the stack.
const MOST_WORDS: usize = 16;

const fn version(minor: u32) -> u32 {
    0x1_0000 | minor << 8
}

#[inline(always)]
fn first_word(op: Op, operand_words: usize) -> u32 {
    (operand_words as u32 + 1) << 16 | op as u32
}

/// Appends an instruction whose operands are `head` and then `tail`.
#[inline(always)]
fn append<const N: usize>(section: &mut Vec<u32>, op: Op, head: [u32; N], tail: &[u32]) {
    let mut words = [first_word(op, N + tail.len()); MOST_WORDS];
    words[1..=N].copy_from_slice(&head);
    section.extend_from_slice(&words[..=N]);
    section.extend_from_slice(tail);
}

/// Appends an instruction whose operands are `head` and the first `count` of `tail`. Copying all
/// and dropping the rest is faster than copying a number of words that isn't known.
#[inline(always)]
fn append_some<const N: usize, const M: usize>(
    section: &mut Vec<u32>,
    op: Op,
    head: [u32; N],
    tail: [u32; M],
    count: usize,
) {
    let mut words = [first_word(op, N + count); MOST_WORDS];
    words[1..=N].copy_from_slice(&head);
    words[1 + N..][..M].copy_from_slice(&tail);
    section.extend_from_slice(&words[..1 + N + M]);
    section.truncate(section.len() - (M - count));
}

/// The first `N` words, or zeros.
#[inline(always)]
fn first_of<const N: usize>(words: &[u32]) -> [u32; N] {
    std::array::from_fn(|at| words.get(at).copied().unwrap_or(0))
}

fn string_words(text: &str) -> usize {
    text.len() / 4 + 1
}

#[inline(always)]
fn append_string(section: &mut Vec<u32>, text: &str) {
    let (whole, rest) = text.as_bytes().as_chunks();
    whole.iter().for_each(|bytes| section.push(u32::from_le_bytes(*bytes)));
    section.push(rest.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
}
