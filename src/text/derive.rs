//! Signatures for a listing that has no tables, derived from its declarations.
//!
//! A register's semantic depends on its number alone, so stages that are written apart link.

use std::collections::BTreeMap;

use super::signature_row::{BY_SEMANTIC, used_components};
use super::tables::is_output;
use crate::container::signature::SignatureKind;
use crate::dxbc::{
    Declaration, IoDeclaration, MinPrecision, Opcode, OperandKind, Program, SystemValue,
};
use crate::interface::{ComponentType, NO_REGISTER, SignatureElement, Stage};

/// What makes declarations parts of one element, in the order of a signature.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    stream: u32,
    register: u32,
    system_value: Option<SystemValue>,
    /// The register file, if it is not numbered.
    special: Option<OperandKind>,
}

/// The declared components, and their precision.
type Declared = BTreeMap<Key, (u8, Option<MinPrecision>)>;

/// The three signatures, indexed by [`SignatureKind`].
pub fn signatures(program: &Program) -> [Vec<SignatureElement>; 3] {
    use SignatureKind::*;
    let stage = program.stage();
    let has_control_point_phase =
        program.instructions().any(|it| it.opcode == Opcode::HsControlPointPhase);
    let passes_through = stage == Some(Stage::Hull) && !has_control_point_phase;
    let mut declared: [Declared; 3] = Default::default();
    let (mut outputs, mut stream) = (Output, 0);
    for statement in &program.statements {
        match statement.opcode {
            Opcode::HsControlPointPhase => outputs = Output,
            Opcode::HsForkPhase | Opcode::HsJoinPhase => outputs = PatchConstant,
            _ => {}
        }
        if !statement.opcode.is_declaration() {
            continue;
        }
        match program.declaration(statement) {
            Ok(Declaration::Stream(number)) => stream = number,
            Ok(Declaration::Output(io)) => add(&mut declared[outputs as usize], io, stream),
            Ok(Declaration::Input(io)) => {
                let kind = match (io.operand.kind, stage) {
                    (OperandKind::Input | OperandKind::InputControlPoint, _) => Input,
                    (OperandKind::PrimitiveId, Some(Stage::Geometry)) => Input,
                    (OperandKind::OutputControlPoint, _) if passes_through => Input,
                    (OperandKind::PatchConstant, Some(Stage::Domain)) => PatchConstant,
                    _ => continue,
                };
                add(&mut declared[kind as usize], io, 0);
            }
            _ => {}
        }
    }
    if passes_through {
        declared[Output as usize] = declared[Input as usize].clone();
    }
    [Input, Output, PatchConstant].map(|kind| elements(&declared[kind as usize], kind, stage))
}

fn add(declared: &mut Declared, io: IoDeclaration, stream: u32) {
    let register = io.operand.indices().last().copied();
    let key = Key {
        stream,
        register: register.unwrap_or(NO_REGISTER),
        system_value: io.system_value,
        special: register.is_none().then_some(io.operand.kind),
    };
    declared.entry(key).or_insert((0, io.operand.min_precision())).0 |= io.operand.mask;
}

