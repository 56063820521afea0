// What the statements of meanings.py can call.
#pragma once

#include "hooks/cuda/contexts.h"
#include "hooks/cuda/graphs.h"
#include "hooks/cuda/kernels.h"
#include "hooks/cuda/modules.h"
#include "preload/record/choices.h"
#include "preload/record/objects.h"
