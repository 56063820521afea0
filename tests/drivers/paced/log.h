// What a test driver that takes real time has run. At exit it goes to the file that TEST_DEVICE_LOG
// names, one command a line: its name, start and end in nanoseconds.
#pragma once

#include <stdint.h>

uint64_t real_ns(void);

// Reading a command's times takes a microsecond, so that how many can be timed within the budget
// hardly depends on the machine.
void spend_reading_time(void);

// `name` must last. Hold the driver's lock.
void log_command(const char *name, uint64_t start_ns, uint64_t end_ns);
