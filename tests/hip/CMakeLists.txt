# The tests compile these themselves, once AMD's packages are installed. The target is never built:
# it gives the linter their flags.
file(GLOB driver CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/drivers/hsa/*.c)
add_library(hip_stand_ins OBJECT EXCLUDE_FROM_ALL ${driver} roctx_library.c)
