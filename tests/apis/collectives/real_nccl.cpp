// Calls the real NCCL by link and by dlsym, and prints what it answers. Without a GPU there is no
// communicator, so each call is refused.
#include <dlfcn.h>
#include <nccl.h>
#include <stdio.h>

extern "C" int clUnloadCompiler(); // so that there is a profile

int main() {
  clUnloadCompiler();
  void *library = dlopen("libnccl.so.2", RTLD_NOW);
  auto gather = (decltype(&ncclAllGather))dlsym(library, "ncclAllGather");
  printf("%d\n", ncclAllReduce(NULL, NULL, 4, ncclFloat, ncclSum, NULL, NULL));
  printf("%d\n", ncclAllReduceConfig(NULL, NULL, 4, ncclFloat, ncclSum, NULL, NULL, NULL));
  printf("%d\n", gather(NULL, NULL, 4, ncclFloat, NULL, NULL));
  printf("%d\n", ncclSend(NULL, 4, ncclFloat, 0, NULL, NULL));
  printf("%d\n", ncclGroupStart());
  printf("%d\n", ncclGroupEnd());
  printf("%d\n", ncclCommDestroy(NULL));
}
