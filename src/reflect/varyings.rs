//! Lists the variables of the input and output registers.
//!
//! Stages link by register and component, so a variable's location is its register and its
//! `Component` its first lane. Signatures give shapes and types; where they say nothing, the
//! declarations do.

use super::slices::{RegisterSlice, built_in, for_each_slice, is_distance, system_value};
use super::{Analyzed, Reflector};
use crate::analysis::IoFile;
use crate::components::{component_count, set_bits};
use crate::container::signature::SignatureKind;
use crate::dxbc::{Interpolation, OperandKind, SystemValue};
use crate::error::{Result, bail};
use crate::interface::{
    BuiltIn, ComponentType, Feature, Limit, Reflection, SignatureElement, Stage, Varying,
    special_register,
};
use crate::limits;
use crate::lists::push_with;
use crate::options::Options;

/// Vulkan guarantees 120 patch constant components.
const PATCH_LOCATIONS: u32 = 30;

impl Varying {
    /// A slice at the location of its register.
    #[inline(always)]
    pub(super) fn located(slice: &RegisterSlice) -> Self {
        let first_lane = slice.mask.trailing_zeros() as u8;
        let is_integer = slice.system_value.is_some_and(|value| {
            (SystemValue::RenderTargetArrayIndex..=SystemValue::SampleIndex).contains(&value)
        });
        let implied_type = if is_integer { ComponentType::Uint } else { ComponentType::Float };
        Self {
            semantic: slice.element.map(|element| element.semantic.clone()).unwrap_or_default(),
            semantic_index: slice.element.map_or(0, |element| element.semantic_index),
            register: slice.register as u8,
            first_lane,
            components: component_count(slice.mask),
            component_type: slice.element.map_or(implied_type, SignatureElement::component_type),
            location: Some(slice.register as u32),
            component: first_lane,
            blend_index: 0,
            built_in: None,
            element: 0,
            is_patch: false,
            stream: 0,
            capture: None,
        }
    }

    pub(super) fn make_built_in(&mut self, (built_in, element): (BuiltIn, u8)) {
        use BuiltIn::*;
        let is_wide =
            matches!(built_in, Position | FragCoord | PointCoord | ClipDistance | CullDistance);
        let is_float =
            is_wide || matches!(built_in, PointSize | FragDepth | TessLevelOuter | TessLevelInner);
        self.components = if is_wide { self.components } else { 1 };
        self.component_type = if is_float { ComponentType::Float } else { ComponentType::Uint };
        (self.location, self.component) = (None, 0);
        (self.built_in, self.element) = (Some(built_in), element);
    }

    pub(super) fn overlaps(&self, slice: &RegisterSlice) -> bool {
        usize::from(self.register) == slice.register && self.mask() & slice.mask != 0
    }
}

impl Reflection {
    #[inline(never)]
    pub(super) fn add_located(&mut self, slice: &RegisterSlice) -> &mut Varying {
        push_with(&mut self.varyings, || Varying::located(slice))
    }

    /// Adds an output that has a register of its own.
    #[cold]
    fn add_special(&mut self, slot: usize, semantic: &str, built_in: BuiltIn) -> &mut Varying {
        let varying = self.add_located(&RegisterSlice::new(slot, 1, None));
        varying.semantic = semantic.into();
        varying.make_built_in((built_in, 0));
        varying
    }
}

impl Analyzed<'_> {
    /// The built-in that an input comes in.
    #[inline]
    fn input_built_in(self, slice: &RegisterSlice) -> Option<(BuiltIn, u8)> {
        // Vulkan's cull distances are always interpolated in perspective at the centre. For the
        // other ways that Direct3D allows (15.4.3), the stage before puts a copy in a location.
        let takes_copy = slice.system_value == Some(SystemValue::CullDistance)
            && self.analysis.io.inputs.interpolation[slice.register]
                .is_some_and(|mode| mode != Interpolation::Linear);
        built_in(slice, self.context.stage, true, false).filter(|_| !takes_copy)
    }

    /// This shader's own width for an input in the shape of the stage before, if that is less and
    /// the device can link the two. That stage may itself have been linked to this width.
    fn narrower_input(self, linked: &Varying) -> Result<Option<u8>> {
        let (file, mut components) = (&self.analysis.io.inputs, None);
        if self.context.options.has_feature(Feature::Maintenance4) {
            let read = file.used[usize::from(linked.register)] & linked.mask();
            for_each_slice(file, self.shader.signature(SignatureKind::Input), 0, |slice| {
                let own = Varying::located(&slice);
                if (own.register, own.first_lane, own.component_type)
                    == (linked.register, linked.first_lane, linked.component_type)
                    && (2..linked.components).contains(&own.components)
                    && read & !slice.mask == 0
                {
                    components = Some(own.components);
                }
                Ok(())
            })?;
        }
        Ok(components)
    }
}

