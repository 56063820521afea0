// A program of small cases, each run by its name: PROGRAM CASE.
#pragma once

#include "tests/apis/level_zero/rig.h"

static struct rig rig;
static ze_kernel_handle_t kernel; // named "work"
static ze_command_list_handle_t list;
static ze_event_handle_t end;

struct test_case {
  const char *name;
  void (*run)(void);
};
#define CASE(name)                                                                                 \
  { #name, name }
#define RUN_CASE(argc, argv, cases) run_case(argc, argv, cases, sizeof(cases) / sizeof *(cases))

static inline ze_command_list_handle_t immediate(uint32_t flags) {
  return rig_immediate(&rig, flags, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
}

static inline void launch_many(ze_command_list_handle_t on, long count) {
  while (count--) rig_launch(on, kernel, 25, NULL);
}

static inline int run_case(int argc, char **argv, const struct test_case *cases, size_t count) {
  for (size_t i = 0; argc > 1 && i < count; i++) {
    if (strcmp(argv[1], cases[i].name)) continue;
    setvbuf(stdout, NULL, _IONBF, 0);
    rig = rig_open();
    kernel = rig_kernel(&rig, "work");
    list = immediate(0);
    end = rig_event(&rig, 0);
    cases[i].run();
    return 0;
  }
  fputs("no such case\n", stderr);
  return 2;
}
