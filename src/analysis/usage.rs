//! Notes what each live instruction asks of resources and of the device, and checks that its
//! resource can do it.

use super::{Accesses, Analysis, Context, Facts};
use crate::dxbc::opcode_flags::{COMPARES, DIFFERENTIATES, FEEDBACK};
use crate::dxbc::{
    Access, Group, Instruction, Opcode, Operand, OperandKind, Program, View, gather_offset,
    global_flags, is_half_arithmetic, sync_flags, uav_flags,
};
use crate::error::{Result, bail};
use crate::interface::{ComponentType, Dimension, Register, RegisterClass, Stage, Use, Uses};
use crate::limits;
use crate::options::{Comparison, Options, Workaround};

/// Facts about the live code as a whole.
#[derive(Clone, Default)]
pub struct Usage {
    /// Bit n stands for the [`Group`] with number n.
    groups: u32,
    /// Whether a move has `_sat` or a modifier.
    pub modifies_moves: bool,
    /// The components that any instruction marks `precise`.
    pub precise_components: u8,
    pub has_calls: bool,
    pub nests_calls: bool,
    pub has_debug_instructions: bool,
    pub reads_instances: bool,
    pub reads_rasterizer_samples: bool,
    pub reads_rasterizer_positions: bool,
    pub differentiates: bool,
    pub clamps_lod: bool,
    /// Whether a `gather4_c` takes a channel other than red.
    pub compares_other_channels: bool,
    /// Whether one of them has to make do with red.
    pub compares_wrong_channel: bool,
    pub gathers_at_dynamic_offsets: bool,
    pub gather_offset_range: Option<(i32, i32)>,
    emitted_vertices: u32,
    pub emits_in_loop: bool,
    pub writes_uavs: bool,
    /// Whether any range may be [`Accesses::Commuting`].
    pub may_commute: bool,
    /// Whether a `sync` lets one thread rely on what another wrote to a UAV.
    pub fences_uavs: bool,
    /// The first and last statement that accesses a rasterizer-ordered view.
    pub ordered_statements: Option<(usize, usize)>,
}

/// How often each opcode occurs, up to 8: as many low bits are set.
pub struct Counts([u8; 256]);

impl Default for Counts {
    fn default() -> Self {
        Self([0; 256])
    }
}

impl Counts {
    /// Whether live code has the opcode at least `times` times, which is from 1 to 8.
    #[inline]
    pub fn repeats(&self, opcode: Opcode, times: u8) -> bool {
        self.0[opcode as usize] >> (times - 1) != 0
    }
}

impl Usage {
    #[inline]
    pub(super) fn note_move(&mut self, statement: &Instruction, sources: &[Operand]) {
        self.modifies_moves |= statement.saturates() || sources.iter().any(Operand::has_modifier);
    }

    /// A vertex limit that never ends a geometry shader early, if one is known. The emit that
    /// reaches the limit ends it, so a write to a UAV may need one to spare.
    pub fn vertices_to_run_through(&self) -> Option<u32> {
        let is_bounded = !self.emits_in_loop && !self.has_calls;
        is_bounded.then(|| self.emitted_vertices + u32::from(self.writes_uavs))
    }

    pub fn has(&self, group: Group) -> bool {
        self.groups >> group as u8 & 1 != 0
    }

    /// The function with which gathers through `sampler` compare in the shader, if they do.
    pub fn emulated_comparison(
        &self,
        options: &Options,
        sampler: Option<Register>,
    ) -> Option<Comparison> {
        options.comparisons.get(&sampler?).copied().filter(|_| self.compares_other_channels)
    }
}

impl Analysis {
    #[inline(always)]
    pub(super) fn count_in(&mut self, statement: &Instruction) {
        let opcode = statement.opcode;
        self.usage.precise_components |= statement.precise_mask();
        self.usage.groups |= 1 << opcode.group() as u8;
        let count = &mut self.counts.0[opcode as usize];
        *count = *count << 1 | 1;
    }

