// Integer arithmetic, with a wide product and a guarded division.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 2
dcl_thread_group 1, 1, 1
imad r0.x, cb0[0].x, l(3), -cb0[0].y
umul r0.y, r1.x, r0.x, cb0[0].z
udiv r0.z, r0.w, r1.x, cb0[0].w
imin r0.x, r0.x, l(-2)
store_raw u0.xyzw, l(0), r0.xyzw
ret
