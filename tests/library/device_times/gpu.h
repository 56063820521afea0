// The little that the program needs of an API. Each queue is in order.
#pragma once

enum { QUEUES = 3 };

void gpu_open(void);
void *gpu_kernel(const char *name);
void gpu_launch(int queue, void *kernel, unsigned microseconds); // at least 10
void gpu_wait(int queue);
