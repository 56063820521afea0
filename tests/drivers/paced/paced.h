// What a program can ask the paced OpenCL driver.
#pragma once

// For clGetCommandQueueInfo, a size_t: how often this thread has asked whether an event is done.
enum { PACED_QUESTIONS = 0x7000 };