    /// Returns the dimension of the resource that the instruction addresses, if any.
    #[inline]
    pub(super) fn note_instruction(
        &mut self,
        context: Context,
        index: usize,
        statement: &Instruction,
    ) -> Result<Option<Dimension>> {
        use Group::*;
        self.count_in(statement);
        match statement.opcode.group() {
            Float | Integer | Convert | Double | Flow => Ok(None),
            Move => {
                self.usage.note_move(statement, context.program.operands(statement));
                Ok(None)
            }
            Sample | Gather | Load | Query | LoadWords | Store | Atomic | Counter => {
                self.note_access(context, index, statement)
            }
            _ => self.note_rare_instruction(context.program, statement).map(|()| None),
        }
    }

    fn note_rare_instruction(&mut self, program: &Program, statement: &Instruction) -> Result<()> {
        use Opcode::*;
        let opcode = statement.opcode;
        let operands = program.operands(statement);
        self.usage.differentiates |= opcode.has(DIFFERENTIATES);
        self.usage.has_debug_instructions |= matches!(opcode, Abort | DebugBreak);
        self.usage.reads_instances |= opcode == FCall;
        self.usage.fences_uavs |= opcode == Sync
            && statement.controls() & (sync_flags::UAV_GROUP | sync_flags::UAV_GLOBAL) != 0;
        if opcode.group() == Group::Emit {
            let stream = operands.first().map_or(0, |stream| stream.number());
            self.io.streams |= 1 << limits::at_most(stream, limits::STREAMS - 1, "the stream")?;
            self.usage.emitted_vertices += u32::from(!matches!(opcode, Cut | CutStream));
        }
        if opcode.group() == Group::Interpolate && operands[1].kind != OperandKind::Input {
            bail!(Malformed, "only an input can be evaluated, not {}", operands[1].kind.name());
        }
        Ok(())
    }

    /// Checks the register that an operand selects within range `index`, and returns how it does.
    #[inline(always)]
    pub(super) fn register_uses(&mut self, index: usize, operand: &Operand) -> Result<Uses> {
        let info = &mut self.ranges.all[index];
        let mut uses = Uses::default();
        if !info.has_ranges && !info.is_table {
            return Ok(uses);
        }
        match info.literal_register(operand) {
            Some(register) => {
                let first = info.range.first;
                let Some(offset) = register.offset_from(first) else {
                    bail!(Malformed, "{register} is outside its range, which starts at {first}");
                };
                // fxc lets a literal pass the end of its array, and drivers read the next descriptor.
                info.range.count =
                    info.range.count.map(|count| count.max(offset.saturating_add(1)));
                info.highest_register = info.highest_register.max(register.index);
            }
            None => {
                uses.insert(Use::DynamicIndex);
                if operand.is_non_uniform() {
                    uses.insert(Use::NonUniformIndex);
                }
            }
        }
        Ok(uses)
    }

