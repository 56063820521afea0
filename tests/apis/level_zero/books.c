// Cases of memory, copies and builds.
#include <pthread.h>

#include "tests/apis/level_zero/cases.h"

enum { PAGE = 1 << 16 };
static char ordinary[4 * PAGE];

static void copy(void *to, const void *from, size_t size) {
  OK(zeCommandListAppendMemoryCopy(list, to, from, size, NULL, 0, NULL));
  rig_finish(list, end);
}

static void leak(void) {
  void *memory;
  ze_device_mem_alloc_desc_t *desc = DESC(device_mem_alloc_desc, DEVICE_MEM_ALLOC_DESC);
  OK(zeMemAllocDevice(rig.context, desc, 5000, 0, rig.second_device, &memory)); // leaks
  OK(zeMemFree(rig.context, rig_memory(&rig, 7000)));
}

static void *late;
__attribute__((destructor)) static void free_late(void) {
  if (late) OK(zeMemFree(rig.context, late));
}

static void freed_at_exit(void) { late = rig_memory(&rig, 5000); }

static void failures(void) {
  char *memory = rig_memory(&rig, 1000);
  void *more;
  printf("%#x\n", zeMemAllocDevice(rig.context, DESC(device_mem_alloc_desc, DEVICE_MEM_ALLOC_DESC),
                                   1ULL << 40, 0, rig.device, &more));
  printf("%#x\n", zeMemFree(rig.context, memory + 1));
  printf("%#x\n", zeDriverGetExtensionFunctionAddress(rig.driver, "zexNothing", &more));
}

static void physical(void) {
  ze_physical_mem_handle_t on_device, on_host;
  char *range;
  OK(zeVirtualMemReserve(rig.context, NULL, 8 * PAGE, (void **)&range));
  OK(zePhysicalMemCreate(rig.context, rig.device,
                         DESC(physical_mem_desc, PHYSICAL_MEM_DESC, .size = 2 * PAGE), &on_device));
  OK(zePhysicalMemCreate(
      rig.context, rig.device,
      DESC(physical_mem_desc, PHYSICAL_MEM_DESC, .flags = PHYSICAL_ON_HOST, .size = PAGE),
      &on_host));
  ze_memory_access_attribute_t access = ZE_MEMORY_ACCESS_ATTRIBUTE_READWRITE;
  OK(zeVirtualMemMap(rig.context, range, 2 * PAGE, on_device, 0, access));
  OK(zeVirtualMemMap(rig.context, range + 2 * PAGE, PAGE, on_host, 0, access));
  copy(range + 2 * PAGE + 5, range + PAGE, 300);
  OK(zeVirtualMemUnmap(rig.context, range, 3 * PAGE));
  OK(zePhysicalMemDestroy(rig.context, on_device));
  OK(zePhysicalMemDestroy(rig.context, on_host));
  OK(zeVirtualMemFree(rig.context, range, 8 * PAGE));
}

// One allocation of 1000 bytes and one image of 2048; all else here only views memory.
static void views(void) {
  char *memory = rig_memory(&rig, 1000), *opened, *imported, *global;
  ze_ipc_mem_handle_t handle;
  OK(zeMemGetIpcHandle(rig.context, memory, &handle));
  OK(zeMemOpenIpcHandle(rig.context, rig.second_device, handle, 0, (void **)&opened));
  copy(opened + 900, memory, 10);
  OK(zeMemCloseIpcHandle(rig.context, opened));

  void *from_file = DESC(external_memory_import_fd, EXTERNAL_MEMORY_IMPORT_FD);
  OK(zeMemAllocDevice(rig.context,
                      DESC(device_mem_alloc_desc, DEVICE_MEM_ALLOC_DESC, .pNext = from_file), 500,
                      0, rig.device, (void **)&imported));
  copy(imported, memory, 20);
  OK(zeMemFree(rig.context, imported));

  OK(zeModuleGetGlobalPointer(rig.module, "global", NULL, (void **)&global));
  copy(global + 100, ordinary, 30);

  ze_image_handle_t image, view;
  ze_image_desc_t *desc =
      DESC(image_desc, IMAGE_DESC, .type = ZE_IMAGE_TYPE_2DARRAY, .width = 16,
           .format = {.layout = ZE_IMAGE_FORMAT_LAYOUT_16_16}, .height = 8, .arraylevels = 4);
  OK(zeImageCreate(rig.context, rig.device, desc, &image));
  OK(zeImageViewCreateExp(rig.context, rig.device, desc, image, &view));
  OK(zeCommandListAppendImageCopyToMemory(list, ordinary, view, NULL, NULL, 0, NULL));
  rig_finish(list, end);
  OK(zeImageDestroy(view));
  OK(zeImageDestroy(image));
  OK(zeMemFree(rig.context, memory));
}

