//! Translates a job's shaders for the device, each with the options that concern its stage.

use std::collections::{BTreeMap, BTreeSet};

use ash::vk;
use spirv::{Decoration, Op};

use super::Result;
use super::image::{image_format, vulkan_format};
use super::support::Support;
use crate::ErrorKind;
use crate::exec::{Failure, Job};
use crate::interface::{
    Binding, Driver, Feature, Features, ImageDim, ImageFormat, Limit, Reflection, Register, Stage,
    TessPrimitive, Topology,
};
use crate::options::Options;
use crate::shader::Shader;
use crate::translator::Translator;

/// Drivers size tables by the highest binding number.
const HIGHEST_BINDING: u32 = 0xffff;

pub struct Module {
    pub words: Vec<u32>,
    pub reflection: Reflection,
    pub entry_point: String,
}

impl Module {
    pub fn new(shader: &Shader, options: &Options) -> Result<Self> {
        let (words, reflection) = Translator::new().translate_shader(shader, options)?.into_parts();
        Ok(Self { words, reflection, entry_point: options.entry_point.to_string() })
    }

    /// Translates with `fitted`. What only those options refuse is the device's lack.
    fn for_device(shader: &Shader, options: &Options, fitted: &Options) -> Result<Self> {
        use ErrorKind::{LimitExceeded, MissingFeature};
        match Self::new(shader, fitted) {
            Err(Failure::Translation(error))
                if matches!(error.kind(), MissingFeature | LimitExceeded) =>
            {
                Self::new(shader, options)?;
                Err(Failure::Skipped(error.message().to_owned()))
            }
            module => module,
        }
    }
}

/// The options with only those of their features that the device has. A described device also
/// adds what they leave open.
fn fit(options: &Options, support: &Support, is_described: bool) -> Options {
    let (mut fitted, device) = (options.clone(), &support.description);
    if is_described {
        fitted.added_features = device.features().minus(Features::all());
        if options.driver == Driver::Unknown {
            fitted.driver = device.driver();
        }
        // The runner renumbers sets, and has its own words for too much stream output.
        let own = [Limit::MaxBoundDescriptorSets, Limit::MaxTransformFeedbackStreamDataSize];
        for (&limit, &value) in device.limits.iter().filter(|it| !own.contains(it.0)) {
            fitted = fitted.with_limit(limit, options.limit(limit).unwrap_or(value));
        }
    }
    let available = fitted.features().iter().filter(|&it| support.features.contains(it));
    fitted.with_features(available.collect())
}

pub fn require(features: Features, support: &Support) -> Result<()> {
    let missing: Vec<_> = features.minus(support.features).iter().map(Feature::name).collect();
    require_that(missing.is_empty(), &missing.join(" and "))
}

pub fn require_that(present: bool, what: &str) -> Result<()> {
    if present { Ok(()) } else { Err(Failure::Skipped(format!("the device lacks {what}"))) }
}

pub fn ends_in_points(job: &Job) -> Result<bool> {
    let reflect = |shader| Translator::new().reflect(shader, &Options::new());
    Ok(match (job.shader(Stage::Geometry), job.shader(Stage::Hull)) {
        (Some(shader), _) => reflect(shader)?.output_topology() == Some(Topology::PointList),
        (None, Some(shader)) => reflect(shader)?.tess_primitive() == Some(TessPrimitive::Point),
        (None, None) => {
            job.shader(Stage::Vertex).is_some() && job.draw.vertices.topology == Topology::PointList
        }
    })
}

/// The modules of each of the job's passes, in the order of the pipeline.
pub fn translate(job: &Job, support: &Support, is_described: bool) -> Result<Vec<Vec<Module>>> {
    require(job.needs, support)?;
    job.passes()
        .into_iter()
        .map(|stages| translate_pass(job, stages, support, is_described))
        .collect()
}

