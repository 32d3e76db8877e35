// System values in, depth and coverage out.
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_input_ps_siv linear noperspective v0.zw, position
dcl_input_ps linear centroid v1.x
dcl_input_ps_sgv constant v2.x, is_front_face
dcl_input vCoverage
dcl_output o0.x
dcl_output oDepth
dcl_output oMask
movc o0.x, v2.x, v0.w, v1.x
mov oDepth, v0.z
and oMask, vCoverage.x, l(3)
ret
