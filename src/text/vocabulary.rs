//! The words of Shader Model 4 and 5, and those that a program uses: for tests that measure
//! coverage, or write programs from the opcode table.

use std::collections::BTreeSet;

use crate::dxbc::{Content, Declaration, Interpolation, Opcode, OperandKind, Program, SystemValue};
pub use crate::dxbc::{DataType, Group, OpcodeInfo, Reads, Role, opcode_flags};
use crate::interface::{
    Dimension, Primitive, RegisterClass, TessDomain, TessPartitioning, TessPrimitive, Topology,
};

/// A kind of word, and the word: `("opcode", "add")`.
pub type Term = (&'static str, &'static str);

const OPCODE: &str = "opcode";
const OPERAND: &str = "operand";
const SYSTEM_VALUE: &str = "system value";
const INTERPOLATION: &str = "interpolation";
const RESOURCE: &str = "t# dimension";
const UAV: &str = "u# dimension";
const GEOMETRY: &str = "geometry";
const TESSELLATOR: &str = "tessellator";

/// The row of the opcode table.
pub fn row(opcode: Opcode) -> &'static OpcodeInfo {
    opcode.info()
}

/// Every term that a shader of one of the six stages can use.
pub fn all_terms() -> BTreeSet<Term> {
    fn terms<T: Copy>(kind: &'static str, all: &[T], name: fn(T) -> &'static str) -> Vec<Term> {
        all.iter().map(|&item| (kind, name(item))).collect()
    }
    use {Dimension::*, OperandKind::*, Topology::*};
    let all = [
        terms(OPCODE, Opcode::ALL, Opcode::mnemonic),
        terms(OPERAND, OperandKind::ALL, OperandKind::name),
        terms(SYSTEM_VALUE, SystemValue::ALL, SystemValue::name),
        terms(INTERPOLATION, Interpolation::ALL, Interpolation::name),
        terms(RESOURCE, Dimension::ALL, Dimension::name),
        terms(UAV, Dimension::ALL, Dimension::name),
        terms(GEOMETRY, Primitive::ALL, Primitive::name),
        terms(GEOMETRY, &[PointList, LineStrip, TriangleStrip], Topology::name),
        terms(TESSELLATOR, TessDomain::ALL, TessDomain::name),
        terms(TESSELLATOR, TessPartitioning::ALL, TessPartitioning::name),
        terms(TESSELLATOR, TessPrimitive::ALL, TessPrimitive::name),
    ];
    let impossible = [
        // No instruction takes these; declarations name function tables by bare numbers.
        terms(OPERAND, &[FunctionTable, FunctionInput, FunctionOutput], OperandKind::name),
        terms(
            UAV,
            &[Texture2dMs, Texture2dMsArray, TextureCube, TextureCubeArray],
            Dimension::name,
        ),
    ];
    let impossible = impossible.concat();
    all.concat().into_iter().filter(|term| !impossible.contains(term)).collect()
}

/// The terms that `program` uses.
pub fn terms_of(program: &Program) -> BTreeSet<Term> {
    let operands = program.operands.iter().chain(&program.relatives);
    let mut terms: BTreeSet<_> = operands.map(|operand| (OPERAND, operand.kind.name())).collect();
    terms.extend(program.statements.iter().map(|it| (OPCODE, it.opcode.mnemonic())));
    for declaration in program.declarations().filter_map(|it| program.declaration(it).ok()) {
        terms.extend(match declaration {
            Declaration::Input(io) | Declaration::Output(io) => [
                io.system_value.map(|value| (SYSTEM_VALUE, value.name())),
                io.interpolation.map(|mode| (INTERPOLATION, mode.name())),
            ]
            .into_iter()
            .flatten()
            .collect(),
            Declaration::Range(range, Content::View(view)) => {
                let is_uav = range.first.class == RegisterClass::Uav;
                vec![(if is_uav { UAV } else { RESOURCE }, view.dimension.name())]
            }
            Declaration::InputPrimitive(primitive) => vec![(GEOMETRY, primitive.name())],
            Declaration::OutputTopology(topology) => vec![(GEOMETRY, topology.name())],
            Declaration::TessDomain(domain) => vec![(TESSELLATOR, domain.name())],
            Declaration::TessPartitioning(spacing) => vec![(TESSELLATOR, spacing.name())],
            Declaration::TessPrimitive(primitive) => vec![(TESSELLATOR, primitive.name())],
            _ => Vec::new(),
        });
    }
    terms
}
