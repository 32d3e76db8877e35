//! Calls the functions of `dxspv.h` that read a caller's bytes, texts or structures.

use std::ffi::{CStr, c_char, c_void};
use std::hint::black_box;
use std::ptr::{null, null_mut};

use dxspv::Target;

use super::read_text;
use crate::bytes::usually_below;
use crate::{settings, validator};

type Handle = *mut c_void;
type Status = u32;
type Entry = unsafe extern "C" fn(Handle, usize) -> *const c_char;

/// Room for any of the structures that hold only numbers.
type Words = [u32; 32];

const OK: Status = 0;
const INTERNAL_ERROR: Status = 2;

#[repr(C)]
struct Register([u32; 3]);

unsafe extern "C" {
    fn dxspv_last_error() -> *const c_char;
    fn dxspv_device_create(api_version: u32, out: &mut Handle) -> Status;
    fn dxspv_device_named(name: *const c_char, out: &mut Handle) -> Status;
    fn dxspv_device_parse(json: *const c_char, size: usize, out: &mut Handle) -> Status;
    fn dxspv_device_destroy(device: Handle);
    fn dxspv_device_set(device: Handle, name: *const c_char, value: i64) -> Status;
    fn dxspv_options_set_device(options: Handle, device: Handle) -> Status;
    fn dxspv_options_create(base: Handle, out: &mut Handle) -> Status;
    fn dxspv_options_destroy(options: Handle);
    fn dxspv_options_apply_json(options: Handle, json: *const c_char) -> Status;
    fn dxspv_options_set_vulkan_minor_version(options: Handle, minor: u32) -> Status;
    fn dxspv_options_set_feature(options: Handle, name: *const c_char, present: bool) -> Status;
    fn dxspv_options_add_binding(options: Handle, source: Register, set: u32, at: u32) -> Status;
    fn dxspv_options_add_push_constants(options: Handle, b: Register, at: u32, size: u32)
    -> Status;
    fn dxspv_options_set_root_signature(options: Handle, signature: Handle) -> Status;
    fn dxspv_options_set_sample_count(options: Handle, texture: Register, count: u32) -> Status;
    fn dxspv_options_set_vertex_location(o: Handle, name: *const c_char, i: u32, at: u32)
    -> Status;
    fn dxspv_options_set_previous_stage(options: Handle, shader: Handle) -> Status;
    fn dxspv_options_set_next_stage(options: Handle, shader: Handle) -> Status;
    fn dxspv_options_set_flag(options: Handle, flag: u32, on: bool) -> Status;
    fn dxspv_options_set_layout(options: Handle, kind: u32, shifts: &Words) -> Status;
    fn dxspv_options_add_rule(options: Handle, rule: &Words) -> Status;
    fn dxspv_options_set_class_instances(options: Handle, all: &Words, count: usize) -> Status;
    fn dxspv_options_set_output_swizzle(options: Handle, target: u32, order: &Words) -> Status;
    fn dxspv_options_set_clip_planes(options: Handle, planes: &Words, count: usize) -> Status;
    fn dxspv_options_set_fog(options: Handle, fog: &Words) -> Status;
    fn dxspv_options_set_max_tess_factor_value(options: Handle, cap: &Words) -> Status;
    fn dxspv_options_set_sample_positions(options: Handle, values: &Words) -> Status;
    fn dxspv_options_fingerprint(options: Handle, out: &mut [u8; 16]) -> Status;
    fn dxspv_shader_decode(dxbc: *const u8, size: usize, o: Handle, out: &mut Handle) -> Status;
    fn dxspv_shader_destroy(shader: Handle);
    fn dxspv_shader_checksum(shader: Handle, out: &mut [u8; 16]) -> Status;
    fn dxspv_shader_translate(shader: Handle, options: Handle, out: &mut Handle) -> Status;
    fn dxspv_shader_reflect(shader: Handle, options: Handle, out: &mut Handle) -> Status;
    fn dxspv_translate(dxbc: *const u8, size: usize, options: Handle, out: &mut Handle) -> Status;
    fn dxspv_translate_pipeline(s: &Handle, o: &Handle, count: usize, out: &mut Handle) -> Status;
    fn dxspv_module_destroy(module: Handle);
    fn dxspv_module_code(module: Handle, size: &mut usize) -> *const u32;
    fn dxspv_module_immediate_constants(module: Handle, size: &mut usize) -> *const u32;
    fn dxspv_module_stage(module: Handle) -> u32;
    fn dxspv_module_thread_group_size(module: Handle) -> *const [u32; 3];
    fn dxspv_module_json(module: Handle) -> *const c_char;
    fn dxspv_module_binding(module: Handle, index: usize) -> *const c_char;
    fn dxspv_module_push_constants(module: Handle, index: usize) -> *const c_char;
    fn dxspv_module_push_constant_block(module: Handle) -> *const [u32; 3];
    fn dxspv_module_input(module: Handle, index: usize) -> *const c_char;
    fn dxspv_module_output(module: Handle, index: usize) -> *const c_char;
    fn dxspv_module_feature(module: Handle, index: usize) -> *const c_char;
    fn dxspv_module_extension(module: Handle, index: usize) -> *const c_char;
    fn dxspv_module_limit(module: Handle, index: usize) -> *const c_char;
    fn dxspv_module_warning(module: Handle, index: usize) -> *const c_char;
    fn dxspv_root_signature_decode(rts: *const u8, n: usize, o: Handle, out: &mut Handle)
    -> Status;
    fn dxspv_root_signature_parse(
        text: *const c_char,
        define: *const c_char,
        version: u32,
        out: &mut Handle,
    ) -> Status;
    fn dxspv_root_signature_convert(signature: Handle, version: u32, out: &mut Handle) -> Status;
    fn dxspv_root_signature_destroy(signature: Handle);
    fn dxspv_root_signature_bytes(signature: Handle, size: &mut usize) -> *const u8;
    fn dxspv_root_signature_text(signature: Handle) -> *const c_char;
    fn dxspv_layout_create(signature: Handle, options: Handle, out: &mut Handle) -> Status;
    fn dxspv_layout_destroy(layout: Handle);
    fn dxspv_layout_binding(layout: Handle, index: usize) -> *const c_char;
    fn dxspv_layout_push_constants(layout: Handle, index: usize) -> *const c_char;
    fn dxspv_layout_push_constant_block(layout: Handle) -> *const [u32; 3];
}

