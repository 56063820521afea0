# The tests compile these themselves, once AMD's packages are installed. The target is never built:
# it gives the linter their flags.
file(GLOB driver CONFIGURE_DEPENDS ${drivers}/hsa/*.c)
add_library(hip_stand_ins OBJECT EXCLUDE_FROM_ALL ${driver} ${drivers}/roctx/roctx.c other_tool.c)

function(add_runtime name source)
  set(folder ${drivers}/hip)
  add_library(hip_runtime_${name} SHARED ${folder}/runtime.c ${folder}/${source})
  set_target_properties(hip_runtime_${name} PROPERTIES OUTPUT_NAME amdhip64_${name})
  target_compile_options(hip_runtime_${name} PRIVATE -Wno-unused-parameter)
  target_link_libraries(hip_runtime_${name} PRIVATE vendor_headers ${ARGN})
endfunction()

add_runtime(instant instant_events.c)
add_runtime(on_cuda on_cuda.c test_cuda)
add_runtime(on_opencl on_opencl.c OpenCL)

add_test_program(call_cost LINK hip_runtime_instant pthread)
add_test_program(on_cuda SOURCES job.c LINK hip_runtime_on_cuda)
add_test_program(on_opencl SOURCES job.c LINK hip_runtime_on_opencl)

add_test_program(runs_plugins LINK hip_runtime_instant)
foreach(kernel first later)
  add_library(hip_plugin_${kernel} MODULE plugin.c)
  target_compile_definitions(hip_plugin_${kernel} PRIVATE KERNEL="${kernel}")
  target_link_libraries(hip_plugin_${kernel} PRIVATE hip_runtime_instant)
endforeach()
