//! Runs jobs on Vulkan with the modules of another device.

use dxspv::unstable::exec::{Failure, Job, Outcome, Resource, Vulkan};
use dxspv::{
    ComponentType, Dimension, ErrorKind, Feature, ImageFormat, Reflection, RegisterClass, Stage,
};

use crate::tools::through_wgsl;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    MoltenVk,
    WebGpu,
    /// By way of naga to WGSL and back, which shows what naga takes a module to mean.
    Wgsl,
}

/// What the device lacks is a reason to skip.
pub fn run(vulkan: &mut Vulkan, route: Route, job: &Job) -> Result<Outcome, Failure> {
    let mut job = job.clone();
    let device = if route == Route::MoltenVk { "moltenvk" } else { "webgpu" };
    job.options = job.options.with_device(&device.parse().unwrap());
    let is_captured = job.shader(Stage::Pixel).or(job.shader(Stage::Compute)).is_none();
    if is_captured {
        if route == Route::Wgsl {
            return Err(Failure::Skipped("only stream output could show its results".into()));
        }
        let features = job.options.features().with(Feature::TransformFeedback);
        job.options = job.options.with_features(features);
    }
    if route != Route::MoltenVk {
        bind_as_for_webgpu(&mut job);
    }
    let starts_late = (job.draw.vertices.first_vertex, job.draw.vertices.first_instance) != (0, 0);
    let rewrite = |words: &[u32], reflection: &Reflection| match route {
        _ if starts_late && reflection.warnings().any(|it| it.contains("first vertex")) => {
            Err(Failure::Skipped("its IDs include the draw's first vertex, as warned".into()))
        }
        Route::Wgsl => {
            let samples =
                reflection.rasterizer_samples_id().map(|id| (id, job.draw.targets.samples));
            let constants = (0..).zip(job.host_values.iter().copied()).chain(samples);
            through_wgsl(words, &constants.collect()).map_err(Failure::Failed)
        }
        _ => Ok(words.to_vec()),
    };
    // Reflection warns that reads out of bounds are the device's affair.
    let robustness = [Feature::RobustBufferAccess2, Feature::RobustImageAccess2];
    match vulkan.run_rewritten(&job, robustness.into_iter().collect(), rewrite) {
        Err(Failure::Translation(error)) if is_lack(error.kind()) => {
            Err(Failure::Skipped(error.message().to_owned()))
        }
        result => result,
    }
}

pub fn is_lack(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::MissingFeature | ErrorKind::Unsupported | ErrorKind::LimitExceeded)
}

/// A host makes its 1D textures 2D, names the formats of its UAVs, and pushes into a buffer.
fn bind_as_for_webgpu(job: &mut Job) {
    use ImageFormat::*;
    job.options = std::mem::take(&mut job.options).with_pushed_buffer(0, 999);
    for (&register, resource) in &mut job.resources {
        let Resource::Texture(texture) = resource else { continue };
        texture.dimension = match texture.dimension {
            Dimension::Texture1d => Dimension::Texture2d,
            Dimension::Texture1dArray => Dimension::Texture2dArray,
            other => other,
        };
        if register.class() == RegisterClass::Uav {
            let formats = match texture.format.component {
                ComponentType::Int => [R32i, Rg32i, Rgba32i],
                ComponentType::Uint => [R32ui, Rg32ui, Rgba32ui],
                _ => [R32f, Rg32f, Rgba32f],
            };
            let format = formats[texture.format.channels as usize / 2];
            job.options = std::mem::take(&mut job.options).with_uav_format(register, format);
        }
    }
}
