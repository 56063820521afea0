add_test_program(opencl SOURCES program.c opencl.c LINK OpenCL)
add_test_program(level_zero SOURCES program.c level_zero.c LINK ze_loader)
