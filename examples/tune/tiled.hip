// A transpose through tiles of TILE x TILE in the LDS, in workgroups of TILE x ROWS.
#include "builtins.h"

static_assert(ROWS <= TILE, "a workgroup is no taller than its tile");

__global__ void transpose(const float* in, float* out, int n) {
  __shared__ float tile[TILE][TILE + PAD];
  int left = GROUP(x) * TILE, top = GROUP(y) * TILE, x = LOCAL(x), y = LOCAL(y);
  for (int row = 0; row < TILE; row += ROWS)
    tile[y + row][x] = in[(top + y + row) * n + left + x];
  BARRIER();
  for (int row = 0; row < TILE; row += ROWS)
    out[(left + y + row) * n + top + x] = tile[x][y + row];
}