    #[inline(never)]
    fn note_access(
        &mut self,
        context: Context,
        index: usize,
        statement: &Instruction,
    ) -> Result<Option<Dimension>> {
        let Context { program, options, .. } = context;
        let opcode = statement.opcode;
        let access @ Access { resource, .. } = Access::of(opcode, program.operands(statement));
        match resource.kind {
            OperandKind::Resource | OperandKind::Uav => {}
            OperandKind::SharedMemory => {
                return self.note_shared_memory(opcode, &access).map(Some);
            }
            OperandKind::Rasterizer if matches!(opcode, Opcode::SampleInfo | Opcode::SamplePos) => {
                self.usage.reads_rasterizer_samples = true;
                self.usage.reads_rasterizer_positions |= opcode == Opcode::SamplePos;
                return Ok(None);
            }
            other => bail!(Malformed, "it needs a resource, not {}", other.name()),
        }
        let range = self.ranges.resolve(program, statement, resource)?;
        let mut uses = self.register_uses(range, resource)?;
        let info = &self.ranges.all[range];
        let texture = info.literal_register(resource);
        let is_unbound = info.is_unbound;
        let Some(view) = info.view() else { return Ok(None) };
        check_view(opcode, info.range.first.class, view)?;
        self.add_access_uses(&mut uses, context.stage, index, statement, view);
        if view.dimension == Dimension::StructuredBuffer {
            self.ranges.all[range].needs_words |= needs_words(opcode, &access);
        }
        if resource.kind == OperandKind::Uav {
            let has_result = opcode.resource_position() > 0 && self.facts[index].live_mask(0) != 0;
            let accesses = &mut self.ranges.all[range].accesses;
            *accesses = accesses.join(Accesses::of(opcode, &access, has_result));
            self.usage.may_commute |= matches!(accesses, Accesses::Commuting(_));
        }

        let mut sampler_register = None;
        if let Some(sampler) = access.sampler {
            if sampler.kind != OperandKind::Sampler {
                bail!(Malformed, "it needs a sampler, not {}", sampler.kind.name());
            }
            let sampler_range = self.ranges.resolve(program, statement, sampler)?;
            let mut sampler_uses = self.register_uses(sampler_range, sampler)?;
            sampler_register = self.ranges.all[sampler_range].literal_register(sampler);
            let usage = self.note_sampling(context, statement, &access, sampler_register);
            uses.insert(usage);
            sampler_uses.insert(usage);
            let is_combined = options.combined_samplers && texture.and(sampler_register).is_some();
            if !is_combined && !is_unbound {
                self.ranges.all[sampler_range].uses.unite(sampler_uses);
                self.ranges.all[range].uses.unite(uses);
                return Ok(Some(view.dimension));
            }
        }
        match texture.filter(|_| options.combined_samplers && !is_unbound) {
            Some(texture) => self.ranges.pair_uses(range, texture, sampler_register)?.unite(uses),
            None => self.ranges.all[range].uses.unite(uses),
        }
        Ok(Some(view.dimension))
    }

    fn add_access_uses(
        &mut self,
        uses: &mut Uses,
        stage: Stage,
        index: usize,
        statement: &Instruction,
        view: View,
    ) {
        let opcode = statement.opcode;
        let usage = match opcode.group() {
            Group::Store => Use::Write,
            Group::Atomic => Use::Atomic,
            Group::Counter => Use::Counter,
            Group::Query => Use::Query,
            _ => Use::Read,
        };
        uses.insert(usage);
        self.usage.writes_uavs |= matches!(usage, Use::Write | Use::Atomic | Use::Counter);
        if opcode.has(FEEDBACK) && self.facts[index].live_mask(1) != 0 {
            uses.insert(Use::Feedback);
        }
        if usage == Use::Read && self.is_precise(statement) {
            uses.insert(Use::Precise);
        }
        if view.flags & uav_flags::RASTERIZER_ORDERED != 0 && stage == Stage::Pixel {
            let (first, last) = self.usage.ordered_statements.unwrap_or((index, index));
            self.usage.ordered_statements = Some((first.min(index), last.max(index)));
        }
    }

    /// Whether Direct3D forbids refactoring this instruction.
    #[inline]
    pub fn is_precise(&self, statement: &Instruction) -> bool {
        statement.precise_mask() != 0 || !self.allows_refactoring()
    }

    /// Whether some instruction may run at 16 bits, if the device can.
    pub fn has_half_arithmetic(&self, Context { program, options, .. }: Context) -> bool {
        let is_half = |(statement, facts): (&Instruction, &Facts)| {
            !facts.is_dead && is_half_arithmetic(statement.opcode, program.operands(statement))
        };
        self.global_flags & global_flags::MINIMUM_PRECISION != 0
            && !options.uses(Workaround::FullPrecision)
            && program.statements.iter().zip(&self.facts).any(is_half)
    }

    pub fn allows_refactoring(&self) -> bool {
        self.global_flags & global_flags::REFACTORING_ALLOWED != 0
    }

