//! The runner's own shaders: one that feeds a lone pixel shader, and two that reach the samples of
//! an image, which Vulkan can't copy.

use std::fmt::Write;

use ash::vk;

use super::Result;
use super::descriptors::Bound;
use super::draw::{Attachments, ColorTarget};
use super::image::Image;
use super::recording::{Buffer, Recording};
use super::stages::Module;
use crate::dxbc::SystemValue;
use crate::exec::{self, Draw, Failure, Job, Resource, Vertices};
use crate::interface::{BuiltIn, ComponentType, Reflection, Register, RegisterClass, Topology};
use crate::text::mask_letters;
use crate::{Options, Shader, SignatureElement, limits};

const T0: Register = Register::new(RegisterClass::Resource, 0, 0);
const U0: Register = Register::new(RegisterClass::Uav, 0, 0);

fn shader(listing: &str) -> Result<Shader> {
    Ok(Shader::decode(&crate::assemble(listing)?, &Options::new())?)
}

/// A vertex shader that passes on what `pixel` reads, and the vertices of [`exec::Cover`] for it.
fn cover(pixel: &Reflection, draw: &Draw, flip_y: bool) -> Result<(Shader, Vertices)> {
    let mut outputs = Vec::new();
    for (input, index) in pixel.inputs().iter().zip(0..) {
        let system_value = match input.built_in() {
            None => None,
            Some(BuiltIn::ClipDistance) => Some(SystemValue::ClipDistance),
            Some(BuiltIn::CullDistance) => Some(SystemValue::CullDistance),
            Some(_) => continue,
        };
        let (register, component) = (input.register.into(), input.component_type());
        let element = SignatureElement::new("COVER", index, register, input.mask(), component);
        outputs.push((element, system_value));
    }
    let position = (0..limits::IO_REGISTERS)
        .find(|&register| outputs.iter().all(|(element, _)| element.register != register))
        .ok_or_else(|| Failure::Skipped("no register is free for the position".to_owned()))?;
    let element = SignatureElement::new("SV_Position", 0, position, 0xf, ComponentType::Float);
    outputs.push((element, Some(SystemValue::Position)));

    let mut vertices =
        Vertices { topology: Topology::TriangleList, count: 3, ..Default::default() };
    let ([width, height], exec::Cover { planes, z, w }) = (draw.targets.size, &draw.cover);
    let (mut declarations, mut code) = (String::new(), String::new());
    for (element, system_value) in &mut outputs {
        let (register, lanes) = (element.register, mask_letters(element.mask));
        let corners = [(0.0, 0.0), (2.0, 0.0), (0.0, 2.0)].map(|(x, y): (f32, f32)| {
            if register == position {
                [x - 1.0, 1.0 - y, *z, 1.0].map(|value| (value * w).to_bits())
            } else {
                let plane = planes.get(&register).copied().unwrap_or_default();
                plane.at(x * width as f32, y * height as f32)
            }
        });
        if vertices.attributes.insert(register, corners.to_vec()).is_none() {
            let _ = writeln!(declarations, "dcl_input v{register}.xyzw");
        }
        let _ = match system_value {
            Some(value) => {
                element.system_value = *value as u32;
                writeln!(declarations, "dcl_output_siv o{register}.{lanes}, {}", value.name())
            }
            None => writeln!(declarations, "dcl_output o{register}.{lanes}"),
        };
        let _ = writeln!(code, "mov o{register}.{lanes}, v{register}.xyzw");
    }
    if flip_y {
        let _ = writeln!(code, "mov o{position}.y, -v{position}.y");
    }
    let mut shader = shader(&format!("vs_5_0\n{declarations}{code}ret\n"))?;
    // Integer attributes keep every bit.
    let input = |&at: &u32| SignatureElement::new("COVER", at, at, 0xf, ComponentType::Uint);
    shader.signatures[0] = vertices.attributes.keys().map(input).collect();
    shader.signatures[1] = outputs.into_iter().map(|(element, _)| element).collect();
    Ok((shader, vertices))
}

