// Loads from a mip level and from one sample.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texture2dms(4) (float,float,float,float) t1
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
ld o0.xy, l(1, 2, 0, 3), t0.xyzw
ldms o0.zw, l(1, 2, 0, 0), t1.xyzw, l(2)
ret
