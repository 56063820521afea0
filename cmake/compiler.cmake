set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wshadow>")
if(GPUTRACE_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>")
endif()
include_directories(${PROJECT_SOURCE_DIR})

# Settings for all that ships. Test programs do without, as the programs of users would.
add_library(product INTERFACE)
target_compile_options(product INTERFACE
  "$<$<COMPILE_LANGUAGE:C>:-fvisibility=hidden;-fno-plt;-Wmissing-prototypes;-Wformat=2>"
  "$<$<COMPILE_LANGUAGE:C>:-ffunction-sections;-fdata-sections>")
target_link_options(product INTERFACE -Wl,--gc-sections)
# Parts of libc since glibc 2.34, and libraries of their own before it.
target_link_libraries(product INTERFACE dl pthread rt)
if(GPUTRACE_SANITIZE)
  target_compile_options(product INTERFACE
    -fsanitize=${GPUTRACE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  target_link_options(product INTERFACE -fsanitize=${GPUTRACE_SANITIZE})
endif()

# For the code that runs in every traced call. Its recorders are small and many, so they are inlined
# across files. Vector code would stall there, loading in one piece what was just stored in two.
add_library(hot_path INTERFACE)
target_compile_options(hot_path INTERFACE
  "$<$<AND:$<COMPILE_LANGUAGE:C>,$<NOT:$<CONFIG:Debug>>>:-flto;-fno-tree-vectorize;-fno-tree-slp-vectorize>")
target_link_options(hot_path INTERFACE "$<$<NOT:$<CONFIG:Debug>>:-flto=auto>")

# The C files below the current folder.
function(folder_sources variable)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c *.S)
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Adds each folder here that has a CMakeLists.txt.
function(add_each_subdirectory)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list ${lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
  endforeach()
endfunction()
