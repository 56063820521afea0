// job STEPS [FAULT RANK]: each step is a launch, a read and an all-reduce. That rank has the fault:
//
//   slow      reads for longer              stuck   never ends its read of step 4
//   other     enters a barrier at step 4    larger  gives twice the count there
//   skips     ends a step early             silent  never sends the message that all wait for
//   stuck_in_half  is stuck, and the all-reduce is that of its half of the ranks
//   no_gpu    no rank uses a GPU            every   makes every kind of call once
#include <mpi.h>
#include <string.h>
#include <unistd.h>

#include "tests/reports/views/device.h"

enum { FAULTY_STEP = 4, COUNT = 8, ROOM = 256 };

static const char *fault = "";
static int rank, size, faulty_rank = -1;
static double in[ROOM], out[ROOM];

static int has(const char *name) { return rank == faulty_rank && !strcmp(fault, name); }

static void read_batch(int step) {
  int never[2];
  char byte;
  if ((has("stuck") || has("stuck_in_half")) && step == FAULTY_STEP && !pipe(never))
    exit((int)read(never[0], &byte, 1)); // stuck
  usleep(has("slow") ? 200000 : 20000);  // reads
}

// Arguments that MPI ignores are as invalid as they can be.
static void make_every_call(void) {
  MPI_Comm world = MPI_COMM_WORLD;
  MPI_Datatype triple;
  MPI_Request requests[2];
  int counts[] = {1, 2}, offsets[] = {0, 8}, own_counts[] = {rank + 1, rank + 1};
  MPI_Type_contiguous(3, MPI_INT, &triple);
  MPI_Type_commit(&triple);
  MPI_Bcast(in, 5, triple, 1, world);
  MPI_Allgather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, out, 3, MPI_DOUBLE, world);
  MPI_Gather(in, 2, MPI_FLOAT, out, rank ? -1 : 2, rank ? MPI_DATATYPE_NULL : MPI_FLOAT, 0, world);
  MPI_Scatter(in, 7, rank ? MPI_DATATYPE_NULL : MPI_CHAR, rank ? out : MPI_IN_PLACE, 7,
              rank ? MPI_CHAR : MPI_DATATYPE_NULL, 0, world);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, out, counts, offsets, MPI_INT, world);
  MPI_Alltoallv(in, counts, offsets, MPI_SHORT, out, own_counts, offsets, MPI_SHORT, world);
  MPI_Iallreduce(in, out, 9, MPI_INT, MPI_SUM, world, requests);
  MPI_Wait(requests, MPI_STATUS_IGNORE);
  MPI_Irecv(out, 11, MPI_CHAR, 1 - rank, 0, world, requests);
  MPI_Isend(in, 10, MPI_CHAR, 1 - rank, 0, world, requests + 1);
  MPI_Waitall(2, requests, (MPI_Status[2]){0});
  MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
  if (!rank && MPI_Reduce(in, out, 1, MPI_DATATYPE_NULL, MPI_SUM, 0, world) == MPI_SUCCESS) abort();
}

int main(int count, char **arguments) {
  MPI_Init(&count, &arguments);
  MPI_Comm comm = MPI_COMM_WORLD;
  MPI_Comm_rank(comm, &rank);
  MPI_Comm_size(comm, &size);
  if (count > 3) fault = arguments[2], faulty_rank = (int)strtol(arguments[3], NULL, 10);
  if (!strcmp(fault, "stuck_in_half")) MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &comm);
  MPI_Barrier(MPI_COMM_WORLD); // before there is a profile
  if (!strcmp(fault, "no_gpu")) return MPI_Finalize();

  struct rig rig = rig_open("kernel void bump(global int *x) { x[0]++; }");
  cl_command_queue queue = rig_queue(&rig);
  cl_mem buffer = clCreateBuffer(rig.context, 0, sizeof(int), NULL, NULL);
  cl_kernel kernel = rig_kernel(&rig, "bump", buffer);
  if (!strcmp(fault, "every")) make_every_call();
  for (int step = 1; step <= strtol(arguments[1], NULL, 10) - has("skips"); step++) {
    launch(queue, kernel, 1);
    REQUIRE(clFinish(queue));
    read_batch(step);
    int is_now = step == FAULTY_STEP;
    if (has("other") && is_now) MPI_Barrier(comm);
    if (has("silent") && is_now) pause(); // silent
    if (!strcmp(fault, "silent") && is_now)
      MPI_Recv(in, 1, MPI_INT, faulty_rank, 0, comm, MPI_STATUS_IGNORE); // receives
    MPI_Allreduce(in, out, COUNT << (has("larger") && is_now), MPI_DOUBLE, MPI_SUM, comm); // sums
  }
  REQUIRE(clReleaseMemObject(buffer));
  return MPI_Finalize();
}
