//! Calls the drop-in's functions that read a container or a caller's structures.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::hint::black_box;
use std::mem::zeroed;
use std::ptr::{null, null_mut};
use std::sync::atomic::AtomicPtr;
use std::thread;

use dxspv::Target;
use dxspv::unstable::vkd3d_abi::*;
use fastrand::Rng;

use super::read_text;
use crate::bytes::usually_below;
use crate::{settings, validator};

type Messages = *mut *mut c_char;
type Relay = extern "C" fn(*const c_void, *const c_char);

/// Declares `vkd3d_shader_x` as `x`.
macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        unsafe extern "C" {$(
            #[link_name = concat!("dxspv_vkd3d_", stringify!($name))]
            fn $name($(_: $argument),*) $(-> $result)?;
        )*}
    };
}

functions! {
    set_log_relay(Relay, *const c_void);
    compile(&CompileInfo, &mut Code, Messages) -> c_int;
    scan(&CompileInfo, Messages) -> c_int;
    parse_dxbc(&Code, u32, &mut ContainerParts, Messages) -> c_int;
    serialize_dxbc(usize, *const Section, &mut Code, Messages) -> c_int;
    parse_input_signature(&Code, &mut List<Element>, Messages) -> c_int;
    find_signature_element(&List<Element>, *const c_char, u32, u32) -> *const Element;
    build_varying_map(&List<Element>, &List<Element>, &mut u32, *mut VaryingLink);
    parse_root_signature(&Code, &mut VersionedRoot, Messages) -> c_int;
    serialize_root_signature(&VersionedRoot, &mut Code, Messages) -> c_int;
    convert_root_signature(&mut VersionedRoot, u32, &VersionedRoot) -> c_int;
    free_messages(*mut c_char);
    free_shader_code(&Code);
    free_dxbc(&ContainerParts);
    free_shader_signature(&mut List<Element>);
    free_root_signature(&mut VersionedRoot);
    free_scan_descriptor_info(&mut ScanDescriptors);
    free_scan_combined_resource_sampler_info(&mut ScanPairs);
    free_scan_signature_info(&mut ScanSignatures);
}

unsafe fn succeeds(call: impl FnOnce(Messages) -> c_int) -> bool {
    let mut messages = null_mut();
    let code = call(&mut messages);
    read_text(messages);
    assert_ne!(code, ERROR, "{:?}", (!messages.is_null()).then(|| CStr::from_ptr(messages)));
    free_messages(messages);
    code == OK
}

fn list<T>(items: &[T]) -> List<T> {
    List { items: items.as_ptr(), count: items.len() as u32 }
}

unsafe fn items<'a, T>(items: *const T, count: u32) -> &'a mut [T] {
    if count == 0 { &mut [] } else { std::slice::from_raw_parts_mut(items.cast_mut(), count as _) }
}

/// Hangs a structure in the chain. It must then stay where it is.
unsafe fn chain<T: Chained>(info: &mut CompileInfo, structure: *mut T) {
    let link = structure.cast::<Link>();
    link.write(Link { kind: T::KIND, next: std::mem::replace(&mut info.link.next, link) });
}

pub unsafe fn run(container: &[u8], text: &CStr, script: &[u8]) -> bool {
    extern "C" fn discard(_: *const c_void, _: *const c_char) {}
    set_log_relay(discard, std::ptr::dangling());
    let source = Code { bytes: container.as_ptr(), size: container.len() };
    take_apart(&source, text);
    root_signature(&source, script);

    let (source_type, target_type, log_level) = (SOURCE_DXBC, TARGET_SPIRV, LOG_WARNING);
    let info = CompileInfo { source, source_type, target_type, log_level, ..zeroed() };
    let mut scanned: Scanned = zeroed();
    let mut scan_info = info;
    scanned.hang_in(&mut scan_info);
    let is_scanned = succeeds(|messages| scan(&scan_info, messages));
    let is_compiled = translate(info, &scanned, text, script);
    if is_scanned {
        scanned.free();
    }
    is_compiled
}

/// The structures that a scan fills.
struct Scanned(
    ScanDescriptors,
    ScanPairs,
    ScanSignatures,
    ScanTessellator,
    ScanThreadGroup,
    ScanDenormals,
);

impl Scanned {
    unsafe fn hang_in(&mut self, info: &mut CompileInfo) {
        chain(info, &mut self.0);
        chain(info, &mut self.1);
        chain(info, &mut self.2);
        chain(info, &mut self.3);
        chain(info, &mut self.4);
        chain(info, &mut self.5);
    }

    unsafe fn free(&mut self) {
        let elements = self.2.lists.iter().flat_map(|list| items(list.items, list.count));
        elements.for_each(|element| read_text(element.semantic));
        free_scan_descriptor_info(&mut self.0);
        free_scan_combined_resource_sampler_info(&mut self.1);
        free_scan_signature_info(&mut self.2);
    }
}

