# shellcheck shell=bash disable=SC2154
# run the tests on an unoptimised ASan and UBSan build, and the recorders' on a TSan build
build_with_tests

# sanitized NAME SANITIZERS RUNTIME PYTEST_ARGUMENT...
sanitized() {
  build_into "$build/$1" -DCMAKE_BUILD_TYPE=Debug -DGPUTRACE_SANITIZE="$2"
  GPUTRACE_PRODUCT=$build/$1 GPUTRACE_SANITIZER_RUNTIME=$(cc -print-file-name="$3") \
    run_pytest -n auto -m "not vendor and not unsanitized" "${@:4}"
}

# The programs under test are not ours to check for leaks. Some ask for more memory than exists or
# fault on purpose, and Oclgrind deletes objects by their base class.
export ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:handle_segv=0
ASAN_OPTIONS+=:new_delete_type_mismatch=0
export TSAN_OPTIONS=halt_on_error=1:ignore_noninstrumented_modules=1
sanitized asan address,undefined libasan.so "$@"
sanitized tsan thread libtsan.so tests/library/safety/test_threads.py
