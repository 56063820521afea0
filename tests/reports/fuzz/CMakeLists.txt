# test_fuzz.py builds the fuzzer in a tree of its own, with Clang and the sanitizers.
add_library(fuzz_target OBJECT
  fuzz_profile.c ${PROJECT_SOURCE_DIR}/tools/formats.c ${PROJECT_SOURCE_DIR}/tools/messages.c)
target_link_libraries(fuzz_target PUBLIC product whole_report)

if(GPUTRACE_SANITIZE MATCHES fuzzer-no-link)
  add_executable(fuzz_profile)
  target_link_libraries(fuzz_profile PRIVATE fuzz_target)
  target_link_options(fuzz_profile PRIVATE -fsanitize=fuzzer)
endif()
