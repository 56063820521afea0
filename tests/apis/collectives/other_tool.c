// Another tool that wraps MPI. It prints how many all-reduces it saw.
#include <mpi.h>
#include <stdio.h>

static int seen;

int MPI_Allreduce(const void *send, void *receive, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
  seen++;
  return PMPI_Allreduce(send, receive, count, type, op, comm);
}

int MPI_Finalize(void) {
  printf("saw %d\n", seen);
  return PMPI_Finalize();
}
