//! Operands: `-|cb0[r1.x + 2].xyzw| {min16f}`, `l(1, 2, 3, 4)`, `T0[3:7]`.

use std::ops::RangeInclusive;

use nom::character::complete::{alpha1, char, digit1};

use super::components::LETTERS;
use super::cursor::{Cursor, Parsed};
use super::number::{format_double, format_word, parse_double, parse_word};
use super::short_swizzle::{self, Dimensions};
use super::slips::Slips;
use super::statement::Version;
use super::{components, mask_letters, mask_of};
use super::{joined, named, put};
use crate::components::IDENTITY_SWIZZLE;
use crate::dxbc::encode::{Index, OperandDraft};
use crate::dxbc::{DataType, MinPrecision, Operand, OperandKind, Program, Selection};
use crate::error::ErrorKind;
use crate::limits;

const FULL_PRECISION: &str = "def32";

/// Where an operand stands. That decides what its letters, or the lack of them, mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Destination,
    Source(DataType),
    /// It takes no components.
    Name,
    /// It is the subject of a declaration.
    Declared,
}

fn precision_name(precision: Option<MinPrecision>) -> &'static str {
    precision.map_or(FULL_PRECISION, MinPrecision::name)
}

fn kind_name(kind: OperandKind) -> &'static str {
    if kind == OperandKind::Label { "l" } else { kind.name() }
}

/// How to print one operand.
#[derive(Clone, Copy)]
pub struct Style {
    pub data_type: DataType,
    /// What stands between the values of an immediate.
    pub separator: &'static str,
    /// The precision that the instruction works in, if it converts the operand to that.
    pub converted_to: Option<Option<MinPrecision>>,
}

impl Style {
    pub const PLAIN: Self = Self { data_type: DataType::Uint, separator: ", ", converted_to: None };
}

pub fn print(out: &mut String, program: &Program, operand: &Operand, style: Style) {
    let bar = if operand.is_absolute() { "|" } else { "" };
    *out += if operand.is_negated() { "-" } else { "" };
    *out += bar;
    match operand.immediate() {
        Some(values) => print_immediate(out, operand, values, style),
        None => print_register(out, program, operand),
    }
    *out += bar;
    let precision = operand.min_precision();
    match style.converted_to {
        Some(target) if target != precision => {
            put!(out, " {{{} as {}}}", precision_name(precision), precision_name(target));
        }
        _ if precision.is_some() => put!(out, " {{{}}}", precision_name(precision)),
        _ => {}
    }
    *out += if operand.is_non_uniform() { " { nonuniform }" } else { "" };
}

fn print_immediate(out: &mut String, operand: &Operand, values: [u32; 4], style: Style) {
    let is_scalar = matches!(operand.selection(), Selection::None | Selection::Scalar);
    if operand.kind == OperandKind::Immediate64 {
        let double = |at: usize| u64::from(values[at + 1]) << 32 | u64::from(values[at]);
        let doubles = [0, 2].into_iter().take(if is_scalar { 1 } else { 2 });
        put!(out, "d({})", joined(doubles.map(double).map(format_double), ", "));
    } else {
        let words = values.into_iter().take(if is_scalar { 1 } else { 4 });
        let words = words.map(|bits| format_word(bits, style.data_type));
        put!(out, "l({})", joined(words, style.separator));
    }
}

fn print_register(out: &mut String, program: &Program, operand: &Operand) {
    use OperandKind::*;
    if program.has_ranges() && operand.kind.register_class().is_some() {
        *out += &operand.kind.name().to_ascii_uppercase();
    } else {
        *out += kind_name(operand.kind);
    }
    let is_numbered = match operand.kind {
        ImmediateConstantBuffer | This | InputControlPoint | OutputControlPoint => false,
        Input => operand.indices().len() == 1,
        _ => true,
    };
    for (at, constant) in operand.indices().iter().enumerate() {
        if let Some(register) = program.relative_index(operand, at) {
            out.push('[');
            print(out, program, register, Style::PLAIN);
            put!(out, " + {}]", *constant as i32);
        } else if at == 0 && is_numbered {
            put!(out, "{constant}");
        } else {
            put!(out, "[{constant}]");
        }
    }
    let letters = match operand.selection() {
        Selection::None | Selection::Scalar | Selection::Mask(0) => return,
        Selection::Mask(mask) => mask_letters(mask),
        Selection::Swizzle(_) => (0..4).map(|at| LETTERS[operand.component(at)]).collect(),
        Selection::Select(component) => LETTERS[usize::from(component)].into(),
    };
    out.push('.');
    *out += &letters;
}