unsafe fn take_apart(source: &Code, text: &CStr) {
    let (mut parts, mut code, mut inputs) = zeroed();
    if succeeds(|messages| parse_dxbc(source, 1, &mut parts, messages)) {
        succeeds(|it| serialize_dxbc(parts.section_count, parts.sections, &mut code, it));
        free_shader_code(&code);
        free_dxbc(&parts);
    }
    if succeeds(|messages| parse_input_signature(source, &mut inputs, messages)) {
        black_box(find_signature_element(&inputs, text.as_ptr(), 0, 0).as_ref().copied());
        free_shader_signature(&mut inputs);
    }
}

/// Parses a root signature, changes its numbers as a careless caller might, and hands it back.
unsafe fn root_signature(source: &Code, script: &[u8]) {
    let mut root: VersionedRoot = zeroed();
    if !succeeds(|messages| parse_root_signature(source, &mut root, messages)) {
        return;
    }
    let RootDescription { parameters, parameter_count, samplers, sampler_count, .. } =
        root.description;
    let mut numbers = vec![&raw mut root.description.flags];
    numbers.extend(
        items(samplers, sampler_count).as_flattened_mut().iter_mut().map(std::ptr::from_mut),
    );
    for slot in items(parameters, parameter_count) {
        let RootTable { count, ranges } = slot.content.table;
        let words = match slot.kind {
            0 => items(ranges, count * (4 + root.version)),
            _ => &mut slot.content.words,
        };
        numbers.extend(words.iter_mut().chain([&mut slot.visibility]).map(std::ptr::from_mut));
    }
    for (_, mut rng) in settings::each(script) {
        numbers[rng.usize(..numbers.len())].write(usually_below(8, &mut rng));
    }
    let mut code = Code::EMPTY;
    succeeds(|messages| serialize_root_signature(&root, &mut code, messages));
    free_shader_code(&code);
    for version in 0..4 {
        let mut converted = zeroed();
        if succeeds(|_| convert_root_signature(&mut converted, version, &root)) {
            free_root_signature(&mut converted);
        }
    }
    free_root_signature(&mut root);
}

/// What the lists of a compile info point to.
#[derive(Default)]
struct Lists {
    options: Vec<CompileOption>,
    bindings: Vec<ResourceBinding>,
    push_constants: Vec<PushConstants>,
    pairs: Vec<PairBinding>,
    counters: Vec<CounterBinding>,
    offsets: Vec<Offset>,
    extensions: Vec<u32>,
    parameters: Vec<Parameter>,
    wide_parameters: Vec<WideParameter>,
    swizzles: Vec<u32>,
    captures: Vec<FeedbackElement>,
    strides: Vec<u32>,
    links: Vec<VaryingLink>,
}

impl Lists {
    /// Binds all that the scan found, with a mistake here and there.
    unsafe fn bind(&mut self, scanned: &Scanned, combines: bool, rng: &mut Rng) {
        let mut next = 0;
        let mut place = |count, rng: &mut Rng| {
            next += 1;
            let count = if rng.u8(..4) == 0 { usually_below(3, rng) } else { count };
            Place { set: usually_below(2, rng), binding: next, count }
        };
        let (visibility, flags) = (0, BINDING_BUFFER | BINDING_IMAGE);
        for found in items(scanned.0.list.items, scanned.0.list.count) {
            let Descriptor { class, space, index, count, .. } = *found;
            let [place, second] = [(); 2].map(|()| place(count, rng));
            self.bindings.push(ResourceBinding { class, space, index, visibility, flags, place });
            self.counters.push(CounterBinding {
                space,
                index,
                visibility,
                place: second,
                opengl_offset: 0,
            });
            let pushed_index = usually_below(3, rng).wrapping_sub(1);
            self.offsets.push(Offset { fixed: usually_below(2, rng), pushed_index });
        }
        for &mut pair in items(scanned.1.list.items, scanned.1.list.count * u32::from(combines)) {
            self.pairs.push(PairBinding { pair, visibility, flags, place: place(1, rng) });
        }
    }

    unsafe fn capture(&mut self, outputs: &List<Element>, rng: &mut Rng) {
        let output = rng.choice(&*items(outputs.items, outputs.count));
        let [first_component, components, buffer] =
            [1, 5, 4].map(|it| usually_below(it, rng) as u8);
        self.captures.push(FeedbackElement {
            stream: output.map_or(0, |it| it.stream),
            semantic: output.filter(|_| rng.u8(..8) != 0).map_or(null(), |it| it.semantic),
            semantic_index: output.map_or(0, |it| it.semantic_index),
            first_component,
            components,
            buffer,
        });
        self.strides.extend(rng.bool().then(|| usually_below(16, rng) << 2));
    }

