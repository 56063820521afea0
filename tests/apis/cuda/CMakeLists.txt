add_subdirectory(runtime)

add_test_program(call_cost LINK test_cuda pthread)

file(GLOB random_sources CONFIGURE_DEPENDS random/*.c)
add_test_program(random_linked SOURCES ${random_sources} LINK test_cuda dl)
target_compile_definitions(cuda_random_linked PRIVATE LINKED)
add_test_program(random_loading SOURCES ${random_sources} LINK dl)

foreach(program bad_input graphs life loads timed work)
  add_test_program(${program} LINK test_cuda pthread)
endforeach()
# So that it starts on a driver that lacks a function, whatever the linker's default.
target_link_options(cuda_bad_input PRIVATE -Wl,-z,lazy)
add_test_program(asks LINK dl)
add_test_program(look_ups LINK dl)
