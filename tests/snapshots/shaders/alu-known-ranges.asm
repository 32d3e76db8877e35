// A known range makes the guards of a shift and a division needless.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 2
dcl_thread_group 1, 1, 1
and r1.x, cb0[0].x, l(15)
ushr r0.x, cb0[0].y, r1.x
udiv r0.y, null, r0.x, l(7)
store_raw u0.xy, l(0), r0.xyxx
ret