    unsafe fn link(&mut self, [inputs, outputs, _]: &[List<Element>; 3], rng: &mut Rng) {
        let (inputs, mut count) = (if rng.bool() { inputs } else { outputs }, 0);
        self.links.resize(inputs.count as usize, zeroed());
        build_varying_map(outputs, inputs, &mut count, self.links.as_mut_ptr());
        self.links.truncate(count as usize);
        let [output_element, input_register, input_mask] =
            [9, 9, 16].map(|it| usually_below(it, rng));
        self.links.extend(rng.bool().then_some(VaryingLink {
            output_element,
            input_register,
            input_mask,
        }));
    }
}

unsafe fn translate(mut info: CompileInfo, scanned: &Scanned, text: &CStr, script: &[u8]) -> bool {
    let mut lists = Lists::default();
    let (mut target, mut domain, mut offsets): (SpirvTarget, DomainTarget, Offsets) = zeroed();
    for (setting, mut rng) in settings::each(script) {
        let [a, b, c] = [12, 3, 4].map(|usual| usually_below(usual, &mut rng));
        match setting % 20 {
            0 | 1 => lists.options.push(CompileOption { name: a, value: b }),
            2 => lists.options.push(CompileOption { name: 4, value: a }),
            3 | 4 => lists.bind(scanned, rng.bool(), &mut rng),
            5 => lists.push_constants.push(PushConstants {
                space: 0,
                index: b,
                visibility: 0,
                offset: c << 2,
                size: a << 2,
            }),
            6 => (offsets.table_offset, offsets.table_count) = (a << 2, 1),
            7 => lists.extensions.extend([a, b, c]),
            8 => lists.parameters.push(Parameter { name: a, source: b, data_type: 1, value: c }),
            9 => lists.swizzles.push(rng.u32(..)),
            10 => lists.capture(&scanned.2.lists[1], &mut rng),
            11 => lists.link(&scanned.2.lists, &mut rng),
            12 => (target.environment, target.dual_source_blending) = (c, b as u8),
            13 => (domain.primitive, domain.partitioning) = (b, c),
            14 => (target.entry_point, info.source_name) = (text.as_ptr(), text.as_ptr()),
            16 => lists.options.push(CompileOption { name: 14 + b.min(2), value: c }),
            17..=19 => lists.wide_parameters.extend((0..4).map(|_| WideParameter {
                name: usually_below(23, &mut rng),
                source: 1 + usually_below(1, &mut rng) % 4,
                data_type: 1,
                value: WideValue { words: [c, b, a << 2, 0] },
            })),
            _ => (info.target_type, info.log_level) = (c, b),
        }
    }
    List { items: info.options, count: info.option_count } = list(&lists.options);
    List { items: target.parameters, count: target.parameter_count } = list(&lists.parameters);
    (target.extensions, target.output_swizzles) = (list(&lists.extensions), list(&lists.swizzles));
    (offsets.bindings, offsets.counters) = (lists.offsets.as_ptr(), lists.offsets.as_ptr());
    let mut interface = Interface {
        bindings: list(&lists.bindings),
        push_constants: list(&lists.push_constants),
        pairs: list(&lists.pairs),
        counters: list(&lists.counters),
        ..zeroed()
    };
    let mut feedback =
        Feedback { elements: list(&lists.captures), strides: list(&lists.strides), ..zeroed() };
    let mut map = VaryingMap { links: list(&lists.links), ..zeroed() };
    let mut parameters = Parameters { list: list(&lists.wide_parameters), ..zeroed() };
    (parameters.list.count != 0).then(|| chain(&mut info, &mut parameters));
    chain(&mut info, &mut interface);
    chain(&mut info, &mut target);
    chain(&mut info, &mut domain);
    (offsets.table_count != 0).then(|| chain(&mut info, &mut offsets));
    (feedback.elements.count != 0).then(|| chain(&mut info, &mut feedback));
    (map.links.count != 0).then(|| chain(&mut info, &mut map));

    // This thread has seen other chains, and a new one has seen none.
    let (result, shared) = (compiled(info), AtomicPtr::new(&mut info));
    let anew = thread::scope(|scope| scope.spawn(|| compiled(*shared.into_inner())).join());
    assert!(result == anew.unwrap(), "earlier calls change the result");
    let Some(bytes) = result else { return false };
    if info.target_type == TARGET_SPIRV {
        let words: Vec<_> = bytes.as_chunks().0.iter().map(|it| u32::from_ne_bytes(*it)).collect();
        let is_1_1 = target.environment == 3;
        validator::assert_valid(&words, if is_1_1 { Target::Vulkan1_1 } else { Target::Vulkan1_0 });
    }
    true
}

unsafe fn compiled(mut info: CompileInfo) -> Option<Vec<u8>> {
    let (mut scanned, mut code): (Scanned, Code) = zeroed();
    scanned.hang_in(&mut info);
    succeeds(|messages| compile(&info, &mut code, messages)).then(|| {
        let bytes = items(code.bytes, code.size as u32).to_vec();
        free_shader_code(&code);
        scanned.free();
        bytes
    })
}
