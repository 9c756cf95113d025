// Kernels that stress address arithmetic and control flow. Compiled for the host, this file prints
// the elements that each wave touches, which the executed device code must match.
#if defined(WITH_RUNTIME)
#include <hip/hip_runtime.h>
#define ID(name, axis, index) name.axis
#elif defined(__HIP__)
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __syncthreads __builtin_amdgcn_s_barrier
#define threadIdx(axis) __builtin_amdgcn_workitem_id_##axis()
#define blockIdx(axis) __builtin_amdgcn_workgroup_id_##axis()
#define blockDim(axis) unsigned(__builtin_amdgcn_workgroup_size_##axis())
#define gridDim(axis) (__builtin_amdgcn_grid_size_##axis() / blockDim(axis))
#define ID(name, axis, index) name(axis)
#else
#include <cstdio>
#define __device__
#define __shared__ static
#define __constant__
#define __syncthreads()
#define ID(name, axis, index) name[index]
unsigned threadIdx[3], blockIdx[3], blockDim[3] = {24, 3, 2}, gridDim[3] = {3, 2, 2}, wave;
const char* running;
#endif

struct Box { int low[3], high[3]; double scale; long offset; short step; };
#define PARAMETERS float* out, const float* in, int nx, int ny, float ratio, long big, Box box, bool flag

#ifdef __HIP__
#define KERNEL(name) __global__ void name(PARAMETERS)
#define LOAD(index) in[index]
#define STORE(index, value) (out[index] = (value))
#define STREAM(index, value) __builtin_nontemporal_store(value, &out[index])
#else
struct Run {
  Run(const char* name, void kernel(PARAMETERS)) {
    running = name;
    for (unsigned group = 0; group < 12; group++)
      for (unsigned item = 0; item < 144; item++) {
        blockIdx[0] = group % 3, blockIdx[1] = group / 3 % 2, blockIdx[2] = group / 6;
        threadIdx[0] = item % 24, threadIdx[1] = item / 24 % 3, threadIdx[2] = item / 72;
        wave = 3 * group + item / 64;
        kernel(nullptr, nullptr, 67, 45, 0.37f, 5000000011, {{2, 1, 1}, {60, 5, 3}, 1.5, -77, -3}, true);
      }
  }
};
#define KERNEL(name) void name(PARAMETERS); Run run_##name(#name, name); void name(PARAMETERS)
#define LOAD(index) float(printf("%s %u Load %ld\n", running, wave, long(index)))
#define STORE(index, value) (void(value), printf("%s %u Store %ld\n", running, wave, long(index)))
#define STREAM STORE
int main() {}
#endif

#define GLOBAL(axis, index) int(ID(blockIdx, axis, index) * ID(blockDim, axis, index) + ID(threadIdx, axis, index))
#define X GLOBAL(x, 0)
#define Y GLOBAL(y, 1)
#define Z GLOBAL(z, 2)
#define FLAT (X + 72 * (Y + 6 * Z))

KERNEL(laplacian) {
  if (X == 0 || X >= nx - 1 || Y == 0 || Y >= ny - 1 || Z == 0) return;
  unsigned long plane = nx * ny, at = X + nx * Y + plane * Z;
  STREAM(at, ratio * LOAD(at) + LOAD(at - 1) + LOAD(at + 1) + LOAD(at - nx) + LOAD(at + nx) + LOAD(at - plane) + LOAD(at + plane));
}

KERNEL(tiled_in_y) {
  int j = 8 * Y;
  if (X == 0 || X >= nx - 1) return;
  long at = X + nx * j + long(nx) * ny * Z;
  for (int n = 0; n < 8; n++)
    if (n + j > 0 && n + j < ny - 1) STREAM(at + n * nx, LOAD(at + n * nx - 1) + LOAD(at + (n + 1) * nx));
}

KERNEL(marching) {
  __shared__ float tile[5][24];
  unsigned x = ID(threadIdx, x, 0), y = ID(threadIdx, y, 1);
  float behind = 0, here = 0;
  for (long z = 0, at = FLAT; z < ny; z++, at += 864) {
    float ahead = LOAD(at + 864);
    __syncthreads();
    tile[y + 1][x] = here;
    if (y == 0) tile[0][x] = LOAD(at - nx), tile[4][x] = LOAD(at + 3 * nx);
    __syncthreads();
    STORE(at, behind + ahead + tile[y][x] + tile[y + 2][x]);
    behind = here, here = ahead;
  }
}

