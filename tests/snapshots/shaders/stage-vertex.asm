// A transform, a vertex id and a clip distance.
vs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[2], immediateIndexed
dcl_input v0.xyzw
dcl_input_sgv v1.x, vertex_id
dcl_output_siv o0.xyzw, position
dcl_output o1.x
dcl_output_siv o2.x, clip_distance
mul o0.xyzw, v0.xyzw, cb0[0].xyzw
utof o1.x, v1.x
dp4 o2.x, v0.xyzw, cb0[1].xyzw
ret
