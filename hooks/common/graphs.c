#include "hooks/common/graphs.h"

#include <stdlib.h>

#include "preload/record/gaps.h"

enum { DEPTH_LIMIT = 16 }; // of graphs within graphs

// A node that counts. Those of a child graph stand under the handle of the node that runs it.
struct entry {
  void *handle;
  size_t place; // of that node among the graph's own
  bool disabled;
  struct graph_node node;
};

struct entries {
  struct entry *items;
  size_t count, capacity;
};

// All commands of one work.
struct total {
  struct work *work;
  uint64_t count, bytes;
  bool crosses_devices;
};

// A program must not use one executable graph on two threads at once, so this needs no lock.
struct graph {
  struct entries entries;
  void **handles; // of the nodes of the graph that it was made from
  size_t handle_count;
  // Worked out from the entries at the first run after a change.
  struct total *totals;
  size_t total_count;
  bool summed, has_memory, has_conditions, has_unreadable;
};

static void entry_add(struct entries *entries, struct entry entry) {
  if (entries->count == entries->capacity) {
    size_t capacity = 2 * entries->capacity + 8;
    struct entry *items = reallocarray(entries->items, capacity, sizeof *items);
    if (!items) return gap_out_of_memory();
    entries->items = items;
    entries->capacity = capacity;
  }
  entries->items[entries->count++] = entry;
}

// To be freed. NULL if they cannot be listed.
static void **nodes_of(const struct graph_api *api, void *graph, size_t *count) {
  *count = 0;
  void **nodes = api->list_nodes(graph, NULL, count) ? NULL : calloc(*count + 1, sizeof *nodes);
  if (nodes && (!*count || !api->list_nodes(graph, nodes, count))) return nodes;
  free(nodes);
  *count = 0;
  return NULL;
}

static void add_node(const struct graph_api *api, const struct call *call, struct entries *entries,
                     struct entry entry, int depth) {
  if (entry.node.kind == GRAPH_NODE_OTHER) return;
  if (entry.node.kind != GRAPH_NODE_CHILD) return entry_add(entries, entry);
  size_t count = 0;
  void **nodes = depth < DEPTH_LIMIT ? nodes_of(api, entry.node.child, &count) : NULL;
  entry.node.kind = GRAPH_NODE_UNREADABLE;
  if (!nodes) return entry_add(entries, entry);
  for (size_t i = 0; i < count; i++) {
    entry.node = api->read_node(call, nodes[i]);
    add_node(api, call, entries, entry, depth + 1);
  }
  free(nodes);
}

static struct graph *graph_find(const struct stream_api *api, void *executable) {
  return shared_map_get(&api->state->graphs, (uintptr_t)executable);
}

static void graph_free(struct graph *graph) {
  if (!graph) return;
  free(graph->entries.items);
  free(graph->handles);
  free(graph->totals);
  free(graph);
}

void graph_forget(const struct graph_api *api, void *executable) {
  graph_free(shared_map_swap(&api->streams->state->graphs, (uintptr_t)executable, NULL));
}

// NULL if it cannot be read.
static struct graph *graph_read(const struct graph_api *api, const struct call *call,
                                void *source) {
  struct graph *graph = calloc(1, sizeof *graph);
  if (!graph || !(graph->handles = nodes_of(api, source, &graph->handle_count))) {
    graph_free(graph);
    return NULL;
  }
  for (size_t i = 0; i < graph->handle_count; i++) {
    struct entry entry = {graph->handles[i], i, false, api->read_node(call, graph->handles[i])};
    add_node(api, call, &graph->entries, entry, 0);
  }
  return graph;
}

void graph_instantiated(const struct graph_api *api, const struct call *call, void *executable,
                        void *source) {
  struct graph *graph = graph_read(api, call, source);
  graph_free(shared_map_swap(&api->streams->state->graphs, (uintptr_t)executable, graph));
}

// The program goes on naming nodes as in the first graph, and those that it disabled stay so. The
// driver has paired the nodes of the two graphs, which are taken to be in the same order.
static void inherit_names(struct graph *graph, struct graph *old) {
  if (graph->handle_count != old->handle_count) return;
  void **handles = old->handles;
  old->handles = graph->handles;
  graph->handles = handles;
  const struct entry *earlier = old->entries.items, *end = earlier + old->entries.count;
  for (size_t i = 0; i < graph->entries.count; i++) {
    struct entry *entry = &graph->entries.items[i];
    entry->handle = handles[entry->place];
    while (earlier < end && earlier->place < entry->place) earlier++;
    entry->disabled = earlier < end && earlier->place == entry->place && earlier->disabled;
  }
}

void graph_updated(const struct graph_api *api, const struct call *call, void *executable,
                   void *source) {
  struct graph *graph = graph_read(api, call, source);
  struct graph *old = shared_map_swap(&api->streams->state->graphs, (uintptr_t)executable, graph);
  if (graph && old) inherit_names(graph, old);
  graph_free(old);
}

// Programs change their nodes in order, so the search goes on from where the last one ended.
static struct entry *entry_find(struct graph *graph, void *handle) {
  static PER_THREAD size_t last;
  struct entries *entries = &graph->entries;
  for (size_t step = 0; step < entries->count; step++) {
    size_t at = (last + step) % entries->count;
    if (entries->items[at].handle == handle) return &entries->items[last = at];
  }
  return NULL;
}

