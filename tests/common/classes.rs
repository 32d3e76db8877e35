//! A shader with class linkage, and an `IFCE` chunk in fxc's form, for a source like this:
//!
//! ```hlsl
//! interface Step { uint apply(uint x); };
//! class Add : Step { uint amount; uint apply(uint x) { return x + amount; } };
//! class Scale : Step { uint4 unused; uint factor; Texture2D maps[2]; SamplerState sampler; … };
//! cbuffer Steps : register(b2) { uint4 first; Add add; Scale scales[2]; };
//! Step before[2], after; // Only Add fits the last.
//! ```

use dxspv::unstable::{Container, write_container};

pub const LISTING: &str = "cs_5_0
    dcl_uav_raw u0
    dcl_function_body fb0
    dcl_function_body fb1
    dcl_function_body fb2
    dcl_function_table ft0 = {fb0}
    dcl_function_table ft1 = {fb1}
    dcl_function_table ft2 = {fb2}
    dcl_interface fp0[2][1] = {ft0, ft1}
    dcl_interface fp2[1][1] = {ft2}
    dcl_temps 2
    dcl_thread_group 1, 1, 1
    mov r0.x, l(1)
    mov r1.xy, this[0].xyxx
    fcall fp0[0][0]
    mov r1.xy, this[1].xyxx
    fcall fp0[1][0]
    mov r1.xy, this[2].xyxx
    fcall fp2[0][0]
    store_raw u0.x, l(0), r0.x
    ret
    label fb0
    imul null, r0.x, r0.x, cb[r1.x + 0][r1.y + 1].x
    ret
    label fb1
    iadd r0.x, r0.x, cb[r1.x + 0][r1.y + 0].x
    ret
    label fb2
    iadd r0.x, r0.x, cb[r1.x + 0][r1.y + 0].x
    ret";

#[rustfmt::skip]
pub fn chunk() -> Vec<u8> {
    let pair = |low: u32, high: u32| high << 16 | low;
    let words = [
        // Instances, classes, interfaces and slots; where the first three are; two unused words.
        2, 2, 2, 3, 92, 68, 36, 0, 0,
        // Interfaces: slots, classes that fit, and where their numbers and their tables are.
        2, 2, 124, 128,
        1, 1, 136, 140,
        // Classes: name, vectors, textures and samplers.
        144, pair(0, 1), pair(0, 0),
        148, pair(0, 2), pair(2, 1),
        // Instances: name, class and elements, buffer and offset, texture and sampler.
        156, pair(0, 1), pair(2, 1), pair(0xffff, 0xffff),
        160, pair(1, 2), pair(2, 2), pair(5, 3),
        pair(1, 0), 0, 1,
        pair(0, 0xabab), 2,
    ];
    words.into_iter().flat_map(u32::to_le_bytes).chain(*b"Add\0Scale\0\0\0add\0scales\0\0").collect()
}

/// The shader's container, with this `IFCE` chunk. `tables` go before the listing.
pub fn container(tables: &str, chunk: &[u8]) -> Vec<u8> {
    let assembled = dxspv::assemble(format!("{tables}{LISTING}")).unwrap();
    let chunks = Container::parse(&assembled).unwrap().chunks().map(|it| (it.tag, it.data));
    write_container(&chunks.chain([(*b"IFCE", chunk)]).collect::<Vec<_>>())
}
