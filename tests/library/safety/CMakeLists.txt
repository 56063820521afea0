enable_language(CXX)

add_library(safety_scenarios OBJECT main.c endings.c forks.c surroundings.c loads.c constraints.c no_unwind_information.c)
# Or equal calls would be merged, and distinct stacks with them.
set_source_files_properties(loads.c PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(no_unwind_information.c PROPERTIES
  COMPILE_OPTIONS "-g0;-fno-asynchronous-unwind-tables;-fno-unwind-tables")

function(add_api api library)
  add_library(gpu_${api} SHARED ${api}.c)
  target_link_libraries(gpu_${api} PRIVATE vendor_headers ${library})
  add_test_program(on_${api} SOURCES $<TARGET_OBJECTS:safety_scenarios> LINK gpu_${api} pthread)
  # Binding a function at its first call would take more stack than a fiber has.
  target_link_options(safety_on_${api} PRIVATE -Wl,-z,now)
  target_link_options(gpu_${api} PRIVATE -Wl,-z,now)
  add_library(joining_${api} MODULE joining_plugin.c)
  target_link_libraries(joining_${api} PRIVATE gpu_${api})
  add_library(keeper_${api} SHARED keeper.c)
  target_link_libraries(keeper_${api} PRIVATE gpu_${api})
endfunction()

add_api(opencl OpenCL)
add_api(cuda test_cuda)
add_api(level_zero ze_loader)

foreach(bytes 1000 3000)
  add_library(plugin_of_${bytes} MODULE plugin.c)
  target_compile_definitions(plugin_of_${bytes} PRIVATE BYTES=${bytes})
endforeach()
add_library(unwinding_plugin MODULE unwinding_plugin.cpp)
add_library(joining_plugin MODULE joining_plugin.c)
add_library(network_filesystem MODULE network_filesystem.c)
add_library(slow_disk MODULE slow_disk.c)
add_library(jumping_counter MODULE jumping_counter.c)
add_library(shim MODULE shim.c)
target_link_libraries(shim PRIVATE vendor_headers)

add_test_program(loads_plugin)
add_test_program(look_ups)
set_target_properties(safety_look_ups PROPERTIES BUILD_RPATH ${CMAKE_CURRENT_BINARY_DIR})
add_library(look_ups_plugin MODULE look_ups.c)
target_compile_definitions(look_ups_plugin PRIVATE IS_PLUGIN)
target_link_libraries(look_ups_plugin PRIVATE -Wl,--no-as-needed OpenCL)

foreach(sanitizer address thread)
  add_test_program(with_${sanitizer}_sanitizer SOURCES $<TARGET_OBJECTS:safety_scenarios>
    LINK gpu_opencl pthread -fsanitize=${sanitizer})
endforeach()

foreach(driver bad_timer layered)
  add_library(${driver} SHARED ${drivers}/instant.c ${drivers}/${driver}/${driver}.c)
  set_target_properties(${driver} PROPERTIES C_VISIBILITY_PRESET hidden)
  target_compile_options(${driver} PRIVATE -Wno-unused-parameter)
  target_link_libraries(${driver} PRIVATE vendor_headers)
endforeach()
target_link_libraries(layered PRIVATE test_cuda)

add_library(overtaken SHARED ${drivers}/overtaken/overtaken.c)
target_link_libraries(overtaken PRIVATE vendor_headers test_cuda)
add_test_program(cuda_books LINK overtaken test_cuda pthread)

add_unit_test(longest_idle_test
  SOURCES ${PROJECT_SOURCE_DIR}/preload/record/longest_idle.c ${PROJECT_SOURCE_DIR}/preload/lock.c)

set(stack ${PROJECT_SOURCE_DIR}/preload/stack)
add_unit_test(unwinder_test SOURCES ${stack}/unwinder.c ${stack}/frame_rules.c ${stack}/eh_frame.c
  LINK pthread)
