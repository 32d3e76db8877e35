//! Inputs in which two counts multiply. Output and memory must follow their sum.

use dxspv::{
    BindingLayout, BindingRule, BindingSource, Options, PushConstantRule, Register, RegisterClass,
    Stage, Translator, ViewKind,
};

use crate::module::{compute, try_translate};

fn each(count: u32, line: impl Fn(u32) -> String) -> String {
    (0..count).map(|at| line(at) + ";").collect()
}

#[test]
fn calls_from_one_site_share_their_switch_over_the_tables() {
    let tables: Vec<_> = (0..1000).map(|at| format!("ft{at}")).collect();
    let listing = compute(&format!(
        "dcl_function_body fb0; {} dcl_interface fp0[1][1] = {{{}}}; {} ret; label fb0",
        each(1000, |at| format!("dcl_function_table ft{at} = {{fb0}}")),
        tables.join(", "),
        each(1000, |_| "fcall fp0[0][0]".into()),
    ));
    let dxbc = dxspv::assemble(listing.replace(';', "\n")).unwrap();
    let module = dxspv::translate(&dxbc, &Options::new()).unwrap().to_bytes();
    assert!(module.len() < 3 * dxbc.len(), "{} from {}", module.len(), dxbc.len());
}

/// Long lists are searched through an index, and short ones in order.
#[test]
fn the_first_rule_that_fits_counts_in_a_list_of_any_length() {
    let mut rng = fastrand::Rng::with_seed(1);
    let register = |class, index| Register::new(class, 0, index);
    let mut options = Options::new().with_layout(BindingLayout::RulesOnly);
    for number in 0..2000 {
        let class = *rng.choice(&[RegisterClass::Uav, RegisterClass::Resource]).unwrap();
        let first = register(class, rng.u32(..1500));
        let source = if rng.u8(..4) == 0 { BindingSource::Counter(first) } else { first.into() };
        let rule = BindingRule::new(source, 0, number).with_count(Some(rng.u32(..6)));
        options = options.with_binding(match rng.u8(..4) {
            0 => rule.with_stage(Stage::Pixel),
            1 => rule.with_view_kind(ViewKind::Image),
            _ => rule,
        });
        let pushed = register(RegisterClass::ConstantBuffer, rng.u32(..300));
        options = options.with_push_constants(PushConstantRule::new(pushed, 4 * number, 4));
    }
    let [b0, t0, u0] = [RegisterClass::ConstantBuffer, RegisterClass::Resource, RegisterClass::Uav]
        .map(|it| register(it, 0));
    for source in [b0.into(), t0.into(), u0.into(), BindingSource::Counter(u0)] {
        options = options.with_binding(BindingRule::new(source, 1, 0).with_count(None));
    }
    let places = |registers: std::ops::Range<u32>| {
        let uses = |at| {
            format!(
                "dcl_constantbuffer cb{at}[1], immediateIndexed; dcl_resource_texture2d (uint) t{at}
                 dcl_uav_structured u{at}, 4; imm_atomic_alloc r0.x, u{at}
                 ld r0.y, cb{at}[0].xxxx, t{at}.xxxx; store_structured u{at}.x, r0.x, l(0), r0.y;"
            )
        };
        let listing = format!(
            "cs_5_0; dcl_thread_group 1, 1, 1; {}",
            registers.map(uses).collect::<String>()
        );
        let (_, reflection) = try_translate(&listing, &options).unwrap().into_parts();
        let bound = reflection.bindings().iter().map(|it| format!("{it:?}"));
        bound
            .chain(reflection.push_constants().iter().map(|it| format!("{it:?}")))
            .collect::<Vec<_>>()
    };
    let (mut together, mut alone) =
        (places(0..400), Vec::from_iter((0..400).flat_map(|at| places(at..at + 1))));
    together.sort();
    alone.sort();
    assert!(together.len() == 1600 && together == alone);
}

#[test]
fn a_translator_gives_back_what_a_huge_shader_took() {
    let shader = |count| {
        let body = each(count, |_| "iadd r0.x, r0.x, cb0[0].x".into());
        dxspv::assemble(compute(&format!("{body} store_raw u0.x, l(0), r0.x")).replace(';', "\n"))
            .unwrap()
    };
    let ([huge, small], mut translator) = ([40_000, 10].map(shader), Translator::new());
    let mut kept = |dxbc: &[u8]| {
        allocation_counter::measure(|| drop(translator.translate(dxbc, &Options::new()).unwrap()))
            .bytes_current
    };
    let taken = kept(&huge);
    let left = taken + kept(&small);
    assert!(taken > 4 << 20 && left < 64 << 10, "{left} of {taken} bytes");
}
