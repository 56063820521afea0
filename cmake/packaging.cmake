install(FILES LICENSE NOTICE DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# Where the tarball keeps the command's libraries. Unlike a RUNPATH, an RPATH also serves those that
# they need in turn.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(gputrace PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib}/gputrace)
target_link_options(gputrace PRIVATE -Wl,--disable-new-dtags)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The gputrace project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "profiler for CUDA, OpenCL and Level Zero programs")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
  "Preloaded into a GPU program, gputrace counts its allocations, transfers,
kernels and waits, and at exit says where the time and memory went.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
