#include "report/writers/json_rows.h"

ROW(sample_value, host_sample_row, OBJECT(TEXT("state", r->state), STACK(r->stack)))

const struct json_table json_host_samples =
    TABLE("host_samples", ROWS, host_samples.rows, sample_value);
