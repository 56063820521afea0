// The C++ functions of PyTorch that we interpose. Its libraries call them through the dynamic
// linker. A mangled name holds the parameters' types, so a function whose parameters have changed
// is another symbol: it is not interposed, and never called the old way.
#pragma once

#include "hooks/common/interpose.h"

// clang-format off
#define REPORT_MEMORY "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"
#define REPORT_OUT_OF_MEMORY "_ZN3c1027reportOutOfMemoryToProfilerElmmNS_6DeviceE"

#define SET_GRADIENT_EDGE "_ZN5torch8autograd4impl17set_gradient_edgeERKN2at6TensorENS0_4EdgeE"
#define COMPUTE_DEPENDENCIES "_ZN5torch8autograd6Engine20compute_dependenciesEPNS0_4NodeERNS0_9GraphTaskEm"
#define EVALUATE_FUNCTION "_ZN5torch8autograd6Engine17evaluate_functionERSt10shared_ptrINS0_9GraphTaskEEPNS0_4NodeERNS0_11InputBufferERKS2_INS0_10ReadyQueueEE"

#define RECORD_ENTER "_ZN5torch8autograd8profiler25record_function_enter_newERKNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEERKSt8optionalIS7_E"
#define RECORD_ENTER_OLD_ABI "_ZN5torch8autograd8profiler25record_function_enter_newERKSsRKSt8optionalISsE"
#define RECORD_CONSTRUCT "_ZN2at14RecordFunctionC1ENS_11RecordScopeE"
#define RECORD_END "_ZN2at14RecordFunction3endEv"
// clang-format on

#define UNSUPPORTED "pytorch_unsupported"
