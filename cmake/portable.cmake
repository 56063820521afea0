# The toolchain file of the wheel and the tarball. It keeps the system's compiler, and takes glibc
# and every library from the conda environment that GPUTRACE_PORTABLE_ROOT names.
set(portable_root $ENV{GPUTRACE_PORTABLE_ROOT})
set(CMAKE_SYSROOT ${portable_root}/${CMAKE_HOST_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot)
set(ENV{PKG_CONFIG_LIBDIR} ${portable_root}/lib/pkgconfig)
set(ENV{PKG_CONFIG_PATH} "")

# The system supplies only headers that nothing is linked for, such as OpenCL's, and libiberty.a.
set(CMAKE_C_FLAGS_INIT "-idirafter ${portable_root}/include -idirafter /usr/include")

# Even with a sysroot, Debian's GCC looks first for its own system's start files and libc.
set(portable_link_flags "-B${CMAKE_SYSROOT}/usr/lib64 -L${CMAKE_SYSROOT}/usr/lib64")
string(APPEND portable_link_flags " -Wl,-rpath-link,${CMAKE_SYSROOT}/lib64")
set(CMAKE_EXE_LINKER_FLAGS_INIT ${portable_link_flags})
set(CMAKE_SHARED_LINKER_FLAGS_INIT ${portable_link_flags})
