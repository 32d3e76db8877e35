//! Writes SPIR-V words, into one buffer for each section of a module.
//!
//! Nothing outside this module knows how words are laid out. Types, constants and capabilities are
//! declared by their first use, so a module holds none that it doesn't need.

mod cache;
mod capabilities;
mod code;
mod dialect;
mod globals;
mod ids;
mod module;
#[cfg(test)]
mod tests;
mod types;

use std::num::NonZeroU32;

pub use cache::{Cache, Key};
pub use code::{Patch, Position};
pub use globals::Real;
pub use ids::{FunctionId, Id, LabelId, TypeId, ValueId, VariableId};
use spirv::{Capability, Op};
pub use types::{AsType, Scalar, Type};

use crate::error::invariant;
use crate::interface::{Feature, Target};

#[derive(Default)]
pub struct Builder {
    last_id: u32,
    glsl_instructions: Option<ValueId>,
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
    interface: Vec<VariableId>,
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
            Target::Vulkan1_3 | Target::Vulkan1_4 => version(6),
        };
        self.last_id = 0;
        self.variables = 0;
        self.glsl_instructions = None;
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

    pub fn new_id<T: Id>(&mut self) -> T {
        let id = NonZeroU32::MIN.saturating_add(self.last_id);
        self.last_id += 1;
        id.into()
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

    /// Declares the capability by which a module uses a feature.
    pub fn require_feature(&mut self, feature: Feature) {
        let capability = capabilities::capability_of(feature);
        self.require(invariant!(capability, else Capability::Shader));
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
