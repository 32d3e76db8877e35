//! Prints a whole listing.

use super::assemble::usual_code_tag;
use super::statement::{self, StatementReader, Version};
use super::{put, tables};
use crate::dxbc::{Group, Instruction, Opcode, Program};
use crate::interface::Statistic;
use crate::shader::Shader;

/// Deeper blocks are not indented further, which keeps the listing's size linear.
const DEEPEST_INDENT: usize = 64;

/// The listing of a shader, in fxc's syntax.
///
/// [`assemble`](crate::assemble) turns it into a container with the same code chunk, signatures,
/// feature flags, resource names and layouts.
///
/// ```
/// let dxbc = dxspv::assemble("vs_5_0\n dcl_input v0\n dcl_output o0\n mov o0, v0\n ret")?;
/// let shader = dxspv::Shader::decode(&dxbc, &dxspv::Options::new())?;
/// assert!(dxspv::disassemble(&shader).contains("mov o0.xyzw, v0.xyzw"));
/// # Ok::<(), dxspv::Error>(())
/// ```
pub fn disassemble(shader: &Shader) -> String {
    let program = &shader.program;
    let version = Version::of(program);
    let mut out = String::new();
    tables::print(&mut out, shader);
    out += &version.name();
    if let Some(token) = program.tokens.first().filter(|&&token| token != version.token()) {
        put!(out, " // @tokens {token:#010x}");
    }
    out.push('\n');

    let reader = StatementReader::new(version);
    let mut depth = 0usize;
    for statement in &program.statements {
        use Opcode::*;
        match statement.opcode {
            Else | EndIf | EndLoop | EndSwitch => depth = depth.saturating_sub(1),
            opcode if opcode.group() == Group::Section => depth = 0,
            _ => {}
        }
        out.extend(std::iter::repeat_n("  ", depth.min(DEEPEST_INDENT)));
        print_statement(&mut out, program, statement, &reader);
        out.push('\n');
        depth += usize::from(matches!(statement.opcode, If | Else | Loop | Switch));
    }

    if matches!(&shader.code_tag, b"SHDR" | b"SHEX") && shader.code_tag != usual_code_tag(program) {
        put!(out, "// @chunk {}\n", shader.code_tag.escape_ascii());
    }
    for bytes in shader.code_tail.chunks(16) {
        out += "// @tail";
        bytes.iter().for_each(|byte| put!(out, " {byte:#04x}"));
        out.push('\n');
    }
    if let Some((Statistic::Instructions, count)) = shader.statistics().next() {
        put!(out, "// Approximately {count} instruction slots used\n");
    }
    out
}

fn print_statement(
    out: &mut String,
    program: &Program,
    statement: &Instruction,
    reader: &StatementReader,
) {
    let words = program.words(statement);
    let annotate = |out: &mut String, name: &str, words: &[u32]| {
        put!(out, "// @{name}");
        words.iter().for_each(|word| put!(out, " {word:#010x}"));
    };
    let text = statement::print(program, statement).unwrap_or_default();
    let read_back = reader.read_back(&text).and_then(|draft| Some((draft.encode().ok()?, draft)));
    let Some((encoded, mut draft)) = read_back else {
        annotate(out, "tokens", words);
        let line = text.lines().next().unwrap_or(statement.opcode.mnemonic());
        return put!(out, " // {line}");
    };
    *out += &text;
    if encoded == words {
        return;
    }
    out.push(' ');
    let padding = words.get(encoded.len()..).unwrap_or_default();
    draft.trailing.extend(padding);
    match draft.encode() {
        Ok(padded) if padded == words => annotate(out, "pad", padding),
        _ => annotate(out, "tokens", words),
    }
}
