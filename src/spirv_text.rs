//! Reads modules back, and prints them.

use std::collections::HashMap;

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use spirv::{GlslStd450Op, Op};

/// A module's instructions in order. `rspirv`'s own loader refuses `OpExecutionModeId`.
#[derive(Default)]
pub struct ParsedModule {
    header: Option<ModuleHeader>,
    /// All of them, whatever their section.
    pub instructions: Vec<Instruction>,
}

impl ParsedModule {
    /// The module, or why it can't be read.
    pub fn parse(words: &[u32]) -> Result<Self, String> {
        let mut module = Self::default();
        parse_words(words, &mut module)
            .map_err(|reason| format!("the module cannot be read: {reason}"))?;
        Ok(module)
    }
}

impl Consumer for ParsedModule {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        self.header = Some(header);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}

/// The disassembly of a module, or why it has none.
pub fn spirv_text(words: &[u32]) -> Result<String, String> {
    let ParsedModule { header, instructions } = ParsedModule::parse(words)?;
    let mut printer = Printer::default();
    if let Some(header) = header {
        let ((major, minor), bound) = (header.version(), header.bound);
        printer.text = format!("; SPIR-V\n; Version: {major}.{minor}\n; Bound: {bound}\n");
    }
    instructions.into_iter().for_each(|instruction| printer.print(instruction));
    Ok(printer.text)
}

#[derive(Default)]
struct Printer {
    text: String,
    /// The instructions that define number types and import instruction sets, by id.
    definitions: HashMap<u32, Instruction>,
}

impl Printer {
    fn print(&mut self, instruction: Instruction) {
        let mut words = Vec::from_iter(instruction.result_id.map(|id| format!("%{id} =")));
        words.push(format!("Op{}", instruction.class.opname));
        words.extend(instruction.result_type.map(|id| format!("%{id}")));
        words.extend(instruction.operands.iter().map(|operand| {
            self.in_context(&instruction, operand).unwrap_or_else(|| operand.disassemble())
        }));
        self.text += &(words.join(" ") + "\n");
        if matches!(instruction.class.opcode, Op::TypeInt | Op::TypeFloat | Op::ExtInstImport) {
            self.definitions.extend(instruction.result_id.map(|id| (id, instruction)));
        }
    }

    /// The text of an operand whose meaning depends on another instruction.
    fn in_context(&self, instruction: &Instruction, operand: &Operand) -> Option<String> {
        match (instruction.class.opcode, operand) {
            (Op::ExtInst, &Operand::LiteralExtInstInteger(number)) => {
                let set = self.definitions.get(&instruction.operands[0].id_ref_any()?)?;
                let is_glsl = set.operands == [Operand::from("GLSL.std.450")];
                GlslStd450Op::from_u32(number).filter(|_| is_glsl).map(|name| format!("{name:?}"))
            }
            (Op::Constant | Op::SpecConstant, _) => {
                let kind = self.definitions.get(&instruction.result_type?)?;
                match (kind.class.opcode, &kind.operands[..], operand) {
                    (Op::TypeFloat, _, &Operand::LiteralBit32(bits)) => {
                        let finite = Some(f32::from_bits(bits)).filter(|value| value.is_finite());
                        let special = || special(bits >> 31 != 0, u64::from(bits) << 41, 128);
                        Some(finite.map_or_else(special, |value| format!("{value:?}")))
                    }
                    (Op::TypeFloat, _, &Operand::LiteralBit64(bits)) => {
                        let finite = Some(f64::from_bits(bits)).filter(|value| value.is_finite());
                        let special = || special(bits >> 63 != 0, bits << 12, 1024);
                        Some(finite.map_or_else(special, |value| format!("{value:?}")))
                    }
                    (_, [_, Operand::LiteralBit32(1)], &Operand::LiteralBit32(bits)) => {
                        Some(bits.cast_signed().to_string())
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

/// An infinity or NaN as `spirv-as` reads it: `0x1.8p+128`. `fraction` starts at its top bit.
fn special(is_negative: bool, fraction: u64, exponent: u32) -> String {
    let digits = format!(".{fraction:016x}");
    let digits = digits.trim_end_matches('0').trim_end_matches('.');
    format!("{}0x1{digits}p+{exponent}", if is_negative { "-" } else { "" })
}
