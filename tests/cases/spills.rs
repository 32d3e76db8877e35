//! Past a budget of phis, registers live in variables. The shaders are too long to write out.

use dxspv::unstable::ParsedModule;
use dxspv::unstable::exec::{Case, Judgement, Vulkan};
use rspirv::spirv::{Op, StorageClass};

const TEMPS: u32 = 60;
const PASSES: u32 = 3;

/// Each of three passes adds to every temp in turn its number. The loop is left after as many
/// additions as `cb0` says, and `u0` takes the temps' sum.
fn loop_with_many_exits() -> String {
    let each = |line: &dyn Fn(u32) -> String| (1..=TEMPS).map(line).collect::<String>();
    let starts = each(&|temp| format!("mov r{temp}.x, l(1000)\n"));
    let steps = each(&|temp| {
        format!("iadd r{temp}.x, r{temp}.x, l({temp})\niadd r0.x, r0.x, l(-1)\nbreakc_z r0.x\n")
    });
    let sum = each(&|temp| format!("iadd r0.z, r0.z, r{temp}.x\n"));
    format!(
        "mov r0.x, cb0[0].x\nmov r0.yz, l(0, {PASSES}, 0, 0)\n{starts}\
         loop\n{steps}iadd r0.y, r0.y, l(-1)\nbreakc_z r0.y\nendloop\n{sum}store_raw u0.x, l(0), r0.z\nret"
    )
}

fn sum_after(additions: u32) -> u32 {
    1000 * TEMPS + (1..=TEMPS).cycle().take(additions.min(PASSES * TEMPS) as usize).sum::<u32>()
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn spilled_temps_keep_their_values_at_every_exit() {
    let listing = format!(
        "cs_5_0\ndcl_constantbuffer cb0[1], immediateIndexed\ndcl_uav_raw u0\n\
         dcl_thread_group 1, 1, 1\n{}",
        loop_with_many_exits()
    );
    let runs: String = [1, 2, TEMPS, TEMPS + 1, 2 * TEMPS + 17, 9999]
        .map(|additions| format!("cb0 = {additions}; expect u0 = {}\n", sum_after(additions)))
        .concat();
    let shader = listing.replace('\n', "\n    ");
    let case = Case::parse(&format!("dxspv case 1\nshader\n    {shader}\nu0 = 0\n{runs}")).unwrap();

    let listing = &case.listings[0];
    let translation = dxspv::translate(&listing.container, &listing.options).unwrap();
    let instructions = ParsedModule::parse(translation.words()).unwrap().instructions;
    let variables = instructions.iter().filter(|it| {
        it.class.opcode == Op::Variable
            && it.operands[0].unwrap_storage_class() == StorageClass::Private
    });
    assert!(variables.count() >= TEMPS as usize, "the loop no longer passes the budget");

    let mut vulkan = Vulkan::validating().unwrap();
    assert_eq!(case.runs.len(), 6);
    for run in &case.runs {
        assert!(matches!(run.judge(&vulkan.run(&run.job)), Judgement::Passed), "line {}", run.line);
    }
}
