//! The limits that a module needs, worked out from its reflection when they are asked for.

use std::collections::BTreeMap;

use super::Limit::{self, *};
use super::{Binding, BuiltIn, DescriptorType, Reflection, Stage, Varying};

impl Reflection {
    /// The value that each limit of the device must reach for this module alone. Limits that it
    /// asks nothing of are left out. A runtime array counts as one descriptor.
    ///
    /// ```
    /// use dxspv::{Limit, Options};
    ///
    /// let dxbc = dxspv::assemble("cs_5_0\n dcl_thread_group 8, 8, 1\n ret")?;
    /// let limits = dxspv::reflect(&dxbc, &Options::new())?.limits();
    /// assert!(limits.contains(&(Limit::MaxComputeWorkGroupInvocations, 64)));
    /// # Ok::<(), dxspv::Error>(())
    /// ```
    pub fn limits(&self) -> Vec<(Limit, i64)> {
        let mut needs = Vec::with_capacity(16);
        self.for_each_limit(|limit, need| needs.push((limit, need)));
        needs.sort_unstable();
        needs
    }

    /// Names each limit at most once.
    pub(crate) fn for_each_limit(&self, mut visit: impl FnMut(Limit, i64)) {
        let mut need = |limit, value| {
            if value != 0 {
                visit(limit, value);
            }
        };
        self.limits_of_resources(&mut need);
        self.limits_of_stage(&mut need);
        self.limits_of_distances(&mut need);
        self.limits_of_captures(&mut need);
    }

    fn limits_of_resources(&self, need: &mut impl FnMut(Limit, i64)) {
        use DescriptorType::*;
        // Registers may share a binding, which is then as long as the longest needs.
        let mut distinct = Vec::from_iter(&self.bindings);
        let count = |it: &Binding| i64::from(it.descriptor_count.unwrap_or(1));
        distinct.sort_unstable_by_key(|it| (it.set, it.binding, -count(it), it.descriptor_type));
        distinct.dedup_by_key(|it| (it.set, it.binding));
        let sum = |counts: &dyn Fn(&Binding) -> bool| -> i64 {
            distinct.iter().filter(|it| counts(it)).map(|it| count(it)).sum()
        };
        let of = |types: &[DescriptorType]| sum(&|it| types.contains(&it.descriptor_type));
        need(MaxBoundDescriptorSets, past_highest(distinct.iter().map(|it| it.set)));
        need(MaxPerStageDescriptorSamplers, of(&[Sampler, CombinedImageSampler]));
        need(MaxPerStageDescriptorUniformBuffers, of(&[UniformBuffer]));
        need(MaxPerStageDescriptorStorageBuffers, of(&[StorageBuffer]));
        let sampled = [SampledImage, CombinedImageSampler, UniformTexelBuffer];
        need(MaxPerStageDescriptorSampledImages, of(&sampled));
        need(MaxPerStageDescriptorStorageImages, of(&[StorageImage, StorageTexelBuffer]));
        let mut attachments = 0;
        if self.stage == Stage::Pixel {
            let is_target = |it: &&Varying| it.location.is_some() && it.blend_index == 0;
            attachments = self.outputs().iter().filter(is_target).count() as i64;
            need(MaxFragmentCombinedOutputResources, sum(&|it| it.uses.writes()) + attachments);
        }
        need(MaxPerStageResources, sum(&|it| it.descriptor_type != Sampler) + attachments);
        need(MaxUniformBufferRange, self.uniform_buffer_range.into());
        let end = self.push_constant_block().map_or(0, |it| it.offset() + it.size());
        need(MaxPushConstantsSize, end.into());
        let (least, most) = self.gather_offset_range.unwrap_or_default();
        need(MinTexelGatherOffset, least.into());
        need(MaxTexelGatherOffset, most.into());
    }

