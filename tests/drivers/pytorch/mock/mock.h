// The few functions of PyTorch that gputrace stands in front of, under their C++ names. With these,
// the hooks are tested without the wheels and under the sanitizers, and so is a PyTorch that has
// changed them: that is the build with CHANGED.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "hooks/pytorch/symbols.h"

struct torch_device {
  int8_t type, index;
};

#ifdef CHANGED
#define MOCK_REPORT_MEMORY "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceEb"
#else
#define MOCK_REPORT_MEMORY REPORT_MEMORY
#endif

// In libc10.so. They count their calls.
void report_memory(void *address, int64_t change, size_t allocated, size_t reserved,
                   struct torch_device device) __asm__(MOCK_REPORT_MEMORY);
void report_out_of_memory(int64_t bytes, size_t allocated, size_t reserved,
                          struct torch_device device) __asm__(REPORT_OUT_OF_MEMORY);
size_t reports_seen(void);

// In libtorch_cpu.so. Operators and nodes run what they are given.
struct node {
  const void *class;
  void (*run)(void);
};

void operator_add(void (*run)(void)) __asm__("_ZN2at4_ops10add_Tensor4callERKNS_6TensorE");
void set_gradient_edge(const void *tensor, struct node **edge) __asm__(SET_GRADIENT_EDGE);
void compute_dependencies(void *engine, struct node *root, void *task,
                          uint64_t least_order) __asm__(COMPUTE_DEPENDENCIES);
void evaluate_function(void *engine, void *const *task, struct node *node, void *inputs,
                       const void *queue) __asm__(EVALUATE_FUNCTION);

// Returned through memory, like the smart pointer that it stands for.
struct record_handle {
  void *record, *untouched[2];
};
struct record_handle record_enter(const char *const *name,
                                  const void *unused) __asm__(RECORD_ENTER);
void record_construct(void *record, uint8_t scope) __asm__(RECORD_CONSTRUCT);
void record_end(void *record) __asm__(RECORD_END);
