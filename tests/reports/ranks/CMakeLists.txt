add_test_program(rank LINK OpenCL pthread)
