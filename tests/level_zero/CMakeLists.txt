file(GLOB driver_sources CONFIGURE_DEPENDS driver/*.c)
add_library(ze_test_driver SHARED ${driver_sources} ../drivers/paced/log.c)
set_target_properties(ze_test_driver PROPERTIES C_VISIBILITY_PRESET hidden)
# A loader may close its drivers between two initialisations.
target_link_options(ze_test_driver PRIVATE -Wl,-z,nodelete,-z,defs)

add_test_program(call_cost LINK ze_loader pthread)
target_compile_definitions(level_zero_call_cost PRIVATE TEST_DRIVER="$<TARGET_FILE:ze_test_driver>")
add_dependencies(level_zero_call_cost ze_test_driver)

add_test_program(random SOURCES random.c random_commands.c LINK ze_loader)
add_test_program(timing LINK ze_loader pthread)
add_test_program(intel LINK ze_loader)
add_test_program(books LINK ze_loader pthread)
add_test_program(by_dlsym)
add_library(ze_bare_loader SHARED bare_loader.c)
