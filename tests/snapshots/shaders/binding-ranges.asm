// Shader Model 5.1: an unbounded range at a non-uniform index.
ps_5_1
dcl_globalFlags refactoringAllowed
dcl_sampler S0[0:0], mode_default, space=0
dcl_resource_texture2d (float,float,float,float) T0[2:*], space=1
dcl_input_ps linear v0.xy
dcl_input_ps constant v1.x
dcl_output o0.xyzw
dcl_temps 1
mov r0.x, v1.x
sample o0.xyzw, v0.xyxx, T0[r0.x + 2].xyzw {nonuniform}, S0[0]
ret
