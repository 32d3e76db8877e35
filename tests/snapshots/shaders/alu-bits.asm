// Shifts, bit fields and bit scans.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
ishl r0.x, cb0[0].x, cb0[0].y
ubfe r0.y, cb0[0].z, l(4), r0.x
bfi r0.z, l(8), l(4), cb0[0].w, r0.x
firstbit_hi r0.w, r0.z
countbits r0.x, r0.x
store_raw u0.xyzw, l(0), r0.xyzw
ret
