//! Inputs and outputs. The reflection has cut the registers into *varyings*: some components of one
//! register, which travel in one variable.

mod evaluate;
mod fixed_function;
mod inputs;
mod outputs;
mod variables;
mod whole_locations;

use spirv::{BuiltIn, StorageClass};

use crate::components::set_bits;
use crate::interface::{Stage, Varying};
use crate::limits;
use crate::reflect::Plan;
use crate::spv::{Scalar, Type, VariableId};

/// The register files that instructions read through variables.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum File {
    Inputs,
    PatchInputs,
    /// A hull shader's own control points.
    Outputs,
}

impl File {
    pub fn class(self) -> StorageClass {
        if self == Self::Outputs { StorageClass::Output } else { StorageClass::Input }
    }
}

/// For each component of each register, the index of its varying.
type Owners = [[Option<u16>; 4]; limits::IO_REGISTERS as usize];

#[derive(Default)]
pub struct Buffers {
    /// By varying: the inputs, then the outputs.
    variables: Vec<VariableId>,
    /// By [`File`], from their first use on.
    owners: Vec<Owners>,
    built_ins: Vec<(StorageClass, BuiltIn, VariableId)>,
}

/// A varying's index is its place among the reflection's inputs and then outputs.
pub struct Io<'a> {
    plan: &'a Plan<'a>,
    varyings: &'a [Varying],
    known: &'a mut Buffers,
    /// The slot of `v0`, if all inputs were loaded at the start.
    first_input_slot: Option<usize>,
    /// Stands in for the position in a shader that runs for each sample.
    pixel_centre: Option<VariableId>,
    phase_instance: Option<VariableId>,
    has_whole_locations: bool,
}

impl<'a> Io<'a> {
    pub fn new(plan: &'a Plan<'a>, known: &'a mut Buffers) -> Self {
        known.variables.clear();
        known.owners.clear();
        known.built_ins.clear();
        let varyings = &plan.reflection.varyings;
        Self {
            plan,
            varyings,
            known,
            first_input_slot: None,
            pixel_centre: None,
            phase_instance: None,
            has_whole_locations: plan.has_whole_locations(),
        }
    }

    fn class_of(&self, index: usize) -> StorageClass {
        if index < self.plan.reflection.first_output {
            StorageClass::Input
        } else {
            StorageClass::Output
        }
    }

    /// The outputs, each with its index.
    pub fn outputs(&self) -> impl Iterator<Item = (usize, &'a Varying)> + use<'a> {
        (self.plan.reflection.first_output..).zip(self.plan.reflection.outputs())
    }

    /// The vertices that the stage has on this side, if its varyings are arrays.
    pub fn vertex_count(&self, class: StorageClass) -> Option<u32> {
        let info = &self.plan.reflection.info;
        let points = match (self.plan.stage, class) {
            (Stage::Geometry, StorageClass::Input) => info.input_primitive.map(|it| it.vertices()),
            (Stage::Hull | Stage::Domain, StorageClass::Input) => info.input_control_points,
            (Stage::Hull, _) => info.output_control_points,
            _ => return None,
        };
        Some(points.unwrap_or(limits::CONTROL_POINTS).max(1))
    }

    /// The varying that holds a component of a register.
    fn owner(&mut self, file: File, register: usize, component: usize) -> Option<usize> {
        if self.known.owners.is_empty() {
            self.known.owners.resize(3, Owners::default());
            for (index, varying) in self.varyings.iter().enumerate() {
                let file = match (self.class_of(index), varying.is_patch, self.plan.stage) {
                    (StorageClass::Input, false, _) => File::Inputs,
                    (StorageClass::Input, true, _) => File::PatchInputs,
                    (_, false, Stage::Hull) => File::Outputs,
                    _ => continue,
                };
                let owners = &mut self.known.owners[file as usize][usize::from(varying.register)];
                set_bits(varying.mask()).for_each(|lane| owners[lane] = Some(index as u16));
            }
        }
        self.known.owners[file as usize][register][component].map(usize::from)
    }
}

fn value_type(varying: &Varying) -> Type {
    Scalar::from(varying.component_type).times(varying.components)
}

/// Whether a varying's components are elements of a larger built-in.
fn is_piecewise(varying: &Varying) -> bool {
    use crate::interface::BuiltIn::*;
    match varying.built_in {
        Some(Position | FragCoord) => varying.components < 4,
        Some(ClipDistance | CullDistance | TessLevelOuter | TessLevelInner | SampleMask) => true,
        _ => false,
    }
}
