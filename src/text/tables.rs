//! The comments before the version line that say what the other chunks hold: required features,
//! layouts, resource names and signatures.

use smol_str::SmolStr;

use super::cursor::{Cursor, Parsed, is_blank};
use super::layouts::{self, LayoutReader};
use super::signature_row::{self, format_name, parse_name};
use super::{looked_up, put};
use crate::container::signature::SignatureKind;
use crate::interface::{Register, RegisterClass, SignatureElement, Stage};
use crate::limits;
use crate::shader::Shader;

const FEATURES_TITLE: &str = "Note: shader requires additional functionality:";
const NAMES_TITLE: &str = "Resource Bindings:";
const SIGNATURES: [(SignatureKind, &str); 3] = [
    (SignatureKind::PatchConstant, "Patch Constant"),
    (SignatureKind::Input, "Input"),
    (SignatureKind::Output, "Output"),
];

/// More than any title or row has.
const WORDS_READ: usize = 32;

/// The bits of `SFI0`, from the lowest.
const FEATURES: [&str; 14] = [
    "Double-precision floating point",
    "Raw and Structured buffers",
    "UAVs at every shader stage",
    "64 UAV slots",
    "Minimum-precision data types",
    "Double-precision extensions for 11.1",
    "Shader extensions for 11.1",
    "Comparison filtering for feature level 9",
    "Tiled resources",
    "PS Output Stencil Ref",
    "PS Inner Coverage",
    "Typed UAV Load Additional Formats",
    "Raster Ordered UAVs",
    "SV_RenderTargetArrayIndex or SV_ViewportArrayIndex from any shader feeding rasterizer",
];

const RESOURCE_TYPES: &[(RegisterClass, &str)] = &[
    (RegisterClass::ConstantBuffer, "cbuffer"),
    (RegisterClass::Sampler, "sampler"),
    (RegisterClass::Resource, "texture"),
    (RegisterClass::Uav, "UAV"),
    (RegisterClass::Resource, "tbuffer"),
    (RegisterClass::Sampler, "sampler_c"),
];

/// Whether the stage writes the elements of this signature.
pub fn is_output(kind: SignatureKind, stage: Option<Stage>) -> bool {
    match kind {
        SignatureKind::PatchConstant => stage == Some(Stage::Hull),
        _ => kind == SignatureKind::Output,
    }
}

/// Whether the stage has such a signature, be it empty.
pub fn has_signature(kind: SignatureKind, stage: Option<Stage>) -> bool {
    match kind {
        SignatureKind::PatchConstant => matches!(stage, Some(Stage::Hull | Stage::Domain)),
        _ => stage.is_some(),
    }
}

pub fn check_element_count(count: usize, place: Cursor) -> Parsed<()> {
    let what = "the number of elements in a signature";
    let checked = limits::at_most(count as u32, limits::SIGNATURE_ELEMENTS, what);
    checked.map(drop).map_err(|error| place.blame(&error))
}

pub fn print(out: &mut String, shader: &Shader) {
    print_features(out, shader.feature_flags);
    match shader.constant_buffers() {
        Ok(buffers) => layouts::print(out, &buffers),
        Err(error) => put!(out, "//\n// No buffer definitions: {}\n", error.message()),
    }
    print_names(out, &shader.names);
    let stage = shader.program.stage();
    for (kind, title) in SIGNATURES {
        let elements = &shader.signatures[kind as usize];
        if elements.is_empty() && !has_signature(kind, stage) {
            continue;
        }
        put!(out, "//\n// {title} signature:\n//\n{}", signature_row::HEADING);
        let shows_streams = elements.iter().any(|element| element.stream != 0);
        for element in elements {
            let row = signature_row::print(element, is_output(kind, stage), shows_streams);
            put!(out, "// {row}\n");
        }
        if elements.is_empty() {
            put!(out, "// no {title}\n");
        }
        *out += "//\n";
    }
}

fn print_features(out: &mut String, flags: u64) {
    if flags == 0 {
        return;
    }
    put!(out, "//\n// {FEATURES_TITLE}\n");
    for bit in (0..64).filter(|bit| flags >> bit & 1 != 0) {
        match FEATURES.get(bit) {
            Some(name) => put!(out, "//       {name}\n"),
            None => put!(out, "//       @feature {bit}\n"),
        }
    }
    *out += "//\n";
}

