add_test_program(workload LINK test_cuda)
add_test_program(edited SOURCES workload.c LINK test_cuda)
target_compile_definitions(gate_edited PRIVATE EDITED)
target_compile_options(gate_edited PRIVATE -O0)
