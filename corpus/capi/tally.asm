// The writes to u0 and u1 commute, and those to u2 don't.
cs_5_0
dcl_uav_raw u0
dcl_uav_raw u1
dcl_uav_raw u2
dcl_input vThreadID.x
dcl_thread_group 8, 1, 1
atomic_iadd u0, l(0), vThreadID.x
store_raw u1.x, l(0), l(7)
store_raw u2.x, l(0), vThreadID.x
ret
