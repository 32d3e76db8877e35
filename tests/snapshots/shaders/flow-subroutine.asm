// A subroutine shares r0.x with its caller.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
mov r0.x, cb0[0].x
call l0
callc_nz cb0[0].y, l0
store_raw u0.x, l(0), r0.x
ret
label l0
iadd r0.x, r0.x, l(1)
ret
