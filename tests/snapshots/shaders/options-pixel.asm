// A swizzled target, a flat input, an unbound texture and a specialized sample count.
// options: {"output_swizzles": {"0": "zyxw"}, "flat_inputs": [0], "unbound": ["t0"]}
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
sample o0.x, v0.xyxx, t0.xyzw, s0
sampleinfo o0.y, rasterizer.x
mov o0.zw, v0.zzzw
ret
