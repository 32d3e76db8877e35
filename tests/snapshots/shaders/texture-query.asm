// Sizes, sample counts and the level of detail.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texture2dms(0) (float,float,float,float) t1
dcl_resource_structured t2, 16
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 1
resinfo o0.x, l(1), t0.xyzw
sampleinfo o0.y, t1.x
bufinfo r0.x, t2.xxxx
utof o0.z, r0.x
lod o0.w, v0.xyxx, t0.xxxx, s0
ret
