add_hooks(HEADER vendor.h LIBRARIES hip)
# Link-time optimisation would part EXPORT_AS from the functions that it names.
set_source_files_properties(roctx.c PROPERTIES COMPILE_OPTIONS -fno-lto)
