//! Properties of random, well-formed programs of every stage.
//!
//! `DXSPV_SEEDS=100..2000` tries other seeds, and `DXSPV_FAILURES=DIR` keeps a shortened listing
//! and the options of each kind of failure.

use std::collections::BTreeSet;

use dxspv::unstable::vocabulary::{all_terms, terms_of};

use crate::generate::{STAGES, generate};
use crate::support::*;

#[test]
fn random_programs_round_trip_without_annotations() {
    for (stage, seed) in
        STAGES.into_iter().flat_map(|stage| seeds(0..25).map(move |it| (stage, it)))
    {
        let listing = generate(stage, seed).listing;
        let (printed, _) = round_trip(&assembled(&listing)).unwrap_or_else(|error| {
            panic!("{stage:?} seed {seed}: {error}\n{listing}");
        });
        assert!(!printed.contains('@'), "{stage:?} seed {seed}:\n{printed}");
    }
}

#[test]
fn random_programs_use_the_whole_vocabulary() {
    let mut unused = all_terms();
    // Only a debug layer has this register.
    unused.remove(&("operand", "vCycleCounter"));
    for (seed, stage) in (0..100).flat_map(|seed| STAGES.map(|stage| (seed, stage))) {
        let shader = decoded(&assembled(&generate(stage, seed).listing));
        unused = &unused - &terms_of(shader.program());
        if unused.is_empty() {
            break;
        }
    }
    assert_eq!(unused, BTreeSet::new());
}

#[cfg(feature = "exec")]
#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn random_programs_give_valid_spirv() {
    use dxspv::{Driver, ErrorKind, Feature, Options, Target};

    use crate::faults::{Faults, fault_of};
    use crate::generate::options::{random_options, with_fewer_features};

    let mut faults = Faults::default();
    for (seed, stage) in seeds(0..12).flat_map(|seed| STAGES.map(|stage| (seed, stage))) {
        let generated = generate(stage, seed);
        let dxbc = assembled(&generated.listing);
        let random = random_options(&generated, &decoded(&dxbc), seed << 3 | stage as u64);
        let mut runs = Vec::new();
        for target in [Target::Vulkan1_0, Target::Vulkan1_3] {
            for combined in [false, true] {
                let options = Options::new().with_target(target).with_combined_samplers(combined);
                runs.push((options, &[][..]));
            }
        }
        runs.push((
            with_fewer_features(&random, seed << 3 | stage as u64),
            &[ErrorKind::MissingFeature],
        ));
        for driver in [Driver::MoltenVk, Driver::WebGpu] {
            let lacks = &[ErrorKind::MissingFeature, ErrorKind::Unsupported];
            let features = random.features().without(Feature::FloatControls2);
            runs.push((random.clone().with_driver(driver).with_features(features), lacks));
        }
        runs.push((random, &[]));
        for (options, excused) in runs {
            let check =
                |dxbc: &[u8]| fault_of(dxbc, &options, |error| excused.contains(&error.kind()));
            if let Some(fault) = check(&dxbc) {
                let name = format!("{}-{seed}", stage.name());
                faults.add(&name, &fault, &generated.listing, &options, check);
                break;
            }
        }
    }
    faults.assert_none();
}

#[cfg(feature = "exec")]
#[test]
#[ignore = "needs spirv-val; run tools/test"]
fn random_outputs_pass_through_a_valid_geometry_shader() {
    use dxspv::Primitive::*;
    use dxspv::{Shader, Stage, Translator};

    use crate::generate::options::random_options;

    let primitives = [Point, Line, Triangle, LineAdjacency, TriangleAdjacency];
    for (seed, primitive) in seeds(0..10).zip(primitives.into_iter().cycle()) {
        let generated = generate(if seed % 2 == 0 { Stage::Vertex } else { Stage::Domain }, seed);
        let before = decoded(&assembled(&generated.listing));
        let shader = Shader::pass_through(before.output_signature(), primitive).unwrap();
        let options = random_options(&generated, &shader, seed);
        let module = Translator::new().translate_shader(&shader, &options);
        let module = module.unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert_eq!(
            crate::common::validate(module.words(), options.target()),
            Ok(()),
            "seed {seed}"
        );
    }
}
