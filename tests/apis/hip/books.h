// What a program says that it did, to be compared with its report. It prints them as JSON.
#pragma once

#include <map>
#include <string>

#include "check.h"

using Books = std::map<std::string, size_t>;
static Books books, *open_books = &books;

static inline void note(const std::string &what, size_t amount = 1) {
  (*open_books)[what] += amount;
}

static inline void sized(const std::string &what, size_t bytes) {
  note("count " + what);
  note("bytes " + what, bytes);
}

#define CALL(function, ...)                                                                        \
  do {                                                                                             \
    OK(function(__VA_ARGS__));                                                                     \
    books["call " #function]++;                                                                    \
  } while (0)

static inline void print_books() {
  for (auto &entry : books)
    printf("%s\"%s\": %zu", &entry == &*books.begin() ? "{" : ", ", entry.first.c_str(),
           entry.second);
  puts("}");
}
