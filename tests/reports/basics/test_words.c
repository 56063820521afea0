#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "report/support/words.h"
#include "report/symbols/demangle.h"

static struct arena arena;

static void numbers_round_into_the_next_unit(void **state) {
  (void)state;
  assert_string_equal(count_words(999).text, "999");
  assert_string_equal(count_words(-1234567).text, "-1,234,567");
  assert_string_equal(bytes_words(1023).text, "1023 B");
  assert_string_equal(bytes_words(69813513).text, "66.6 MiB");
  assert_string_equal(bytes_words((1 << 20) - 1).text, "1.00 MiB");
  assert_string_equal(bytes_words(0x1p64).text, "16.0 EiB");
  assert_string_equal(time_words(0.00085).text, "850 ns");
  assert_string_equal(time_words(0.9996).text, "1.00 ms");
  assert_string_equal(time_words(9.996).text, "10.0 ms");
  assert_string_equal(time_words(185000).text, "3m 05s");
  assert_string_equal(time_words(7199000).text, "2h 00m");
  assert_string_equal(time_words(NAN).text, "-");
}

static void only_harmless_text_is_printed(void **state) {
  (void)state;
  assert_string_equal(printable(&arena, "größe 核"), "größe 核");
  assert_string_equal(printable(&arena, "a\033[2J\n\xc2\x9b"), "a\\x1b[2J\\x0a\\xc2\\x9b");
  // Overlong, a surrogate, and cut short.
  assert_string_equal(valid_utf8(&arena, "\n\xc0\xaf\xed\xa0\x80\xe6\xa0"),
                      "\n\\xc0\\xaf\\xed\\xa0\\x80\\xe6\\xa0");
}

static void shortened_text_fits_and_keeps_characters_whole(void **state) {
  (void)state;
  assert_string_equal(shortened(&arena, "abcdefghijklmnopqrstuvwxyz", 12), "abcdef...xyz");
  for (size_t columns = 0; columns < 30; columns++) {
    const char *text = shortened(&arena, "核a核核é核核核b核核核核核核", columns);
    assert_in_range(text_width(text), 0, columns);
    assert_string_equal(printable(&arena, text), text);
  }
}

static void words_are_quoted_for_a_shell(void **state) {
  (void)state;
  assert_string_equal(shell_quoted(&arena, "out/a.1.gputrace"), "out/a.1.gputrace");
  assert_string_equal(shell_quoted(&arena, "it's $x"), "'it'\\''s $x'");
  assert_string_equal(shell_quoted(&arena, "a\n'b"), "$'a\\x0a\\'b'");
}

static void paths_lose_their_detours(void **state) {
  (void)state;
  assert_string_equal(tidy_path(&arena, "/a/build/../src/./x.c"), "/a/src/x.c");
  assert_string_equal(tidy_path(&arena, "/usr/lib/gcc/12/../../../include//v"), "/usr/include/v");
  assert_string_equal(tidy_path(&arena, "./a/../../../b/../x.c"), "../../x.c");
  assert_string_equal(tidy_path(&arena, "a../.../.x/../.y"), "a../.../.y");
  assert_string_equal(tidy_path(&arena, "/a/../"), "/");
  assert_string_equal(tidy_path(&arena, "a/../"), ".");
}

static void names_are_demangled(void **state) {
  (void)state;
  assert_string_equal(demangle(&arena, "_Z5scaleIfEvPT_i", true), "void scale<float>(float*, int)");
  assert_string_equal(demangle(&arena, "_Z5scaleIfEvPT_i", false), "scale<float>");
  assert_string_equal(demangle(&arena, "_ZTSZ4mainE6Smooth", true), "main::Smooth");
  assert_string_equal(demangle(&arena, "f", true), "f");
  assert_string_equal(demangle(&arena, "_Zbad", true), "_Zbad");
}

static void huge_names_are_demangled_or_kept(void **state) {
  (void)state;
  const char *name = "_Z4gemm";
  for (int i = 0; i < 500; i++) name = arena_printf(&arena, "%s7Tile%03d", name, i);
  assert_non_null(strstr(demangle(&arena, name, true), "Tile498, Tile499)"));

  // Each parameter holds the one before it twice.
  name = "_Z1f1AIiiE";
  for (int i = 0; i < 36; i++) {
    char previous = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
    name = arena_printf(&arena, "%sS_IS%c_S%c_E", name, previous, previous);
    if (i == 1) assert_non_null(strstr(demangle(&arena, name, true), "A<A<A<int, int>"));
  }
  assert_ptr_equal(demangle(&arena, name, true), name);

  static char deep[1 << 20] = "_Z1f";
  for (size_t length = 1000; length < sizeof deep; length *= 2) {
    memset(deep + 4, 'P', length);
    deep[4 + length] = 'i';
    assert_non_null(demangle(&arena, deep, true));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(numbers_round_into_the_next_unit),
      cmocka_unit_test(only_harmless_text_is_printed),
      cmocka_unit_test(shortened_text_fits_and_keeps_characters_whole),
      cmocka_unit_test(words_are_quoted_for_a_shell),
      cmocka_unit_test(paths_lose_their_detours),
      cmocka_unit_test(names_are_demangled),
      cmocka_unit_test(huge_names_are_demangled_or_kept),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
