// A vector copy with the signature of the recorded one, whose second pointer is unused.
// It uses clang's built-in functions and no header, so it compiles without ROCm.
__attribute__((global)) void vecCopy(double* in, double* unused, double* out, int n) {
  int i = __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
  if (i < n) out[i] = in[i];
}
