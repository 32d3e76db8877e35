//! Outside shaders on generated inputs. `DXSPV_COMPARE=all` takes every one instead of a share,
//! and any other value those whose path contains it.

use std::collections::BTreeMap;

use dxspv::unstable::exec::{Verdict, Vulkan, compare};
use dxspv::{Options, Shader, Stage};

use crate::common::models::Model;

/// By default one shader in so many is taken, chosen by its checksum.
const SHARE: u8 = 24;

#[test]
#[ignore = "needs Vulkan and DXSPV_CORPUS; run tools/test"]
fn outside_shaders_agree() {
    compare_outside_shaders(|_, options| options.clone(), 90);
}

#[test]
#[ignore = "needs Vulkan and DXSPV_CORPUS; run tools/test"]
fn outside_shaders_agree_in_every_binding_model() {
    for model in Model::ALL {
        println!("{model:?}");
        // Without sizes, a shader that leaves a buffer on every set of inputs can't be compared.
        let least_percent = if model == Model::RootAddresses { 70 } else { 90 };
        let options =
            |shader: &Shader, base: &Options| model.options(std::slice::from_ref(shader), base);
        compare_outside_shaders(options, least_percent);
    }
}

fn compare_outside_shaders(
    options_for: impl Fn(&Shader, &Options) -> Options,
    least_percent: usize,
) {
    let wanted = std::env::var("DXSPV_COMPARE").ok();
    let options = Options::new().with_ignore_checksum(true);
    let mut vulkan = Vulkan::validating().unwrap();
    let (mut compared, mut mostly_sharp, mut mismatched) = (0, 0, 0);
    let mut reasons: BTreeMap<String, Vec<String>> = BTreeMap::new();
    for path in crate::common::outside_shaders() {
        let Ok(shader) = Shader::decode(&std::fs::read(&path).unwrap(), &options) else { continue };
        let name = path.display().to_string();
        let is_taken = match wanted.as_deref() {
            Some(part) => part == "all" || name.contains(part),
            None => shader.checksum()[0] % SHARE == 0,
        };
        if !is_taken
            || !matches!(
                shader.program().stage(),
                Some(Stage::Compute | Stage::Vertex | Stage::Pixel)
            )
        {
            continue;
        }
        // If the driver crashes, this names the shader.
        eprintln!("{name}");
        match compare(&mut vulkan, &shader, &options_for(&shader, &options)) {
            Verdict::Compared { written, sharp } => {
                compared += 1;
                mostly_sharp += usize::from(sharp * 10 >= written * 9);
            }
            Verdict::Mismatched(description) => {
                println!("{name}: {description}");
                mismatched += 1;
            }
            Verdict::NotCompared(reason) => reasons.entry(reason).or_default().push(name),
        }
    }
    let total = compared + mismatched + reasons.values().map(Vec::len).sum::<usize>();
    for (reason, names) in &reasons {
        println!("{} not compared: {reason}\n  {}", names.len(), names.join("\n  "));
    }
    println!(
        "{compared} of {total} compared, {mostly_sharp} with 90% of their words sharp; {mismatched} mismatched"
    );
    assert_eq!(mismatched, 0);
    assert!(compared > 0 && compared * 100 >= total * least_percent, "too few were compared");
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn only_a_shader_with_a_defined_result_counts_as_compared() {
    let mut vulkan = Vulkan::validating().unwrap();
    let mut verdict = |code: &str| {
        let listing = format!(
            "cs_5_0\ndcl_constantbuffer cb0[1], immediateIndexed\ndcl_uav_raw u0\ndcl_temps 1\n\
             dcl_thread_group 1, 1, 1\n{code}\nret"
        );
        compare(&mut vulkan, &crate::shader(&listing).unwrap(), &Options::new())
    };
    let not_compared = |reason: &str| Verdict::NotCompared(reason.into());
    assert_eq!(verdict("nop"), not_compared("it writes nothing"));
    assert_eq!(verdict("loop\nendloop"), not_compared("it runs past the step limit"));
    assert_eq!(
        verdict("store_raw u0.x, l(0), r0.x"),
        not_compared("all that it writes is undefined or too inexact")
    );
    // The loop ends only if the constant is given a small integer.
    let counted = "mov r0.x, l(100)\nmov r0.y, cb0[0].z\nloop\nbreakc_z r0.y\niadd r0.xy, r0.xyxx, l(1, -1, 0, 0)\n\
                   endloop\nstore_raw u0.x, l(0), r0.x";
    assert_eq!(verdict(counted), Verdict::Compared { written: 2, sharp: 2 });
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn minimum_precision_may_be_16_bits_on_a_described_device() {
    let listing = "cs_5_0
        dcl_globalFlags refactoringAllowed | enableMinimumPrecision
        dcl_constantbuffer cb0[1], immediateIndexed
        dcl_uav_raw u0
        dcl_temps 1
        dcl_thread_group 1, 1, 1
        mul r0.xyzw {min16f}, cb0[0].xyzw {def32 as min16f}, l(0.3) {def32 as min16f}
        mov r0.xyzw, r0.xyzw {min16f as def32}
        store_raw u0.xyzw, l(0), r0.xyzw
        ret";
    let mut vulkan = Vulkan::validating().unwrap().described();
    let verdict = compare(&mut vulkan, &crate::shader(listing).unwrap(), &Options::new());
    assert!(matches!(verdict, Verdict::Compared { .. }), "{verdict:?}");
}