    /// Returns what the instruction has the sampler do.
    fn note_sampling(
        &mut self,
        context: Context,
        statement: &Instruction,
        access: &Access,
        register: Option<Register>,
    ) -> Use {
        let (opcode, usage) = (statement.opcode, &mut self.usage);
        usage.differentiates |= opcode.has(DIFFERENTIATES);
        usage.clamps_lod |= access.least_lod.is_some();
        let mut compares = opcode.has(COMPARES);
        if opcode.group() == Group::Gather {
            compares &= usage.emulated_comparison(context.options, register).is_none();
            usage.compares_wrong_channel |= compares && access.channel() != 0;
            let [u, v, _] = context.program.texel_offset(statement);
            let mut reach = Some([u, v]).filter(|&offset| offset != [0; 2]);
            if let Some(offset) = access.offset {
                let literal = offset.immediate().filter(|_| !offset.has_modifier());
                usage.gathers_at_dynamic_offsets |= offset.immediate().is_none();
                let cut =
                    |words: [u32; 4]| [0, 1].map(|at| gather_offset(words[offset.component(at)]));
                reach = Some(literal.map_or([-32, 31], cut));
            }
            if let Some(reach) = reach {
                let widen = |(low, high): (i32, i32), at| (low.min(at), high.max(at));
                let range = usage.gather_offset_range.unwrap_or((0, 0));
                usage.gather_offset_range = Some(reach.into_iter().fold(range, widen));
            }
        }
        if compares { Use::Compare } else { Use::Sample }
    }

    fn note_shared_memory(&mut self, opcode: Opcode, access: &Access) -> Result<Dimension> {
        let (operand, number) = (access.resource, access.resource.number());
        let memory = self.arrays.shared.get_mut(number as usize).filter(|memory| memory.words > 0);
        let Some(memory) = memory.filter(|_| operand.relative == 0) else {
            bail!(Malformed, "g{number} is not declared");
        };
        memory.is_used = true;
        memory.needs_words |= needs_words(opcode, access);
        let dimension = match memory.stride {
            Some(_) => Dimension::StructuredBuffer,
            None => Dimension::RawBuffer,
        };
        let is_access = matches!(opcode.group(), Group::LoadWords | Group::Store | Group::Atomic);
        if !is_access || !fits_dimension(opcode, dimension) {
            bail!(Malformed, "it can't be used on g{number}, a {}", dimension.name());
        }
        Ok(dimension)
    }
}

/// Whether an access keeps its memory from being an array of vectors: it is an atomic, or its place
/// within a structure is only known at run time.
fn needs_words(opcode: Opcode, access: &Access) -> bool {
    let is_literal = |offset: &Operand| offset.immediate().is_some();
    !matches!(opcode.group(), Group::Query | Group::Counter)
        && !access.offset.is_some_and(is_literal)
}

fn fits_dimension(opcode: Opcode, dimension: Dimension) -> bool {
    use {Dimension::*, Opcode::*};
    let is_buffer = dimension == Buffer || dimension.is_untyped();
    let is_filtered = !is_buffer && !dimension.is_multisampled();
    match (opcode, opcode.group()) {
        (LdStructured | LdStructuredS | StoreStructured, _) => dimension == StructuredBuffer,
        (LdRaw | LdRawS | StoreRaw, _) => dimension.is_untyped(),
        (BufInfo, _) | (_, Group::Counter) => is_buffer,
        (Lod, _) | (_, Group::Sample) => is_filtered,
        (_, Group::Gather) => {
            is_filtered && !matches!(dimension, Texture1d | Texture1dArray | Texture3d)
        }
        (_, Group::Query) => !is_buffer,
        (_, Group::Load | Group::Store) => !dimension.is_untyped() && !dimension.is_cube(),
        _ => true,
    }
}

fn check_view(opcode: Opcode, class: RegisterClass, view: View) -> Result<()> {
    let group = opcode.group();
    let fits_class = match (opcode, group) {
        (_, Group::Store | Group::Atomic | Group::Counter) => class == RegisterClass::Uav,
        (Opcode::Lod | Opcode::SampleInfo | Opcode::SamplePos, _)
        | (_, Group::Sample | Group::Gather) => class == RegisterClass::Resource,
        _ => true,
    };
    if !fits_class {
        bail!(Malformed, "it can't be used on a {}#", class.name());
    }
    if !fits_dimension(opcode, view.dimension) {
        bail!(Malformed, "it can't be used on a {}", view.dimension.name());
    }
    let is_float = view.return_type.component_type() == ComponentType::Float;
    let needs_integers = group == Group::Atomic && opcode != Opcode::ImmAtomicExch;
    if opcode.has(COMPARES) && !is_float || needs_integers && is_float {
        bail!(Malformed, "it can't be used on a resource of type {}", view.return_type.name());
    }
    Ok(())
}
