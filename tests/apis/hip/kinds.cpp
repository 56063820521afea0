// kinds SCENARIO CODE_OBJECT makes one call of each kind that the random program lacks, and prints
// its books. It is compiled with the headers that go with its runtime.
#include <string.h>

#include "books.h"

#define IS_NEW (HIP_VERSION_MAJOR >= 6)

enum { ROOM = 1 << 16 };
static const char *const UP = "host_to_device", *const DOWN = "device_to_host",
                         *const WITHIN = "device_to_device";
static char host[ROOM], *device, *other;
static hipStream_t stream;
static hipModule_t module;

static void arrays() {
  hipChannelFormatDesc pairs = {16, 16, 0, 0, hipChannelFormatKindUnsigned};
  hipArray_t flat, line, box, driver_flat, driver_box;
  CALL(hipMallocArray, &flat, &pairs, 32, 8, 0);
  CALL(hipMallocArray, &line, &pairs, 100, 0, 0);
  CALL(hipMalloc3DArray, &box, &pairs, make_hipExtent(8, 4, 2), 0);
  HIP_ARRAY_DESCRIPTOR halves = {16, 3, HIP_AD_FORMAT_HALF, 4};
  CALL(hipArrayCreate, &driver_flat, &halves);
  HIP_ARRAY3D_DESCRIPTOR floats = {5, 6, 7, HIP_AD_FORMAT_FLOAT, 2, 0};
  CALL(hipArray3DCreate, &driver_box, &floats);
  for (size_t bytes : {32 * 8 * 4, 100 * 4, 8 * 4 * 2 * 4, 16 * 3 * 8, 5 * 6 * 7 * 8})
    sized("device", bytes);

  CALL(hipMemcpyToArray, flat, 0, 0, host, 1024, hipMemcpyHostToDevice);
  sized(UP, 1024);
  CALL(hipMemcpyFromArray, host, flat, 0, 0, 1024, hipMemcpyDeviceToHost);
  sized(DOWN, 1024);
  CALL(hipMemcpy2DToArray, flat, 0, 0, host, 128, 64, 3, hipMemcpyHostToDevice);
  sized(UP, 192);
  CALL(hipMemcpy2DToArrayAsync, flat, 0, 0, device, 128, 64, 5, hipMemcpyDeviceToDevice, stream);
  sized(WITHIN, 320);
  CALL(hipMemcpy2DFromArray, host, 128, flat, 0, 0, 32, 7, hipMemcpyDeviceToHost);
  sized(DOWN, 224);
  CALL(hipMemcpy2DFromArrayAsync, host, 128, flat, 0, 0, 16, 2, hipMemcpyDeviceToHost, stream);
  sized(DOWN, 32);
  CALL(hipMemcpyHtoA, line, 0, host, 40);
  sized(UP, 40);
  CALL(hipMemcpyAtoH, host, line, 0, 44);
  sized(DOWN, 44);
#if IS_NEW
  CALL(hipMemcpyHtoAAsync, line, 0, host, 48, stream);
  sized(UP, 48);
  CALL(hipMemcpyAtoHAsync, host, line, 0, 52, stream);
  sized(DOWN, 52);
  CALL(hipMemcpyDtoA, line, 0, device, 56);
  sized(WITHIN, 56);
  CALL(hipMemcpyAtoD, device, line, 0, 60);
  sized(WITHIN, 60);
  CALL(hipMemcpyAtoA, line, 0, flat, 0, 64);
  sized(WITHIN, 64);
  CALL(hipMemcpy2DArrayToArray, flat, 0, 0, flat, 0, 4, 16, 2, hipMemcpyDeviceToDevice);
  sized(WITHIN, 32);
#endif
  hipMemcpy3DParms copy = {};
  copy.srcPtr = make_hipPitchedPtr(host, 32, 8, 4);
  copy.dstArray = box;
  copy.extent = make_hipExtent(8, 4, 2);
  copy.kind = hipMemcpyHostToDevice;
  CALL(hipMemcpy3D, &copy);
  sized(UP, 256);

  hip_Memcpy2D driver_copy = {};
  driver_copy.srcMemoryType = hipMemoryTypeArray, driver_copy.srcArray = driver_flat;
  driver_copy.dstMemoryType = hipMemoryTypeHost, driver_copy.dstHost = host;
  driver_copy.dstPitch = driver_copy.WidthInBytes = 24, driver_copy.Height = 3;
  CALL(hipMemcpyParam2D, &driver_copy);
  sized(DOWN, 72);

  hipResourceDesc resource = {};
  hipTextureDesc sampling = {};
  hipTextureObject_t texture;
  resource.resType = hipResourceTypeArray, resource.res.array.array = flat;
  for (int i = 0; i < 2; i++) CALL(hipCreateTextureObject, &texture, &resource, &sampling, nullptr);
  CALL(hipDestroyTextureObject, texture);

  CALL(hipStreamSynchronize, stream);
  CALL(hipFreeArray, line);
  CALL(hipArrayDestroy, driver_box);
  note("frees", 2);
}

