//! Does with dxspv what a Direct3D 12 runtime does, and saves the picture.
//!
//! A root signature decides where everything lies, before any shader is seen. Its table is an offset
//! into one descriptor heap, and its root descriptors are device addresses. So two dispatches that
//! draw with different palettes differ only in their push constants.
//!
//!     cargo run --example d3d12_runtime -- picture.png

#![allow(unsafe_code)]

#[path = "../common/device.rs"]
mod device;
mod gpu;

use dxspv::{Feature, Features, HeapLayout, Options, RootSignature, RootSignatureVersion};
use gpu::{Gpu, Result};

/// What this runtime can turn on. A real one knows them all, and asks which the device has.
const KNOWN_FEATURES: Features = Features::none()
    .with(Feature::BufferDeviceAddress)
    .with(Feature::RuntimeDescriptorArray)
    .with(Feature::StorageBufferArrayDynamicIndexing)
    .with(Feature::StorageImageArrayDynamicIndexing);

const ROOT_SIGNATURE: &str = "RootConstants(num32BitConstants=1, b0), CBV(b1), SRV(t0),
    DescriptorTable(SRV(t1), UAV(u0))";

/// Paints discs in the colours of a palette, which starts again when it runs out.
const PAINT: &str = "cs_5_0
    dcl_constantbuffer cb0[1], immediateIndexed  // the panel's left edge
    dcl_constantbuffer cb1[2], immediateIndexed  // the background, and the number of discs
    dcl_resource_structured t0, 12               // the discs: x, y and radius
    dcl_resource_structured t1, 16               // the palette
    dcl_uav_typed_texture2d (unorm,unorm,unorm,unorm) u0
    dcl_input vThreadID.xy
    dcl_temps 4
    dcl_thread_group 8, 8, 1
    utof r0.xy, vThreadID.xyxx
    bufinfo r0.z, t1.xxxx
    mov r0.w, l(0)
    mov r1.xyzw, cb1[0].xyzw
    loop
      uge r2.w, r0.w, cb1[1].x
      breakc_nz r2.w
      ld_structured r2.xyz, r0.w, l(0), t0.xyzx
      add r2.xy, r2.xyxx, -r0.xyxx
      dp2 r2.x, r2.xyxx, r2.xyxx
      sqrt r2.x, r2.x
      add_sat r2.x, r2.z, -r2.x
      udiv null, r2.y, r0.w, r0.z
      ld_structured r3.xyzw, r2.y, l(0), t1.xyzw
      add r3.xyzw, r3.xyzw, -r1.xyzw
      mad r1.xyzw, r2.xxxx, r3.xyzw, r1.xyzw
      iadd r0.w, r0.w, l(1)
    endloop
    iadd r0.x, vThreadID.x, cb0[0].x
    mov r0.yzw, vThreadID.yyyy
    store_uav_typed u0.xyzw, r0.xyzw, r1.xyzw
    ret";

const PANEL: u32 = 256;
const DISCS: [[f32; 3]; 3] = [[90.0, 100.0, 70.0], [170.0, 110.0, 55.0], [130.0, 180.0, 50.0]];
const BACKGROUND: [f32; 4] = [0.0, 0.0, 0.2, 1.0];
const PALETTES: [&[[f32; 4]]; 2] = [
    &[[1.0, 0.6, 0.0, 1.0], [0.8, 0.2, 0.2, 1.0], [1.0, 1.0, 0.6, 1.0]],
    &[[0.0, 0.6, 0.8, 1.0], [1.0, 1.0, 1.0, 1.0]],
];

fn bits(floats: &[f32]) -> Vec<u32> {
    floats.iter().map(|it| it.to_bits()).collect()
}

/// Two panels of RGBA bytes, side by side.
fn render() -> Result<Vec<u8>> {
    // CreateRootSignature. An application would hand over a blob, for `from_bytes`.
    let signature = RootSignature::from_text(ROOT_SIGNATURE, RootSignatureVersion::V1_1)?;
    let options = Options::new()
        .with_features(KNOWN_FEATURES)
        .with_root_signature_in_heaps(&signature, HeapLayout::new().with_offset_table(true))
        .with_uav_format("u0".parse()?, "rgba8".parse()?);
    let offsets = signature.argument_offsets();
    let argument_bytes = offsets[offsets.len() - 1];

    // CreateComputePipelineState.
    let module = dxspv::translate(&dxspv::assemble(PAINT)?, &options)?;
    let device = device::Device::for_shaders(std::slice::from_ref(module.reflection()))?;
    let mut gpu = Gpu::new(device, [2 * PANEL, PANEL], argument_bytes)?;
    let pipeline = gpu.pipeline(module.words())?;

    let scene = gpu.upload(&[bits(&BACKGROUND), vec![DISCS.len() as u32, 0, 0, 0]].concat());
    let discs = gpu.upload(&bits(DISCS.as_flattened()));
    for (panel, palette) in (0..).zip(PALETTES) {
        // CreateShaderResourceView and CreateUnorderedAccessView, into the heap.
        let table = 1 + 3 * panel;
        let palette = gpu.upload(&bits(palette.as_flattened()));
        gpu.write_buffer_view(table, &palette);
        gpu.write_picture_view(table + 1);

        // SetComputeRoot32BitConstant, …ConstantBufferView, …ShaderResourceView, …DescriptorTable.
        let arguments: [&[u8]; 4] = [
            &(panel * PANEL).to_ne_bytes(),
            &gpu.address_of(&scene).to_ne_bytes(),
            &gpu.address_of(&discs).to_ne_bytes(),
            &table.to_ne_bytes(),
        ];
        let mut pushed = vec![0; argument_bytes as usize];
        for (bytes, &offset) in arguments.into_iter().zip(&offsets) {
            pushed[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        }
        gpu.dispatch(pipeline, &pushed, PANEL / 8)?;
    }
    gpu.read_picture()
}

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).unwrap_or("d3d12_runtime.png".into());
    let pixels = render()?;
    let mut encoder = png::Encoder::new(std::fs::File::create(&path)?, 2 * PANEL, PANEL);
    encoder.set_color(png::ColorType::Rgba);
    encoder.write_header()?.write_image_data(&pixels)?;
    println!("wrote {}", path.display());
    Ok(())
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn each_panel_has_its_own_palette_at_its_own_length() {
    let pixels = render().unwrap();
    let as_bytes = |color: [f32; 4]| color.map(|it| (it * 255.0).round() as u8);
    for (panel, palette) in (0..).zip(PALETTES) {
        let at = |x: u32, y: u32| pixels.as_chunks::<4>().0[((2 * y + panel) * PANEL + x) as usize];
        assert_eq!(at(0, 0), as_bytes(BACKGROUND));
        for (disc, [x, y, _]) in DISCS.into_iter().enumerate() {
            assert_eq!(at(x as u32, y as u32), as_bytes(palette[disc % palette.len()]));
        }
    }
}
