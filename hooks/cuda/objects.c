// The creation and destruction of events, streams, textures and graphs.
#include "preload/record/objects.h"
#include "hooks/common/handler.h"
#include "hooks/cuda/gpus.h"

ON_SUCCESS(cuEventCreate, object_made(call, OBJECT_EVENT, *phEvent))
ON_ENTRY(cuEventDestroy_v2, object_released(OBJECT_EVENT, hEvent))

ON_SUCCESS(cuStreamCreate, object_made(call, OBJECT_STREAM, *phStream))
ON_SUCCESS(cuStreamCreateWithPriority, object_made(call, OBJECT_STREAM, *phStream))
ON_SUCCESS(cuGreenCtxStreamCreate, object_made(call, OBJECT_STREAM, *phStream))
ON_ENTRY(cuStreamDestroy_v2, object_released(OBJECT_STREAM, hStream), stream_ending())

ON_SUCCESS(cuTexObjectCreate, object_made(call, OBJECT_SAMPLER, (void *)*pTexObject))
ON_ENTRY(cuTexObjectDestroy, object_released(OBJECT_SAMPLER, (void *)texObject))

ON_SUCCESS(cuGraphCreate, object_made(call, OBJECT_GRAPH, *phGraph))
ON_SUCCESS(cuGraphClone, object_made(call, OBJECT_GRAPH, *phGraphClone))
ON_ENTRY(cuGraphDestroy, object_released(OBJECT_GRAPH, hGraph))
