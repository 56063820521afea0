// Kernels that ran on a CPU, in a process that could have had a GPU or had asked for one.
#include <math.h>

#include "report/findings/advice.h"
#include "report/findings/rules.h"
#include "report/support/words.h"

// What one process knew of GPUs. Each clue may be NULL.
struct gpu_clues {
  const struct process_row *process;
  const struct clue_row *not_found, *listing, *context, *gpus;
};

static void take_clue(struct gpu_clues *known, const struct clue_row *clue) {
  if (clue->kind == CLUE_GPU_NOT_FOUND) known->not_found = clue;
  if (clue->kind == CLUE_LISTED_NO_GPU) known->listing = known->listing ?: clue;
  if (clue->kind == CLUE_HOST_GPUS && clue->count) known->gpus = clue;
  if (clue->kind == CLUE_CONTEXT && clue->context.kernels &&
      clue->context.device->description.type == DEVICE_CPU)
    known->context = clue;
}

static bool listed_gpu(const struct gpu_clues *known) {
  return known->process->flags & PROFILE_LISTED_GPU;
}

static const char *cpu_name(const struct report *report) {
  LIST_EACH (device, report->devices)
    if (device->description.type == DEVICE_CPU && device->kernels) return device->description.name;
  return "unnamed";
}

// If the program saw no GPU, the listing made the choice. Otherwise making the context did.
static const struct stack *choosing_stack(const struct report *report,
                                          const struct gpu_clues *known) {
  const struct clue_row *listing = listed_gpu(known) ? NULL : known->not_found ?: known->listing;
  if (listing && (stack_has_own_line(listing->stack) || !known->context)) return listing->stack;
  if (known->context) return known->context->stack;
  LIST_EACH (kernel, report->kernels)
    if (kernel->cpu_site) return kernel->cpu_site->stack;
  return NULL;
}

static const char *why_words(struct arena *arena, const struct gpu_clues *known) {
  if (listed_gpu(known)) return "although the program had listed a GPU";
  const char *asked = known->not_found
                          ? arena_printf(arena, "after %s had been asked for a GPU and found none",
                                         known->not_found->function)
                          : NULL;
  if (!known->gpus) return asked;
  return arena_printf(arena, "%s%salthough this host has a GPU%s%s", asked ?: "", asked ? ", " : "",
                      known->gpus->text ? ", " : "", known->gpus->text ?: "");
}

void find_cpu_fallback(struct report *report) {
  struct finding finding = {.rule = "cpu_fallback", .bytes = NAN};
  struct gpu_clues most = {0};
  if (!report->totals.cpu_kernels) return;
  LIST_EACH (process, report->processes) {
    struct gpu_clues known = {.process = process};
    LIST_EACH (clue, evidence_of(report, process)->clues) take_clue(&known, clue);
    const struct totals *totals = &process->totals;
    if (!totals->cpu_kernels || (!listed_gpu(&known) && !known.not_found && !known.gpus)) continue;
    finding.count += totals->cpu_kernels;
    // A kernel's time is not kept by device.
    bool has_time = totals->cpu_kernels == totals->kernels.submitted && totals->kernels.timed;
    finding.time_ms += has_time ? totals->kernels.time_ms : NAN;
    if (!most.process || totals->cpu_kernels > most.process->totals.cpu_kernels) most = known;
  }
  double launches = report->totals.kernels.submitted;
  if (!most.process || finding.count < launches / 10) return;
  // A program that uses both a CPU and a GPU may well mean to.
  bool used_gpu = report->totals.cpu_kernels < launches;
  finding.severity = used_gpu ? SEVERITY_NOTE : SEVERITY_WARNING;
  finding.stack = choosing_stack(report, &most);
  finding.message =
      arena_printf(&report->arena, "%s of %s launch%s went to a CPU (%s) %s.",
                   count_words(finding.count).text, count_words(launches).text,
                   launches == 1 ? "" : "es", cpu_name(report), why_words(&report->arena, &most));
  finding.advice = listed_gpu(&most) || most.gpus
                       ? advice_for(report, ADVICE_CHOOSE_GPU,
                                    most.context ? most.context->function : NULL, finding.stack)
                       : "If this host has a GPU, its driver is missing or hidden from this "
                         "process: `gputrace devices` lists what can be seen.";
  finding_add(report, &finding);
}
