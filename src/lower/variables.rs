//! Declares the variables of inputs and outputs, as the reflection has cut them.

use spirv::{BuiltIn as SpvBuiltIn, Capability, Decoration, StorageClass};

use super::Lowering;
use crate::analysis::set_bits;
use crate::dxbc::{ComponentType, Interpolation, Stage};
use crate::limits;
use crate::options::Feature;
use crate::reflect::{BuiltIn, Reflection, Varying};
use crate::spv::{AsType, Id, Scalar, Type};

/// The register files that instructions read through variables.
#[derive(Clone, Copy)]
pub enum File {
    Inputs,
    PatchInputs,
    /// A hull shader's own control points.
    Outputs,
}

/// For each component of each register, one more than the index of its varying.
type Owners = [[u16; 4]; limits::IO_REGISTERS as usize];

#[derive(Default)]
pub struct Io {
    /// Of the reflection's inputs, and of its outputs.
    variables: [Vec<Id>; 2],
    /// By [`File`], from their first use on.
    owners: Vec<Owners>,
    built_ins: Vec<(StorageClass, SpvBuiltIn, Id)>,
}

impl Io {
    pub fn reset(&mut self) {
        self.variables.iter_mut().for_each(Vec::clear);
        self.owners.clear();
        self.built_ins.clear();
    }

    #[inline(never)]
    fn find_owners(&mut self, reflection: &Reflection) {
        self.owners.resize(3, Owners::default());
        for (index, input) in reflection.inputs().iter().enumerate() {
            self.own(if input.is_patch { File::PatchInputs } else { File::Inputs }, index, input);
        }
        if reflection.stage == Stage::Hull {
            let points =
                reflection.outputs().iter().enumerate().filter(|(_, output)| !output.is_patch);
            points.for_each(|(index, output)| self.own(File::Outputs, index, output));
        }
    }

    fn own(&mut self, file: File, index: usize, varying: &Varying) {
        let owners = &mut self.owners[file as usize][usize::from(varying.register)];
        set_bits(varying.mask()).for_each(|lane| owners[lane] = index as u16 + 1);
    }
}

impl Varying {
    pub(super) fn value_type(&self) -> Type {
        Scalar::from(self.component_type).times(self.components)
    }

    /// Whether its components are elements of a larger built-in.
    pub(super) fn is_piecewise(&self) -> bool {
        use BuiltIn::*;
        match self.built_in {
            Some(Position | FragCoord) => self.components < 4,
            Some(ClipDistance | CullDistance | TessLevelOuter | TessLevelInner | SampleMask) => {
                true
            }
            _ => false,
        }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn varyings(&self, class: StorageClass) -> &'a [Varying] {
        if class == StorageClass::Input { self.inputs } else { self.outputs }
    }

    /// The vertices that the stage has on this side, if its varyings are arrays.
    pub(super) fn vertex_count(&self, class: StorageClass) -> Option<u32> {
        let info = &self.reflection.info;
        let points = match (self.stage, class) {
            (Stage::Geometry, StorageClass::Input) => info.input_primitive.map(|it| it.vertices()),
            (Stage::Hull | Stage::Domain, StorageClass::Input) => info.input_control_points,
            (Stage::Hull, _) => info.output_control_points,
            _ => return None,
        };
        Some(points.unwrap_or(limits::CONTROL_POINTS).max(1))
    }

    /// The varying that holds a component of a register.
    #[inline]
    pub(super) fn owner(&mut self, file: File, register: usize, component: usize) -> Option<usize> {
        let io = &mut self.globals.io;
        if io.owners.is_empty() {
            io.find_owners(self.reflection);
        }
        usize::from(io.owners[file as usize][register][component]).checked_sub(1)
    }

    #[inline]
    pub(super) fn varying_variable(&self, class: StorageClass, index: usize) -> Id {
        self.globals.io.variables[usize::from(class == StorageClass::Output)][index]
    }

