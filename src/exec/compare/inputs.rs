//! Makes up a job for a shader from its declarations.
//!
//! Floats are short binary fractions, so that much of the arithmetic on them is exact.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use fastrand::Rng;

use super::usage::{Name, Usage};
use crate::container::TYPED_UAV_LOAD_ADDITIONAL_FORMATS;
use crate::dxbc::{
    Content, DataType, Declaration, Interpolation, IoDeclaration, Opcode, OperandKind, Range,
    SamplerMode, SystemValue, View,
};
use crate::exec::{
    Address, Buffer, Filter, Format, Job, Plane, Resource, Sampler, Texture, UNWRITTEN,
};
use crate::interface::{ComponentType, Dimension, Register, RegisterClass, Stage};
use crate::limits;
use crate::options::{ClassInstance, Comparison, Options};
use crate::shader::Shader;

/// Of a range, so many registers are bound from its start and from each one that the code names.
const REGISTERS_BOUND: u32 = 8;
const MAX_BUFFER_WORDS: u32 = 1 << 14;
const VERTICES: u32 = 4;

/// The kind of data in one set of inputs.
struct Recipe {
    integers: RangeInclusive<u32>,
    /// Floats are one of these times `unit`.
    floats: RangeInclusive<i32>,
    unit: f32,
    /// The most that a pixel shader input changes from one pixel to the next.
    slope: f32,
    filter: Filter,
    /// Runs as few invocations as it can, which avoids races and the step limit.
    small: bool,
}

const fn recipe(
    integers: RangeInclusive<u32>,
    floats: RangeInclusive<i32>,
    unit: f32,
    slope: f32,
    filter: Filter,
    small: bool,
) -> Recipe {
    Recipe { integers, floats, unit, slope, filter, small }
}

const RECIPES: [Recipe; 10] = [
    recipe(1..=4, 1..=32, 1.0 / 32.0, 1.0 / 32.0, Filter::Linear, false),
    recipe(0..=3, -24..=40, 1.0 / 16.0, 1.0 / 4.0, Filter::Point, false),
    recipe(1..=7, 1..=61, 1.0 / 64.0, 1.0 / 64.0, Filter::Point, true),
    recipe(0..=2, 1..=12, 1.0 / 4.0, 1.0 / 32.0, Filter::Linear, false),
    recipe(8..=40, 1..=16, 1.0 / 16.0, 1.0 / 64.0, Filter::Point, true),
    recipe(0..=1, 1..=16, 1.0 / 128.0, 1.0 / 256.0, Filter::Point, true),
    recipe(1..=2, 1..=2, 1.0 / 2.0, 0.0, Filter::Point, true),
    recipe(0..=15, -8..=8, 1.0, 0.0, Filter::Point, true),
    recipe(1..=1, 1..=1, 1.0, 0.0, Filter::Point, true),
    recipe(0..=0, 0..=1, 1.0, 0.0, Filter::Point, true),
];

/// One job for each recipe, from the most varied data to the simplest.
pub fn jobs(shader: &Shader, options: &Options) -> impl Iterator<Item = Job> {
    let usage = Usage::of(shader.program());
    let seed = shader
        .checksum()
        .into_iter()
        .fold(0u64, |seed, byte| seed.rotate_left(7) ^ u64::from(byte));
    let mut rng = Rng::with_seed(seed);
    RECIPES.iter().map(move |recipe| {
        let job = Job { options: options.clone(), ..Job::new(shader.clone()) };
        Maker {
            shader,
            usage: &usage,
            recipe,
            rng: rng.fork(),
            job,
            threads: 16,
            filter: recipe.filter,
        }
        .make()
    })
}

struct Maker<'a> {
    shader: &'a Shader,
    usage: &'a Usage,
    recipe: &'a Recipe,
    rng: Rng,
    job: Job,
    threads: u32,
    filter: Filter,
}

fn data_type(component: ComponentType) -> DataType {
    if component == ComponentType::Float { DataType::Float } else { DataType::Uint }
}

