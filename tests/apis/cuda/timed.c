// Programs whose device times the driver's tally knows. Each runs for about a second.
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "tests/apis/cuda/check.h"
#include "tests/scenario.h"

static CUstream streams[3];

static void begin(void) {
  use_device(0);
  for (int i = 0; i < 3; i++) OK(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
}

static void launch_blocks(CUfunction kernel, unsigned blocks, CUstream stream) {
  OK(cuLaunchKernel(kernel, blocks, 1, 1, 32, 1, 1, 0, stream, NULL, NULL));
}

// Never waits, so the queue is always full. Durations vary within one kernel.
static void steady(void) {
  begin();
  CUfunction varied = load_kernel("varied_8us_per_block"), even = load_kernel("even_40us");
  for (int i = 0; i < 12000; i++) {
    launch_blocks(varied, 8 + lrand48() % 8, streams[0]);
    launch(even, streams[1]);
  }
  OK(cuCtxSynchronize());
}

// All of one stream's commands are submitted before the other's, and run beside them.
static void bursty(void) {
  begin();
  CUfunction first = load_kernel("first_20us"), second = load_kernel("second_15us");
  for (int i = 0; i < 150; i++) {
    int count = 50 + (int)(lrand48() % 200);
    for (int each = 0; each < count; each++) launch(first, streams[0]);
    for (int each = 0; each < count; each++) launch(second, streams[1]);
    OK(cuCtxSynchronize());
    usleep(lrand48() % 6000);
  }
}

// A training step of 256 commands, with one long kernel that the others overlap.
static void periodic(void) {
  begin();
  CUfunction small = load_kernel("small_10us"), large = load_kernel("large_2000us");
  CUfunction rare = load_kernel("rare_20000us");
  for (int step = 0; step < 160; step++) {
    launch(large, streams[2]); // after the pause
    for (int i = 0; i < 255; i++) launch(small, streams[i / 200]);
    if (step % 50 == 49) launch(rare, streams[0]);
    OK(cuCtxSynchronize());
    usleep(3000);
  }
}

// Two streams that wait for each other, and so never overlap.
static void alternating(void) {
  begin();
  CUfunction kernel = load_kernel("turn_20us");
  CUevent done;
  OK(cuEventCreate(&done, 0));
  for (int i = 0; i < 25000; i++) {
    OK(cuStreamWaitEvent(streams[i % 2], done, 0));
    launch(kernel, streams[i % 2]);
    OK(cuEventRecord(done, streams[i % 2]));
    if (i % 100 < 99) continue;
    OK(cuCtxSynchronize());
    usleep(1500);
  }
}

static void slow(void) {
  begin();
  CUfunction kernel = load_kernel("slow_1000us");
  for (int i = 0; i < 100; i++) {
    launch(kernel, streams[i % 2]);
    usleep(5000);
  }
}

// The same kernel from two lines, each after a pause of its own.
static void lines(void) {
  begin();
  CUfunction kernel = load_kernel("shared_1000us_per_block"), other = load_kernel("other_500us");
  for (int i = 0; i < 30; i++) {
    usleep(1000);
    OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, streams[0], NULL, NULL)); // short line
    OK(cuLaunchKernel(kernel, 3, 1, 1, 1, 1, 1, 0, streams[0], NULL, NULL)); // long line
    OK(cuStreamSynchronize(streams[0]));
    usleep(4000);
    OK(cuLaunchKernel(other, 1, 1, 1, 1, 1, 1, 0, streams[1], NULL, NULL)); // late line
    OK(cuStreamSynchronize(streams[1]));
  }
}

