add_test_program(workload LINK OpenCL pthread)
target_compile_options(basics_workload PRIVATE -O2)

# The same, as only its size and date identify it.
add_test_program(workload_without_id SOURCES workload.c LINK OpenCL pthread)
target_link_options(basics_workload_without_id PRIVATE -Wl,--build-id=none)

add_test_program(workload_with_asan SOURCES workload.c LINK OpenCL pthread)
target_link_options(basics_workload_with_asan PRIVATE -fsanitize=address)

add_test_program(static_program)
target_link_options(basics_static_program PRIVATE -static)

enable_language(CXX)
add_test_program(templates SOURCES templates.cpp LINK OpenCL)
target_compile_options(basics_templates PRIVATE -O2)

add_unit_test(test_words LINK report m)
