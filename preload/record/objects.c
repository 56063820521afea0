#include "preload/record/objects.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "preload/record/gaps.h"
#include "preload/record/growth.h"
#include "preload/record/object_table.h"
#include "preload/record/recording.h"
#include "preload/record/thread_evidence.h"
#include "preload/stack/stack.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum { KEY_LIMIT = 1 << 16 };

struct row {
  struct profile_objects *record;
  struct growth growth;
  _Atomic uint64_t forgotten; // live objects that the table had no room for
  uint32_t number;
  enum object_kind kind;
};

// Only the pages that are touched cost memory.
struct tables {
  object_set live[OBJECT_SETS];
  struct row *rows[OBJECT_ROW_LIMIT];
};

static PER_PROCESS struct {
  struct tables *_Atomic tables;
  atomic_uint creating_threads; // how many threads have made an object
  struct lock lock;             // guards the rest
  uint32_t row_count;
  struct forgotten {
    atomic_bool any;
    uint64_t retains; // of unknown handles, which as many releases will undo
    struct row *row;  // the one that takes the next release of an unknown handle
  } forgotten[OBJECT_KIND_COUNT];
} objects;

static inline struct object_key key_of(struct tables *tables, enum object_kind kind,
                                       const void *handle) {
  return object_key(tables->live, hash_pair((uintptr_t)handle, kind));
}