impl Recording<'_> {
    /// Translates one of the runner's shaders, with no more features than the job has enabled.
    fn own_module(&self, shader: &Shader) -> Result<Module> {
        let options = Options::new().with_features(self.gpu.enabled.features);
        Module::new(shader, &options)
    }

    /// Puts a vertex shader before a lone pixel shader, and gives the vertices to draw.
    pub fn add_cover(&self, job: &Job, modules: &mut Vec<Module>) -> Result<Vertices> {
        let (shader, vertices) = cover(&modules[0].reflection, &job.draw, job.options.flip_y)?;
        let mut options = Options::new().with_features(self.gpu.enabled.features);
        if job.options.driver.translates_modules() {
            // Its outputs must take whole locations too.
            options.driver = crate::Driver::MoltenVk;
        }
        modules.insert(0, Module::new(&shader, &options)?);
        Ok(vertices)
    }

    /// Fills a multisampled image from words that are laid out as [`exec::Texture::words`].
    pub fn write_samples(&mut self, image: &Image, words: &[u32]) -> Result<()> {
        let exec::Texture { size: [width, height, _], layers, samples, format, .. } = image.shape;
        let mut pixel = shader(&format!(
            "ps_5_0
             dcl_resource_raw t0
             dcl_input_ps_siv linear noperspective v0.xy, position
             dcl_input_ps_sgv constant v1.x, sampleIndex
             dcl_output o0.xyzw
             dcl_temps 1
             ftou r0.xy, v0.xyxx
             imad r0.x, r0.y, l({width}), r0.x
             imad r0.x, r0.x, l({samples}), v1.x
             imul null, r0.x, r0.x, l({})
             ld_raw o0.xyzw, r0.x, t0.xyzw
             ret",
            4 * format.channels
        ))?;
        pixel.signatures[1][0].component_type = format.component as u32;
        let mut job = Job::new(pixel);
        (job.draw.targets.size, job.draw.targets.samples) = ([width, height], samples);
        let mut modules = vec![self.own_module(&job.shaders[0])?];
        let vertices = self.add_cover(&job, &mut modules)?;
        for (words, layer) in words.chunks(words.len() / layers as usize).zip(0..) {
            let source = exec::Buffer { words: words.to_vec(), ..Default::default() };
            job.resources.insert(T0, Resource::Buffer(source));
            let range = image.range(vk::ImageAspectFlags::COLOR);
            let range = range.base_array_layer(layer).layer_count(1);
            let view = self.view(image, vk::ImageViewType::TYPE_2D, range)?;
            let target = ColorTarget { view, format: image.format, mask: 0xf };
            let attachments = Attachments { colors: vec![target], depth: None };
            self.draw(&job, &modules, &vertices, Some(&attachments), &mut Bound::default())?;
        }
        Ok(())
    }

    /// Copies one aspect of a multisampled image to `buffer`.
    pub fn read_samples(
        &mut self,
        image: &Image,
        aspect: vk::ImageAspectFlags,
        buffer: Buffer,
    ) -> Result<()> {
        let exec::Texture { size: [width, height, _], layers, samples, format, .. } = image.shape;
        let kind = match format.component {
            _ if aspect == vk::ImageAspectFlags::STENCIL => "uint",
            ComponentType::Int => "sint",
            other => other.name(),
        };
        let (lanes, bytes) = (mask_letters((1 << format.channels) - 1), 4 * format.channels);
        let mut job = Job::new(shader(&format!(
            "cs_5_0
             dcl_resource_texture2dmsarray({samples}) ({kind},{kind},{kind},{kind}) t0
             dcl_uav_raw u0
             dcl_input vThreadGroupID.xyz
             dcl_input vThreadIDInGroup.x
             dcl_temps 2
             dcl_thread_group {samples}, 1, 1
             ldms r0.xyzw, vThreadGroupID.xyzz, t0.xyzw, vThreadIDInGroup.x
             imad r1.x, vThreadGroupID.z, l({height}), vThreadGroupID.y
             imad r1.x, r1.x, l({width}), vThreadGroupID.x
             imad r1.x, r1.x, l({samples}), vThreadIDInGroup.x
             imul null, r1.x, r1.x, l({bytes})
             store_raw u0.{lanes}, r1.x, r0.xyzw
             ret"
        ))?);
        job.dispatch.groups = [width, height, layers];
        let mut bound = Bound { aspect: Some(aspect), ..Bound::default() };
        bound.images.insert(T0, image.clone());
        bound.buffers.insert(U0, buffer);
        let modules = [self.own_module(&job.shaders[0])?];
        self.dispatch(&job, &modules, &mut bound)
    }
}
