// Constants, immediate constants and an array of temps, each at a computed index.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_immediateConstantBuffer { { 1, 2, 3, 4 }, { 5, 6, 7, 8 } }
dcl_constantbuffer cb0[8], dynamicIndexed
dcl_uav_raw u0
dcl_input vThreadID.x
dcl_temps 1
dcl_indexableTemp x0[2], 4
dcl_thread_group 2, 1, 1
mov r0.x, vThreadID.x
mov x0[0].x, cb0[r0.x + 1].y
mov x0[1].x, icb[r0.x + 0].z
mov r0.x, x0[r0.x + 0].x
store_raw u0.x, l(0), r0.x
ret
