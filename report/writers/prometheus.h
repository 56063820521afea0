// The report in Prometheus' text exposition format.
#pragma once

#include <stdio.h>

#include "report/model/report.h"

// The number of series is bounded, whatever the report holds.
void prometheus_write(FILE *out, struct report *report);

// Gives every series written afterwards the label NAME=VALUE. Returns NULL, or what is wrong.
const char *prometheus_add_label(const char *definition);