/// The number of indices that a register takes, and an example.
fn index_form(kind: OperandKind, has_ranges: bool) -> (RangeInclusive<usize>, &'static str) {
    use OperandKind::*;
    match kind {
        Input => (1..=2, "0, or v[0][0] for a vertex's"),
        Sampler | Resource | Uav if has_ranges => (2..=2, "0[0] in Shader Model 5.1"),
        ConstantBuffer if has_ranges => (3..=3, "0[0][0] in Shader Model 5.1"),
        IndexableTemp | ConstantBuffer => (2..=2, "0[0]"),
        InputControlPoint | OutputControlPoint => (2..=2, "[0][0]"),
        Interface => (3..=3, "0[0][0]"),
        ImmediateConstantBuffer | This => (1..=1, "[0]"),
        Temp | Output | Sampler | Resource | Uav | Label | Stream | FunctionBody
        | FunctionTable | FunctionInput | FunctionOutput | PatchConstant | SharedMemory => {
            (1..=1, "0")
        }
        _ => (0..=0, " without an index"),
    }
}

/// What fxc encodes for a register that it lists without components; else all of them.
fn implied_selection(kind: OperandKind, place: Place) -> Selection {
    use OperandKind::*;
    let is_declared = place == Place::Declared;
    match kind {
        Null | Sampler | Label | Stream | FunctionBody | FunctionTable | Interface => {
            Selection::None
        }
        Depth | DepthGreaterEqual | DepthLessEqual | StencilRef => Selection::Scalar,
        InputCoverage | InnerCoverage if is_declared => Selection::Scalar,
        PrimitiveId | OutputControlPointId | OutputCoverage if !is_declared => Selection::Scalar,
        PrimitiveId | OutputControlPointId | OutputCoverage | ForkInstanceId | JoinInstanceId
        | ThreadIndexInGroup | GsInstanceId | SharedMemory
            if is_declared =>
        {
            Selection::None
        }
        InputCoverage | InnerCoverage | ForkInstanceId | JoinInstanceId | ThreadIndexInGroup
        | GsInstanceId => Selection::Select(0),
        ThreadId | ThreadGroupId | ThreadIdInGroup | DomainPoint if is_declared => {
            Selection::Mask(0b111)
        }
        _ => match place {
            Place::Name => Selection::None,
            Place::Source(_) => Selection::Swizzle(IDENTITY_SWIZZLE),
            Place::Destination | Place::Declared => Selection::Mask(0xf),
        },
    }
}

/// Reads operands. From Shader Model 5.1 on, resources have one more index.
pub struct OperandReader {
    pub has_ranges: bool,
    /// Whether the last operand had a swizzle of two or three letters.
    pub has_short_swizzle: bool,
    pub dimensions: Dimensions,
    pub slips: Slips,
}

impl OperandReader {
    pub fn new(version: Version) -> Self {
        Self {
            has_ranges: version.model >= (5, 1),
            has_short_swizzle: false,
            dimensions: Dimensions::default(),
            slips: Slips::default(),
        }
    }

    pub fn parse(&mut self, cursor: &mut Cursor, place: Place) -> Parsed<OperandDraft> {
        self.has_short_swizzle = false;
        self.parse_nested(cursor, place, 0)
    }

