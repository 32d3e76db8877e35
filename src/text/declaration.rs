//! Declarations. Most are a row of [`Field`]s, which printer and reader both follow.

use nom::bytes::complete::tag_no_case;

use super::cursor::{Cursor, Parsed};
use super::instruction::{format_return_types, parse_return_types, parse_suffix};
use super::number::{format_word, parse_word};
use super::operand::{self, OperandReader, Place, Style};
use super::preamble::refuse_named_register;
use super::{flag_names, joined, looked_up, named, put};
use crate::components::IDENTITY_SWIZZLE;
use crate::dxbc::encode::{OperandDraft, StatementDraft, return_types_word};
use crate::dxbc::{
    DataType, Instruction, Interpolation, Opcode, Operand, OperandKind, Program, SamplerMode,
    Selection, SystemValue, uav_flags,
};
use crate::interface::{
    Dimension, Primitive, TessDomain, TessPartitioning, TessPrimitive, Topology,
};

const GLOBAL_FLAGS: &[(u32, &str)] = &[
    (1 << 0, "refactoringAllowed"),
    (1 << 1, "enableDoublePrecisionFloatOps"),
    (1 << 2, "forceEarlyDepthStencil"),
    (1 << 3, "enableRawAndStructuredBuffers"),
    (1 << 4, "skipOptimization"),
    (1 << 5, "enableMinimumPrecision"),
    (1 << 6, "enable11_1DoubleExtensions"),
    (1 << 7, "enable11_1ShaderExtensions"),
    (1 << 8, "allResourcesBound"),
];
const UAV_FLAGS: &[(u32, &str)] = &[
    (uav_flags::GLOBALLY_COHERENT, "glc"),
    (uav_flags::RASTERIZER_ORDERED, "rov"),
    (uav_flags::ORDER_PRESERVING_COUNTER, "opc"),
];
const INTERFACE_FLAGS: &[(u32, &str)] = &[(1, "dynamicindexed")];
const ACCESS_PATTERNS: &[(u32, &str)] = &[(0, "immediateIndexed"), (1, "dynamicIndexed")];
/// The input primitive of a patch is this plus its control points.
const PATCH_BASE: u32 = 7;

/// One part of a declaration's text. Those that hold trailing words stand in the words' order.
#[derive(Clone, Copy)]
enum Field {
    /// Flags among the controls, as suffixes of the mnemonic.
    Suffixes(&'static [(u32, &'static str)]),
    /// `_texture2dms(4)`
    Shape,
    ReturnTypes,
    /// `t0`, or `T0[2:5]`; for a constant buffer also its size.
    Slot(OperandKind),
    /// The register being declared.
    Register,
    /// A number, after this text.
    Number(&'static str),
    /// `, space=0`, from Shader Model 5.1 on.
    Space,
    AccessPattern,
    SamplerMode,
    Interpolation,
    SystemValue,
    GlobalFlags,
    /// A number among the controls.
    ControlPoints,
    Primitive,
    Topology,
    Domain,
    Partitioning,
    TessPrimitive,
    TessFactor,
    /// `x0[16], 4`
    IndexableTemp,
    /// `fb0`
    Identifier(&'static str),
    /// ` = {fb0, fb1}`
    Bodies,
    /// `[slots][call sites] = {ft0, ft1}`
    Tables,
}

fn fields(opcode: Opcode) -> &'static [Field] {
    use Field::*;
    use Opcode::*;
    use OperandKind::{ConstantBuffer, Resource, Sampler, Uav};
    match opcode {
        DclResource => &[Shape, ReturnTypes, Slot(Resource), Space],
        DclResourceRaw => &[Slot(Resource), Space],
        DclResourceStructured => &[Slot(Resource), Number(", "), Space],
        DclUavTyped => &[Shape, Suffixes(UAV_FLAGS), ReturnTypes, Slot(Uav), Space],
        DclUavRaw => &[Suffixes(UAV_FLAGS), Slot(Uav), Space],
        DclUavStructured => &[Suffixes(UAV_FLAGS), Slot(Uav), Number(", "), Space],
        DclConstantBuffer => &[Slot(ConstantBuffer), AccessPattern, Space],
        DclSampler => &[Slot(Sampler), SamplerMode, Space],
        DclInput | DclOutput | DclStream => &[Register],
        DclInputSgv | DclInputSiv | DclOutputSgv | DclOutputSiv => &[Register, SystemValue],
        DclInputPs => &[Interpolation, Register],
        DclInputPsSgv | DclInputPsSiv => &[Interpolation, Register, SystemValue],
        DclIndexRange => &[Register, Number(" ")],
        DclTgsmRaw => &[Register, Number(", ")],
        DclTgsmStructured => &[Register, Number(", "), Number(", ")],
        DclThreadGroup => &[Number(" "), Number(", "), Number(", ")],
        DclIndexableTemp => &[IndexableTemp],
        DclGlobalFlags => &[GlobalFlags],
        DclInputPrimitive => &[Primitive],
        DclOutputTopology => &[Topology],
        DclInputControlPointCount | DclOutputControlPointCount => &[ControlPoints],
        DclTessDomain => &[Domain],
        DclTessPartitioning => &[Partitioning],
        DclTessOutputPrimitive => &[TessPrimitive],
        DclHsMaxTessFactor => &[TessFactor],
        DclFunctionBody => &[Identifier("fb")],
        DclFunctionTable => &[Identifier("ft"), Bodies],
        DclInterface => &[Suffixes(INTERFACE_FLAGS), Identifier("fp"), Tables],
        // Temps, output vertices and instances.
        _ => &[Number(" ")],
    }
}

