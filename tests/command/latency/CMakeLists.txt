add_stand_in(model_gpu cuda ${drivers}/model_gpu/model_gpu.c ${drivers}/model_gpu/ptx.c)
add_test_program(plain_chase)
target_compile_options(latency_plain_chase PRIVATE -O2)

add_unit_test(chain_test LINK verbs)
add_unit_test(levels_test LINK verbs)
