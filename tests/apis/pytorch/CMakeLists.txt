# rig.py builds the stand-ins for each wheel. Here they are only compiled, for warnings and lint.
file(GLOB stand_ins CONFIGURE_DEPENDS ${drivers}/pytorch/*.c ${drivers}/pytorch/cudart/*.c)
add_library(pytorch_stand_ins OBJECT ${stand_ins})
target_compile_options(pytorch_stand_ins PRIVATE -Wno-unused-parameter)
target_link_libraries(pytorch_stand_ins PRIVATE vendor_headers)

# The mock, in known/ and in changed/.
foreach(variant known changed)
  add_library(pytorch_${variant}_c10 SHARED ${drivers}/pytorch/mock/c10.c)
  add_library(pytorch_${variant}_torch_cpu SHARED ${drivers}/pytorch/mock/torch_cpu.c)
  add_library(pytorch_${variant}_framework SHARED framework.c)
  foreach(name c10 torch_cpu framework)
    set(target pytorch_${variant}_${name})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${variant})
    target_compile_options(${target} PRIVATE -O0 -Wno-unused-parameter)
    target_compile_definitions(${target} PRIVATE $<$<STREQUAL:${variant},changed>:CHANGED>)
  endforeach()
  target_link_libraries(pytorch_${variant}_framework PRIVATE
    pytorch_${variant}_c10 pytorch_${variant}_torch_cpu vendor_headers test_cuda pthread)
endforeach()
