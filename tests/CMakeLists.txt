# A subject's folder holds its scenarios (test_*.py) and the programs that they run, which are built
# into the same folder of the build tree. docs/architecture.md lists the groups of subjects.

set(drivers ${CMAKE_CURRENT_SOURCE_DIR}/drivers)

find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# A program to trace, built with debug information as its user would.
function(add_test_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  if(NOT ARG_SOURCES)
    set(ARG_SOURCES ${name}.c)
  endif()
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  add_executable(${folder}_${name} ${ARG_SOURCES})
  set_target_properties(${folder}_${name} PROPERTIES OUTPUT_NAME ${name})
  target_compile_options(${folder}_${name} PRIVATE -g)
  target_link_libraries(${folder}_${name} PRIVATE vendor_headers ${ARG_LINK})
endfunction()

# A cmocka program, which CTest runs.
function(add_unit_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LINK" ${ARGN})
  add_executable(${name} ${name}.c ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE product PkgConfig::cmocka ${ARG_LINK})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# A stand-in for a vendor's library, as FOLDER/libSONAME.so.1: tests put FOLDER on the library path.
function(add_stand_in folder soname)
  add_library(stand_in_${folder} SHARED ${ARGN})
  set_target_properties(stand_in_${folder} PROPERTIES OUTPUT_NAME ${soname} SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  target_link_libraries(stand_in_${folder} PRIVATE vendor_headers)
endfunction()

add_each_subdirectory()
