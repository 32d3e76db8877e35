//! The Vulkan runner notices what it should.

use dxspv::unstable::exec::{Case, Failure, Job, Vulkan};
use dxspv::{Feature, Limit, Options};

const READS_A_SAMPLE: &str = "\
dxspv case 1
shader
    cs_5_0
    dcl_resource_texture2dms(4) (uint,uint,uint,uint) t0
    dcl_uav_raw u0
    dcl_temps 1
    dcl_thread_group 1, 1, 1
    ldms r0.x, l(0, 0, 0, 0), t0.xyzw, l(0)
    store_raw u0.x, l(0), r0.x
u0 = 0
t0 texture2dms uint1 1x1 = 5; expect u0 = 5
t0 texture2dms uint1 1x1 samples=4 = 5 6 7 8; expect u0 = 5
";

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_validation_message_fails_one_job() {
    let mut vulkan = Vulkan::validating().unwrap();
    let case = Case::parse(READS_A_SAMPLE).unwrap();
    let demoted = Options::new().with_sample_count("t0".parse().unwrap(), 1);
    let [one, four] = [0, 1].map(|at| case.runs[at].job.clone());
    let demote = |job: &Job| Job { options: demoted.clone(), ..job.clone() };
    for (wrong, right) in [(one.clone(), four.clone()), (demote(&four), demote(&one))] {
        if vulkan.is_validating() {
            let Err(Failure::Failed(message)) = vulkan.run(&wrong) else { panic!("it ran") };
            assert!(message.contains("VUID-RuntimeSpirv-samples"), "{message}");
        }
        assert!(case.runs[0].expectations[0].is_met_by(&vulkan.run(&right).unwrap()));
    }
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_rule_is_reported_however_often_it_is_broken() {
    let mut vulkan = Vulkan::validating().unwrap();
    let wrong = &Case::parse(READS_A_SAMPLE).unwrap().runs[0].job;
    for _ in 0..if vulkan.is_validating() { 12 } else { 0 } {
        let Err(Failure::Failed(message)) = vulkan.run(wrong) else { panic!("it ran") };
        assert!(message.contains("VUID-RuntimeSpirv-samples"), "{message}");
    }
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn a_described_run_keeps_to_the_limits_of_the_device() {
    let mut vulkan = Vulkan::validating().unwrap().described();
    let device = vulkan.device().clone();
    // Vulkan 1.3 guarantees these.
    assert!(device.limit(Limit::MaxBoundDescriptorSets) >= Some(4));
    assert!(device.limit(Limit::MaxComputeWorkGroupSizeZ) >= Some(64));
    assert_eq!(device.features(), vulkan.features());
    if vulkan.name().starts_with("llvmpipe") {
        assert!(device.features().contains(Feature::Float16));
    }
    let greedy = READS_A_SAMPLE.replace("dcl_temps 1", "dcl_temps 1\n    dcl_tgsm_raw g0, 1048576");
    let greedy = greedy.replace("store_raw u0", "store_raw g0.x, r0.x, l(1)\n    store_raw u0");
    let result = vulkan.run(&Case::parse(&greedy).unwrap().runs[1].job);
    let Err(Failure::Skipped(reason)) = result else { panic!("{result:?}") };
    assert!(reason.contains("maxComputeSharedMemorySize of 1048576"), "{reason}");
}