/// Names the format of each typed buffer that the device can't reach without one.
fn name_buffer_formats(
    job: &Job,
    module: &Module,
    support: &Support,
) -> Vec<(Register, ImageFormat)> {
    use vk::FormatFeatureFlags2 as Flags;
    let named = |binding: &Binding| {
        let image = binding.image().filter(|it| it.is_storage() && it.format().is_none())?;
        let register = binding.source().register().filter(|_| image.dim() == ImageDim::Buffer)?;
        let format = job.buffer(register)?.format?;
        let offered = support.buffer_features(vulkan_format(format));
        let is_lacking = image.is_readable()
            && !offered.contains(Flags::STORAGE_READ_WITHOUT_FORMAT)
            || image.is_writable() && !offered.contains(Flags::STORAGE_WRITE_WITHOUT_FORMAT);
        is_lacking.then(|| (register, image_format(format)))
    };
    module.reflection.bindings().iter().filter_map(named).collect()
}

/// A stream's buffers together hold only so many bytes for each vertex.
fn require_room_for_captures(reflection: &Reflection, support: &Support) -> Result<()> {
    let limit = Limit::MaxTransformFeedbackStreamDataSize;
    let most = support.description.limit(limit);
    let fits = reflection.limits().iter().all(|&(it, need)| it != limit || Some(need) <= most);
    require_that(fits, "room for so much stream output")
}

fn translate_pass(
    job: &Job,
    stages: Vec<(&Shader, Options)>,
    support: &Support,
    is_described: bool,
) -> Result<Vec<Module>> {
    let for_device = |shader, options: &Options| {
        let module = Module::for_device(shader, options, &fit(options, support, is_described))?;
        require(module.reflection.features(), support).map(|()| module)
    };
    let (mut modules, mut on_device) = (Vec::new(), Vec::new());
    for (shader, mut options) in stages {
        if !support.has_default_point_size() && job.is_last_before_rasterizer(shader) {
            options.point_size |= ends_in_points(job)?;
        }
        let mut module = for_device(shader, &options)?;
        let formats = name_buffer_formats(job, &module, support);
        if !formats.is_empty() {
            options.uav_formats.extend(formats);
            module = for_device(shader, &options)?;
        }
        require_room_for_captures(&module.reflection, support)?;
        modules.push(module);
        on_device.push((shader, fit(&options, support, is_described)));
    }
    if job.link_pipeline {
        let stages: Vec<_> = on_device.iter().map(|(shader, options)| (*shader, options)).collect();
        for (module, linked) in
            modules.iter_mut().zip(Translator::new().translate_pipeline(&stages)?)
        {
            (module.words, module.reflection) = linked.into_parts();
        }
    }
    let sets = support.limits.max_bound_descriptor_sets;
    renumber(&mut modules, Decoration::DescriptorSet, sets - 1, |binding| &mut binding.set);
    renumber(&mut modules, Decoration::Binding, HIGHEST_BINDING, |binding| &mut binding.binding);
    Ok(modules)
}

/// If a set or binding number is past `highest`, counts them all anew from 0. A real host would
/// give rules, but a job should also run with the default layout and any register space.
fn renumber(
    modules: &mut [Module],
    decoration: Decoration,
    highest: u32,
    number: fn(&mut Binding) -> &mut u32,
) {
    let bindings = modules.iter_mut().flat_map(|module| &mut module.reflection.bindings);
    let numbers: BTreeSet<u32> = bindings.map(|binding| *number(binding)).collect();
    if numbers.last().is_none_or(|&last| last <= highest) {
        return;
    }
    let ranks: BTreeMap<u32, u32> = numbers.into_iter().zip(0..).collect();
    let replace = |number: &mut u32| *number = ranks.get(number).copied().unwrap_or(*number);
    for module in modules {
        module.reflection.bindings.iter_mut().map(number).for_each(replace);
        let mut at = 5;
        while let Some(&head) = module.words.get(at) {
            if head == 4 << 16 | Op::Decorate as u32 && module.words[at + 2] == decoration as u32 {
                replace(&mut module.words[at + 3]);
            }
            at += (head as usize >> 16).max(1);
        }
    }
}
