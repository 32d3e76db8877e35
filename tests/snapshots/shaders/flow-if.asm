// Both arms write r0.x and one writes r0.y, so each gets a phi.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
mov r0.y, l(1)
if_nz cb0[0].x
  iadd r0.x, cb0[0].y, l(1)
  mov r0.y, cb0[0].z
else
  mov r0.x, l(5)
endif
store_raw u0.xy, l(0), r0.xyxx
ret
