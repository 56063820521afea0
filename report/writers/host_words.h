// Where a sample found a thread, in words.
#pragma once

#include "report/model/host_samples.h"

// "in read_batch (loader.py:88)", or, without a stack, "between main (a.c:9) and main (a.c:14)".
const char *host_place_words(struct arena *arena, const struct host_position *at);

// The same with what it was doing: "in read_batch (loader.py:88), waiting for I/O", or
// "in MPI_Recv at main (a.c:12)".
const char *host_position_words(struct arena *arena, const struct host_position *at);
