folder_sources(sources)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/options.c)

add_library(options STATIC options.c)
target_link_libraries(options PRIVATE product)

add_library(gputrace_library SHARED ${sources})
set_target_properties(gputrace_library PROPERTIES
  OUTPUT_NAME gputrace LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
target_compile_definitions(gputrace_library PRIVATE GPUTRACE_VERSION="${PROJECT_VERSION}")
target_link_libraries(gputrace_library PRIVATE product hot_path options report devices)
# nodelete: our exit handlers and wrappers must outlive a loader's dlclose of us.
target_link_options(gputrace_library PRIVATE
  -Wl,-z,nodelete,-z,defs,-z,noexecstack,-Bsymbolic,--exclude-libs,ALL)
# See own_heap.c.
target_link_options(gputrace_library PRIVATE
  -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=reallocarray,--wrap=strdup,--wrap=free)
install(TARGETS gputrace_library LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
