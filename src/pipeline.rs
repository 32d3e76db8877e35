//! Translates the stages of a pipeline together.
//!
//! They go from the last to the first. Each puts out just what the live code of the next reads, in
//! that one's shapes and types, so what no pixel needs vanishes all the way back to the vertex.

use std::borrow::Cow;

use crate::analysis::{Analysis, Context};
use crate::container::signature::SignatureKind;
use crate::dxbc::SystemValue;
use crate::error::{Result, bail};
use crate::interface::{
    Driver, Primitive, Reflection, SignatureElement, Stage, TessPrimitive, Varying,
};
use crate::options::{Options, StreamOutput};
use crate::reflect::{interpolation_of, is_fog};
use crate::shader::Shader;
use crate::translator::{Translation, Translator};

const ORDER: [Stage; 6] =
    [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel, Stage::Compute];

struct Member<'a> {
    /// Its place in the host's list.
    index: usize,
    stage: Stage,
    shader: Cow<'a, Shader>,
    options: Options,
}

impl Translator {
    /// Translates the shaders of one pipeline, given in any order, and returns their translations
    /// in that order. A stage keeps only the code, inputs and bindings that a later one needs.
    ///
    /// This sets each stage's neighbours and the tessellator's state, over what the options say.
    /// Stream output, point size, clip planes, the fog source and the Y flip go to the last stage
    /// before the rasterizer, whichever stage's options have them.
    ///
    /// ```
    /// use dxspv::{Options, Shader, Translator};
    ///
    /// let options = Options::new().with_flip_y(true);
    /// let decode = |listing| Shader::decode(&dxspv::assemble(listing)?, &options);
    /// let vertex = decode(
    ///     "vs_5_0
    ///      dcl_input v0.xyzw
    ///      dcl_input v1.xyzw
    ///      dcl_output_siv o0.xyzw, position
    ///      dcl_output o1.xyzw
    ///      mov o0.xyzw, v0.xyzw
    ///      mov o1.xyzw, v1.xyzw
    ///      ret",
    /// )?;
    /// let pixel = decode("ps_5_0\n dcl_output o0.xyzw\n mov o0.xyzw, l(1.0)\n ret")?;
    ///
    /// let stages = Translator::new().translate_pipeline(&[(&vertex, &options), (&pixel, &options)])?;
    /// assert_eq!(stages[0].reflection().inputs().len(), 1); // No pixel needs v1.
    /// # Ok::<(), dxspv::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of any stage, whose name then starts the message, and
    /// [`InvalidOptions`](crate::ErrorKind::InvalidOptions) if the shaders make no pipeline.
    pub fn translate_pipeline(
        &mut self,
        stages: &[(&Shader, &Options)],
    ) -> Result<Vec<Translation>> {
        let mut members = order(stages)?;
        gather_rasterizer_state(&mut members)?;
        for next in 1..members.len() {
            let (before, after) = members.split_at_mut(next);
            self.link_inputs(&before[next - 1], &mut after[0])?;
        }
        let mut translations: Vec<(usize, Translation)> = Vec::with_capacity(members.len());
        // Without a pixel shader, nothing reads the last outputs.
        let (mut inputs, mut reads, mut modes) = (Vec::new(), Vec::new(), Vec::new());
        for Member { index, stage, shader, mut options } in members.into_iter().rev() {
            if !matches!(stage, Stage::Pixel | Stage::Compute) {
                (options.next_stage, options.next_stage_reads) = (Some(inputs), Some(reads));
                options.next_stage_interpolation = std::mem::take(&mut modes);
            }
            let translation =
                self.translate_shader(&shader, &options).map_err(|it| it.in_stage(name(stage)))?;
            if stage == Stage::Hull {
                for (_, later) in &translations {
                    check_tessellation(translation.reflection(), later.reflection())?;
                }
            }
            inputs = translation.reflection().inputs().iter().filter_map(as_element).collect();
            reads = read_inputs(self.analysis(), &options);
            if options.driver == Driver::WebGpu {
                let mode = |input| interpolation_of(input, self.analysis(), &options) as u32;
                let inputs = translation.reflection().inputs().iter();
                modes = inputs.filter_map(|it| Some((it.location?, mode(it)))).collect();
            }
            translations.push((index, translation));
        }
        translations.sort_by_key(|&(index, _)| index);
        Ok(translations.into_iter().map(|(_, translation)| translation).collect())
    }