    /// The other stages count on every listed variable, even if no path uses it.
    #[inline(never)]
    pub(super) fn declare_varyings(&mut self) {
        for (side, class) in [StorageClass::Input, StorageClass::Output].into_iter().enumerate() {
            let vertices = self.vertex_count(class);
            for varying in self.varyings(class) {
                let variable = match (varying.built_in, vertices) {
                    (None, None) => {
                        let variable = self.spv.variable(class, varying.value_type(), None);
                        self.decorate_located(variable, class, varying);
                        self.decorate_rare(variable, varying)
                    }
                    _ => self.declare_varying(class, varying, vertices),
                };
                self.globals.io.variables[side].push(variable);
            }
        }
    }

    /// A built-in, or an array of vertices.
    #[inline(never)]
    fn declare_varying(
        &mut self,
        class: StorageClass,
        varying: &Varying,
        vertices: Option<u32>,
    ) -> Id {
        let built_in = varying.built_in.map(spirv_built_in);
        if let Some(known) = built_in.and_then(|built_in| self.known_built_in(class, built_in)) {
            return known;
        }
        let (element, length) = self.shape(class, varying);
        let vertices = vertices.filter(|_| !varying.is_patch);
        let variable = if length.or(vertices).is_none() {
            self.spv.variable(class, element, None)
        } else {
            let element = element.declare(self.spv);
            let lengths = length.into_iter().chain(vertices);
            let ty = lengths.fold(element, |ty, length| self.spv.array_type(ty, Some(length)));
            self.spv.variable(class, ty, None)
        };
        match built_in {
            Some(built_in) => self.decorate_built_in(variable, class, built_in, element),
            None => self.decorate_located(variable, class, varying),
        }
        self.decorate_rare(variable, varying)
    }

    #[inline(always)]
    fn decorate_rare(&mut self, variable: Id, varying: &Varying) -> Id {
        if varying.is_patch {
            self.spv.decorate(variable, Decoration::Patch, &[]);
        }
        if varying.stream != 0 {
            self.spv.decorate(variable, Decoration::Stream, &[varying.stream.into()]);
        }
        if let Some(capture) = varying.capture {
            self.spv.decorate(variable, Decoration::XfbBuffer, &[capture.buffer]);
            self.spv.decorate(variable, Decoration::XfbStride, &[capture.stride]);
            self.spv.decorate(variable, Decoration::Offset, &[capture.offset]);
        }
        if self.options.debug_names && !varying.semantic.is_empty() {
            self.spv.name(variable, &format!("{}{}", varying.semantic, varying.semantic_index));
        }
        variable
    }

    /// The type of one vertex's worth of a varying's variable: an element, and how many of them.
    fn shape(&self, class: StorageClass, varying: &Varying) -> (Type, Option<u32>) {
        use BuiltIn::*;
        match varying.built_in {
            Some(Position | FragCoord) => (Scalar::Float.times(4), None),
            Some(ClipDistance | CullDistance) => {
                let parts =
                    self.varyings(class).iter().filter(|other| other.built_in == varying.built_in);
                (Type::FLOAT, parts.map(|part| u32::from(part.element + part.components)).max())
            }
            Some(TessLevelOuter) => (Type::FLOAT, Some(4)),
            Some(TessLevelInner) => (Type::FLOAT, Some(2)),
            Some(SampleMask) => (Type::UINT, Some(1)),
            Some(FrontFacing) => (Type::BOOL, None),
            _ => (varying.value_type(), None),
        }
    }

    pub(super) fn interpolation(&self, input: &Varying) -> Interpolation {
        let is_flat = input.component_type != ComponentType::Float
            || self.options.flat_inputs >> input.register & 1 != 0;
        let declared = self.analysis.ports.inputs.interpolation[usize::from(input.register)];
        if is_flat { Interpolation::Constant } else { declared.unwrap_or(Interpolation::Linear) }
    }

    #[inline(always)]
    fn decorate_located(&mut self, variable: Id, class: StorageClass, varying: &Varying) {
        use Decoration::*;
        self.spv.decorate(variable, Location, &[varying.location.unwrap_or(0)]);
        if varying.component != 0 {
            self.spv.decorate(variable, Component, &[varying.component.into()]);
        }
        if varying.blend_index != 0 {
            self.spv.decorate(variable, Index, &[varying.blend_index.into()]);
        }
        if (self.stage, class) != (Stage::Pixel, StorageClass::Input) {
            return;
        }
        let decorations: &[Decoration] = match self.interpolation(varying) {
            Interpolation::Linear => &[],
            Interpolation::Constant => &[Flat],
            Interpolation::LinearCentroid => &[Centroid],
            Interpolation::LinearSample => &[Sample],
            Interpolation::NoPerspective => &[NoPerspective],
            Interpolation::NoPerspectiveCentroid => &[NoPerspective, Centroid],
            Interpolation::NoPerspectiveSample => &[NoPerspective, Sample],
        };
        decorations.iter().for_each(|&decoration| self.spv.decorate(variable, decoration, &[]));
    }

