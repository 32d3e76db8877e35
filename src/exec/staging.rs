//! Splits a job's options among its stages, as a host does for a pipeline.

use std::collections::BTreeSet;

use super::{Job, Resource, Sampler};
use crate::interface::Stage;
use crate::limits;
use crate::options::{Options, StreamOutput, StreamOutputEntry};
use crate::shader::Shader;

const PIPELINE_ORDER: [Stage; 6] =
    [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel, Stage::Compute];

/// The shaders in the order of the pipeline, each with the options to translate it with.
type Stages<'a> = Vec<(&'a Shader, Options)>;

/// All outputs of one stream, or of all.
fn capture_everything(shader: &Shader, stream: Option<u32>) -> StreamOutput {
    let outputs = (shader.output_signature().iter())
        .filter(|it| it.register().is_some() && stream.is_none_or(|stream| stream == it.stream));
    let layout = StreamOutput::new(outputs.map(|it| {
        StreamOutputEntry::new(it.stream, it.semantic(), it.semantic_index, it.mask.count_ones())
            .with_stream(it.stream)
    }));
    if stream.is_some() { layout.with_rasterized_stream(None) } else { layout }
}

impl Job {
    /// Those of the first of the [`passes`](Self::passes).
    pub fn stages(&self) -> Stages<'_> {
        self.passes().swap_remove(0)
    }

    /// The pipelines that run the job. That is one, unless all outputs come back and the streams
    /// together have more registers than Vulkan has locations. Then each stream has its own.
    pub fn passes(&self) -> Vec<Stages<'_>> {
        let captured = self.last_before_rasterizer().filter(|_| self.captures_everything());
        let outputs = captured.into_iter().flat_map(Shader::output_signature);
        let registers: BTreeSet<_> =
            outputs.filter_map(|it| Some((it.stream, it.register()?))).collect();
        if registers.len() <= limits::IO_REGISTERS as usize {
            return vec![self.stages_capturing(None)];
        }
        let streams: BTreeSet<_> = registers.into_iter().map(|(stream, _)| stream).collect();
        streams.into_iter().map(|stream| self.stages_capturing(Some(stream))).collect()
    }

    fn stages_capturing(&self, stream: Option<u32>) -> Stages<'_> {
        let shaders: Vec<_> = PIPELINE_ORDER.iter().filter_map(|&it| self.shader(it)).collect();
        let mut stages = Vec::new();
        for (index, &shader) in shaders.iter().enumerate() {
            let mut options = self.options.clone();
            if !self.is_last_before_rasterizer(shader) {
                (options.stream_output, options.point_size, options.flip_y) = (None, false, false);
                options.vertex_state = None;
            } else if self.captures_everything() {
                options.stream_output = Some(capture_everything(shader, stream));
            }
            for (&register, resource) in &self.resources {
                if let Resource::Sampler(sampler) = resource
                    && sampler.max_lod != Sampler::default().max_lod
                {
                    options = options.with_max_lod(register, sampler.max_lod.max(sampler.min_lod));
                }
            }
            if let Some(previous) = shaders[..index].last().filter(|_| self.link_previous) {
                options = options.with_previous_stage(previous.output_signature());
            }
            if let Some(next) = shaders.get(index + 1).filter(|_| self.link_next) {
                options = options.with_next_stage(next.input_signature());
            }
            stages.push((shader, options));
        }
        stages
    }

    /// The shader whose outputs the rasterizer or stream output takes.
    pub(super) fn last_before_rasterizer(&self) -> Option<&Shader> {
        [Stage::Geometry, Stage::Domain, Stage::Vertex].into_iter().find_map(|it| self.shader(it))
    }

    pub(super) fn is_last_before_rasterizer(&self, shader: &Shader) -> bool {
        self.last_before_rasterizer().is_some_and(|last| std::ptr::eq(last, shader))
    }

    /// Whether all outputs of that shader come back, those of stream n through buffer n.
    pub(super) fn captures_everything(&self) -> bool {
        self.shader(Stage::Pixel).is_none() && self.options.stream_output.is_none()
    }
}
