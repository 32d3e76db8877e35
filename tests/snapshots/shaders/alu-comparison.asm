// Comparisons stay booleans until their bits are needed.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[2], immediateIndexed
dcl_uav_raw u0
dcl_temps 2
dcl_thread_group 1, 1, 1
lt r1.x, cb0[0].x, cb0[0].y
ige r1.y, cb0[0].z, l(4)
and r0.y, r1.x, r1.y
movc r0.x, r0.y, cb0[1].x, l(2.0)
swapc r0.z, r0.w, r1.x, cb0[1].y, cb0[1].z
store_raw u0.xyzw, l(0), r0.xyzw
ret
