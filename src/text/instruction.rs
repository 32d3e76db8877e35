//! Instructions: the suffixes of the mnemonic, `[precise]`, and one operand for each role.

use nom::bytes::complete::take_while1;
use nom::character::complete::{char, i32 as signed_number};
use nom::sequence::preceded;

use super::components::{mask_letters, mask_of};
use super::cursor::{Cursor, Parsed, is_word_character};
use super::operand::{self, OperandReader, Place, Style};
use super::{flag_names, joined, looked_up, named, put, short_swizzle};
use crate::dxbc::encode::StatementDraft;
use crate::dxbc::{
    DataType, Group, Instruction, Opcode, Operand, OperandKind, Program, ReturnType, Role,
    extension_type, opcode_flags, sync_flags,
};
use crate::interface::Dimension;

const SATURATE: u32 = 1 << 2;
const NONZERO: u32 = 1 << 7;
const PRECISE_SHIFT: u32 = 8;

/// The suffixes that only `opcode` has, with their bits among the controls.
fn own_suffixes(opcode: Opcode) -> &'static [(u32, &'static str)] {
    match opcode {
        Opcode::ResInfo => &[(1, "rcpFloat"), (2, "uint")],
        Opcode::SampleInfo => &[(1, "uint")],
        Opcode::Sync => &[
            (sync_flags::UAV_GLOBAL, "uglobal"),
            (sync_flags::UAV_GROUP, "ugroup"),
            (sync_flags::SHARED_MEMORY, "g"),
            (sync_flags::THREADS, "t"),
        ],
        _ => &[],
    }
}

/// `(float,float,float,float)`, from four bits for each.
pub fn format_return_types(word: u32) -> Option<String> {
    let name = |shift: u32| ReturnType::from_number(word >> shift & 0xf).map(ReturnType::name);
    Some(format!("({},{},{},{})", name(0)?, name(4)?, name(8)?, name(12)?))
}

/// What follows the opening parenthesis. One type stands for four.
pub fn parse_return_types(cursor: &mut Cursor) -> Parsed<[ReturnType; 4]> {
    let one = |cursor: &mut Cursor| {
        let start = *cursor;
        let name = cursor.take(take_while1(|next| is_word_character(next) || "<>".contains(next)));
        let name = name.map(|name| if name.eq_ignore_ascii_case("int") { "sint" } else { name });
        name.and_then(|name| named(ReturnType::ALL, ReturnType::name, name))
            .ok_or_else(|| start.expected("a return type, such as float or uint"))
    };
    let mut types = [one(cursor)?; 4];
    if cursor.peek() != Some(')') {
        for return_type in &mut types[1..] {
            cursor.expect(',')?;
            *return_type = one(cursor)?;
        }
    }
    Ok(types)
}

pub fn print(out: &mut String, program: &Program, instruction: &Instruction) {
    let opcode = instruction.opcode;
    *out += opcode.mnemonic();
    if opcode.has(opcode_flags::TESTS) {
        *out += if instruction.tests_nonzero() { "_nz" } else { "_z" };
    }
    *out += if instruction.saturates() { "_sat" } else { "" };
    print_precise_and_extensions(out, program, instruction);
    for suffix in flag_names(own_suffixes(opcode), instruction.controls()) {
        put!(out, "_{suffix}");
    }
    let operands = program.operands(instruction);
    for (at, (operand, role)) in operands.iter().zip(opcode.roles()).enumerate() {
        *out += if at == 0 { " " } else { ", " };
        operand::print(out, program, operand, style(opcode, *role, operands));
    }
    if opcode == Opcode::FCall {
        put!(out, "[{}]", program.call_site(instruction));
    }
}

fn style(opcode: Opcode, role: Role, operands: &[Operand]) -> Style {
    let Role::Source(data_type, _) = role else {
        return Style::PLAIN;
    };
    let converts = match opcode.group() {
        Group::Move => data_type == DataType::Bits,
        Group::Float | Group::Integer | Group::Derivative => true,
        _ => false,
    };
    let result = operands.iter().find(|operand| operand.kind != OperandKind::Null);
    Style {
        data_type,
        separator: if data_type == DataType::Bits { "," } else { ", " },
        converted_to: result.filter(|_| converts).map(Operand::min_precision),
    }
}

/// fxc puts `[precise]` between the extensions' suffixes and their parentheses.
fn print_precise_and_extensions(out: &mut String, program: &Program, instruction: &Instruction) {
    let extensions = program.extensions(instruction);
    let extension = |kind| extensions.iter().find(|&token| token & 0x3f == kind);
    let has_offset = extension(extension_type::TEXEL_OFFSET).is_some();
    let dimension = program.stated_dimension(instruction);
    *out += if has_offset { "_aoffimmi" } else { "" };
    *out += if dimension.is_some() { "_indexable" } else { "" };
    match instruction.precise_mask() {
        0 => {}
        0xf => *out += " [precise]",
        mask => put!(out, " [precise({})]", mask_letters(mask)),
    }
    if has_offset {
        let offset = program.texel_offset(instruction).map(|texels| texels.to_string());
        put!(out, "({})", joined(offset, ","));
    }
    match dimension {
        Some((dimension, 0)) => put!(out, "({})", dimension.name()),
        Some((dimension, stride)) => put!(out, "({}, stride={stride})", dimension.name()),
        None => {}
    }
    let types = extension(extension_type::RETURN_TYPE);
    out.extend(types.and_then(|token| format_return_types(token >> 6)));
}

