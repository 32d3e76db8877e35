//! Refuses a job that contradicts itself, before any executor trusts its sizes.

use super::limits::{MOST_VERTICES, MOST_WORDS};
use super::{Failure, Job, Resource, Targets, Texture, Vertices};
use crate::interface::{Dimension, RegisterClass, Stage};

fn ensure(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}

fn check_extent(factors: &[u32], samples: u32) -> Result<(), String> {
    ensure(samples.is_power_of_two() && samples <= 32, "the samples must be 1, 2, 4, 8, 16 or 32")?;
    let words = factors.iter().fold(samples as usize, |all, &it| all.saturating_mul(it as usize));
    ensure((1..=MOST_WORDS).contains(&words), "it is empty or too large")
}

impl Texture {
    pub(super) fn check_shape(&self) -> Result<(), String> {
        let Self { dimension, size: [width, height, depth], layers, mips, samples, .. } = *self;
        check_extent(&[width, height, depth, layers, self.format.channels], samples)?;
        ensure(matches!(self.format.channels, 1 | 2 | 4), "the channels must be 1, 2 or 4")?;
        ensure(dimension != Dimension::Buffer && !dimension.is_untyped(), "it is no texture")?;
        let is_cube = dimension.is_cube();
        let (axes, faces) = if is_cube { (2, 6) } else { (dimension.axes().into(), 1) };
        ensure(self.size[axes..].iter().all(|&size| size == 1), "its size has too many axes")?;
        ensure(!is_cube || width == height, "a cube's faces must be square")?;
        let layers_fit = if dimension.is_array() { layers % faces == 0 } else { layers == faces };
        ensure(layers_fit, "its dimension can't have that many layers")?;
        ensure(samples == 1 || dimension.is_multisampled() && mips == 1, "it can't have samples")?;
        let most_mips = width.max(height).max(depth).ilog2() + 1;
        ensure((1..=most_mips).contains(&mips), "its size can't have that many mips")
    }
}

impl Resource {
    pub(super) fn check(&self, class: RegisterClass) -> Result<(), String> {
        match (self, class) {
            (Self::Sampler(sampler), RegisterClass::Sampler) => {
                ensure(sampler.min_lod <= sampler.max_lod, "its LOD range is empty")
            }
            (Self::Texture(texture), RegisterClass::Resource | RegisterClass::Uav) => {
                texture.check_shape()?;
                let (found, needed) = (texture.words.len(), texture.word_count());
                ensure(found == needed, &format!("it takes {needed} words, not {found}"))
            }
            (Self::Buffer(buffer), class) if class != RegisterClass::Sampler => {
                let channels = buffer.format.map_or(1, |format| format.channels as usize);
                let whole = matches!(channels, 1 | 2 | 4) && buffer.words.len() % channels == 0;
                ensure(whole, "it doesn't hold whole texels")
            }
            _ => Err("this register can't hold it".to_owned()),
        }
    }
}

fn within(what: &dyn std::fmt::Display, result: Result<(), String>) -> Result<(), Failure> {
    result.map_err(|problem| Failure::Failed(format!("{what}: {problem}")))
}

impl Job {
    pub fn check(&self) -> Result<(), Failure> {
        self.check_work()?;
        let mut resources = self.resources.iter();
        resources.try_for_each(|(register, it)| within(register, it.check(register.class())))
    }

    /// Checks all but the resources.
    pub(super) fn check_work(&self) -> Result<(), Failure> {
        within(&"the shaders", self.check_stages())?;
        let fits = self.dispatch.groups.iter().all(|&groups| groups <= 0xffff);
        within(&"the dispatch", ensure(fits, "an axis has more than 65535 groups"))?;
        let Vertices { count, instances, first_vertex, .. } = self.draw.vertices;
        let vertices = u64::from(count) * u64::from(instances.max(1)) + u64::from(first_vertex);
        within(&"the draw", ensure(vertices <= MOST_VERTICES, "it has too many vertices"))?;
        let Targets { size: [width, height], layers, samples, viewports, .. } = self.draw.targets;
        within(&"the target", check_extent(&[width, height, layers, 4], samples))?;
        let fits = (1..=width.min(16)).contains(&viewports);
        within(&"the target", ensure(fits, "it can't have that many viewports"))
    }

    fn check_stages(&self) -> Result<(), String> {
        let has = |stage| self.shader(stage).is_some();
        let stages = Stage::ALL.iter().filter(|&&stage| has(stage)).count();
        ensure(stages != 0, "there is none")?;
        ensure(stages == self.shaders.len(), "each must be of a stage of its own")?;
        ensure(has(Stage::Hull) == has(Stage::Domain), "hull and domain shaders come together")?;
        let runs_alone = stages == 1 && (has(Stage::Compute) || has(Stage::Pixel));
        let is_pipeline = has(Stage::Vertex) && !has(Stage::Compute);
        ensure(runs_alone || is_pipeline, "a pipeline needs a vertex shader and no compute shader")
    }
}
