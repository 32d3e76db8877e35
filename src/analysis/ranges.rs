//! The declared ranges of constant buffers, samplers, resources and UAVs, and how each is used.

use super::declarations::{check_stride, entry};
use super::{Accesses, Context};
use crate::dxbc::{Content, DataType, Instruction, Operand, Program, Range, SamplerMode, View};
use crate::error::{Result, bail, error};
use crate::interface::{Dimension, Register, RegisterClass, Use, Uses};
use crate::limits;
use crate::lists::push_with;

#[derive(Clone)]
pub struct RangeInfo {
    pub range: Range,
    pub content: Content,
    /// Whether it stands for all slots of its class, which class instances index.
    pub is_table: bool,
    pub is_unbound: bool,
    /// Whether operands name the range, and then a register in it.
    pub has_ranges: bool,
    /// The uses that go through its own descriptor, not through a combined one.
    pub uses: Uses,
    /// The highest register that a literal names.
    pub highest_register: u32,
    /// Of a constant buffer, the last vector that reads can reach.
    pub last_vector: u32,
    /// Of a constant buffer, the reads as float less those as integer.
    pub float_majority: i32,
    /// Of a structured buffer, whether some access keeps it from being an array of vectors.
    pub needs_words: bool,
    /// Of a UAV.
    pub accesses: Accesses,
}

impl RangeInfo {
    pub fn view(&self) -> Option<View> {
        match self.content {
            Content::View(view) => Some(view),
            _ => None,
        }
    }

    /// Which of an operand's indices is the register.
    #[inline]
    pub fn register_index(&self) -> usize {
        self.has_ranges.into()
    }

    /// Notes a read from a constant buffer, of up to vector `last`.
    #[inline(always)]
    pub(super) fn note_read(&mut self, last: u32, ty: DataType) {
        self.uses.insert(Use::Read);
        self.last_vector = self.last_vector.max(last);
        self.float_majority += match ty {
            DataType::Float => 1,
            DataType::Int | DataType::Uint => -1,
            DataType::Bits | DataType::Double => 0,
        };
    }

    /// The register that an operand names, unless it has a relative index.
    #[inline]
    pub fn literal_register(&self, operand: &Operand) -> Option<Register> {
        let index = self.register_index();
        let register = Register { index: operand.index(index), ..self.range.first };
        (!operand.is_relative(index)).then_some(register)
    }
}

/// A texture that is used with a sampler or, without one, loaded from or asked about.
#[derive(Clone, Copy)]
pub struct Pair {
    pub texture: Register,
    pub sampler: Option<Register>,
    /// The texture's.
    pub range: usize,
    pub uses: Uses,
}

impl Pair {
    fn key(&self) -> (Register, usize, Option<Register>) {
        (self.texture, self.range, self.sampler)
    }
}

#[derive(Default)]
pub struct Ranges {
    pub all: Vec<RangeInfo>,
    /// With combined samplers only. Sorted by texture, then sampler.
    pub pairs: Vec<Pair>,
    /// For each class, the index in `all` of each id.
    by_id: [Vec<Option<u16>>; 4],
    /// The tables, which come last in `all`.
    tables: usize,
}

impl Ranges {
    pub(super) fn reset(&mut self) {
        self.all.clear();
        self.pairs.clear();
        self.tables = 0;
        self.by_id.iter_mut().for_each(Vec::clear);
    }

    #[inline(always)]
    fn add(
        &mut self,
        range: Range,
        content: Content,
        is_table: bool,
        is_unbound: bool,
    ) -> Result<usize> {
        if self.all.len() == limits::RESOURCES {
            bail!(LimitExceeded, "there are more than {} resources", limits::RESOURCES);
        }
        if let Content::View(view) = content {
            if view.dimension == Dimension::StructuredBuffer {
                check_stride(view.stride)?;
            } else if range.first.class == RegisterClass::Uav
                && (view.dimension.is_cube() || view.dimension.is_multisampled())
            {
                bail!(Malformed, "a UAV can't be a {}", view.dimension.name());
            }
        }
        push_with(&mut self.all, || RangeInfo {
            range,
            content,
            is_table,
            is_unbound,
            has_ranges: false,
            uses: Uses::default(),
            highest_register: range.first.index,
            last_vector: 0,
            float_majority: 0,
            needs_words: false,
            accesses: Accesses::None,
        });
        Ok(self.all.len() - 1)
    }

