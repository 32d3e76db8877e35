//! The geometry shader that stands for none, for stream output from the stage before.
//!
//! It is written as bytecode, so that it takes every option and links like any other shader.

use crate::components::{IDENTITY_SWIZZLE, set_bits};
use crate::container::signature::{self, SignatureKind};
use crate::container::{self, Container, Part};
use crate::dxbc::encode::{OperandDraft, StatementDraft, version_token};
use crate::dxbc::{Opcode, OperandKind, Selection, SystemValue};
use crate::error::{Result, bail};
use crate::interface::{ComponentType, Primitive, SignatureElement, Stage, Topology};
use crate::limits;
use crate::options::Options;
use crate::shader::Shader;

impl Shader {
    /// A geometry shader that puts out each primitive as it comes in, less its adjacent vertices.
    /// `outputs` is the output signature of the stage before, of which stream 0 counts.
    ///
    /// ```
    /// use dxspv::{Options, Primitive, Shader, StreamOutput, StreamOutputEntry, Translator};
    ///
    /// let dxbc = dxspv::assemble("vs_5_0\n dcl_output o0.xy\n mov o0.xy, l(1.0)\n ret")?;
    /// let vertex = Shader::decode(&dxbc, &Options::new())?;
    /// let geometry = Shader::pass_through(vertex.output_signature(), Primitive::Line)?;
    ///
    /// let layout = StreamOutput::new([StreamOutputEntry::new(0, "TEXCOORD", 0, 2)]);
    /// let options = Options::new().with_stream_output(layout);
    /// let module = Translator::new().translate_shader(&geometry, &options)?;
    /// assert_eq!(module.reflection().outputs()[0].capture().map(|it| it.stride()), Some(8));
    /// # Ok::<(), dxspv::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`LimitExceeded`](crate::ErrorKind::LimitExceeded) for a signature that no shader can have.
    pub fn pass_through(outputs: &[SignatureElement], primitive: Primitive) -> Result<Self> {
        Self::decode(&container(outputs, primitive)?, &Options::new())
    }

    /// As [`Self::pass_through`], for the output signature in a container. That needs no code, so it
    /// may be the blob from `D3DGetOutputSignatureBlob`. Of the options, only
    /// [`Options::with_ignore_checksum`] counts here.
    ///
    /// # Errors
    ///
    /// Also those of a bad container, and of one without an output signature.
    pub fn decode_pass_through(
        dxbc: &[u8],
        primitive: Primitive,
        options: &Options,
    ) -> Result<Self> {
        let container = Container::parse(dxbc)?;
        if !options.ignore_checksum {
            container.verify_checksum()?;
        }
        // A whole shader also has the outputs that a mod added to its code alone.
        if container.part(Part::Code).is_some() {
            return Self::pass_through(Self::decode(dxbc, options)?.output_signature(), primitive);
        }
        let Some(chunk) = container.part(Part::OutputSignature) else {
            bail!(Malformed, "the container has no output signature");
        };
        let mut outputs = Vec::new();
        signature::read(&chunk, &mut outputs)?;
        Self::pass_through(&outputs, primitive)
    }
}

pub(crate) fn container(previous: &[SignatureElement], primitive: Primitive) -> Result<Vec<u8>> {
    let is_passed =
        |it: &&SignatureElement| it.stream == 0 && it.register().is_some() && it.mask != 0;
    let inputs = previous.iter().filter(is_passed).map(as_input).collect::<Result<Vec<_>>>()?;
    let primitive_id = primitive_id_beside(&inputs);
    let outputs = inputs.iter().chain(&primitive_id);
    let outputs: Vec<_> =
        outputs.map(|it| SignatureElement { usage_mask: !it.mask & 0xf, ..it.clone() }).collect();

    let mut tokens = vec![version_token(Some(Stage::Geometry), (4, 0)), 0];
    for statement in statements(&inputs, primitive_id.as_ref(), primitive) {
        tokens.extend(statement.encode()?);
    }
    tokens[1] = tokens.len() as u32;
    let chunks = [
        signature::write(SignatureKind::Input, &inputs),
        signature::write(SignatureKind::Output, &outputs),
        (*b"SHDR", tokens.into_iter().flat_map(u32::to_le_bytes).collect()),
    ];
    Ok(container::write(&chunks.each_ref().map(|(tag, data)| (*tag, &data[..]))))
}

