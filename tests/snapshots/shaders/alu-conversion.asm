// Conversions between floats, halves and integers.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
ftoi r0.x, cb0[0].x
ftou r0.y, cb0[0].y
itof r0.z, cb0[0].z
f32tof16 r0.w, cb0[0].w
f16tof32 r0.w, r0.w
store_raw u0.xyzw, l(0), r0.xyzw
ret
