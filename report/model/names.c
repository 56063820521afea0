#include "report/model/report.h"

const char *direction_name(enum work_kind kind) {
  static const char *const names[WORK_KIND_COUNT] = {"host_to_device",
                                                     "device_to_host",
                                                     "device_to_device",
                                                     "peer",
                                                     "host_to_host",
                                                     "fill",
                                                     "map",
                                                     "migrate",
                                                     "initial_copy",
                                                     "kernel",
                                                     "unmap",
                                                     "graph"};
  return kind < WORK_KIND_COUNT ? names[kind] : "unknown";
}

const char *bound_name(enum bound bound) {
  static const char *const names[BOUND_COUNT] = {
      NULL, "kernels", "transfers", "host", "compiling", "allocating", "communication", "stuck"};
  return names[bound];
}

const char *line_kind_name(enum line_kind kind) {
  static const char *const names[] = {"launch",  "transfer",   "wait",
                                      "compile", "allocation", "other"};
  return names[kind];
}

const char *memory_kind_name(enum memory_kind kind) {
  static const char *const names[MEMORY_KIND_COUNT] = {"device", "host", "shared"};
  return names[kind];
}

const char *process_state_name(enum process_state state) {
  static const char *const names[] = {"running", "exited", "unfinished", "unknown"};
  return names[state];
}

const char *device_type_name(enum device_type type) {
  return type == DEVICE_GPU ? "gpu" : type == DEVICE_CPU ? "cpu" : "other";
}

const char *throttle_reason_name(uint64_t reason) {
  switch (reason) {
  case THROTTLE_POWER_CAP: return "power_cap";
  case THROTTLE_HARDWARE_SLOWDOWN: return "hardware_slowdown";
  case THROTTLE_SYNC_BOOST: return "sync_boost";
  case THROTTLE_SOFTWARE_THERMAL: return "software_thermal";
  case THROTTLE_HARDWARE_THERMAL: return "hardware_thermal";
  case THROTTLE_POWER_BRAKE: return "power_brake";
  default: return NULL;
  }
}

const char *throttle_words(struct arena *arena, uint64_t reasons) {
  const char *words = "";
  for (uint64_t bit = 1; bit; bit <<= 1)
    if (throttle_reason_name(reasons & bit))
      words = arena_printf(arena, "%s%s%s", words, *words ? ", " : "", throttle_reason_name(bit));
  return words;
}
