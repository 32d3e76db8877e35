//! The buffers, textures and samplers of a job.

use crate::interface::{ComponentType, Dimension};
use crate::options::Comparison;

#[derive(Clone, Debug, PartialEq)]
pub enum Resource {
    Buffer(Buffer),
    Texture(Texture),
    Sampler(Sampler),
}

/// A texel of 1, 2 or 4 channels of 32 bits. Missing channels read as (0, 0, 0, 1).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Format {
    pub component: ComponentType,
    pub channels: u32,
}

/// A constant, raw, structured or typed buffer. The stride is the shader's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Buffer {
    pub words: Vec<u32>,
    /// Of a typed buffer.
    pub format: Option<Format>,
    /// The hidden counter of a UAV.
    pub counter: u32,
}

/// A texture that is sampled with a comparison has one float channel, with values from 0 to 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Texture {
    pub dimension: Dimension,
    pub format: Format,
    /// Of mip 0; unused axes are 1.
    pub size: [u32; 3],
    /// A cube counts six: +x, -x, +y, -y, +z, -z.
    pub layers: u32,
    pub mips: u32,
    pub samples: u32,
    /// By mip, layer, z, y, x, sample and channel.
    pub words: Vec<u32>,
    /// It is a tiled resource with no tile mapped, and `words` only gives the length.
    pub unmapped: bool,
}

impl Texture {
    /// One layer, mip and sample, and no words yet.
    pub fn new(dimension: Dimension, format: Format, size: [u32; 3]) -> Self {
        let words = Vec::new();
        Self { dimension, format, size, layers: 1, mips: 1, samples: 1, words, unmapped: false }
    }

    pub fn mip_size(&self, mip: u32) -> [u32; 3] {
        self.size.map(|size| size.checked_shr(mip).unwrap_or(0).max(1))
    }

    /// Where a mip starts in `words`.
    pub fn mip_start(&self, mip: u32) -> usize {
        let texels = |mip| self.mip_size(mip).iter().map(|&size| size as usize).product::<usize>();
        (0..mip).map(texels).sum::<usize>() * self.layers as usize * self.words_per_texel()
    }

    /// The length that `words` must have.
    pub fn word_count(&self) -> usize {
        self.mip_start(self.mips)
    }

    /// Where the channels of a sample start in `words`, if it exists.
    pub fn index(&self, mip: u32, layer: u32, [x, y, z]: [u32; 3], sample: u32) -> Option<usize> {
        let [width, height, depth] = self.mip_size(mip);
        let exists = mip < self.mips && layer < self.layers && sample < self.samples;
        (exists && x < width && y < height && z < depth).then(|| {
            let texel = (((layer * depth + z) * height + y) * width + x) as usize;
            let within = (sample * self.format.channels) as usize;
            self.mip_start(mip) + texel * self.words_per_texel() + within
        })
    }

    fn words_per_texel(&self) -> usize {
        (self.samples * self.format.channels) as usize
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    #[default]
    Point,
    Linear,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Address {
    Wrap,
    Mirror,
    #[default]
    Clamp,
    /// The border is 0 in every channel that the format has.
    Border,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sampler {
    /// For minification and magnification.
    pub filter: Filter,
    pub mip_filter: Filter,
    /// For all axes.
    pub address: Address,
    /// Counts only where the shader compares.
    pub comparison: Comparison,
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
}

impl Default for Sampler {
    fn default() -> Self {
        Self {
            filter: Filter::Point,
            mip_filter: Filter::Point,
            address: Address::Clamp,
            comparison: Comparison::Less,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: 1000.0,
        }
    }
}
