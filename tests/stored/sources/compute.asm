cs_5_1
dcl_resource_structured T0[2:*], 16, space=1
dcl_uav_structured_opc U0[1:1], 4, space=0
dcl_uav_typed_texture2d (float,float,float,float) U1[2:2], space=0
dcl_input vThreadID.xy
dcl_temps 2
dcl_tgsm_raw g0, 64
dcl_thread_group 8, 4, 1
imm_atomic_alloc r0.x, U0[1]
ld_structured r1.xyzw, r0.x, l(0), T0[r0.x + 2].xyzw
store_raw g0.x, l(0), r1.x
store_structured U0[1].x, r0.x, l(0), r1.y
store_uav_typed U1[2].xyzw, vThreadID.xyyy, r1.xyzw
ret
