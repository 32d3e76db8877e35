// Each of 2x2 threads scales one input, stores it as a texel, and appends it if it is odd.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer CB0[1], immediateIndexed
dcl_resource_structured t0, 4
dcl_uav_typed_texture2d (float,float,float,float) u0
dcl_uav_structured u1, 4
dcl_input vThreadIDInGroupFlattened
dcl_input vThreadID.xy
dcl_temps 2
dcl_thread_group 2, 2, 1
ld_structured r0.x, vThreadIDInGroupFlattened.x, l(0), t0.xxxx
imad r0.x, r0.x, cb0[0].x, cb0[0].y
utof r1.x, r0.x
store_uav_typed u0.xyzw, vThreadID.xyyy, r1.xxxx
and r0.y, r0.x, l(1)
if_nz r0.y
  imm_atomic_alloc r0.z, u1
  store_structured u1.x, r0.z, l(0), r0.x
endif
ret