template <class Copy> static Copy driver_upload(size_t width, size_t height) {
  Copy copy = {};
  copy.srcMemoryType = hipMemoryTypeHost, copy.srcHost = host;
  copy.dstMemoryType = hipMemoryTypeDevice, copy.dstDevice = device;
  copy.srcPitch = copy.dstPitch = 256, copy.WidthInBytes = width, copy.Height = height;
  return copy;
}

static HIP_MEMCPY3D driver_box(size_t width, size_t height, size_t depth) {
  HIP_MEMCPY3D copy = driver_upload<HIP_MEMCPY3D>(width, height);
  copy.srcHeight = copy.dstHeight = 8, copy.Depth = depth;
  return copy;
}

static hipMemcpy3DParms box_download(size_t width) {
  hipMemcpy3DParms copy = {};
  copy.srcPtr = make_hipPitchedPtr(device, 256, 256, 8);
  copy.dstPtr = make_hipPitchedPtr(host, 256, 256, 8);
  copy.extent = make_hipExtent(width, 2, 3);
  copy.kind = hipMemcpyDeviceToHost;
  return copy;
}

static void shapes() {
  hip_Memcpy2D flat = driver_upload<hip_Memcpy2D>(12, 5);
  CALL(hipMemcpyParam2D, &flat);
  sized(UP, 60);
  flat.srcMemoryType = hipMemoryTypeDevice, flat.srcDevice = other;
  CALL(hipMemcpyParam2DAsync, &flat, stream);
  sized(WITHIN, 60);
  CALL(hipDrvMemcpy2DUnaligned, &flat);
  sized(WITHIN, 60);
  HIP_MEMCPY3D box = driver_box(20, 3, 7);
  CALL(hipDrvMemcpy3D, &box);
  sized(UP, 420);
  CALL(hipDrvMemcpy3DAsync, &box, stream);
  sized(UP, 420);
  hipMemcpy3DParms down = box_download(16);
  CALL(hipMemcpy3DAsync, &down, stream);
  sized(DOWN, 96);

  hipPitchedPtr volume;
  void *rows;
  size_t pitch;
  CALL(hipMalloc3D, &volume, make_hipExtent(100, 3, 2));
  sized("device", 600);
  CALL(hipMemset3D, volume, 0, make_hipExtent(100, 3, 2));
  sized("fill", 600);
  CALL(hipMallocPitch, &rows, &pitch, 70, 9);
  sized("device", 630);
  CALL(hipMemset2DAsync, rows, pitch, 0, 70, 9, stream);
  sized("fill", 630);
  // The last row lies past the bytes that were asked for.
  CALL(hipMemcpy, host, (char *)rows + 8 * pitch, 70, hipMemcpyDefault);
  sized(DOWN, 70);

  // The runtime goes by the address, also of memory that no call has allocated.
  hipDeviceptr_t variable;
  CALL(hipModuleGetGlobal, &variable, &pitch, module, "table");
  CALL(hipMemcpy, device, variable, 512, hipMemcpyHostToDevice);
  sized(WITHIN, 512);
  CALL(hipHostRegister, host, 4096, 0);
  sized("host", 4096);
#if IS_NEW // the older runtime aborts where the device has the same address for it
  CALL(hipHostUnregister, host);
  note("frees");
#endif
}

