# Frames are found in other ways with a frame pointer and without.
foreach(level O0 O2)
  add_test_program(phases_${level} SOURCES phases.c LINK OpenCL pthread)
  target_compile_options(sampler_phases_${level} PRIVATE -${level} -fno-optimize-sibling-calls)
endforeach()
add_test_program(refusing)
