//! What each declaration says, read from its controls, operand and trailing words.

use super::{
    Instruction, Interpolation, Opcode, Operand, OperandKind, Program, ReturnType, SamplerMode,
    SystemValue,
};
use crate::error::{Result, bail, error};
use crate::interface::{
    Dimension, Primitive, Register, RegisterClass, TessDomain, TessPartitioning, TessPrimitive,
    Topology,
};

/// The flags of `dcl_globalFlags`, within `Instruction::controls`.
pub mod global_flags {
    pub const REFACTORING_ALLOWED: u32 = 1;
    pub const EARLY_DEPTH_STENCIL: u32 = 4;
    pub const MINIMUM_PRECISION: u32 = 32;
}

/// The flags of a UAV declaration, within `Instruction::controls`.
pub mod uav_flags {
    pub const GLOBALLY_COHERENT: u32 = 1 << 5;
    pub const RASTERIZER_ORDERED: u32 = 1 << 6;
    pub const ORDER_PRESERVING_COUNTER: u32 = 1 << 12;
}

/// The classes of `customdata`, in bits 11 to 31 of its token.
pub mod custom_data_class {
    pub const IMMEDIATE_CONSTANTS: u32 = 3;
    pub const MESSAGE: u32 = 4;
}

/// The registers that one declaration binds. Before Shader Model 5.1 that is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    /// What operands name in their first index.
    pub id: u32,
    pub first: Register,
    /// `None` is unbounded.
    pub count: Option<u32>,
}

/// The declared shape of a `t#` or `u#`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct View {
    pub dimension: Dimension,
    /// That of x. Raw and structured buffers have `Mixed`.
    pub return_type: ReturnType,
    /// Of a multisampled texture; 0 is unknown.
    pub sample_count: u32,
    /// Of a structured buffer, in bytes.
    pub stride: u32,
    /// [`uav_flags`].
    pub flags: u32,
}

/// What a range holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Content {
    /// A size of 0 is unknown.
    Constants {
        vectors: u32,
    },
    Sampler(SamplerMode),
    View(View),
}

/// An input or output.
#[derive(Clone, Copy, Debug)]
pub struct IoDeclaration<'a> {
    pub operand: &'a Operand,
    pub system_value: Option<SystemValue>,
    pub interpolation: Option<Interpolation>,
}

