# The tests build it again, for an old glibc. This keeps it under the compiler's and linters' checks.
add_test_program(forking LINK OpenCL pthread)
