// Prints the nanoseconds of a collective and of a message on one rank, at best.
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { CALLS = 20000, ROUNDS = 100 };

int clUnloadCompiler(void); // so that there is a profile

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double best_ns(int is_collective) {
  double best = 1e9, value = 0;
  for (int round = 0; round < ROUNDS; round++) {
    double start = now_ns();
    for (int call = 0; call < CALLS; call++)
      if (is_collective)
        MPI_Bcast(&value, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
      else
        MPI_Send(&value, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    double each = (now_ns() - start) / CALLS;
    if (each < best) best = each;
  }
  return best;
}

int main(int count, char **arguments) {
  MPI_Init(&count, &arguments);
  clUnloadCompiler();
  printf("%.1f %.1f\n", best_ns(1), best_ns(0));
  return MPI_Finalize();
}
