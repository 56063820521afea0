# Where `./dev setup` puts what the system's packages do not provide.
if(DEFINED ENV{XDG_CACHE_HOME})
  set(GPUTRACE_CACHE $ENV{XDG_CACHE_HOME}/gputrace)
else()
  set(GPUTRACE_CACHE $ENV{HOME}/.cache/gputrace)
endif()

# pip starts the build itself, so nobody has run `./dev setup`.
if(SKBUILD)
  execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH ${PROJECT_SOURCE_DIR}/dev headers
    COMMAND_ERROR_IS_FATAL ANY)
endif()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

# Vendor headers only: nothing that ships links a GPU library.
find_path(CUDA_INCLUDE_DIR cudaTypedefs.h HINTS ${GPUTRACE_CACHE}/cuda/include REQUIRED)
add_library(vendor_headers INTERFACE)
target_include_directories(vendor_headers SYSTEM INTERFACE ${CUDA_INCLUDE_DIR})
target_compile_definitions(vendor_headers INTERFACE CL_TARGET_OPENCL_VERSION=300)
