#include "report/writers/html/data.h"

static json_t *known_index(const struct page_data *data, const void *row) {
  uintptr_t place = (uintptr_t)map_get(&data->indexes, (uintptr_t)row);
  return place ? json_of_count(place - 1) : NULL;
}

static json_t *new_index(struct page_data *data, const void *row, json_t *list, json_t *value) {
  append(list, value);
  if (!map_put(&data->indexes, (uintptr_t)row, (void *)json_array_size(list))) out_of_memory();
  return known_index(data, row);
}

static json_t *frame_index(struct page_data *data, const struct frame *frame) {
  json_t *index = known_index(data, frame);
  if (index) return index;
  json_t *value =
      OBJECT(TEXT("function", frame->function), TEXT("file", frame->file),
             COUNT("line", frame->line), TEXT("module", frame->module), FLAG("own", frame->is_own));
  if (!frame->function) set(value, "address", json_sprintf("0x%jx", (uintmax_t)frame->address));
  return new_index(data, frame, data->frames, value);
}

json_t *stack_index(struct page_data *data, const struct stack *stack) {
  if (!stack) return json_null();
  json_t *index = known_index(data, stack);
  if (index) return index;
  json_t *frames = json_array();
  for (size_t i = 0; i < stack->depth; i++) append(frames, frame_index(data, stack->frames[i]));
  return new_index(data, stack, data->stacks,
                   OBJECT("frames", frames, COUNT("lead", stack->lead),
                          COUNT("row_lead", stack->row_lead),
                          TEXT("library_function", stack->library_function),
                          TEXT("operator", stack->operator_name)));
}
