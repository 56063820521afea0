add_test_program(job LINK test_cuda)