/// `None` if a field has no name for its value.
pub fn print(out: &mut String, program: &Program, statement: &Instruction) -> Option<()> {
    let controls = statement.controls();
    let operand = program.operands(statement).first();
    let mut words = program.trailing_words(statement).iter().copied();
    *out += statement.opcode.mnemonic();
    for field in fields(statement.opcode) {
        match *field {
            Field::Suffixes(table) => {
                flag_names(table, controls).for_each(|name| put!(out, "_{name}"));
            }
            Field::Shape => {
                let dimension = Dimension::from_number(controls & 0x1f)?;
                put!(out, "_{}", dimension.name());
                if dimension.is_multisampled() && statement.opcode == Opcode::DclResource {
                    put!(out, "({})", controls >> 5 & 0x7f);
                }
            }
            Field::ReturnTypes => put!(out, " {}", format_return_types(words.next()?)?),
            Field::Slot(_) => print_slot(out, program, operand?, &mut words)?,
            Field::Register => {
                out.push(' ');
                operand::print(out, program, operand?, Style::PLAIN);
            }
            Field::Number(before) => put!(out, "{before}{}", words.next()?),
            Field::Space if program.has_ranges() => put!(out, ", space={}", words.next()?),
            Field::Space => {}
            Field::AccessPattern => put!(out, ", {}", ACCESS_PATTERNS[controls as usize & 1].1),
            Field::SamplerMode => put!(out, ", {}", SamplerMode::from_number(controls)?.name()),
            Field::Interpolation if controls == 0 => {}
            Field::Interpolation => put!(out, " {}", Interpolation::from_number(controls)?.name()),
            Field::SystemValue => {
                put!(out, ", {}", SystemValue::from_number(words.next()?)?.name());
            }
            Field::GlobalFlags if controls == 0 => {}
            Field::GlobalFlags => {
                put!(out, " {}", joined(flag_names(GLOBAL_FLAGS, controls), " | "));
            }
            Field::ControlPoints => put!(out, " {}", controls & 0x3f),
            Field::Primitive if controls > PATCH_BASE => {
                put!(out, " patch{}", controls - PATCH_BASE);
            }
            Field::Primitive => put!(out, " {}", Primitive::from_number(controls)?.name()),
            Field::Topology => put!(out, " {}", Topology::from_number(controls)?.name()),
            Field::Domain => put!(out, " {}", TessDomain::from_number(controls)?.name()),
            Field::Partitioning => {
                put!(out, " {}", TessPartitioning::from_number(controls)?.name());
            }
            Field::TessPrimitive => put!(out, " {}", TessPrimitive::from_number(controls)?.name()),
            Field::TessFactor => put!(out, " l({})", format_word(words.next()?, DataType::Float)),
            Field::IndexableTemp => {
                put!(out, " x{}[{}], {}", words.next()?, words.next()?, words.next()?);
            }
            Field::Identifier(prefix) => put!(out, " {prefix}{}", words.next()?),
            Field::Bodies => {
                let count = words.next()?;
                print_list(out, "fb", words.by_ref().take(count as usize));
            }
            Field::Tables => {
                let (call_sites, counts) = (words.next()?, words.next()?);
                put!(out, "[{}][{call_sites}]", counts >> 16);
                print_list(out, "ft", words.by_ref().take(counts as usize & 0xffff));
            }
        }
    }
    Some(())
}

fn print_list(out: &mut String, prefix: &str, ids: impl Iterator<Item = u32>) {
    put!(out, " = {{{}}}", joined(ids.map(|id| format!("{prefix}{id}")), ", "));
}

