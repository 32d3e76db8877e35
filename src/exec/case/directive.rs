//! The directives that change the job.

use std::collections::BTreeMap;

use super::fields::Fields;
use super::{Executor, Listing, Source, list};
use crate::error::{Result, bail};
use crate::exec::{
    Address, Buffer, Cover, Filter, Format, Job, Plane, Resource, Sampler, Targets, Texture,
    Vertices,
};
use crate::interface::{
    ComponentType, Dimension, Features, Primitive, Register, RegisterClass, Stage, Topology,
};
use crate::options::{ClassInstance, Options};
use crate::shader::Shader;

#[derive(Default)]
pub struct State {
    pub job: Job,
    pub only: Option<Executor>,
    /// The containers of the shaders that have not run yet, by checksum.
    unused_listings: BTreeMap<[u8; 16], Vec<Vec<u8>>>,
}

impl State {
    /// The job's shaders that run for the first time.
    pub fn take_listings(&mut self) -> Vec<Listing> {
        let unused = &mut self.unused_listings;
        let is_unused =
            |shader: &Shader| unused.get(&shader.checksum()).is_some_and(|all| !all.is_empty());
        // Each stage gets a copy of the options, which most runs can do without.
        if !self.job.shaders.iter().any(is_unused) {
            return Vec::new();
        }
        let take = |(shader, options): (&Shader, Options)| {
            let stage = shader.program().stage()?;
            Some(Listing { stage, container: unused.get_mut(&shader.checksum())?.pop()?, options })
        };
        self.job.stages().into_iter().filter_map(take).collect()
    }

    /// Warnings count from `line`, that of the directive. Without it there are none.
    pub fn apply(
        &mut self,
        source: Source,
        name: &str,
        rest: &str,
        line: Option<usize>,
    ) -> Result<()> {
        let job = &mut self.job;
        if name == "shader" {
            let added = add_shader(job, rest, line).map_err(|error| source.relocate(rest, &error));
            let (checksum, container) = added?;
            self.unused_listings.entry(checksum).or_default().push(container);
            return Ok(());
        }
        if name == "options" {
            job.options = match rest.trim() {
                "" => Options::new(),
                _ => Options::from_json(rest).map_err(|error| source.relocate(rest, &error))?,
            };
            return Ok(());
        }
        let mut fields = Fields::new(source, rest);
        match name {
            "reset" => *self = Self::default(),
            "pass-through" => {
                let word = fields.word("the primitive")?;
                let primitives = Primitive::ALL.iter().map(|&it| (it.name(), it));
                let added = add_pass_through(job, fields.choose(word, primitives)?);
                let (checksum, container) =
                    added.map_err(|it| source.mistake(name, it.message()))?;
                self.unused_listings.entry(checksum).or_default().push(container);
            }
            "on" => {
                let executors = Executor::ALL.map(|executor| (executor.name(), Some(executor)));
                let word = fields.word("the executor")?;
                self.only = fields.choose(word, executors.into_iter().chain([("both", None)]))?;
            }
            "needs" => {
                job.needs = Features::none();
                while let Some(word) = fields.optional_word() {
                    job.needs = job.needs.with(fields.parse(word)?);
                }
            }
            "link" => {
                (job.link_previous, job.link_next) = (fields.flag("previous"), fields.flag("next"));
                job.link_pipeline = fields.flag("pipeline");
            }
            "unbind" => {
                while let Some(word) = fields.optional_word() {
                    job.resources.remove(&fields.parse(word)?);
                }
            }
            "host-values" => job.host_values = list::words(source, fields.values()?)?,
            "instances" => job.class_instances.clear(),
            "instance" => job.class_instances.push(class_instance(&mut fields)?),
            "dispatch" => {
                for groups in &mut job.dispatch.groups {
                    *groups = fields.optional_word().map_or(Ok(1), |word| fields.parse(word))?;
                }
            }
            "draw" => draw(&mut fields, &mut job.draw.vertices)?,
            "target" => job.draw.targets = targets(source, &mut fields)?,
            "cover" => {
                let Cover { z, w, .. } = &mut job.draw.cover;
                fields.set("z", z)?;
                fields.set("w", w)?;
            }
            "plane" => {
                let word = fields.word("the register")?;
                let register =
                    input_register(word).ok_or_else(|| source.mistake(word, "write v0 to v31"))?;
                let vectors = vectors(source, fields.values()?)?;
                if !(1..=3).contains(&vectors.len()) {
                    return Err(
                        source.mistake(word, "a plane has an origin, and may have dx and dy")
                    );
                }
                let slope =
                    |at: usize| vectors.get(at).copied().unwrap_or_default().map(f32::from_bits);
                let plane = Plane { origin: vectors[0], dx: slope(1), dy: slope(2) };
                job.draw.cover.planes.insert(register, plane);
            }
            _ => match (input_register(name), name.parse::<Register>()) {
                (Some(register), _) => {
                    job.draw
                        .vertices
                        .attributes
                        .insert(register, vectors(source, fields.values()?)?);
                }
                (_, Ok(register)) => {
                    let resource = resource(source, register.class(), &mut fields)?;
                    let checked = resource.check(register.class());
                    checked.map_err(|problem| {
                        source.mistake(name, format!("{register}: {problem}"))
                    })?;
                    job.resources.insert(register, resource);
                }
                _ => {
                    return Err(
                        source.mistake(name, format!("{name:?} is no directive or register"))
                    );
                }
            },
        }
        fields.finish()
    }
}

