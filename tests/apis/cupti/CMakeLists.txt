add_library(cupti_stand_in_objects OBJECT ${drivers}/cupti/cupti.c)
target_compile_options(cupti_stand_in_objects PRIVATE -UNDEBUG)
target_link_libraries(cupti_stand_in_objects PRIVATE vendor_headers)

# RELEASE/libcupti.so.RELEASE has its soname as its symbols' version, as NVIDIA's do; and
# profiler-RELEASE links it. The one named "unversioned" has none.
foreach(release 11.8 12 13 unversioned)
  set(stand_in cupti_stand_in_${release})
  add_library(${stand_in} SHARED $<TARGET_OBJECTS:cupti_stand_in_objects>)
  set_target_properties(${stand_in} PROPERTIES
    OUTPUT_NAME cupti SOVERSION ${release} LIBRARY_OUTPUT_DIRECTORY ${release})
  target_link_libraries(${stand_in} PRIVATE test_cuda)
  target_link_options(${stand_in} PRIVATE -Wl,-Bsymbolic)
  if(NOT release STREQUAL unversioned)
    target_link_options(${stand_in} PRIVATE -Wl,--default-symver)
  endif()
  add_test_program(profiler-${release} SOURCES profiler.c LINK ${stand_in} test_cuda)
endforeach()

add_test_program(late_launch LINK test_cuda)

add_library(cupti_constructor SHARED constructor.c)
set_target_properties(cupti_constructor PROPERTIES OUTPUT_NAME constructor)
target_link_libraries(cupti_constructor PRIVATE vendor_headers test_cuda pthread)
add_test_program(opens LINK dl)
