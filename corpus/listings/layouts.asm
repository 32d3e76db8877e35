//
// Buffer Definitions:
//
// cbuffer Scene
// {
//
//   float4x4 world;                    // Offset:    0 Size:    64
//   float3 eye;                        // Offset:   64 Size:    12
//   float scale;                       // Offset:   76 Size:     4
//      = 0x3f000000
//
//   struct Light
//   {
//
//       float3 direction;              // Offset:   80
//       float4 color;                  // Offset:   96
//
//   } lights[2];                       // Offset:   80 Size:    64
//   row_major int2x3 spare;            // Offset:  144 Size:    28 [unused]
//
// }
//
// Resource bind info for particles
// {
//
//   struct Particle
//   {
//
//       float2 place;                  // Offset:    0
//       uint age;                      // Offset:    8
//
//   } $Element;                        // Offset:    0 Size:    12
//
// }
//
//
// Resource Bindings:
//
// Name                                 Type  Format         Dim      HLSL Bind  Count
// ------------------------------ ---------- ------- ----------- -------------- ------
// particles                         texture  struct         r/o             t0      1
// Scene                             cbuffer      NA          NA            cb1      1
//
ps_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer CB1[9], dynamicIndexed
dcl_resource_structured t0, 12
dcl_output o0.xyzw
dcl_temps 2
ld_structured_indexable(structured_buffer, stride=12)(mixed,mixed,mixed,mixed) r0.x, l(0), l(8), t0.xxxx
mad r1.xyzw, cb1[2].xyzw, cb1[4].wwww, cb1[8].xyzw
add r1.xyz, r1.xyzx, cb1[4].xyzx
add o0.xyzw, r1.xyzw, cb1[r0.x + 5].xyzx
ret
