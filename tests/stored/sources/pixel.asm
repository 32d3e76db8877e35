ps_5_0
dcl_immediateConstantBuffer { { 1, 2, 3, 4}, { 5, 6, 7, 8} }
dcl_constantbuffer cb0[2], dynamicIndexed
dcl_constantbuffer cb1[2], immediateIndexed
dcl_sampler s0, mode_default
dcl_sampler s1, mode_comparison
dcl_resource_texture2d (float,float,float,float) t0
dcl_resource_texture2dms(4) (float,float,float,float) t3
dcl_input_ps linear sample v0.xy
dcl_input_ps constant v2.z
dcl_output o0.xyzw
dcl_output o1.xyzw
dcl_output oDepth
dcl_temps 2
gather4_aoffimmi(-2,3,0) r0.xyzw, v0.xyxx, t0.xyzw, s0.x
sample_c_lz r0.x, v0.xyxx, t0.xxxx, s1, r0.x
ldms r1.xyzw, v2.zzzz, t3.xyzw, l(1)
mad o0.xyzw, r0.xyzw, cb0[v2.z + 0].xyzw, r1.xyzw
add o1.xyzw, icb[v2.z + 0].xyzw, cb1[1].xyzw
sampleinfo oDepth, rasterizer.x
ret
