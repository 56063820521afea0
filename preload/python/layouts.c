#include "preload/python/layouts.h"

#include <stddef.h>

// clang-format off
static const struct python_layout layouts[] = {
  //                                 thread               frame                 code                           string
  {10, ENTRY_EVERY_FRAME, false, 16, {24, false, 0, 176}, {24, 32, 96,  0,  0}, {176, 40, 104, 112, 120,   0}, {48, 72}},
  {11, ENTRY_FLAG,        true,  24, {56, true,  8, 152}, {48, 32, 56, 68, 69}, {184, 72, 112, 128, 136, 168}, {48, 72}},
  {12, ENTRY_SHIM,        true,  24, {56, true,  0, 136}, { 8,  0, 56,  0, 70}, {192, 68, 112, 128, 136, 176}, {40, 56}},
  {13, ENTRY_SHIM,        true,   0, {72, false, 0, 152}, { 8,  0, 56,  0, 70}, {200, 68, 112, 128, 136, 184}, {40, 56}},
  {14, ENTRY_SHIM,        true,   0, {72, false, 0, 152}, { 8,  0, 56,  0, 74}, {208, 68, 112, 128, 136, 192}, {40, 56}},
};
// clang-format on

const struct python_layout *python_layout_of(unsigned minor_version) {
  for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
    if (layouts[i].minor_version == minor_version) return &layouts[i];
  return NULL;
}
