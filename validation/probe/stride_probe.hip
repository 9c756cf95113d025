// Times strided reads of 2 GiB on the first GPU, and prints a measurement table of the shipped
// kernel `strided-read`. It has been compiled, but has not been run on a card.
#include <hip/hip_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr size_t kElements = size_t(1) << 28;
constexpr unsigned kWorkgroup = 256;
constexpr int kRepeats = 5;

// Reads a matrix of `stride` columns down one column after another.
__global__ void strided_read(double* data, size_t stride) {
  size_t at = (blockIdx.x * size_t(kWorkgroup) + threadIdx.x) * stride + blockIdx.y;
  // Never true: the store only keeps the compiler from dropping the load.
  if (data[at] == -1.0) data[0] = 0.0;
}

static void check(hipError_t status) {
  if (status == hipSuccess) return;
  fprintf(stderr, "stride_probe: %s\n", hipGetErrorString(status));
  exit(1);
}

// The median of several launches, after one that warms up.
static double time_ns(double* data, size_t rows, unsigned stride) {
  hipEvent_t start, stop;
  check(hipEventCreate(&start));
  check(hipEventCreate(&stop));
  std::vector<float> milliseconds(1 + kRepeats);
  for (float& elapsed : milliseconds) {
    check(hipEventRecord(start));
    strided_read<<<dim3(rows / kWorkgroup, stride), kWorkgroup>>>(data, stride);
    check(hipGetLastError());
    check(hipEventRecord(stop));
    check(hipEventSynchronize(stop));
    check(hipEventElapsedTime(&elapsed, start, stop));
  }
  check(hipEventDestroy(start));
  check(hipEventDestroy(stop));
  std::sort(milliseconds.begin() + 1, milliseconds.end());
  return 1e6 * milliseconds[1 + kRepeats / 2];
}

int main(int count, char** words) {
  if (count != 2) {
    fprintf(stderr, "usage: stride_probe DEVICE > strides.csv, where DEVICE is a name such as mi210\n");
    return 2;
  }
  double* data;
  check(hipMalloc(&data, kElements * sizeof(double)));
  check(hipMemset(data, 0, kElements * sizeof(double)));
  printf("device,kernel,n,stride,workgroup,time_ns\n");
  for (unsigned power = 1; power <= 32768; power *= 2) {
    // A power of two can camp on a few channels. One more 128-byte line should spread it again.
    std::vector<unsigned> strides = {power};
    if (power >= 64) strides.push_back(power + 16);
    if (power >= 2) strides.push_back(power + power / 2);
    for (unsigned stride : strides) {
      size_t rows = kElements / stride / kWorkgroup * kWorkgroup;
      printf("%s,strided-read,%zu,%u,%u,%.0f\n", words[1], rows * stride, stride, kWorkgroup,
             time_ns(data, rows, stride));
    }
  }
  check(hipFree(data));
}
