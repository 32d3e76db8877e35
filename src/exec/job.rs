//! One dispatch or draw with all of its inputs, in Direct3D's terms. Every value is a 32-bit word.

use std::collections::BTreeMap;

use super::{Buffer, Resource, Sampler, Texture};
use crate::interface::{Features, Register, Stage, Topology};
use crate::options::{ClassInstance, Comparison, Options};
use crate::shader::Shader;

#[derive(Clone, Debug, Default)]
pub struct Job {
    /// A compute shader, or the shaders of one graphics pipeline.
    pub shaders: Vec<Shader>,
    /// For every stage. Stream output, point size and the Y flip reach only the last stage before
    /// the rasterizer, and the features are cut down to the device's.
    pub options: Options,
    /// Gives each stage the output signature of the stage before.
    pub link_previous: bool,
    /// Gives each stage the input signature of the stage after.
    pub link_next: bool,
    /// Translates the stages together on Vulkan, which overrides those two.
    pub link_pipeline: bool,
    /// What the result depends on, though the module may do without it. A device that lacks one
    /// skips the job.
    pub needs: Features,
    /// For every stage. Any other register is unbound, or has the default sampler.
    pub resources: BTreeMap<Register, Resource>,
    /// By interface slot.
    pub class_instances: Vec<ClassInstance>,
    /// Word n is specialization constant n, and the value at byte 4n of the push constants and of
    /// any buffer that the options name for a [`HostValue`](crate::HostValue).
    pub host_values: Vec<u32>,
    /// For a compute shader.
    pub dispatch: Dispatch,
    /// For graphics shaders.
    pub draw: Draw,
}

impl Job {
    pub fn new(shader: Shader) -> Self {
        Self { shaders: vec![shader], ..Self::default() }
    }

    pub fn shader(&self, stage: Stage) -> Option<&Shader> {
        self.shaders.iter().find(|shader| shader.program().stage() == Some(stage))
    }

    pub fn buffer(&self, register: Register) -> Option<&Buffer> {
        match self.resources.get(&register)? {
            Resource::Buffer(buffer) => Some(buffer),
            _ => None,
        }
    }

    pub fn texture(&self, register: Register) -> Option<&Texture> {
        match self.resources.get(&register)? {
            Resource::Texture(texture) => Some(texture),
            _ => None,
        }
    }

    pub fn sampler(&self, register: Register) -> Sampler {
        match self.resources.get(&register) {
            Some(Resource::Sampler(sampler)) => *sampler,
            _ => Sampler::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dispatch {
    pub groups: [u32; 3],
}

impl Default for Dispatch {
    fn default() -> Self {
        Self { groups: [1; 3] }
    }
}

/// With a vertex shader, `vertices` feeds it; without one, `cover` feeds the pixel shader. With a
/// pixel shader, the results are in `targets`; without one, the last stage's outputs are captured.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draw {
    pub vertices: Vertices,
    pub cover: Cover,
    pub targets: Targets,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Vertices {
    /// With a hull shader, its input patches are drawn instead.
    pub topology: Topology,
    pub count: u32,
    pub instances: u32,
    /// The draw's start values. They change neither the IDs nor the attributes that a vertex gets.
    pub first_vertex: u32,
    pub first_instance: u32,
    /// By `v#`, then by vertex. What is missing is 0.
    pub attributes: BTreeMap<u32, Vec<[u32; 4]>>,
}

impl Default for Vertices {
    fn default() -> Self {
        Self {
            topology: Topology::PointList,
            count: 1,
            instances: 1,
            first_vertex: 0,
            first_instance: 0,
            attributes: BTreeMap::new(),
        }
    }
}

/// One front-facing triangle over all pixels, with the primitive ID, layer and viewport 0. Its
/// corners are at pixel (0, 0), twice the width and twice the height, so targets whose sizes are
/// powers of two interpolate without rounding.
#[derive(Clone, Debug, PartialEq)]
pub struct Cover {
    /// By `v#`; what is missing is 0. Clip and cull distances come from here too.
    pub planes: BTreeMap<u32, Plane>,
    /// The z and w of the position that every pixel sees.
    pub z: f32,
    pub w: f32,
}

impl Default for Cover {
    fn default() -> Self {
        Self { planes: BTreeMap::new(), z: 0.5, w: 1.0 }
    }
}

/// A pixel shader input as a function of the position, where pixel centres lie at halves.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Plane {
    /// The bits at (0, 0). They are what an input with `constant` interpolation reads.
    pub origin: [u32; 4],
    pub dx: [f32; 4],
    pub dy: [f32; 4],
}

impl Plane {
    /// A component without a slope keeps its bits.
    pub fn at(&self, x: f32, y: f32) -> [u32; 4] {
        std::array::from_fn(|lane| match (self.dx[lane], self.dy[lane]) {
            (0.0, 0.0) => self.origin[lane],
            (dx, dy) => (f32::from_bits(self.origin[lane]) + dx * x + dy * y).to_bits(),
        })
    }
}

/// Each `o#` of the pixel shader has a target of four 32-bit channels of its type, and only the
/// components in its signature are written. There is always a 32-bit float depth buffer with
/// stencil; a sample that passes writes both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Targets {
    pub size: [u32; 2],
    pub layers: u32,
    pub samples: u32,
    /// So many viewports of equal width lie side by side.
    pub viewports: u32,
    /// The bits in each channel at the start.
    pub clear: [u32; 4],
    /// The bits of the depth at the start. The stencil starts at 0.
    pub clear_depth: u32,
    pub depth_test: Comparison,
    /// What a sample writes to the stencil, unless the shader has `oStencilRef`.
    pub stencil_reference: u32,
    /// Rasterizes every pixel that a triangle touches.
    pub conservative: bool,
}

impl Default for Targets {
    fn default() -> Self {
        Self {
            size: [1, 1],
            layers: 1,
            samples: 1,
            viewports: 1,
            clear: [0; 4],
            clear_depth: 1f32.to_bits(),
            depth_test: Comparison::Always,
            stencil_reference: 1,
            conservative: false,
        }
    }
}