KERNEL(division) {
  int i = FLAT * 1237 - 40000;
  STORE(i / nx + 100000 * (i % ny), LOAD(unsigned(i) / unsigned(ny) % 7) + LOAD(FLAT / 3 + short(i) / short(box.step)));
}

KERNEL(wide_arithmetic) {
  long i = FLAT * big;
  STORE(i / (nx * 1000L) + i % big + (unsigned long)i % (big / 3), LOAD((i >> 20) - long((unsigned long)i * i >> 40)) + LOAD(i / 10007));
}

KERNEL(real_arithmetic) {
  STORE(int(FLAT * ratio), LOAD(long(FLAT / box.scale)) + LOAD(9000 + int(__builtin_floorf(X / ratio))));
}

KERNEL(struct_by_value) {
  if (X < box.low[0] || X >= box.high[0] || Y < box.low[1] || Y >= box.high[1] || !flag) return;
  STORE(box.offset + FLAT * box.step, LOAD(box.high[Z % 3] + X));
}

KERNEL(grid_stride) {
  for (long i = X + 1000 * Y; i < 60 * nx; i += ID(gridDim, x, 0) * ID(blockDim, x, 0)) STORE(i, LOAD(2 * i));
}

KERNEL(past_4_gib) {
  for (int k = 0; k < nx; k++) STORE(k * (big / 100) + X, LOAD(-k * (big / 70)));
}

KERNEL(divergent_loops) {
  for (int i = 0; i < X; i += 2) {
    if (i == 50 + Y) break;
    if (i > 30) STORE(FLAT + 1000 * i, 1.0f); else STORE(-i, LOAD(i));
  }
}

KERNEL(nested_loops) {
  for (int i = ny / 2; i != 0; i--)
    for (int j = Y; j < i; j += 3) STORE(i * nx + j, 1.0f);
}

KERNEL(periodic) {
  int at = X;
  for (int i = 0; i < 2 * nx; i++) {
    at = (at + 1) % ny;
    if ((i & 63) == 40 || i / 50 == 2) STORE(at + 100 * i, 1.0f);
  }
}

KERNEL(halving) {
  for (unsigned s = nx * ny; s > 0; s >>= 1)
    if (unsigned(FLAT) < s) STORE(FLAT, LOAD(FLAT + s));
}

KERNEL(clamped) {
  auto clamp = [](int v, int top) { return v < 0 ? 0 : v > top ? top : v; };
  for (int k = -20; k < ny; k++) STORE(clamp(X + k, nx) + 100 * ((Y + k + ny) % ny), 1.0f);
}

KERNEL(bits) {
  unsigned i = FLAT * 2654435761u | 64;
  STORE((i >> 7 & 0x3f0) + __builtin_popcount(i) + 64 * __builtin_clz(i), LOAD((i >> 24 ^ (i & 0xff) << 8) + __builtin_ctz(i)));
}

__constant__ const int offsets[5] = {0, -1, 1, -70, 70};
KERNEL(table) {
  STORE(FLAT + offsets[X % 5], LOAD(X + offsets[nx % 5]));
}

KERNEL(private_array) {
  int places[40];
  for (int i = 0; i < 40; i++) places[i * 7 % 40] = i * nx + X;
  STORE(places[(Y + X) % 40], 1.0f);
}

__device__ __attribute__((noinline)) int triangle(int n) {
  int sum = 0;
  for (int i = 0; i < n; i++) sum += i ^ n;
  return sum;
}
KERNEL(calls) {
  for (int i = 0; i < ny / 10; i++) STORE(triangle(X % 9 + i), 1.0f);
}

KERNEL(cases) {
  switch ((X + Y) % 5) {
    case 0: STORE(FLAT, 0.0f); break;
    case 1: STORE(FLAT + 1000, LOAD(X)); break;
    case 3: return;
    default: STORE(-FLAT, 2.0f);
  }
  STORE(5000 + X, 1.0f);
}
