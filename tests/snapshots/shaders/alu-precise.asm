// Only the first product is precise.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
mad [precise(x)] r0.x, cb0[0].x, cb0[0].y, cb0[0].z
mad r0.y, cb0[0].y, cb0[0].z, cb0[0].w
store_raw u0.xy, l(0), r0.xyxx
ret
