// Transposes of an n x n matrix, in workgroups of 32 x 32.
#include <hip/hip_runtime.h>

constexpr int kTile = 32;

__global__ void transpose_naive(const float* in, float* out, int n) {
  int x = blockIdx.x * kTile + threadIdx.x, y = blockIdx.y * kTile + threadIdx.y;
  out[x * n + y] = in[y * n + x];
}

// With no padding, a column of the tile lies in one LDS bank.
template <int Padding>
__global__ void transpose_tiled(const float* in, float* out, int n) {
  __shared__ float tile[kTile][kTile + Padding];
  int left = blockIdx.x * kTile, top = blockIdx.y * kTile;
  tile[threadIdx.y][threadIdx.x] = in[(top + threadIdx.y) * n + left + threadIdx.x];
  __syncthreads();
  out[(left + threadIdx.y) * n + top + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

template __global__ void transpose_tiled<0>(const float*, float*, int);
template __global__ void transpose_tiled<1>(const float*, float*, int);
