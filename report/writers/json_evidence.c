#include "report/writers/json_rows.h"

ROW(object_value, object_row,
    OBJECT(TEXT("api", r->api), TEXT("kind", object_kind_name(r->kind)), TEXT("name", r->function),
           COUNT("count", r->count), COUNT("live_count", r->live_count), STACK(r->stack)))

const struct json_table json_objects = TABLE("objects", ROWS, evidence.objects, object_value);
