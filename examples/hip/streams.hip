// Streaming kernels over the first `span` elements, wrapped around until `n` work-items have run.
// All take the same arguments, so that one command line serves them all. They need no header.
#define STREAM(name)                                                                              \
  __attribute__((global)) void name(double* a, const double* b, const double* c, const double* d, \
                                    int n, unsigned span, unsigned inverse)

__attribute__((device)) inline int work_item() {
  return __builtin_amdgcn_workgroup_id_x() * __builtin_amdgcn_workgroup_size_x() + __builtin_amdgcn_workitem_id_x();
}

// The work-item modulo `span`, given `inverse` = 0xffffffff / span. A division would take more
// instructions than all the rest of the kernel.
__attribute__((device)) inline unsigned wrapped(unsigned span, unsigned inverse) {
  unsigned rest = work_item() - unsigned(1ul * unsigned(work_item()) * inverse >> 32) * span;
  return rest < rest - span ? rest : rest - span;
}

STREAM(stream_init) {
  if (work_item() < n) a[wrapped(span, inverse)] = 0.5;
}

STREAM(stream_read) {
  if (work_item() >= n) return;
  unsigned i = wrapped(span, inverse);
  // Never true: the store only keeps the compiler from dropping the load.
  if (b[i] == -1.0) a[i] = 0.0;
}

STREAM(stream_scale) {
  if (work_item() >= n) return;
  unsigned i = wrapped(span, inverse);
  a[i] = 1.5 * b[i];
}

STREAM(stream_triad) {
  if (work_item() >= n) return;
  unsigned i = wrapped(span, inverse);
  a[i] = b[i] * c[i] + d[i];
}
