//! Declares the variables of inputs and outputs.

use spirv::{BuiltIn as SpvBuiltIn, Capability, Decoration, StorageClass};

use super::whole_locations::location_type;
use super::{Io, value_type};
use crate::dxbc::Interpolation;
use crate::error::invariant;
use crate::interface::{BuiltIn, Feature, Stage, Varying};
use crate::spv::{AsType, Builder, Scalar, Type, VariableId};

impl Io<'_> {
    /// The other stages count on every listed variable, even if no path uses it.
    #[inline(never)]
    pub fn declare_varyings(&mut self, module: &mut Builder) {
        let reflection = self.plan.reflection;
        for (class, varyings) in [
            (StorageClass::Input, reflection.inputs()),
            (StorageClass::Output, reflection.outputs()),
        ] {
            let vertices = self.vertex_count(class);
            for varying in varyings {
                let known = match varying.built_in {
                    Some(built_in) => self.known_built_in(class, spirv_built_in(built_in)),
                    None if self.has_whole_locations => self.known_location(varying, class),
                    None => None,
                };
                let variable = known
                    .unwrap_or_else(|| self.declare(module, class, varying, varyings, vertices));
                self.known.variables.push(variable);
            }
        }
    }

    #[inline(always)]
    fn declare(
        &mut self,
        module: &mut Builder,
        class: StorageClass,
        varying: &Varying,
        siblings: &[Varying],
        vertices: Option<u32>,
    ) -> VariableId {
        let (element, length) = match self.takes_whole_location(varying, class) {
            true => (location_type(varying), None),
            false => shape(varying, siblings),
        };
        let vertices = vertices.filter(|_| !varying.is_patch);
        let variable = array_variable(module, class, element, [length, vertices]);
        match varying.built_in {
            Some(built_in) => {
                self.decorate_built_in(module, variable, class, spirv_built_in(built_in), element)
            }
            None => self.decorate_located(module, variable, class, varying),
        }
        if varying.is_patch {
            module.decorate(variable, Decoration::Patch, &[]);
        }
        if varying.stream != 0 {
            module.decorate(variable, Decoration::Stream, &[varying.stream.into()]);
        }
        if let Some(capture) = varying.capture {
            module.decorate(variable, Decoration::XfbBuffer, &[capture.buffer]);
            module.decorate(variable, Decoration::XfbStride, &[capture.stride]);
            module.decorate(variable, Decoration::Offset, &[capture.offset]);
        }
        if self.plan.has_names() && !varying.semantic.is_empty() {
            module.name(variable, &format!("{}{}", varying.semantic, varying.semantic_index));
        }
        variable
    }

    fn decorate_located(
        &self,
        module: &mut Builder,
        variable: VariableId,
        class: StorageClass,
        varying: &Varying,
    ) {
        use Decoration::*;
        module.decorate(variable, Location, &[invariant!(varying.location)]);
        if varying.component != 0 && !self.takes_whole_location(varying, class) {
            module.decorate(variable, Component, &[varying.component.into()]);
        }
        // WGSL wants the first of two blend sources marked too.
        let is_for_wgsl = || self.plan.is_for_webgpu() && class == StorageClass::Output;
        if varying.blend_index != 0 || self.plan.uses(Feature::DualSrcBlend) && is_for_wgsl() {
            module.decorate(variable, Index, &[varying.blend_index.into()]);
        }
        let interpolation = match (self.plan.stage, class) {
            (Stage::Pixel, StorageClass::Input) => self.plan.interpolation(varying),
            (Stage::Vertex, StorageClass::Output) if self.plan.is_for_webgpu() => {
                self.plan.output_interpolation(varying)
            }
            _ => return,
        };
        if interpolation.is_per_sample() && class == StorageClass::Output {
            module.require(Capability::SampleRateShading);
        }
        let decorations: &[Decoration] = match interpolation {
            Interpolation::Linear => &[],
            Interpolation::Constant => &[Flat],
            Interpolation::LinearCentroid => &[Centroid],
            Interpolation::LinearSample => &[Sample],
            Interpolation::NoPerspective => &[NoPerspective],
            Interpolation::NoPerspectiveCentroid => &[NoPerspective, Centroid],
            Interpolation::NoPerspectiveSample => &[NoPerspective, Sample],
        };
        decorations.iter().for_each(|&decoration| module.decorate(variable, decoration, &[]));
    }

    fn known_built_in(&self, class: StorageClass, built_in: SpvBuiltIn) -> Option<VariableId> {
        let known =
            self.known.built_ins.iter().find(|known| (known.0, known.1) == (class, built_in));
        known.map(|known| known.2)
    }

    /// The variable of a built-in input that needs no `v#`. Its type is `length` of `element`.
    pub(super) fn built_in_input(
        &mut self,
        module: &mut Builder,
        built_in: SpvBuiltIn,
        element: Type,
        length: Option<u32>,
    ) -> VariableId {
        self.known_built_in(StorageClass::Input, built_in).unwrap_or_else(|| {
            let variable = array_variable(module, StorageClass::Input, element, [length, None]);
            self.decorate_built_in(module, variable, StorageClass::Input, built_in, element);
            variable
        })
    }

    #[inline(never)]
    fn decorate_built_in(
        &mut self,
        module: &mut Builder,
        variable: VariableId,
        class: StorageClass,
        built_in: SpvBuiltIn,
        element: Type,
    ) {
        self.known.built_ins.push((class, built_in, variable));
        module.decorate(variable, Decoration::BuiltIn, &[built_in as u32]);
        if (self.plan.stage, class, element.scalar)
            == (Stage::Pixel, StorageClass::Input, Scalar::Uint)
        {
            module.decorate(variable, Decoration::Flat, &[]);
        }
        if (class, built_in) == (StorageClass::Output, SpvBuiltIn::Position) {
            module.decorate(variable, Decoration::Invariant, &[]);
        }
        self.capability_for(module, built_in).into_iter().for_each(|it| module.require(it));
    }

    fn capability_for(&self, module: &Builder, built_in: SpvBuiltIn) -> Option<Capability> {
        use SpvBuiltIn::*;
        let lacks_geometry = !self.plan.uses(Feature::GeometryShader);
        // A pixel shader reads the layer by the capability of whichever stage can write it.
        let is_early = matches!(self.plan.stage, Stage::Vertex | Stage::Domain)
            || built_in == Layer && lacks_geometry;
        Some(match (built_in, self.plan.stage) {
            (ClipDistance, _) => Capability::ClipDistance,
            (CullDistance, _) => Capability::CullDistance,
            (Layer | ViewportIndex, _) if is_early && !module.is_at_least(5) => {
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

/// A variable of `element`, within arrays of these lengths, the innermost first.
#[inline(always)]
fn array_variable(
    module: &mut Builder,
    class: StorageClass,
    element: Type,
    lengths: [Option<u32>; 2],
) -> VariableId {
    if lengths == [None; 2] {
        return module.variable(class, element, None);
    }
    let element = element.declare(module);
    let lengths = lengths.into_iter().flatten();
    let ty = lengths.fold(element, |ty, length| module.array_type(ty, Some(length)));
    module.variable(class, ty, None)
}

/// The type of one vertex's worth of a varying's variable: an element, and how many of them.
fn shape(varying: &Varying, siblings: &[Varying]) -> (Type, Option<u32>) {
    use BuiltIn::*;
    match varying.built_in {
        Some(Position | FragCoord) => (Scalar::Float.times(4), None),
        Some(PointCoord) => (Scalar::Float.times(2), None),
        Some(ClipDistance | CullDistance) => {
            let parts = siblings.iter().filter(|other| other.built_in == varying.built_in);
            (Type::FLOAT, parts.map(|part| u32::from(part.element + part.components)).max())
        }
        Some(TessLevelOuter) => (Type::FLOAT, Some(4)),
        Some(TessLevelInner) => (Type::FLOAT, Some(2)),
        Some(SampleMask) => (Type::UINT, Some(1)),
        Some(FrontFacing) => (Type::BOOL, None),
        _ => (value_type(varying), None),
    }
}

fn spirv_built_in(built_in: BuiltIn) -> SpvBuiltIn {
    match built_in {
        BuiltIn::FragStencilRef => SpvBuiltIn::FragStencilRefEXT,
        // The others have SPIR-V's numbers.
        _ => invariant!(SpvBuiltIn::from_u32(built_in as u32), else SpvBuiltIn::Position),
    }
}