impl Reflector {
    pub(super) fn list_varyings(&mut self, analyzed: Analyzed) -> Result<()> {
        let stage = analyzed.context.stage;
        if stage == Stage::Compute {
            return Ok(());
        }
        self.list_inputs(analyzed)?;
        if stage == Stage::Domain {
            self.list_patch_constants(analyzed)?;
        } else if let Some(state) = &analyzed.context.options.pixel_state
            && stage == Stage::Pixel
        {
            self.adapt_inputs(analyzed, state)?;
        }
        self.reflection.first_output = self.reflection.varyings.len();
        if stage == Stage::Pixel {
            return self.list_render_targets(analyzed);
        }
        self.list_outputs(analyzed)?;
        if stage == Stage::Hull {
            self.list_patch_constants(analyzed)?;
        }
        self.add_captures(analyzed)?;
        if stage == Stage::Geometry {
            self.reflection.fit_vertex_count(analyzed);
        }
        Ok(())
    }

    fn list_inputs(&mut self, analyzed: Analyzed) -> Result<()> {
        let Analyzed { shader, context, analysis } = analyzed;
        let (file, stage, options) = (&analysis.io.inputs, context.stage, context.options);
        let passes_through = analysis.passes_control_points_through();
        let is_read =
            |slice: &RegisterSlice| passes_through || file.used[slice.register] & slice.mask != 0;
        let previous = options.previous_stage.as_deref().filter(|_| stage != Stage::Vertex);
        if let Some(previous) = previous {
            self.list_linked_inputs(analyzed, previous, &is_read)?;
        }
        // Drivers pack clip and cull distances by the arrays' lengths, so it takes all or none.
        let mut reads_distances = false;
        if stage != Stage::Vertex
            && shader
                .signature(SignatureKind::Input)
                .iter()
                .any(|element| is_distance(SystemValue::from_number(element.system_value)))
        {
            for_each_slice(file, shader.signature(SignatureKind::Input), 0, |slice| {
                reads_distances |= is_distance(slice.system_value) && is_read(&slice);
                Ok(())
            })?;
        }
        for_each_slice(file, shader.signature(SignatureKind::Input), 0, |slice| {
            if !(is_read(&slice) || reads_distances && is_distance(slice.system_value))
                || previous.is_some()
                    && self.reflection.varyings.iter().any(|it| it.overlaps(&slice))
            {
                return Ok(());
            }
            if let Some(built_in) = analyzed.input_built_in(&slice) {
                if previous.is_none_or(|previous| is_provided(&slice, built_in.0, previous)) {
                    self.reflection.add_located(&slice).make_built_in(built_in);
                }
            } else if stage == Stage::Vertex && !options.vertex_locations.is_empty() {
                self.add_attribute(&slice, options)?;
            } else if previous.is_none() {
                let varying = self.reflection.add_located(&slice);
                if stage == Stage::Pixel && options.has_feature(Feature::Maintenance4) {
                    // The stage before need only write what is declared. A scalar would match no vector.
                    let declared =
                        (file.declared[slice.register] | file.used[slice.register]) & slice.mask;
                    let components = (declared >> varying.first_lane).ilog2().max(1) as u8 + 1;
                    // What the signature lacks, the stage before may have in any width.
                    if components < varying.components || slice.element.is_none() && slice.mask < 8
                    {
                        varying.components = components.min(varying.components);
                        self.reflection.features =
                            self.reflection.features.with(Feature::Maintenance4);
                    }
                }
            }
            Ok(())
        })
    }

    /// Adds a vertex input at the location that the host gives its semantic, if there is one.
    #[inline(never)]
    fn add_attribute(&mut self, slice: &RegisterSlice, options: &Options) -> Result<()> {
        let varying = Varying::located(slice);
        let (name, index) = (&varying.semantic, varying.semantic_index);
        let key = (smol_str::StrExt::to_ascii_uppercase_smolstr(&**name), index);
        let Some(&location) = options.vertex_locations.get(&key) else { return Ok(()) };
        if self.reflection.varyings.iter().any(|other| other.location == Some(location)) {
            bail!(InvalidOptions, "{name}{index} shares location {location} with another input");
        }
        self.reflection.varyings.push(Varying {
            location: Some(location),
            component: 0,
            ..varying
        });
        Ok(())
    }

