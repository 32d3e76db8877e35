ds_5_0
dcl_input_control_point_count 1
dcl_tessellator_domain domain_isoline
dcl_input vDomain.xy
dcl_output_siv o0.xyzw, position
mov o0.xyzw, vDomain.xyxy
ret
