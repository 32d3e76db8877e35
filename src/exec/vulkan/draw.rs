//! Draws: vertex buffers, render targets and stream output.

use std::collections::BTreeMap;

use ash::vk::{self, ImageAspectFlags as Aspect, ImageUsageFlags as Usage};

use super::Result;
use super::descriptors::{Bound, compare_op};
use super::image::{DEPTH_AND_STENCIL, Image, vulkan_format};
use super::pipeline::Raster;
use super::recording::{Buffer, Recording};
use super::stages::{Module, require_that};
use crate::SignatureElement;
use crate::exec::{Failure, Format, Job, Outcome, Output, Targets, Texture, UNWRITTEN, Vertices};
use crate::interface::{ComponentType, Dimension, Reflection, Stage, Topology};

/// What a geometry shader or the tessellator may put out in one job.
const AMPLIFIED_VERTICES: usize = 8192;

#[derive(Clone, Copy, Default)]
pub struct ColorTarget {
    pub view: vk::ImageView,
    pub format: vk::Format,
    pub mask: u32,
}

pub struct Attachments {
    /// By location, with null views in the gaps.
    pub colors: Vec<ColorTarget>,
    pub depth: Option<vk::ImageView>,
}

/// A stream output buffer.
#[derive(Clone, Copy)]
struct Stream {
    index: u32,
    stride_words: usize,
    data: Buffer,
    byte_count: Buffer,
}

impl Stream {
    fn read(self) -> Result<Vec<u32>> {
        let mut words = self.data.read();
        let written = self.byte_count.read()[0] as usize / 4;
        if written + 3 * self.stride_words > words.len() {
            return Err(Failure::Skipped("the draw puts out too many vertices".to_owned()));
        }
        words.truncate(written);
        Ok(words)
    }

    /// Sorts vertices that hold all of their stream's `outputs` into registers.
    fn read_registers(self, outputs: &[SignatureElement], outcome: &mut Outcome) -> Result<()> {
        let words = self.read()?;
        let vertices = words.chunks_exact(self.stride_words);
        let mut next_word = 0;
        for element in outputs.iter().filter(|element| element.stream == self.index) {
            let Some(register) = element.register() else { continue };
            let output = Output::Vertices { stream: self.index, register };
            let values = outcome.entry(output).or_insert_with(|| vec![0; 4 * vertices.len()]);
            for lane in (0..4).filter(|lane| element.mask >> lane & 1 != 0) {
                for (vertex, value) in vertices.clone().zip(values.chunks_exact_mut(4)) {
                    value[lane] = vertex.get(next_word).copied().unwrap_or(UNWRITTEN);
                }
                next_word += 1;
            }
        }
        Ok(())
    }
}

fn find(modules: &[Module], stage: Stage) -> Option<&Reflection> {
    modules.iter().map(|module| &module.reflection).find(|it| it.stage() == stage)
}

fn primitive_topology(topology: Topology) -> vk::PrimitiveTopology {
    use vk::PrimitiveTopology as T;
    match topology {
        Topology::PointList => T::POINT_LIST,
        Topology::LineList => T::LINE_LIST,
        Topology::LineStrip => T::LINE_STRIP,
        Topology::TriangleList => T::TRIANGLE_LIST,
        Topology::TriangleStrip => T::TRIANGLE_STRIP,
        Topology::LineListAdjacency => T::LINE_LIST_WITH_ADJACENCY,
        Topology::LineStripAdjacency => T::LINE_STRIP_WITH_ADJACENCY,
        Topology::TriangleListAdjacency => T::TRIANGLE_LIST_WITH_ADJACENCY,
        Topology::TriangleStripAdjacency => T::TRIANGLE_STRIP_WITH_ADJACENCY,
    }
}

