// What the tests of the three descriptions share.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "devices/describe.h"

static struct device_description described;

#define assert_property(name, value)                                                               \
  do {                                                                                             \
    assert_true(device_property_known(&described, PROPERTY_##name));                               \
    assert_int_equal(described.property[PROPERTY_##name], value);                                  \
  } while (0)

#define assert_unknown(name) assert_false(device_property_known(&described, PROPERTY_##name))

static const uint8_t some_uuid[16] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

static inline void *no_functions(const char *name) {
  (void)name;
  return NULL;
}
