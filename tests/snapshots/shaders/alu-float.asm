// Float arithmetic, with modifiers and saturation.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[2], immediateIndexed
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
mad r0.xy, cb0[0].xyxx, -cb0[1].xyxx, l(1.0, 2.0, 0, 0)
dp3 r0.z, cb0[0].xyzx, cb0[1].xyzx
div r0.w, |r0.x|, r0.z
add_sat r0.x, r0.x, r0.y
max r0.y, r0.y, r0.w
store_raw u0.xyzw, l(0), r0.xyzw
ret
