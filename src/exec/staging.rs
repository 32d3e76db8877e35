//! Splits a job's options among its stages, as a host does for a pipeline.

use super::Job;
use crate::dxbc::Stage;
use crate::options::{Options, StreamOutput, StreamOutputEntry};
use crate::shader::Shader;

const PIPELINE_ORDER: [Stage; 6] =
    [Stage::Vertex, Stage::Hull, Stage::Domain, Stage::Geometry, Stage::Pixel, Stage::Compute];

fn capture_everything(shader: &Shader) -> StreamOutput {
    let outputs = shader.output_signature().iter().filter(|it| it.register().is_some());
    StreamOutput::new(outputs.map(|it| {
        StreamOutputEntry::new(it.stream, it.semantic(), it.semantic_index, it.mask.count_ones())
            .with_stream(it.stream)
    }))
}

impl Job {
    /// The shaders in the order of the pipeline, each with the options to translate it with.
    pub fn stages(&self) -> Vec<(&Shader, Options)> {
        let shaders: Vec<_> = PIPELINE_ORDER.iter().filter_map(|&it| self.shader(it)).collect();
        let mut stages = Vec::new();
        for (index, &shader) in shaders.iter().enumerate() {
            let mut options = self.options.clone();
            if !self.is_last_before_rasterizer(shader) {
                (options.stream_output, options.point_size, options.flip_y) = (None, false, false);
            } else if self.captures_everything() {
                options.stream_output = Some(capture_everything(shader));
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
