// A library for programs/on_mock.py, which uses the mock of PyTorch as PyTorch uses itself.
#include <pthread.h>

#include "tests/apis/cuda/check.h"
#include "tests/drivers/pytorch/mock/mock.h"

enum { SEGMENT_BYTES = 1 << 30, TYPE_CPU = 0, TYPE_CUDA = 1 };

static CUdeviceptr segment;
static CUfunction kernel;
static _Thread_local struct { size_t offset, bytes; } wanted;

void start(void) {
  use_device(0);
  kernel = load_kernel("kernel_100us");
  OK(cuMemAlloc(&segment, SEGMENT_BYTES));
}

static void report(size_t offset, int64_t change, int8_t type) {
  report_memory((void *)(segment + offset), change, 0, SEGMENT_BYTES,
                (struct torch_device){type, 0});
}

static void run_kernel(void) { launch(kernel, NULL); }

static void allocate_and_run(void) {
  report(wanted.offset, (int64_t)wanted.bytes, TYPE_CUDA);
  run_kernel();
}

void add(size_t offset, size_t bytes) {
  wanted.offset = offset;
  wanted.bytes = bytes;
  operator_add(allocate_and_run);
}

void release(size_t offset, size_t bytes) { report(offset, -(int64_t)bytes, TYPE_CUDA); }
void allocate_on_cpu(size_t bytes) { report(1, (int64_t)bytes, TYPE_CPU); }

void refuse(size_t bytes) {
  report_out_of_memory((int64_t)bytes, 0, SEGMENT_BYTES, (struct torch_device){TYPE_CUDA, 0});
}

struct node *make_node(void) {
  struct node *node = malloc(sizeof *node);
  *node = (struct node){&kernel, run_kernel};
  set_gradient_edge(NULL, &node);
  return node;
}

static void *run_node(void *node) {
  use_device(0);
  evaluate_function(NULL, &node, node, NULL, NULL);
  return NULL;
}

// The node is its own task.
void backward(struct node *node) {
  pthread_t helper;
  compute_dependencies(NULL, node, node, 0);
  pthread_create(&helper, NULL, run_node, node);
  pthread_join(helper, NULL);
  OK(cuCtxSynchronize());
}

void *enter(const char *name) { return record_enter(&name, NULL).record; }

void leave(void *record) {
  record_end(record);
  record_end(record); // as its destructor does
  free(record);
}

void start_thread(void) { use_device(0); }
