file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ze_test_driver SHARED ${sources} ../paced/log.c)
set_target_properties(ze_test_driver PROPERTIES C_VISIBILITY_PRESET hidden)
# A loader may close its drivers between two initialisations.
target_link_options(ze_test_driver PRIVATE -Wl,-z,nodelete,-z,defs)
