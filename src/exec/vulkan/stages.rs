//! Translates a job's shaders for the device, each with the options that concern its stage.

use std::collections::{BTreeMap, BTreeSet};

use spirv::{Decoration, Op};

use super::Result;
use super::features::Support;
use crate::ErrorKind;
use crate::dxbc::{Stage, TessPrimitive, Topology};
use crate::exec::{Failure, Job};
use crate::options::{Feature, Features, Options};
use crate::reflect::{Binding, Reflection};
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
    /// Translates with only those of the options' features that the device has.
    pub fn new(shader: &Shader, options: &Options, support: &Support) -> Result<Self> {
        let available = options.features().iter().filter(|&it| support.features.contains(it));
        let narrowed = options.clone().with_features(available.collect());
        let mut translator = Translator::new();
        let translation = match translator.translate_shader(shader, &narrowed) {
            Err(error) if error.kind() == ErrorKind::MissingFeature => {
                translator.translate_shader(shader, options)?;
                return Err(Failure::Skipped(error.message().to_owned()));
            }
            translation => translation?,
        };
        let (words, reflection) = translation.into_parts();
        require(reflection.features(), support)?;
        Ok(Self { words, reflection, entry_point: options.entry_point.to_string() })
    }
}

pub fn require(features: Features, support: &Support) -> Result<()> {
    let missing: Vec<_> = features.minus(support.features).iter().map(Feature::name).collect();
    require_that(missing.is_empty(), &missing.join(" and "))
}

pub fn require_that(present: bool, what: &str) -> Result<()> {
    if present { Ok(()) } else { Err(Failure::Skipped(format!("the device lacks {what}"))) }
}

fn ends_in_points(job: &Job) -> Result<bool> {
    let reflect = |shader| Translator::new().reflect(shader, &Options::new());
    Ok(match (job.shader(Stage::Geometry), job.shader(Stage::Hull)) {
        (Some(shader), _) => reflect(shader)?.output_topology() == Some(Topology::PointList),
        (None, Some(shader)) => reflect(shader)?.tess_primitive() == Some(TessPrimitive::Point),
        (None, None) => job.draw.vertices.topology == Topology::PointList,
    })
}

/// The modules, in the order of the pipeline.
pub fn translate(job: &Job, support: &Support) -> Result<Vec<Module>> {
    require(job.needs, support)?;
    let mut modules = Vec::new();
    for (shader, mut options) in job.stages() {
        if !support.default_point_size && job.is_last_before_rasterizer(shader) {
            options.point_size |= ends_in_points(job)?;
        }
        modules.push(Module::new(shader, &options, support)?);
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
