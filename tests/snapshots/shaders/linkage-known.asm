// The class is known at translation.
// options: {"class_instances": [{"function_table": 1, "offset": 3}]}
cs_5_0
dcl_globalFlags refactoringAllowed
dcl_constantbuffer cb0[1], immediateIndexed
dcl_uav_raw u0
dcl_function_body fb0
dcl_function_body fb1
dcl_function_table ft0 = {fb0}
dcl_function_table ft1 = {fb1}
dcl_interface fp0[1][1] = {ft0, ft1}
dcl_temps 1
dcl_thread_group 1, 1, 1
mov r0.x, cb0[0].x
fcall fp0[0][0]
store_raw u0.x, l(0), r0.x
ret
label fb0
iadd r0.x, r0.x, l(10)
ret
label fb1
imul null, r0.x, r0.x, this[0].y
ret
