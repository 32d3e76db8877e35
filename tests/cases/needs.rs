//! The runner takes a device's features and a layout's push constants from reflection, so the
//! validation layer speaks up when reflection is wrong.

use std::collections::BTreeSet;

use dxspv::unstable::exec::{Case, Executor, Failure, Judgement, Needs, Run, Vulkan};
use dxspv::{Feature, Features, RootSignature, RootSignatureVersion};

use super::{is_filtered, runs};

const ROOT_CONSTANTS: &str = include_str!("../../corpus/binding/root_constants.case");

/// Those whose absence the layer can't notice. `modules.rs` checks their capabilities instead.
const UNNOTICED: &[Feature] = {
    use Feature::*;
    &[
        // Properties, and an extension without a flag.
        SignedZeroInfNanPreserveFloat32,
        SignedZeroInfNanPreserveFloat64,
        DenormFlushToZeroFloat32,
        DenormPreserveFloat64,
        FullyCovered,
        StencilExport,
        // The blend state and the viewports of the same jobs need them too.
        DualSrcBlend,
        MultiViewport,
        // Vulkan 1.3 allows their capabilities without them.
        StorageImageExtendedFormats,
        StorageImageReadWithoutFormat,
        StorageImageWriteWithoutFormat,
        // They only change results.
        RobustBufferAccess2,
        RobustImageAccess2,
        // `an_empty_slot_needs_null_descriptors` has it.
        NullDescriptor,
    ]
};

/// The runner, unless `DXSPV_VALIDATION=0` would let the invalid calls reach the driver.
fn validating() -> Option<Vulkan> {
    Some(Vulkan::validating().unwrap()).filter(Vulkan::is_validating)
}

fn complaint(vulkan: &mut Vulkan, run: &Run, change: impl FnOnce(&mut Needs)) -> Option<String> {
    match vulkan.run_with(&run.job, change) {
        Err(Failure::Failed(message)) if message.starts_with("validation: ") => Some(message),
        _ => None,
    }
}

/// What reflection lists for a run that the device can run.
fn needs_of(vulkan: &Vulkan, run: &Run) -> Option<Needs> {
    vulkan.needs(&run.job).ok().filter(|_| run.is_for(Executor::Vulkan) && run.error.is_none())
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_feature_that_reflection_forgets_is_noticed() {
    let Some(mut vulkan) = validating().filter(|_| !is_filtered()) else { return };
    let runs: Vec<_> = runs().filter_map(|(_, run)| Some((run, needs_of(&vulkan, run)?))).collect();
    let listed: Features = runs.iter().flat_map(|(_, needs)| needs.features.iter()).collect();
    assert!(listed.contains(Feature::Maintenance4), "{listed:?}");
    for feature in listed.iter().filter(|feature| !UNNOTICED.contains(feature)) {
        let mut listing = runs.iter().filter(|(_, needs)| needs.features.contains(feature));
        let is_noticed = listing.any(|(run, _)| {
            let forget = |needs: &mut Needs| needs.features = needs.features.without(feature);
            complaint(&mut vulkan, run, forget).is_some()
                && run.judge(&vulkan.run(&run.job)) == Judgement::Passed
        });
        assert!(is_noticed, "no run fails without {feature}");
    }
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn an_empty_slot_needs_null_descriptors() {
    let Some(mut vulkan) = validating() else { return };
    let mut run = Case::parse(ROOT_CONSTANTS).unwrap().runs.remove(0);
    run.job.resources.remove(&"u0".parse().unwrap());
    vulkan.run(&run.job).unwrap();
    let forget =
        |needs: &mut Needs| needs.features = needs.features.without(Feature::NullDescriptor);
    let message = complaint(&mut vulkan, &run, forget);
    assert!(message.as_ref().is_some_and(|it| it.contains("nullDescriptor")), "{message:?}");
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn an_extension_that_reflection_forgets_is_noticed() {
    let Some(mut vulkan) = validating().filter(|_| !is_filtered()) else { return };
    let mut tried = BTreeSet::new();
    for (place, run) in runs().filter(|(_, run)| run.job.options == dxspv::Options::new()) {
        let extensions = needs_of(&vulkan, run).into_iter().flat_map(|needs| needs.extensions);
        // Robustness changes what valid modules do, so nothing is invalid without it.
        for extension in extensions.filter(|&it| it != "VK_EXT_robustness2" && tried.insert(it)) {
            let forget = |needs: &mut Needs| assert!(needs.extensions.remove(extension));
            let is_noticed = complaint(&mut vulkan, run, forget).is_some();
            assert!(is_noticed || run.job.draw.targets.conservative, "{place}: {extension}");
        }
    }
    assert!(!tried.is_empty());
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_push_constant_range_that_misses_bytes_or_stages_is_noticed() {
    let Some(mut vulkan) = validating() else { return };
    let case = Case::parse(ROOT_CONSTANTS).unwrap();
    for (run, text, rule) in [
        (0, "RootConstants(num32BitConstants=4, b0)", "layout-10069"),
        (1, "RootConstants(num32BitConstants=4, b0, visibility=SHADER_VISIBILITY_VERTEX)", "07987"),
    ] {
        let run = &case.runs[run];
        let signature = RootSignature::from_text(text, RootSignatureVersion::V1_1).unwrap();
        let block = signature.push_constant_block(&dxspv::Options::new());
        let message = complaint(&mut vulkan, run, |needs| needs.push_constants = block);
        assert!(message.as_ref().is_some_and(|it| it.contains(rule)), "{text}: {message:?}");
    }
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_root_signatures_push_constant_range_makes_a_valid_pipeline() {
    let mut vulkan = Vulkan::validating().unwrap();
    let case = Case::parse(ROOT_CONSTANTS).unwrap();
    let texts: Vec<_> = ROOT_CONSTANTS.split('"').filter(|it| it.starts_with("Root")).collect();
    assert_eq!(texts.len(), case.runs.len());
    for (run, text) in case.runs.iter().zip(texts) {
        let signature = RootSignature::from_text(text, RootSignatureVersion::V1_1).unwrap();
        let block = signature.push_constant_block(&run.job.options);
        let outcome = vulkan.run_with(&run.job, |needs| needs.push_constants = block);
        assert_eq!(run.judge(&outcome), Judgement::Passed, "{text}");
    }
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn jobs_that_need_the_same_share_a_device() {
    let mut vulkan = Vulkan::validating().unwrap();
    let run = &Case::parse(ROOT_CONSTANTS).unwrap().runs[0];
    let more = |needs: &mut Needs| needs.features = needs.features.with(Feature::ImageCubeArray);
    for _ in 0..2 {
        vulkan.run(&run.job).unwrap();
        vulkan.run_with(&run.job, more).unwrap();
    }
    assert_eq!(vulkan.devices_created(), 2);
}
