#include "preload/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "preload/message.h"
#include "preload/options.h"
#include "preload/process.h"
#include "preload/processor.h"
#include "report/support/hash.h"

struct options options;

static char **bad_values; // by option; NULL while there is none
static char *directory;
static uint64_t run;

// The innermost launcher first: torchrun and mpirun both run inside Slurm steps.
static const struct launcher {
  const char *rank, *rank_count, *job[2];
} launchers[] = {
    {"RANK", "WORLD_SIZE", {NULL}}, // its address, port and run id repeat from job to job
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE"}},
    {"PMI_RANK", "PMI_SIZE", {NULL}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
};

// A job inherits the environment of the shell that submitted it, and so that shell's run.
static const char *const batch_variables[] = {"SLURM_JOB_ID", "PBS_JOBID",    "LSB_JOBID",
                                              "LSB_JOBINDEX", "JOB_ID",       "SGE_TASK_ID",
                                              "FLUX_JOB_ID",  "COBALT_JOBID", "OAR_JOB_ID"};

static void read_directory(void) {
  const char *wanted = options.directory;
  if (wanted && wanted[0] == '/') {
    directory = strdup(wanted);
    return;
  }
  char *start = getcwd(NULL, 0);
  if (!start || !wanted) {
    directory = start;
    return;
  }
  if (asprintf(&directory, "%s/%s", start, wanted) < 0) directory = NULL;
  free(start);
}

static void join_or_begin_run(void) {
  const char *inherited = getenv(RUN_VARIABLE);
  run = inherited ? strtoull(inherited, NULL, 16) : 0;
  if (run) return;
  run = hash_pair(ticks_now(), getpid());
  // The commands typed into a login shell are not one run.
  if (*program_invocation_name == '-') return;
  char text[17];
  (void)snprintf(text, sizeof text, "%" PRIx64, run);
  setenv(RUN_VARIABLE, text, 1);
}

void environment_read(void) {
  options = option_defaults;
  for (size_t i = 0; i < option_row_count; i++) {
    const char *value = secure_getenv(option_rows[i].variable);
    if (!value || !*value || option_rows[i].parse(value, &options)) continue;
    if (bad_values || (bad_values = calloc(option_row_count, sizeof *bad_values)))
      bad_values[i] = strdup(value);
  }
  read_directory();
  join_or_begin_run();
}

static void warn_of_bad_values(void *unused) {
  (void)unused;
  for (size_t i = 0; i < option_row_count; i++)
    if (bad_values[i])
      message_warn("%s=%.80s is not %s; using %s", option_rows[i].variable, bad_values[i],
                   option_rows[i].expected, option_rows[i].default_text);
}

void environment_warn_once(void) {
  static atomic_bool warned;
  if (bad_values && !atomic_exchange(&warned, true)) with_stack_room(warn_of_bad_values, NULL);
}

const char *environment_directory(void) { return directory; }

char *environment_command_line(size_t limit) {
  int descriptor = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return NULL;
  char *text = calloc(limit + 1, 1);
  ssize_t length = text ? read(descriptor, text, limit) : 0;
  close(descriptor);
  for (ssize_t i = 0; i + 1 < length; i++)
    if (!text[i]) text[i] = ' ';
  return text;
}

static int32_t number_in(const char *variable) {
  const char *text = getenv(variable);
  if (!text || !*text) return -1;
  char *end;
  long number = strtol(text, &end, 10);
  return !*end && number >= 0 && number <= INT32_MAX ? (int32_t)number : -1;
}

// Read now rather than at load: torch.multiprocessing's workers set their own rank.
void environment_identify(struct profile_header *header) {
  header->run = run;
  for (size_t i = 0; i < sizeof batch_variables / sizeof *batch_variables; i++) {
    const char *id = getenv(batch_variables[i]);
    if (id && *id) header->batch = hash_text(id, header->batch);
  }
  header->rank = header->rank_count = -1;
  for (size_t i = 0; i < sizeof launchers / sizeof *launchers; i++) {
    const struct launcher *launcher = &launchers[i];
    int32_t rank = number_in(launcher->rank), rank_count = number_in(launcher->rank_count);
    if (rank < 0 || rank >= rank_count) continue;
    header->rank = rank;
    header->rank_count = rank_count;
    for (size_t part = 0; part < 2 && launcher->job[part]; part++) {
      const char *text = getenv(launcher->job[part]);
      if (text) header->job = hash_text(text, header->job);
    }
    return;
  }
}
