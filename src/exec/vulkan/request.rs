//! What a device is created with for one job: what reflection lists, and what the job's own state
//! needs. Nothing else is on, so the validation layer notices a feature that reflection forgets.

use std::collections::{BTreeMap, BTreeSet};

use ash::{ext, khr, vk};

use super::Result;
use super::features::{Extensions, Flag, Flags, name_of};
use super::lavapipe;
use super::stages::{Module, ends_in_points, require};
use super::support::Support;
use crate::exec::{Job, Resource};
use crate::interface::{
    DescriptorType, Feature, Features, PushConstantBlock, Reflection, Stage, Target, Topology,
};

/// What the reflections of a job's modules ask of the device and of the pipeline layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Needs {
    pub features: Features,
    pub extensions: BTreeSet<&'static str>,
    pub push_constants: Option<PushConstantBlock>,
}

impl Needs {
    pub(super) fn of<'a>(modules: impl Iterator<Item = &'a Module> + Clone) -> Self {
        let reflections = || modules.clone().map(|module| &module.reflection);
        let blocks = reflections().filter_map(|it| it.push_constant_block());
        // The runner is a Vulkan 1.3 host, so it takes what 1.4 has in core from extensions.
        let extensions = |it: &Reflection| {
            let target = it.target.min(Target::Vulkan1_3);
            it.features().iter().filter_map(move |feature| feature.extension(target))
        };
        Self {
            features: reflections().flat_map(|it| it.features().iter()).collect(),
            extensions: reflections().flat_map(extensions).collect(),
            push_constants: blocks.reduce(PushConstantBlock::join),
        }
    }
}

/// Jobs with equal requests share a device.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Request {
    /// Only those that a device must be asked for.
    pub features: Features,
    pub extensions: Extensions,
    independent_blend: bool,
    sparse_residency: bool,
    /// Whether images of several types share a heap. Only the elements in use must then fit.
    pub partially_bound: bool,
    /// Without the robustness that gives Direct3D's zeros, this keeps accesses within bounds.
    contained_buffers: bool,
    contained_images: bool,
}

impl Request {
    /// For modules that come without a reflection.
    pub fn everything(support: &Support) -> Self {
        let mut request = Self::default();
        support.features.iter().for_each(|it| request.add(it, Target::Vulkan1_0));
        request.extensions.retain(|name| support.extensions.contains(name));
        request
    }

    pub fn for_job(
        job: &Job,
        modules: &[Module],
        needs: &Needs,
        support: &Support,
    ) -> Result<Self> {
        let mut request = Self::default();
        needs.features.iter().for_each(|feature| request.add_switch(feature));
        // A device need not offer the extensions that Vulkan 1.3 has in core.
        let offered = needs.extensions.iter().filter(|&&name| support.extensions.contains(name));
        request.extensions.extend(offered.map(|&name| name.to_owned()));

        let own = features_of_state(job, support);
        require(own, support)?;
        own.iter().for_each(|feature| request.add(feature, Target::Vulkan1_3));
        request.add_for_resources(job, modules, support);
        if job.shader(Stage::Compute).is_none() {
            request.add_for_draw(job, modules, support)?;
        }
        Ok(request)
    }

    fn add_switch(&mut self, feature: Feature) {
        if let Flag::Switch(_) = Flags::default().flag(feature) {
            self.features = self.features.with(feature);
        }
    }

    fn add(&mut self, feature: Feature, target: Target) {
        self.add_switch(feature);
        self.extensions.extend(feature.extension(target).map(str::to_owned));
    }

    fn add_for_resources(&mut self, job: &Job, modules: &[Module], support: &Support) {
        let is_unmapped = |it: &Resource| matches!(it, Resource::Texture(it) if it.unmapped);
        self.sparse_residency = job.resources.values().any(is_unmapped);
        let lacks =
            |feature| !(job.options.has_feature(feature) && support.features.contains(feature));
        let mut image_types = BTreeMap::new();
        for binding in modules.iter().flat_map(|module| module.reflection.bindings()) {
            use DescriptorType::*;
            let other = image_types.insert((binding.set, binding.binding), binding.image);
            self.partially_bound |= other.is_some_and(|other| other != binding.image)
                && support.flags.v12.descriptor_binding_partially_bound != 0;
            self.sparse_residency |= lavapipe::needs_tiles(support, binding);
            match binding.descriptor_type() {
                // The module checks accesses to storage buffers itself.
                Sampler | StorageBuffer => {}
                UniformBuffer | UniformTexelBuffer | StorageTexelBuffer => {
                    self.contained_buffers |= lacks(Feature::RobustBufferAccess2);
                }
                _ => self.contained_images |= lacks(Feature::RobustImageAccess2),
            }
        }
    }

