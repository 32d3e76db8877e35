//! Gives each instruction its Direct3D meaning in SPIR-V, in one forward pass, straight to SSA.
//!
//! Each register component maps to a [`lanes::Lane`] of some value. Moves only change that map;
//! shuffles and casts are made when a use needs them. The analysis has already refused whatever
//! can't be lowered, so nothing here fails but the size check.

mod atomic;
mod buffer;
mod calls;
mod constants;
mod convert;
mod derivative;
mod descriptors;
mod double;
mod float;
mod flow;
mod image;
mod inputs;
mod integer;
mod integer_math;
mod lanes;
mod moves;
mod outputs;
mod phis;
mod push_constants;
mod query;
mod registers;
mod sample;
mod sources;
mod stage;
mod values;
mod variables;

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, DefaultHasher};

use spirv::{Op, StorageClass};

use crate::analysis::{Analysis, Home, Note, Phase, Section, Subject};
use crate::dxbc::{Group, Instruction, Opcode, Operand, Program, Stage};
use crate::error::Result;
use crate::limits;
use crate::lists::refill;
use crate::options::{Feature, Options};
use crate::reflect::{Descriptors, Reflection, Reflector, Varying};
use crate::spv::{Builder, Cache, Exactness, Id, Position, Type};

/// What the lowering keeps between shaders, for its capacity alone.
#[derive(Default)]
pub struct Buffers {
    spv: Builder,
    cache: Cache,
    registers: registers::Registers,
    flow: flow::Flow,
    globals: Globals,
}

type Functions<K> = HashMap<K, Id, BuildHasherDefault<DefaultHasher>>;

/// The functions and variables of a module. A variable is 0 until its first use.
#[derive(Default)]
struct Globals {
    /// By section.
    functions: Vec<Id>,
    expansions: Vec<convert::Expanded>,
    /// By the interface's declaration and the call site: the function that picks a method.
    dispatchers: Functions<((usize, usize), u32)>,
    /// By range: the function that picks a vector of a buffer in the push constants.
    vector_pickers: Functions<usize>,
    /// Serves while such a function is written.
    spare_cache: Cache,
    /// By binding.
    descriptors: Vec<descriptors::Variable>,
    /// By slot, for the registers that don't live in SSA.
    registers: Vec<Id>,
    indexable_temps: Vec<Id>,
    shared_memory: Vec<Id>,
    io: variables::Io,
    deferred_derivatives: Vec<derivative::Deferred>,
    singles: Singles,
    /// Room to build one instruction in.
    table_entries: Vec<Id>,
    method_cases: Vec<[u32; 2]>,
}

#[derive(Default)]
struct Singles {
    push_constants: Id,
    push_constant_layout: Option<push_constants::Layout>,
    pixel_centre: Id,
    immediate_constants: Id,
    class_instances: Id,
    rasterizer_samples: Id,
    sample_positions: Id,
    phase_instance: Id,
    emitted_vertices: Id,
    is_discarded: Id,
    is_continuing: Id,
    plain_buffers: constants::PlainBuffers,
}

/// One instruction, with what the analysis knows of it.
struct Step<'a> {
    statement: &'a Instruction,
    operands: &'a [Operand],
    note: &'a Note,
    index: usize,
}

impl Step<'_> {
    /// The live components of the first destination.
    #[inline]
    fn live(&self) -> u8 {
        self.note.live_mask(0)
    }
}

/// The busiest fields come first, where shorter machine instructions reach them.
#[repr(C)]
struct Lowering<'a> {
    spv: &'a mut Builder,
    cache: &'a mut Cache,
    registers: &'a mut registers::Registers,
    flow: &'a mut flow::Flow,
    globals: &'a mut Globals,
    /// Whether the instruction has read anything that may differ between invocations.
    reads_varying: bool,
    /// Whether integer results are worth remembering. The compiler has merged the shader's own.
    repeats_arithmetic: bool,
    /// How a precise result is marked, and how any other.
    exactness: [Exactness; 2],
    stage: Stage,
    /// The open block, or 0 in unreachable code.
    block: Id,
    /// The end of what the function's first block does before its first instruction.
    prologue: Position,
    /// The function being written, and the statement within the program.
    section: &'a Section,
    statement: usize,
    program: &'a Program,
    options: &'a Options,
    analysis: &'a Analysis,
    reflection: &'a Reflection,
    descriptors: &'a Descriptors,
    homes: &'a [Home],
    inputs: &'a [Varying],
    outputs: &'a [Varying],
    state: stage::State,
}

impl Buffers {
    /// The module of the last call.
    pub fn module(&self) -> &Builder {
        &self.spv
    }

    #[inline(never)]
    pub fn lower(
        &mut self,
        subject: Subject,
        analysis: &Analysis,
        Reflector { reflection, descriptors }: &Reflector,
    ) -> Result<()> {
        self.spv.reset(subject.options.target, subject.program.statements.len());
        self.globals.reset(analysis, reflection);
        let mut lowering = Lowering {
            program: subject.program,
            options: subject.options,
            stage: subject.stage,
            analysis,
            homes: &analysis.homes,
            reflection,
            inputs: reflection.inputs(),
            outputs: reflection.outputs(),
            descriptors,
            spv: &mut self.spv,
            cache: &mut self.cache,
            registers: &mut self.registers,
            flow: &mut self.flow,
            globals: &mut self.globals,
            section: &analysis.sections[0],
            statement: 0,
            prologue: Position::default(),
            block: 0,
            reads_varying: false,
            repeats_arithmetic: true,
            exactness: exactness(subject.stage, analysis, reflection),
            state: stage::State::default(),
        };
        lowering.module()
    }
}

