#include "report/symbols/short_name.h"
#include "tests/unit/unit.h"

static struct arena arena;

static void plain_names_stay(void **state) {
  (void)state;
  assert_string_equal(short_name(&arena, "bump", false), "bump");
  assert_string_equal(short_name(&arena, "(other)", false), "(other)");
  assert_string_equal(short_name(&arena, "on no device", false), "on no device");
  assert_string_equal(short_name(&arena, "", false), "");
}

static void short_arguments_stay(void **state) {
  (void)state;
  assert_string_equal(short_name(&arena, "void ns::add_one<int>(int*)", false), "add_one<int>");
  assert_string_equal(short_name(&arena, "(anonymous namespace)::scale(float*, int)", false),
                      "scale");
}

static void long_arguments_keep_what_the_kernel_does(void **state) {
  (void)state;
  static const char sine[] =
      "void at::native::vectorized_elementwise_kernel<4, at::native::sin_kernel_cuda("
      "at::TensorIteratorBase&)::{lambda()#2}::operator()() const::{lambda(float)#1}, "
      "std::array<char*, 2ul> >(int, std::array<char*, 2ul>)";
  assert_string_equal(short_name(&arena, sine, false),
                      "vectorized_elementwise_kernel<sin_kernel_cuda>");
  assert_string_equal(short_name(&arena, sine, true),
                      "vectorized_elementwise_kernel<4, sin_kernel_cuda, float>");
}

static void unbalanced_names_are_safe(void **state) {
  (void)state;
  assert_string_equal(short_name(&arena, "f<((", false), "f<((");
  assert_string_equal(short_name(&arena, "<<<", true), "<<<");
}

RUN_TESTS(cmocka_unit_test(plain_names_stay), cmocka_unit_test(short_arguments_stay),
          cmocka_unit_test(long_arguments_keep_what_the_kernel_does),
          cmocka_unit_test(unbalanced_names_are_safe))
