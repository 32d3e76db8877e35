// A raw load, and a structured store at a counter's place.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_resource_raw t0
dcl_uav_structured u0, 8
dcl_temps 1
dcl_thread_group 1, 1, 1
imm_atomic_alloc r0.x, u0
ld_raw r0.yz, l(16), t0.xxyx
store_structured u0.xy, r0.x, l(0), r0.yzyy
ret
