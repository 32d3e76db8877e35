// Reads every dimension of shader resource and of typed UAV.
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_sampler s0, mode_default
dcl_resource_buffer (float,float,float,float) t0
dcl_resource_texture1d (float,float,float,float) t1
dcl_resource_texture1darray (unorm,unorm,unorm,unorm) t2
dcl_resource_texture2d (snorm,snorm,snorm,snorm) t3
dcl_resource_texture2darray (float,float,float,float) t4
dcl_resource_texture2dms(1) (uint,uint,uint,uint) t5
dcl_resource_texture2dmsarray(4) (sint,sint,sint,sint) t6
dcl_resource_texture3d (float,float,float,float) t7
dcl_resource_texturecube (float,float,float,float) t8
dcl_resource_texturecubearray (float,float,float,float) t9
dcl_uav_typed_buffer (uint,uint,uint,uint) u0
dcl_uav_typed_texture1d (sint,sint,sint,sint) u1
dcl_uav_typed_texture1darray (float,float,float,float) u2
dcl_uav_typed_texture2d (float,float,float,float) u3
dcl_uav_typed_texture2darray (uint,uint,uint,uint) u4
dcl_uav_typed_texture3d (float,float,float,float) u5
dcl_uav_raw u6
dcl_input vThreadID.xyz
dcl_temps 6
dcl_thread_group 2, 2, 2
mov r0.xyz, vThreadID.xyzx
mov r0.w, l(0)
utof r1.xyzw, r0.xyzw
ld r2.x, r0.xxxx, t0.xxxx
ld r2.y, r0.xwww, t1.xxxx
ld r2.z, r0.xyww, t2.xxxx
ld r2.w, r0.xyww, t3.xxxx
ld r3.x, r0.xyzw, t4.xxxx
ldms r3.y, r0.xyww, t5.xxxx, l(0)
ldms r3.z, r0.xyzw, t6.xxxx, l(3)
ld r3.w, r0.xyzw, t7.xxxx
sample_l r4.x, r1.xyzx, t8.xxxx, s0, l(0.0)
sample_l r4.y, r1.xyzw, t9.xxxx, s0, l(0.0)
ld_uav_typed r4.z, r0.xxxx, u0.xxxx
ld_uav_typed r4.w, r0.xxxx, u1.xxxx
ld_uav_typed r5.x, r0.xyyy, u2.xxxx
ld_uav_typed r5.y, r0.xyyy, u3.xxxx
ld_uav_typed r5.z, r0.xyzz, u4.xxxx
ld_uav_typed r5.w, r0.xyzz, u5.xxxx
store_raw u6.xyzw, l(0), r2.xyzw
store_raw u6.xyzw, l(16), r3.xyzw
store_raw u6.xyzw, l(32), r4.xyzw
store_raw u6.xyzw, l(48), r5.xyzw
ret
