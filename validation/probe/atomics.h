// The shipped kernel `histogram`: work-item i adds 1 to the counter at (i % bins) * spacing.
#pragma once
#include "table.h"

namespace atomics {

constexpr unsigned kWorkgroup = 256;

__global__ void add_global(unsigned* counters, unsigned n, unsigned bins, unsigned spacing) {
  unsigned i = blockIdx.x * kWorkgroup + threadIdx.x;
  if (i < n) atomicAdd(&counters[i % bins * spacing], 1u);
}

// Each workgroup clears a table of its own in the LDS, counts there, and adds it to memory.
__global__ void add_lds(unsigned* counters, unsigned n, unsigned bins, unsigned spacing) {
  extern __shared__ unsigned local[];
  unsigned i = blockIdx.x * kWorkgroup + threadIdx.x;
  for (unsigned bin = threadIdx.x; bin < bins; bin += kWorkgroup) local[bin * spacing] = 0;
  __syncthreads();
  if (i < n) atomicAdd(&local[i % bins * spacing], 1u);
  __syncthreads();
  for (unsigned bin = threadIdx.x; bin < bins; bin += kWorkgroup) {
    atomicAdd(&counters[bin * spacing], local[bin * spacing]);
  }
}

__global__ void add_swap(unsigned* counters, unsigned n, unsigned bins, unsigned spacing) {
  unsigned i = blockIdx.x * kWorkgroup + threadIdx.x;
  if (i >= n) return;
  unsigned* counter = &counters[i % bins * spacing];
  unsigned seen = *counter, expected;
  do {
    expected = seen;
    seen = atomicCAS(counter, expected, expected + 1);
  } while (seen != expected);
}

inline void measure(Table& table) {
  using Kernel = void (*)(unsigned*, unsigned, unsigned, unsigned);
  auto add = [&](const char* way, Kernel kernel, unsigned n, unsigned bins, unsigned spacing) {
    size_t lds = kernel == add_lds ? bins * spacing * sizeof(unsigned) : 0;
    auto launch = [&] {
      kernel<<<n / kWorkgroup, kWorkgroup, lds>>>(table.target<unsigned>(), n, bins, spacing);
    };
    table.add("histogram", {{"n", n}, {"bins", bins}, {"spacing", spacing}}, launch, way);
  };
  constexpr unsigned kAdds = 1 << 24;
  add("global", add_global, kAdds, 1, 1);
  // Counters side by side, one to a line, and one to a channel.
  for (unsigned spacing : {1, 32, 64}) {
    for (unsigned bins : {4, 16, 64, 256, 4096, 1 << 20}) add("global", add_global, kAdds, bins, spacing);
  }
  add("lds", add_lds, kAdds, 1, 1);
  // Counters in neighbouring banks, all in one bank, and padded out of it.
  for (unsigned spacing : {1, 32, 33}) {
    for (unsigned bins : {4, 16, 64, 256}) add("lds", add_lds, kAdds, bins, spacing);
  }
  // A counter's failed swaps grow with the square of its adds, so these have few.
  for (unsigned adds : {256, 1024}) add("swap", add_swap, adds, 1, 1);
  for (unsigned spacing : {1, 32}) {
    for (unsigned bins : {16, 256, 4096, 1 << 20}) {
      add("swap", add_swap, std::min(kAdds, 256 * bins), bins, spacing);
    }
  }
}

}  // namespace atomics
