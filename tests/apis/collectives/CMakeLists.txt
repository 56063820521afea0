# The tests compile these for each MPI; here they meet the warnings and the linter.
pkg_check_modules(mpich REQUIRED mpich)
add_library(collectives_programs OBJECT call_cost.c job.c other_tool.c)
target_include_directories(collectives_programs SYSTEM PRIVATE ${mpich_INCLUDE_DIRS})
target_link_libraries(collectives_programs PRIVATE vendor_headers)
