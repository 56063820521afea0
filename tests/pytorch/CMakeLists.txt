# rig.py builds the stand-ins for each wheel. Here they are only compiled, for warnings and lint.
file(GLOB_RECURSE stand_ins CONFIGURE_DEPENDS ../drivers/pytorch/*.c)
add_library(pytorch_stand_ins OBJECT ${stand_ins})
target_compile_options(pytorch_stand_ins PRIVATE -Wno-unused-parameter)
target_link_libraries(pytorch_stand_ins PRIVATE vendor_headers)
