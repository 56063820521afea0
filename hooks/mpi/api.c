// The descriptor of MPI, and its handlers.

#include "hooks/mpi/handles.h"
#include "mpi_functions.h"
#include "pmpi_functions.h"
#include "preload/record/gaps.h"

enum { MPI_ERROR_OTHER = 15 }; // in MPICH; in Open MPI it is another error

const struct api mpi_api = {
    .name = "mpi",
    .libraries = (struct library *const[]){&mpi_library, &pmpi_library, NULL},
    .runtime_modules = "libmpi*.so* libopen-pal.so* libopen-rte.so* libpmix.so* libuc[mpst].so*",
};
API_REGISTER(mpi_api);

int mpi_missing(const char *symbol) {
  gap_record("mpi_missing_function", "the program called %s, which its MPI library lacks", symbol);
  return MPI_ERROR_OTHER;
}

static bool has_failed(int result) { return result; }

#define SIZED(counts) ((struct mpi_counts){counts, sizeof *(counts)})

#include "mpi_handlers.inc"