    /// Tells a stage what comes from the one before.
    fn link_inputs(&mut self, before: &Member, member: &mut Member) -> Result<()> {
        if before.stage != Stage::Hull {
            member.options.previous_stage = Some(provided_inputs(before, member));
            return Ok(());
        }
        // A hull shader reads its own outputs, so there the next stage adapts.
        let hull = &*before.shader;
        let analysis =
            self.analyze(hull, &before.options).map_err(|it| it.in_stage(name(Stage::Hull)))?;
        let outputs = match hull.output_signature() {
            [] if analysis.passes_control_points_through() => hull.input_signature(),
            outputs => outputs,
        };
        member.options.previous_stage = Some(outputs.to_vec());
        let info = &analysis.info;
        member.options.tessellator = info.tess_partitioning.zip(info.tess_primitive);
        if member.shader.patch_constant_signature() != hull.patch_constant_signature() {
            member.shader.to_mut().signatures[SignatureKind::PatchConstant as usize] =
                hull.patch_constant_signature().to_vec();
        }
        Ok(())
    }
}

/// As in "vertex", where a stage displays as "vs".
fn name(stage: Stage) -> String {
    format!("{stage:?}").to_lowercase()
}

/// The stages in the order in which they run, without links.
fn order<'a>(stages: &[(&'a Shader, &Options)]) -> Result<Vec<Member<'a>>> {
    let mut members: Vec<Member> = Vec::new();
    for (index, &(shader, options)) in stages.iter().enumerate() {
        let stage = Context::new(&shader.program, options)?.stage;
        if members.iter().any(|other| other.stage == stage) {
            bail!(InvalidOptions, "the pipeline has two {} shaders", name(stage));
        }
        let options = Options { previous_stage: None, next_stage: None, ..options.clone() };
        members.push(Member { index, stage, shader: Cow::Borrowed(shader), options });
    }
    members.sort_by_key(|member| ORDER.iter().position(|&stage| stage == member.stage));
    let has = |stage| members.iter().any(|member| member.stage == stage);
    if has(Stage::Compute) && members.len() > 1 {
        bail!(InvalidOptions, "a compute shader shares its pipeline with no other");
    }
    if !has(Stage::Compute) && !has(Stage::Vertex) {
        bail!(InvalidOptions, "the pipeline has no vertex shader");
    }
    if has(Stage::Hull) != has(Stage::Domain) {
        bail!(InvalidOptions, "a pipeline has both a hull and a domain shader, or neither");
    }
    Ok(members)
}

/// Moves what only the last stage before the rasterizer may do to that stage.
fn gather_rasterizer_state(members: &mut [Member]) -> Result<()> {
    let (mut flip_y, mut point_size, mut captures) = (false, false, None::<StreamOutput>);
    let mut vertex_state = None;
    for Member { options, .. } in members.iter_mut() {
        if let Some(state) = options.vertex_state.take()
            && *vertex_state.get_or_insert_with(|| state.clone()) != state
        {
            bail!(
                InvalidOptions,
                "the stages' options differ in clip planes, point size or fog source"
            );
        }
        flip_y |= std::mem::take(&mut options.flip_y);
        point_size |= std::mem::take(&mut options.point_size);
        if let Some(layout) = options.stream_output.take()
            && *captures.get_or_insert_with(|| layout.clone()) != layout
        {
            bail!(InvalidOptions, "the stages' options differ in their stream output");
        }
    }
    let before_rasterizer = |it: &&mut Member| !matches!(it.stage, Stage::Pixel | Stage::Compute);
    if let Some(Member { options, .. }) = members.iter_mut().rfind(before_rasterizer) {
        (options.flip_y, options.point_size) = (flip_y, point_size);
        (options.stream_output, options.vertex_state) = (captures, vertex_state);
    }
    Ok(())
}