    fn limits_of_stage(&self, need: &mut impl FnMut(Limit, i64)) {
        let (inputs, outputs, info) = (self.inputs(), self.outputs(), &self.info);
        let number = |value: Option<u32>| i64::from(value.unwrap_or(0));
        match self.stage {
            Stage::Vertex => {
                need(MaxVertexInputAttributes, locations(inputs));
                need(MaxVertexOutputComponents, room(outputs));
            }
            Stage::Hull => {
                let points = number(info.output_control_points);
                need(MaxTessellationPatchSize, points.max(number(info.input_control_points)));
                need(MaxTessellationControlPerVertexInputComponents, room(inputs));
                need(MaxTessellationControlPerVertexOutputComponents, room(outputs));
                let patch = components(outputs, |it| it.is_patch && it.location.is_some());
                need(MaxTessellationControlPerPatchOutputComponents, patch);
                let total = points.saturating_mul(components(outputs, is_of_a_vertex));
                need(MaxTessellationControlTotalOutputComponents, total.saturating_add(patch));
            }
            Stage::Domain => {
                need(MaxTessellationPatchSize, number(info.input_control_points));
                need(MaxTessellationEvaluationInputComponents, room(inputs));
                need(MaxTessellationEvaluationOutputComponents, room(outputs));
            }
            Stage::Geometry => {
                let vertices = number(info.max_output_vertices);
                need(MaxGeometryShaderInvocations, number(info.gs_instances));
                need(MaxGeometryInputComponents, room(inputs));
                need(MaxGeometryOutputComponents, room(outputs));
                need(MaxGeometryOutputVertices, vertices);
                let total = vertices.saturating_mul(widest_stream(outputs));
                need(MaxGeometryTotalOutputComponents, total);
            }
            Stage::Pixel => {
                need(MaxFragmentInputComponents, room(inputs));
                need(MaxFragmentOutputAttachments, locations(outputs));
                need(MaxColorAttachments, locations(outputs));
                let has_two_sources = outputs.iter().any(|it| it.blend_index > 0);
                need(MaxFragmentDualSrcAttachments, has_two_sources.into());
            }
            Stage::Compute => {
                let [x, y, z] = info.thread_group_size.unwrap_or_default().map(i64::from);
                need(MaxComputeSharedMemorySize, info.shared_memory_bytes.into());
                need(MaxComputeWorkGroupInvocations, x.saturating_mul(y).saturating_mul(z));
                need(MaxComputeWorkGroupSizeX, x);
                need(MaxComputeWorkGroupSizeY, y);
                need(MaxComputeWorkGroupSizeZ, z);
            }
        }
    }

    fn limits_of_distances(&self, need: &mut impl FnMut(Limit, i64)) {
        let lengths = |side: &[Varying]| {
            [BuiltIn::ClipDistance, BuiltIn::CullDistance].map(|array| {
                let parts = side.iter().filter(|it| it.built_in == Some(array));
                parts.map(|it| i64::from(it.element) + i64::from(it.components)).max().unwrap_or(0)
            })
        };
        let ([clip_in, cull_in], [clip, cull]) = (lengths(self.inputs()), lengths(self.outputs()));
        need(MaxClipDistances, clip.max(clip_in));
        need(MaxCullDistances, cull.max(cull_in));
        need(MaxCombinedClipAndCullDistances, (clip + cull).max(clip_in + cull_in));
    }

    fn limits_of_captures(&self, need: &mut impl FnMut(Limit, i64)) {
        // Stream 0 needs no extension, and so none of its limits.
        let streams = self.outputs().iter().filter(|it| it.stream > 0 || it.capture.is_some());
        need(MaxTransformFeedbackStreams, past_highest(streams.map(Varying::stream)));
        let (mut ends, mut stride) = (BTreeMap::new(), 0);
        for output in self.outputs() {
            let Some(capture) = output.capture else { continue };
            let end: &mut i64 = ends.entry((output.stream, capture.buffer)).or_default();
            *end = (i64::from(capture.offset) + 4 * i64::from(output.components)).max(*end);
            stride = stride.max(capture.stride);
        }
        let of_stream = |stream| ends.range((stream, 0)..=(stream, u32::MAX)).map(|it| it.1).sum();
        let streams = ends.keys().map(|it| of_stream(it.0));
        need(MaxTransformFeedbackBuffers, past_highest(ends.keys().map(|it| it.1)));
        need(MaxTransformFeedbackStreamDataSize, streams.max().unwrap_or(0));
        need(MaxTransformFeedbackBufferDataSize, ends.values().copied().max().unwrap_or(0));
        need(MaxTransformFeedbackBufferDataStride, stride.into());
    }
}

fn past_highest(numbers: impl Iterator<Item = u32>) -> i64 {
    numbers.max().map_or(0, |highest| i64::from(highest) + 1)
}

fn locations(varyings: &[Varying]) -> i64 {
    past_highest(varyings.iter().filter_map(Varying::location))
}

fn components(varyings: &[Varying], counts: impl Fn(&Varying) -> bool) -> i64 {
    varyings.iter().filter(|it| counts(it)).map(|it| i64::from(it.components)).sum()
}

/// Of the built-ins, Vulkan counts those of its per-vertex block.
fn is_of_a_vertex(varying: &Varying) -> bool {
    use BuiltIn::*;
    !varying.is_patch
        && matches!(
            varying.built_in,
            None | Some(Position | PointSize | ClipDistance | CullDistance)
        )
}

fn widest_stream(varyings: &[Varying]) -> i64 {
    let of_stream = |stream| components(varyings, |it| it.stream() == stream && is_of_a_vertex(it));
    (0..crate::limits::STREAMS).map(of_stream).fold(0, i64::max)
}

/// A limit on an interface's components also bounds its locations, to a quarter of that number.
fn room(varyings: &[Varying]) -> i64 {
    widest_stream(varyings).max(4 * locations(varyings))
}