/// The attributes by location, and the words of the buffer that interleaves them.
fn vertex_data(shader: &Reflection, vertices: &Vertices) -> (Vec<(u32, vk::Format)>, Vec<u32>) {
    let inputs: BTreeMap<_, _> =
        shader.inputs().iter().filter_map(|input| Some((input.location()?, input))).collect();
    let mut words = vec![0; 4 * inputs.len() * vertices.first_vertex as usize];
    for vertex in 0..vertices.count as usize {
        for input in inputs.values() {
            let values = input.register().and_then(|it| vertices.attributes.get(&it)?.get(vertex));
            let mut value = values.copied().unwrap_or_default();
            value.rotate_left(input.first_lane.saturating_sub(input.component).into());
            words.extend(value);
        }
    }
    let attribute = |(&location, input): (&u32, &&crate::Varying)| {
        (location, vulkan_format(Format { component: input.component_type(), channels: 4 }))
    };
    (inputs.iter().map(attribute).collect(), words)
}

/// Direct3D's y points up. Unless the shader flips it, a negative height does.
fn viewports(job: &Job) -> (Vec<vk::Viewport>, Vec<vk::Rect2D>) {
    let Targets { size: [width, height], viewports, .. } = job.draw.targets;
    // The cover must fit, since clipping would split it, and with it the samples of some pixels.
    let [across, down] = match job.shader(Stage::Vertex) {
        Some(_) => [width / viewports, height].map(|size| size as f32),
        None => [width, height].map(|size| 2.0 * size as f32),
    };
    let (y, down) = if job.options.flip_y { (0.0, down) } else { (down, -down) };
    let viewport = vk::Viewport::default().y(y).width(across).height(down).max_depth(1.0);
    let scissor = vk::Rect2D::from(vk::Extent2D { width, height });
    (0..viewports).map(|index| (viewport.x(index as f32 * across), scissor)).unzip()
}

