// Threads that allocate and launch while the program forks children that do the same. Built by the
// test, against an old glibc. Prints that glibc's version.
#include <gnu/libc-version.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/apis/opencl/rig.h"

enum { THREADS = 4, CHILDREN = 8, ROUNDS = 500, BYTES = 1000 };

static struct rig rig;

static void *work(void *unused) {
  cl_command_queue queue = MADE(clCreateCommandQueue, rig.context, rig.device, 0);
  cl_kernel kernel = rig_kernel(&rig, "bump", rig_buffer(&rig, BYTES)); // leaked
  for (int round = 0; round < ROUNDS; round++) {
    OK(clReleaseMemObject(rig_buffer(&rig, BYTES)));
    rig_launch(queue, kernel, NULL);
    OK(clFinish(queue));
  }
  return unused;
}

int main(void) {
  rig = rig_open();
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++) OK(pthread_create(&threads[i], NULL, work, NULL));
  for (int i = 0; i < CHILDREN; i++) {
    pid_t child = fork();
    if (!child) work(NULL), exit(0);
    int status = 0;
    OK(waitpid(child, &status, 0) != child || status);
  }
  for (int i = 0; i < THREADS; i++) OK(pthread_join(threads[i], NULL));
  puts(gnu_get_libc_version());
}
