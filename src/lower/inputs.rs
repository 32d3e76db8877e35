//! Reads inputs and system values, and evaluates inputs at other places in the pixel.

use spirv::{BuiltIn as SpvBuiltIn, Capability, GlslStd450Op, Op, StorageClass};

use super::integer_math::IntOp;
use super::lanes::{Lane, Lanes};
use super::registers::INPUT_SLOTS;
use super::variables::File;
use super::{Lowering, Step};
use crate::analysis::{set_bits, slot};
use crate::dxbc::{Group, Interpolation, Opcode, Operand, OperandKind, Stage};
use crate::reflect::{BuiltIn, Varying};
use crate::spv::{Id, Real, Scalar, Type};

impl Lowering<'_> {
    /// Loads the inputs of a vertex or pixel shader, unless some may not be wanted here.
    pub(super) fn load_inputs(&mut self) {
        let usage = &self.analysis.usage;
        if !matches!(self.stage, Stage::Vertex | Stage::Pixel)
            || usage.has_calls
            || usage.has(Group::Interpolate)
        {
            return;
        }
        let file = &self.analysis.ports.inputs;
        self.registers.begin_inputs(file.present);
        self.cache.set_outermost_only(true);
        for (index, input) in self.inputs.iter().enumerate() {
            let (register, mask) = (usize::from(input.register), input.mask());
            if file.used[register] & mask != 0 {
                let lanes = self.load_varying(StorageClass::Input, index, None);
                lanes
                    .varying_if(true)
                    .spread(&mut self.registers.lanes[INPUT_SLOTS + register], mask);
            }
        }
        self.cache.set_outermost_only(false);
        self.prologue = self.spv.position();
    }

    /// A `v#`, `vicp`, `vocp` or `vpc#`.
    #[inline]
    pub(super) fn read_port(&mut self, operand: &Operand, components: u8) -> [Lane; 4] {
        let (file, class) = match operand.kind {
            OperandKind::PatchConstant if self.stage == Stage::Hull => {
                return self.select_register(operand, components, |this, at| {
                    this.read_slot(slot::PATCH_CONSTANTS + at)
                });
            }
            OperandKind::PatchConstant => (File::PatchInputs, StorageClass::Input),
            OperandKind::OutputControlPoint => (File::Outputs, StorageClass::Output),
            _ => (File::Inputs, StorageClass::Input),
        };
        let vertex =
            self.vertex_count(class).filter(|_| operand.indices().len() == 2).map(|count| {
                let vertex = self.index(operand, 0);
                self.clamped_index(vertex, count - 1)
            });
        self.select_register(operand, components, |this, register| {
            this.assemble_register(file, register, components, |this, index| match vertex {
                Some(_) => this.load_varying(class, index, vertex),
                None => this.input_value(index),
            })
        })
    }

    /// Puts a register together from the varyings that own its components. Others read 0.
    #[inline(always)]
    pub(super) fn assemble_register(
        &mut self,
        file: File,
        register: usize,
        mut components: u8,
        mut read: impl FnMut(&mut Self, usize) -> Lanes,
    ) -> [Lane; 4] {
        let class =
            if matches!(file, File::Outputs) { StorageClass::Output } else { StorageClass::Input };
        let mut lanes = [Lane::ZERO; 4];
        while let Some(component) = set_bits(components).next() {
            components &= !(1 << component);
            if let Some(index) = self.owner(file, register, component) {
                let mask = self.varyings(class)[index].mask();
                read(self, index).spread(&mut lanes, mask);
                components &= !mask;
            }
        }
        lanes
    }

    /// An input without vertices, loaded at the start of the function.
    fn input_value(&mut self, index: usize) -> Lanes {
        if self.registers.has_inputs() {
            let input = &self.inputs[index];
            return Lanes::masked(
                &self.registers.lanes[INPUT_SLOTS + usize::from(input.register)],
                input.mask(),
            );
        }
        self.in_prologue(|this| {
            let variable = this.varying_variable(StorageClass::Input, index);
            this.load_any_varying(StorageClass::Input, &this.inputs[index], variable, None)
        })
    }

    #[inline(always)]
    pub(super) fn load_varying(
        &mut self,
        class: StorageClass,
        index: usize,
        vertex: Option<Id>,
    ) -> Lanes {
        let (varying, variable) =
            (&self.varyings(class)[index], self.varying_variable(class, index));
        if varying.built_in.is_some() || vertex.is_some() || self.reflection.runs_per_sample {
            return self.load_any_varying(class, varying, variable, vertex);
        }
        Lanes::of(self.spv.op(Op::Load, varying.value_type(), [variable]), varying.value_type())
    }

    #[inline(never)]
    fn load_any_varying(
        &mut self,
        class: StorageClass,
        varying: &Varying,
        variable: Id,
        vertex: Option<Id>,
    ) -> Lanes {
        let mut path = [variable, vertex.unwrap_or(0), 0];
        if self.reflection.runs_per_sample {
            use Interpolation::{Linear, NoPerspective};
            let centre = self.globals.singles.pixel_centre;
            match varying.built_in {
                Some(BuiltIn::FragCoord) if centre != 0 => path[0] = centre,
                // Vulkan may then evaluate any input at the sample, and Direct3D only those declared so.
                None if matches!(self.interpolation(varying), Linear | NoPerspective) => {
                    self.spv.require(Capability::InterpolationFunction);
                    let operands = [variable, self.spv.splat(Scalar::Float.times(2), 0)];
                    let ty = varying.value_type();
                    return Lanes::of(
                        self.pure_glsl(GlslStd450Op::InterpolateAtOffset, ty, operands),
                        ty,
                    );
                }
                _ => {}
            }
        }
        let depth = 1 + usize::from(vertex.is_some());
        let elements = varying.element..varying.element + varying.components;
        let ty = match varying.built_in {
            Some(BuiltIn::Position | BuiltIn::FragCoord) => Scalar::Float.times(4),
            Some(BuiltIn::FrontFacing) => Type::BOOL,
            _ if varying.is_piecewise() => {
                let load = |element: u8| {
                    path[depth] = self.spv.uint(element.into());
                    Lanes::of(self.load_once(class, Type::FLOAT, &path[..=depth]), Type::FLOAT)
                        .first()
                };
                return elements.map(load).collect();
            }
            _ => varying.value_type(),
        };
        let whole = Lanes::of(self.load_once(class, ty, &path[..depth]), ty);
        let mut lanes = whole.padded();
        match varying.built_in {
            None => return whole,
            // Vulkan's includes the draw's first vertex or instance, and Direct3D's doesn't (8.16).
            Some(built_in @ (BuiltIn::VertexIndex | BuiltIn::InstanceIndex)) => {
                let base = if built_in == BuiltIn::VertexIndex {
                    SpvBuiltIn::BaseVertex
                } else {
                    SpvBuiltIn::BaseInstance
                };
                let base = self.built_in_value(base, Type::UINT);
                return self.int(IntOp::Sub, &whole, &base);
            }
            // Vulkan's is the reciprocal of Direct3D's w (16.3).
            Some(BuiltIn::FragCoord)
                if self.analysis.ports.inputs.used[usize::from(varying.register)] & 0b1000 != 0 =>
            {
                let operands = [
                    self.spv.real(Type::FLOAT, Real::ONE),
                    self.gather_one(lanes[3], Scalar::Float),
                ];
                lanes[3] =
                    Lanes::of(self.pure(Op::FDiv, Type::FLOAT, operands), Type::FLOAT).first();
            }
            _ => {}
        }
        elements.map(|element| lanes[usize::from(element)]).collect()
    }

    pub(super) fn built_in_value(&mut self, built_in: SpvBuiltIn, ty: Type) -> Lanes {
        let variable = self.built_in_input(built_in, ty, None);
        Lanes::of(self.in_prologue(|this| this.load_once(StorageClass::Input, ty, &[variable])), ty)
    }

    /// The inputs that have a register of their own.
    pub(super) fn read_system_value(&mut self, kind: OperandKind) -> [Lane; 4] {
        use OperandKind::*;
        let size = self.reflection.info.thread_group_size.unwrap_or([1; 3]);
        let triple = Scalar::Uint.times(3);
        let lanes = match kind {
            ThreadId => self.built_in_value(SpvBuiltIn::GlobalInvocationId, triple),
            ThreadGroupId => self.built_in_value(SpvBuiltIn::WorkgroupId, triple),
            ThreadIdInGroup => {
                let ids = self.built_in_value(SpvBuiltIn::LocalInvocationId, triple);
                ids.iter().zip(size).map(|(id, threads)| id.bounded(threads - 1)).collect()
            }
            ThreadIndexInGroup => {
                let last = size.iter().product::<u32>() - 1;
                self.built_in_value(SpvBuiltIn::LocalInvocationIndex, Type::UINT).bounded(last)
            }
            PrimitiveId => self.built_in_value(SpvBuiltIn::PrimitiveId, Type::UINT),
            GsInstanceId => self.built_in_value(SpvBuiltIn::InvocationId, Type::UINT),
            OutputControlPointId => self.control_point_id().into(),
            ForkInstanceId | JoinInstanceId => {
                let variable = self.phase_instance_variable();
                Lanes::of(
                    self.load_once(StorageClass::Private, Type::UINT, &[variable]),
                    Type::UINT,
                )
            }
            DomainPoint => self.built_in_value(SpvBuiltIn::TessCoord, Scalar::Float.times(3)),
            InputCoverage => {
                let path = [
                    self.built_in_input(SpvBuiltIn::SampleMask, Type::UINT, Some(1)),
                    self.spv.uint(0),
                ];
                Lanes::of(self.load_once(StorageClass::Input, Type::UINT, &path), Type::UINT)
            }
            InnerCoverage => {
                let is_covered = self.built_in_value(SpvBuiltIn::FullyCoveredEXT, Type::BOOL);
                self.choose(&is_covered, &is_covered.filled(1), &is_covered.filled(0))
            }
            _ => Lanes::EMPTY,
        };
        lanes.widened(4).padded()
    }

    /// `eval_centroid`, `eval_sample_index` and `eval_snapped`.
    #[inline(never)]
    pub(super) fn interpolate(&mut self, step: &Step) {
        let (source, mask) = (&step.operands[1], step.live());
        let (function, place) = match step.statement.opcode {
            Opcode::EvalCentroid => (GlslStd450Op::InterpolateAtCentroid, None),
            Opcode::EvalSampleIndex => {
                (GlslStd450Op::InterpolateAtSample, Some(self.uint_source(&step.operands[2], 1)))
            }
            _ => (GlslStd450Op::InterpolateAtOffset, Some(self.snapped_offset(&step.operands[2]))),
        };
        let evaluate = |this: &mut Self, index: usize| {
            let input = &this.inputs[index];
            if input.built_in.is_some() || this.interpolation(input) == Interpolation::Constant {
                return this.input_value(index);
            }
            this.spv.require(Capability::InterpolationFunction);
            let (ty, variable) =
                (input.value_type(), this.varying_variable(StorageClass::Input, index));
            let id = match place {
                Some(place) => this.spv.glsl(function, ty, [variable, place]),
                None => this.spv.glsl(function, ty, [variable]),
            };
            Lanes::of(id, ty)
        };
        let components = source.components(mask);
        let register = self.select_register(source, components, |this, register| {
            this.assemble_register(File::Inputs, register, components, evaluate)
        });
        let lanes = Lanes::select(&register, source.swizzle, mask);
        let lanes = self.with_modifiers(source, lanes, Scalar::Float);
        self.reads_varying = true;
        self.write(step, &lanes);
    }

    /// Four signed bits of each component count sixteenths of a pixel (22.4.25).
    fn snapped_offset(&mut self, source: &Operand) -> Id {
        let ty = Scalar::Float.times(2);
        let offset = self.integer_source(source, 0b11);
        let at_top = self.int_with(IntOp::ShiftLeft, &offset, 28);
        let sixteenths = self.int_with(IntOp::ShiftRightSigned, &at_top, 28);
        let sixteenths = self.signed_operand(&sixteenths);
        let operands = [
            self.spv.op(Op::ConvertSToF, ty, [sixteenths]),
            self.spv.real(ty, const { Real::new(1.0 / 16.0) }),
        ];
        self.spv.op(Op::FMul, ty, operands)
    }
}