    fn add_for_draw(&mut self, job: &Job, modules: &[Module], support: &Support) -> Result<()> {
        let pixel = modules.iter().find(|module| module.reflection.stage() == Stage::Pixel);
        let mut targets = pixel.iter().flat_map(|module| module.reflection.outputs());
        // Each target has a write mask of its own.
        self.independent_blend = targets.any(|output| output.location() > Some(0));
        if job.draw.targets.conservative && support.has_conservative_rasterization() {
            self.extensions.insert(name_of(ext::conservative_rasterization::NAME));
        }
        if support.has_default_point_size() && !job.options.point_size && ends_in_points(job)? {
            self.extensions.insert(name_of(khr::maintenance5::NAME));
        }
        Ok(())
    }

    /// The features to create the device with.
    pub fn flags(&self, support: &Support) -> Flags {
        let (mut flags, offered) = (Flags::default(), &support.flags.core);
        for feature in self.features.iter() {
            if let Flag::Switch(flag) = flags.flag(feature) {
                *flag = vk::TRUE;
            }
        }
        let has = |extension| self.extensions.contains(&name_of(extension));
        let Flags { core, v11, v12, v13, .. } = &mut flags;
        (v13.dynamic_rendering, v13.synchronization2) = (vk::TRUE, vk::TRUE);
        core.independent_blend = offered.independent_blend & u32::from(self.independent_blend);
        // Vulkan allows `robustBufferAccess2` only on top of this one.
        core.robust_buffer_access =
            (self.contained_buffers || self.features.contains(Feature::RobustBufferAccess2)).into();
        v12.descriptor_binding_partially_bound = self.partially_bound.into();
        v13.robust_image_access = self.contained_images.into();
        if self.sparse_residency {
            core.sparse_binding = offered.sparse_binding;
            core.sparse_residency_buffer = offered.sparse_residency_buffer;
            core.sparse_residency_image2_d = offered.sparse_residency_image2_d;
            core.sparse_residency_image3_d = offered.sparse_residency_image3_d;
            core.sparse_residency4_samples = offered.sparse_residency4_samples;
        }
        // These extensions went into core, and Vulkan wants their flags there to agree.
        v11.shader_draw_parameters |= u32::from(has(khr::shader_draw_parameters::NAME));
        v12.descriptor_indexing = has(ext::descriptor_indexing::NAME).into();
        if has(ext::shader_viewport_index_layer::NAME) {
            (v12.shader_output_layer, v12.shader_output_viewport_index) = (vk::TRUE, vk::TRUE);
        }
        flags.maintenance5.maintenance5 = has(khr::maintenance5::NAME).into();
        flags
    }
}

/// The features that a job's resources and fixed state need, whatever its shaders are.
fn features_of_state(job: &Job, support: &Support) -> Features {
    use Feature::*;
    let is_drawn = job.shader(Stage::Compute).is_none();
    let has_adjacency = job.shader(Stage::Vertex).is_some()
        && job.shader(Stage::Hull).is_none()
        && job.draw.vertices.topology > Topology::TriangleStrip;
    let has_pixels = job.shader(Stage::Pixel).is_some();
    let stream = job.options.stream_output.as_ref().and_then(|it| it.rasterized_stream);
    let has_samples = |it: &Resource| matches!(it, Resource::Texture(it) if it.samples > 1);
    let features = [
        (GeometryShader, has_adjacency),
        (MultiViewport, is_drawn && job.draw.targets.viewports > 1),
        (DualSrcBlend, has_pixels && job.options.dual_source_blending),
        (GeometryStreams, has_pixels && stream > Some(0)),
        // Only a draw can fill a multisampled image.
        (SampleRateShading, job.resources.values().any(has_samples)),
        // A host without them binds dummies to empty slots. The runner has none.
        (
            NullDescriptor,
            !job.options.has_feature(NullDescriptor) && support.features.contains(NullDescriptor),
        ),
    ];
    features.into_iter().filter_map(|(feature, is_needed)| is_needed.then_some(feature)).collect()
}