#[derive(Clone, Copy, Debug)]
pub enum Declaration<'a> {
    GlobalFlags(u32),
    #[cfg_attr(
        not(feature = "exec"),
        allow(dead_code, reason = "the translator reads ranges directly")
    )]
    Range(Range, Content),
    Input(IoDeclaration<'a>),
    Output(IoDeclaration<'a>),
    IndexRange {
        first: &'a Operand,
        count: u32,
    },
    IndexableTemp {
        id: u32,
        vectors: u32,
    },
    /// Raw memory has no stride.
    SharedMemory {
        id: u32,
        stride: Option<u32>,
        bytes: u32,
    },
    ImmediateConstants(&'a [u32]),
    /// A `printf` or `errorf`.
    Message,
    /// Without an effect: comments, the count of temps, which is only a hint, the names of function
    /// bodies, and the maximum tessellation factor, which fxc applies itself.
    Ignored,
    ThreadGroup([u32; 3]),
    Stream(u32),
    InputPrimitive(Primitive),
    /// A geometry shader's input of so many control points.
    InputPatch(u32),
    OutputTopology(Topology),
    MaxOutputVertices(u32),
    GsInstances(u32),
    InputControlPoints(u32),
    OutputControlPoints(u32),
    TessDomain(TessDomain),
    TessPartitioning(TessPartitioning),
    TessPrimitive(TessPrimitive),
    /// Of the fork or join phase that it stands in.
    PhaseInstances(u32),
    FunctionTable {
        id: u32,
        bodies: &'a [u32],
    },
    /// It takes the `slots` interface slots from `id` on, and each is bound to one of `tables`.
    Interface {
        id: u32,
        slots: u32,
        tables: &'a [u32],
    },
}

fn known<T>(from_number: fn(u32) -> Option<T>, number: u32, what: &str) -> Result<T> {
    from_number(number).ok_or_else(|| error!(Malformed, "unknown {what} {number}"))
}

fn word(words: &[u32], index: usize) -> Result<u32> {
    words.get(index).copied().ok_or_else(|| error!(Malformed, "the declaration is too short"))
}

fn list(words: &[u32], start: usize, count: u32) -> Result<&[u32]> {
    let list = words.get(start..).and_then(|rest| rest.get(..count as usize));
    list.ok_or_else(|| error!(Malformed, "the declaration lacks some of its {count} entries"))
}

impl Program {
    /// Reads a statement whose opcode is a declaration.
    #[inline(always)]
    pub(crate) fn declaration(&self, statement: &Instruction) -> Result<Declaration<'_>> {
        use {Declaration as D, Opcode::*};
        let words = self.trailing_words(statement);
        let controls = statement.controls();
        let operand = || &self.operands(statement)[0];
        let shared_memory = |stride, bytes| match operand().kind {
            OperandKind::SharedMemory => {
                Ok(D::SharedMemory { id: operand().number(), stride, bytes })
            }
            other => Err(error!(Malformed, "it declares {}, not g#", other.name())),
        };
        Ok(match statement.opcode {
            DclGlobalFlags => D::GlobalFlags(controls),
            DclInput | DclInputSgv | DclInputSiv | DclInputPs | DclInputPsSgv | DclInputPsSiv => {
                D::Input(self.io_declaration(statement)?)
            }
            DclOutput | DclOutputSgv | DclOutputSiv => D::Output(self.io_declaration(statement)?),
            DclIndexRange => D::IndexRange { first: operand(), count: word(words, 0)? },
            DclTemps | DclHsMaxTessFactor | DclFunctionBody => {
                word(words, 0).map(|_| D::Ignored)?
            }
            DclIndexableTemp => D::IndexableTemp { id: word(words, 0)?, vectors: word(words, 1)? },
            DclTgsmRaw => shared_memory(None, word(words, 0)?)?,
            DclTgsmStructured => {
                let stride = word(words, 0)?;
                shared_memory(Some(stride), stride.saturating_mul(word(words, 1)?))?
            }
            CustomData => match statement.token >> 11 {
                custom_data_class::IMMEDIATE_CONSTANTS => D::ImmediateConstants(words),
                custom_data_class::MESSAGE => D::Message,
                _ => D::Ignored,
            },
            DclThreadGroup => D::ThreadGroup([word(words, 0)?, word(words, 1)?, word(words, 2)?]),
            DclStream => D::Stream(operand().number()),
            DclInputPrimitive => match controls & 0x3f {
                patch @ 8..=39 => D::InputPatch(patch - 7),
                other => D::InputPrimitive(known(Primitive::from_number, other, "primitive")?),
            },
            DclOutputTopology => {
                D::OutputTopology(known(Topology::from_number, controls & 0x7f, "topology")?)
            }
            DclMaxOut => D::MaxOutputVertices(word(words, 0)?),
            DclGsInstances => D::GsInstances(word(words, 0)?),
            DclInputControlPointCount => D::InputControlPoints(controls & 0x3f),
            DclOutputControlPointCount => D::OutputControlPoints(controls & 0x3f),
            DclTessDomain => D::TessDomain(known(TessDomain::from_number, controls & 3, "domain")?),
            DclTessPartitioning => D::TessPartitioning(known(
                TessPartitioning::from_number,
                controls & 7,
                "partitioning",
            )?),
            DclTessOutputPrimitive => {
                D::TessPrimitive(known(TessPrimitive::from_number, controls & 7, "primitive")?)
            }

            DclHsForkPhaseInstanceCount | DclHsJoinPhaseInstanceCount => {
                D::PhaseInstances(word(words, 0)?)
            }

            DclFunctionTable => {
                D::FunctionTable { id: word(words, 0)?, bodies: list(words, 2, word(words, 1)?)? }
            }
            DclInterface => D::Interface {
                id: word(words, 0)?,
                slots: word(words, 2)? >> 16,
                tables: list(words, 3, word(words, 2)? & 0xffff)?,
            },
            other if other.declares_range() => {
                self.range(statement).map(|(range, content)| D::Range(range, content))?
            }
            other => bail!(Malformed, "{} is no declaration", other.mnemonic()),
        })
    }

    /// Reads a statement that declares an input or output.
    #[inline(always)]
    pub(crate) fn io_declaration(&self, statement: &Instruction) -> Result<IoDeclaration<'_>> {
        use Opcode::*;
        let name = match statement.opcode {
            DclInput | DclInputPs | DclOutput => 0,
            _ => word(self.trailing_words(statement), 0)? & 0xffff,
        };
        let interpolated = matches!(statement.opcode, DclInputPs | DclInputPsSgv | DclInputPsSiv);
        Ok(IoDeclaration {
            operand: &self.operands(statement)[0],
            system_value: match name {
                0 => None,
                _ => Some(known(SystemValue::from_number, name, "system value")?),
            },
            interpolation: Interpolation::from_number(statement.controls() & 0xf)
                .filter(|_| interpolated),
        })
    }

    /// Reads a statement that declares a range.
    #[inline(always)]
    pub(crate) fn range(&self, statement: &Instruction) -> Result<(Range, Content)> {
        use Opcode::*;
        let operand = &self.operands(statement)[0];
        let words = self.trailing_words(statement);
        let controls = statement.controls();
        let class = match statement.opcode {
            DclConstantBuffer => RegisterClass::ConstantBuffer,
            DclSampler => RegisterClass::Sampler,
            DclUavTyped | DclUavRaw | DclUavStructured => RegisterClass::Uav,
            DclResource | DclResourceRaw | DclResourceStructured => RegisterClass::Resource,
            other => bail!(Malformed, "{} declares no range", other.mnemonic()),
        };
        if operand.kind.register_class() != Some(class) {
            bail!(Malformed, "it can't declare a register of kind {}", operand.kind.name());
        }
        let uav_flags = uav_flags::GLOBALLY_COHERENT
            | uav_flags::RASTERIZER_ORDERED
            | uav_flags::ORDER_PRESERVING_COUNTER;
        let raw = View {
            dimension: Dimension::RawBuffer,
            return_type: ReturnType::Mixed,
            sample_count: 0,
            stride: 0,
            flags: if class == RegisterClass::Uav { controls & uav_flags } else { 0 },
        };
        // The space follows whatever other word the declaration has.
        let (content, space_at) = match statement.opcode {
            DclConstantBuffer => {
                let vectors = if self.has_ranges() { word(words, 0)? } else { operand.values[1] };
                (Content::Constants { vectors }, 1)
            }
            DclSampler => {
                (Content::Sampler(known(SamplerMode::from_number, controls & 0xf, "mode")?), 0)
            }
            DclResourceRaw | DclUavRaw => (Content::View(raw), 0),
            DclResourceStructured | DclUavStructured => {
                let (dimension, stride) = (Dimension::StructuredBuffer, word(words, 0)?);
                (Content::View(View { dimension, stride, ..raw }), 1)
            }
            other => {
                debug_assert!(matches!(other, DclResource | DclUavTyped));
                let dimension = known(Dimension::from_number, controls & 0x1f, "dimension")?;
                let return_type =
                    known(ReturnType::from_number, word(words, 0)? & 0xf, "return type")?;
                let counted = dimension.is_multisampled() && class == RegisterClass::Resource;
                let sample_count = if counted { controls >> 5 & 0x7f } else { 0 };
                (Content::View(View { dimension, return_type, sample_count, ..raw }), 1)
            }
        };
        let [id, lower, upper, _] = operand.values;
        let range = if !self.has_ranges() {
            Range { id, first: Register::new(class, 0, id), count: Some(1) }
        } else if lower <= upper {
            let first = Register::new(class, word(words, space_at)?, lower);
            Range { id, first, count: (upper != u32::MAX).then(|| upper - lower + 1) }
        } else {
            bail!(Malformed, "the range [{lower}:{upper}] ends before it starts");
        };
        Ok((range, content))
    }
}