/// Reads what follows the mnemonic.
pub fn parse(
    cursor: &mut Cursor,
    opcode: Opcode,
    reader: &mut OperandReader,
) -> Parsed<StatementDraft> {
    let mut draft = StatementDraft::new(opcode);
    if opcode.has(opcode_flags::TESTS) {
        // Old versions of fxc list `discard_nz` as `discard`.
        draft.controls = NONZERO;
    }
    loop {
        let start = *cursor;
        if let Some(suffix) = parse_suffix(cursor) {
            if !apply_suffix(&mut draft, suffix) {
                return Err(start.mistake(format!("{} takes no _{suffix}", opcode.mnemonic())));
            }
        } else if cursor.eat('(') {
            parse_extension(cursor, &mut draft)?;
            cursor.expect(')')?;
        } else if cursor.eat('[') {
            draft.controls |= u32::from(parse_precise(cursor)?) << PRECISE_SHIFT;
            cursor.expect(']')?;
        } else {
            break;
        }
    }
    parse_operands(cursor, &mut draft, reader)?;
    Ok(draft)
}

/// One `_suffix`, without its underscore.
pub fn parse_suffix<'a>(cursor: &mut Cursor<'a>) -> Option<&'a str> {
    cursor.adjacent(preceded(char('_'), take_while1(|next: char| next.is_ascii_alphanumeric())))
}

fn apply_suffix(draft: &mut StatementDraft, suffix: &str) -> bool {
    let opcode = draft.opcode;
    match suffix.to_ascii_lowercase().as_str() {
        "sat" if opcode.has(opcode_flags::SATURATES) => draft.controls |= SATURATE,
        // Microsoft's disassembler takes this flag's bit for that of `_sat`.
        "sat" if opcode == Opcode::Sync => draft.controls |= sync_flags::UAV_GROUP,
        "z" if opcode.has(opcode_flags::TESTS) => draft.controls &= !NONZERO,
        "nz" if opcode.has(opcode_flags::TESTS) => {}
        // They only announce the parentheses.
        "aoffimmi" | "indexable" if opcode.roles().contains(&Role::Resource) => {}
        _ => match looked_up(own_suffixes(opcode), suffix) {
            Some(flag) => draft.controls |= flag,
            None => return false,
        },
    }
    true
}

/// The inside of a pair of parentheses: a texel offset, a dimension or return types.
fn parse_extension(cursor: &mut Cursor, draft: &mut StatementDraft) -> Parsed<()> {
    if !draft.opcode.roles().contains(&Role::Resource) {
        let mnemonic = draft.opcode.mnemonic();
        return Err(cursor.mistake(format!("{mnemonic} takes no texel offset or resource type")));
    }
    if let Some(dimension) = cursor.word_as(|word| named(Dimension::ALL, Dimension::name, word)) {
        let mut stride = 0;
        if cursor.eat(',') {
            cursor.keyword(&["stride"], |word| word)?;
            cursor.expect('=')?;
            stride = cursor.number_to(0xfff)?;
        }
        draft.dimension = Some((dimension, stride));
    } else if { *cursor }.take(signed_number).is_some() {
        let mut offset = [0; 3];
        for (axis, texels) in offset.iter_mut().enumerate() {
            if axis > 0 && !cursor.eat(',') {
                break;
            }
            let start = *cursor;
            let number = cursor.take(signed_number).filter(|texels| (-8..8).contains(texels));
            *texels = number.ok_or_else(|| start.mistake("a texel offset is from -8 to 7"))?;
        }
        draft.texel_offset = Some(offset);
    } else {
        draft.return_types = Some(parse_return_types(cursor)?);
    }
    Ok(())
}

fn parse_precise(cursor: &mut Cursor) -> Parsed<u8> {
    cursor.keyword(&["precise"], |word| word)?;
    if !cursor.eat('(') {
        return Ok(0xf);
    }
    let mask = cursor.word_as(mask_of).ok_or_else(|| cursor.expected("a mask"))?;
    cursor.expect(')')?;
    Ok(mask)
}

fn parse_operands(
    cursor: &mut Cursor,
    draft: &mut StatementDraft,
    reader: &mut OperandReader,
) -> Parsed<()> {
    let opcode = draft.opcode;
    let miscount = |cursor: &Cursor| {
        let count = opcode.roles().len();
        let plural = if count == 1 { "" } else { "s" };
        cursor.mistake(format!("{} takes {count} operand{plural}", opcode.mnemonic()))
    };
    let mut short_swizzles = Vec::new();
    for (at, role) in opcode.roles().iter().enumerate() {
        if cursor.at_statement_end() {
            return Err(miscount(cursor));
        }
        if at > 0 {
            cursor.expect(',')?;
        }
        let place = match *role {
            Role::Destination(_) => Place::Destination,
            Role::Memory if opcode.group() == Group::Store => Place::Destination,
            Role::Source(data_type, _) => Place::Source(data_type),
            Role::Resource => Place::Source(DataType::Uint),
            Role::Memory | Role::Sampler | Role::Name => Place::Name,
        };
        let start = *cursor;
        let mut operand = reader.parse(cursor, place)?;
        short_swizzles.extend(reader.has_short_swizzle.then_some((at, start)));
        if (opcode == Opcode::FCall) != (operand.kind == OperandKind::Interface) {
            return Err(start.mistake("an interface is called as in `fcall fp0[0][0]`"));
        }
        if opcode == Opcode::FCall {
            let call_site = operand.indices.pop().filter(|index| index.register.is_none());
            let call_site = call_site.ok_or_else(|| start.mistake("the last index is a number"))?;
            draft.call_site = Some(call_site.constant);
        }
        draft.operands.push(operand);
    }
    if cursor.peek() == Some(',') && !cursor.at_statement_end() {
        return Err(miscount(cursor));
    }
    for (at, place) in short_swizzles {
        let positions = reader.dimensions.positions_used(draft, at);
        short_swizzle::check(draft.operands[at].selection, positions, place, &mut reader.slips);
    }
    Ok(())
}
