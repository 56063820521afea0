add_test_program(solver LINK OpenCL pthread)
# Every call keeps its own frame, so that stacks are the same with any compiler.
target_compile_options(views_solver PRIVATE -O0)
add_test_program(names LINK test_cuda)
add_test_program(puppet LINK OpenCL pthread)
add_test_program(window LINK report)
