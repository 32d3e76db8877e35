//! A shader made ready to run: its declarations by name, and where each jump leads.

use std::collections::BTreeMap;

use crate::dxbc::{
    Content, DataType, Declaration, Group, Instruction, IoDeclaration, Opcode, Operand,
    OperandKind, Program, Range, Role, global_flags,
};
use crate::error::{Result, bail};
use crate::interface::RegisterClass;
use crate::limits;
use crate::shader::Shader;

/// Direct3D's limits on the vectors in `r#` or one `x#`, and on the bytes in `g#`.
const MAX_VECTORS: u32 = 4096;
const MAX_SHARED_BYTES: u32 = 32768;

pub struct Step<'a> {
    pub instruction: &'a Instruction,
    pub operands: &'a [Operand],
    /// For `if`, its `else` or `endif`; for `else`, `loop` and `switch`, their end; for a break or
    /// continue, the `loop` or `switch` that it belongs to; for `endloop`, its `loop`.
    pub partner: usize,
    /// For `switch`, its `case` and `default` instructions.
    pub cases: Vec<usize>,
}

impl<'a> Step<'a> {
    fn roles(&self) -> impl Iterator<Item = (Role, &'a Operand)> {
        self.instruction.opcode.roles().iter().copied().zip(self.operands)
    }

    pub fn find(&self, wanted: Role) -> Option<&'a Operand> {
        self.roles().find_map(|(role, operand)| (role == wanted).then_some(operand))
    }

    pub fn destinations(&self) -> impl Iterator<Item = (&'a Operand, DataType)> {
        self.roles().map_while(|(role, operand)| match role {
            Role::Destination(data_type) => Some((operand, data_type)),
            _ => None,
        })
    }

    /// The operands that are read as values, without resources and samplers.
    pub fn sources(&self) -> impl Iterator<Item = &'a Operand> {
        self.roles()
            .filter_map(|(role, operand)| matches!(role, Role::Source(..)).then_some(operand))
    }
}

pub struct Code<'a> {
    pub shader: &'a Shader,
    pub program: &'a Program,
    pub steps: Vec<Step<'a>>,
    pub refactoring_allowed: bool,
    pub early_depth: bool,
    pub temps: usize,
    /// The number of vectors, by `x#`.
    pub indexable_temps: BTreeMap<u32, usize>,
    /// The stride, if any, and the number of words, by `g#`.
    pub shared: BTreeMap<u32, (Option<u32>, usize)>,
    pub immediate_constants: &'a [u32],
    pub thread_group: [u32; 3],
    pub ranges: BTreeMap<(RegisterClass, u32), (Range, Content)>,
    pub inputs: Vec<IoDeclaration<'a>>,
    pub outputs: Vec<IoDeclaration<'a>>,
    /// The `label` instruction of each subroutine and function body.
    pub labels: BTreeMap<(OperandKind, u32), usize>,
    pub function_tables: BTreeMap<u32, &'a [u32]>,
    /// The tables that each interface slot may be given.
    pub interfaces: BTreeMap<u32, &'a [u32]>,
}

impl<'a> Code<'a> {
    pub fn new(shader: &'a Shader) -> Result<Self> {
        let program = shader.program();
        let step = |instruction| Step {
            instruction,
            operands: program.operands(instruction),
            partner: 0,
            cases: Vec::new(),
        };
        // `dcl_temps` is only a hint.
        let operands = program.operands.iter().chain(&program.relatives);
        let temps = operands.filter(|operand| operand.kind == OperandKind::Temp);
        let mut code = Self {
            shader,
            program,
            steps: program.instructions().map(step).collect(),
            refactoring_allowed: false,
            early_depth: false,
            temps: temps
                .map(|temp| temp.values[0].min(MAX_VECTORS) as usize + 1)
                .max()
                .unwrap_or(0),
            indexable_temps: BTreeMap::new(),
            shared: BTreeMap::new(),
            immediate_constants: &[],
            thread_group: [1; 3],
            ranges: BTreeMap::new(),
            inputs: Vec::new(),
            outputs: Vec::new(),
            labels: BTreeMap::new(),
            function_tables: BTreeMap::new(),
            interfaces: BTreeMap::new(),
        };
        for statement in program.declarations() {
            code.declare(program.declaration(statement)?)?;
        }
        if code.indexable_temps.values().sum::<usize>() > 4 * MAX_VECTORS as usize {
            bail!(LimitExceeded, "the indexable temps are too large");
        }
        code.pair_blocks()?;
        Ok(code)
    }

