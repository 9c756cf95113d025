#define KERNEL extern "C" __attribute__((global)) void
#define ITEM (__builtin_amdgcn_workgroup_id_x() * 256 + __builtin_amdgcn_workitem_id_x())

KERNEL copy(const float* in, float* out) { out[ITEM] = in[ITEM]; }

// A mix of floating-point and integer work, with a comparison and a select.
KERNEL arithmetic(const float* in, float* out) {
  float x = in[ITEM], sum = 0;
  unsigned state = ITEM;
#pragma unroll 4
  for (int k = 0; k < 1000; k++) {
    state = state * 1664525 + (state >> 7 ^ k);
    x = x * 0.5f + float(state >> 8) * 0x1p-24f;
    sum = x > 1 ? sum + x : sum * 0.75f;
  }
  out[ITEM] = sum;
}