/// Whether all arithmetic is exact. Before the rasterizer it always is, whatever the flags say, so
/// that equal code gives equal positions.
fn is_wholly_precise(stage: Stage, analysis: &Analysis) -> bool {
    !matches!(stage, Stage::Pixel | Stage::Compute) || !analysis.allows_refactoring()
}

fn exactness(stage: Stage, analysis: &Analysis, reflection: &Reflection) -> [Exactness; 2] {
    let has_default = reflection.features.contains(Feature::FloatControls2);
    match (has_default, is_wholly_precise(stage, analysis)) {
        (true, true) => [Exactness::Unmarked; 2],
        (true, false) => [Exactness::NoFastMath, Exactness::Unmarked],
        (false, true) => [Exactness::NoContraction; 2],
        (false, false) => [Exactness::NoContraction, Exactness::Unmarked],
    }
}

impl Globals {
    fn reset(&mut self, analysis: &Analysis, reflection: &Reflection) {
        self.functions.clear();
        self.expansions.clear();
        self.dispatchers.clear();
        self.vector_pickers.clear();
        self.registers.clear();
        self.deferred_derivatives.clear();
        refill(&mut self.descriptors, reflection.bindings.len());
        refill(&mut self.indexable_temps, analysis.arrays.indexable_temps.len());
        refill(&mut self.shared_memory, analysis.arrays.shared.len());
        self.io.reset();
        self.singles = Singles::default();
    }
}

impl<'a> Lowering<'a> {
    fn phase(&self) -> Phase {
        self.section.phase
    }

    /// One of the private variables that start as 0, declared at its first use.
    fn zeroed_variable(&mut self, ty: Type, which: fn(&mut Singles) -> &mut Id) -> Id {
        let variable = which(&mut self.globals.singles);
        if *variable == 0 {
            let zero = self.spv.splat(ty, 0);
            *variable = self.spv.variable(StorageClass::Private, ty, Some(zero));
        }
        *variable
    }

    /// Starts a function without parameters or result, in which no earlier value is known.
    fn begin_function(&mut self, id: Id) {
        self.block = self.spv.begin_procedure(id);
        self.flow.reset();
        self.enter_function_at(self.spv.position());
    }

    fn enter_function_at(&mut self, prologue: Position) {
        self.prologue = prologue;
        self.cache.reset(self.section.statements.len());
        self.cache.open_scope();
    }

    #[inline(never)]
    fn lower_section(&mut self, index: usize) -> Result<()> {
        self.section = &self.analysis.sections[index];
        self.begin_function(self.globals.functions[index]);
        self.registers.begin_section(self.analysis, self.section);
        self.find_pixel_centre();
        self.load_inputs();
        self.begin_stage_section();
        self.lower_statements()?;
        if self.block != 0 {
            self.leave_function();
        }
        self.spv.statement(Op::FunctionEnd, []);
        Ok(())
    }

    #[inline(never)]
    fn lower_statements(&mut self) -> Result<()> {
        let has_hooks = self.has_statement_hooks();
        let (program, range) = (self.program, self.section.body());
        let notes = range.clone().zip(&self.analysis.notes[range.clone()]);
        for ((index, note), statement) in notes.zip(&program.statements[range]) {
            if note.is_dead {
                continue;
            }
            let step = Step { statement, operands: program.operands(statement), note, index };
            if has_hooks {
                self.before_statement(&step);
            }
            self.lower_statement(&step);
            self.check_size().map_err(|error| program.locate(error, index))?;
        }
        Ok(())
    }

    #[inline]
    fn check_size(&self) -> Result<()> {
        limits::at_most(self.spv.id_count() + 1, limits::SPIRV_IDS, "the module's id bound")?;
        let words = self.spv.code_words() as u32;
        limits::at_most(words, limits::SPIRV_CODE_WORDS, "the module's code in words")?;
        Ok(())
    }

    #[inline(always)]
    fn lower_statement(&mut self, step: &Step<'a>) {
        self.statement = step.index;
        self.reads_varying = false;
        self.spv.set_exactness(self.exactness[usize::from(step.statement.precise_mask() == 0)]);
        // The most common take one jump, not one for the group and another within it.
        match step.statement.opcode {
            Opcode::Mov => self.plain_move(step),
            Opcode::Add | Opcode::Mul | Opcode::Mad | Opcode::Dp2 | Opcode::Dp3 | Opcode::Dp4 => {
                self.sum_or_product(step)
            }
            _ => self.lower_by_group(step),
        }
    }

    #[inline(always)]
    fn lower_by_group(&mut self, step: &Step<'a>) {
        match step.statement.opcode.group() {
            Group::Float => self.float_instruction(step),
            Group::Move => self.move_instruction(step),
            Group::Integer => {
                self.repeats_arithmetic = false;
                self.integer_instruction(step);
                self.repeats_arithmetic = true;
            }
            Group::Flow => self.flow_instruction(step),
            Group::Convert => self.conversion(step),
            Group::Double => self.double_instruction(step),
            Group::Sample => self.sample(step),
            Group::Gather => self.gather_texels(step),
            Group::Load => self.load_texel(step),
            Group::Query => self.query(step),
            Group::LoadWords => self.load_words(step),
            Group::Store => self.store(step),
            Group::Atomic => self.atomic(step),
            Group::Counter => self.count(step),
            Group::Derivative => self.derivative_instruction(step),
            Group::Interpolate => self.interpolate(step),
            Group::Call => self.call(step),
            Group::Barrier => self.sync(step.statement.controls()),
            Group::Discard => self.discard(step),
            Group::Emit => self.emit(step),
            Group::Declaration | Group::Section | Group::Inert => {}
        }
    }
}
