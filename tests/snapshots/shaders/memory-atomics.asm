// Atomics on a buffer and on an image.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_uav_raw u0
dcl_uav_typed_texture2d (uint,uint,uint,uint) u1
dcl_input vThreadID.xy
dcl_temps 1
dcl_thread_group 8, 8, 1
imm_atomic_cmp_exch r0.x, u0, l(4), l(0), vThreadID.x
atomic_umax u1, vThreadID.xyxx, r0.x
ret
