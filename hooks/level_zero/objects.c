// The creation and destruction of objects, where a call means nothing more.

#include "hooks/common/handler.h"
#include "level_zero_functions.h"

ON_SUCCESS(zeContextCreate, object_made(call, OBJECT_CONTEXT, *phContext))
ON_SUCCESS(zeContextCreateEx, object_made(call, OBJECT_CONTEXT, *phContext))

ON_SUCCESS(zeFenceCreate, object_made(call, OBJECT_FENCE, *phFence))
ON_ENTRY(zeFenceDestroy, object_released(OBJECT_FENCE, hFence))

ON_SUCCESS(zeSamplerCreate, object_made(call, OBJECT_SAMPLER, *phSampler))
ON_ENTRY(zeSamplerDestroy, object_released(OBJECT_SAMPLER, hSampler))
