//! Which UAVs a host may leave without a barrier.

use dxspv::CommutingWrite::{self, *};
use dxspv::{Options, Reflection};

fn reflect(code: &str) -> Reflection {
    let listing = format!(
        "cs_5_0; dcl_uav_raw u0; dcl_uav_structured u1, 16
         dcl_uav_typed_buffer (uint,uint,uint,uint) u2; dcl_uav_raw u3; dcl_tgsm_raw g0, 4
         dcl_input vThreadID.x; dcl_temps 1; dcl_thread_group 8, 1, 1; {code}; ret"
    );
    dxspv::reflect(&dxspv::assemble(listing.replace(';', "\n")).unwrap(), &Options::new()).unwrap()
}

fn write(uav: &str, code: &str) -> Option<CommutingWrite> {
    reflect(code).commuting_write(uav.parse().unwrap())
}

#[test]
fn an_atomic_commutes_unless_its_result_is_used() {
    let names = ["iadd", "and", "or", "xor", "imin", "imax", "umin", "umax"];
    let writes = [Add, And, Or, Xor, SignedMin, SignedMax, UnsignedMin, UnsignedMax];
    for (name, expected) in names.into_iter().zip(writes) {
        let plain = format!("atomic_{name} u0, l(0), vThreadID.x");
        let returning = format!("imm_atomic_{name} r0.x, u0, l(4), l(1)");
        assert_eq!(write("u0", &format!("{plain}; {returning}")), Some(expected));
        assert_eq!(write("u0", &format!("{returning}; store_raw u3.x, l(0), r0.x")), None);
    }
    assert_eq!(write("u0", "atomic_cmp_store u0, l(0), l(1), vThreadID.x"), None);
    assert_eq!(write("u0", "imm_atomic_exch r0.x, u0, l(0), vThreadID.x"), None);
}

#[test]
fn a_store_commutes_if_it_always_writes_one_word() {
    assert_eq!(write("u0", "store_raw u0.xy, vThreadID.x, l(7, 7, 0, 0)"), Some(Store(7)));
    assert_eq!(
        write("u1", "store_structured u1.x, vThreadID.x, l(4), l(1.0)"),
        Some(Store(0x3f80_0000))
    );
    assert_eq!(write("u2", "store_uav_typed u2.xyzw, vThreadID.x, l(0, 0, 0, 0)"), Some(Store(0)));
    assert_eq!(write("u2", "store_uav_typed u2.xyzw, vThreadID.x, l(0, 0, 0, 1)"), None);
    assert_eq!(write("u0", "store_raw u0.xy, vThreadID.x, l(7, 8, 0, 0)"), None);
    assert_eq!(write("u0", "store_raw u0.x, l(0), l(7); store_raw u0.x, l(4), l(8)"), None);
    assert_eq!(write("u0", "store_raw u0.x, l(0), vThreadID.x"), None);
}

#[test]
fn any_other_look_at_the_content_needs_order() {
    let beside = |code: &str| write("u1", &format!("atomic_iadd u1, l(0), l(1); {code}"));
    let keep = "store_raw u3.x, l(0), r0.x";
    assert_eq!(beside("atomic_umax u1, l(0), l(1)"), None);
    assert_eq!(beside("store_structured u1.x, l(0), l(0), l(0)"), None);
    assert_eq!(beside(&format!("ld_structured r0.x, l(0), l(0), u1.xxxx; {keep}")), None);
    assert_eq!(beside("ld_structured r0.x, l(0), l(0), u1.xxxx"), Some(Add));
    assert_eq!(beside(&format!("bufinfo r0.x, u1.xxxx; {keep}")), Some(Add));
    assert_eq!(beside(&format!("imm_atomic_alloc r0.x, u1; {keep}")), Some(Add));
    assert_eq!(beside("atomic_or u0, l(0), l(1); atomic_or g0, l(0), l(1)"), Some(Add));
    assert_eq!(write("u0", &format!("ld_raw r0.x, l(0), u0.xxxx; {keep}")), None);
}

#[test]
fn a_range_goes_by_its_first_register_and_two_declarations_of_it_count_together() {
    let write = |second: &str| {
        let listing = format!(
            "cs_5_1; dcl_uav_raw U0[2:5], space=1; dcl_uav_raw U1[{second}], space=1
             dcl_thread_group 1, 1, 1; atomic_or U0[3], l(0), l(1)
             atomic_and U1[{}], l(0), l(1); ret",
            &second[..1]
        );
        let dxbc = dxspv::assemble(listing.replace(';', "\n")).unwrap();
        dxspv::reflect(&dxbc, &Options::new())
            .unwrap()
            .commuting_write("u2:space1".parse().unwrap())
    };
    assert_eq!(write("6:6"), Some(Or));
    assert_eq!(write("2:5"), None);
}

#[test]
fn json_names_the_operation() {
    let reflection = reflect("store_raw u3.x, l(0), l(0); atomic_umin u0, l(0), l(1)");
    let json: String = reflection.to_json().split_whitespace().collect();
    let expected = r#""commuting_writes":[{"source":"u0","operation":"unsigned_min"},{"source":"u3","operation":"store","value":0}]"#;
    assert!(json.contains(expected), "{json}");
}
