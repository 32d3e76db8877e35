// What a host asks of the last stage before the rasterizer.
// options: {"flip_y": true, "point_size": true, "debug_names": true, "entry_point": "vertex"}
vs_5_0
dcl_globalFlags refactoringAllowed
dcl_input v0.xyzw
dcl_input v1.xy
dcl_output_siv o0.xyzw, position
dcl_output o1.xy
mov o0.xyzw, v0.xyzw
mov o1.xy, v1.xyxx
ret
