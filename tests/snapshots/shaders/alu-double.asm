// Doubles take two components each.
cs_5_0
dcl_globalFlags refactoringAllowed | enableDoublePrecisionFloatOps
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
dadd r0.xy, cb0[0].xyxy, cb0[0].zwzw
dmul r0.xy, r0.xyxy, d(0.5l, 0.5l)
dlt r0.z, r0.xyxy, cb0[0].xyxy
dtof r0.w, r0.xyxy
store_raw u0.xyzw, l(0), r0.xyzw
ret
