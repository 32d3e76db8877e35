//! What a host puts in place of Direct3D's own tessellation range, shading rate and sample patterns.

use super::fixed_function::change;
use super::{HostValue, Options};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Overrides {
    pub max_tess_factor: Option<HostValue>,
    pub forces_sample_shading: bool,
    pub sample_positions: Option<[HostValue; 4]>,
}

impl HostValue {
    /// The four words of [`Options::with_sample_positions`], for a pattern of up to 16 samples.
    ///
    /// A position is x and y in sixteenths of a pixel from its centre, from -8 to 7, as in
    /// `D3D12_SAMPLE_POSITION`. Sample n takes byte n % 4 of word n / 4, counted from the lowest,
    /// with x in the low four bits. `None` if the pattern doesn't fit that.
    ///
    /// ```
    /// let words = dxspv::HostValue::pack_sample_positions(&[[1, 2], [-1, -8]]);
    /// assert_eq!(words, Some([0x8f21, 0, 0, 0]));
    /// ```
    pub fn pack_sample_positions(positions: &[[i8; 2]]) -> Option<[u32; 4]> {
        let nibble = |number: i8| (-8..8).contains(&number).then_some(number as u32 & 0xf);
        let mut words = [0; 4];
        for (sample, &[x, y]) in positions.iter().enumerate() {
            *words.get_mut(sample / 4)? |= (nibble(x)? | nibble(y)? << 4) << (sample % 4 * 8);
        }
        Some(words)
    }
}

impl Options {
    super::setters! {
        /// Caps a hull shader's tessellation factors at a float that may change after translation.
        /// Below 1 it counts as 1. With [`Self::with_max_tess_factor`] too, the lower cap holds.
        with_max_tess_factor_value(o, cap: Option<HostValue>) =>
            change(&mut o.overrides, |it| it.max_tess_factor = cap);
        /// Runs a pixel shader for each sample, with its inputs interpolated there. A shader that
        /// interpolates nothing, writes a UAV or reads its coverage stays as it is.
        with_forced_sample_shading(o, on: bool) =>
            change(&mut o.overrides, |it| it.forces_sample_shading = on);
        /// Where the rasterizer's samples lie, for `samplepos`, instead of the standard patterns.
        /// [`HostValue::pack_sample_positions`] gives the content of the four words.
        with_sample_positions(o, words: Option<[HostValue; 4]>) =>
            change(&mut o.overrides, |it| it.sample_positions = words);
    }

    /// Every value that a module may take from the host under these options.
    pub(crate) fn host_values(&self) -> impl Iterator<Item = HostValue> {
        let vertex = self.vertex_state.iter().flat_map(|it| {
            let sizes = [it.point_size, it.min_point_size, it.max_point_size];
            it.clip_planes.iter().flatten().copied().chain(sizes.into_iter().flatten())
        });
        let pixel = self.pixel_state.iter().flat_map(|it| {
            let fog = it.fog.iter().flat_map(|it| it.color.into_iter().chain([it.scale, it.end]));
            fog.chain(it.alpha_test.map(|(_, reference)| reference))
        });
        let overrides = (self.overrides.iter())
            .flat_map(|it| it.sample_positions.into_iter().flatten().chain(it.max_tess_factor));
        vertex.chain(pixel).chain(overrides).chain([self.rasterizer_samples])
    }
}
