#include <stdlib.h>

#include "tests/drivers/pytorch/mock/mock.h"

void add_backward(struct node *node) __asm__("_ZN5torch8autograd9generated12AddBackward05applyEv");

void operator_add(void (*run)(void)) { run(); }
void add_backward(struct node *node) { node->run(); }

void set_gradient_edge(const void *tensor, struct node **edge) {}
void compute_dependencies(void *engine, struct node *root, void *task, uint64_t least_order) {}

void evaluate_function(void *engine, void *const *task, struct node *node, void *inputs,
                       const void *queue) {
  add_backward(node);
}

struct record_handle record_enter(const char *const *name, const void *unused) {
  void *record = malloc(1);
  record_construct(record, 0);
  return (struct record_handle){.record = record};
}

void record_construct(void *record, uint8_t scope) {}
void record_end(void *record) {}