static void virtual_memory() {
  enum { PIECE = 1 << 21 };
  hipMemAllocationProp properties = {};
  properties.type = hipMemAllocationTypePinned;
  properties.location = {hipMemLocationTypeDevice, 1};
  hipMemGenericAllocationHandle_t pieces[3];
  for (auto &piece : pieces) {
    CALL(hipMemCreate, &piece, PIECE, &properties, 0);
    sized("device", PIECE);
  }
  CALL(hipMemRelease, pieces[2]);
  note("frees");
#if IS_NEW // the older runtime cannot map
  char *start;
  CALL(hipMemAddressReserve, (void **)&start, 4 * PIECE, 0, nullptr, 0);
  for (int i = 0; i < 2; i++) {
    CALL(hipMemMap, start + i * PIECE, PIECE, 0, pieces[i], 0);
    CALL(hipMemRelease, pieces[i]);
  }
  CALL(hipMemcpy, start + PIECE + 8, host, 300, hipMemcpyDefault);
  sized(UP, 300);
  CALL(hipMemUnmap, start, PIECE);
  note("frees");
#endif
}

static void run_graph(hipGraphExec_t executable) {
  CALL(hipGraphLaunch, executable, stream);
  CALL(hipStreamSynchronize, stream);
}

static void graph_nodes() {
  hipGraph_t graph;
  hipGraphExec_t executable;
  hipGraphNode_t linear, box;
  hipMemcpy3DParms down = box_download(8);
  CALL(hipGraphCreate, &graph, 0);
  CALL(hipGraphAddMemcpyNode1D, &linear, graph, nullptr, 0, device, host, 1, hipMemcpyHostToDevice);
  CALL(hipGraphMemcpyNodeSetParams1D, linear, device, host, 10, hipMemcpyHostToDevice);
  CALL(hipGraphAddMemcpyNode, &box, graph, &linear, 1, &down);
#if IS_NEW
  hipGraphNode_t driver_style, any_copy, any_fill;
  hipCtx_t context;
  HIP_MEMCPY3D up = driver_box(4, 5, 6);
  CALL(hipCtxGetCurrent, &context);
  CALL(hipDrvGraphAddMemcpyNode, &driver_style, graph, &box, 1, &up, context);
  hipGraphNodeParams copy = {hipGraphNodeTypeMemcpy}, fill = {hipGraphNodeTypeMemset};
  copy.memcpy.copyParams = box_download(100);
  fill.memset = {device, 4, 1, 0, 0, 25};
  CALL(hipGraphAddNode, &any_copy, graph, &driver_style, 1, &copy);
  CALL(hipGraphAddNode, &any_fill, graph, &any_copy, 1, &fill);
  sized(UP, 120), sized(DOWN, 600), sized("fill", 100);
#endif
  CALL(hipGraphInstantiate, &executable, graph, nullptr, nullptr, 0);
  run_graph(executable);
  sized(UP, 10), sized(DOWN, 48);

  CALL(hipGraphExecMemcpyNodeSetParams1D, executable, linear, device, host, 20,
       hipMemcpyHostToDevice);
#if IS_NEW
  up = driver_box(8, 5, 6);
  CALL(hipDrvGraphExecMemcpyNodeSetParams, executable, driver_style, &up, context);
  fill.memset.width = 20;
  CALL(hipGraphExecNodeSetParams, executable, any_fill, &fill);
  CALL(hipGraphNodeSetEnabled, executable, any_copy, 0);
  sized(UP, 240), sized("fill", 80);
#endif
  run_graph(executable);
  sized(UP, 20), sized(DOWN, 48);
}

int main(int, char **arguments) {
  for (char **memory : {&device, &other}) {
    CALL(hipMalloc, (void **)memory, ROOM);
    sized("device", ROOM);
  }
  CALL(hipStreamCreate, &stream);
  CALL(hipModuleLoad, &module, arguments[2]);
  note("frees", 0);
  if (!strcmp(arguments[1], "arrays")) arrays();
  if (!strcmp(arguments[1], "shapes")) shapes();
  if (!strcmp(arguments[1], "virtual_memory")) virtual_memory();
  if (!strcmp(arguments[1], "graph_nodes")) graph_nodes();
  CALL(hipStreamSynchronize, stream);
  print_books();
}