    fn known_built_in(&self, class: StorageClass, built_in: SpvBuiltIn) -> Option<Id> {
        let known =
            self.globals.io.built_ins.iter().find(|known| (known.0, known.1) == (class, built_in));
        known.map(|known| known.2)
    }

    /// The variable of a built-in input that needs no `v#`. Its type is `length` of `element`.
    pub(super) fn built_in_input(
        &mut self,
        built_in: SpvBuiltIn,
        element: Type,
        length: Option<u32>,
    ) -> Id {
        self.known_built_in(StorageClass::Input, built_in).unwrap_or_else(|| {
            let ty = if length.is_some() {
                self.spv.array_type(element, length)
            } else {
                element.declare(self.spv)
            };
            let variable = self.spv.variable(StorageClass::Input, ty, None);
            self.decorate_built_in(variable, StorageClass::Input, built_in, element);
            variable
        })
    }

    fn decorate_built_in(
        &mut self,
        variable: Id,
        class: StorageClass,
        built_in: SpvBuiltIn,
        element: Type,
    ) {
        self.globals.io.built_ins.push((class, built_in, variable));
        self.spv.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
        if (self.stage, class, element.scalar) == (Stage::Pixel, StorageClass::Input, Scalar::Uint)
        {
            self.spv.decorate(variable, Decoration::Flat, &[]);
        }
        if (class, built_in) == (StorageClass::Output, SpvBuiltIn::Position) {
            self.spv.decorate(variable, Decoration::Invariant, &[]);
        }
        if let Some(capability) = self.capability_for(built_in) {
            self.spv.require(capability);
        }
    }

    fn capability_for(&self, built_in: SpvBuiltIn) -> Option<Capability> {
        use SpvBuiltIn::*;
        let is_early = matches!(self.stage, Stage::Vertex | Stage::Domain);
        let lacks_geometry = !self.reflection.features.contains(Feature::GeometryShader);
        // A pixel shader reads the layer by the capability of whichever stage can write it.
        let is_early = is_early || built_in == Layer && lacks_geometry;
        Some(match (built_in, self.stage) {
            (ClipDistance, _) => Capability::ClipDistance,
            (CullDistance, _) => Capability::CullDistance,
            (Layer | ViewportIndex, _) if is_early && !self.spv.is_at_least(5) => {
                Capability::ShaderViewportIndexLayerEXT
            }
            (Layer, _) if is_early => Capability::ShaderLayer,
            (ViewportIndex, _) if is_early => Capability::ShaderViewportIndex,
            (ViewportIndex, _) => Capability::MultiViewport,
            (PrimitiveId, Stage::Pixel) if lacks_geometry => Capability::Tessellation,
            (Layer | PrimitiveId, Stage::Pixel) => Capability::Geometry,
            (PointSize, Stage::Geometry) => Capability::GeometryPointSize,
            (PointSize, Stage::Domain) => Capability::TessellationPointSize,
            (BaseVertex | BaseInstance, _) => Capability::DrawParameters,
            (SampleId, _) => Capability::SampleRateShading,
            (FragStencilRefEXT, _) => Capability::StencilExportEXT,
            (FullyCoveredEXT, _) => Capability::FragmentFullyCoveredEXT,
            _ => return None,
        })
    }
}

fn spirv_built_in(built_in: BuiltIn) -> SpvBuiltIn {
    // The others have SPIR-V's numbers.
    let others =
        SpvBuiltIn::from_u32(built_in as u32).filter(|_| built_in != BuiltIn::FragStencilRef);
    others.unwrap_or(SpvBuiltIn::FragStencilRefEXT)
}
