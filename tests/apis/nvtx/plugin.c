// A library with a copy of NVTX of its own.
#include <nvtx3/nvToolsExt.h>

void plugin_push(const char *name) { nvtxRangePushA(name); }
