// A clamped sample that tells whether its tile is mapped.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 2
sample_cl_s r0.xyzw, r1.x, v0.xyxx, t0.xyzw, s0, v0.z
check_access_fully_mapped r1.x, r1.x
movc o0.xyzw, r1.xxxx, r0.xyzw, l(0, 0, 0, 0)
ret