    /// Lists what the stage before puts in locations, in its shapes and types.
    #[inline(never)]
    fn list_linked_inputs(
        &mut self,
        analyzed: Analyzed,
        previous: &[SignatureElement],
        is_read: &dyn Fn(&RegisterSlice) -> bool,
    ) -> Result<()> {
        let stage = analyzed.context.stage;
        let stream =
            if stage == Stage::Pixel { analyzed.rasterized_stream().unwrap_or(0) } else { 0 };
        for_each_slice(&IoFile::default(), previous, stream, |slice| {
            // A geometry shader can set what is otherwise the rasterizer's to say.
            let is_located = slice.system_value == Some(SystemValue::IsFrontFace)
                || analyzed.input_built_in(&slice).is_none();
            if is_located && is_read(&slice) {
                let varying = self.reflection.add_located(&slice);
                if let Some(components) = analyzed.narrower_input(varying)? {
                    varying.components = components;
                    self.reflection.features = self.reflection.features.with(Feature::Maintenance4);
                }
            }
            Ok(())
        })
    }

    fn list_render_targets(&mut self, analyzed: Analyzed) -> Result<()> {
        let Analyzed { shader, context, analysis } = analyzed;
        let (file, options) = (&analysis.io.outputs[0], context.options);
        for register in set_bits(file.present) {
            // Both blend sources go to target 0.
            let target = if options.dual_source_blending { 0 } else { register as u32 };
            let written = file.declared[register] | file.used[register];
            if written == 0 || options.dual_source_blending && register > 1 {
                continue;
            }
            let element = shader
                .signature(SignatureKind::Output)
                .iter()
                .find(|element| element.register as usize == register);
            let is_swizzled = options.output_swizzles.contains_key(&target);
            let lanes =
                if is_swizzled { 0xf } else { written | element.map_or(0, |element| element.mask) };
            let mask = (2 << lanes.ilog2()) - 1;
            let varying = self.reflection.add_located(&RegisterSlice::new(register, mask, element));
            if let Some(&component_type) = options.output_types.get(&target) {
                varying.component_type = component_type;
            }
            if options.dual_source_blending {
                (varying.location, varying.blend_index) = (Some(0), register as u8);
            }
        }
        use OperandKind::*;
        let has = |kind| analysis.io.has(kind);
        if has(Depth) || has(DepthGreaterEqual) || has(DepthLessEqual) {
            self.reflection.add_special(special_register::DEPTH, "SV_Depth", BuiltIn::FragDepth);
        }
        if has(OutputCoverage) {
            self.reflection.add_special(
                special_register::COVERAGE,
                "SV_Coverage",
                BuiltIn::SampleMask,
            );
        }
        if has(StencilRef) {
            self.reflection.add_special(
                special_register::STENCIL_REF,
                "SV_StencilRef",
                BuiltIn::FragStencilRef,
            );
        }
        Ok(())
    }

    /// Lists what goes on to the next stage or the rasterizer.
    fn list_outputs(&mut self, analyzed: Analyzed) -> Result<()> {
        let Analyzed { shader, context, analysis } = analyzed;
        let (stage, options) = (context.stage, context.options);
        let Some(stream) = analyzed.rasterized_stream() else {
            self.add_point_size(analyzed, 0);
            return Ok(());
        };
        if analysis.info.output_control_points == Some(0) {
            return Ok(());
        }
        let signature = match shader.signature(SignatureKind::Output) {
            [] if analysis.passes_control_points_through() => {
                shader.signature(SignatureKind::Input)
            }
            signature => signature,
        };
        let stream = if stage == Stage::Geometry { stream } else { 0 };
        for_each_slice(&analysis.io.outputs[stream], signature, stream, |slice| {
            let varying = self.reflection.add_located(&slice);
            varying.stream = stream as u8;
            if let Some(built_in) = built_in(&slice, stage, false, false) {
                varying.make_built_in(built_in);
                let needs_copy = match built_in.0 {
                    // A later geometry or hull shader has no built-in to read these from.
                    BuiltIn::Layer | BuiltIn::ViewportIndex => stage != Stage::Geometry,
                    // See `Analyzed::input_built_in`.
                    BuiltIn::CullDistance => stage != Stage::Hull,
                    _ => false,
                };
                if needs_copy {
                    self.reflection.add_located(&slice).stream = stream as u8;
                }
            }
            Ok(())
        })?;
        // A hull shader reads its own outputs, and its locations decide those of the patch.
        if let Some(next) = options.next_stage.as_deref().filter(|_| stage != Stage::Hull) {
            if analyzed.links_by_semantic() {
                self.link_by_semantic(analyzed, next, stream)?;
            } else {
                self.link_outputs(next, options.next_stage_reads.is_some(), stream as u8)?;
            }
        }
        if let Some(state) = options.vertex_state.as_ref().filter(|_| stage != Stage::Hull) {
            self.route_fog(analyzed, stream)?;
            self.reflection.add_clip_distances(state.clip_planes.len(), stream as u8)?;
        }
        self.add_point_size(analyzed, stream as u8);
        Ok(())
    }

