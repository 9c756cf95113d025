// The shipped kernels `strided-read` and `copy`, at strides that go beyond the L1.
#pragma once
#include "table.h"

namespace strides {

constexpr unsigned kWorkgroup = 256;

// Reads a matrix of `stride` columns down one column after another. The grid's y is the column,
// which gives the description's order without a division.
__global__ void strided_read(double* data, size_t stride) {
  size_t at = (blockIdx.x * size_t(kWorkgroup) + threadIdx.x) * stride + blockIdx.y;
  // Never true: the store only keeps the compiler from dropping the load.
  if (data[at] == -1.0) data[0] = 0.0;
}

__global__ void strided_copy(const double* source, double* target, unsigned n, unsigned stride) {
  unsigned i = blockIdx.x * kWorkgroup + threadIdx.x;
  if (i < n) target[i * stride] = source[i * stride];
}

inline void reads(Table& table, size_t elements) {
  for (unsigned power = 1; power <= 32768; power *= 2) {
    // A power of two can camp on a few channels. One more 128-byte line should spread it again.
    std::vector<unsigned> strides = {power};
    if (power >= 64) strides.push_back(power + 16);
    if (power >= 2) strides.push_back(power + power / 2);
    for (unsigned stride : strides) {
      size_t rows = elements / stride / kWorkgroup * kWorkgroup;
      Parameters row = {{"n", rows * stride}, {"stride", stride}, {"workgroup", kWorkgroup}};
      table.add("strided-read", row, [&] {
        strided_read<<<dim3(rows / kWorkgroup, stride), kWorkgroup>>>(table.source<double>(), stride);
      });
    }
  }
}

// From a stride of 2, every line is written in part.
inline void copies(Table& table) {
  for (unsigned stride : {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128, 144, 256, 272}) {
    unsigned n = Table::kBytes / sizeof(double) / stride / kWorkgroup * kWorkgroup;
    table.add("copy", {{"n", n}, {"stride", stride}, {"workgroup", kWorkgroup}}, [&] {
      strided_copy<<<n / kWorkgroup, kWorkgroup>>>(table.source<double>(), table.target<double>(), n,
                                                   stride);
    });
  }
}

inline void measure(Table& table) {
  reads(table, Table::kBytes / sizeof(double));
  // In an eighth of the array, a column stays in the L2 from an eighth of the stride.
  reads(table, Table::kBytes / sizeof(double) / 8);
  copies(table);
}

}  // namespace strides