fn print_names(out: &mut String, names: &[(Register, SmolStr)]) {
    if names.is_empty() {
        return;
    }
    put!(out, "//\n// {NAMES_TITLE}\n//\n// {:30} {:>10} {:>14}\n", "Name", "Type", "HLSL Bind");
    put!(out, "// {0:-<30} {0:-<10} {0:-<14}\n", "");
    for (register, name) in names {
        let class = register.class;
        let prefix = if class == RegisterClass::ConstantBuffer { "c" } else { "" };
        let bind = format!("{prefix}{register}").replace(':', ",");
        let resource_type = RESOURCE_TYPES[class as usize].1;
        put!(out, "// {:30} {resource_type:>10} {bind:>14}\n", format_name(name));
    }
    *out += "//\n";
}

#[derive(Clone, Copy)]
enum Table {
    Features,
    Layouts,
    Names,
    Signature(SignatureKind),
}

/// What the comments have said so far.
#[derive(Default)]
pub struct Tables {
    pub feature_flags: u64,
    pub layouts: LayoutReader,
    pub names: Vec<(Register, SmolStr)>,
    /// Indexed by [`SignatureKind`]. `None` is a table that the listing lacks.
    pub signatures: [Option<Vec<SignatureElement>>; 3],
    open: Option<Table>,
    /// An empty comment ends a table only after its heading or a row.
    has_begun: bool,
}

impl Tables {
    /// Reads the text of one comment.
    pub fn read_line(&mut self, cursor: &mut Cursor, stage: Option<Stage>) -> Parsed<()> {
        let text = cursor.rest_of_line();
        let line = text.to_ascii_lowercase();
        let words: Vec<_> =
            line.split(is_blank).filter(|it| !it.is_empty()).take(WORDS_READ).collect();
        let line = words.join(" ");
        if let Some(table) = table_titled(&line) {
            if let Table::Signature(kind) = table {
                self.signatures[kind as usize] = Some(Vec::new());
            }
            (self.open, self.has_begun) = (Some(table), matches!(table, Table::Features));
            return Ok(());
        }
        let Some(table) = self.open else {
            return Ok(());
        };
        match (table, &words[..]) {
            (Table::Layouts, _) => self.layouts.read_line(text),
            (_, []) if !self.has_begun => return Ok(()),
            (_, [] | ["no", "input" | "output" | "patch", ..]) => self.open = None,
            (_, ["name", "index" | "type", ..]) => {}
            (_, [rule, ..]) if rule.starts_with("--") => {}
            (Table::Features, _) if cursor.eat_annotation("feature") => {
                self.feature_flags |= 1 << cursor.number_to(63)?;
            }
            (Table::Features, _) => {
                let bit = FEATURES.iter().position(|name| name.eq_ignore_ascii_case(&line));
                self.feature_flags |= bit.map_or(0, |bit| 1 << bit);
            }
            // A container's names past these are not read either.
            (Table::Names, _) if self.names.len() == limits::RESOURCES => {}
            (Table::Names, _) => self.names.extend(parse_binding(cursor, &words)),
            (Table::Signature(kind), _) => {
                let elements = self.signatures[kind as usize].get_or_insert_default();
                check_element_count(elements.len() + 1, *cursor)?;
                elements.push(signature_row::parse(cursor, is_output(kind, stage))?);
            }
        }
        self.has_begun = true;
        Ok(())
    }
}

fn table_titled(line: &str) -> Option<Table> {
    if let Some(title) = line.strip_suffix(" signature:") {
        return looked_up(&SIGNATURES, title).map(Table::Signature);
    }
    looked_up(
        &[
            (Table::Features, FEATURES_TITLE),
            (Table::Layouts, layouts::TITLE),
            (Table::Names, NAMES_TITLE),
        ],
        line,
    )
}

/// Names are only for debugging, so a row of an unknown form yields none.
fn parse_binding(cursor: &mut Cursor, words: &[&str]) -> Option<(Register, SmolStr)> {
    let class = looked_up(RESOURCE_TYPES, words.get(1)?)?;
    // fxc's tables end in a count, and the older ones give the slot as a bare number.
    let ([_, _, bind] | [_, _, .., bind, _]) = words else {
        return None;
    };
    let slot = bind.parse().map(|index| Register::new(class, 0, index));
    Some((slot.ok().or_else(|| bind.parse().ok())?, parse_name(cursor).ok()?))
}
