// Root constants and a root descriptor.
// options: {"root_signature": "RootConstants(num32BitConstants=2, b0), UAV(u0)"}
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_thread_group 1, 1, 1
store_raw u0.xy, l(0), cb0[0].yxyy
ret
