// The shipped kernels `transpose` and `transpose-padded`, over sizes, pitches and tile paddings.
#pragma once
#include "table.h"

namespace transposes {

// A workgroup is kTile x kRows work-items.
constexpr unsigned kTile = 32, kRows = 8;

template <class Element>
__global__ void direct(const Element* source, Element* target, unsigned n, unsigned pitch) {
  unsigned x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kRows + threadIdx.y;
  if (x < n && y < n) target[x * pitch + y] = source[y * pitch + x];
}

// As in the description, a work-item has all four of its loads in flight before it stores any.
template <class Element, unsigned Pad>
__global__ void tiled(const Element* source, Element* target, unsigned n, unsigned pitch) {
  constexpr unsigned kEach = kTile / kRows;
  __shared__ Element tile[kTile][kTile + Pad];
  unsigned column = blockIdx.x * kTile, row = blockIdx.y * kTile, across = threadIdx.x;
  Element held[kEach] = {};
#pragma unroll
  for (unsigned k = 0; k < kEach; k++) {
    unsigned down = threadIdx.y + kRows * k;
    if (row + down < n && column + across < n) held[k] = source[(row + down) * pitch + column + across];
  }
#pragma unroll
  for (unsigned k = 0; k < kEach; k++) tile[threadIdx.y + kRows * k][across] = held[k];
  __syncthreads();
#pragma unroll
  for (unsigned k = 0; k < kEach; k++) held[k] = tile[across][threadIdx.y + kRows * k];
#pragma unroll
  for (unsigned k = 0; k < kEach; k++) {
    unsigned down = threadIdx.y + kRows * k;
    if (column + down < n && row + across < n) target[(column + down) * pitch + row + across] = held[k];
  }
}

template <class Element, unsigned Pad>
void through_lds(Table& table, unsigned n, unsigned pitch) {
  Parameters row = {{"n", n}, {"pitch", pitch}, {"element", sizeof(Element)}, {"pad", Pad}};
  table.add("transpose-padded", row, [&] {
    tiled<Element, Pad><<<dim3(n / kTile, n / kTile), dim3(kTile, kRows)>>>(
        table.source<Element>(), table.target<Element>(), n, pitch);
  });
}

// `n` is a multiple of kTile, and `n` rows of `pitch` fit in the table's arrays.
template <class Element>
void both_ways(Table& table, unsigned n, unsigned pitch) {
  table.add("transpose", {{"n", n}, {"pitch", pitch}, {"element", sizeof(Element)}}, [&] {
    direct<Element><<<dim3(n / kTile, n / kRows), dim3(kTile, kRows)>>>(
        table.source<Element>(), table.target<Element>(), n, pitch);
  });
  through_lds<Element, 1>(table, n, pitch);
}

inline void measure(Table& table) {
  // Each power of two beside a size that is none.
  for (unsigned n : {4000, 4096, 8000, 8192, 16000, 16384}) {
    both_ways<float>(table, n, n);
    both_ways<double>(table, n, n);
  }
  // Small paddings start the rows off a line; larger ones move them to other channels and banks.
  for (unsigned padding = 1; padding <= 4096; padding *= 2) both_ways<float>(table, 8192, 8192 + padding);
  // The same work in rows ever further apart, which tells banks from address translation.
  for (unsigned pitch = 8192; pitch <= 65536; pitch *= 2) {
    both_ways<float>(table, 4096, pitch);
    both_ways<float>(table, 4096, pitch + 64);
  }
  // A column of an unpadded tile lies in one LDS bank.
  for (unsigned n : {4000, 8000}) through_lds<float, 0>(table, n, n);
}

}  // namespace transposes
