// Every instruction that reports whether its texels are mapped, and each LOD clamp.
//
// Note: shader requires additional functionality:
//       Tiled resources
//
ps_5_0
dcl_globalFlags refactoringAllowed | enable11_1ShaderExtensions
dcl_sampler s0, mode_default
dcl_sampler s1, mode_comparison
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texture2dms(4) (float,float,float,float) t1
dcl_resource_raw t2
dcl_resource_structured t3, 16
dcl_uav_typed_texture2d (float,float,float,float) u2
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_output o1.xyzw
dcl_temps 10
ftoi r0.xyzw, v0.xyzw
sample_cl_s r1.x, r5.x, v0.xyxx, t0.xyzw, s0, v0.w
sample_b_cl_s r1.y, r5.y, v0.xyxx, t0.xyzw, s0, v0.z, v0.w
sample_d_cl_s r1.z, r5.z, v0.xyxx, t0.xyzw, s0, v0.zwzz, v0.wzww, l(1.0)
sample_c_cl_s r1.w, r5.w, v0.xyxx, t0.xxxx, s1, v0.z, v0.w
sample_l_s r2.x, r6.x, v0.xyxx, t0.xyzw, s0, v0.w
sample_c_lz_s r2.y, r6.y, v0.xyxx, t0.xxxx, s1, v0.z
gather4_s r2.z, r6.z, v0.xyxx, t0.xyzw, s0.y
gather4_c_s r2.w, r6.w, v0.xyxx, t0.xyzw, s1.x, v0.z
gather4_po_s r3.x, r7.x, v0.xyxx, r0.zwzz, t0.xyzw, s0.x
gather4_po_c_s r3.y, r7.y, v0.xyxx, r0.zwzz, t0.xyzw, s1.x, v0.z
ld_s r3.z, r7.z, r0.xyzw, t0.xyzw
ldms_s r3.w, r7.w, r0.xyzw, t1.xyzw, l(2)
ld_raw_s r4.xy, r8.x, r0.x, t2.xyxx
ld_structured_s r4.z, r8.y, r0.x, l(4), t3.xxxx
ld_uav_typed_s r4.w, r8.z, r0.xyyy, u2.xxxx
add r1.xyzw, r1.xyzw, r2.xyzw
add r3.xyzw, r3.xyzw, r4.xyzw
add o0.xyzw, r1.xyzw, r3.xyzw
check_access_fully_mapped r9.x, r5.x
check_access_fully_mapped r9.y, r6.z
check_access_fully_mapped r9.z, r7.w
check_access_fully_mapped r9.w, r8.x
and o1.xyzw, r9.xyzw, l(0x3f800000, 0x3f800000, 0x3f800000, 0x3f800000)
ret
