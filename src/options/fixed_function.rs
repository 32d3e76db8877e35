//! The state that older APIs keep outside their shaders, and that Vulkan has no place for.

use std::sync::Arc;

use super::{Comparison, HostValue, Options};
use crate::names::named_enum;

named_enum! {
    /// How the fog coordinate c becomes the share of the pixel's own colour, with the scale k.
    FogMode "fog mode" as Display {
        1 Exp "exp",
        2 Exp2 "exp2",
        3 Linear "linear",
    }
}

named_enum! {
    /// What the last stage before the rasterizer puts out as the fog coordinate: its own `FOG0`,
    /// the w of `COLOR1`, or the z or w of its position.
    FogSource "fog source" as Display {
        0 Output "output",
        1 SpecularAlpha "specular_alpha",
        2 PositionZ "position_z",
        3 PositionW "position_w",
    }
}

/// Blends the red, green and blue of `o0` with a fog colour.
///
/// | Mode | The share of the shader's colour, clamped to 0..1 |
/// |---|---|
/// | [`Linear`](FogMode::Linear) | (end − c) × scale |
/// | [`Exp`](FogMode::Exp) | 2^−(c × scale) |
/// | [`Exp2`](FogMode::Exp2) | 2^−((c × scale)²) |
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fog {
    pub(crate) mode: FogMode,
    pub(crate) color: [HostValue; 3],
    pub(crate) scale: HostValue,
    pub(crate) end: HostValue,
    pub(crate) register: Option<u32>,
}

impl Fog {
    /// Fog of this colour, with a scale and an end of 1. The coordinate c is the input `FOG0`.
    pub fn new(mode: FogMode, color: [HostValue; 3]) -> Self {
        let one = HostValue::float(1.0);
        Self { mode, color, scale: one, end: one, register: None }
    }

    /// The factor on the coordinate.
    #[must_use]
    pub fn with_scale(self, scale: HostValue) -> Self {
        Self { scale, ..self }
    }

    /// The coordinate at which linear fog hides all.
    #[must_use]
    pub fn with_end(self, end: HostValue) -> Self {
        Self { end, ..self }
    }

    /// Takes the coordinate from x of this input register, for a shader that has no `FOG0`.
    #[must_use]
    pub fn with_register(self, register: u32) -> Self {
        Self { register: Some(register), ..self }
    }
}

/// For the last stage before the rasterizer.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct VertexState {
    pub clip_planes: Vec<[HostValue; 4]>,
    pub point_size: Option<HostValue>,
    pub min_point_size: Option<HostValue>,
    pub max_point_size: Option<HostValue>,
    /// With the register that takes the coordinate instead of `FOG0`.
    pub fog_source: Option<(FogSource, Option<u32>)>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct PixelState {
    pub point_sprites: bool,
    pub alpha_test: Option<(Comparison, HostValue)>,
    pub fog: Option<Fog>,
}

/// State at its default is `None`, so that equal options stay equal, and cost other hosts one test.
pub(super) fn change<T: Clone + Default + PartialEq>(
    state: &mut Option<Arc<T>>,
    edit: impl FnOnce(&mut T),
) {
    edit(Arc::make_mut(state.get_or_insert_default()));
    state.take_if(|it| **it == T::default());
}

impl Options {
    super::setters! {
        /// Up to eight planes in clip space. Each gives a clip distance: its dot product with the
        /// position, before any flip. A shader with clip distances of its own is an error.
        with_clip_planes(o, planes: &[[HostValue; 4]]) =>
            change(&mut o.vertex_state, |it| it.clip_planes = planes.to_vec());
        /// Writes this point size, whatever [`Self::with_point_size`] says.
        with_point_size_value(o, size: Option<HostValue>) =>
            change(&mut o.vertex_state, |it| it.point_size = size);
        /// Clamps the point size, if one is written.
        with_point_size_limits(o, min: Option<HostValue>, max: Option<HostValue>) =>
            change(&mut o.vertex_state, |it| (it.min_point_size, it.max_point_size) = (min, max));
        /// Puts a fog coordinate out in `FOG0` or, with a `register`, in x of that free register.
        /// A source that the shader lacks gives 0.
        with_fog_source(o, source: FogSource, register: Option<u32>) =>
            change(&mut o.vertex_state, |it| it.fog_source = Some((source, register)).filter(|&it| it != (FogSource::Output, None)));
        /// Makes every `TEXCOORD` input of a pixel shader the place within the point: x and y from 0
        /// at the upper left to 1, and then zeros.
        with_point_sprites(o, on: bool) => change(&mut o.pixel_state, |it| it.point_sprites = on);
        /// Discards a pixel unless the w of `o0` compares so with `reference`, which has that
        /// output's type.
        with_alpha_test(o, function: Comparison, reference: HostValue) => change(&mut o.pixel_state, |it| {
            it.alpha_test = (function != Comparison::Always).then_some((function, reference))
        });
        /// Fogs the colour in `o0`, if that holds floats.
        with_fog(o, fog: Option<Fog>) => change(&mut o.pixel_state, |it| it.fog = fog);
        /// Gives each input of [`Self::with_next_stage`] the output with its semantic, whichever
        /// register that has. Hull shaders link by register all the same.
        with_link_by_semantic(o, on: bool) => o.links_by_semantic = on;
    }
}
