// Vulkan 1.0 with combined samplers, and no demotion to helper invocations.
// options: {"target": "vulkan1.0", "combined_samplers": true}
// options: {"without_features": ["shaderDemoteToHelperInvocation", "shaderFloatControls2"]}
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_resource_texture2d (float,float,float,float) t0
dcl_input_ps linear v0.xyzw
dcl_output o0.xyzw
dcl_temps 1
lt r0.x, v0.w, l(0.5)
discard_nz r0.x
sample o0.xyzw, v0.xyxx, t0.xyzw, s0
ret
