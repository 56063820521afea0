// Runs a kernel of one thread from its PTX: just the 64-bit instructions that a chase needs.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The machine under the kernel.
uint64_t machine_load(uint64_t address);
void machine_store(uint64_t address, uint64_t value);
uint64_t machine_cycles(void);
uint64_t machine_ns(void);

// False if the text holds an instruction that is not known here.
bool ptx_parse(const char *source);
void ptx_run(void **arguments);
