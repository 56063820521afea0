// Short ways to define on_SYMBOL, for a call whose meaning takes a statement or two. The parameters
// have the names that the vendor's header gives them.
#pragma once

// The handler's head, and its real call with every argument unchanged.
#define ON(symbol) result_of_##symbol on_##symbol(PARAMETERS_OF_##symbol)
#define FORWARD_UNCHANGED(symbol) forward_##symbol(ARGUMENTS_OF_##symbol)

// The statements run before the real call.
#define ON_ENTRY(symbol, ...)                                                                      \
  ON(symbol) {                                                                                     \
    __VA_ARGS__;                                                                                   \
    return FORWARD_UNCHANGED(symbol);                                                              \
  }

// The statements run after a real call that returned the status 0.
#define ON_SUCCESS(symbol, ...)                                                                    \
  ON(symbol) {                                                                                     \
    result_of_##symbol result = FORWARD_UNCHANGED(symbol);                                         \
    if (result) return result;                                                                     \
    __VA_ARGS__;                                                                                   \
    return result;                                                                                 \
  }
