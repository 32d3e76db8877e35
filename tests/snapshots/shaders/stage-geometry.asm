// Emits a line of a triangle, to a layer.
gs_5_0
dcl_globalFlags refactoringAllowed
dcl_input_siv v[3][0].xyzw, position
dcl_input vPrim
dcl_inputprimitive triangle
dcl_stream m0
dcl_outputtopology linestrip
dcl_output_siv o0.xyzw, position
dcl_output_siv o1.x, rendertarget_array_index
dcl_maxout 2
mov o0.xyzw, v[0][0].xyzw
mov o1.x, vPrim
emit_stream m0
mov o0.xyzw, v[2][0].xyzw
mov o1.x, vPrim
emit_stream m0
cut_stream m0
ret