    /// Vulkan wants one for points whether or not they are rasterized.
    fn add_point_size(&mut self, analyzed: Analyzed, stream: u8) {
        let options = analyzed.context.options;
        let has_value = options.vertex_state.as_ref().is_some_and(|it| it.point_size.is_some());
        if (options.point_size || has_value) && analyzed.context.stage != Stage::Hull {
            self.reflection
                .add_special(special_register::POINT_SIZE, "", BuiltIn::PointSize)
                .stream = stream;
        }
    }

    /// Gives the outputs in locations the shapes and types that the next stage reads.
    #[inline(never)]
    fn link_outputs(
        &mut self,
        next: &[SignatureElement],
        is_complete: bool,
        stream: u8,
    ) -> Result<()> {
        let own = self.reflection.first_output..self.reflection.varyings.len();
        for_each_slice(&IoFile::default(), next, 0, |slice| {
            let is_written = |it: &Varying| it.location.is_some() && it.overlaps(&slice);
            if built_in(&slice, Stage::Pixel, true, false).is_none()
                || self.reflection.varyings[own.clone()].iter().any(is_written)
            {
                self.reflection.add_located(&slice).stream = stream;
            }
            Ok(())
        })?;
        let mut linked = [0; limits::IO_REGISTERS as usize];
        for output in &self.reflection.varyings[own.end..] {
            linked[usize::from(output.register)] |= output.mask();
        }
        // What this stage's signature lacks, the next one's may lack too and still be read.
        let is_replaced = |it: &mut Varying| {
            it.built_in.is_none()
                && (is_complete
                    || !it.semantic.is_empty()
                    || linked[usize::from(it.register)] & it.mask() != 0)
        };
        self.reflection.varyings.extract_if(own, is_replaced).for_each(drop);
        Ok(())
    }

    /// Both stages must agree on a patch constant's location, though their signatures may differ,
    /// so it follows from the register alone. Vulkan numbers these apart from control points, but
    /// older validators don't. Counting down from the top keeps the two apart in most shaders.
    #[inline(never)]
    fn list_patch_constants(&mut self, analyzed: Analyzed) -> Result<()> {
        let Analyzed { shader, context, analysis } = analyzed;
        let (file, signature) = (&analysis.io.patch_constants, shader.patch_constant_signature());
        let (is_input, top) = (context.stage == Stage::Domain, patch_locations(context.options));
        for_each_slice(file, signature, 0, |slice| {
            if !is_input || file.used[slice.register] & slice.mask != 0 {
                let varying = self.reflection.add_located(&slice);
                varying.is_patch = true;
                varying.location = varying.location.map(|it| top.checked_sub(it + 1).unwrap_or(it));
                if let Some(built_in) = built_in(&slice, context.stage, is_input, true) {
                    varying.make_built_in(built_in);
                }
            }
            Ok(())
        })
    }
}

/// How many locations patch constants count down through: fewer on a device that has fewer.
fn patch_locations(options: &Options) -> u32 {
    let sides = [
        Limit::MaxTessellationControlPerVertexOutputComponents,
        Limit::MaxTessellationEvaluationInputComponents,
    ];
    let known = sides.into_iter().filter_map(|limit| options.limit(limit));
    known.map(|components| components.max(0) / 4).fold(PATCH_LOCATIONS.into(), i64::min) as u32
}

/// Whether a built-in input gets a value, given the outputs of the stage before.
fn is_provided(slice: &RegisterSlice, built_in: BuiltIn, previous: &[SignatureElement]) -> bool {
    let lanes = previous.iter().filter(|element| system_value(element) == slice.system_value);
    let lanes: u32 = lanes.map(|element| element.mask.count_ones()).sum();
    match built_in {
        BuiltIn::ClipDistance | BuiltIn::CullDistance => {
            lanes >= u32::from(slice.earlier_distances) + slice.mask.count_ones()
        }
        BuiltIn::Position | BuiltIn::Layer | BuiltIn::ViewportIndex => lanes > 0,
        _ => true,
    }
}
