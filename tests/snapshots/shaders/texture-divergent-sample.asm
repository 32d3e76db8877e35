// A sample in flow that differs between the pixels of a quad.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 1
mov o0.xyzw, l(0, 0, 0, 0)
lt r0.x, v0.z, l(0.5)
if_nz r0.x
  sample o0.xyzw, v0.xyxx, t0.xyzw, s0
endif
ret
