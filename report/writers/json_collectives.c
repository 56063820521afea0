#include "report/writers/json_rows.h"

ROW(collective_value, collective_row,
    OBJECT(TEXT("api", r->api), TEXT("name", r->name), COUNT("count", r->count),
           COUNT("bytes", r->bytes), MS("time_ms", r->time_ms)))

const struct json_table json_collectives =
    TABLE("collectives", ROWS, collectives.rows, collective_value);
