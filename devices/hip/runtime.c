// HIP's runtime, as the command calls it. A child process does so: Debian's runtime aborts where an
// OpenCL driver has loaded the same LLVM, and the other way round.
#include <dlfcn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "devices/describe.h"
#include "devices/vendor.h"

enum { DEVICE_LIMIT = 64 };

struct listing {
  bool is_whole;
  char failure[FAILURE_ROOM];
  int count;
  struct device_description devices[DEVICE_LIMIT];
};

static void *library;

static void *look_up(const char *name) { return dlsym(library, name); }

static void fill_in(struct listing *listing) {
  int (*get_count)(int *) = look_up("hipGetDeviceCount");
  const char *(*error_name)(int) = look_up("hipGetErrorName");
  if (!get_count || !error_name) return;
  int count = 0, status = get_count(&count);
  if (status) {
    snprintf(listing->failure, sizeof listing->failure, "hipGetDeviceCount failed with %s",
             error_name(status));
    return;
  }
  for (; listing->count < count && listing->count < DEVICE_LIMIT; listing->count++)
    hip_describe_device(look_up, listing->count, &listing->devices[listing->count]);
  listing->is_whole = true;
}

static bool add_all(struct inventory *inventory, const struct listing *listing) {
  if (!listing->is_whole)
    return device_fail("%s", *listing->failure ? listing->failure : "the runtime did not start");
  for (int ordinal = 0; ordinal < listing->count; ordinal++) {
    struct found_device *found = inventory_add(inventory, &hip_vendor, (void *)(intptr_t)ordinal);
    if (!found) return false;
    found->description = listing->devices[ordinal];
  }
  return true;
}

static bool list(struct inventory *inventory) {
  struct listing *listing =
      mmap(NULL, sizeof *listing, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (listing == MAP_FAILED) return device_fail("out of memory");
  pid_t child = fork();
  if (!child) {
    fill_in(listing);
    _exit(0);
  }
  if (child > 0) waitpid(child, NULL, 0);
  bool listed = add_all(inventory, listing);
  munmap(listing, sizeof *listing);
  return listed;
}

// The name without a number serves every version of ROCm.
const struct vendor hip_vendor = {"hip", "libamdhip64.so", &library, list};