    fn parse_nested(
        &mut self,
        cursor: &mut Cursor,
        place: Place,
        depth: u32,
    ) -> Parsed<OperandDraft> {
        let start = *cursor;
        if depth > limits::RELATIVE_DEPTH {
            let limit = limits::RELATIVE_DEPTH;
            let message = format!("indices are nested too deeply; the limit is {limit}");
            return Err(start.refusal(ErrorKind::LimitExceeded, message));
        }
        let negated = cursor.eat('-');
        let absolute = cursor.eat('|');
        if (negated || absolute) && !matches!(place, Place::Source(_)) {
            return Err(start.mistake("only a source can have a modifier"));
        }
        let mut operand = self.parse_bare(cursor, place, depth)?;
        (operand.negated, operand.absolute) = (negated, absolute);
        parse_qualifiers(cursor, &mut operand)?;
        if absolute {
            cursor.expect('|')?;
            parse_qualifiers(cursor, &mut operand)?;
        }
        Ok(operand)
    }

    fn parse_bare(
        &mut self,
        cursor: &mut Cursor,
        place: Place,
        depth: u32,
    ) -> Parsed<OperandDraft> {
        let start = *cursor;
        let kind =
            cursor.take(alpha1).and_then(|name| named(OperandKind::ALL, OperandKind::name, name));
        let kind = match kind.ok_or_else(|| start.expected("a register or an immediate"))? {
            OperandKind::Immediate32 if cursor.at_number() => OperandKind::Label,
            kind @ (OperandKind::Immediate32 | OperandKind::Immediate64) => {
                let Place::Source(data_type) = place else {
                    return Err(start.mistake("an immediate can't stand here"));
                };
                return parse_immediate(cursor, kind, data_type, &mut self.slips);
            }
            kind => kind,
        };
        let mut operand = OperandDraft::new(kind, implied_selection(kind, place));
        if { *cursor }.adjacent(digit1).is_some() {
            operand.indices.push(cursor.number()?.into());
        }
        let (counts, example) = index_form(kind, self.has_ranges);
        while operand.indices.len() <= *counts.end() && cursor.eat('[') {
            operand.indices.push(self.parse_index(cursor, depth)?);
            cursor.expect(']')?;
        }
        if !counts.contains(&operand.indices.len()) {
            let name = kind_name(kind);
            return Err(start.mistake(format!("this register is written as {name}{example}")));
        }
        if kind == OperandKind::Interface && (place != Place::Name || depth != 0) {
            return Err(start.mistake("only fcall takes an interface"));
        }
        if cursor.adjacent(char('.')).is_some() {
            operand.selection = self.parse_selection(cursor, place, depth)?;
        }
        Ok(operand)
    }

    /// A number, a register, or their sum in either order.
    fn parse_index(&mut self, cursor: &mut Cursor, depth: u32) -> Parsed<Index> {
        let mut register = |cursor: &mut Cursor| {
            self.parse_nested(cursor, Place::Source(DataType::Uint), depth + 1)
        };
        if cursor.at_number() {
            let constant = cursor.number()?;
            let register = if cursor.eat('+') { Some(register(cursor)?) } else { None };
            return Ok(Index { constant, register });
        }
        let register = Some(register(cursor)?);
        let added = cursor.eat('+');
        let constant = match cursor.eat('-') {
            true => cursor.number()?.wrapping_neg(),
            false if added => cursor.number()?,
            false => 0,
        };
        Ok(Index { constant, register })
    }

    fn parse_selection(
        &mut self,
        cursor: &mut Cursor,
        place: Place,
        depth: u32,
    ) -> Parsed<Selection> {
        if matches!(place, Place::Destination | Place::Declared) {
            return parse_mask(cursor, &mut self.slips).map(Selection::Mask);
        }
        let start = *cursor;
        match cursor.word_as(components).as_deref() {
            Some(&[component]) => Ok(Selection::Select(component)),
            Some(components @ &[.., last]) => {
                let at = |position| components.get(position).unwrap_or(&last) << (2 * position);
                let swizzle = Selection::Swizzle((0..4usize).map(at).sum());
                match (components.len(), depth) {
                    (4, _) => {}
                    (_, 0) => self.has_short_swizzle = true,
                    // An index uses the first position.
                    _ => short_swizzle::check(swizzle, 1, start, &mut self.slips),
                }
                Ok(swizzle)
            }
            _ => Err(cursor.expected("a swizzle: one to four of xyzw")),
        }
    }
}