    fn declare(&mut self, declaration: Declaration<'a>) -> Result<()> {
        match declaration {
            Declaration::GlobalFlags(flags) => {
                self.refactoring_allowed = flags & global_flags::REFACTORING_ALLOWED != 0;
                self.early_depth = flags & global_flags::EARLY_DEPTH_STENCIL != 0;
            }
            Declaration::Range(range, content) => {
                self.ranges.insert((range.first.class(), range.id), (range, content));
            }
            Declaration::Input(io) => self.inputs.push(io),
            Declaration::Output(io) => self.outputs.push(io),
            Declaration::IndexableTemp { id, vectors, .. } => {
                self.indexable_temps.insert(id, vectors as usize);
            }
            Declaration::SharedMemory { id, stride, bytes } => {
                let others: usize = self.shared.values().map(|&(_, words)| 4 * words).sum();
                if others + bytes as usize > MAX_SHARED_BYTES as usize {
                    bail!(LimitExceeded, "group shared memory is over {MAX_SHARED_BYTES} bytes");
                }
                self.shared.insert(id, (stride, bytes as usize / 4));
            }
            Declaration::ImmediateConstants(words) => self.immediate_constants = words,
            Declaration::ThreadGroup(size) => {
                let threads = size.into_iter().fold(1, u32::saturating_mul);
                limits::at_most(threads, limits::GROUP_THREADS, "the number of threads")?;
                self.thread_group = size;
            }
            Declaration::FunctionTable { id, bodies } => {
                self.function_tables.insert(id, bodies);
            }
            Declaration::Interface { id, slots, tables } => {
                let slots = id..id.saturating_add(slots).min(limits::INTERFACE_SLOTS);
                self.interfaces.extend(slots.map(|slot| (slot, tables)));
            }
            _ => {}
        }
        Ok(())
    }

    fn pair_blocks(&mut self) -> Result<()> {
        use Opcode::*;
        let mut open: Vec<(Opcode, usize)> = Vec::new();
        for at in 0..self.steps.len() {
            let opcode = self.steps[at].instruction.opcode;
            let innermost =
                |wanted: &[Opcode]| open.iter().rfind(|(kind, _)| wanted.contains(kind));
            match (opcode, open.last().copied()) {
                (If | Loop | Switch, _) => open.push((opcode, at)),
                (Else, Some((If, start)))
                | (EndIf, Some((If | Else, start)))
                | (EndLoop, Some((Loop, start)))
                | (EndSwitch, Some((Switch, start))) => {
                    self.steps[start].partner = at;
                    self.steps[at].partner = start;
                    open.pop();
                    open.extend((opcode == Else).then_some((Else, at)));
                }
                (Case | Default, Some((Switch, start))) => self.steps[start].cases.push(at),
                (Break | BreakC | Continue | ContinueC, _) => {
                    let wanted: &[_] =
                        if matches!(opcode, Break | BreakC) { &[Loop, Switch] } else { &[Loop] };
                    let Some(&(_, start)) = innermost(wanted) else {
                        bail!(Malformed, "{} is outside any loop", opcode.mnemonic());
                    };
                    self.steps[at].partner = start;
                }
                (Label, None) => {
                    let name = &self.steps[at].operands[0];
                    self.labels.insert((name.kind, name.values[0]), at);
                }
                (Else | EndIf | EndLoop | EndSwitch | Case | Default | Label, _) => {
                    bail!(Malformed, "{} does not fit the open block", opcode.mnemonic());
                }
                _ => {}
            }
        }
        match open.last() {
            Some((opcode, _)) => bail!(Malformed, "{} has no end", opcode.mnemonic()),
            None => Ok(()),
        }
    }

    pub fn opcode(&self, at: usize) -> Opcode {
        self.steps[at].instruction.opcode
    }
}

/// Whether an instruction changes memory that other invocations see.
pub fn writes_memory(opcode: Opcode) -> bool {
    matches!(opcode.group(), Group::Store | Group::Atomic | Group::Counter)
}
