// Reads control points, a patch constant and its place in the domain.
ds_5_0
dcl_input_control_point_count 3
dcl_tessellator_domain domain_tri
dcl_globalFlags refactoringAllowed
dcl_input vpc4.x
dcl_input vDomain.x
dcl_input vicp[3][0].xyzw
dcl_output_siv o0.xyzw, position
mad o0.xyzw, vicp[2][0].xyzw, vDomain.xxxx, vpc4.xxxx
ret
