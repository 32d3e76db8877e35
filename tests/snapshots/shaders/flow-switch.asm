// Two labels share a body, and one case returns.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 1
dcl_thread_group 1, 1, 1
switch cb0[0].x
  case l(1)
  case l(2)
  mov r0.x, l(10)
  break
  case l(3)
  ret
  default
  mov r0.x, cb0[0].y
  break
endswitch
store_raw u0.x, l(0), r0.x
ret
