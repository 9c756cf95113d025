// A kernel that does the work of mixbench's: 8 loads, then `Iterations` dependent multiply-adds on
// each. It has the name of the recorded kernel, so that `validate --with` pairs the two.
// Compile with -DEVERY_KERNEL for all 166 of a recorded run.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

template <class T> __device__ T multiply_add(T a, T b, T c) { return a * b + c; }
template <> __device__ __half2 multiply_add(__half2 a, __half2 b, __half2 c) { return __hfma2(a, b, c); }

template <class T> __device__ T number(int value) { return T(value); }
template <> __device__ __half2 number(int value) { return __float2half2_rn(value); }

template <class T> __device__ bool same(T a, T b) { return a == b; }
template <> __device__ bool same(__half2 a, __half2 b) { return __hbeq2(a, b); }

template <class T, int Workgroup, unsigned Loads, unsigned Iterations>
__global__ void benchmark_func(T seed, T* data) {
  int first = blockIdx.x * Workgroup * Loads + threadIdx.x;
  T values[Loads];
#pragma unroll
  for (int k = 0; k < Loads; k++) {
    values[k] = data[first + k * Workgroup];
    for (int i = 0; i < Iterations; i++) values[k] = multiply_add(values[k], values[k], seed);
  }
  T sum = number<T>(0);
#pragma unroll
  for (int k = 0; k < Loads; k += 2) sum = multiply_add(values[k], values[k + 1], sum);
  // Never true: the store only keeps the compiler from dropping the work.
  if (same(sum, number<T>(-1))) data[first] = sum;
}

#define ONE(T, n) template __global__ void benchmark_func<T, 256, 8, n>(T, T*);
#ifdef EVERY_KERNEL
#define TYPES(n) ONE(float, n) ONE(float2, n) ONE(double, n) ONE(__half2, n) ONE(int, n)
#define FOUR(a, b, c, d) TYPES(a) TYPES(b) TYPES(c) TYPES(d)
ONE(short, 0)
FOUR(0, 1, 2, 3) FOUR(4, 5, 6, 7) FOUR(8, 9, 10, 11) FOUR(12, 13, 14, 15) FOUR(16, 17, 18, 20)
FOUR(22, 24, 28, 32) FOUR(40, 48, 56, 64) FOUR(80, 96, 128, 256) TYPES(512)
#else
ONE(double, 8) ONE(float, 512)
#endif
