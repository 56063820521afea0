// For a test program that holds several scenarios, and runs the one that its argument names.
#pragma once

#include <string.h>

struct scenario {
  const char *name;
  void (*run)(void);
};

#define SCENARIO(function)                                                                         \
  { #function, function }
#define RUN_SCENARIO(name, ...) run_scenario(name, (struct scenario[]){__VA_ARGS__, {NULL, NULL}})

static inline int run_scenario(const char *name, const struct scenario *scenario) {
  while (scenario->name && !(name && !strcmp(name, scenario->name))) scenario++;
  if (scenario->name) scenario->run();
  return scenario->name ? 0 : 2;
}

// The whole of main, for a program that needs nothing else there.
#define SCENARIOS_MAIN(...)                                                                        \
  int main(int argc, char **argv) { return RUN_SCENARIO(argc == 2 ? argv[1] : NULL, __VA_ARGS__); }
