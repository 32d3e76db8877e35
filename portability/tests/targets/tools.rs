//! The two translators, as MoltenVK and wgpu call them.

use std::collections::BTreeMap;
use std::error::Error;
use std::process::Command;
use std::sync::LazyLock;

use dxspv::{Stage, Translation};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, back, front};
use rspirv::binary::Assemble;
use rspirv::dr::Operand;
use rspirv::spirv::{Op, StorageClass};

/// `SPIRV_CROSS` names another program than `spirv-cross`.
fn spirv_cross() -> Command {
    Command::new(std::env::var_os("SPIRV_CROSS").unwrap_or("spirv-cross".into()))
}

const MISSING: &str = "spirv-cross didn't run; Debian has it under that name";
/// Newer versions need it to check the bounds of buffers in a runtime array.
const RICH_DESCRIPTORS: &str = "--msl-runtime-array-rich-descriptor";

static HAS_RICH_DESCRIPTORS: LazyLock<bool> = LazyLock::new(|| {
    let help = spirv_cross().arg("--help").output().expect(MISSING).stderr;
    String::from_utf8_lossy(&help).contains(RICH_DESCRIPTORS)
});

/// Metal's source.
pub fn to_metal(translation: &Translation) -> Result<String, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, translation.to_bytes()).unwrap();
    let mut command = spirv_cross();
    command.arg(file.path()).args(["--msl", "--msl-version", "30100"]);
    command.args(HAS_RICH_DESCRIPTORS.then_some(RICH_DESCRIPTORS));
    command.args(["--msl-texture-1d-as-2d", "--msl-texture-buffer-native"]);
    let bindings = translation.reflection().bindings();
    if bindings.iter().any(|binding| binding.descriptor_count() != Some(1)) {
        command.args(["--msl-argument-buffers", "--msl-argument-buffer-tier", "1"]);
        for binding in bindings {
            command.args(["--msl-device-argument-buffer", &binding.set().to_string()]);
        }
    }
    match translation.reflection().stage() {
        Stage::Hull => command.arg("--msl-multi-patch-workgroup"),
        Stage::Domain => command.arg("--msl-raw-buffer-tese-input"),
        _ => &mut command,
    };
    let output = command.output().expect(MISSING);
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

fn with_causes(error: impl Error) -> String {
    let causes = std::iter::successors(Some(&error as &dyn Error), |&it| it.source());
    Vec::from_iter(causes.map(ToString::to_string)).join(": ")
}

/// Allows WebGPU's own features, and none that only wgpu has.
fn validate(module: &Module) -> Result<ModuleInfo, String> {
    let features = Capabilities::default()
        | Capabilities::CLIP_DISTANCES
        | Capabilities::DUAL_SOURCE_BLENDING
        | Capabilities::IMMEDIATES
        | Capabilities::LINEAR_INTERPOLATION
        | Capabilities::PRIMITIVE_INDEX;
    let verdict = Validator::new(ValidationFlags::all(), features).validate(module);
    verdict.map_err(|error| with_causes(error.into_inner()))
}

/// The text, and what naga makes of that when it reads it again.
pub fn to_wgsl(words: &[u32]) -> Result<(String, Module, ModuleInfo), String> {
    // naga recurses through expressions, and a debug build of it has large frames.
    let thread = std::thread::Builder::new().stack_size(256 << 20);
    std::thread::scope(|scope| {
        let work = thread.spawn_scoped(scope, || write_and_read(words)).unwrap();
        work.join().unwrap_or_else(|_| Err("naga panicked".into()))
    })
}

fn write_and_read(words: &[u32]) -> Result<(String, Module, ModuleInfo), String> {
    let options = front::spv::Options { adjust_coordinate_space: false, ..Default::default() };
    let module = front::spv::Frontend::new(words.iter().copied(), &options).parse();
    let module = module.map_err(with_causes)?;
    let text =
        back::wgsl::write_string(&module, &validate(&module)?, back::wgsl::WriterFlags::empty());
    let text = text.map_err(with_causes)?;
    let again = |problem| format!("in its own WGSL: {problem}");
    let module = front::wgsl::parse_str(&text).map_err(with_causes).map_err(again)?;
    let info = validate(&module).map_err(again)?;
    Ok((text, module, info))
}

/// What wgpu would give a Vulkan driver for the WGSL of a module. `constants` are the
/// specialization constants, by id.
pub fn through_wgsl(words: &[u32], constants: &BTreeMap<u32, u32>) -> Result<Vec<u32>, String> {
    let (_, module, info) = to_wgsl(words)?;
    let ids = module.overrides.iter().filter_map(|(_, constant)| constant.id);
    let value = |id: u16| Some((id.to_string(), f64::from(*constants.get(&id.into())?)));
    let values = ids.filter_map(value).collect();
    let specialized = back::pipeline_constants::process_overrides(&module, &info, None, &values);
    let (module, info) = specialized.map_err(with_causes)?;
    let flags = back::spv::WriterFlags::empty();
    let options = back::spv::Options { lang_version: (1, 3), flags, ..Default::default() };
    let words = back::spv::write_vec(&module, &info, &options, None).map_err(with_causes)?;
    Ok(without_strides_in_shared_memory(&words))
}

/// naga gives every array a stride, which the validation layer forbids in group shared memory.
fn without_strides_in_shared_memory(words: &[u32]) -> Vec<u32> {
    let mut module = rspirv::dr::load_words(words).unwrap();
    let shared = Operand::StorageClass(StorageClass::Workgroup);
    let pointers =
        module.types_global_values.iter().filter(|it| it.class.opcode == Op::TypePointer);
    let arrays =
        Vec::from_iter(pointers.filter(|it| it.operands[0] == shared).map(|it| &it.operands[1]));
    module.annotations.retain(|it| !arrays.contains(&&it.operands[0]));
    module.assemble()
}