static bool number_row(struct row *row) {
  lock_take(&objects.lock);
  if (!objects.tables) {
    void *tables = mmap(NULL, sizeof *objects.tables, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (tables != MAP_FAILED) objects.tables = tables;
  }
  bool has_room = objects.tables && objects.row_count < OBJECT_ROW_LIMIT;
  if (has_room) objects.tables->rows[row->number = objects.row_count++] = row;
  lock_drop(&objects.lock);
  return has_room;
}

static struct row *row_of_stack(const struct call *call, struct thread_evidence *evidence,
                                enum object_kind kind, profile_ref stack) {
  const struct function *function = call->outermost->function;
  profile_ref api = store_ref(api_record(call_api(call)));
  uint64_t key = hash_pair((uintptr_t)function, (uint64_t)stack << 8 | kind);
  struct row *row = map_get(&evidence->object_rows, key);
  if (row) return row;
  if (!store_has_room_for_detail() || !(row = calloc(1, sizeof *row))) return NULL;
  row->kind = kind;
  if (!number_row(row)) {
    free(row);
    return NULL;
  }
  row->record = STORE_ADD(RECORD_OBJECTS, profile_objects, .api = api, .stack = stack,
                          .function = store_text(function->name), .kind = kind);
  objects.creating_threads += !evidence->object_rows.count;
  map_put(&evidence->object_rows, key, row);
  return row;
}

SLOW_PATH static struct row *find_row(const struct call *call, enum object_kind kind,
                                      struct stack_key stack, uint64_t key) {
  struct thread_evidence *evidence = thread_evidence(call->thread);
  api_record(call_api(call));
  struct row *row = evidence ? row_of_stack(call, evidence, kind, stack_of_key(call, stack)) : NULL;
  if (!row) {
    GAP_RECORD_ONCE("too_many_objects", "there was no room for more lines that make events, "
                                        "kernels or other objects; theirs are not counted");
    return NULL;
  }
  if (evidence->objects_by_key.count >= KEY_LIMIT) map_clear(&evidence->objects_by_key);
  if (!stack.is_guess) map_put(&evidence->objects_by_key, key, row);
  return row;
}

static struct row *row_of_call(const struct call *call, enum object_kind kind) {
  struct stack_key stack = stack_identify(call);
  uint64_t tag = memo_tag(MEMO_OBJECTS, kind);
  if (LIKELY(memo_holds(stack, tag))) return stack.memo->row;
  const struct thread_evidence *evidence = call->thread->evidence;
  uint64_t key = hash_pair(stack.value, (uintptr_t)call->outermost->function ^ tag << 48);
  struct row *row = LIKELY(evidence) ? map_get(&evidence->objects_by_key, key) : NULL;
  if (UNLIKELY(!row)) return find_row(call, kind, stack, key);
  if (stack.memo) *stack.memo = (struct stack_memo){tag, row, .stack = stack.memo->stack};
  return row;
}

static struct row *row_of_entry(struct tables *tables, uint64_t entry) {
  return tables->rows[(entry >> OBJECT_ROW_SHIFT) % OBJECT_ROW_LIMIT];
}

static void count_ended(struct tables *tables, uint64_t entry) {
  __atomic_fetch_add(&row_of_entry(tables, entry)->record->ended, 1, __ATOMIC_RELAXED);
}

// A forgotten object stays live in its row.
static void count_forgotten(struct tables *tables, uint64_t entry) {
  struct row *row = row_of_entry(tables, entry);
  atomic_fetch_add_explicit(&row->forgotten, 1, memory_order_relaxed);
  if (!objects.forgotten[row->kind].any) objects.forgotten[row->kind].any = true;
}

HOT_PATH OUT_OF_LINE void object_made(const struct call *call, enum object_kind kind,
                                      const void *handle) {
  if (!handle) return;
  // The set is seldom in the nearest cache, so it is fetched while the stack is recognised.
  struct tables *tables = atomic_load_explicit(&objects.tables, memory_order_relaxed);
  if (LIKELY(tables)) __builtin_prefetch(key_of(tables, kind, handle).set, 1);
  struct row *row = row_of_call(call, kind);
  if (UNLIKELY(!row)) return;

  struct profile_objects *record = row->record;
  uint64_t made = ++record->made;
  tables = atomic_load_explicit(&objects.tables, memory_order_relaxed);
  struct object_key key = key_of(tables, kind, handle);
  uint64_t entry = (uint64_t)row->number << OBJECT_ROW_SHIFT | 1;
  bool is_alone = atomic_load_explicit(&objects.creating_threads, memory_order_relaxed) == 1;
  uint64_t gone = object_table_add(key, entry, kind != OBJECT_MAP, is_alone, made);
  // The driver has given the handle out again, so its earlier object has ended, as it does with its
  // context.
  if (gone >> OBJECT_TAG_SHIFT == key.tag && kind != OBJECT_MAP)
    count_ended(tables, gone);
  else if (gone)
    count_forgotten(tables, gone);
  growth_note(&row->growth, record, call->start, made - shared_read(&record->ended), 0);
}

static struct row *row_with_most_forgotten(enum object_kind kind) {
  struct row *most = NULL;
  for (uint32_t i = 0; i < objects.row_count; i++) {
    struct row *row = objects.tables->rows[i];
    if (row->kind == kind && row->forgotten > (most ? most->forgotten : 0)) most = row;
  }
  return most;
}

// For a handle that the table has forgotten. Its row is a guess, but the sum for the kind stays
// right.
SLOW_PATH static void count_unknown(enum object_kind kind, int change) {
  struct forgotten *forgotten = &objects.forgotten[kind];
  lock_take(&objects.lock);
  bool ends_one = change < 0 && !forgotten->retains;
  if (!ends_one) forgotten->retains += change;
  if (ends_one && (!forgotten->row || !forgotten->row->forgotten))
    forgotten->any = (forgotten->row = row_with_most_forgotten(kind)) != NULL;
  struct row *row = ends_one ? forgotten->row : NULL;
  if (row) {
    row->forgotten--;
    __atomic_fetch_add(&row->record->ended, 1, __ATOMIC_RELAXED);
  }
  lock_drop(&objects.lock);
  if (row)
    GAP_RECORD_ONCE("objects_estimated",
                    "so many events or other objects were live at once that some were forgotten; "
                    "how many are live is right, but which line made them is an estimate");
}

static inline void count_reference(enum object_kind kind, const void *handle, int change) {
  struct tables *tables = atomic_load_explicit(&objects.tables, memory_order_acquire);
  if (!tables || !handle) return;
  uint64_t entry = object_table_count(key_of(tables, kind, handle), change);
  if (change < 0 && (entry & OBJECT_REFERENCES) == 1) count_ended(tables, entry);
  if (UNLIKELY(!entry) && objects.forgotten[kind].any) count_unknown(kind, change);
}

void object_retained(enum object_kind kind, const void *handle) {
  count_reference(kind, handle, 1);
}

void object_released(enum object_kind kind, const void *handle) {
  count_reference(kind, handle, -1);
}
