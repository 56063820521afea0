add_test_program(books LINK OpenCL pthread)
add_test_program(scenarios LINK OpenCL)
add_test_program(details LINK OpenCL)
add_test_program(real_drivers LINK OpenCL)
add_test_program(host)

add_test_program(linked SOURCES client.c LINK OpenCL)
target_compile_definitions(opencl_linked PRIVATE IS_PROGRAM)
add_test_program(looks_up SOURCES client.c)
target_compile_definitions(opencl_looks_up PRIVATE IS_PROGRAM LOOKS_UP)

add_library(linked_plugin MODULE client.c)
target_link_libraries(linked_plugin PRIVATE vendor_headers OpenCL)
add_library(looks_up_plugin MODULE client.c)
target_link_libraries(looks_up_plugin PRIVATE vendor_headers)
target_compile_definitions(looks_up_plugin PRIVATE LOOKS_UP)

# Built without the loader at hand, so its references name no symbol version.
add_library(unversioned_plugin MODULE client.c)
target_link_libraries(unversioned_plugin PRIVATE vendor_headers)

add_library(small_loader SHARED ${drivers}/loaders/small_opencl.c)
target_link_libraries(small_loader PRIVATE vendor_headers)
add_library(small_client MODULE small_client.c)
target_link_libraries(small_client PRIVATE vendor_headers small_loader)
