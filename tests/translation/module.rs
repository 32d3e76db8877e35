//! A translated listing, as instructions to make assertions on.

use dxspv::unstable::ParsedModule;
use dxspv::{Error, Options, Translation};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, Op};

/// Takes instructions on lines of their own, or with `;` between them.
pub fn try_translate(listing: &str, options: &Options) -> Result<Translation, Error> {
    dxspv::translate(&dxspv::assemble(listing.replace(';', "\n")).unwrap(), options)
}

/// A compute shader with `cb0[4]`, a raw `u0` and 64 threads.
pub fn compute(body: &str) -> String {
    format!(
        "cs_5_0; dcl_globalFlags refactoringAllowed; dcl_constantbuffer cb0[4], immediateIndexed
         dcl_uav_raw u0; dcl_thread_group 64, 1, 1; {body}; ret"
    )
}

pub struct Module {
    pub translation: Translation,
    instructions: Vec<Instruction>,
}

impl Module {
    pub fn new(listing: &str) -> Self {
        Self::with(listing, &Options::new())
    }

    pub fn with(listing: &str, options: &Options) -> Self {
        let translation = try_translate(listing, options).unwrap();
        let instructions = ParsedModule::parse(translation.words()).unwrap().instructions;
        Self { translation, instructions }
    }

    pub fn all(&self, op: Op) -> Vec<&Instruction> {
        self.instructions.iter().filter(|instruction| instruction.class.opcode == op).collect()
    }

    pub fn count(&self, op: Op) -> usize {
        self.all(op).len()
    }

    pub fn only(&self, op: Op) -> &Instruction {
        let all = self.all(op);
        assert_eq!(all.len(), 1, "{op:?}");
        all[0]
    }

    pub fn definition(&self, id: &Operand) -> &Instruction {
        self.instructions.iter().find(|it| it.result_id == Some(id.unwrap_id_ref())).unwrap()
    }

    pub fn constant(&self, id: &Operand) -> u32 {
        self.definition(id).operands[0].unwrap_literal_bit32()
    }

    pub fn capabilities(&self) -> Vec<Capability> {
        self.all(Op::Capability).iter().map(|it| it.operands[0].unwrap_capability()).collect()
    }

    pub fn decorations(&self, decoration: Decoration) -> usize {
        let all = self.all(Op::Decorate);
        all.iter().filter(|it| it.operands[1] == Operand::Decoration(decoration)).count()
    }

    /// The opcodes of the functions' instructions, without those that every function has.
    pub fn code(&self) -> Vec<Op> {
        let ops = self.instructions.iter().map(|it| it.class.opcode);
        let frame = [Op::Function, Op::Label, Op::Return, Op::FunctionEnd];
        ops.skip_while(|&op| op != Op::Function).filter(|op| !frame.contains(op)).collect()
    }
}
