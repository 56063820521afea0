// libnvToolsExt.so.1, which old wheels link: NVTX's own header, behind exported functions.
#include <nvtx3/nvToolsExt.h>

int range_push(const char *name) __asm__("exported_nvtxRangePushA");
int range_pop(void) __asm__("exported_nvtxRangePop");

int range_push(const char *name) { return nvtxRangePushA(name); }
int range_pop(void) { return nvtxRangePop(); }
