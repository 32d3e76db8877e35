//! Outside shaders. `DXSPV_COMPARE=all` takes every one instead of a share, and any other value
//! those whose path contains it.

use std::collections::BTreeMap;

use dxspv::unstable::exec::{Verdict, Vulkan, compare_with};
use dxspv::{Feature, Options, Shader, Translation, Translator};

use crate::running::{Route, is_lack, run};
use crate::{cause, common, lines, options_for, show, tools};

/// Those that translate with the default options. One in `share` is taken, by its checksum.
fn shaders(share: u8) -> Vec<(String, Shader)> {
    let wanted = std::env::var("DXSPV_COMPARE").ok();
    let options = Options::new().with_ignore_checksum(true);
    let load = |path: std::path::PathBuf| {
        let shader = Shader::decode(&std::fs::read(&path).unwrap(), &options).ok()?;
        let name = path.display().to_string();
        let is_taken = match wanted.as_deref() {
            Some(part) => part == "all" || name.contains(part),
            None => shader.checksum()[1].is_multiple_of(share),
        };
        (is_taken && Translator::new().reflect(&shader, &options).is_ok()).then_some((name, shader))
    };
    common::outside_shaders().into_iter().filter_map(load).collect()
}

/// What the device lacks, dxspv must refuse. The tool must take all the rest.
fn count_taken(device: &str, tool: impl Fn(&Translation) -> Result<(), String>) {
    let (options, shaders) = (options_for(device), shaders(4));
    let (mut taken, mut refused, mut failures) = (0, BTreeMap::new(), Vec::new());
    for (name, shader) in &shaders {
        match Translator::new().translate_shader(shader, &options).map(|it| tool(&it)) {
            Ok(Ok(())) => taken += 1,
            Ok(Err(problem)) => failures.push(format!("{name}: {problem}")),
            Err(error) => {
                assert!(is_lack(error.kind()), "{name}: {error}");
                *refused.entry(cause(error.message())).or_default() += 1;
            }
        }
    }
    let (total, lines) = (shaders.len(), lines(&refused, "refused"));
    show(&format!("{device}: {taken} of {total} taken, and {} failed\n{lines}", failures.len()));
    assert!(failures.is_empty(), "\n{}", failures.join("\n"));
    assert!(taken > total / 2);
}

#[test]
#[ignore = "needs spirv-cross and DXSPV_CORPUS; run tools/test"]
fn outside_shaders_become_metal() {
    count_taken("moltenvk", |module| tools::to_metal(module).map(drop));
}

#[test]
#[ignore = "needs DXSPV_CORPUS; run tools/test"]
fn outside_shaders_become_wgsl() {
    count_taken("webgpu", |module| tools::to_wgsl(module.words()).map(drop));
}

fn agree(route: Route) {
    let mut vulkan = Vulkan::validating().unwrap();
    let (mut compared, mut reasons, mut failures) = (0, BTreeMap::new(), Vec::new());
    // MoltenVK computes minimum precision in 16 bits, which the interpreter must then allow.
    let mut options = Options::new();
    if route == Route::MoltenVk {
        let features = options.features().with(Feature::Float16);
        options = options.with_features(features);
    }
    for (name, shader) in shaders(32) {
        // If the driver crashes, this names the shader.
        eprintln!("{name}");
        match compare_with(&shader, &options, |job| run(&mut vulkan, route, job)) {
            Verdict::Compared { .. } => compared += 1,
            Verdict::Mismatched(description) => failures.push(format!("{name}: {description}")),
            Verdict::NotCompared(reason) => *reasons.entry(cause(&reason)).or_default() += 1,
        }
    }
    let lines = lines(&reasons, "not compared");
    show(&format!("{route:?}: {compared} agree, and {} don't\n{lines}", failures.len()));
    failures.iter().for_each(|failure| show(&format!("{failure}\n")));
    // WGSL need not keep NaN, and made-up inputs lead a rare shader to one, as in pow(0, 0).
    let most = if route == Route::MoltenVk { 0 } else { compared / 200 };
    assert!(compared > 0 && failures.len() <= most);
}

#[test]
#[ignore = "needs Vulkan and DXSPV_CORPUS; run tools/test"]
fn outside_shaders_agree_with_modules_for_moltenvk() {
    agree(Route::MoltenVk);
}

#[test]
#[ignore = "needs Vulkan and DXSPV_CORPUS; run tools/test"]
fn outside_shaders_agree_with_modules_for_webgpu() {
    agree(Route::WebGpu);
}

#[test]
#[ignore = "needs Vulkan and DXSPV_CORPUS; run tools/test"]
fn outside_shaders_agree_by_way_of_wgsl() {
    agree(Route::Wgsl);
}