impl Maker<'_> {
    fn make(mut self) -> Job {
        let program = self.shader.program();
        let declarations: Vec<_> = program
            .declarations()
            .filter_map(|statement| program.declaration(statement).ok())
            .collect();
        let usage = self.usage;
        let draw = &mut self.job.draw;
        draw.targets.clear = [UNWRITTEN; 4];
        if !self.recipe.small {
            draw.targets.size = [4, 2];
            (draw.vertices.count, draw.vertices.instances) = (VERTICES, 2);
            (draw.vertices.first_vertex, draw.vertices.first_instance) = (3, 5);
            draw.cover.w = 2.0;
        }
        // Ranges come last, since their sizes depend on the number of threads.
        for &declaration in &declarations {
            match declaration {
                Declaration::ThreadGroup(size) => {
                    self.threads = size.into_iter().fold(1, u32::saturating_mul);
                    self.job.dispatch.groups[0] =
                        if self.recipe.small || self.threads > 64 { 1 } else { 2 };
                }
                Declaration::Input(port) => self.feed(&port),
                // Vulkan refuses a linear sampler with an integer texture, even to gather.
                Declaration::Range(range, Content::View(view))
                    if usage.sampled.contains(&(range.first.class(), range.id))
                        && view.return_type.component_type() != ComponentType::Float =>
                {
                    self.filter = Filter::Point
                }
                // A promise that the shader breaks leaves the depth undefined.
                Declaration::Output(port)
                    if port.operand.kind == OperandKind::DepthGreaterEqual =>
                {
                    self.job.draw.cover.z = 0.0
                }
                Declaration::Output(port) if port.operand.kind == OperandKind::DepthLessEqual => {
                    self.job.draw.cover.z = 1.0
                }
                Declaration::Interface { id, slots, tables } => {
                    self.link(id, slots, tables, &declarations)
                }
                _ => {}
            }
        }
        for declaration in declarations {
            if let Declaration::Range(range, content) = declaration {
                for register in self.registers(range) {
                    let resource =
                        self.resource((register.class(), range.id), range.first, content);
                    self.job.resources.insert(register, resource);
                }
            }
        }
        self.job
    }

    fn float(&mut self) -> f32 {
        self.rng.i32(self.recipe.floats.clone()) as f32 * self.recipe.unit
    }

    /// The word at `offset` of some data. The doubles are so short that their low word is 0.
    fn word(&mut self, data_type: DataType, offset: u32) -> u32 {
        match data_type {
            DataType::Int | DataType::Uint => self.rng.u32(self.recipe.integers.clone()),
            DataType::Double => (f64::from(self.float()).to_bits() >> (offset % 2 * 32)) as u32,
            DataType::Float | DataType::Bits => self.float().to_bits(),
        }
    }

    fn feed(&mut self, port: &IoDeclaration) {
        let register = port.operand.values[0];
        let is_distance = matches!(
            port.system_value,
            Some(SystemValue::ClipDistance | SystemValue::CullDistance)
        );
        if port.operand.kind != OperandKind::Input || port.system_value.is_some() && !is_distance {
            return;
        }
        for component in (0..4).filter(|component| port.operand.mask >> component & 1 != 0) {
            let mut elements = self.shader.input_signature().iter();
            let element = elements.find(|element| {
                element.register() == Some(register) && element.mask() >> component & 1 != 0
            });
            let data_type =
                element.map_or(DataType::Float, |element| data_type(element.component_type()));
            let words = [(); VERTICES as usize].map(|()| self.word(data_type, 0));
            let slopes = [(); 2].map(|()| self.rng.i32(-4..=4) as f32 / 4.0 * self.recipe.slope);
            let draw = &mut self.job.draw;
            if self.shader.program().stage() == Some(Stage::Vertex) {
                let attribute = draw
                    .vertices
                    .attributes
                    .entry(register)
                    .or_insert(vec![[0; 4]; draw.vertices.count as usize]);
                attribute.iter_mut().zip(words).for_each(|(vertex, word)| vertex[component] = word);
                continue;
            }
            let plane: &mut Plane = draw.cover.planes.entry(register).or_default();
            // A negative distance would clip the pixel.
            plane.origin[component] =
                if is_distance { words[0] & 0x7fff_ffff | 0x3e00_0000 } else { words[0] };
            if data_type == DataType::Float
                && !is_distance
                && port.interpolation != Some(Interpolation::Constant)
            {
                [plane.dx[component], plane.dy[component]] = slopes;
            }
        }
    }

    /// Picks a class for each slot of an interface. Their data lies in the first constant buffer.
    fn link(&mut self, id: u32, slots: u32, tables: &[u32], declarations: &[Declaration]) {
        let buffer = declarations.iter().find_map(|declaration| match declaration {
            Declaration::Range(range, Content::Constants { .. }) => Some(range.first.index()),
            _ => None,
        });
        for slot in id as usize..id.saturating_add(slots).min(limits::INTERFACE_SLOTS) as usize {
            let instance = ClassInstance::new(self.rng.choice(tables).copied().unwrap_or(0));
            let instances = &mut self.job.class_instances;
            instances.resize(instances.len().max(slot + 1), instance);
            instances[slot] = instance.with_data(buffer.unwrap_or(0), self.rng.u32(0..4));
        }
    }

    fn registers(&self, range: Range) -> BTreeSet<Register> {
        let program = self.shader.program();
        let first = range.first;
        let named = program.operands.iter().filter(|operand| {
            program.has_ranges()
                && operand.kind.register_class() == Some(first.class())
                && operand.values[0] == range.id
        });
        let starts = named.map(|operand| operand.values[1]).chain([first.index()]);
        let registers = starts.flat_map(|start| start..start.saturating_add(REGISTERS_BOUND));
        let registers = registers.map(|index| Register::new(first.class(), first.space(), index));
        registers
            .filter(|register| {
                register
                    .offset_from(first)
                    .is_some_and(|offset| range.count.is_none_or(|count| offset < count))
            })
            .collect()
    }

    fn resource(&mut self, name: Name, first: Register, content: Content) -> Resource {
        let usage = self.usage;
        let elements = self.threads.clamp(64, 1024) * 2;
        let (words, format) = match content {
            Content::Sampler(mode) => {
                if mode == SamplerMode::Comparison && self.recipe.small {
                    // Without it, `gather4_c` is defined only for red.
                    self.job.options.comparisons.entry(first).or_insert(Comparison::LessEqual);
                }
                let filter = self.filter;
                // Between mips, lavapipe calls a texel unmapped if one mip has no weight.
                let mut instructions = self.shader.program().instructions();
                let checks_status =
                    instructions.any(|it| it.opcode == Opcode::CheckAccessFullyMapped);
                let mip_filter = if checks_status { Filter::Point } else { filter };
                let address =
                    [Address::Wrap, Address::Mirror, Address::Clamp][self.rng.usize(0..3)];
                let comparison = self
                    .job
                    .options
                    .comparisons
                    .get(&first)
                    .copied()
                    .unwrap_or(Sampler::default().comparison);
                return Resource::Sampler(Sampler {
                    filter,
                    mip_filter,
                    address,
                    comparison,
                    ..Sampler::default()
                });
            }
            Content::Constants { vectors } => {
                // Devices may round the size up to 256 bytes.
                let words = 0..4 * vectors.clamp(32, 4096).next_multiple_of(16);
                (
                    words
                        .map(|word| {
                            self.word(usage.data_type(name, Some(word / 4), word % 4), word)
                        })
                        .collect(),
                    None,
                )
            }
            Content::View(view) if view.dimension.is_untyped() => {
                let stride = (view.stride / 4).clamp(1, MAX_BUFFER_WORDS);
                let count = if view.stride == 0 {
                    4 * elements
                } else {
                    elements.min(MAX_BUFFER_WORDS / stride)
                };
                let is_atomic = usage.atomic.contains(&name);
                let data_type = |word| {
                    if is_atomic {
                        DataType::Uint
                    } else {
                        usage.data_type(name, None, word % stride)
                    }
                };
                ((0..count * stride).map(|word| self.word(data_type(word), word)).collect(), None)
            }
            Content::View(view) if view.dimension == Dimension::Buffer => {
                let format = self.format(name, view);
                (
                    (0..elements * format.channels)
                        .map(|_| self.word(data_type(format.component), 0))
                        .collect(),
                    Some(format),
                )
            }
            Content::View(view) => return Resource::Texture(self.texture(name, first, view)),
        };
        Resource::Buffer(Buffer { words, format, counter: 5 })
    }

    fn format(&self, name: Name, view: View) -> Format {
        let loads_one_channel = name.0 == RegisterClass::Uav
            && self.usage.loaded.contains(&name)
            && self.shader.feature_flags & TYPED_UAV_LOAD_ADDITIONAL_FORMATS == 0;
        let has_one = loads_one_channel
            || self.usage.atomic.contains(&name)
            || self.usage.compared.contains(&name);
        Format {
            component: view.return_type.component_type(),
            channels: if has_one { 1 } else { 4 },
        }
    }

    fn texture(&mut self, name: Name, first: Register, view: View) -> Texture {
        let (dimension, format) = (view.dimension, self.format(name, view));
        let (size, faces) = match dimension {
            Dimension::TextureCube | Dimension::TextureCubeArray => ([4, 4, 1], 6),
            Dimension::Texture3d => ([8, 4, 4], 1),
            _ if dimension.axes() == 1 => ([16, 1, 1], 1),
            _ => ([16, 8, 1], 1),
        };
        let mut texture = Texture::new(dimension, format, size);
        texture.layers = faces * if dimension.is_array() { 3 } else { 1 };
        if dimension.is_multisampled() {
            // Every device has four samples.
            let count =
                self.job.options.sample_counts.get(&first).copied().unwrap_or(view.sample_count);
            texture.samples = if count == 1 { 1 } else { 4 };
        } else if name.0 == RegisterClass::Resource {
            texture.mips = if self.recipe.small { 1 } else { 3 };
        }
        let word = |_| match format.component {
            ComponentType::Float => self.float().abs().min(1.0).to_bits(),
            _ => self.word(DataType::Uint, 0),
        };
        texture.words = (0..texture.word_count()).map(word).collect();
        texture
    }
}
