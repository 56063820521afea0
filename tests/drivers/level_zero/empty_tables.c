// Loaders reject a driver that lacks one of these, even if it leaves the table empty.
#define EMPTY(name)                                                                                \
  __attribute__((visibility("default"))) int name##ProcAddrTable(void) { return 0; }

// clang-format off
EMPTY(zeGetSampler) EMPTY(zesGetGlobal) EMPTY(zesGetDriver) EMPTY(zesGetDevice)
EMPTY(zesGetScheduler) EMPTY(zesGetPerformanceFactor) EMPTY(zesGetPower) EMPTY(zesGetFrequency)
EMPTY(zesGetEngine) EMPTY(zesGetStandby) EMPTY(zesGetFirmware) EMPTY(zesGetMemory)
EMPTY(zesGetFabricPort) EMPTY(zesGetTemperature) EMPTY(zesGetPsu) EMPTY(zesGetFan) EMPTY(zesGetLed)
EMPTY(zesGetRas) EMPTY(zesGetDiagnostics) EMPTY(zesGetOverclock) EMPTY(zetGetDevice)
EMPTY(zetGetContext) EMPTY(zetGetCommandList) EMPTY(zetGetModule) EMPTY(zetGetKernel)
EMPTY(zetGetMetricGroup) EMPTY(zetGetMetric) EMPTY(zetGetMetricStreamer)
EMPTY(zetGetMetricQueryPool) EMPTY(zetGetMetricQuery) EMPTY(zetGetTracerExp) EMPTY(zetGetDebug)
