#include "report/writers/json_rows.h"

ROW(collective_value, collective_row, OBJECT(TEXT("api", r->api), TEXT("name", r->name)))

const struct json_table json_collectives =
    TABLE("collectives", ROWS, collectives.rows, collective_value);
