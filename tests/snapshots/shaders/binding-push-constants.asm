// A constant buffer, and an offset into a descriptor array, as push constants.
// options: {"push_constants": [{"register": "b0", "offset": 0, "size": 16}]}
// options: {"bindings": [{"source": "t0", "set": 1, "binding": 0, "pushed_offset": 16}]}
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 1
sample r0.xyzw, v0.xyxx, t0.xyzw, s0
mul o0.xyzw, r0.xyzw, cb0[0].xyzw
ret
