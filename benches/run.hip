// The programs of the benchmark `run`: so many launches of a saxpy of so many floats, or of arithmetic on them.
#include <hip/hip_runtime.h>

#include <cstdlib>
#include <vector>

__global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}

__global__ void horner(int n, int steps, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  for (int step = 0; step < steps && i < n; step++) y[i] = y[i] * x[i] + step;
}

int main(int, char** words) {
  int launches = atoi(words[1]), n = atoi(words[2]), steps = atoi(words[3]);
  if (!launches) return hipDeviceSynchronize();
  std::vector<float> x(n, 1), y(n, 0);
  float *d_x, *d_y;
  if (hipMalloc(&d_x, 4L * n) || hipMalloc(&d_y, 4L * n)) return 1;
  if (hipMemcpy(d_x, x.data(), 4L * n, hipMemcpyHostToDevice)) return 1;
  if (hipMemcpy(d_y, y.data(), 4L * n, hipMemcpyHostToDevice)) return 1;
  for (int launch = 0; launch < launches; launch++) {
    if (steps) horner<<<(n + 255) / 256, 256>>>(n, steps, d_x, d_y);
    else saxpy<<<(n + 255) / 256, 256>>>(n, 1, d_x, d_y);
    if (hipGetLastError()) return 1;
  }
  if (hipMemcpy(y.data(), d_y, 4L * n, hipMemcpyDeviceToHost)) return 1;
  return y[n - 1] != float(launches) * (steps ? steps * (steps - 1) / 2 : 1);
}
