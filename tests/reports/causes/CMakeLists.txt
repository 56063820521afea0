add_test_program(phases LINK test_cuda pthread)
# Or the compiler would merge calls that the tests tell apart by their lines.
target_compile_options(causes_phases PRIVATE -O0)
add_test_program(stuck LINK OpenCL)

add_unit_test(short_name_test LINK report)
add_unit_test(steady_test LINK whole_report)
