// Threads swap values through shared memory.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_uav_structured u0, 4
dcl_input vThreadIDInGroupFlattened
dcl_input vThreadGroupID.x
dcl_temps 1
dcl_tgsm_structured g0, 4, 64
dcl_thread_group 64, 1, 1
store_structured g0.x, vThreadIDInGroupFlattened.x, l(0), vThreadGroupID.x
sync_g_t
xor r0.x, vThreadIDInGroupFlattened.x, l(1)
ld_structured r0.x, r0.x, l(0), g0.xxxx
store_structured u0.x, vThreadIDInGroupFlattened.x, l(0), r0.x
ret
