#include "hooks/mpi/handles.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "preload/record/gaps.h"
#include "preload/route/linker.h"

// MPICH's handles, which Intel's, Cray's and MVAPICH's share. The top two bits are 0 in a null one.
enum {
  MPICH_WORLD = 0x44000000,
  MPICH_KIND_BITS = 0x3c000000,
  MPICH_COMMUNICATOR = 0x04000000,
  MPICH_DATATYPE = 0x0c000000,
  MPICH_VERSION_SIZE = 8192,
};

enum { WORLD_ID = 1 };

enum family { UNKNOWN, OPEN_MPI, MPICH };

static struct {
  _Atomic enum family family; // UNKNOWN also before MPI_Init and after MPI_Finalize
  mpi_handle world, null_communicator, null_type;
  int (*type_size)(mpi_handle type, int64_t *size);
  int (*rank)(mpi_handle comm, int *rank), (*size)(mpi_handle comm, int *size);
  int (*is_inter)(mpi_handle comm, int *flag);
  int (*group)(mpi_handle comm, mpi_handle *group), (*free_group)(mpi_handle *group);
  int (*translate)(mpi_handle from, int count, const int *ranks, mpi_handle to, int *translated);
} mpi;

static mpi_handle cleaned(mpi_handle handle) {
  return mpi.family == MPICH ? (uint32_t)handle : handle;
}

static mpi_handle handle_at(const void *handles, size_t index) {
  return mpi.family == MPICH ? ((const uint32_t *)handles)[index]
                             : ((const mpi_handle *)handles)[index];
}

static bool is_valid(mpi_handle handle, uint32_t mpich_kind, mpi_handle open_mpi_null) {
  if (mpi.family == OPEN_MPI) return handle && handle != open_mpi_null;
  return mpi.family == MPICH && (handle & MPICH_KIND_BITS) == mpich_kind && (uint32_t)handle >> 30;
}

// A program that names one of a library's variables has its own copy, in the global scope.
static mpi_handle variable(struct library *library, const char *symbol) {
  return (mpi_handle)(linker_find(RTLD_DEFAULT, symbol, NULL) ?: library_symbol(library, symbol));
}

static bool is_mpich(struct library *library) {
  int (*get_version)(char *, int *) = library_symbol(library, "PMPI_Get_library_version");
  char *version = calloc(1, MPICH_VERSION_SIZE);
  int length;
  // Built for the standard ABI of MPI 5, it has other handles, and no such function.
  bool is = version && get_version && !get_version(version, &length) &&
            (strstr(version, "MPICH") || strstr(version, "Intel(R) MPI")) &&
            library_symbol(library, "MPIR_Dup_fn");
  free(version);
  return is;
}

static enum family identify(struct library *library) {
  if (!(mpi.type_size = library_symbol(library, "PMPI_Type_size_x")) ||
      !(mpi.rank = library_symbol(library, "PMPI_Comm_rank")) ||
      !(mpi.size = library_symbol(library, "PMPI_Comm_size")) ||
      !(mpi.is_inter = library_symbol(library, "PMPI_Comm_test_inter")) ||
      !(mpi.group = library_symbol(library, "PMPI_Comm_group")) ||
      !(mpi.free_group = library_symbol(library, "PMPI_Group_free")) ||
      !(mpi.translate = library_symbol(library, "PMPI_Group_translate_ranks")))
    return UNKNOWN;
  if (is_mpich(library)) {
    mpi.world = MPICH_WORLD;
    return MPICH;
  }
  mpi.world = variable(library, "ompi_mpi_comm_world");
  mpi.null_communicator = variable(library, "ompi_mpi_comm_null");
  mpi.null_type = variable(library, "ompi_mpi_datatype_null");
  return mpi.world && mpi.null_communicator && mpi.null_type ? OPEN_MPI : UNKNOWN;
}

static void add(mpi_handle comm, uint64_t id) {
  struct membership membership = {id, .is_world = id == WORLD_ID};
  if (!mpi.rank(comm, &membership.member) && !mpi.size(comm, &membership.size))
    communicator_add(&mpi_api, comm, membership);
}

void mpi_began(const struct call *call) {
  mpi.family = identify(call->function->library);
  if (mpi.family != UNKNOWN)
    add(mpi.world, WORLD_ID);
  else
    gap_record("mpi_unknown", "this MPI is of neither Open MPI's family nor MPICH's, so its calls "
                              "have no bytes, and ranks' collectives are not compared");
}

void mpi_ended(void) {
  communicator_remove(mpi.world);
  mpi.family = UNKNOWN;
}

mpi_handle mpi_world(void) { return mpi.world; }

struct communicator *mpi_communicator(mpi_handle comm) {
  return communicator_find(cleaned(comm));
}

bool mpi_is_plain(mpi_handle comm) {
  int is_inter;
  return is_valid(comm, MPICH_COMMUNICATOR, mpi.null_communicator) &&
         !mpi.is_inter(comm, &is_inter) && !is_inter;
}

// One call can make several communicators. The parent's rank of each one's first tells them apart.
void mpi_made(mpi_handle parent, const void *made) {
  const struct communicator *known = mpi_communicator(parent);
  if (!known || !mpi_is_plain(handle_at(made, 0))) return;
  mpi_handle comm = handle_at(made, 0), own_group = 0, parents_group = 0;
  int first = -1;
  if (mpi.group(comm, &own_group)) return;
  if (!mpi.group(parent, &parents_group)) {
    mpi.translate(own_group, 1, &(int){0}, parents_group, &first);
    mpi.free_group(&parents_group);
  }
  mpi.free_group(&own_group);
  if (first >= 0) add(comm, communicator_child_id(known, first));
}

void mpi_freeing(const void *freed) {
  if (freed && mpi.family) communicator_remove(handle_at(freed, 0));
}

bool mpi_is_in_place(const void *buffer) {
  return (intptr_t)buffer == (mpi.family == OPEN_MPI ? 1 : -1);
}

uint64_t mpi_bytes(int64_t count, mpi_handle type) {
  int64_t size;
  bool is_known = count > 0 && is_valid(type, MPICH_DATATYPE, mpi.null_type) &&
                  !mpi.type_size(type, &size) && size > 0;
  return is_known ? (uint64_t)count * size : 0;
}

static int64_t count_at(struct mpi_counts counts, int index) {
  return counts.width == sizeof(int) ? ((const int *)counts.first)[index]
                                     : ((const int64_t *)counts.first)[index];
}

uint64_t mpi_own_bytes(mpi_handle comm, struct mpi_counts counts, mpi_handle type) {
  int rank;
  bool is_known = mpi.family && counts.first && !mpi.rank(comm, &rank);
  return is_known ? mpi_bytes(count_at(counts, rank), type) : 0;
}

static int length_of(mpi_handle comm, struct mpi_counts counts) {
  int size;
  return mpi.family && counts.first && !mpi.size(comm, &size) ? size : 0;
}

uint64_t mpi_summed_bytes(mpi_handle comm, struct mpi_counts counts, mpi_handle type) {
  uint64_t sum = 0;
  for (int i = length_of(comm, counts); i--;) sum += count_at(counts, i);
  return mpi_bytes((int64_t)sum, type);
}

uint64_t mpi_mixed_bytes(mpi_handle comm, struct mpi_counts counts, const void *types) {
  uint64_t sum = 0;
  for (int i = types ? length_of(comm, counts) : 0; i--;)
    sum += mpi_bytes(count_at(counts, i), handle_at(types, i));
  return sum;
}
