// Roots, logarithms, trigonometry and rounding.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
rsq r0.x, cb0[0].x
sqrt r0.x, r0.x
log r0.y, cb0[0].y
exp r0.y, r0.y
sincos r0.z, r0.w, cb0[0].z
frc r0.z, r0.z
round_ne r0.w, r0.w
rcp r0.w, r0.w
store_raw u0.xyzw, l(0), r0.xyzw
ret
