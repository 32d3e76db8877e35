// A control point phase, a fork phase of two instances, and a join phase.
hs_5_0
hs_decls
dcl_input_control_point_count 2
dcl_output_control_point_count 2
dcl_tessellator_domain domain_isoline
dcl_tessellator_partitioning partitioning_integer
dcl_tessellator_output_primitive output_line
dcl_globalFlags refactoringAllowed
hs_control_point_phase
dcl_input vOutputControlPointID
dcl_input v[2][0].xy
dcl_output o0.xy
dcl_temps 1
mov r0.x, vOutputControlPointID
mov o0.xy, v[r0.x + 0][0].yxyy
ret
hs_fork_phase
dcl_hs_fork_phase_instance_count 2
dcl_input vForkInstanceID
dcl_output_siv o0.x, finalLineDensityTessFactor
dcl_output_siv o1.x, finalLineDetailTessFactor
dcl_temps 1
dcl_indexrange o0.x 2
mov r0.x, vForkInstanceID.x
mov o[r0.x + 0].x, l(4.0)
ret
hs_join_phase
dcl_input vpc0.x
dcl_input vocp[2][0].x
dcl_output o2.x
add o2.x, vpc0.x, vocp[1][0].x
ret
