// ranges SCENARIO: NVIDIA's own NVTX headers, on the test driver.
#include <errno.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/apis/cuda/check.h"

void plugin_push(const char *name);

static void launches(int count) {
  use_device(0);
  for (CUfunction kernel = load_kernel("kernel"); count--;) launch(kernel, NULL);
}

#define MESSAGE(type, field, value)                                                                \
  (&(nvtxEventAttributes_t){.version = NVTX_VERSION,                                               \
                            .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,                                 \
                            .messageType = NVTX_MESSAGE_TYPE_##type,                               \
                            .message.field = (value)})

static void nesting(void) {
  CUdeviceptr memory;
  char name[] = "inner";
  errno = EDOM;
  printf("%d", nvtxRangePushA("outer"));
  printf(" %d", errno == EDOM);
  launches(1);
  OK(cuMemAlloc(&memory, 100));
  for (int i = 0; i < 3; i++) {
    name[0] = 'i';
    nvtxRangePushA(name);
    name[0] = '?'; // the text is the program's again once the call returns
    launches(2);
    OK(cuMemcpyHtoD(memory, name, 4));
    nvtxRangePop();
  }
  usleep(20000);
  printf(" %d", nvtxRangePop());
  printf(" %d\n", nvtxRangePop());
  nvtxRangePushA("never ended");
}

static void names(void) {
  launches(1);
  nvtxStringHandle_t narrow = nvtxDomainRegisterStringA(NULL, "registered");
  nvtxStringHandle_t wide = nvtxDomainRegisterStringW(NULL, L"régistered");
  nvtxRangePushW(L"wide é€😀");
  nvtxRangePushW((const wchar_t[]){L'b', 0xd800, -1, 0});
  nvtxRangePushEx(MESSAGE(ASCII, ascii, "attributes"));
  nvtxRangePushEx(MESSAGE(UNICODE, unicode, L"wide attributes"));
  nvtxRangePushEx(MESSAGE(REGISTERED, registered, narrow));
  nvtxRangePushEx(MESSAGE(REGISTERED, registered, wide));
  nvtxRangePushEx(NULL);
  nvtxRangePushA(NULL);
  plugin_push("plugin");
  for (int i = 0; i < 9; i++) nvtxRangePop();
  nvtxRangeEnd(nvtxRangeStartW(L"started wide"));
  nvtxRangeEnd(nvtxRangeStartEx(MESSAGE(ASCII, ascii, "started")));
  nvtxMarkA("a mark is no range");
}

static void domains(void) {
  nvtxDomainHandle_t first = nvtxDomainCreateA("first"), second = nvtxDomainCreateW(L"second");
  nvtxDomainRangePushEx(first, MESSAGE(ASCII, ascii, "work"));
  launches(1);
  nvtxDomainRangePushEx(second, MESSAGE(ASCII, ascii, "work"));
  nvtxRangePushA("work");
  launches(2);
  nvtxDomainRangePop(nvtxDomainCreateA("first"));
  nvtxDomainRangePop(first); // has nothing left, and must not take another domain's
  launches(4);
  nvtxDomainRangePop(second);
  launches(8);
  nvtxDomainRangePop(NULL);
  nvtxDomainRangeEnd(first, nvtxDomainRangeStartEx(first, MESSAGE(ASCII, ascii, "started")));
  nvtxDomainDestroy(first);
}

static void *launch_and_end(void *id) {
  nvtxRangePop();
  nvtxRangePushA("left open");
  launches(2);
  nvtxRangeEnd(*(nvtxRangeId_t *)id);
  return NULL;
}

static void threads(void) {
  pthread_t thread;
  nvtxRangeId_t id = nvtxRangeStartA("started");
  nvtxRangePushA("pushed");
  launches(1);
  OK(pthread_create(&thread, NULL, launch_and_end, &id));
  OK(pthread_join(thread, NULL));
  nvtxRangePop();
  nvtxRangeEnd(id);
  nvtxRangeEnd(0);
  nvtxRangeEnd(12345);
}

static void forking(void) {
  nvtxRangeId_t id = nvtxRangeStartA("started");
  nvtxRangePushA("pushed");
  launches(1);
  pid_t child = fork();
  nvtxRangeId_t own = nvtxRangeStartA("each");
  nvtxRangeEnd(id);
  launches(1);
  nvtxRangeEnd(own);
  nvtxRangePop();
  if (child) wait(NULL);
}

static void runaway(void) {
  launches(1);
  nvtxRangePushA("outer");
  for (int i = 0; i < 5000; i++) nvtxRangePushA("deep");
  for (int i = 0; i < 5000; i++) nvtxRangePop();
  launches(1);
  nvtxRangePop();
}

static void no_gpu(void) {
  nvtxRangePushA("range");
  nvtxRangePop();
  printf("%s\n", nvtxDomainCreateA("domain") ? "attached" : "not attached");
}

int main(int argument_count, char **arguments) {
  static const struct {
    const char *name;
    void (*run)(void);
  } scenarios[] = {{"nesting", nesting}, {"names", names},     {"domains", domains},
                   {"threads", threads}, {"forking", forking}, {"runaway", runaway},
                   {"no_gpu", no_gpu}};
  for (size_t i = 0; argument_count == 2 && i < sizeof scenarios / sizeof *scenarios; i++)
    if (!strcmp(arguments[1], scenarios[i].name)) scenarios[i].run();
  return 0;
}
