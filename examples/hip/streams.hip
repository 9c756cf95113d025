// Streaming kernels over the first `span` elements, wrapped around until `n` work-items have run.
// All take the same arguments, so that one command line serves them all.
#include <hip/hip_runtime.h>

#define STREAM(name) \
  __global__ void name(double* a, const double* b, const double* c, const double* d, int n, int span)

__device__ inline int work_item() { return blockIdx.x * blockDim.x + threadIdx.x; }

STREAM(stream_init) {
  if (work_item() < n) a[work_item() % span] = 0.5;
}

STREAM(stream_read) {
  if (work_item() >= n) return;
  int i = work_item() % span;
  // Never true: the store only keeps the compiler from dropping the load.
  if (b[i] == -1.0) a[i] = 0.0;
}

STREAM(stream_scale) {
  if (work_item() >= n) return;
  int i = work_item() % span;
  a[i] = 1.5 * b[i];
}

STREAM(stream_triad) {
  if (work_item() >= n) return;
  int i = work_item() % span;
  a[i] = b[i] * c[i] + d[i];
}
