add_hooks(HEADER vendor.h LIBRARIES cuda_driver cudart11 cudart12 cudart13)
# Link-time optimisation would part EXPORT_AS from the functions that it names.
set_source_files_properties(cupti/step_aside.c PROPERTIES COMPILE_OPTIONS -fno-lto)