fn print_slot(
    out: &mut String,
    program: &Program,
    operand: &Operand,
    words: &mut impl Iterator<Item = u32>,
) -> Option<()> {
    let is_constants = operand.kind == OperandKind::ConstantBuffer;
    let capitals = operand.kind.name().to_ascii_uppercase();
    match (operand.indices(), program.has_ranges()) {
        ([id, lower, u32::MAX], true) => put!(out, " {capitals}{id}[{lower}:*]"),
        ([id, lower, upper], true) => put!(out, " {capitals}{id}[{lower}:{upper}]"),
        ([id, size], false) if is_constants => put!(out, " {capitals}{id}[{size}]"),
        ([id], false) => put!(out, " {}{id}", operand.kind.name()),
        _ => return None,
    }
    if is_constants && program.has_ranges() {
        put!(out, "[{}]", words.next()?);
    }
    Some(())
}

/// Reads what follows the mnemonic.
pub fn parse(
    cursor: &mut Cursor,
    opcode: Opcode,
    reader: &mut OperandReader,
) -> Parsed<StatementDraft> {
    let mut draft = StatementDraft::new(opcode);
    for field in fields(opcode) {
        draft.controls |= parse_field(cursor, *field, &mut draft, reader)?;
    }
    reader.dimensions.declare(&draft);
    Ok(draft)
}

/// Adds the field's operand and words to `draft`, and returns its controls.
fn parse_field(
    cursor: &mut Cursor,
    field: Field,
    draft: &mut StatementDraft,
    reader: &mut OperandReader,
) -> Parsed<u32> {
    let words = &mut draft.trailing;
    let mut controls = 0;
    match field {
        Field::Suffixes(table) => {
            let mut ahead = *cursor;
            while let Some(flag) = parse_suffix(&mut ahead).and_then(|it| looked_up(table, it)) {
                controls |= flag;
                *cursor = ahead;
            }
        }
        Field::Shape => controls = parse_shape(cursor, draft.opcode)?,
        Field::ReturnTypes => {
            cursor.expect('(')?;
            words.push(return_types_word(parse_return_types(cursor)?));
            cursor.expect(')')?;
        }
        Field::Slot(kind) => draft.operands.push(parse_slot(cursor, kind, reader, words)?),
        Field::Register => draft.operands.push(reader.parse(cursor, Place::Declared)?),
        Field::Number(_) => {
            cursor.eat(',');
            words.push(cursor.number()?);
        }
        Field::Space if reader.has_ranges && cursor.eat(',') => {
            cursor.keyword(&["space"], |word| word)?;
            cursor.expect('=')?;
            words.push(cursor.number()?);
        }
        Field::Space => words.extend(reader.has_ranges.then_some(0)),
        Field::AccessPattern if starts_option(cursor) => {
            controls = cursor.keyword(ACCESS_PATTERNS, |row| row.1)?.0;
        }
        Field::SamplerMode if starts_option(cursor) => {
            controls = cursor.keyword(SamplerMode::ALL, SamplerMode::name)? as u32;
        }
        Field::AccessPattern | Field::SamplerMode => {}
        Field::Interpolation => controls = parse_interpolation(cursor)?,
        Field::SystemValue => {
            cursor.expect(',')?;
            words.push(cursor.keyword(SystemValue::ALL, SystemValue::name)? as u32);
        }
        Field::GlobalFlags if cursor.at_statement_end() || cursor.eat_word("none") => {}
        Field::GlobalFlags => {
            while controls == 0 || cursor.eat('|') {
                controls |= cursor.keyword(GLOBAL_FLAGS, |row| row.1)?.0;
            }
        }
        Field::ControlPoints => controls = cursor.number_to(0x3f)?,
        Field::Primitive if cursor.take(tag_no_case("patch")).is_some() => {
            let start = *cursor;
            controls = PATCH_BASE + cursor.number_to(32)?;
            if controls == PATCH_BASE {
                return Err(start.mistake("a patch has at least one control point"));
            }
        }
        Field::Primitive => controls = cursor.keyword(Primitive::ALL, Primitive::name)? as u32,
        Field::Topology => controls = cursor.keyword(Topology::ALL, Topology::name)? as u32,
        Field::Domain => controls = cursor.keyword(TessDomain::ALL, TessDomain::name)? as u32,
        Field::Partitioning => {
            controls = cursor.keyword(TessPartitioning::ALL, TessPartitioning::name)? as u32;
        }
        Field::TessPrimitive => {
            controls = cursor.keyword(TessPrimitive::ALL, TessPrimitive::name)? as u32;
        }
        Field::TessFactor if cursor.eat_word("l") => {
            cursor.expect('(')?;
            words.push(parse_word(cursor, DataType::Float)?);
            cursor.expect(')')?;
        }
        Field::TessFactor => words.push(parse_word(cursor, DataType::Float)?),
        Field::IndexableTemp => {
            words.extend([cursor.numbered("x")?, cursor.bracketed_number(u32::MAX)?]);
            words.push(if cursor.eat(',') { cursor.number()? } else { 4 });
        }
        Field::Identifier(prefix) => words.push(cursor.numbered(prefix)?),
        Field::Bodies => {
            let bodies = parse_list(cursor, "fb")?;
            words.push(bodies.len() as u32);
            words.extend(bodies);
        }
        Field::Tables => {
            let slots = cursor.bracketed_number(0xffff)?;
            words.push(cursor.bracketed_number(u32::MAX)?);
            let start = *cursor;
            let tables = parse_list(cursor, "ft")?;
            let count = u16::try_from(tables.len());
            let count =
                count.map_err(|_| start.mistake("an interface has at most 65535 tables"))?;
            words.push(slots << 16 | u32::from(count));
            words.extend(tables);
        }
    }
    Ok(controls)
}

