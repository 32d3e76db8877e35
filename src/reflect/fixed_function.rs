//! What fixed-function state adds to a module's interface: outputs for clip planes, inputs for fog
//! and point sprites, and the buffers and push constants that hold its values.

use super::slices::{RegisterSlice, for_each_slice};
use super::{Analyzed, Reflector};
use crate::analysis::{Analysis, Context};
use crate::container::signature::SignatureKind;
use crate::error::{Result, bail};
use crate::interface::{
    BindingSource, BuiltIn, ComponentType, PushConstantSource, Reflection, SignatureElement, Stage,
    Varying, special_register,
};
use crate::limits;
use crate::options::{Comparison, Fog, FogMode, HostValue, Options, PixelState, VertexState};
use crate::shader::Shader;

/// The state that has an effect on one module.
#[derive(Clone, Copy, Default)]
pub struct FixedFunction<'a> {
    pub clip_planes: &'a [[HostValue; 4]],
    pub point_size: Option<&'a VertexState>,
    pub alpha_test: Option<&'a (Comparison, HostValue)>,
    pub fog: Option<&'a Fog>,
}

pub fn is_fog(element: &SignatureElement) -> bool {
    element.has_semantic("FOG", 0)
}

fn fog_input(fog: &Fog, shader: &Shader) -> Option<(usize, usize)> {
    let named = || {
        let input = shader.signature(SignatureKind::Input).iter().find(|it| is_fog(it))?;
        Some((input.register, input.mask.trailing_zeros()))
    };
    let (register, lane) = fog.register.map(|register| (register, 0)).or_else(named)?;
    (register < limits::IO_REGISTERS && lane < 4).then_some((register as usize, lane as usize))
}

/// Marks the fog coordinate as read, so that it is listed, loaded and linked like any input.
#[cold]
pub fn note_fog_input(shader: &Shader, context: Context, analysis: &mut Analysis) {
    let fog = context.options.pixel_state.as_ref().and_then(|state| state.fog);
    if let Some((register, lane)) = fog.and_then(|fog| fog_input(&fog, shader))
        && context.stage == Stage::Pixel
    {
        analysis.io.inputs.used[register] |= 1 << lane;
        analysis.io.inputs.present |= 1 << register;
    }
}

impl Reflection {
    /// The output that the alpha test and fog look at.
    pub(crate) fn first_color(&self) -> Option<&Varying> {
        self.outputs().iter().find(|it| it.register == 0)
    }

    pub(crate) fn output_of(&self, built_in: BuiltIn) -> Option<&Varying> {
        self.outputs().iter().find(|it| it.built_in == Some(built_in))
    }

    /// Without a position nothing is rasterized, and so nothing is clipped.
    #[cold]
    pub(super) fn add_clip_distances(&mut self, planes: usize, stream: u8) -> Result<()> {
        if planes == 0 || self.output_of(BuiltIn::Position).is_none() {
            return Ok(());
        }
        if self.output_of(BuiltIn::ClipDistance).is_some() {
            bail!(InvalidOptions, "a shader that writes clip distances can't take clip planes");
        }
        let culls = self.outputs().iter().filter(|it| it.built_in == Some(BuiltIn::CullDistance));
        let room = limits::CLIP_AND_CULL_DISTANCES as usize
            - culls.map(|it| usize::from(it.components)).sum::<usize>();
        if planes > room {
            bail!(InvalidOptions, "the shader has room for {room} clip planes, not {planes}");
        }
        for first in (0..planes as u8).step_by(4) {
            let mask = (1 << (planes as u8 - first).min(4)) - 1;
            let slice = RegisterSlice::new(special_register::CLIP_PLANES, mask, None);
            let varying = self.add_located(&slice);
            varying.make_built_in((BuiltIn::ClipDistance, first));
            varying.stream = stream;
        }
        Ok(())
    }
}

impl Reflector {
    /// Changes a pixel shader's inputs, which are all that is listed so far.
    #[cold]
    pub(super) fn adapt_inputs(&mut self, analyzed: Analyzed, state: &PixelState) -> Result<()> {
        if let Some(fog) = &state.fog {
            let Some((register, lane)) = fog_input(fog, analyzed.shader) else {
                bail!(InvalidOptions, "fog needs an input FOG0, or a register from 0 to 31");
            };
            self.fog_input = (register, lane);
            let slice = RegisterSlice::new(register, 1 << lane, None);
            // The signature of the stage before lacks what only its options add.
            if fog.register.is_some()
                && !self.reflection.varyings.iter().any(|it| it.overlaps(&slice))
            {
                if self.reflection.varyings.iter().any(|it| it.location == fog.register) {
                    bail!(InvalidOptions, "the fog coordinate shares v{register} with an input");
                }
                self.reflection.add_located(&slice);
            }
        }
        if state.point_sprites { self.list_point_coordinates(analyzed) } else { Ok(()) }
    }

