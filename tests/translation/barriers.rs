//! Where the barrier workarounds put a barrier, and where one would hang the GPU.

use dxspv::{Options, Workaround};
use rspirv::spirv::Op;

use crate::module::{Module, compute};

/// A read and then a write of `g0`.
const RACE: &str = "ld_raw r9.x, l(0), g0.xxxx; store_raw g0.x, l(4), r9.x";
const THREAD: &str = "vThreadIDInGroupFlattened.x";

fn barriers_with(workaround: Workaround, body: &str) -> usize {
    let listing =
        compute(&format!("dcl_tgsm_raw g0, 8; dcl_tgsm_raw g1, 8; dcl_uav_raw u1; {body}"));
    let count = |options: &Options| Module::with(&listing, options).count(Op::ControlBarrier);
    count(&Options::new().with_workaround(workaround, true)) - count(&Options::new())
}

fn barriers(body: &str) -> usize {
    barriers_with(Workaround::SharedMemoryBarriers, body)
}

#[test]
fn uniform_flow_gets_them() {
    assert_eq!(barriers(RACE), 1);
    assert_eq!(barriers(&format!("if_nz cb0[0].x; {RACE}; endif")), 1);
    assert_eq!(
        barriers(&format!("switch vThreadGroupID.x; case l(1); {RACE}; break; endswitch")),
        1
    );
    assert_eq!(barriers(&format!("retc_nz cb0[0].x; {RACE}")), 1);
    // A temp is uniform again once it is written anew, and component by component.
    assert_eq!(
        barriers(&format!(
            "mov r0.xy, {THREAD}; mov r0.x, cb0[0].x; iadd r0.xy, r0.xyxx, l(1); if_nz r0.x; {RACE}; endif"
        )),
        1
    );
    // The second is for the write of one round and the read of the next.
    assert_eq!(
        barriers(&format!("loop; iadd r0.x, r0.x, l(1); breakc_nz r0.x; {RACE}; endloop")),
        2
    );
    // The shader's own barrier vouches for a loop on a value from memory.
    assert_eq!(
        barriers(&format!(
            "loop; ld_raw r0.x, l(0), u0.xxxx; breakc_z r0.x; {RACE}; sync_g_t; endloop"
        )),
        1
    );
}

#[test]
fn flow_that_parts_the_threads_gets_none() {
    for body in [
        format!("if_nz {THREAD}; {RACE}; endif"),
        format!("if_nz {THREAD}; if_nz cb0[0].x; {RACE}; endif; endif"),
        format!("retc_nz {THREAD}; {RACE}"),
        format!("loop; {RACE}; breakc_nz {THREAD}; endloop"),
        format!("loop; {RACE}; if_nz {THREAD}; continue; endif; break; endloop"),
        format!("loop; {RACE}; retc_nz {THREAD}; endloop"),
        format!("switch cb0[0].x; default; breakc_nz {THREAD}; {RACE}; break; endswitch"),
        format!("if_nz {THREAD}; mov r0.x, l(1); endif; if_nz r0.x; {RACE}; endif"),
        format!("loop; breakc_nz r0.x; {RACE}; mov r0.x, r0.y; mov r0.y, {THREAD}; endloop"),
        format!(
            "loop; iadd r0.x, r0.x, l(1); breakc_nz {THREAD}; endloop; if_nz r0.x; {RACE}; endif"
        ),
        format!("mov r0.x, {THREAD}; if_nz cb0[r0.x + 0].x; {RACE}; endif"),
        format!("ld_raw r0.x, l(0), u0.xxxx; if_nz r0.x; {RACE}; endif"),
        format!("call l0; if_nz r0.x; {RACE}; endif; ret; label l0; mov r0.x, {THREAD}"),
    ] {
        assert_eq!(barriers(&body), 0, "{body}");
    }
}

#[test]
fn only_accesses_of_one_memory_race() {
    let copy = |from, to| format!("ld_raw r0.x, l(0), {from}.xxxx; store_raw {to}.x, l(4), r0.x");
    let counts = |body: String| {
        [Workaround::SharedMemoryBarriers, Workaround::UavBarriers]
            .map(|it| barriers_with(it, &body))
    };
    assert_eq!(counts(copy("g0", "g0")), [1, 0]);
    assert_eq!(counts(copy("u0", "u0")), [0, 1]);
    assert_eq!(counts(copy("g0", "g1")), [0, 0]);
    assert_eq!(counts(copy("u0", "u1")), [0, 0]);
    assert_eq!(counts(copy("u0", "u0").replace("; ", "; sync_g_t; ")), [0, 1]);
    assert_eq!(counts(copy("u0", "u0").replace("; ", "; sync_ugroup_t; ")), [0, 0]);
}