/// What `before` will put out for `member`: its built-ins as they are, and the rest in the shapes
/// and types that `member` has for it.
fn provided_inputs(before: &Member, member: &Member) -> Vec<SignatureElement> {
    use SystemValue::*;
    let layout = before.options.stream_output.as_ref().filter(|_| before.stage == Stage::Geometry);
    let stream = layout.map_or(Some(0), |layout| layout.rasterized_stream);
    let outputs = before.shader.output_signature().iter().filter(|it| Some(it.stream) == stream);
    let is_built_in =
        |element: &SignatureElement| match SystemValue::from_number(element.system_value) {
            Some(Position | ClipDistance | CullDistance) => true,
            Some(RenderTargetArrayIndex | ViewportArrayIndex | IsFrontFace) => {
                member.stage == Stage::Pixel
            }
            _ => false,
        };
    let is_written = |input: &SignatureElement| {
        let by_semantic = before.options.links_by_semantic && !input.semantic.is_empty();
        let feeds = |it: &SignatureElement| match by_semantic {
            true => it.has_semantic(&input.semantic, input.semantic_index),
            false => it.register == input.register && it.mask & input.mask != 0,
        };
        let adds_fog = before.options.vertex_state.iter().any(|it| it.fog_source.is_some());
        outputs.clone().any(feeds) || adds_fog && is_fog(input)
    };
    let data = member.shader.input_signature().iter();
    let data = data.filter(|input| !is_built_in(input) && is_written(input));
    let built_ins = outputs.clone().filter(|output| is_built_in(output));
    data.chain(built_ins).map(|element| element.clone().with_stream(0)).collect()
}

/// By register, what a translated stage needs of its inputs.
fn read_inputs(analysis: &Analysis, options: &Options) -> Vec<u8> {
    let mut reads = analysis.io.inputs.used.to_vec();
    if analysis.passes_control_points_through() {
        // Its own later phases read them as outputs too.
        let later = options.next_stage_reads.as_deref().unwrap_or_default();
        for passed_on in [later, &analysis.io.outputs[0].used] {
            reads.iter_mut().zip(passed_on).for_each(|(own, later)| *own |= later);
        }
    }
    reads
}

/// The output that an input in a location needs.
fn as_element(input: &Varying) -> Option<SignatureElement> {
    let Varying { semantic, semantic_index, register, component_type, .. } = input;
    (input.location.is_some() && !input.is_patch).then(|| {
        let register = u32::from(*register);
        SignatureElement::new(semantic, *semantic_index, register, input.mask(), *component_type)
    })
}

/// Refuses what Direct3D wouldn't draw, and Vulkan leaves undefined.
fn check_tessellation(hull: &Reflection, later: &Reflection) -> Result<()> {
    let primitive = hull.info.tess_primitive.map(|primitive| match primitive {
        TessPrimitive::Point => Primitive::Point,
        TessPrimitive::Line => Primitive::Line,
        _ => Primitive::Triangle,
    });
    if primitive.zip(later.info.input_primitive).is_some_and(|(made, taken)| made != taken) {
        bail!(
            InvalidOptions,
            "the geometry shader takes other primitives than the tessellator makes"
        );
    }
    if later.stage != Stage::Domain {
        return Ok(());
    }
    if hull.info.tess_domain != later.info.tess_domain {
        bail!(InvalidOptions, "the hull and the domain shader differ in their tessellator domain");
    }
    if later.info.input_control_points > hull.info.output_control_points {
        bail!(
            InvalidOptions,
            "the domain shader takes more control points than the hull shader has"
        );
    }
    let place = |it: &Varying| (it.register, it.location, it.component, it.component_type);
    for input in later.inputs().iter().filter(|it| it.is_patch && it.location.is_some()) {
        let feeds = |it: &Varying| place(it) == place(input) && it.components >= input.components;
        if !hull.outputs().iter().any(|output| output.is_patch && feeds(output)) {
            let register = input.register;
            bail!(
                InvalidOptions,
                "the hull shader lacks what the domain shader reads of vpc{register}"
            );
        }
    }
    Ok(())
}