fn as_input(output: &SignatureElement) -> Result<SignatureElement> {
    limits::at_most(output.register, limits::IO_REGISTERS - 1, "the register number")?;
    // The later ones are made by the pipeline, and only data when a shader hands them on.
    let is_interpreted = output.system_value <= SystemValue::ViewportArrayIndex as u32;
    let system_value = if is_interpreted { output.system_value } else { 0 };
    Ok(SignatureElement { system_value, usage_mask: output.mask, ..output.clone() })
}

/// Behind a geometry shader, a pixel shader gets only the primitive's number that this one writes.
/// It takes the last free component, which a later stage is least likely to read as data.
fn primitive_id_beside(inputs: &[SignatureElement]) -> Option<SignatureElement> {
    let mut taken = [0u8; limits::IO_REGISTERS as usize];
    inputs.iter().for_each(|input| taken[input.register as usize] |= input.mask);
    let register = taken.iter().rposition(|&mask| mask != 0xf)?;
    let mask = 1 << set_bits(!taken[register] & 0xf).last()?;
    let element =
        SignatureElement::new("SV_PrimitiveID", 0, register as u32, mask, ComponentType::Uint);
    Some(element.with_system_value(SystemValue::PrimitiveId as u32))
}

fn statements(
    inputs: &[SignatureElement],
    primitive_id: Option<&SignatureElement>,
    primitive: Primitive,
) -> Vec<StatementDraft> {
    use Opcode::*;
    let (topology, vertices): (_, &[u32]) = match primitive {
        Primitive::Point => (Topology::PointList, &[0]),
        Primitive::Line => (Topology::LineStrip, &[0, 1]),
        Primitive::LineAdjacency => (Topology::LineStrip, &[1, 2]),
        Primitive::Triangle => (Topology::TriangleStrip, &[0, 1, 2]),
        Primitive::TriangleAdjacency => (Topology::TriangleStrip, &[0, 2, 4]),
    };
    let with = |opcode, operands| StatementDraft { operands, ..StatementDraft::new(opcode) };
    let declare = |plain, named, operand, element: &SignatureElement| match element.system_value {
        0 => with(plain, vec![operand]),
        name => StatementDraft { trailing: vec![name], ..with(named, vec![operand]) },
    };
    let mut all = vec![
        StatementDraft { controls: primitive as u32, ..StatementDraft::new(DclInputPrimitive) },
        StatementDraft { controls: topology as u32, ..StatementDraft::new(DclOutputTopology) },
        StatementDraft { trailing: vec![vertices.len() as u32], ..StatementDraft::new(DclMaxOut) },
    ];
    for element in inputs {
        let registers = input(primitive.vertices(), element, Selection::Mask(element.mask));
        all.push(declare(DclInput, DclInputSiv, registers, element));
        all.push(declare(DclOutput, DclOutputSiv, output(element), element));
    }
    let number = |selection| OperandDraft::new(OperandKind::PrimitiveId, selection);
    if let Some(element) = primitive_id {
        all.push(with(DclInput, vec![number(Selection::None)]));
        all.push(declare(DclOutput, DclOutputSgv, output(element), element));
    }
    for &vertex in vertices {
        let whole = Selection::Swizzle(IDENTITY_SWIZZLE);
        all.extend(inputs.iter().map(|it| with(Mov, vec![output(it), input(vertex, it, whole)])));
        all.extend(primitive_id.map(|it| with(Mov, vec![output(it), number(Selection::Scalar)])));
        all.push(StatementDraft::new(Emit));
    }
    all.push(StatementDraft::new(Ret));
    all
}

fn input(vertex: u32, element: &SignatureElement, selection: Selection) -> OperandDraft {
    let indices = vec![vertex.into(), element.register.into()];
    OperandDraft { indices, ..OperandDraft::new(OperandKind::Input, selection) }
}

fn output(element: &SignatureElement) -> OperandDraft {
    let operand = OperandDraft::new(OperandKind::Output, Selection::Mask(element.mask));
    OperandDraft { indices: vec![element.register.into()], ..operand }
}
