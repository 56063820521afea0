# The target test_cuda is libcuda.so.1; old/ has one that is as old as CUDA 12.2.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_custom_command(OUTPUT entries.c old.map
  COMMAND ${CMAKE_C_COMPILER} -E -P -D__CUDA_API_VERSION_INTERNAL -isystem ${CUDA_INCLUDE_DIR}
          -x c ${CUDA_INCLUDE_DIR}/cudaTypedefs.h -o vendor.i
  COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}
          ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py vendor.i
  DEPENDS ${sources} generate.py ${PROJECT_SOURCE_DIR}/hooks/cuda/typedefs.py
  VERBATIM)

add_library(test_cuda_objects OBJECT ${sources} entries.c)
target_compile_options(test_cuda_objects PRIVATE
  -Wno-unused-parameter -fno-semantic-interposition -ftls-model=initial-exec)
target_link_libraries(test_cuda_objects PRIVATE vendor_headers)

foreach(driver test_cuda test_cuda_old)
  add_library(${driver} SHARED $<TARGET_OBJECTS:test_cuda_objects>)
  set_target_properties(${driver} PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
  # Like NVIDIA's, it calls and hands out its own functions, whatever is preloaded.
  target_link_options(${driver} PRIVATE -Wl,-Bsymbolic,-z,nodelete,-z,defs)
endforeach()
set_target_properties(test_cuda_old PROPERTIES LIBRARY_OUTPUT_DIRECTORY old)
target_link_options(test_cuda_old PRIVATE -Wl,--version-script=${CMAKE_CURRENT_BINARY_DIR}/old.map)