    pub(super) fn declare(
        &mut self,
        range: Range,
        content: Content,
        Context { program, options, .. }: Context,
    ) -> Result<()> {
        let class = range.first.class;
        let is_unbound = class != RegisterClass::Sampler
            && range.count == Some(1)
            && options.unbound.contains(&range.first);
        let index = self.add(range, content, false, is_unbound)?;
        self.all[index].has_ranges = program.has_ranges();
        *entry(&mut self.by_id[class as usize], range.id, limits::IDENTIFIER, "the register")? =
            Some(index as u16);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn constant_buffer(&mut self, id: u32) -> Option<&mut RangeInfo> {
        let index = (*self.by_id[RegisterClass::ConstantBuffer as usize].get(id as usize)?)?;
        self.all.get_mut(usize::from(index))
    }

    /// The range that an operand names. For a `t#` that a class instance picks, its statement says
    /// which kind of resource it is.
    #[inline(always)]
    pub fn find(
        &self,
        program: &Program,
        statement: Option<&Instruction>,
        operand: &Operand,
    ) -> Option<usize> {
        let class = operand.kind.register_class()?;
        if operand.is_relative(0) {
            return self.find_table(program, statement, class);
        }
        self.by_id[class as usize].get(operand.number() as usize)?.map(usize::from)
    }

    #[cold]
    fn find_table(
        &self,
        program: &Program,
        statement: Option<&Instruction>,
        class: RegisterClass,
    ) -> Option<usize> {
        let (_, content) = table(program, statement, class)?;
        (self.all.len() - self.tables..self.all.len()).find(|&at| self.all[at].content == content)
    }

    /// As [`Ranges::find`], but adds a table at its first use, and says what is wrong.
    #[inline(always)]
    pub(super) fn resolve(
        &mut self,
        program: &Program,
        statement: &Instruction,
        operand: &Operand,
    ) -> Result<usize> {
        match self.find(program, Some(statement), operand) {
            Some(index) => Ok(index),
            None => self.add_table(program, statement, operand),
        }
    }

    #[cold]
    fn add_table(
        &mut self,
        program: &Program,
        statement: &Instruction,
        operand: &Operand,
    ) -> Result<usize> {
        let name = operand.kind.name();
        let Some(class) = operand.kind.register_class() else {
            bail!(Malformed, "it needs a resource or a sampler, not {name}");
        };
        if !operand.is_relative(0) {
            bail!(Malformed, "{name}{} is not declared", operand.number());
        }
        let (slots, content) = table(program, Some(statement), class)
            .ok_or_else(|| error!(Malformed, "{name}# can't have a relative index here"))?;
        let range = Range { id: 0, first: Register::new(class, 0, 0), count: Some(slots) };
        let what = "the number of kinds of resource that class instances index";
        limits::at_most(self.tables as u32 + 1, limits::RESOURCE_TABLES, what)?;
        self.add(range, content, true, false).inspect(|_| self.tables += 1)
    }

    #[inline(never)]
    pub(super) fn pair_uses(
        &mut self,
        range: usize,
        texture: Register,
        sampler: Option<Register>,
    ) -> Result<&mut Uses> {
        let found = self.pairs.binary_search_by_key(&(texture, range, sampler), Pair::key);
        if let Err(index) = found {
            if self.pairs.len() == limits::RESOURCES {
                bail!(
                    LimitExceeded,
                    "there are more than {} texture and sampler pairs",
                    limits::RESOURCES
                );
            }
            self.pairs.insert(index, Pair { texture, sampler, range, uses: Uses::default() });
        }
        Ok(&mut self.pairs[found.unwrap_or_else(|index| index)].uses)
    }

    /// Loads and queries go to the texture's first pair, or else to its range.
    pub(super) fn assign_lone_uses(&mut self) {
        for index in 0..self.pairs.len() {
            let Pair { texture, sampler: None, range, uses } = self.pairs[index] else { continue };
            match self.pairs.get_mut(index + 1) {
                Some(next) if (next.texture, next.range) == (texture, range) => {
                    next.uses.unite(uses)
                }
                _ => self.all[range].uses.unite(uses),
            }
        }
        self.pairs.retain(|pair| pair.sampler.is_some());
    }

    /// The pair of a texture with `sampler`, or with any if that is `None`.
    pub fn find_pair(
        &self,
        range: usize,
        texture: Register,
        sampler: Option<Register>,
    ) -> Option<usize> {
        let index = self.pairs.partition_point(|pair| pair.key() < (texture, range, sampler));
        let pair = self.pairs.get(index)?;
        let fits = (pair.texture, pair.range) == (texture, range);
        (fits && (sampler.is_none() || pair.sampler == sampler)).then_some(index)
    }
}

/// The size and content of the table that a relative slot number selects from.
#[cold]
fn table(
    program: &Program,
    statement: Option<&Instruction>,
    class: RegisterClass,
) -> Option<(u32, Content)> {
    Some(match class {
        _ if program.has_ranges() => return None,
        RegisterClass::Uav => return None,
        RegisterClass::ConstantBuffer => {
            (limits::CONSTANT_BUFFER_SLOTS, Content::Constants { vectors: 0 })
        }
        RegisterClass::Sampler => (limits::SAMPLER_SLOTS, Content::Sampler(SamplerMode::Default)),
        RegisterClass::Resource => {
            let (dimension, stride) = program.stated_dimension(statement?)?;
            let return_type = program.stated_return_type(statement?)?;
            let view = View { dimension, return_type, sample_count: 0, stride, flags: 0 };
            (limits::RESOURCE_SLOTS, Content::View(view))
        }
    })
}
