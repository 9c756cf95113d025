// A kernel for each kind of advice. MENDED follows the advice; faults.toml has the launches.
#include "builtins.h"

// One field of a struct of eight, or an array of its own.
__global__ void uncoalesced(const float* in, float* out) {
  int i = GLOBAL(x);
  out[i] = in[MENDED ? i : 8 * i];
}

// The launch file pads the pitch.
__global__ void misaligned(const float* in, float* out, int pitch) {
  int at = GLOBAL(y) * pitch + GLOBAL(x);
  out[at] = in[at];
}

__global__ void bank_conflicts(const float* in, float* out) {
  __shared__ float tile[64][32 + MENDED];
  for (int k = 0; k < 8; k++) tile[LOCAL(x) / 32 + 8 * k][LOCAL(x) % 32] = in[GLOBAL(x)] + k;
  BARRIER();
  float sum = 0;
  for (int k = 0; k < 32; k++) sum += tile[LOCAL(x) % 64][k];
  out[GLOBAL(x)] = sum;
}

// Without a bound, the compiler allows for 1024 work-items and so for 128 registers.
__global__ LAUNCH_BOUNDS(MENDED ? 256 : 1024) void spills(float* data, int n, int steps) {
  float state[160];
#pragma unroll
  for (int k = 0; k < 160; k++) state[k] = data[GLOBAL(x) + k % 4 * n] + k;
  for (int step = 0; step < steps; step++)
#pragma unroll
    for (int k = 0; k < 160; k++) state[k] = state[k] * state[(k + 1) % 160] + 1;
  float sum = 0;
#pragma unroll
  for (int k = 0; k < 160; k++) sum += state[k];
  data[GLOBAL(x)] = sum;
}

// The launch file gives it less dynamic LDS.
__global__ void occupancy(const double* in, double* out) {
  out[GLOBAL(x)] = in[GLOBAL(x)];
}

__global__ void loads_in_flight(const short* in, int* out, int width, int rows) {
  int sum = 0;
#pragma nounroll
  for (int row = 0; row < rows; row += MENDED ? 4 : 1)
    for (int k = 0; k < (MENDED ? 4 : 1); k++) sum += in[(row + k) * width + GLOBAL(x)];
  out[GLOBAL(x)] = sum;
}

// The launch file spreads the same steps over more workgroups.
__global__ void tail(double* out, int steps) {
  double a = LOCAL(x), b = 2, c = 3, d = 4;
  for (int step = 0; step < steps; step++) a = a * a + 1, b = b * b + a, c = c * c + b, d = d * d + c;
  out[GLOBAL(x)] = d;
}

__global__ void atomics(const int* values, int* sums) {
  __shared__ int own[16];
  if (!MENDED) {
    ATOMIC_ADD(&sums[LOCAL(x) % 16], values[GLOBAL(x)]);
    return;
  }
  if (LOCAL(x) < 16) own[LOCAL(x)] = 0;
  BARRIER();
  ATOMIC_ADD(&own[LOCAL(x) % 16], values[GLOBAL(x)]);
  BARRIER();
  if (LOCAL(x) < 16) ATOMIC_ADD(&sums[LOCAL(x)], own[LOCAL(x)]);
}
