// Functions of three 64-bit words, compiled for the host and for the device. The host's program reads
// the words from its input, and prints what the emulated kernels must leave in memory.
#ifdef WITH_RUNTIME
#include <hip/hip_runtime.h>
#endif
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long u64;
typedef _Float16 f16;
#define VECTOR(type, count) type __attribute__((ext_vector_type(count)))
typedef VECTOR(f16, 2) f16x2;
typedef VECTOR(f16, 4) f16x4;
typedef VECTOR(float, 2) f32x2;
typedef VECTOR(float, 4) f32x4;
typedef VECTOR(float, 16) f32x16;
typedef VECTOR(double, 4) f64x4;
typedef VECTOR(short, 2) i16x2;
typedef VECTOR(u16, 2) u16x2;
typedef VECTOR(u8, 4) u8x4;
typedef VECTOR(u32, 16) u32x16;
#define AS(type, value) __builtin_bit_cast(type, value)

#ifdef __HIP__
#define BOTH __attribute__((device))
#define SHARED __attribute__((shared))
#define CONSTANT __attribute__((constant))
#define BARRIER() (__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup"), __builtin_amdgcn_s_barrier(), __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup"))
#define CASE(name, on_device, on_host)                                                          \
  extern "C" __attribute__((global)) void name(u64* out, const u64* in) {                       \
    const u32 item = __builtin_amdgcn_workitem_id_x(), lane = item % 64;                        \
    const u32 i = __builtin_amdgcn_workgroup_id_x() * GROUP + item;                             \
    const u64 a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                              \
    out[i] = on_device;                                                                         \
  }