/// Takes a comma, unless it is the one before `space`.
fn starts_option(cursor: &mut Cursor) -> bool {
    let mut ahead = *cursor;
    !cursor.at_statement_end() && ahead.eat(',') && !ahead.eat_word("space") && cursor.eat(',')
}

fn parse_list(cursor: &mut Cursor, prefix: &'static str) -> Parsed<Vec<u32>> {
    cursor.expect('=')?;
    cursor.braced(|cursor| cursor.numbered(prefix))
}

fn parse_shape(cursor: &mut Cursor, opcode: Opcode) -> Parsed<u32> {
    let start = *cursor;
    let dimension = parse_suffix(cursor)
        .and_then(|suffix| named(Dimension::ALL, Dimension::name, suffix))
        .ok_or_else(|| start.expected("a dimension, such as `_texture2d` or `_buffer`"))?;
    let mut ahead = *cursor;
    let is_counted = dimension.is_multisampled() && opcode == Opcode::DclResource;
    let mut sample_count = 0;
    if is_counted && ahead.eat('(') && ahead.at_number() {
        sample_count = ahead.number_to(0x7f)?;
        ahead.expect(')')?;
        *cursor = ahead;
    }
    Ok(dimension as u32 | sample_count << 5)
}

fn parse_slot(
    cursor: &mut Cursor,
    kind: OperandKind,
    reader: &mut OperandReader,
    words: &mut Vec<u32>,
) -> Parsed<OperandDraft> {
    let is_constants = kind == OperandKind::ConstantBuffer;
    let has_swizzle = is_constants || reader.has_ranges;
    let selection =
        if has_swizzle { Selection::Swizzle(IDENTITY_SWIZZLE) } else { Selection::None };
    let mut operand = OperandDraft::new(kind, selection);
    refuse_named_register(*cursor, kind.name())?;
    operand.indices.push(cursor.numbered(kind.name())?.into());
    if reader.has_ranges {
        if !cursor.eat('[') {
            return Err(cursor.expected("a range of registers, such as [0:0], in Shader Model 5.1"));
        }
        operand.indices.push(cursor.number()?.into());
        cursor.expect(':')?;
        operand.indices.push(if cursor.eat('*') { u32::MAX } else { cursor.number()? }.into());
        cursor.expect(']')?;
    }
    if is_constants {
        let size = cursor.bracketed_number(u32::MAX)?;
        if reader.has_ranges { words.push(size) } else { operand.indices.push(size.into()) }
    }
    Ok(operand)
}

fn parse_interpolation(cursor: &mut Cursor) -> Parsed<u32> {
    const WORDS: &[&str] = &["constant", "linear", "noperspective", "centroid", "sample"];
    let start = *cursor;
    let next = || cursor.word_as(|word| named(WORDS, |it| it, word));
    let mut words: Vec<_> = std::iter::from_fn(next).take(WORDS.len()).collect();
    match words.first() {
        None => return Ok(0),
        Some(&"constant" | &"linear") => {}
        Some(_) => words.insert(0, "linear"),
    }
    let mode = named(Interpolation::ALL, Interpolation::name, &words.join(" "));
    mode.map(|mode| mode as u32).ok_or_else(|| start.mistake("there is no such interpolation mode"))
}
