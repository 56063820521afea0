add_stand_in(nvml nvidia-ml ${drivers}/nvml/nvml.c)
add_stand_in(old_nvml nvidia-ml ${drivers}/nvml/nvml.c)
target_compile_definitions(stand_in_old_nvml PRIVATE OLD_DRIVER)

foreach(api cuda opencl level_zero)
  add_unit_test(describe_${api}_test LINK devices vendor_headers)
endforeach()
