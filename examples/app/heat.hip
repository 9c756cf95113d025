// Spreads heat over a plate, times that with events, and checks that none is lost.
#include <hip/hip_runtime.h>

#include <cmath>
#include <cstdio>
#include <vector>

constexpr int N = 1024, STEPS = 10;

__global__ void spread(const float* in, float* out) {
  int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y;
  auto at = [=](int y, int x) { return in[y % N * N + x % N]; };
  out[row * N + column] = (at(row + 1, column) + at(row + N - 1, column) + at(row, column + 1) + at(row, column + N - 1)) / 4;
}

__global__ void total(const float* in, float* sum) {
  float own = 0;
  for (int at = threadIdx.x; at < 16 * N; at += 64) own += in[blockIdx.x * 16 * N + at];
  for (int step = 32; step > 0; step /= 2) own += __shfl_down(own, step);
  if (threadIdx.x == 0) atomicAdd(sum, own);
}

int main() {
  std::vector<float> plate(N * N);
  plate[N * N / 2] = 100;
  float *in, *out, *sum, heat, ms;
  if (hipMalloc(&in, 4 * N * N) || hipMalloc(&out, 4 * N * N) || hipMalloc(&sum, 4)) return 1;
  if (hipMemcpy(in, plate.data(), 4 * N * N, hipMemcpyHostToDevice) || hipMemset(sum, 0, 4)) return 1;
  hipEvent_t start, stop;
  if (hipEventCreate(&start) || hipEventCreate(&stop) || hipEventRecord(start)) return 1;
  for (int step = 0; step < STEPS; step++, std::swap(in, out)) spread<<<dim3(N / 256, N), 256>>>(in, out);
  if (hipEventRecord(stop) || hipEventSynchronize(stop) || hipEventElapsedTime(&ms, start, stop)) return 1;
  total<<<N / 16, 64>>>(in, sum);
  if (hipMemcpy(&heat, sum, 4, hipMemcpyDeviceToHost)) return 1;
  printf("heat %.2f of 100, at %.0f GB/s\n", heat, 8e-6 * N * N * STEPS / ms);
  return std::fabs(heat - 100) > 0.01;
}
