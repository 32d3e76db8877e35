// A texel, plus a constant, plus a half.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer CB0[1], immediateIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t1
dcl_input_ps linear v1.xy
dcl_output o0.xyzw
dcl_temps 1
sample r0.x, v1.xyxx, t1.xyzw, s0
add r0.x, r0.x, cb0[0].z
add o0.xyzw, r0.xxxx, l(0.5, 0.5, 0.5, 0.5)
ret