fn add_shader(
    job: &mut Job,
    listing: &str,
    first_line: Option<usize>,
) -> Result<([u8; 16], Vec<u8>)> {
    let lines =
        listing.lines().map(|line| if line.trim_start().starts_with('#') { "" } else { line });
    let text = lines.collect::<Vec<_>>().join("\n");
    add_container(job, crate::text::assemble_from_line(text.as_bytes(), first_line)?)
}

fn add_pass_through(job: &mut Job, primitive: Primitive) -> Result<([u8; 16], Vec<u8>)> {
    let Some(before) = job.shader(Stage::Domain).or(job.shader(Stage::Vertex)) else {
        bail!(Syntax, "a pass-through shader needs a vertex or domain shader before it");
    };
    add_container(job, crate::pass_through::container(before.output_signature(), primitive)?)
}

fn add_container(job: &mut Job, container: Vec<u8>) -> Result<([u8; 16], Vec<u8>)> {
    let shader = Shader::decode(&container, &Options::new())?;
    let stage = shader.program().stage();
    job.shaders.retain(|other| {
        let stages = [stage, other.program().stage()];
        stages[0] != stages[1] && !stages.contains(&Some(Stage::Compute))
    });
    let checksum = shader.checksum();
    job.shaders.push(shader);
    Ok((checksum, container))
}

fn input_register(word: &str) -> Option<u32> {
    word.strip_prefix('v')?.parse().ok().filter(|&index| index < crate::limits::IO_REGISTERS)
}

fn vectors(source: Source, text: &str) -> Result<Vec<[u32; 4]>> {
    match list::words(source, text)?.as_chunks() {
        (vectors, []) => Ok(vectors.to_vec()),
        _ => Err(source.mistake(text.trim_start(), "the values must come in fours")),
    }
}

fn class_instance(fields: &mut Fields) -> Result<ClassInstance> {
    let table = fields.word("the function table")?;
    let mut pair =
        |key| fields.setting(key).map_or(Ok([0; 2]), |word| fields.numbers(word, ',', 0));
    let ([slot, offset], [texture, sampler]) = (pair("data")?, pair("resources")?);
    Ok(ClassInstance::new(fields.parse(table)?)
        .with_data(slot, offset)
        .with_resources(texture, sampler))
}

fn draw(fields: &mut Fields, vertices: &mut Vertices) -> Result<()> {
    let word = fields.word("the vertex count")?;
    let attributes = std::mem::take(&mut vertices.attributes);
    *vertices = Vertices { count: fields.parse(word)?, attributes, ..Vertices::default() };
    if let Some(word) = fields.setting("topology") {
        vertices.topology = fields.choose(word, Topology::ALL.iter().map(|&it| (it.name(), it)))?;
    }
    fields.set("instances", &mut vertices.instances)?;
    fields.set("first-vertex", &mut vertices.first_vertex)?;
    fields.set("first-instance", &mut vertices.first_instance)
}

