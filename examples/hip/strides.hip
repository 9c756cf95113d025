// Strided loads: from memory, and from the L1 cache.
#include <hip/hip_runtime.h>

__global__ void strided_copy(const double* in, double* out, size_t stride) {
  size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  out[i] = in[i * stride];
}

template <int Bytes>
using Real = std::conditional_t<Bytes == 4, float, double>;

// `drift` is 0 at run time. The compiler cannot know that, so it leaves the loads in the loop.
template <int Bytes>
__global__ void l1_stride(Real<Bytes>* data, int stride, int loads, int drift) {
  const Real<Bytes>* mine = data + threadIdx.x % 64 * stride;
  Real<Bytes> sum = 0;
#pragma unroll 1
  for (int done = 0; done < loads; done += 8, mine += drift) {
#pragma unroll
    for (int offset = 0; offset < 32; offset += 8) sum += mine[offset] * mine[offset + 4];
  }
  if (sum == -1) data[0] = sum;
}

template __global__ void l1_stride<4>(float*, int, int, int);
template __global__ void l1_stride<8>(double*, int, int, int);
