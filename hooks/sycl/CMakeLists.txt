add_hooks()
# Link-time optimization does not see that a .symver directive uses a function.
folder_sources(sources)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -fno-lto)