static void *churn(void *unused) {
  for (int i = 0; i < 5000; i++) OK(zeMemFree(rig.context, rig_memory(&rig, 64)));
  return unused;
}

static void reused_addresses(void) {
  pthread_t thread[4];
  for (int i = 0; i < 4; i++) pthread_create(&thread[i], NULL, churn, NULL);
  for (int i = 0; i < 4; i++) pthread_join(thread[i], NULL);
}

static void blocking_copy(void) {
  list = rig_immediate(&rig, 0, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
  copy(rig_memory(&rig, PAGE), ordinary, PAGE);
}

static void upload_many(bool changing) {
  void *memory = rig_memory(&rig, sizeof ordinary);
  for (int i = 0; i < 200; i++) {
    ordinary[sizeof ordinary - 1] = changing ? i : 0;
    copy(memory, ordinary, sizeof ordinary);
  }
  OK(zeMemFree(rig.context, memory));
}

static void same_uploads(void) { upload_many(false); }
static void changing_uploads(void) { upload_many(true); }

static void imported_uploads(void) {
  ze_result_t (*import)(void *, void *, size_t), (*release)(void *, void *);
  OK(zeDriverGetExtensionFunctionAddress(rig.driver, "zexDriverImportExternalPointer",
                                         (void **)&import));
  OK(zeDriverGetExtensionFunctionAddress(rig.driver, "zexDriverReleaseImportedPointer",
                                         (void **)&release));
  OK(import(rig.driver, ordinary, sizeof ordinary));
  upload_many(true);
  OK(release(rig.driver, ordinary));
}

static void build_many(bool changing) {
  for (int i = 0; i < 30; i++) {
    char flags[16];
    snprintf(flags, sizeof flags, "-D%c%c", changing ? 'a' + i % 26 : 'a',
             changing ? 'a' + i / 26 : 'a');
    OK(zeModuleDestroy(rig_module(&rig, "source", flags)));
  }
}

static void failed_build(void) {
  ze_module_handle_t module;
  printf("%#x\n", zeModuleCreate(rig.context, rig.device,
                                 DESC(module_desc, MODULE_DESC, .inputSize = 3,
                                      .pInputModule = (const uint8_t *)"bad"),
                                 &module, NULL));
}

static void failed_builds(void) {
  for (int i = 0; i < 30; i++) failed_build();
}

static void same_builds(void) { build_many(false); }
static void changing_builds(void) { build_many(true); }

static void variants(void) {
  OK(zeKernelSetGroupSize(kernel, 64, 2, 1));
  launch_many(list, 3);
  rig.module = rig_module(&rig, "another", NULL);
  kernel = rig_kernel(&rig, "work");
  OK(zeKernelSetGroupSize(kernel, 64, 2, 1));
  launch_many(list, 2);
  OK(zeKernelSetGroupSize(kernel, 1, 1, 1));
  launch_many(list, 1);
  rig_finish(list, end);
}

static void synchronous(void) {
  launch_many(rig_immediate(&rig, 0, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS), 100);
}

int main(int argc, char **argv) {
  static const struct test_case cases[] = {CASE(leak),
                                           CASE(freed_at_exit),
                                           CASE(failures),
                                           CASE(physical),
                                           CASE(views),
                                           CASE(reused_addresses),
                                           CASE(blocking_copy),
                                           CASE(same_uploads),
                                           CASE(changing_uploads),
                                           CASE(imported_uploads),
                                           CASE(failed_builds),
                                           CASE(same_builds),
                                           CASE(changing_builds),
                                           CASE(variants),
                                           CASE(synchronous)};
  return RUN_CASE(argc, argv, cases);
}
