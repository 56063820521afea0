// A stand-in for NCCL, compiled against its real header. It moves no data.
//
// As in the real one, a collective returns once it is queued. The queue holds one: a call waits
// until all ranks have entered the collective before it, and for ever if they entered different
// ones. Ranks meet in a file in the directory TEST_NCCL_DIR.
#include <fcntl.h>
#include <nccl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

enum { RANK_LIMIT = 8, KEPT = 4 };

struct progress {
  volatile unsigned long entered, signatures[KEPT];
};

struct ncclComm {
  progress *ranks;
  int rank, size;
};

static void await_latest(ncclComm_t comm) {
  const progress *own = &comm->ranks[comm->rank];
  unsigned long number = own->entered;
  for (const progress *other = comm->ranks; other < comm->ranks + comm->size; other++)
    while (other->entered < number ||
           other->signatures[number % KEPT] != own->signatures[number % KEPT])
      usleep(200);
}

static ncclResult_t enter(ncclComm_t comm, unsigned kind, size_t count) {
  if (!comm) return ncclInvalidArgument;
  await_latest(comm);
  progress *own = &comm->ranks[comm->rank];
  own->signatures[(own->entered + 1) % KEPT] = count << 8 | kind;
  __sync_fetch_and_add(&own->entered, 1);
  return ncclSuccess;
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
  return getrandom(id, sizeof *id, 0) == sizeof *id ? ncclSuccess : ncclSystemError;
}

ncclResult_t ncclCommInitRank(ncclComm_t *made, int size, ncclUniqueId id, int rank) {
  char path[4096];
  unsigned long name;
  memcpy(&name, id.internal + sizeof id - sizeof name, sizeof name);
  snprintf(path, sizeof path, "%s/nccl-%lx", getenv("TEST_NCCL_DIR"), name);
  int file = open(path, O_RDWR | O_CREAT, 0600);
  size_t bytes = RANK_LIMIT * sizeof(progress);
  if (size > RANK_LIMIT || file < 0 || ftruncate(file, bytes)) return ncclSystemError;
  void *ranks = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  *made = (ncclComm_t)malloc(sizeof **made);
  **made = {(progress *)ranks, rank, size};
  enter(*made, 0, 0);
  await_latest(*made);
  return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t *made, int size, ncclUniqueId id, int rank,
                                    ncclConfig_t *) {
  return ncclCommInitRank(made, size, id, rank);
}

ncclResult_t ncclAllReduce(const void *, void *, size_t count, ncclDataType_t, ncclRedOp_t,
                           ncclComm_t comm, cudaStream_t) {
  return enter(comm, 1, count);
}

ncclResult_t ncclBroadcast(const void *, void *, size_t count, ncclDataType_t, int, ncclComm_t comm,
                           cudaStream_t) {
  return enter(comm, 2, count);
}

ncclResult_t ncclBcast(void *, size_t count, ncclDataType_t, int, ncclComm_t comm, cudaStream_t) {
  return enter(comm, 2, count);
}

ncclResult_t ncclCommFinalize(ncclComm_t comm) { return await_latest(comm), ncclSuccess; }
ncclResult_t ncclCommDestroy(ncclComm_t comm) {
  return await_latest(comm), free(comm), ncclSuccess;
}
ncclResult_t ncclCommAbort(ncclComm_t) { return ncclSuccess; }
ncclResult_t ncclGroupStart() { return ncclSuccess; }
ncclResult_t ncclGroupEnd() { return ncclSuccess; }
ncclResult_t ncclGetVersion(int *version) { return *version = NCCL_VERSION_CODE, ncclSuccess; }
ncclResult_t ncclCommCount(ncclComm_t comm, int *size) { return *size = comm->size, ncclSuccess; }
ncclResult_t ncclCommUserRank(ncclComm_t comm, int *rank) {
  return *rank = comm->rank, ncclSuccess;
}
const char *ncclGetErrorString(ncclResult_t) { return "an error of the stand-in"; }
const char *ncclGetLastError(ncclComm_t) { return ""; }

ncclResult_t ncclCommGetAsyncError(ncclComm_t, ncclResult_t *error) { return *error = ncclSuccess; }
