//! Hull and domain shaders with as many registers as Direct3D allows.

use dxspv::unstable::exec::{Case, Judgement, Vulkan};

/// Control point register `n` holds `n`, and patch constant register `n` holds `100 * n`. The domain
/// shader adds the last of each, and its signatures have no others.
fn case(point_registers: u32, patch_registers: u32) -> String {
    let outputs = |registers: std::ops::Range<u32>, scale: u32| -> String {
        let declarations = registers.clone().map(|at| format!(" dcl_output o{at}.xyzw\n"));
        let moves = registers.map(|at| format!(" mov o{at}.xyzw, l({}.0)\n", at * scale));
        declarations.chain(moves).collect()
    };
    let (points, constants) = (outputs(0..point_registers, 1), outputs(4..patch_registers, 100));
    let (point, constant) = (point_registers - 1, patch_registers - 1);
    let sum = point + 100 * constant;
    format!(
        "dxspv case 1
shader
 vs_5_0
 dcl_output_siv o0.xyzw, position
 mov o0.xyzw, l(0.0)
shader
 hs_5_0
 hs_decls
 dcl_input_control_point_count 3
 dcl_output_control_point_count 3
 dcl_tessellator_domain domain_tri
 dcl_tessellator_partitioning partitioning_integer
 dcl_tessellator_output_primitive output_triangle_cw
 hs_control_point_phase
{points} ret
 hs_fork_phase
 dcl_output_siv o0.x, finalTriUeq0EdgeTessFactor
 dcl_output_siv o1.x, finalTriVeq0EdgeTessFactor
 dcl_output_siv o2.x, finalTriWeq0EdgeTessFactor
 dcl_output_siv o3.x, finalTriInsideTessFactor
 mov o0.x, l(1.0)
 mov o1.x, l(1.0)
 mov o2.x, l(1.0)
 mov o3.x, l(1.0)
 ret
 hs_fork_phase
{constants} ret
shader
 ds_5_0
 dcl_input_control_point_count 3
 dcl_tessellator_domain domain_tri
 dcl_input vicp[3][{point}].xyzw
 dcl_input vpc{constant}.xyzw
 dcl_output o0.xyzw
 add o0.xyzw, vicp[0][{point}].xyzw, vpc{constant}.xyzw
draw 3
expect o0 = {sum}.0*12
"
    )
}

#[test]
#[ignore = "needs Vulkan; run tools/test"]
fn patch_constants_arrive_however_many_control_point_registers_there_are() {
    let mut vulkan = Vulkan::validating().unwrap().described();
    for (points, constants) in [(2, 6), (24, 12), (26, 12), (19, 12), (2, 32), (31, 30)] {
        let run = &Case::parse(&case(points, constants)).unwrap().runs[0];
        let result = vulkan.run(&run.job);
        assert_eq!(run.judge(&result), Judgement::Passed, "{points}, {constants}: {result:?}");
    }
}
