// Samples with an offset, a bias, a level and gradients.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
sample_aoffimmi(1,-1,0) o0.x, v0.xyxx, t0.xyzw, s0
sample_b o0.y, v0.xyxx, t0.xyzw, s0, v0.z
sample_l o0.z, v0.xyxx, t0.xyzw, s0, l(2.0)
sample_d o0.w, v0.xyxx, t0.xyzw, s0, v0.zwzz, v0.wzww
ret