fn targets(source: Source, fields: &mut Fields) -> Result<Targets> {
    let mut targets = Targets { conservative: fields.flag("conservative"), ..Targets::default() };
    let size = fields.word("the size")?;
    targets.size = fields.numbers(size, 'x', 1)?;
    fields.set("layers", &mut targets.layers)?;
    fields.set("samples", &mut targets.samples)?;
    fields.set("viewports", &mut targets.viewports)?;
    fields.set("depth-test", &mut targets.depth_test)?;
    fields.set("stencil-reference", &mut targets.stencil_reference)?;
    let mut depth = f32::from_bits(targets.clear_depth);
    fields.set("depth", &mut depth)?;
    targets.clear_depth = depth.to_bits();
    if let Some(word) = fields.setting("clear") {
        targets.clear = match list::words(source, word)?[..] {
            [all] => [all; 4],
            [r, g, b, a] => [r, g, b, a],
            _ => return Err(source.mistake(word, "write one value, or four with commas")),
        };
    }
    Ok(targets)
}

fn format(source: Source, word: &str) -> Result<Format> {
    let format = ComponentType::ALL.iter().find_map(|&component| {
        let channels = word.strip_prefix(component.name())?.parse().ok()?;
        matches!(channels, 1 | 2 | 4).then_some(Format { component, channels })
    });
    format.ok_or_else(|| source.mistake(word, "a format is float, int or uint, and then 1, 2 or 4"))
}

fn resource(source: Source, class: RegisterClass, fields: &mut Fields) -> Result<Resource> {
    if class == RegisterClass::Sampler {
        return sampler(fields).map(Resource::Sampler);
    }
    let unmapped = fields.flag("unmapped");
    let typed = Dimension::ALL.iter().filter(|it| !it.is_untyped()).map(|&it| (it.name(), it));
    let view = match fields.optional_word() {
        Some(word) => {
            Some((fields.choose(word, typed)?, format(source, fields.word("the format")?)?))
        }
        None => None,
    };
    let Some((dimension, format)) = view.filter(|&(it, _)| it != Dimension::Buffer) else {
        let text = fields.values()?;
        if unmapped {
            return Err(source.mistake(text, "only textures can be unmapped"));
        }
        let mut words = list::words(source, text)?;
        if class == RegisterClass::ConstantBuffer {
            words.resize(words.len().next_multiple_of(4), 0);
        }
        let mut buffer = Buffer { words, format: view.map(|(_, format)| format), counter: 0 };
        if let Some(word) = fields.setting("counter") {
            let [counter] = list::words(source, word)?[..] else {
                return Err(source.mistake(word, "a counter is one word"));
            };
            buffer.counter = counter;
        }
        return Ok(Resource::Buffer(buffer));
    };
    let size = fields.word("the size")?;
    let mut texture = Texture::new(dimension, format, fields.numbers(size, 'x', 1)?);
    if dimension.is_cube() {
        texture.layers = 6;
    }
    fields.set("layers", &mut texture.layers)?;
    fields.set("mips", &mut texture.mips)?;
    fields.set("samples", &mut texture.samples)?;
    texture.check_shape().map_err(|problem| source.mistake(size, problem))?;
    texture.unmapped = unmapped;
    texture.words = match unmapped {
        true => {
            source.spend(size, texture.word_count())?;
            vec![0; texture.word_count()]
        }
        false => list::words(source, fields.values()?)?,
    };
    Ok(Resource::Texture(texture))
}

fn sampler(fields: &mut Fields) -> Result<Sampler> {
    let mut sampler = Sampler::default();
    for (key, filter) in [("filter", &mut sampler.filter), ("mip", &mut sampler.mip_filter)] {
        if let Some(word) = fields.setting(key) {
            *filter =
                fields.choose(word, [("point", Filter::Point), ("linear", Filter::Linear)])?;
        }
    }
    if let Some(word) = fields.setting("address") {
        use Address::*;
        let modes = [("wrap", Wrap), ("mirror", Mirror), ("clamp", Clamp), ("border", Border)];
        sampler.address = fields.choose(word, modes)?;
    }
    fields.set("compare", &mut sampler.comparison)?;
    fields.set("bias", &mut sampler.lod_bias)?;
    fields.set("min-lod", &mut sampler.min_lod)?;
    fields.set("max-lod", &mut sampler.max_lod)?;
    Ok(sampler)
}
