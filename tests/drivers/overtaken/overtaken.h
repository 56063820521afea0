#pragma once

extern void (*meanwhile)(void);
