//! Render targets as PNG pictures.

use super::{Job, Targets};
use crate::interface::{ComponentType, Stage};

/// Samples are averaged, and layers stand one below the other. Floats go from 0 to 1, integers
/// from 0 to 255, and a target without alpha is opaque.
pub fn target_to_png(job: &Job, target: u32, words: &[u32]) -> Result<Vec<u8>, png::EncodingError> {
    let outputs = job.shader(Stage::Pixel).map_or(&[][..], |shader| shader.output_signature());
    let element = outputs.iter().find(|element| element.register() == Some(target));
    let component = job.options.output_types.get(&target).copied();
    let component = component.or(element.map(|element| element.component_type()));
    let has_alpha = element.is_some_and(|element| element.mask() & 8 != 0);
    let level = |word: u32| match component {
        Some(ComponentType::Uint) => word.min(255) as f32,
        Some(ComponentType::Int) => word.cast_signed().clamp(0, 255) as f32,
        _ => 255.0 * f32::from_bits(word).clamp(0.0, 1.0),
    };
    let Targets { size: [width, height], layers, samples, .. } = job.draw.targets;
    let mut bytes = Vec::new();
    for pixel in words.chunks(4 * samples as usize) {
        bytes.extend((0..4).map(|channel| {
            let sum: f32 = pixel.iter().skip(channel).step_by(4).copied().map(level).sum();
            if channel == 3 && !has_alpha { 255 } else { (sum / samples as f32).round() as u8 }
        }));
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width, height * layers);
    encoder.set_color(png::ColorType::Rgba);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&bytes)?;
    writer.finish()?;
    Ok(file)
}