impl Recording<'_> {
    /// Records a job's draw, and the reading of its targets.
    pub fn draw_job(
        &mut self,
        job: &Job,
        mut modules: Vec<Module>,
        bound: &mut Bound,
    ) -> Result<()> {
        let vertices = match job.shader(Stage::Vertex) {
            Some(_) => job.draw.vertices.clone(),
            None => self.add_cover(job, &mut modules)?,
        };
        let Some(pixel) = find(&modules, Stage::Pixel) else {
            return self.draw(job, &modules, &vertices, None, bound);
        };
        let targets = &job.draw.targets;
        let (mut colors, mut images) = (Vec::new(), Vec::new());
        for output in pixel.outputs().iter().filter(|output| output.blend_index() == 0) {
            let Some(location) = output.location() else { continue };
            colors.resize(colors.len().max(location as usize + 1), ColorTarget::default());
            let target = &mut colors[location as usize];
            if target.mask == 0 {
                let format = Format { component: output.component_type(), channels: 4 };
                target.format = vulkan_format(format);
                let (image, view) =
                    self.target(targets, format, target.format, Usage::COLOR_ATTACHMENT)?;
                target.view = view;
                images.push((location, image));
            }
            target.mask |= ((1 << output.components()) - 1) << output.component();
        }
        let format = Format { component: ComponentType::Float, channels: 1 };
        let (depth, view) =
            self.target(targets, format, DEPTH_AND_STENCIL, Usage::DEPTH_STENCIL_ATTACHMENT)?;
        let attachments = Attachments { colors, depth: Some(view) };
        self.draw(job, &modules, &vertices, Some(&attachments), bound)?;

        for (location, image) in images {
            let buffer = self.download(&image, Aspect::COLOR)?;
            self.read_later(Output::Target(location), buffer);
        }
        let buffer = self.download(&depth, Aspect::DEPTH)?;
        self.read_later(Output::Depth, buffer);
        let (buffer, is_packed) = (self.download(&depth, Aspect::STENCIL)?, targets.samples == 1);
        self.readers.push(Box::new(move |outcome| {
            let mut values = buffer.read();
            if is_packed {
                let bytes = values.iter().flat_map(|word| word.to_ne_bytes());
                values = bytes.map(u32::from).take(buffer.words).collect();
            }
            outcome.insert(Output::Stencil, values);
            Ok(())
        }));
        Ok(())
    }

    fn target(
        &mut self,
        targets: &Targets,
        texel: Format,
        format: vk::Format,
        usage: Usage,
    ) -> Result<(Image, vk::ImageView)> {
        let Targets { size: [width, height], layers, samples, .. } = *targets;
        let plain = Texture::new(Dimension::Texture2dArray, texel, [width, height, 1]);
        let image = self.image(&Texture { layers, samples, ..plain }, format, usage, false)?;
        let view =
            self.view(&image, vk::ImageViewType::TYPE_2D_ARRAY, image.range(image.aspects()))?;
        Ok((image, view))
    }

    fn streams(&mut self, modules: &[Module], vertices: &Vertices) -> Result<Vec<Stream>> {
        let outputs = modules.iter().flat_map(|module| module.reflection.outputs());
        let strides: BTreeMap<_, _> =
            outputs.filter_map(|it| it.capture()).map(|it| (it.buffer(), it.stride())).collect();
        let amplifies = find(modules, Stage::Geometry).or(find(modules, Stage::Hull)).is_some();
        let drawn = vertices.count as usize * vertices.instances as usize;
        let capacity = 3 * (drawn + 1) + if amplifies { AMPLIFIED_VERTICES } else { 0 };
        (strides.into_iter())
            .map(|(index, stride)| {
                let stride_words = stride as usize / 4;
                let data = self.buffer(&vec![UNWRITTEN; capacity * stride_words])?;
                Ok(Stream { index, stride_words, data, byte_count: self.buffer(&[0])? })
            })
            .collect()
    }

    fn raster(
        &self,
        job: &Job,
        modules: &[Module],
        topology: Topology,
        attachments: Option<&Attachments>,
    ) -> Result<Raster> {
        let (support, targets) = (&self.gpu.support, &job.draw.targets);
        let stream = job.options.stream_output.as_ref().map_or(Some(0), |it| it.rasterized_stream);
        let stream = stream.filter(|_| attachments.is_some());
        require_that(stream <= Some(0) || support.rasterizes_any_stream(), "a choice of stream")?;
        if let Some(geometry) = find(modules, Stage::Geometry)
            && geometry.output_topology() != Some(Topology::PointList)
            && geometry.outputs().windows(2).any(|pair| pair[0].stream() != pair[1].stream())
        {
            require_that(
                support.has_streams_of_lines_and_triangles(),
                "streams other than of points",
            )?;
        }
        let conservative = targets.conservative;
        require_that(
            !conservative || support.has_conservative_rasterization(),
            "conservative rasterization",
        )?;
        let control_points = find(modules, Stage::Hull).and_then(Reflection::input_control_points);
        let colors = attachments.iter().flat_map(|it| &it.colors);
        let depth = (DEPTH_AND_STENCIL, compare_op(targets.depth_test), targets.stencil_reference);
        Ok(Raster {
            topology: control_points
                .map_or(primitive_topology(topology), |_| vk::PrimitiveTopology::PATCH_LIST),
            control_points: control_points.unwrap_or(0),
            attributes: Vec::new(),
            samples: targets.samples,
            runs_per_sample: find(modules, Stage::Pixel).is_some_and(Reflection::runs_per_sample),
            targets: colors
                .map(|it| (it.format, vk::ColorComponentFlags::from_raw(it.mask)))
                .collect(),
            dual_source: job.options.dual_source_blending,
            depth: attachments.and_then(|it| it.depth).map(|_| depth),
            stream,
            conservative,
        })
    }

    /// Clears the attachments and draws. `modules` starts with the vertex shader.
    pub fn draw(
        &mut self,
        job: &Job,
        modules: &[Module],
        vertices: &Vertices,
        attachments: Option<&Attachments>,
        bound: &mut Bound,
    ) -> Result<()> {
        let raster = self.raster(job, modules, vertices.topology, attachments)?;
        let descriptors = self.descriptors(job, modules, bound)?;
        let (attributes, words) = vertex_data(&modules[0].reflection, vertices);
        let limit = self.gpu.support.limits.max_vertex_input_attributes;
        require_that(attributes.iter().all(|it| it.0 < limit), "enough vertex attributes")?;
        let vertex_buffer = self.buffer(&words)?;
        let streams = self.streams(modules, vertices)?;
        self.bind(modules, &descriptors, Some(Raster { attributes, ..raster }))?;

        let targets = &job.draw.targets;
        let attachment = |view, clear| {
            vk::RenderingAttachmentInfo::default()
                .image_view(view)
                .image_layout(vk::ImageLayout::GENERAL)
                .load_op(vk::AttachmentLoadOp::CLEAR)
                .clear_value(clear)
        };
        let color = vk::ClearColorValue { uint32: targets.clear };
        let colors: Vec<_> = (attachments.iter().flat_map(|it| &it.colors))
            .map(|target| attachment(target.view, vk::ClearValue { color }))
            .collect();
        let depth_stencil =
            vk::ClearDepthStencilValue { depth: f32::from_bits(targets.clear_depth), stencil: 0 };
        let depth_view = attachments.and_then(|it| it.depth).unwrap_or_default();
        let depth = attachment(depth_view, vk::ClearValue { depth_stencil });
        let (viewports, scissors) = viewports(job);
        let rendering = vk::RenderingInfo::default()
            .render_area(scissors[0])
            .layer_count(targets.layers)
            .color_attachments(&colors)
            .depth_attachment(&depth)
            .stencil_attachment(&depth);

        let (device, commands) = (&self.gpu.device, self.commands);
        let feedback = self.gpu.transform_feedback.fp();
        // Nothing is written to the buffers in the gaps.
        let length = streams.last().map_or(0, |stream| stream.index as usize + 1);
        let (mut buffers, mut sizes) = (vec![vertex_buffer.handle; length], vec![4; length]);
        let (mut counters, offsets) = (vec![vk::Buffer::null(); length], vec![0; length]);
        for &Stream { index, data, byte_count, .. } in &streams {
            let at = index as usize;
            (buffers[at], sizes[at], counters[at]) = (data.handle, data.bytes(), byte_count.handle);
        }
        let length = length as u32;
        let Vertices { count, instances, first_vertex, first_instance, .. } = *vertices;
        // SAFETY: the pipeline was made for these attachments and attributes. A module captures
        // only if the device has transform feedback, and the arrays have the stated lengths.
        unsafe {
            device.cmd_begin_rendering(commands, &rendering);
            device.cmd_set_viewport_with_count(commands, &viewports);
            device.cmd_set_scissor_with_count(commands, &scissors);
            device.cmd_bind_vertex_buffers(commands, 0, &[vertex_buffer.handle], &[0]);
            if length != 0 {
                let bind = feedback.cmd_bind_transform_feedback_buffers_ext;
                bind(commands, 0, length, buffers.as_ptr(), offsets.as_ptr(), sizes.as_ptr());
                let begin = feedback.cmd_begin_transform_feedback_ext;
                begin(commands, 0, length, counters.as_ptr(), offsets.as_ptr());
            }
            device.cmd_draw(commands, count, instances, first_vertex, first_instance);
            if length != 0 {
                let end = feedback.cmd_end_transform_feedback_ext;
                end(commands, 0, length, counters.as_ptr(), offsets.as_ptr());
            }
            device.cmd_end_rendering(commands);
        }
        self.barrier(None);

        let captured = job.last_before_rasterizer().filter(|_| job.captures_everything());
        for stream in streams {
            let outputs = captured.map(|shader| shader.output_signature().to_vec());
            self.readers.push(Box::new(move |outcome| match outputs {
                Some(outputs) => stream.read_registers(&outputs, outcome),
                None => {
                    outcome.insert(Output::StreamBuffer(stream.index), stream.read()?);
                    Ok(())
                }
            }));
        }
        Ok(())
    }
}