static void replace_child(const struct graph_api *api, const struct call *call, struct graph *graph,
                          struct entry child) {
  struct entries old = graph->entries;
  graph->entries = (struct entries){0};
  bool added = false;
  for (size_t i = 0; i < old.count; i++) {
    if (old.items[i].handle != child.handle)
      entry_add(&graph->entries, old.items[i]);
    else if (!added)
      add_node(api, call, &graph->entries, child, 0), added = true;
  }
  free(old.items);
}

void graph_node_changed(const struct graph_api *api, const struct call *call, void *executable,
                        void *node, struct graph_node now) {
  struct graph *graph = graph_find(api->streams, executable);
  struct entry *entry = graph ? entry_find(graph, node) : NULL;
  if (!entry) return;
  if (now.kind == GRAPH_NODE_CHILD) {
    replace_child(api, call, graph, (struct entry){node, entry->place, entry->disabled, now});
    graph->summed = false;
    return;
  }
  if (now.work != entry->node.work || now.bytes != entry->node.bytes) graph->summed = false;
  entry->node = now;
}

void graph_node_enabled(const struct graph_api *api, void *executable, void *node, bool enabled) {
  struct graph *graph = graph_find(api->streams, executable);
  struct entry *entry = graph ? entry_find(graph, node) : NULL;
  if (!entry) return;
  entry->disabled = !enabled;
  graph->summed = false;
}

static void total_add(struct graph *graph, struct map *by_work, const struct graph_node *node) {
  struct total *total = map_get(by_work, (uintptr_t)node->work);
  if (!total) {
    total = &graph->totals[graph->total_count++];
    *total = (struct total){node->work, .crosses_devices = node->crosses_devices};
    map_put(by_work, (uintptr_t)node->work, total);
  }
  total->count++;
  total->bytes += node->bytes;
}

SLOW_PATH static void graph_sum(struct graph *graph) {
  free(graph->totals);
  graph->totals = calloc(graph->entries.count + 1, sizeof *graph->totals);
  graph->total_count = 0;
  graph->summed = graph->totals;
  graph->has_memory = graph->has_conditions = graph->has_unreadable = false;
  if (!graph->totals) return gap_out_of_memory();
  struct map by_work = {0};
  for (size_t i = 0; i < graph->entries.count; i++) {
    const struct graph_node *node = &graph->entries.items[i].node;
    if (graph->entries.items[i].disabled) continue;
    if (node->kind == GRAPH_NODE_COMMAND) total_add(graph, &by_work, node);
    graph->has_memory |= node->kind == GRAPH_NODE_ALLOCATION || node->kind == GRAPH_NODE_FREE;
    graph->has_conditions |= node->kind == GRAPH_NODE_CONDITIONAL;
    graph->has_unreadable |= node->kind == GRAPH_NODE_UNREADABLE;
  }
  map_clear(&by_work);
}

// An allocation that the last run left is freed first, as the graph's own flag must have asked.
static void memory_record(const struct api *api, struct call *call, const struct graph *graph) {
  call->ticks = 0; // the time of the call is the launch's
  for (size_t i = 0; i < graph->entries.count; i++) {
    const struct graph_node *node = &graph->entries.items[i].node;
    if (node->kind != GRAPH_NODE_ALLOCATION && node->kind != GRAPH_NODE_FREE) continue;
    struct memory memory = {address_key(node->address), node->bytes, MEMORY_DEVICE, node->device,
                            .pooled = true};
    release_end(call, release_begin(api, memory.key), true);
    if (node->kind == GRAPH_NODE_ALLOCATION) allocation_record(call, &memory);
  }
}

void graph_launch_record(struct stream_command *command, void *executable, struct work *whole) {
  const struct stream_api *api = command->api;
  struct call *call = command->call;
  counter_add(api->api, COUNTER_GRAPH_LAUNCHES, 1);
  replayed_record(whole, 1, 0, false);
  struct submission run = {whole, .tick = call->outermost->start, .site = replay_record(call),
                           .range = call->thread->range};
  if (!command->profiled) stream_command_submitted(command, run);
  if (command->timer)
    GAP_RECORD_ONCE("graph_timed_whole",
                    "graphs are timed as a whole: the totals and their lines have that time, but "
                    "the rows of the kernels and copies in them do not");

  struct graph *graph = graph_find(api, executable);
  if (graph && UNLIKELY(!graph->summed)) graph_sum(graph);
  if (UNLIKELY(!graph || graph->has_unreadable))
    GAP_RECORD_ONCE("graph_contents", "the driver would not tell all that a graph holds, so some "
                                      "of its kernels and copies are not counted");
  if (!graph) return;
  if (UNLIKELY(graph->has_conditions))
    GAP_RECORD_ONCE("graph_conditional",
                    "a graph has a conditional node, and only the device knows how often that "
                    "runs its body; the kernels and copies in the body are not counted");
  for (const struct total *total = graph->totals; total < graph->totals + graph->total_count;
       total++) {
    replayed_record(total->work, total->count, total->bytes, total->crosses_devices);
    run.work = total->work;
    run.bytes = total->bytes / total->count;
    if (command->profiled)
      api->expect(&run, total->count);
    else if (options.device_time)
      completions_record_untimed(total->work, total->count);
  }
  if (UNLIKELY(graph->has_memory)) memory_record(api->api, call, graph);
}