fn elements(
    declared: &Declared,
    kind: SignatureKind,
    stage: Option<Stage>,
) -> Vec<SignatureElement> {
    let is_target = kind == SignatureKind::Output && stage == Some(Stage::Pixel);
    let is_attribute = kind == SignatureKind::Input && stage == Some(Stage::Vertex);
    let mut distances = BTreeMap::new();
    let mut elements = Vec::new();
    for (key, &(used, precision)) in declared {
        let mut element = match (key.special, key.system_value) {
            (Some(OperandKind::PrimitiveId), _) => system_element(SystemValue::PrimitiveId),
            (Some(special), _) => special_element(special),
            (None, Some(value)) => system_element(value),
            (None, None) => {
                let semantic = match kind {
                    SignatureKind::PatchConstant => "PATCH",
                    _ if is_target => "SV_Target",
                    _ => "TEXCOORD",
                };
                let component_type = match precision {
                    Some(MinPrecision::Int16) => ComponentType::Int,
                    Some(MinPrecision::Uint16) => ComponentType::Uint,
                    _ => ComponentType::Float,
                };
                SignatureElement::new(semantic, key.register, 0, 0, component_type)
            }
        };
        element.mask = used;
        match key.system_value {
            Some(SystemValue::Position) => element.mask = 0xf,
            Some(value @ (SystemValue::ClipDistance | SystemValue::CullDistance)) => {
                let count = distances.entry((key.stream, value)).or_insert(0);
                element.semantic_index = std::mem::replace(count, *count + 1);
            }
            Some(_) => {}
            None => {
                let neighbours = declared.range(key..).skip(1).take_while(|(other, _)| {
                    (other.stream, other.register) == (key.stream, key.register)
                });
                let taken = neighbours.fold(0, |taken, (_, (mask, _))| taken | mask);
                element.mask |= span(used | u8::from(is_target || is_attribute)) & !taken;
            }
        }
        (element.stream, element.register) = (key.stream, key.register);
        element.min_precision = precision.map_or(0, |precision| precision as u32);
        element.usage_mask = used_components(used, is_output(kind, stage));
        elements.push(element);
    }
    elements.sort_by_key(|it| (it.stream, it.register, it.mask.trailing_zeros()));
    elements
}

/// The components from the first of `mask` to its last.
fn span(mask: u8) -> u8 {
    let is_inside = |at: &u8| mask >> at != 0 && mask << (7 - at) != 0;
    (0..4).filter(is_inside).fold(0, |span, at| span | 1 << at)
}

fn special_element(kind: OperandKind) -> SignatureElement {
    let semantic = BY_SEMANTIC.iter().find(|row| row.2 == kind).map_or(kind.name(), |row| row.0);
    let is_integer = matches!(kind, OperandKind::OutputCoverage | OperandKind::StencilRef);
    let component_type = if is_integer { ComponentType::Uint } else { ComponentType::Float };
    SignatureElement::new(semantic, 0, 0, 0, component_type)
}

fn system_element(value: SystemValue) -> SignatureElement {
    use ComponentType::{Float, Uint};
    use SystemValue::*;
    let plain = |semantic, component_type| (semantic, 0, value as u32, component_type);
    // A signature has one `D3D_NAME` for a run of tessellation factors.
    let factor =
        |semantic, first: SystemValue, name| (semantic, value as u32 - first as u32, name, Float);
    let (semantic, index, system_value, component_type) = match value {
        Position => plain("SV_Position", Float),
        ClipDistance => plain("SV_ClipDistance", Float),
        CullDistance => plain("SV_CullDistance", Float),
        RenderTargetArrayIndex => plain("SV_RenderTargetArrayIndex", Uint),
        ViewportArrayIndex => plain("SV_ViewportArrayIndex", Uint),
        VertexId => plain("SV_VertexID", Uint),
        PrimitiveId => plain("SV_PrimitiveID", Uint),
        InstanceId => plain("SV_InstanceID", Uint),
        IsFrontFace => plain("SV_IsFrontFace", Uint),
        SampleIndex => plain("SV_SampleIndex", Uint),
        QuadU0Edge | QuadV0Edge | QuadU1Edge | QuadV1Edge => {
            factor("SV_TessFactor", QuadU0Edge, 11)
        }
        QuadUInside | QuadVInside => factor("SV_InsideTessFactor", QuadUInside, 12),
        TriU0Edge | TriV0Edge | TriW0Edge => factor("SV_TessFactor", TriU0Edge, 13),
        TriInside => factor("SV_InsideTessFactor", TriInside, 14),
        LineDetail => ("SV_TessFactor", 1, 15, Float),
        LineDensity => ("SV_TessFactor", 0, 16, Float),
    };
    SignatureElement {
        system_value,
        ..SignatureElement::new(semantic, index, 0, 0, component_type)
    }
}
