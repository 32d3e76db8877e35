// A counter and a sum are carried around a loop with `break` and `continue`.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_temps 2
dcl_thread_group 1, 1, 1
mov r0.xy, l(0, 0, 0, 0)
loop
  uge r1.x, r0.y, cb0[0].x
  breakc_nz r1.x
  iadd r0.y, r0.y, l(1)
  and r1.x, r0.y, l(1)
  continuec_z r1.x
  iadd r0.x, r0.x, r0.y
endloop
store_raw u0.x, l(0), r0.x
ret
