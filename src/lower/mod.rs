//! Gives each instruction its Direct3D meaning, in one forward pass.
//!
//! An instruction's handler reads its operands as lanes, asks the parts below for what it needs, and
//! writes its result. Each part keeps its state to its own folder. The analysis and the reflection
//! have refused whatever can't be lowered, so nothing here fails but the size check.
//!
//! Section numbers in brackets are those of the D3D11.3 functional specification.

mod alu;
mod dispatch;
mod io;
mod operands;
mod resources;
mod stage;

use crate::analysis::Section;
use crate::error::Result;
use crate::limits;
use crate::reflect::Plan;
use crate::spv::Builder;
use crate::ssa::{Function, Test};
use operands::Step;

/// What the lowering keeps between shaders, for its capacity alone.
#[derive(Default)]
pub struct Buffers {
    function: Function,
    registers: operands::Buffers,
    alu: alu::Buffers,
    resources: resources::Buffers,
    io: io::Buffers,
    stage: stage::Buffers,
}

struct Lowering<'a> {
    f: &'a mut Function,
    plan: &'a Plan<'a>,
    registers: operands::Registers<'a>,
    alu: alu::Alu<'a>,
    resources: resources::Resources<'a>,
    io: io::Io<'a>,
    stage: stage::State<'a>,
}

impl Buffers {
    /// The module of the last call.
    pub fn module(&self) -> &Builder {
        self.function.written()
    }

    #[inline(never)]
    pub fn lower(&mut self, plan: &Plan) -> Result<()> {
        self.function.begin_module(plan.reflection.target, plan.program.statements.len());
        if plan.accesses_words() {
            self.function.follow_addresses();
        }
        let mut lowering = Lowering {
            f: &mut self.function,
            plan,
            registers: operands::Registers::new(plan, &mut self.registers),
            alu: alu::Alu::new(plan, &mut self.alu),
            resources: resources::Resources::new(plan, &mut self.resources),
            io: io::Io::new(plan, &mut self.io),
            stage: stage::State::new(plan, &mut self.stage),
        };
        lowering.module()
    }
}

impl Lowering<'_> {
    #[inline(never)]
    fn statements(&mut self, section: &Section) -> Result<()> {
        let program = self.plan.program;
        let has_hooks = self.has_statement_hooks() || self.alu.computes_halves;
        let all_facts = section.body().zip(&self.plan.analysis.facts[section.body()]);
        for ((index, facts), statement) in all_facts.zip(&program.statements[section.body()]) {
            if facts.is_dead {
                continue;
            }
            let step = Step::new(program, index, statement, *facts);
            if has_hooks {
                self.hooked_instruction(&step);
            } else {
                self.instruction(&step);
            }
            self.check_size().map_err(|error| program.locate(error, index))?;
        }
        Ok(())
    }

    #[inline]
    fn check_size(&self) -> Result<()> {
        let module = self.f.written();
        limits::at_most(module.id_count() + 1, limits::SPIRV_IDS, "the module's id bound")?;
        let words = module.code_words() as u32;
        limits::at_most(words, limits::SPIRV_CODE_WORDS, "the module's code in words").map(drop)
    }

    /// [`Function::when`], for a body that reads operands or asks the parts.
    fn when(&mut self, test: Option<impl Into<Test>>, body: impl FnOnce(&mut Self)) {
        let after = self.f.begin_when(test);
        body(self);
        self.f.end_when(after);
    }

    /// [`Function::in_prologue`], likewise.
    fn in_prologue<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.f.enter_prologue();
        let result = make(self);
        self.f.leave_prologue(mark);
        result
    }
}
