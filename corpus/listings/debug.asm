// The instructions and the register that only Direct3D's debug layer gives a meaning to.
cs_5_0
dcl_uav_raw u0
dcl_input vThreadID.x
dcl_input vCycleCounter.x
dcl_thread_group 4, 1, 1
printf "thread %u\n", vThreadID.x
if_z vThreadID.x
  errorf "the "first" thread"
  debug_break
  abort
endif
nop
store_raw u0.x, l(0), vCycleCounter.x
ret
