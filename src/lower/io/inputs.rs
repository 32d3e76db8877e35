//! Reads inputs and system values.

use spirv::{BuiltIn as SpvBuiltIn, Capability, GlslStd450Op, Op, StorageClass};

use super::{File, Io, is_piecewise, value_type};
use crate::components::set_bits;
use crate::dxbc::{Group, Interpolation, OperandKind};
use crate::interface::{BuiltIn, Feature, Stage, Varying};
use crate::spv::{Real, Scalar, Type, VariableId};
use crate::ssa::{Function, IntOp, Lane, Lanes, Uniformity, Value};

impl Io<'_> {
    /// Loads the inputs of a vertex or pixel shader into the slots from `first_slot` on, unless some
    /// may not be wanted here. Returns whether it did.
    pub fn load_inputs(&mut self, f: &mut Function, first_slot: usize) -> bool {
        let (usage, file) = (&self.plan.analysis.usage, &self.plan.analysis.io.inputs);
        if !matches!(self.plan.stage, Stage::Vertex | Stage::Pixel)
            || usage.has_calls
            || usage.has(Group::Interpolate)
        {
            return false;
        }
        set_bits(file.present).for_each(|at| f.clear_slots(first_slot + at..first_slot + at + 1));
        f.in_prologue(|f| {
            for (index, input) in self.plan.reflection.inputs().iter().enumerate() {
                let (register, mask) = (usize::from(input.register), input.mask());
                if file.used[register] & mask == 0 {
                    continue;
                }
                // Nothing loads it again, so one that is just a variable needs no place in the cache.
                let lanes = match input.built_in.is_some() || self.plan.reflection.runs_per_sample {
                    true => self.load_varying(f, index, None),
                    false => {
                        self.read_located(input, |ty| f.load_own(ty, self.known.variables[index]))
                    }
                };
                f.write_slot(first_slot + register, mask, &lanes);
            }
        });
        self.first_input_slot = Some(first_slot);
        true
    }

    /// A register of a vertex, if the file has vertices. It is right in these components.
    pub fn read_register(
        &mut self,
        f: &mut Function,
        file: File,
        register: usize,
        components: u8,
        vertex: Option<Value>,
    ) -> [Lane; 4] {
        self.assemble_register(f, file, register, components, |io, f, index| match vertex {
            Some(_) => io.load_varying(f, index, vertex),
            None => io.input_value(f, index),
        })
    }

    /// Puts a register together from the varyings that own its components. Others read 0.
    pub fn assemble_register(
        &mut self,
        f: &mut Function,
        file: File,
        register: usize,
        mut components: u8,
        read: impl Fn(&mut Self, &mut Function, usize) -> Lanes,
    ) -> [Lane; 4] {
        let mut lanes = [Lane::ZERO; 4];
        while let Some(component) = set_bits(components).next() {
            components &= !(1 << component);
            if let Some(index) = self.owner(file, register, component) {
                let mask = self.varyings[index].mask();
                read(self, f, index).spread(&mut lanes, mask);
                components &= !mask;
            }
        }
        lanes
    }

    /// An input without vertices, loaded at the start of the function.
    pub(super) fn input_value(&mut self, f: &mut Function, index: usize) -> Lanes {
        let input = &self.varyings[index];
        match self.first_input_slot {
            Some(first) => {
                Lanes::masked(&f.slots()[first + usize::from(input.register)], input.mask())
            }
            None => f.in_prologue(|f| self.load_varying(f, index, None)),
        }
    }

    #[inline(never)]
    fn load_varying(&mut self, f: &mut Function, index: usize, vertex: Option<Value>) -> Lanes {
        let (varying, class, mut variable) =
            (&self.varyings[index], self.class_of(index), self.known.variables[index]);
        if varying.built_in == Some(BuiltIn::FragCoord) {
            variable = self.pixel_centre.unwrap_or(variable);
        } else if self.is_taken_at_centre(varying) {
            f.module().require(Capability::InterpolationFunction);
            let operands = [Value::from(variable).divergent(), f.splat(Scalar::Float.times(2), 0)];
            return self.read_located(varying, |ty| {
                f.pure(GlslStd450Op::InterpolateAtOffset, ty, operands)
            });
        }
        let load = |f: &mut Function, ty, indices: &[Value]| {
            f.load_once(class, ty, (variable, indices), Uniformity::Divergent)
        };
        let elements = varying.element..varying.element + varying.components;
        let ty = match varying.built_in {
            None => return self.read_located(varying, |ty| load(f, ty, vertex.as_slice())),
            Some(BuiltIn::Position | BuiltIn::FragCoord) => Scalar::Float.times(4),
            Some(BuiltIn::FrontFacing) => Type::BOOL,
            Some(BuiltIn::PointCoord) => Scalar::Float.times(2),
            _ if is_piecewise(varying) => {
                let load_element = |element: u8| {
                    let element = f.uint(element.into());
                    load(
                        f,
                        Type::FLOAT,
                        &[vertex.unwrap_or(element), element][usize::from(vertex.is_none())..],
                    )
                    .lane()
                };
                return elements.map(load_element).collect();
            }
            _ => value_type(varying),
        };
        let whole = load(f, ty, vertex.as_slice()).lanes();
        let mut lanes = whole.padded();
        // Vulkan's IDs include the draw's first vertex or instance, and Direct3D's don't (8.16).
        let knows_bases = self.plan.uses(Feature::DrawParameters);
        let mut less = |f: &mut Function, base| {
            let base = self.built_in_value(f, base, Type::UINT);
            f.int_lane(IntOp::Sub, whole.first(), base.first())
        };
        match varying.built_in {
            Some(BuiltIn::VertexIndex | BuiltIn::InstanceIndex) if !knows_bases => {}
            Some(BuiltIn::VertexIndex) => lanes[0] = less(f, SpvBuiltIn::BaseVertex),
            Some(BuiltIn::InstanceIndex) => lanes[0] = less(f, SpvBuiltIn::BaseInstance),
            // Vulkan's is the reciprocal of Direct3D's w (16.3).
            Some(BuiltIn::FragCoord) if self.reads(varying, 0b1000) => {
                let operands =
                    [f.real(Type::FLOAT, Real::ONE), f.join_one(lanes[3], Scalar::Float)];
                lanes[3] = f.pure(Op::FDiv, Type::FLOAT, operands).lane();
            }
            _ => {}
        }
        elements.map(|element| lanes[usize::from(element)]).collect()
    }

    fn reads(&self, input: &Varying, components: u8) -> bool {
        self.plan.analysis.io.inputs.used[usize::from(input.register)] & components != 0
    }

    /// Where a shader runs for each sample, Vulkan may evaluate any input at the sample, and
    /// Direct3D only those that are declared so.
    fn is_taken_at_centre(&self, input: &Varying) -> bool {
        self.plan.reflection.runs_per_sample
            && input.built_in.is_none()
            && !self.plan.is_for_webgpu()
            && matches!(
                self.plan.interpolation(input),
                Interpolation::Linear | Interpolation::NoPerspective
            )
    }

    /// Likewise, Vulkan's position is then the sample's, but Direct3D's is the pixel's centre unless
    /// it is declared `sample` (16.3). This puts the centre's in a variable.
    #[cold]
    pub fn find_pixel_centre(&mut self, f: &mut Function) {
        let Some(index) = self.plan.reflection.inputs().iter().position(|input| {
            let declared = self.plan.analysis.io.inputs.interpolation[usize::from(input.register)];
            input.built_in == Some(BuiltIn::FragCoord)
                && !declared.is_some_and(Interpolation::is_per_sample)
        }) else {
            return;
        };
        let [pair, whole] = [2, 4].map(|width| Scalar::Float.times(width));
        let at_sample = f.load_own(whole, self.known.variables[index]);
        let xy = f.shuffle(pair, [at_sample; 2], [0, 1, 0, 0]);
        let operands = [f.op(GlslStd450Op::Floor, pair, [xy]), f.real(pair, Real::HALF)];
        let centre = f.op(Op::FAdd, pair, operands);
        // Drivers differ in where they take w, so it stays as it is.
        let mut at_centre = f.shuffle(whole, [centre, at_sample], [0, 1, 4, 5]);
        if self.reads(&self.varyings[index], 0b0100) {
            // Depth is linear on the screen, so its slopes lead from the sample to the centre.
            let (way, mut z) = (f.op(Op::FSub, pair, [centre, xy]), f.extract(at_sample, 2));
            for (axis, slope) in
                (0..).zip([Op::DPdx, Op::DPdy].map(|op| f.op(op, Type::FLOAT, [z])))
            {
                let distance = f.extract(way, axis);
                z = f.op(GlslStd450Op::Fma, Type::FLOAT, [slope, distance, z]);
            }
            at_centre = f.insert(at_centre, 2, z);
        }
        let variable =
            *self.pixel_centre.insert(f.module().variable(StorageClass::Private, whole, None));
        f.store(StorageClass::Private, variable, &[], at_centre);
    }

    pub fn built_in_value(&mut self, f: &mut Function, built_in: SpvBuiltIn, ty: Type) -> Lanes {
        let variable = self.built_in_input(f.module(), built_in, ty, None);
        f.in_prologue(|f| {
            f.load_once(StorageClass::Input, ty, (variable, &[]), Uniformity::Divergent)
        })
        .lanes()
    }

    pub fn control_point_id(&mut self, f: &mut Function) -> Lane {
        let last = self.vertex_count(StorageClass::Output).map_or(0, |count| count - 1);
        self.built_in_value(f, SpvBuiltIn::InvocationId, Type::UINT).bounded(last).first()
    }

    /// Holds the number of the running instance of a fork or join phase.
    pub fn phase_instance(&mut self, f: &mut Function) -> VariableId {
        f.zeroed_variable(Type::UINT, &mut self.phase_instance)
    }

    /// The inputs that have a register of their own.
    pub fn system_value(&mut self, f: &mut Function, kind: OperandKind) -> [Lane; 4] {
        use OperandKind::*;
        let size = self.plan.reflection.info.thread_group_size.unwrap_or([1; 3]);
        let triple = Scalar::Uint.times(3);
        let lanes = match kind {
            ThreadId => self.built_in_value(f, SpvBuiltIn::GlobalInvocationId, triple),
            ThreadGroupId => self.built_in_value(f, SpvBuiltIn::WorkgroupId, triple),
            ThreadIdInGroup => {
                let ids = self.built_in_value(f, SpvBuiltIn::LocalInvocationId, triple);
                ids.iter().zip(size).map(|(id, threads)| id.bounded(threads - 1)).collect()
            }
            ThreadIndexInGroup => self
                .built_in_value(f, SpvBuiltIn::LocalInvocationIndex, Type::UINT)
                .bounded(size.iter().product::<u32>() - 1),
            PrimitiveId => self.built_in_value(f, SpvBuiltIn::PrimitiveId, Type::UINT),
            GsInstanceId => self.built_in_value(f, SpvBuiltIn::InvocationId, Type::UINT),
            OutputControlPointId => self.control_point_id(f).into(),
            ForkInstanceId | JoinInstanceId => {
                let variable = self.phase_instance(f);
                f.load_once(
                    StorageClass::Private,
                    Type::UINT,
                    (variable, &[]),
                    Uniformity::Divergent,
                )
                .lanes()
            }
            DomainPoint => self.built_in_value(f, SpvBuiltIn::TessCoord, Scalar::Float.times(3)),
            InputCoverage => {
                let variable =
                    self.built_in_input(f.module(), SpvBuiltIn::SampleMask, Type::UINT, Some(1));
                let first = f.uint(0);
                f.load_once(
                    StorageClass::Input,
                    Type::UINT,
                    (variable, &[first]),
                    Uniformity::Divergent,
                )
                .lanes()
            }
            InnerCoverage => {
                let is_covered = self.built_in_value(f, SpvBuiltIn::FullyCoveredEXT, Type::BOOL);
                f.choose(&is_covered, &is_covered.filled(1), &is_covered.filled(0))
            }
            _ => {
                debug_assert_eq!(kind, CycleCounter);
                Lanes::EMPTY
            }
        };
        lanes.widened(4).padded()
    }
}
