//! A translator keeps its buffers between calls, and nothing else.

use std::path::Path;

use dxspv::unstable::exec::Case;
use dxspv::{Options, Shader, Translator};

use crate::common::{files_under, outside_shaders};

/// The shaders of all cases that translate, with their options.
fn own_shaders() -> Vec<(Vec<u8>, Options)> {
    let files = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus"), "case");
    let cases =
        files.iter().map(|file| Case::parse(&std::fs::read_to_string(file).unwrap()).unwrap());
    let shaders = cases.flat_map(|case| case.listings).map(|it| (it.container, it.options));
    shaders.filter(|(dxbc, options)| dxspv::translate(dxbc, options).is_ok()).collect()
}

fn assert_no_trace(shaders: &[(Vec<u8>, Options)]) {
    let mut translator = Translator::new();
    let unclosed =
        dxspv::assemble("ps_5_0\ndcl_output o1.x\nloop\nif_nz r9.x\nmov o1.x, cb7[0].x").unwrap();
    for (dxbc, options) in shaders {
        let fresh = dxspv::translate(dxbc, options);
        assert!(translator.translate(dxbc, options) == fresh);
        assert!(translator.translate(&unclosed, options).is_err());
        let Ok(shader) = Shader::decode(dxbc, options) else { continue };
        assert!(translator.translate_shader(&shader, options) == fresh);
        assert_eq!(translator.reflect(&shader, options), fresh.map(|it| it.into_parts().1));
    }
}

fn assert_only_results_are_allocated(shaders: &[(Vec<u8>, Options)]) {
    let mut translator = Translator::new();
    shaders.iter().for_each(|(dxbc, options)| drop(translator.translate(dxbc, options)));
    for (dxbc, options) in
        shaders.iter().filter(|(dxbc, options)| dxspv::translate(dxbc, options).is_ok())
    {
        let mut result = None;
        let during =
            allocation_counter::measure(|| result = translator.translate(dxbc, options).ok());
        let freed = allocation_counter::measure(|| drop(result));
        // A name too long to be stored in place takes two allocations, and is shared with
        // the translator's copy of the signature.
        let shader = Shader::decode(dxbc, options).unwrap();
        let signatures = [
            shader.input_signature(),
            shader.output_signature(),
            shader.patch_constant_signature(),
        ];
        let long_names =
            signatures.concat().iter().filter(|it| it.semantic().len() > 32).count() as i64;
        let others = during.count_total as i64 + freed.count_current;
        assert!(
            (0..=2 * long_names).contains(&others),
            "{others} in\n{}",
            dxspv::disassemble(&shader)
        );
    }
}

#[test]
fn earlier_calls_leave_no_trace() {
    let shaders = own_shaders();
    assert!(shaders.len() > 300);
    assert_no_trace(&shaders);
}

/// It is the one function that is written before any main program or phase.
#[test]
fn a_subroutine_before_the_phases_sees_no_earlier_register() {
    let vertex = "vs_5_0; mov r0.x, v0.x; mov o0.x, r0.x";
    let hull = "hs_5_0; hs_decls; dcl_input_control_point_count 1
        dcl_output_control_point_count 1; dcl_tessellator_domain domain_tri
        label l0; add r0.x, r0.x, l(1.0); mov o0.x, r0.x; ret
        hs_fork_phase; dcl_output o0.x; call l0; ret";
    let [vertex, hull] =
        [vertex, hull].map(|text| dxspv::assemble(text.replace(';', "\n")).unwrap());
    let (mut translator, options) = (Translator::new(), Options::new());
    translator.translate(&vertex, &options).unwrap();
    assert!(
        translator.translate(&hull, &options).unwrap()
            == dxspv::translate(&hull, &options).unwrap()
    );
}

#[test]
fn a_warm_translator_allocates_only_its_result() {
    assert_only_results_are_allocated(&own_shaders());
}

#[test]
#[ignore = "needs outside shaders; set DXSPV_CORPUS and run tools/test"]
fn outside_shaders_leave_no_trace_and_allocate_only_results() {
    let options = Options::new().with_ignore_checksum(true);
    let shaders: Vec<_> =
        outside_shaders().iter().map(|it| (std::fs::read(it).unwrap(), options.clone())).collect();
    assert_no_trace(&shaders);
    assert_only_results_are_allocated(&shaders);
}
