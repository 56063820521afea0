add_library(nvtx_plugin SHARED plugin.c)
set_target_properties(nvtx_plugin PROPERTIES OUTPUT_NAME plugin)
target_link_libraries(nvtx_plugin PRIVATE vendor_headers)

add_test_program(ranges LINK nvtx_plugin test_cuda pthread)
add_test_program(details LINK test_cuda)
