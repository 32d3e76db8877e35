// Every interpolation mode, and the system values that a pixel shader can read beside them.
ps_5_0
dcl_globalFlags refactoringAllowed | enable11_1ShaderExtensions
dcl_input_ps_siv linear noperspective v0.xy, position
dcl_input_ps constant v1.x
dcl_input_ps linear v2.xyzw
dcl_input_ps linear centroid v3.x
dcl_input_ps linear noperspective v4.x
dcl_input_ps linear noperspective centroid v5.x
dcl_input_ps linear sample v6.x
dcl_input_ps linear noperspective sample v7.x
dcl_input_ps_siv linear v8.x, clip_distance
dcl_input_ps_siv linear v8.y, cull_distance
dcl_input_ps_siv constant v9.x, rendertarget_array_index
dcl_input_ps_siv constant v9.y, viewport_array_index
dcl_input_ps_sgv constant v9.z, primitive_id
dcl_input_ps_sgv constant v9.w, is_front_face
dcl_input_ps_sgv constant v10.x, sampleIndex
dcl_input vInnerCoverage
dcl_output o0.xyzw
dcl_output o1.xyzw
dcl_output o2.xyzw
dcl_output o3.xyzw
dcl_output oStencilRef
mad o0.x, v1.x, v3.x, v4.x
mad o0.y, v5.x, v6.x, v7.x
mul o0.zw, v0.xxxy, v8.xxxy
utof o1.xyzw, v9.xyzw
eval_centroid o2.xy, v2.xyxx
eval_sample_index o2.zw, v2.zzzw, v10.x
eval_snapped o3.xyzw, v2.xyzw, l(4, -8, 0, 0)
mov oStencilRef, vInnerCoverage.x
ret
