//! Does with dxspv what a Direct3D 11 runtime does, and saves the picture.
//!
//! Shaders are decoded when the application creates them, and translated one by one at a draw, when
//! the bound state is known. Each stage has its own slots: both shaders here have a `b0`, and the
//! pixel shader's goes into push constants. One pixel shader reads a `Texture2DMS` that has one
//! sample on the left and four on the right.
//!
//!     cargo run --example d3d11_runtime -- picture.png

#![allow(unsafe_code)]

#[path = "../common/device.rs"]
mod device;
mod gpu;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use ash::vk::ShaderStageFlags;
use device::Device;
use dxspv::{
    BindingSource, Dimension, Feature, Features, Options, PushConstantRule, PushConstantSource,
    Reflection, Register, Shader, Translation, Translator,
};
use gpu::{Gpu, Resource, Result, Stage, Texture};

/// What this runtime can turn on. A real one knows them all, and asks which the device has.
const KNOWN_FEATURES: Features = Features::none().with(Feature::DrawParameters);

const VERTEX: &str = "vs_5_0
    dcl_constantbuffer cb0[3], dynamicIndexed  // the corners
    dcl_input_sgv v0.x, vertex_id
    dcl_output_siv o0.xyzw, position
    dcl_temps 1
    mov r0.x, v0.x
    mov o0.xyzw, cb0[r0.x + 0].xyzw
    ret";

const FILL: &str = "ps_5_0
    dcl_constantbuffer cb0[1], immediateIndexed  // the colour
    dcl_output o0.xyzw
    mov o0.xyzw, cb0[0].xyzw
    ret";

/// Magnifies a texture, and averages however many samples it has.
const RESOLVE: &str = "ps_5_0
    dcl_constantbuffer cb0[1], immediateIndexed  // from pixels to texels: scale and offset
    dcl_resource_texture2dms(0) (float,float,float,float) t0
    dcl_input_ps_siv linear noperspective v0.xy, position
    dcl_output o0.xyzw
    dcl_temps 4
    mad r0.xy, v0.xyxx, cb0[0].xyxx, cb0[0].zwzz
    ftou r0.xy, r0.xyxx
    sampleinfo_uint r1.x, t0.xxxx
    mov r1.y, l(0)
    mov r2.xyzw, l(0, 0, 0, 0)
    loop
      uge r1.z, r1.y, r1.x
      breakc_nz r1.z
      ldms r3.xyzw, r0.xyxx, t0.xyzw, r1.y
      add r2.xyzw, r2.xyzw, r3.xyzw
      iadd r1.y, r1.y, l(1)
    endloop
    utof r1.x, r1.x
    div o0.xyzw, r2.xyzw, r1.xxxx
    ret";

const SCENE: u32 = 32;
const PANEL: u32 = 256;

/// What the application has bound to one stage.
type Slots<'a> = &'a [(Register, Resource)];

#[derive(Default)]
struct Runtime {
    translator: Translator,
    /// By the shader's checksum and the options' fingerprint.
    variants: HashMap<([u8; 16], [u8; 16]), Translation>,
}

impl Runtime {
    /// The module for a shader and what is bound to it.
    fn variant(&mut self, shader: &Shader, slots: Slots) -> Result<Translation> {
        let mut options = Options::new().with_features(KNOWN_FEATURES);
        for &(register, resource) in slots {
            if let Resource::Pushed(vector) = resource {
                let size = size_of_val(&vector) as u32;
                options = options.with_push_constants(PushConstantRule::new(register, 0, size));
            }
        }
        // Direct3D lets a Texture2DMS have one sample. Vulkan then wants a plain 2D image.
        for binding in self.translator.reflect(shader, &options)?.bindings() {
            if let (BindingSource::Register(register), Some(Dimension::Texture2dMs)) =
                (binding.source(), binding.dimension())
                && let Resource::Texture(texture) = bound(slots, register)?
            {
                options = options.with_sample_count(register, texture.samples);
            }
        }
        Ok(match self.variants.entry((shader.checksum(), options.fingerprint())) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                new.insert(self.translator.translate_shader(shader, &options)?).clone()
            }
        })
    }

    /// Draws a triangle into the square of `target` that starts at `left`.
    fn draw(
        &mut self,
        gpu: &Gpu,
        target: Texture,
        left: u32,
        stages: [(&Shader, Slots); 2],
    ) -> Result<()> {
        let mut ready = Vec::new();
        let flags = [ShaderStageFlags::VERTEX, ShaderStageFlags::FRAGMENT];
        for ((shader, slots), flag) in stages.into_iter().zip(flags) {
            let module = self.variant(shader, slots)?;
            let (mut resources, mut pushed) = (Vec::new(), Vec::new());
            // The default layout keeps the stages' bindings apart, all in set 0.
            for binding in module.reflection().bindings() {
                let register = binding.source().register().ok_or("a binding has no register")?;
                let image = binding.image().map(|image| format!(", {image}")).unwrap_or_default();
                let (stage, number) = (module.reflection().stage(), binding.binding());
                println!(
                    "{stage} {register}: binding {number}, {}{image}",
                    binding.descriptor_type()
                );
                resources.push(bound(slots, register)?);
            }
            for part in module.reflection().push_constants() {
                if let PushConstantSource::ConstantBuffer(register) = part.source()
                    && let Resource::Pushed(vector) = bound(slots, register)?
                {
                    pushed.push(vector);
                }
            }
            ready.push(Stage { flag, module, resources, pushed });
        }
        gpu.draw(target, left, &ready)
    }
}

