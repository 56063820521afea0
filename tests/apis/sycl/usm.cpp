// Device, host and shared USM, a few copies and kernels, and one planted leak.
#include <cstdio>
#include <numeric>
#include <sycl/sycl.hpp>
#include <vector>

class scale;
class add_one;

// Large enough that SYCL's own pools do not serve it: each is then one allocation of the driver.
constexpr size_t count = 2 << 20, bytes = count * sizeof(int);
constexpr int launches = 20;

static void compute(sycl::queue &queue) {
  std::vector<int> input(count);
  std::iota(input.begin(), input.end(), 0);
  int *device = sycl::malloc_device<int>(count, queue); // device
  int *host = sycl::malloc_host<int>(count, queue);     // host
  int *shared = sycl::malloc_shared<int>(count, queue); // shared
  sycl::event last = queue.memcpy(device, input.data(), bytes);
  last = queue.memset(shared, 0, bytes, last);
  for (int i = 0; i < launches; i++)
    last = queue.parallel_for<add_one>(count, last, [=](sycl::id<1> at) { device[at] += 1; });
  last =
      queue.parallel_for<scale>(count, last, [=](sycl::id<1> at) { shared[at] = 3 * device[at]; });
  queue.memcpy(host, device, bytes, last).wait();
  std::printf("%d %d\n", host[count - 1], shared[count - 1]);
  sycl::free(device, queue);
  sycl::free(host, queue);
  sycl::free(shared, queue);
}

// The argument is "plain", "in_order", "profiling" or "immortal".
int main(int argc, char **argv) {
  std::string mode = argc > 1 ? argv[1] : "plain";
  sycl::property_list properties;
  if (mode == "in_order") properties = {sycl::property::queue::in_order()};
  if (mode == "profiling") properties = {sycl::property::queue::enable_profiling()};
  sycl::queue queue(properties);
  compute(queue);
  sycl::free(sycl::malloc_device<char>(100, queue), queue); // stays in SYCL's pool, if it has one
  if (mode == "immortal") return new sycl::queue(queue) ? 0 : 1; // its pools outlive the program
  char *lost = sycl::malloc_device<char>(12 << 20, queue);       // planted leak
  return lost ? 0 : 1;
}
