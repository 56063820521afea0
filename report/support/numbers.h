// Unlike fmax and fmin, these need no libm.
#pragma once

static inline double larger(double first, double second) { return first > second ? first : second; }
static inline double smaller(double first, double second) {
  return first < second ? first : second;
}

static inline double clamped(double value, double low, double high) {
  return smaller(larger(value, low), high);
}