unsafe fn succeeds(status: Status) -> bool {
    if status != OK {
        let message = CStr::from_ptr(dxspv_last_error());
        assert!(status != INTERNAL_ERROR && !message.is_empty(), "{status}: {message:?}");
    }
    status == OK
}

/// The handle that `create` makes, which is null exactly if it fails.
unsafe fn made(create: impl FnOnce(&mut Handle) -> Status) -> Handle {
    let mut handle = std::ptr::dangling_mut();
    assert_eq!(succeeds(create(&mut handle)), !handle.is_null());
    handle
}

unsafe fn entries(object: Handle, entry: Entry) -> impl Iterator<Item = *const c_char> {
    (0..).map(move |index| entry(object, index)).take_while(|found| !found.is_null())
}

unsafe fn lent<'a, T>(lend: impl FnOnce(&mut usize) -> *const T) -> &'a [T] {
    let mut size = usize::MAX;
    let items = lend(&mut size);
    assert_eq!(items.is_null(), size == 0);
    if size == 0 { &[] } else { std::slice::from_raw_parts(items, size / size_of::<T>()) }
}

pub unsafe fn run(container: &[u8], text: &CStr, script: &[u8]) -> bool {
    let (bytes, size) = (container.as_ptr(), container.len());
    let options = made(|out| dxspv_options_create(null_mut(), out));
    let shader = made(|out| dxspv_shader_decode(bytes, size, options, out));
    succeeds(dxspv_shader_checksum(shader, &mut [0; 16]));
    let signatures = [
        made(|out| dxspv_root_signature_decode(bytes, size, options, out)),
        made(|out| dxspv_root_signature_parse(text.as_ptr(), null(), 3, out)),
        made(|out| dxspv_root_signature_parse(text.as_ptr(), c"SIGNATURE".as_ptr(), 2, out)),
    ];
    if !succeeds(dxspv_options_apply_json(options, text.as_ptr())) {
        apply(script, text, options, shader);
    }
    for signature in signatures {
        read_signature(signature, options);
        succeeds(dxspv_options_set_root_signature(options, signature));
        dxspv_root_signature_destroy(signature);
    }

    let modules = [
        made(|out| dxspv_translate(bytes, size, options, out)),
        made(|out| dxspv_shader_translate(shader, options, out)),
        made(|out| dxspv_shader_reflect(shader, options, out)),
        made(|out| dxspv_translate_pipeline(&shader, &options, 1, out)),
    ];
    dxspv_shader_destroy(shader);
    dxspv_options_destroy(options);
    for module in [modules[0], modules[3]] {
        let words = lent(|size| dxspv_module_code(module, size));
        let [_, version, ..] = words else { continue };
        let target = match version >> 8 & 0xff {
            0 => Target::Vulkan1_0,
            3 => Target::Vulkan1_1,
            5 => Target::Vulkan1_2,
            _ => Target::Vulkan1_3,
        };
        validator::assert_valid(words, target);
    }
    read_module(modules[2]);
    modules.into_iter().for_each(|module| dxspv_module_destroy(module));
    !modules[0].is_null()
}

