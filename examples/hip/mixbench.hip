// A kernel that does the work of mixbench's: 8 loads, then `Iterations` dependent multiply-adds on
// each. It and its types have the recorded names, so that `validate --with` pairs the two.
// Compile with -DEVERY_KERNEL for all 165 of a recorded run. It needs no header.
#define DEVICE __attribute__((device))

template <class T> struct Pair {
  typedef T Parts __attribute__((ext_vector_type(2)));
  Parts parts;
};
template <class T, unsigned Count> struct HIP_vector_type : Pair<T> {};
struct __half2 : Pair<_Float16> {};
using float2 = HIP_vector_type<float, 2>;

template <class T> DEVICE auto value(T number) {
  if constexpr (__is_class(T)) return number.parts; else return number;
}

template <class T> DEVICE bool is_minus_one(T sum) {
  if constexpr (__is_arithmetic(T)) return sum == -1; else return sum.x == -1 && sum.y == -1;
}

// An empty `asm` keeps the compiler from merging what is on its two sides.
template <class T> DEVICE T kept_apart(T number) {
  asm("" : "+v"(number));
  return number;
}

// The recorded counters show that their compilers merged less than clang 19 would: a multiply and
// an add stayed apart for int, and for float2 on gfx908; and only 4 of the 8 float chains were packed.
template <class T> DEVICE T step(T x, T seed, int chain) {
  if constexpr (__is_same(T, int)) return kept_apart(x * x) + seed;
#ifdef __gfx908__
  if constexpr (__is_same(T, float2::Parts)) return kept_apart(x * x) + seed;
#endif
  if constexpr (__is_same(T, float)) return chain < 4 ? x * x + seed : kept_apart(x * x + seed);
  return x * x + seed;
}

template <class T, int Workgroup, unsigned Loads, unsigned Iterations>
__attribute__((global)) void benchmark_func(T seed, T* data) {
  int first = __builtin_amdgcn_workgroup_id_x() * Workgroup * Loads + __builtin_amdgcn_workitem_id_x();
  decltype(value(seed)) chains[Loads], sum = 0;
#pragma unroll
  for (int k = 0; k < Loads; k++) {
    chains[k] = value(data[first + k * Workgroup]);
    for (int i = 0; i < Iterations; i++) chains[k] = step(chains[k], value(seed), k);
  }
#pragma unroll
  for (int k = 0; k < Loads; k += 2) sum += chains[k] * chains[k + 1];
  // Never true: the store only keeps the compiler from dropping the work.
  if (is_minus_one(sum)) data[first] = seed;
}

#define ONE(T, n) template __attribute__((global)) void benchmark_func<T, 256, 8, n>(T, T*);
#ifdef EVERY_KERNEL
#define TYPES(n) ONE(float, n) ONE(float2, n) ONE(double, n) ONE(__half2, n) ONE(int, n)
#define FOUR(a, b, c, d) TYPES(a) TYPES(b) TYPES(c) TYPES(d)
FOUR(0, 1, 2, 3) FOUR(4, 5, 6, 7) FOUR(8, 9, 10, 11) FOUR(12, 13, 14, 15) FOUR(16, 17, 18, 20)
FOUR(22, 24, 28, 32) FOUR(40, 48, 56, 64) FOUR(80, 96, 128, 256) TYPES(512)
#else
ONE(double, 8) ONE(float, 512)
#endif