/// A mask may end in repeats, as in `r0.xyzx`, where it was copied from a source.
fn parse_mask(cursor: &mut Cursor, slips: &mut Slips) -> Parsed<u8> {
    if let Some(mask) = cursor.word_as(mask_of) {
        return Ok(mask);
    }
    let start = *cursor;
    let with_repeats = |letters: &str| {
        let components = components(letters)?;
        let mask = (1..letters.len()).rev().find_map(|length| mask_of(&letters[..length]))?;
        components.iter().all(|component| mask >> component & 1 != 0).then_some(mask)
    };
    let mask = cursor.word_as(with_repeats);
    let mask = mask.ok_or_else(|| start.expected("a mask: some of xyzw, in that order"))?;
    let letters = mask_letters(mask);
    slips.note(start, format_args!("this mask repeats a letter, and is read as .{letters}"));
    Ok(mask)
}

fn parse_immediate(
    cursor: &mut Cursor,
    kind: OperandKind,
    data_type: DataType,
    slips: &mut Slips,
) -> Parsed<OperandDraft> {
    let start = *cursor;
    let mut operand = OperandDraft::new(kind, Selection::Scalar);
    let values = if kind == OperandKind::Immediate64 {
        parse_values(cursor, parse_double)?
    } else {
        parse_values(cursor, |cursor| parse_word(cursor, data_type).map(u64::from))?
    };
    operand.values = match values.len() {
        1 | 2 if kind == OperandKind::Immediate64 => {
            values.iter().flat_map(|&bits| [bits as u32, (bits >> 32) as u32]).collect()
        }
        // `fxc /Lx` lists two doubles as their four words.
        1 | 4 if values.iter().all(|bits| bits >> 32 == 0) => {
            values.iter().map(|&bits| bits as u32).collect()
        }
        count @ (2 | 3) if kind == OperandKind::Immediate32 => {
            // 3Dmigoto repeats the last value too.
            let words: Vec<_> = (0..4).map(|at| values[at.min(count - 1)] as u32).collect();
            let read = joined(words.iter().map(|&bits| format_word(bits, data_type)), ", ");
            let message =
                format_args!("this immediate has {count} of four values, and is read as l({read})");
            slips.note(start, message);
            words
        }
        _ => {
            return Err(start.mistake("an immediate has one or four values, or one or two doubles"));
        }
    };
    if values.len() > 1 {
        operand.selection = Selection::Mask(0);
    }
    Ok(operand)
}

/// It stops at the fifth, which is one too many.
fn parse_values(cursor: &mut Cursor, one: impl Fn(&mut Cursor) -> Parsed<u64>) -> Parsed<Vec<u64>> {
    cursor.expect('(')?;
    let mut values = vec![one(cursor)?];
    while values.len() <= 4 && cursor.eat(',') {
        values.push(one(cursor)?);
    }
    if values.len() <= 4 {
        cursor.expect(')')?;
    }
    Ok(values)
}

/// `{min16f}`, `{def32 as min16f}` and `{ nonuniform }`. What follows `as` isn't encoded.
fn parse_qualifiers(cursor: &mut Cursor, operand: &mut OperandDraft) -> Parsed<()> {
    let precision = |cursor: &mut Cursor| match cursor.eat_word(FULL_PRECISION) {
        true => Ok(None),
        false => cursor.keyword(MinPrecision::ALL, MinPrecision::name).map(Some),
    };
    while cursor.eat('{') {
        while !cursor.eat('}') {
            if cursor.eat_word("nonuniform") {
                operand.non_uniform = true;
            } else {
                operand.min_precision = precision(cursor)?;
                if cursor.eat_word("as") {
                    precision(cursor)?;
                }
            }
            cursor.eat(',');
        }
    }
    Ok(())
}