    fn list_point_coordinates(&mut self, analyzed: Analyzed) -> Result<()> {
        let (file, signature) =
            (&analyzed.analysis.io.inputs, analyzed.shader.signature(SignatureKind::Input));
        let is_coordinate = |slice: &RegisterSlice| {
            slice.system_value.is_none()
                && slice.element.is_some_and(|it| it.semantic.eq_ignore_ascii_case("TEXCOORD"))
        };
        let mut from_rasterizer = [0; limits::IO_REGISTERS as usize];
        for_each_slice(file, signature, 0, |slice| {
            if is_coordinate(&slice) && file.used[slice.register] & slice.mask != 0 {
                from_rasterizer[slice.register] |= slice.mask;
                self.reflection.add_located(&slice).make_built_in((BuiltIn::PointCoord, 0));
            }
            Ok(())
        })?;
        let is_replaced = |it: &mut Varying| {
            it.built_in.is_none() && from_rasterizer[usize::from(it.register)] & it.mask() != 0
        };
        for input in self.reflection.varyings.extract_if(.., is_replaced) {
            let register = usize::from(input.register);
            if file.used[register] & input.mask() & !from_rasterizer[register] != 0 {
                bail!(
                    InvalidOptions,
                    "point sprites would replace a part of the input v{register}"
                );
            }
        }
        Ok(())
    }

    /// Lists where the state's values are.
    #[cold]
    pub(super) fn add_state_values(&mut self, state: FixedFunction) -> Result<()> {
        for value in state.values() {
            self.add_value(value, PushConstantSource::HostValue)?;
        }
        self.sort_push_constants();
        Ok(())
    }

    /// Lists the push constant or the uniform buffer that holds a value.
    pub(super) fn add_value(&mut self, value: HostValue, what: PushConstantSource) -> Result<()> {
        let (set, binding, offset) = match value {
            HostValue::PushConstant(offset) => return self.push(what, offset, 4),
            HostValue::Buffer { set, binding, offset } => (set, binding, offset),
            HostValue::Constant(_) | HostValue::Specialization(_) => return Ok(()),
        };
        let vectors = offset / 16 + 1;
        if !offset.is_multiple_of(4) || vectors > limits::CONSTANT_BUFFER_VECTORS {
            bail!(InvalidOptions, "a uniform buffer can't hold a value at offset {offset}");
        }
        let index = self.reflection.own_buffer(BindingSource::HostValues, (set, binding));
        let index = index.unwrap_or_else(|| self.add_own_buffer(BindingSource::HostValues, 0));
        let buffer = &mut self.reflection.bindings[index];
        (buffer.set, buffer.binding) = (set, binding);
        buffer.size = buffer.size.max(Some(16 * vectors));
        self.need_uniform_vectors(vectors);
        Ok(())
    }
}

impl<'a> FixedFunction<'a> {
    /// `None` if the options have no such state.
    #[inline]
    pub(super) fn new(options: &'a Options, reflection: &Reflection) -> Option<Self> {
        let is_asked_for = options.vertex_state.is_some() || options.pixel_state.is_some();
        is_asked_for.then(|| Self::for_outputs(options, reflection))
    }

    #[cold]
    fn for_outputs(options: &'a Options, reflection: &Reflection) -> Self {
        let mut state = Self::default();
        if let Some(vertex) = options.vertex_state.as_deref() {
            let is_plane = |it: &Varying| usize::from(it.register) == special_register::CLIP_PLANES;
            if reflection.outputs().iter().any(is_plane) {
                state.clip_planes = &vertex.clip_planes;
            }
            state.point_size = reflection.output_of(BuiltIn::PointSize).map(|_| vertex);
        }
        if let Some((pixel, color)) = options.pixel_state.as_deref().zip(reflection.first_color())
            && reflection.stage == Stage::Pixel
        {
            state.alpha_test = pixel.alpha_test.as_ref();
            state.fog = pixel.fog.as_ref().filter(|_| color.component_type == ComponentType::Float);
        }
        state
    }

    fn values(self) -> impl Iterator<Item = HostValue> {
        let sizes = self.point_size.map(|it| [it.point_size, it.min_point_size, it.max_point_size]);
        let fog = self.fog.into_iter().flat_map(|fog| {
            let end = (fog.mode == FogMode::Linear).then_some(fog.end);
            fog.color.into_iter().chain([fog.scale]).chain(end)
        });
        let planes = self.clip_planes.iter().flatten().copied();
        let sizes = sizes.into_iter().flatten().flatten();
        planes.chain(sizes).chain(self.alpha_test.map(|it| it.1)).chain(fog)
    }
}
