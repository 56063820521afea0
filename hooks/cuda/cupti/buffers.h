// The buffers that CUPTI fills with records.
#pragma once

#include "hooks/cuda/cupti/loading.h"

// Registers our callbacks, which lend only zeroed buffers. `cupti` must last for ever.
CUptiResult buffers_offer(const struct cupti *cupti);

// Reads the buffers in which every command has finished. It does not wait for the device.
void buffers_flush(void);

// Whether CUPTI holds any.
bool buffers_are_lent(void);

// Flushes until no command is left running, or for this long. Then takes back all buffers, reads
// what has finished, and returns the number of commands that have not.
size_t buffers_drain(unsigned timeout_ms);
