#include "report/writers/folded.h"

#include <inttypes.h>
#include <string.h>

#include "report/support/words.h"

const char *folded_weight = "peak";

// The form has no escapes, and a semicolon ends a frame.
static void print_name(FILE *out, struct arena *scratch, const char *name) {
  for (const char *byte = printable(scratch, name); *byte; byte++)
    if (*byte == ';')
      fputs("\\x3b", out);
    else
      putc(*byte, out);
}

static const char *frame_name(struct arena *scratch, const struct frame *frame) {
  const char *name = frame->function ?: arena_printf(scratch, "0x%" PRIx64, frame->address);
  if (frame->file)
    return arena_printf(scratch, "%s (%s:%u)", name, base_name(frame->file), frame->line);
  return frame->module ? arena_printf(scratch, "%s (%s)", name, base_name(frame->module)) : name;
}

static void print_stack(FILE *out, const struct stack *stack, const char *call, uint64_t weight) {
  if (!weight) return;
  struct arena scratch = {0};
  for (size_t i = stack->depth; i--;) {
    print_name(out, &scratch, frame_name(&scratch, stack->frames[i]));
    putc(';', out);
  }
  if (stack->operator_name) {
    print_name(out, &scratch, stack->operator_name);
    putc(';', out);
  }
  print_name(out, &scratch, call);
  fprintf(out, " %" PRIu64 "\n", weight);
  arena_clear(&scratch);
}

static uint64_t microseconds(double ms) {
  return ms > 0 && ms < 1e15 ? (uint64_t)(ms * 1e3 + 0.5) : 0;
}

static bool weight_is(const char *name) { return !strcmp(folded_weight, name); }

static uint64_t bytes_weight(uint64_t at_peak, uint64_t leaked, uint64_t allocated) {
  return weight_is("peak") ? at_peak : weight_is("leaked") ? leaked : allocated;
}

// A pool's contents stand in for the memory that it took from the driver.
static void write_memory(FILE *out, const struct report *report) {
  LIST_EACH (row, report->allocations)
    if (!pools_explain(report, row->stack))
      print_stack(out, row->stack, row->function,
                  bytes_weight(row->bytes_at_peak, row->leaked_bytes, row->bytes));
  LIST_EACH (row, report->pools.pooled)
    print_stack(out, row->stack, pooled_noun(row->pool),
                bytes_weight(row->bytes_at_peak, row->leaked_bytes, row->bytes));
}

void folded_write(FILE *out, struct report *report) {
  if (!weight_is("time") && !weight_is("device") && !weight_is("idle"))
    return write_memory(out, report);
  LIST_EACH (row, report->lines) {
    const struct line_times *times = &row->times;
    double ms = weight_is("time")     ? times->host_ms
                : weight_is("device") ? times->device_ms
                                      : times->idle_before_ms;
    print_stack(out, row->stack, row->name, microseconds(ms));
  }
}