unsafe fn apply(script: &[u8], text: &CStr, options: Handle, shader: Handle) {
    let fingerprint = || {
        let mut bytes = [0; 16];
        assert!(succeeds(dxspv_options_fingerprint(options, &mut bytes)));
        bytes
    };
    for (setting, mut rng) in settings::each(script) {
        let names = [c"shaderFloat64", c"maintenance4", c"POSITION", c"TEXCOORD", text];
        let name = names[rng.usize(..names.len())].as_ptr();
        let [class, space, index, a, b] = [4, 1, 2, 4, 4].map(|it| usually_below(it, &mut rng));
        let (register, before) = (Register([class, space, index]), fingerprint());
        let mut words: Words = std::array::from_fn(|_| usually_below(2, &mut rng));
        // These are the bools of a rule.
        [14, 16].into_iter().for_each(|at| words[at] &= 1);
        let status = match setting % 16 {
            0 => dxspv_options_set_vulkan_minor_version(options, a),
            1 => dxspv_options_set_feature(options, name, rng.bool()),
            2 => dxspv_options_add_binding(options, register, a, b),
            3 => dxspv_options_add_push_constants(options, register, a.wrapping_mul(4), b << 2),
            4 => dxspv_options_set_sample_count(options, register, a),
            5 => dxspv_options_set_vertex_location(options, name, index, a),
            6 => dxspv_options_set_previous_stage(options, shader),
            7 => dxspv_options_set_next_stage(options, shader),
            9 => dxspv_options_set_flag(options, usually_below(12, &mut rng), true),
            10 => dxspv_options_set_layout(options, a, &words),
            11 => dxspv_options_add_rule(options, &words),
            12 => dxspv_options_set_class_instances(options, &words, rng.usize(..6)),
            13 => dxspv_options_set_output_swizzle(options, a, &words),
            14 => dxspv_options_set_clip_planes(options, &words, rng.usize(..3)),
            15 if a == 0 => dxspv_options_set_max_tess_factor_value(options, &words),
            15 if a == 1 => dxspv_options_set_sample_positions(options, &words),
            15 => dxspv_options_set_fog(options, &words),
            _ => {
                let device = made(|out| match class {
                    0 => dxspv_device_create(1 << 22 | a << 12, out),
                    1 => dxspv_device_parse(text.as_ptr(), text.count_bytes(), out),
                    2 => dxspv_device_named(name, out),
                    _ => dxspv_device_named(c"radv".as_ptr(), out),
                });
                for name in [name, c"maxPerStageResources".as_ptr()] {
                    succeeds(dxspv_device_set(device, name, b.into()));
                }
                let status = dxspv_options_set_device(options, device);
                dxspv_device_destroy(device);
                status
            }
        };
        assert!(succeeds(status) || fingerprint() == before, "a failure changes the options");
    }
}

unsafe fn read_signature(signature: Handle, options: Handle) {
    for version in 0..5 {
        let converted = made(|out| dxspv_root_signature_convert(signature, version, out));
        let bytes = lent(|size| dxspv_root_signature_bytes(converted, size)).to_vec();
        let text = dxspv_root_signature_text(converted);
        assert_eq!([bytes.is_empty(), text.is_null()], [converted.is_null(); 2]);
        read_text(text);
        dxspv_root_signature_destroy(converted);
    }
    let layout = made(|out| dxspv_layout_create(signature, options, out));
    for entry in [dxspv_layout_binding, dxspv_layout_push_constants] {
        black_box(entries(layout, entry).map(|record| *record).max());
    }
    check_block(dxspv_layout_push_constant_block(layout));
    dxspv_layout_destroy(layout);
}

unsafe fn check_block(block: *const [u32; 3]) {
    assert!(block.as_ref().is_none_or(|&[stage_flags, _, size]| stage_flags != 0 && size != 0));
}

unsafe fn read_module(module: Handle) {
    let json = dxspv_module_json(module);
    assert_eq!([json.is_null(), dxspv_module_stage(module) == 0], [module.is_null(); 2]);
    read_text(json);
    check_block(dxspv_module_push_constant_block(module));
    black_box(dxspv_module_thread_group_size(module).as_ref().copied());
    black_box(lent(|size| dxspv_module_immediate_constants(module, size)).to_vec());
    for entry in [dxspv_module_binding, dxspv_module_push_constants] {
        black_box(entries(module, entry).map(|record| *record).max());
    }
    for entry in [dxspv_module_input, dxspv_module_output, dxspv_module_limit] {
        // The semantic or name is the first member.
        entries(module, entry).for_each(|record| read_text(*record.cast()));
    }
    for entry in [dxspv_module_feature, dxspv_module_extension, dxspv_module_warning] {
        entries(module, entry).for_each(|text| read_text(text));
    }
}
