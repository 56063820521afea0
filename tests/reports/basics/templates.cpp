// Allocates through C++: a template, a lambda, and a stub named as nvcc names a kernel's.
#include "setup.h"

namespace cl {
__attribute__((noinline)) cl_mem stub__Z8allocatem(size_t bytes) {
  cl_mem buffer = clCreateBuffer(context, 0, bytes, nullptr, nullptr);
  expect(buffer != nullptr, "clCreateBuffer");
  return buffer;
}
} // namespace cl

inline __attribute__((always_inline)) cl_mem allocate(size_t bytes) {
  return cl::stub__Z8allocatem(bytes);
}

namespace physics {
template <typename T> struct Grid {
  cl_mem cells;
  __attribute__((always_inline)) void resize(size_t count) {
    cells = allocate(count * sizeof(T)); // at: template
  }
};
} // namespace physics

int main() {
  set_up();
  auto step = [](size_t count) __attribute__((noinline)) {
    physics::Grid<double> grid{};
    grid.resize(count); // at: lambda
    clReleaseMemObject(grid.cells);
  };
  step(100); // at: main
}
