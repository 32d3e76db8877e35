//! The one place that reads an [`Operand`]. Handlers get views that say what an operand is for, and
//! trade them here for lanes.

mod destinations;
mod registers;
mod sources;

use crate::analysis::{Facts, FloatRange, Linkage, RangeFinder};
use crate::components::set_bits;
use crate::dxbc::{self, Instruction, Opcode, Operand, OperandKind, Program};
use crate::error::invariant;
use crate::interface::{BuiltIn, Register, Varying};
use crate::reflect::Plan;
pub use registers::{Buffers, Registers};

/// One instruction, with what the analysis knows of it.
pub struct Step<'a> {
    pub statement: &'a Instruction,
    pub facts: Facts,
    pub index: usize,
    operands: &'a [Operand],
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub fn new(
        program: &'a Program,
        index: usize,
        statement: &'a Instruction,
        facts: Facts,
    ) -> Self {
        Self { statement, facts, index, operands: program.operands(statement) }
    }

    #[inline(always)]
    pub fn opcode(&self) -> Opcode {
        self.statement.opcode
    }

    /// The components of the first destination that something reads.
    #[inline(always)]
    pub fn live(&self) -> u8 {
        self.facts.live_mask(0)
    }

    /// All components of the first destination, or those that a store writes.
    pub fn written(&self) -> u8 {
        self.operands[0].mask
    }

    /// Whether the instruction has a residency status that something reads.
    pub fn reports_status(&self) -> bool {
        self.facts.live_mask(1) != 0
    }

    /// The last `N` operands.
    #[inline(always)]
    pub fn sources<const N: usize>(&self) -> [Source<'a>; N] {
        let sources = &self.operands[self.operands.len() - N..];
        std::array::from_fn(|at| Source(&sources[at]))
    }

    pub fn is_half_arithmetic(&self) -> bool {
        dxbc::is_half_arithmetic(self.opcode(), self.operands)
    }

    /// What is known of a float source, in all its live components.
    pub fn range_of(&self, plan: &Plan, source: Source) -> FloatRange {
        let is_position =
            |it: &&Varying| it.built_in == Some(BuiltIn::FragCoord) && it.first_lane == 0;
        let position = plan.reflection.inputs().iter().find(is_position);
        let mut range = FloatRange::of_integer(0);
        for at in set_bits(self.live()) {
            if range != FloatRange::UNKNOWN {
                let mut finder =
                    RangeFinder::new(plan.program, position.map(|it| it.register.into()));
                range = range.either(finder.float(self.index, source.0, at));
            }
        }
        range
    }

    /// The literal of a `case`, or the stream of an emit or cut.
    pub fn number(&self) -> Option<u32> {
        self.operands.first().map(Operand::number)
    }

    /// The section that a `call` or `callc` names.
    pub fn subroutine(&self, linkage: &Linkage) -> Option<usize> {
        linkage.subroutine(self.operands.last()?)
    }

    #[inline(always)]
    pub fn access(&self, plan: &Plan) -> Access<'a> {
        let operands = dxbc::Access::of(self.opcode(), self.operands);
        let resolve = |operand| Resource {
            operand,
            range: plan.analysis.ranges.find(plan.program, Some(self.statement), operand),
        };
        Access {
            resource: resolve(operands.resource),
            sampler: operands.sampler.map(resolve),
            offset: operands.offset.map(Source),
            least_lod: operands.least_lod.map(Source),
            operands,
        }
    }
}

/// An operand that gives a value.
#[derive(Clone, Copy)]
pub struct Source<'a>(&'a Operand);

/// A [`Source`] that outlives its instruction. It has no relative index.
#[derive(Clone, Copy)]
pub struct SavedSource(Operand);

impl Source<'_> {
    pub fn is_negated(self) -> bool {
        self.0.is_negated()
    }

    pub fn is_absolute(self) -> bool {
        self.0.is_absolute()
    }

    pub fn is_literal(self) -> bool {
        self.0.kind == OperandKind::Immediate32
    }

    /// Whether it is an `r#` or `o#`, and so may hold what an instruction made.
    pub fn is_register(self) -> bool {
        matches!(self.0.kind, OperandKind::Temp | OperandKind::Output) && self.0.relative == 0
    }

    /// Whether it gives one component at all these positions.
    pub fn is_scalar(self, positions: u8) -> bool {
        self.0.components(positions).is_power_of_two()
    }

    /// The source, if it has the same value at the shader's start.
    pub fn saved(self) -> Option<SavedSource> {
        use OperandKind::*;
        let never_changes =
            matches!(self.0.kind, Input | ConstantBuffer | ImmediateConstantBuffer | Immediate32);
        (never_changes && self.0.relative == 0).then_some(SavedSource(*self.0))
    }
}

impl SavedSource {
    pub fn source(&self) -> Source<'_> {
        Source(&self.0)
    }
}

/// See [`dxbc::Access`].
pub struct Access<'a> {
    pub resource: Resource<'a>,
    pub sampler: Option<Resource<'a>>,
    pub offset: Option<Source<'a>>,
    pub least_lod: Option<Source<'a>>,
    operands: dxbc::Access<'a>,
}

impl<'a> Access<'a> {
    pub fn address(&self) -> Source<'a> {
        Source(invariant!(self.operands.address, else self.operands.resource))
    }

    pub fn argument(&self, number: usize) -> Option<Source<'a>> {
        self.operands.arguments.get(number).map(Source)
    }

    /// The first `N` arguments.
    pub fn arguments<const N: usize>(&self) -> [Source<'a>; N] {
        std::array::from_fn(|at| Source(&self.operands.arguments[at]))
    }
}

/// An operand that names a `cb#`, `s#`, `t#`, `u#`, `g#` or the rasterizer.
#[derive(Clone, Copy)]
pub struct Resource<'a> {
    operand: &'a Operand,
    range: Option<usize>,
}

impl Resource<'_> {
    /// Its place among the analysis's ranges. A `g#` and the rasterizer have none.
    pub fn range(self) -> usize {
        invariant!(self.range)
    }

    pub fn kind(self) -> OperandKind {
        self.operand.kind
    }

    /// Its first index: a register's number or, from Shader Model 5.1 on, a range's.
    pub fn number(self) -> usize {
        self.operand.number() as usize
    }

    /// The number of a `g#`.
    pub fn shared_memory(self) -> Option<usize> {
        (self.kind() == OperandKind::SharedMemory).then_some(self.number())
    }

    /// The register, unless an index chooses it at run time.
    pub fn register(self, plan: &Plan) -> Option<Register> {
        plan.analysis.ranges.all[self.range()].literal_register(self.operand)
    }

    pub fn is_indexed(self) -> bool {
        self.operand.relative != 0
    }

    pub fn is_non_uniform(self) -> bool {
        self.operand.is_non_uniform()
    }

    /// The components of the result that its swizzle has at these positions.
    pub fn components(self, positions: u8) -> u8 {
        self.operand.components(positions)
    }

    /// The channel that a sampler operand has a gather take.
    pub fn channel(self) -> u32 {
        self.operand.component(0) as u32
    }
}
