add_library(python_relay SHARED relay.c)
set_target_properties(python_relay PROPERTIES OUTPUT_NAME relay)
target_compile_options(python_relay PRIVATE -g -O0)
target_link_libraries(python_relay PRIVATE vendor_headers OpenCL pthread)

add_library(python_impostor SHARED impostor.c)
set_target_properties(python_impostor PROPERTIES OUTPUT_NAME impostor)

add_library(python_waiter SHARED waiter.c)
set_target_properties(python_waiter PROPERTIES OUTPUT_NAME waiter)
target_link_libraries(python_waiter PRIVATE pthread)

add_test_program(host LINK OpenCL ${CMAKE_DL_LIBS})
target_compile_options(python_host PRIVATE -O0)
set_target_properties(python_host PROPERTIES ENABLE_EXPORTS ON)

# The tests compile this for each interpreter; here it meets the warnings and the linter.
pkg_check_modules(python REQUIRED IMPORTED_TARGET python3)
add_library(python_layout OBJECT layout.c)
target_link_libraries(python_layout PRIVATE PkgConfig::python)
