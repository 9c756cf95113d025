// y = A x for a sparse matrix in CSR form, with a row for each work-item; and a table lookup.
// It uses clang's built-in functions and no header, so it compiles without ROCm.
#define ID (__builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x())

__attribute__((global)) void spmv(int rows, const int* offsets, const int* columns,
                                  const double* values, const double* x, double* y) {
  int row = ID;
  if (row >= rows) return;
  double sum = 0;
  for (int k = offsets[row]; k < offsets[row + 1]; k++) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

template <typename Index>
__attribute__((global)) void lookup(const Index* indexes, const float* table, float* out) {
  out[ID] = table[indexes[ID]];
}

template __attribute__((global)) void lookup(const unsigned char*, const float*, float*);
template __attribute__((global)) void lookup(const int*, const float*, float*);
