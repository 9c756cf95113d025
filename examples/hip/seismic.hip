// Eighth-order differences over a float array with a halo of 4, whose rows are `line` elements apart
// and planes `slice`. They have the names and the access patterns of the recorded seismic kernels
// of github.com/amd/HPCTrainingExamples, so that `validate --with` pairs them.
#include <hip/hip_runtime.h>

constexpr int kRadius = 4, kWide = 64, kHigh = 4;
__constant__ float weights[3][2 * kRadius + 1];
typedef float Four __attribute__((ext_vector_type(4)));

#define KERNEL(name) \
  __global__ __launch_bounds__(256) void name(float* __restrict__ out, const float* __restrict__ in, int line, int slice)

// Where a work-item's `count` points start.
__device__ size_t place(int line, int slice, int count = 1) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  return count * x + y * line + size_t(blockIdx.z) * slice;
}

template <class T> __device__ T along(int axis, const T* centre, int step) {
  T sum = 0;
  for (int r = -kRadius; r <= kRadius; r++) sum += weights[axis][kRadius + r] * centre[r * step];
  return sum;
}

// The same along y, through the LDS, in workgroups of 64 x 4.
template <class T> __device__ T along_y_shared(const T* centre, int step) {
  __shared__ T rows[(kHigh + 2 * kRadius) * kWide];
  T* mine = rows + (threadIdx.y + kRadius) * kWide + threadIdx.x;
  for (int r = -kRadius; r <= kRadius; r += kHigh) mine[r * kWide] = centre[r * step];
  __syncthreads();
  return along(1, mine, kWide);
}

KERNEL(compute_fd_x_kernel) {
  size_t at = place(line, slice);
  __builtin_nontemporal_store(along(0, in + at, 1), out + at);
}

KERNEL(compute_fd_y_kernel) {
  size_t at = place(line, slice);
  __builtin_nontemporal_store(along(1, in + at, line), out + at);
}

KERNEL(compute_fd_z_kernel) {
  size_t at = place(line, slice);
  __builtin_nontemporal_store(along(2, in + at, slice), out + at);
}

KERNEL(compute_fd_xy_kernel) {
  size_t at = place(line, slice);
  __builtin_nontemporal_store(along(0, in + at, 1) + along(1, in + at, line), out + at);
}

KERNEL(compute_fd_xy_lds_kernel) {
  size_t at = place(line, slice);
  __builtin_nontemporal_store(along(0, in + at, 1) + along_y_shared(in + at, line), out + at);
}

// Four points for each work-item.
KERNEL(compute_fd_xy_lds_vec_kernel) {
  size_t at = place(line, slice, 4);
  auto centre = reinterpret_cast<const Four*>(in + at);
  Four row[] = {centre[-1], centre[0], centre[1]}, sum;
  for (int k = 0; k < 4; k++) sum[k] = along(0, reinterpret_cast<float*>(row + 1) + k, 1);
  __builtin_nontemporal_store(sum + along_y_shared(centre, line / 4), reinterpret_cast<Four*>(out + at));
}
