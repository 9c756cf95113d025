// Two 3-D stencils, with x fastest in memory and rows `pitch` elements apart.
#include <hip/hip_runtime.h>

// The 7-point Laplacian: a work-item for each point.
__global__ void laplacian_kernel(double* out, const double* in, int nx, int ny, int nz, int pitch,
                                 double side, double centre) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  int y = blockIdx.y * blockDim.y + threadIdx.y;
  int z = blockIdx.z * blockDim.z + threadIdx.z;
  if (x < 1 || x >= nx - 1 || y < 1 || y >= ny - 1 || z < 1 || z >= nz - 1) return;
  size_t plane = size_t(pitch) * ny, at = z * plane + y * pitch + x;
  double around = in[at - 1] + in[at + 1] + in[at - pitch] + in[at + pitch] + in[at - plane] + in[at + plane];
  out[at] = centre * in[at] + side * around;
}

constexpr int kRadius = 4, kWide = 64, kHigh = 8;
__constant__ float weights[kRadius + 1];

// A 25-point stencil in workgroups of 64 x 8. Each work-item marches through `depth` planes with
// its column in registers, and shares rows through the LDS. `in` has a halo of 4 on every side.
__global__ __launch_bounds__(kWide * kHigh) void marching_stencil(float* out, const float* in,
                                                                  int pitch, int plane, int depth) {
  __shared__ float rows[kHigh + 2 * kRadius][kWide];
  int x = threadIdx.x, y = threadIdx.y;
  int at = blockIdx.z * depth * plane + (blockIdx.y * kHigh + y) * pitch + blockIdx.x * kWide + x;
  float column[2 * kRadius + 1];
  for (int r = 1; r <= 2 * kRadius; r++) column[r] = in[at + (r - 1 - kRadius) * plane];
  for (int z = 0; z < depth; z++, at += plane) {
    for (int r = 0; r < 2 * kRadius; r++) column[r] = column[r + 1];
    column[2 * kRadius] = in[at + kRadius * plane];
    __syncthreads();
    rows[y + kRadius][x] = column[kRadius];
    if (y < kRadius) {
      rows[y][x] = in[at - kRadius * pitch];
      rows[y + kHigh + kRadius][x] = in[at + kHigh * pitch];
    }
    __syncthreads();
    float sum = weights[0] * column[kRadius];
    for (int r = 1; r <= kRadius; r++) {
      sum += weights[r] * (in[at - r] + in[at + r] + rows[y + kRadius - r][x] + rows[y + kRadius + r][x] +
                           column[kRadius - r] + column[kRadius + r]);
    }
    out[at] = sum;
  }
}