fn bound(slots: Slots, register: Register) -> Result<Resource> {
    let slot = slots.iter().find(|(slot, _)| *slot == register);
    Ok(slot.ok_or_else(|| format!("nothing is bound to {register}"))?.1)
}

/// Two panels of RGBA bytes, side by side. `open` creates the device for the shaders.
fn render(open: fn(&[Reflection]) -> Result<Device>) -> Result<Vec<u8>> {
    // An application would hand over compiled containers.
    let create = |listing| Shader::decode(&dxspv::assemble(listing)?, &Options::new());
    let (vertex, fill, resolve) = (create(VERTEX)?, create(FILL)?, create(RESOLVE)?);
    let (b0, t0): (Register, Register) = ("b0".parse()?, "t0".parse()?);

    let mut runtime = Runtime::default();
    let options = Options::new().with_features(KNOWN_FEATURES);
    let mut reflect = |shader| runtime.translator.reflect(shader, &options);
    let gpu = Gpu::new(open(&[reflect(&vertex)?, reflect(&fill)?, reflect(&resolve)?])?)?;
    let corners = |xy: [[f32; 2]; 3]| gpu.constants(&xy.map(|[x, y]| [x, y, 0.0, 1.0]));
    let triangle = [(b0, corners([[0.1, 0.9], [0.85, -0.6], [-0.8, -0.85]])?)];
    let everything = [(b0, corners([[-1.0, 1.0], [3.0, 1.0], [-1.0, -3.0]])?)];
    let orange = [(b0, Resource::Pushed([1.0, 0.6, 0.0, 1.0]))];
    let picture = gpu.texture([2 * PANEL, PANEL], 1)?;
    for (samples, left) in [(1, 0), (4, PANEL)] {
        let scene = gpu.texture([SCENE, SCENE], samples)?;
        runtime.draw(&gpu, scene, 0, [(&vertex, &triangle), (&fill, &orange)])?;

        let scale = SCENE as f32 / PANEL as f32;
        let mapping = Resource::Pushed([scale, scale, -(left as f32) * scale, 0.0]);
        let slots = [(b0, mapping), (t0, Resource::Texture(scene))];
        runtime.draw(&gpu, picture, left, [(&vertex, &everything), (&resolve, &slots)])?;
    }
    gpu.read(picture)
}

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("d3d11_runtime.png".into());
    let pixels = render(Device::for_shaders)?;
    let mut encoder = png::Encoder::new(std::fs::File::create(&path)?, 2 * PANEL, PANEL);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!("wrote {}", path.display());
    Ok(())
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn only_the_panel_with_four_samples_has_smooth_edges() {
    let pixels = render(Device::for_shaders).unwrap();
    let levels_of_red = |panel| {
        let rows = pixels.chunks(4 * PANEL as usize).skip(panel).step_by(2);
        let quarters = rows.flat_map(|row| row.iter().step_by(4)).map(|&red| (red / 2 + 16) / 32);
        Vec::from_iter(quarters.collect::<std::collections::BTreeSet<_>>())
    };
    assert_eq!(levels_of_red(0), [0, 4]);
    assert_eq!(levels_of_red(1), [0, 1, 2, 3, 4]);
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_device_without_the_vertex_shaders_features_is_noticed() {
    let error = render(|shaders| Device::for_shaders(&shaders[1..])).unwrap_err();
    assert!(error.to_string().contains("DrawParameters"), "{error}");
}
