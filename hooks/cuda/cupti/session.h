// Our time as CUPTI's one client.
#pragma once

// Gives CUPTI up for good, or keeps us from ever taking it, before the program calls `function`.
void session_yield(const char *function);