#else
#include <cmath>
#include <cstdio>
#define BOTH
#define CONSTANT
static u64 in[3 << 12];
static const u32 count = fread(in, 24, 1 << 12, stdin);
#define CASE(name, on_device, on_host)                                                          \
  static const int name = [] {                                                                  \
    printf("%s", #name);                                                                        \
    for (u32 i = 0; i < count; i++) {                                                           \
      const u32 item = i % GROUP, lane = i % 64;                                                \
      const u64 a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                            \
      printf(" %lu", u64(on_host));                                                             \
    }                                                                                           \
    return printf("\n");                                                                        \
  }();
int main() {}
#endif
#define GROUP 128
#define SAME(name, ...) CASE(name, (__VA_ARGS__), (__VA_ARGS__))
// On the host: the first and the second word of a lane of this wave, and the first of a work-item.
#define OF_LANE(other) u32(in[3 * (i - lane + (other))])
#define SECOND_OF_LANE(other) u32(in[3 * (i - lane + (other)) + 1])
#define OF_ITEM(other) in[3 * (i - item + (other))]

// Which NaN an operation gives is not defined.
BOTH static u64 bits(f16 x) { return x == x ? AS(u16, x) : 1; }
BOTH static u64 bits(float x) { return x == x ? AS(u32, x) : 1; }
BOTH static u64 bits(double x) { return x == x ? AS(u64, x) : 1; }
BOTH static u64 bits(f16x2 x) { return bits(x.x) | bits(x.y) << 16; }
BOTH static u64 bits(f32x2 x) { return bits(x.x) | bits(x.y) << 32; }
BOTH static f16 h(u64 word) { return AS(f16, u16(word)); }
BOTH static float f(u64 word) { return AS(float, u32(word)); }
BOTH static double d(u64 word) { return AS(double, word); }
BOTH static f16x2 hh(u64 word) { return AS(f16x2, u32(word)); }
BOTH static f32x2 ff(u64 word) { return AS(f32x2, word); }
BOTH static i16x2 ss(u64 word) { return AS(i16x2, u32(word)); }
BOTH static u16x2 uu(u64 word) { return AS(u16x2, u32(word)); }
template <class T> BOTH static T bounded(T x, T most) { return x > -most && x < most ? x : T(0); }
template <class T> BOTH static T number(T x) { return x == x && x != 0 ? x : T(3); }

SAME(sums, (a + b - c) ^ (u32(a) + u32(b) + u32(c)) ^ u32(u32(b) - u32(c)))
SAME(products, a * b + u64(u32(a)) * u32(c) + long(int(b)) * int(c) + u32(a) * u32(c))
SAME(high_product, u64((unsigned __int128)a * b >> 64) ^ u64((__int128)long(a) * long(c) >> 64))
SAME(short_products, (u32(a) & 0xffffff) * (u32(b) & 0xffffff) + (int(a << 8) >> 8) * (int(c << 8) >> 8) + u16(u16(a) * u32(u16(b)) + u16(c)))
SAME(quotient_32, u32(a) / (u32(b) | !u32(b)) | u64(u32(a) % (u32(c) | !u32(c))) << 32)
SAME(signed_quotient_32, u32(int(a) / (int(b) >> 1 | 2) + int(a) % 7 + int(c) / 1000))
SAME(quotient_64, a / (b >> (c & 63) | 1) + a % (c | 1))
SAME(signed_quotient_64, long(a) / (long(b) >> (c & 63) & ~1l | 2) + long(c) % 1000003)
SAME(quotient_16, u16(a) / (u16(b) | 1) + short(a) / (short(c) & ~1 | 2) + u8(b) % (u8(c) | 1))
SAME(shifts, (a << (b & 63)) ^ (a >> (c & 63)) ^ (long(b) >> (c & 63)) ^ u32(int(a) >> (b & 31)) ^ (u32(c) << (a & 31)))
SAME(rotations, __builtin_rotateleft32(a, b) ^ __builtin_rotateright64(b, c) ^ __builtin_bswap64(c))
SAME(logic, (a & ~b | c & b) ^ ~(a ^ c) ^ (u32(a) >> 5 & 0x7ff) ^ u32(int(b << 7) >> 20) ^ (u32(a) >> (b & 31) & ((1u << (c & 31)) - 1)))
SAME(bit_counts, __builtin_popcountl(a) | (b ? __builtin_clzl(b) : 64) << 8 | (c ? __builtin_ctzl(c) : 64) << 16 | u64(__builtin_bitreverse32(a)) << 32)
SAME(comparisons, (a < b) | (long(a) <= long(c)) << 1 | (int(a) > int(b)) << 2 | (u32(b) >= u32(c)) << 3 | (short(a) < short(c)) << 4 | (u16(a) == u16(b)) << 5 | ((signed char)b < (signed char)(c >> 8)) << 6)
SAME(extremes, __builtin_elementwise_min(__builtin_elementwise_max(int(a), -5000), 77777) + __builtin_elementwise_max(__builtin_elementwise_max(u32(a), u32(b)), u32(c)) + __builtin_elementwise_min(long(a), long(b)))
SAME(saturation, __builtin_elementwise_add_sat(u32(a), u32(b)) ^ u64(u32(__builtin_elementwise_sub_sat(int(a), int(c)))) << 32)
SAME(bytes, AS(u32, AS(u8x4, u32(a)).wzyx + AS(u8x4, u32(b)) * AS(u8x4, u32(c)).yxxw))
SAME(packed_shorts, AS(u32, ss(a) * ss(b).yx + ss(c) - (ss(b) >> (ss(c) & 15))) | u64(AS(u32, __builtin_elementwise_min(uu(a), uu(b) << (uu(c) & 15)))) << 32)
SAME(packed_saturation, AS(u32, __builtin_elementwise_add_sat(ss(a), ss(b))) | u64(AS(u32, __builtin_elementwise_sub_sat(uu(a), uu(c)))) << 32)

SAME(floats, bits(f(a) * f(b) - f(c)) | bits(-__builtin_fabsf(f(a)) + f(c >> 32) * 4) << 32)
SAME(fused, bits(__builtin_fmaf(f(a), -f(b), f(c))) | bits(__builtin_fmaf(f(a), 3.25f, f(b))) << 32)
SAME(doubles, bits(__builtin_fma(d(a), d(b), -__builtin_fabs(d(c)))) ^ bits(d(a) * 1.5 + d(b)))
SAME(float_quotient, bits(f(a) / f(b)) | bits(1 / f(c)) << 32)
SAME(double_quotient, bits(d(a) / d(b)))
SAME(float_root, bits(__builtin_sqrtf(f(a))))
SAME(rounding, bits(__builtin_floorf(f(a))) ^ bits(__builtin_ceilf(f(b))) << 9 ^ bits(__builtin_rintf(f(c))) << 32 ^ bits(__builtin_trunc(d(a))) ^ bits(__builtin_round(d(b))))
SAME(float_extremes, bits(__builtin_fminf(__builtin_fmaxf(number(f(a)), number(f(b))), number(f(c)))) ^ bits(__builtin_fmax(number(d(a)), number(d(b)))))
SAME(clamped, bits(__builtin_fminf(__builtin_fmaxf(number(f(a)) * 0.75f, 0), 1) + 1))
SAME(float_comparisons, (f(a) < f(b)) | !(f(a) >= f(c)) << 1 | (d(a) != d(b)) << 2 | (h(a) > h(b)) << 3 | __builtin_isunordered(f(b), f(c)) << 4 | !!__builtin_isinf(d(c)) << 5 | !!__builtin_isnormal(f(a)) << 6 | !!__builtin_isnormal(h(c)) << 7)
SAME(scaling, bits(__builtin_ldexpf(f(a), int(b) % 300)) ^ bits(__builtin_ldexp(d(c), int(b) % 2200)))
SAME(mantissas, [&] { int e = 0, g = 0; return bits(__builtin_frexpf(bounded(f(a), 1e38f), &e)) ^ bits(__builtin_frexp(bounded(d(b), 1e308), &g)) ^ e ^ u64(g) << 20; }())
SAME(from_integers, bits(float(int(a))) ^ bits(float(b)) << 32 ^ bits(double(long(c))) ^ bits(float(u8(a >> 16))) ^ bits(f16(short(b))) << 7)
SAME(to_integers, u32(int(bounded(f(a), 2e9f))) ^ u64(long(bounded(d(b), 9e18))) ^ u64(__builtin_fabsf(bounded(f(c), 1e19f))) ^ u16(short(bounded(h(a), f16(30000)))))
SAME(precisions, bits(float(d(a))) ^ bits(double(f(b))) ^ bits(f16(f(c))) << 40 ^ bits(float(h(a >> 16))) << 5 ^ bits(f16(d(b))))
SAME(halves, bits(f16(h(a) + h(b >> 16))) | bits(f16(h(a >> 16) * -h(c))) << 16 | bits(f16(h(b) - h(c))) << 32)
SAME(packed_halves, bits(hh(a) * hh(b).yx) | bits(hh(a).xx - hh(c)) << 32)
SAME(packed_floats, bits(ff(a) * ff(b).yx - ff(c).xx))
SAME(mixed_precision, bits(__builtin_fmaf(h(a), h(b >> 16), f(c))))

CONSTANT static const short TABLE[8] = {3, -1, 4, -1, 5, -9, 2, 6};
BOTH __attribute__((noinline)) static u64 recursive(u64 x, u32 depth) { return depth ? recursive(x * 3, depth - 1) ^ x >> depth : x; }
SAME(constants, TABLE[a % 8] * TABLE[b % 8])
SAME(calls, recursive(a, b % 6))
SAME(divergence, [&] { u64 x = a; for (u32 k = 0; k < b % 9; k++) { if (x & 1) x = 3 * x + c; else if (x % 7 == 2) break; else x >>= 1; } return x; }())
SAME(private_bytes, [&] { signed char own[100]; for (u32 k = 0; k < 100; k++) own[k] = a >> k % 57; own[b % 100]++; return own[c % 100] * 256 + own[b % 100]; }())
SAME(indexed_registers, [&] { u32x16 own; for (u32 k = 0; k < 16; k++) own[k] = a * (k + 1) >> 7; own[i / 64 % 16] = c; own[b % 16] ^= 5; return own[c % 16] + own[i / 128 % 16]; }())

#define DPP(old, control, rows, zeroes) u32(__builtin_amdgcn_update_dpp(int(old), int(a), control, rows, 15, zeroes))
CASE(pulled, u32(__builtin_amdgcn_ds_bpermute(b % 64 * 4, a)), OF_LANE(b % 64))
CASE(pushed, u32(__builtin_amdgcn_ds_permute((lane + 5) * 4, a)), OF_LANE((lane + 59) % 64))
CASE(swizzled, u32(__builtin_amdgcn_ds_swizzle(a, 0x101f) ^ __builtin_amdgcn_ds_swizzle(a, 0x801b) ^ __builtin_amdgcn_ds_swizzle(a, 0x0859)),
     OF_LANE(lane ^ 4) ^ OF_LANE(lane ^ 3) ^ OF_LANE((lane & 57 | 2) ^ 2))
CASE(rows_shifted, DPP(b, 0x113, 15, false) + DPP(0, 0x102, 15, true), (lane % 16 >= 3 ? OF_LANE(lane - 3) : u32(b)) + (lane % 16 < 14 ? OF_LANE(lane + 2) : 0))
CASE(rows_rotated, DPP(b, 0x121, 5, false) ^ DPP(b, 0x140, 15, false) ^ DPP(b, 0x13c, 15, false),
     (lane / 16 % 2 ? u32(b) : OF_LANE(lane & 48 | (lane + 15) % 16)) ^ OF_LANE(lane ^ 15) ^ OF_LANE((lane + 63) % 64))
CASE(rows_broadcast, DPP(0, 0x142, 10, false) + u32(b) + DPP(0, 0x143, 12, false), (lane & 16 ? OF_LANE(lane / 16 * 16 - 1) : 0) + u32(b) + (lane & 32 ? OF_LANE(31) : 0))
CASE(votes, __builtin_amdgcn_uicmp(a & 1, 0, 33) + u32(__builtin_amdgcn_readlane(int(a), 17)) + __builtin_amdgcn_mbcnt_hi(-1, __builtin_amdgcn_mbcnt_lo(-1, 0)),
     [&] { u64 all = 0; for (u32 k = 0; k < 64; k++) all |= u64(OF_LANE(k) & 1) << k; return all + OF_LANE(17) + lane; }())
CASE(dot_bytes, u32(__builtin_amdgcn_sdot4(a, b, c, false)), [&] { u32 sum = c; for (u32 k = 0; k < 32; k += 8) sum += (signed char)(a >> k) * (signed char)(b >> k); return sum; }())
CASE(dot_shorts, __builtin_amdgcn_udot2(uu(a), uu(b).yx, c, false), u32(u32(uu(a).x) * uu(b).y + u32(uu(a).y) * uu(b).x + c))
CASE(through_lds, [&] { SHARED u64 all[GROUP]; all[item] = a; BARRIER(); return all[b % GROUP] + all[item ^ 64] + ((u16*)all)[c % (4 * GROUP)]; }(),
     OF_ITEM(b % GROUP) + OF_ITEM(item ^ 64) + u16(OF_ITEM(c % (4 * GROUP) / 4) >> c % 4 * 16))
CASE(lds_atomics, [&] { SHARED u64 sum; SHARED int most; sum = 0; most = 0; BARRIER(); __atomic_fetch_add(&sum, a, __ATOMIC_RELAXED); __atomic_fetch_max(&most, int(a), __ATOMIC_RELAXED); BARRIER(); return sum ^ most; }(),
     [&] { u64 sum = 0; int most = 0; for (u32 k = 0; k < GROUP; k++) { sum += OF_ITEM(k); most = most > int(OF_ITEM(k)) ? most : int(OF_ITEM(k)); } return sum ^ most; }())
CASE(global_atomics, [&] { u64* own = out + (i - item); __atomic_fetch_xor(own, a, __ATOMIC_RELAXED); BARRIER(); __atomic_fetch_nand(own + 1, ~0ul, __ATOMIC_RELAXED); BARRIER(); const u64 all = own[0] + own[1]; BARRIER(); return all; }(),
     [&] { u64 all = 0; for (u32 k = 0; k < GROUP; k++) all ^= OF_ITEM(k); return all; }())

// Small whole numbers, whose sums are exact in any order. The layouts are those of AMD's examples.
#define SMALL(word, k) float((word) >> 4 * (k) & 15)
CASE(matrix_16, bits(__builtin_amdgcn_mfma_f32_16x16x4f32(SMALL(a, 0), SMALL(b, 0), f32x4(1), 0, 0, 0)[2]),
     [&] { float sum = 1; for (u32 k = 0; k < 4; k++) sum += SMALL(OF_LANE(16 * k + lane / 16 * 4 + 2), 0) * SMALL(SECOND_OF_LANE(16 * k + lane % 16), 0); return bits(sum); }())
#define FOUR(word) f16x4{f16(SMALL(word, 0)), f16(SMALL(word, 1)), f16(SMALL(word, 2)), f16(SMALL(word, 3))}
CASE(matrix_32, bits(__builtin_amdgcn_mfma_f32_32x32x8f16((FOUR(a)), (FOUR(b)), f32x16(0), 0, 0, 0)[13]),
     [&] { float sum = 0; for (u32 k = 0; k < 8; k++) sum += SMALL(OF_LANE(k / 4 * 32 + 24 + lane / 32 * 4 + 1), k % 4) * SMALL(SECOND_OF_LANE(k / 4 * 32 + lane % 32), k % 4); return bits(sum); }())

#if defined(__gfx950__) || !defined(__HIP__)
typedef VECTOR(int, 8) i32x8;
typedef VECTOR(short, 4) i16x4;
#define LDS(pointer, type) ((__attribute__((address_space(3))) type*)(pointer))
#define SCALED(name) __builtin_amdgcn_cvt_scalef32_##name
#define SCALE(word) f((120 + (word) % 16) << 23)
BOTH static u32 saturated(int x, int least) { return (x < least ? least : x > least + 255 ? least + 255 : x) & 255; }
BOTH static float fp4(u32 code) { return (code & 8 ? -1 : 1) * float(0xc8643210 >> code % 8 * 4 & 15) / 2; }
BOTH static float fp6(u32 code) { return (code & 32 ? -1 : 1) * float(code & 24 ? (8 + code % 8) << (code / 8 % 4 - 1) : code % 8) / 8; }
BOTH static float fp8(u8 code) { return code % 128 == 127 ? f(-1) : (code & 128 ? -1 : 1) * float(code & 120 ? (8 + code % 8) << (code / 8 % 16 - 1) : code % 8) / 512; }
SAME(cdna4_truth_tables, (u32(a) & ~u32(b) | ~u32(a) & u32(b) & u32(c)) | u64(u16(~(u16(a >> 16) & u16(c)) ^ u16(b))) << 32)
CASE(cdna4_saturated_bytes, u16(__builtin_amdgcn_ashr_pk_i8_i32(a, b, c)) | u64(u16(__builtin_amdgcn_ashr_pk_u8_i32(a, b, c))) << 16,
     saturated(int(a) >> c % 32, -128) | saturated(int(b) >> c % 32, -128) << 8 | saturated(int(a) >> c % 32, 0) << 16 | saturated(int(b) >> c % 32, 0) << 24)
CASE(cdna4_minimum, bits(__builtin_elementwise_minimum(f(a), f(b))), f(a) != f(a) || f(b) != f(b) ? 1 : f(a) == f(b) ? u32(a | b) : u32(f(a) < f(b) ? a : b))
CASE(cdna4_bfloats, AS(u16, __bf16(number(f(a)))), (bits(number(f(a))) + 0x7fff + (bits(number(f(a))) >> 16 & 1)) >> 16)
CASE(cdna4_rows_swapped, [&] { auto x = __builtin_amdgcn_permlane16_swap(a, b, false, false); return x[0] | u64(x[1]) << 32; }(),
     lane & 16 ? SECOND_OF_LANE(lane - 16) | b << 32 : u32(a) | u64(OF_LANE(lane + 16)) << 32)
CASE(cdna4_halves_swapped, [&] { auto x = __builtin_amdgcn_permlane32_swap(a, b, true, true); return x[0] | u64(x[1]) << 32; }(),
     lane & 32 ? SECOND_OF_LANE(lane - 32) | b << 32 : u32(a) | u64(OF_LANE(lane + 32)) << 32)
CASE(cdna4_bytes_widened, bits(__builtin_amdgcn_cvt_f32_fp8(a, 2)) | bits(SCALED(f32_fp8)(a, SCALE(b), 1)) << 32, bits(fp8(a >> 16)) | bits(fp8(a >> 8) * SCALE(b)) << 32)
CASE(cdna4_nibbles_widened, bits(SCALED(pk_f16_fp4)(a, SCALE(b), 2)), bits(f16x2{f16(fp4(a >> 16) * SCALE(b)), f16(fp4(a >> 20) * SCALE(b))}))
CASE(cdna4_nibbles_narrowed, SCALED(pk_fp4_f32)(c, fp4(a) * SCALE(b), fp4(a >> 4) * SCALE(b), SCALE(b), 1), c & 0xffff00ff | (a & 255) << 8)
CASE(cdna4_into_lds, [&] { SHARED u64 all[2 * GROUP] __attribute__((aligned(16))); __builtin_amdgcn_global_load_lds((__attribute__((address_space(1))) u64*)(in + 3 * i), LDS(all + 2 * (item - lane), u64), 16, 0, 0); BARRIER(); return all[2 * (item ^ 65) + 1]; }(),
     in[3 * (i ^ 65) + 1])
CASE(cdna4_transposed, [&] { SHARED u64 all[GROUP]; all[item] = a; BARRIER(); return AS(u64, __builtin_amdgcn_ds_read_tr16_b64_v4i16(LDS(all + item, i16x4))); }(),
     [&] { u64 column = 0; for (u32 row = 0; row < 4; row++) column |= u64(u16(OF_ITEM(item / 16 * 16 + 4 * row + item % 16 / 4) >> item % 4 * 16)) << 16 * row; return column; }())
#define EIGHT(word) __builtin_shufflevector((FOUR(word)), (FOUR(word >> 16)), 0, 1, 2, 3, 4, 5, 6, 7)
CASE(cdna4_deep_matrix, bits(__builtin_amdgcn_mfma_f32_16x16x32_f16(EIGHT(a), EIGHT(b), f32x4(0), 0, 0, 0)[1]),
     [&] { float sum = 0; for (u32 k = 0; k < 32; k++) sum += SMALL(OF_LANE(k / 8 * 16 + lane / 16 * 4 + 1), k % 8) * SMALL(SECOND_OF_LANE(k / 8 * 16 + lane % 16), k % 8); return bits(sum); }())
// Each lane's registers all hold one word, and its scale is 1 or 2.
CASE(cdna4_scaled_matrix, bits(__builtin_amdgcn_mfma_scale_f32_16x16x128_f8f6f4(i32x8(a), i32x8(b), f32x4(0), 4, 2, 1, (127 + lane / 32) << 8, 2, (127 + lane % 2) << 16)[3]),
     [&] { float sum = 0; for (u32 k = 0; k < 128; k++) sum += (1 + k / 64) * (1 + lane % 2) * fp4(OF_LANE(k / 32 * 16 + lane / 16 * 4 + 3) >> k % 8 * 4) * fp6(__builtin_rotateright32(SECOND_OF_LANE(k / 32 * 16 + lane % 16), 6 * k)); return bits(sum); }())
#endif

// These may differ in their last bits.
SAME(near_double_root, bits(__builtin_sqrt(d(a))))
SAME(near_powers_of_two, bits(__builtin_exp2f(bounded(f(a), 120.f))))
SAME(near_logarithm, bits(__builtin_log2f(f(a))))
#if defined(WITH_RUNTIME) || !defined(__HIP__)
SAME(near_library_sine, bits(sinf(f(a))))
SAME(near_library_double_cosine, bits(cos(d(a))))
SAME(near_library_double_exponential, bits(exp(bounded(d(a), 700.0))))
#endif
