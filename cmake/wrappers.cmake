# add_hooks(HEADER vendor.h LIBRARIES name...) adds the current folder to libgputrace.so.
#
# The folder's generate.py gets the preprocessed HEADER and a directory, and writes there the
# wrappers of each library (see hooks/wrappers.py).
function(add_hooks)
  cmake_parse_arguments(ARG "" "HEADER" "LIBRARIES" ${ARGN})
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  folder_sources(sources)
  set(generated "")
  foreach(library ${ARG_LIBRARIES})
    list(APPEND generated ${library}_functions.c ${library}_functions.h)
  endforeach()
  if(generated)
    set(header ${CMAKE_CURRENT_SOURCE_DIR}/${ARG_HEADER})
    separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
    file(GLOB inputs CONFIGURE_DEPENDS *.py *.txt *.h)
    file(GLOB generators ${PROJECT_SOURCE_DIR}/hooks/*.py)
    add_custom_command(OUTPUT ${generated}
      COMMAND ${CMAKE_C_COMPILER} ${flags} -E -P -dD -w -D_GNU_SOURCE -DCL_TARGET_OPENCL_VERSION=300
              -I${PROJECT_SOURCE_DIR} -isystem ${CUDA_INCLUDE_DIR}
              ${header} -o vendor.i
      COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}
              ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py vendor.i .
      DEPENDS ${header} ${sources} ${inputs} ${generators}
      VERBATIM)
    # Thousands of wrappers would otherwise make most of the build's time and the library's size.
    set_source_files_properties(${generated} PROPERTIES COMPILE_OPTIONS "-g1;-fno-function-sections;-fno-lto")
  endif()
  add_library(hooks_${folder} OBJECT ${sources} ${generated})
  target_include_directories(hooks_${folder} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(hooks_${folder} PRIVATE product hot_path vendor_headers)
  target_link_libraries(gputrace_library PRIVATE hooks_${folder})
endfunction()