static void million(void) {
  begin();
  CUfunction node = load_kernel("node"), late = load_kernel("late_20us");
  CUgraph graph;
  CUgraphExec executable;
  OK(cuStreamBeginCapture(streams[0], CU_STREAM_CAPTURE_MODE_GLOBAL));
  for (int i = 0; i < 1000; i++) launch(node, streams[0]);
  OK(cuStreamEndCapture(streams[0], &graph));
  OK(cuGraphInstantiate(&executable, graph, 0));
  for (int i = 0; i < 1000; i++) OK(cuGraphLaunch(executable, streams[0]));
  for (int i = 0; i < 10000; i++) launch(late, streams[0]);
  OK(cuCtxSynchronize());
}

static void launch_for_long(void) {
  begin();
  launch(load_kernel("done_1000us"), streams[0]);
  OK(cuCtxSynchronize());
  launch(load_kernel("endless_100000000us"), streams[0]);
}

static void reset(void) {
  launch_for_long();
  SHOW(cuDevicePrimaryCtxReset(0));
  use_device(0);
  launch(load_kernel("after_1000us"), NULL);
  usleep(120000);
}

static void destroyed(void) {
  OK(cuInit(0));
  for (int i = 0; i < 2; i++) {
    CUcontext context;
    OK(cuCtxCreate(&context, NULL, 0, 0));
    launch(load_kernel(i ? "after_1000us" : "done_1000us"), NULL);
    if (!i) launch(load_kernel("endless_200000us"), NULL);
    SHOW(cuCtxDestroy(context));
    usleep(120000);
  }
}

static void lost(void) {
  launch_for_long();
  SHOW(cuLaunchKernel(load_kernel("it_faults"), 1, 1, 1, 1, 1, 1, 0, streams[1], NULL, NULL));
  SHOW(cuLaunchKernel(load_kernel("refused"), 1, 1, 1, 1, 1, 1, 0, streams[1], NULL, NULL));
  SHOW(cuStreamSynchronize(streams[1]));
}

static pthread_barrier_t capturing;

static void *capture_for_a_while(void *kernel) {
  use_device(0);
  CUgraph graph;
  OK(cuStreamBeginCapture(streams[2], CU_STREAM_CAPTURE_MODE_GLOBAL));
  launch(kernel, streams[2]);
  pthread_barrier_wait(&capturing);
  pthread_barrier_wait(&capturing);
  SHOW(cuStreamEndCapture(streams[2], &graph));
  return NULL;
}

// Events are read meanwhile, by this thread after many launches and by gputrace's own.
static void beside_a_capture(void) {
  begin();
  CUfunction kernel = load_kernel("running_100us");
  pthread_t thread;
  pthread_barrier_init(&capturing, NULL, 2);
  launch(kernel, streams[0]);
  OK(pthread_create(&thread, NULL, capture_for_a_while, load_kernel("captured")));
  pthread_barrier_wait(&capturing);
  for (int i = 0; i < 599; i++) launch(kernel, streams[0]);
  usleep(200000);
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
  OK(cuThreadExchangeStreamCaptureMode(&mode));
  SHOW(mode);
  pthread_barrier_wait(&capturing);
  OK(pthread_join(thread, NULL));
}

static void dependent(void) {
  begin();
  CUlaunchAttribute early = {CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                             .value.programmaticStreamSerializationAllowed = 1};
  CUlaunchConfig config = {1, 1, 1, 1, 1, 1, 0, streams[0], &early, 1};
  CUfunction chained = load_kernel("chained_100us");
  for (int i = 0; i < 50; i++) OK(cuLaunchKernelEx(&config, chained, NULL, NULL));
  launch(load_kernel("plain_1000us"), streams[0]);
  OK(cuLaunchKernelEx(&config, load_kernel("follower_1000us"), NULL, NULL));
  OK(cuCtxSynchronize());
}

SCENARIOS_MAIN(SCENARIO(steady), SCENARIO(bursty), SCENARIO(periodic), SCENARIO(alternating),
               SCENARIO(slow), SCENARIO(lines), SCENARIO(million), SCENARIO(reset),
               SCENARIO(destroyed), SCENARIO(lost), SCENARIO(beside_a_capture), SCENARIO(dependent))
