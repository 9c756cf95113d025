// A transpose in which each work-item moves one element.
#include "builtins.h"

__global__ void transpose(const float* in, float* out, int n) {
  int x = GLOBAL(x), y = GLOBAL(y);
  out[x * n + y] = in[y * n + x];
}
