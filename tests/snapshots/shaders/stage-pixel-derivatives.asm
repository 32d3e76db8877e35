// Derivatives, and inputs evaluated elsewhere in the pixel.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps linear v0.xy
dcl_output o0.xyzw
deriv_rtx_coarse o0.x, v0.x
deriv_rty_fine o0.y, v0.y
eval_sample_index o0.z, v0.x, l(1)
eval_snapped o0.w, v0.y, l(4, -8, 0, 0)
ret
