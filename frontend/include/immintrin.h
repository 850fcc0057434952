/* AVX, AVX2, FMA and F16C. tdcc's registers have 128 bits, so each operation works on the two halves in turn.
   The program must see to it that the processor has the extension. */
#ifndef _IMMINTRIN_H_INCLUDED
#define _IMMINTRIN_H_INCLUDED
#include <smmintrin.h>

__TDCC_VECTOR (float, __m256, 32);
__TDCC_VECTOR (double, __m256d, 32);
__TDCC_VECTOR (long long, __m256i, 32);
__TDCC_VECTOR (char, __v32qi, 32);
__TDCC_VECTOR (signed char, __v32qs, 32);
__TDCC_VECTOR (unsigned char, __v32qu, 32);
__TDCC_VECTOR (short, __v16hi, 32);
__TDCC_VECTOR (unsigned short, __v16hu, 32);
__TDCC_VECTOR (int, __v8si, 32);
__TDCC_VECTOR (unsigned, __v8su, 32);
__TDCC_VECTOR (long long, __v4di, 32);
__TDCC_VECTOR (unsigned long long, __v4du, 32);
__TDCC_VECTOR (float, __v8sf, 32);
__TDCC_VECTOR (double, __v4df, 32);
typedef __m256 __m256_u __attribute__ ((__aligned__ (1)));
typedef __m256d __m256d_u __attribute__ ((__aligned__ (1)));
typedef __m256i __m256i_u __attribute__ ((__aligned__ (1)));

/* Throughout, t is what follows the number in a type's name: nothing, d or i. */
#define __TDCC_PART(t, variable, index) (((__m128##t *) &variable)[index])
#define __TDCC_JOIN(t, low, high) _mm256_setr_m128##t (low, high)
#define __TDCC_256(type, name, parameters, ...) __TDCC_SCALAR (type, _mm256_##name, parameters, __VA_ARGS__)
/* The result of f (t, name, index) for both halves. */
#define __TDCC_HALVES(t, name, f, ...) __TDCC_256 (__m256##t, name, (__VA_ARGS__), __TDCC_JOIN (t, f (t, name, 0), f (t, name, 1)))
#define __TDCC_HALF1(t, name, i) _mm_##name (__TDCC_PART (t, __a, i))
#define __TDCC_HALF2(t, name, i) _mm_##name (__TDCC_PART (t, __a, i), __TDCC_PART (t, __b, i))
#define __TDCC_HALF3(t, name, i) _mm_##name (__TDCC_PART (t, __a, i), __TDCC_PART (t, __b, i), __TDCC_PART (t, __c, i))
#define __TDCC_HALF_BY(t, name, i) _mm_##name (__TDCC_PART (t, __a, i), __b)
#define __TDCC_HALF_OF(t, name, i) _mm_##name (__a)
#define __TDCC_EACH1(t, name) __TDCC_HALVES (t, name, __TDCC_HALF1, __m256##t __a)
#define __TDCC_EACH2(t, name) __TDCC_HALVES (t, name, __TDCC_HALF2, __m256##t __a, __m256##t __b)
#define __TDCC_EACH3(t, name) __TDCC_HALVES (t, name, __TDCC_HALF3, __m256##t __a, __m256##t __b, __m256##t __c)
/* The same for macros, whose last argument is a constant: m for the low half, and n for the high one. */
#define __TDCC_WITH1(t, f, a, m, n) (__extension__ ({ __m256##t __tdcc_a = (a); \
    __TDCC_JOIN (t, f (__TDCC_PART (t, __tdcc_a, 0), m), f (__TDCC_PART (t, __tdcc_a, 1), n)); }))
#define __TDCC_WITH2(t, f, a, b, m, n) (__extension__ ({ __m256##t __tdcc_a = (a), __tdcc_b = (b); \
    __TDCC_JOIN (t, f (__TDCC_PART (t, __tdcc_a, 0), __TDCC_PART (t, __tdcc_b, 0), m), \
                 f (__TDCC_PART (t, __tdcc_a, 1), __TDCC_PART (t, __tdcc_b, 1), n)); }))
/* An instruction with a result and two sources. */
#define __TDCC_VEX(type, name, second, mnemonic) __TDCC_INLINE type _mm_##name (type __a, second __b) { \
    __asm__ __volatile__ (#mnemonic __TDCC_OPERANDS3 ("%0", "%1", "%2") : "=x" (__a) : "x" (__a), "x" (__b)); return __a; }

/* Moves, whatever the lanes. */
#define __TDCC_MOVES(t, wide, narrow, lane, stored, unaligned) \
  __TDCC_INLINE __m256##t _mm256_setr_m128##t (__m128##t __a, __m128##t __b) { \
    __m256##t __r; __TDCC_PART (t, __r, 0) = __a; __TDCC_PART (t, __r, 1) = __b; return __r; } \
  __TDCC_256 (__m256##t, set_m128##t, (__m128##t __b, __m128##t __a), __TDCC_JOIN (t, __a, __b)) \
  __TDCC_256 (__m256##t, setzero_##wide, (void), __TDCC_JOIN (t, _mm_setzero_##narrow (), _mm_setzero_##narrow ())) \
  __TDCC_256 (__m256##t, undefined_##wide, (void), _mm256_setzero_##wide ()) \
  __TDCC_256 (__m128##t, extractf128_##wide, (__m256##t __a, int __n), __TDCC_PART (t, __a, __n & 1)) \
  __TDCC_256 (__m256##t, insertf128_##wide, (__m256##t __a, __m128##t __b, int __n), __TDCC_PART (t, __a, __n & 1) = __b, __a) \
  __TDCC_SCALAR (__m128##t, __tdcc_choose_##wide, (__m256##t __a, __m256##t __b, int __n), \
    __n & 8 ? _mm_setzero_##narrow () : __n & 2 ? __TDCC_PART (t, __b, __n & 1) : __TDCC_PART (t, __a, __n & 1)) \
  __TDCC_256 (__m256##t, permute2f128_##wide, (__m256##t __a, __m256##t __b, int __n), \
    __TDCC_JOIN (t, __tdcc_choose_##wide (__a, __b, __n), __tdcc_choose_##wide (__a, __b, __n >> 4))) \
  __TDCC_256 (__m256##t, load_##wide, (const stored *__p), *(const __m256##t *) __p) \
  __TDCC_256 (__m256##t, loadu_##wide, (const unaligned *__p), *(const __m256##t##_u *) __p) \
  __TDCC_256 (__m256##t, loadu2_m128##t, (const lane *__high, const lane *__low), \
    __TDCC_JOIN (t, _mm_loadu_##narrow (__low), _mm_loadu_##narrow (__high))) \
  __TDCC_INLINE void _mm256_store_##wide (stored *__p, __m256##t __a) { *(__m256##t *) __p = __a; } \
  __TDCC_INLINE void _mm256_stream_##wide (stored *__p, __m256##t __a) { *(__m256##t *) __p = __a; } \
  __TDCC_INLINE void _mm256_storeu_##wide (unaligned *__p, __m256##t __a) { *(__m256##t##_u *) __p = __a; } \
  __TDCC_INLINE void _mm256_storeu2_m128##t (lane *__high, lane *__low, __m256##t __a) { \
    _mm_storeu_##narrow (__low, __TDCC_PART (t, __a, 0)); _mm_storeu_##narrow (__high, __TDCC_PART (t, __a, 1)); } \
  __TDCC_256 (__m256##t, and_##wide, (__m256##t __a, __m256##t __b), (__m256##t) ((__v4du) __a & (__v4du) __b)) \
  __TDCC_256 (__m256##t, or_##wide, (__m256##t __a, __m256##t __b), (__m256##t) ((__v4du) __a | (__v4du) __b)) \
  __TDCC_256 (__m256##t, xor_##wide, (__m256##t __a, __m256##t __b), (__m256##t) ((__v4du) __a ^ (__v4du) __b)) \
  __TDCC_256 (__m256##t, andnot_##wide, (__m256##t __a, __m256##t __b), (__m256##t) (~(__v4du) __a & (__v4du) __b))
__TDCC_MOVES (, ps, ps, float, float, float)
__TDCC_MOVES (d, pd, pd, double, double, double)
__TDCC_MOVES (i, si256, si128, __m128i_u, __m256i, __m256i_u)
#define __TDCC_RESIZES(t, kind) \
  __TDCC_256 (__m128##t, cast##kind##256_##kind##128, (__m256##t __a), __TDCC_PART (t, __a, 0)) \
  __TDCC_256 (__m256##t, zext##kind##128_##kind##256, (__m128##t __a), __TDCC_JOIN (t, __a, (__m128##t) { 0 })) \
  __TDCC_256 (__m256##t, cast##kind##128_##kind##256, (__m128##t __a), _mm256_zext##kind##128_##kind##256 (__a))
__TDCC_RESIZES (, ps) __TDCC_RESIZES (d, pd) __TDCC_RESIZES (i, si)
#define __TDCC_CAST(to, name, from) __TDCC_256 (to, cast##name, (from __a), (to) __a)
__TDCC_CAST (__m256, pd_ps, __m256d) __TDCC_CAST (__m256, si256_ps, __m256i) __TDCC_CAST (__m256d, ps_pd, __m256)
__TDCC_CAST (__m256d, si256_pd, __m256i) __TDCC_CAST (__m256i, ps_si256, __m256) __TDCC_CAST (__m256i, pd_si256, __m256d)
#define _mm256_lddqu_si256 _mm256_loadu_si256
#define _mm256_stream_load_si256 _mm256_load_si256
#define _mm256_extracti128_si256 _mm256_extractf128_si256
#define _mm256_inserti128_si256 _mm256_insertf128_si256
#define _mm256_permute2x128_si256 _mm256_permute2f128_si256
/* No upper half of a register is ever used. */
__TDCC_INLINE void _mm256_zeroupper (void) {}
__TDCC_INLINE void _mm256_zeroall (void) {}

/* What depends only on the size of the lanes. A lane that a mask leaves out is never touched in memory. */
#define __TDCC_UP32(type, x) __TDCC_UP16 (type, x##a), __TDCC_UP16 (type, x##b)
#define __TDCC_DOWN32(type, x) __TDCC_DOWN16 (type, x##b), __TDCC_DOWN16 (type, x##a)
#define __TDCC_SETS256(t, kind, lanes, lane, count) \
  __TDCC_256 (__m256##t, setr_##kind, (__TDCC_UP##count (lane, __e)), (__m256##t) (lanes) { __TDCC_UP##count (, __e) }) \
  __TDCC_256 (__m256##t, set_##kind, (__TDCC_DOWN##count (lane, __e)), (__m256##t) (lanes) { __TDCC_UP##count (, __e) }) \
  __TDCC_HALVES (t, set1_##kind, __TDCC_HALF_OF, lane __a)
__TDCC_SETS256 (, ps, __v8sf, float, 8) __TDCC_SETS256 (d, pd, __v4df, double, 4)
__TDCC_SETS256 (i, epi8, __v32qi, char, 32) __TDCC_SETS256 (i, epi16, __v16hi, short, 16)
__TDCC_SETS256 (i, epi32, __v8si, int, 8) __TDCC_SETS256 (i, epi64x, __v4di, long long, 4)
#define __TDCC_BROADCASTS(t, name, kind, lanes) \
  __TDCC_CONVERT (__m128##t, broadcast##name, __m128##t, _mm_set1_##kind (((lanes) __a)[0])) \
  __TDCC_HALVES (t, broadcast##name, __TDCC_HALF_OF, __m128##t __a)
__TDCC_BROADCASTS (, ss_ps, ps, __v4sf) __TDCC_BROADCASTS (d, sd_pd, pd, __v2df)
__TDCC_BROADCASTS (i, b_epi8, epi8, __v16qi) __TDCC_BROADCASTS (i, w_epi16, epi16, __v8hi)
__TDCC_BROADCASTS (i, d_epi32, epi32, __v4si) __TDCC_BROADCASTS (i, q_epi64, epi64x, __v2di)
__TDCC_256 (__m256i, broadcastsi128_si256, (__m128i __a), __TDCC_JOIN (i, __a, __a))
__TDCC_256 (__m256, broadcast_ps, (const __m128 *__p), _mm256_loadu2_m128 ((const float *) __p, (const float *) __p))
__TDCC_256 (__m256d, broadcast_pd, (const __m128d *__p), _mm256_loadu2_m128d ((const double *) __p, (const double *) __p))
__TDCC_256 (__m256, broadcast_ss, (const float *__p), _mm256_set1_ps (*__p))
__TDCC_256 (__m256d, broadcast_sd, (const double *__p), _mm256_set1_pd (*__p))
#define _mm_broadcast_ss _mm_load1_ps
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256

#define __TDCC_LANE(lane, variable, index) (((lane *) &variable)[index])
#define __TDCC_COUNT(variable, lane) (int) (sizeof variable / sizeof (lane))
#define __TDCC_MASKED_MOVES(prefix, type, mask, kind, lane, bits) \
  __TDCC_INLINE type prefix##_maskload_##kind (const lane *__p, mask __m) { type __r = { 0 }; int __i; \
    for (__i = 0; __i < __TDCC_COUNT (__r, lane); __i++) \
      if (__TDCC_LANE (bits, __m, __i) < 0) __TDCC_LANE (lane, __r, __i) = __p[__i]; \
    return __r; } \
  __TDCC_INLINE void prefix##_maskstore_##kind (lane *__p, mask __m, type __a) { int __i; \
    for (__i = 0; __i < __TDCC_COUNT (__a, lane); __i++) \
      if (__TDCC_LANE (bits, __m, __i) < 0) __p[__i] = __TDCC_LANE (lane, __a, __i); }
/* Lanes for which there is no index are zero. */
#define __TDCC_GATHERS(prefix, name, type, lane, bits, indexes, index) \
  __TDCC_INLINE type prefix##_mask_##name (type __a, const void *__p, indexes __x, type __m, int __scale) { int __i; \
    for (__i = 0; __i < __TDCC_COUNT (__a, lane); __i++) \
      if (__i >= __TDCC_COUNT (__x, index)) __TDCC_LANE (lane, __a, __i) = 0; \
      else if (__TDCC_LANE (bits, __m, __i) < 0) \
        __TDCC_LANE (lane, __a, __i) = __TDCC_AT (lane, (const char *) __p + (long) __TDCC_LANE (index, __x, __i) * __scale); \
    return __a; } \
  __TDCC_SCALAR (type, prefix##_##name, (const void *__p, indexes __x, int __scale), \
    prefix##_mask_##name ((type) { 0 }, __p, __x, (type) ((type) { 0 } == 0), __scale))
#define __TDCC_IN_MEMORY(t, kind, lane, bits, by_int, by_long) \
  __TDCC_MASKED_MOVES (_mm, __m128##t, __m128i, kind, lane, bits) __TDCC_MASKED_MOVES (_mm256, __m256##t, __m256i, kind, lane, bits) \
  __TDCC_GATHERS (_mm, i32gather_##kind, __m128##t, lane, bits, __m128i, int) \
  __TDCC_GATHERS (_mm, i64gather_##kind, __m128##t, lane, bits, __m128i, long long) \
  __TDCC_GATHERS (_mm256, i32gather_##kind, __m256##t, lane, bits, by_int, int) \
  __TDCC_GATHERS (_mm256, i64gather_##kind, by_long, lane, bits, __m256i, long long)
__TDCC_IN_MEMORY (, ps, float, int, __m256i, __m128) __TDCC_IN_MEMORY (d, pd, double, long long, __m128i, __m256d)
__TDCC_IN_MEMORY (i, epi32, int, int, __m256i, __m128i) __TDCC_IN_MEMORY (i, epi64, long long, long long, __m128i, __m256i)

#define __TDCC_ACCESS(bits, type, lane, last) \
  __TDCC_256 (type, extract_epi##bits, (__m256i __a, int __n), __TDCC_LANE (lane, __a, __n & last)) \
  __TDCC_256 (__m256i, insert_epi##bits, (__m256i __a, type __b, int __n), __TDCC_LANE (lane, __a, __n & last) = __b, __a)
__TDCC_ACCESS (8, int, unsigned char, 31) __TDCC_ACCESS (16, int, unsigned short, 15)
__TDCC_ACCESS (32, int, int, 7) __TDCC_ACCESS (64, long long, long long, 3)
__TDCC_256 (int, cvtsi256_si32, (__m256i __a), __TDCC_LANE (int, __a, 0))
__TDCC_256 (float, cvtss_f32, (__m256 __a), __a[0])
__TDCC_256 (double, cvtsd_f64, (__m256d __a), __a[0])
__TDCC_256 (__m256i, permutevar8x32_epi32, (__m256i __a, __m256i __b), (__m256i) __builtin_shuffle ((__v8si) __a, (__v8si) __b))
__TDCC_256 (__m256, permutevar8x32_ps, (__m256 __a, __m256i __b), __builtin_shuffle (__a, (__v8si) __b))
#define __TDCC_QUARTERS(t, a, n) (__extension__ ({ __m256##t __tdcc_a = (a); __TDCC_JOIN (t, \
    __builtin_shufflevector (__TDCC_PART (t, __tdcc_a, 0), __TDCC_PART (t, __tdcc_a, 1), __TDCC_FIELD (n, 0), __TDCC_FIELD (n, 1)), \
    __builtin_shufflevector (__TDCC_PART (t, __tdcc_a, 0), __TDCC_PART (t, __tdcc_a, 1), __TDCC_FIELD (n, 2), __TDCC_FIELD (n, 3))); }))
#define _mm256_permute4x64_epi64(a, n) __TDCC_QUARTERS (i, a, n)
#define _mm256_permute4x64_pd(a, n) __TDCC_QUARTERS (d, a, n)

/* Floats and doubles. */
#define __TDCC_FUSED(t, name, kind) __TDCC_INLINE __m128##t _mm_##name##_##kind (__m128##t __a, __m128##t __b, __m128##t __c) { \
    __asm__ __volatile__ ("v" #name "213" #kind __TDCC_OPERANDS3 ("%0", "%1", "%2") : "+x" (__a) : "x" (__b), "x" (__c)); return __a; }
#define __TDCC_FUSED_PACKED(t, name, p) __TDCC_FUSED (t, name, p) __TDCC_EACH3 (t, name##_##p)
#define __TDCC_FUSED_ALL(t, name, p, s) __TDCC_FUSED_PACKED (t, name, p) __TDCC_FUSED (t, name, s)
#define __TDCC_SIGN_TESTS(prefix, type, p) \
  __TDCC_SCALAR (int, prefix##_testz_##p, (type __a, type __b), !prefix##_movemask_##p (prefix##_and_##p (__a, __b))) \
  __TDCC_SCALAR (int, prefix##_testc_##p, (type __a, type __b), !prefix##_movemask_##p (prefix##_andnot_##p (__a, __b))) \
  __TDCC_SCALAR (int, prefix##_testnzc_##p, (type __a, type __b), !prefix##_testz_##p (__a, __b) && !prefix##_testc_##p (__a, __b))
#define __TDCC_MASK(t, kind, count) __TDCC_256 (int, movemask_##kind, (__m256##t __a), \
  __TDCC_HALF1 (t, movemask_##kind, 0) | (unsigned) __TDCC_HALF1 (t, movemask_##kind, 1) << count)
#define __TDCC_HALF_INDEXED(t, name, index) _mm_##name (__TDCC_PART (t, __a, index), __TDCC_PART (i, __b, index))
#define __TDCC_FLOATS256(t, p, s, count) \
  __TDCC_EACH2 (t, add_##p) __TDCC_EACH2 (t, sub_##p) __TDCC_EACH2 (t, mul_##p) __TDCC_EACH2 (t, div_##p) \
  __TDCC_EACH2 (t, min_##p) __TDCC_EACH2 (t, max_##p) __TDCC_EACH2 (t, addsub_##p) __TDCC_EACH2 (t, hadd_##p) \
  __TDCC_EACH2 (t, hsub_##p) __TDCC_EACH2 (t, unpacklo_##p) __TDCC_EACH2 (t, unpackhi_##p) __TDCC_EACH3 (t, blendv_##p) \
  __TDCC_EACH1 (t, sqrt_##p) __TDCC_EACH1 (t, floor_##p) __TDCC_EACH1 (t, ceil_##p) __TDCC_MASK (t, p, count) \
  __TDCC_SIGN_TESTS (_mm, __m128##t, p) __TDCC_SIGN_TESTS (_mm256, __m256##t, p) \
  __TDCC_VEX (__m128##t, permutevar_##p, __m128i, vpermil##p) \
  __TDCC_HALVES (t, permutevar_##p, __TDCC_HALF_INDEXED, __m256##t __a, __m256i __b) \
  __TDCC_FUSED_ALL (t, fmadd, p, s) __TDCC_FUSED_ALL (t, fmsub, p, s) __TDCC_FUSED_ALL (t, fnmadd, p, s) \
  __TDCC_FUSED_ALL (t, fnmsub, p, s) __TDCC_FUSED_PACKED (t, fmaddsub, p) __TDCC_FUSED_PACKED (t, fmsubadd, p)
__TDCC_FLOATS256 (, ps, ss, 4)
__TDCC_FLOATS256 (d, pd, sd, 2)
__TDCC_EACH1 (, rcp_ps) __TDCC_EACH1 (, rsqrt_ps) __TDCC_EACH1 (, movehdup_ps) __TDCC_EACH1 (, moveldup_ps) __TDCC_EACH1 (d, movedup_pd)
#define _mm_permute_ps(a, n) ((__m128) _mm_shuffle_epi32 ((__m128i) (a), n))
#define _mm_permute_pd(a, n) __builtin_shufflevector ((__m128d) (a), (__m128d) { 0 }, (n) & 1, (n) >> 1 & 1)
#define _mm256_permute_ps(a, n) __TDCC_WITH1 (, _mm_permute_ps, a, n, n)
#define _mm256_permute_pd(a, n) __TDCC_WITH1 (d, _mm_permute_pd, a, n, (n) >> 2)
#define _mm256_round_ps(a, n) __TDCC_WITH1 (, _mm_round_ps, a, n, n)
#define _mm256_round_pd(a, n) __TDCC_WITH1 (d, _mm_round_pd, a, n, n)
#define _mm256_shuffle_ps(a, b, n) __TDCC_WITH2 (, _mm_shuffle_ps, a, b, n, n)
#define _mm256_shuffle_pd(a, b, n) __TDCC_WITH2 (d, _mm_shuffle_pd, a, b, n, (n) >> 2)
#define _mm256_blend_ps(a, b, n) __TDCC_WITH2 (, _mm_blend_ps, a, b, (n) & 15, (n) >> 4 & 15)
#define _mm256_blend_pd(a, b, n) __TDCC_WITH2 (d, _mm_blend_pd, a, b, (n) & 3, (n) >> 2 & 3)
#define _mm256_dp_ps(a, b, n) __TDCC_WITH2 (, _mm_dp_ps, a, b, n, n)

#define __TDCC_PREDICATE(type, kind, a, b, n) (__extension__ ({ type __tdcc_result; \
    __asm__ __volatile__ ("vcmp" #kind " {%3, %2, %1, %0|%0, %1, %2, %3}" : "=x" (__tdcc_result) \
      : "x" ((type) (a)), "x" ((type) (b)), "n" ((n) & 31)); __tdcc_result; }))
#define _mm_cmp_ps(a, b, n) __TDCC_PREDICATE (__m128, ps, a, b, n)
#define _mm_cmp_ss(a, b, n) __TDCC_PREDICATE (__m128, ss, a, b, n)
#define _mm_cmp_pd(a, b, n) __TDCC_PREDICATE (__m128d, pd, a, b, n)
#define _mm_cmp_sd(a, b, n) __TDCC_PREDICATE (__m128d, sd, a, b, n)
#define _mm256_cmp_ps(a, b, n) __TDCC_WITH2 (, _mm_cmp_ps, a, b, n, n)
#define _mm256_cmp_pd(a, b, n) __TDCC_WITH2 (d, _mm_cmp_pd, a, b, n, n)
#define _CMP_EQ_OQ 0
#define _CMP_LT_OS 1
#define _CMP_LE_OS 2
#define _CMP_UNORD_Q 3
#define _CMP_NEQ_UQ 4
#define _CMP_NLT_US 5
#define _CMP_NLE_US 6
#define _CMP_ORD_Q 7
#define _CMP_EQ_UQ 8
#define _CMP_NGE_US 9
#define _CMP_NGT_US 10
#define _CMP_FALSE_OQ 11
#define _CMP_NEQ_OQ 12
#define _CMP_GE_OS 13
#define _CMP_GT_OS 14
#define _CMP_TRUE_UQ 15
#define _CMP_EQ_OS 16
#define _CMP_LT_OQ 17
#define _CMP_LE_OQ 18
#define _CMP_UNORD_S 19
#define _CMP_NEQ_US 20
#define _CMP_NLT_UQ 21
#define _CMP_NLE_UQ 22
#define _CMP_ORD_S 23
#define _CMP_EQ_US 24
#define _CMP_NGE_UQ 25
#define _CMP_NGT_UQ 26
#define _CMP_FALSE_OS 27
#define _CMP_NEQ_OS 28
#define _CMP_GE_OQ 29
#define _CMP_GT_OQ 30
#define _CMP_TRUE_US 31

/* Conversions: between lanes of one size, from the low `bytes` and the next, and to two low halves. */
#define __TDCC_ALIKE(t, name, from) __TDCC_256 (__m256##t, name, (__m256##from __a), \
  __TDCC_JOIN (t, __TDCC_HALF1 (from, name, 0), __TDCC_HALF1 (from, name, 1)))
#define __TDCC_WIDEN(t, name, from, bytes) __TDCC_256 (__m256##t, name, (__m128##from __a), \
  __TDCC_JOIN (t, _mm_##name (__a), _mm_##name ((__m128##from) _mm_srli_si128 (__a, bytes))))
#define __TDCC_NARROW(t, name) __TDCC_256 (__m128##t, name, (__m256d __a), \
  (__m128##t) _mm_unpacklo_epi64 ((__m128i) __TDCC_HALF1 (d, name, 0), (__m128i) __TDCC_HALF1 (d, name, 1)))
#define __TDCC_WIDENINGS(kind) __TDCC_WIDEN (i, cvt##kind##8_epi16, i, 8) __TDCC_WIDEN (i, cvt##kind##8_epi32, i, 4) \
  __TDCC_WIDEN (i, cvt##kind##8_epi64, i, 2) __TDCC_WIDEN (i, cvt##kind##16_epi32, i, 8) \
  __TDCC_WIDEN (i, cvt##kind##16_epi64, i, 4) __TDCC_WIDEN (i, cvt##kind##32_epi64, i, 8)
__TDCC_ALIKE (, cvtepi32_ps, i) __TDCC_ALIKE (i, cvtps_epi32, ) __TDCC_ALIKE (i, cvttps_epi32, )
__TDCC_WIDEN (d, cvtepi32_pd, i, 8) __TDCC_WIDEN (d, cvtps_pd, , 8) __TDCC_WIDENINGS (epi) __TDCC_WIDENINGS (epu)
__TDCC_NARROW (, cvtpd_ps) __TDCC_NARROW (i, cvtpd_epi32) __TDCC_NARROW (i, cvttpd_epi32)
__TDCC_ASM1 (__m128, cvtph_ps, __m128i, vcvtph2ps) __TDCC_WIDEN (, cvtph_ps, i, 8)
__TDCC_SCALAR (float, _cvtsh_ss, (unsigned short __a), _mm_cvtph_ps (_mm_cvtsi32_si128 (__a))[0])
#define _mm_cvtps_ph(a, n) __TDCC_IMMEDIATE (__m128i, vcvtps2ph, _mm_setzero_si128 (), a, n)
#define _cvtss_sh(a, n) ((unsigned short) _mm_cvtsi128_si32 (_mm_cvtps_ph (_mm_set_ss (a), n)))
#define _mm256_cvtps_ph(a, n) _mm256_castsi256_si128 (_mm256_permute4x64_epi64 (__TDCC_WITH1 (i, _mm_cvtps_ph, (__m256i) (a), n, n), 8))

/* Integers. */
#define __TDCC_EVERY_WIDTH(name) __TDCC_TO_32 (name) __TDCC_EACH2 (i, name##64)
#define __TDCC_TO_32(name) __TDCC_TO_16 (name) __TDCC_EACH2 (i, name##32)
#define __TDCC_TO_16(name) __TDCC_EACH2 (i, name##8) __TDCC_EACH2 (i, name##16)
#define __TDCC_16_AND_32(name) __TDCC_EACH2 (i, name##16) __TDCC_EACH2 (i, name##32)
__TDCC_EVERY_WIDTH (add_epi) __TDCC_EVERY_WIDTH (sub_epi) __TDCC_EVERY_WIDTH (cmpeq_epi) __TDCC_EVERY_WIDTH (cmpgt_epi)
__TDCC_EVERY_WIDTH (unpacklo_epi) __TDCC_EVERY_WIDTH (unpackhi_epi)
__TDCC_TO_32 (min_epi) __TDCC_TO_32 (min_epu) __TDCC_TO_32 (max_epi) __TDCC_TO_32 (max_epu) __TDCC_TO_32 (sign_epi)
__TDCC_TO_16 (adds_epi) __TDCC_TO_16 (adds_epu) __TDCC_TO_16 (subs_epi) __TDCC_TO_16 (subs_epu) __TDCC_TO_16 (avg_epu)
__TDCC_16_AND_32 (hadd_epi) __TDCC_16_AND_32 (hsub_epi) __TDCC_16_AND_32 (mullo_epi)
__TDCC_16_AND_32 (packs_epi) __TDCC_16_AND_32 (packus_epi)
__TDCC_EACH2 (i, hadds_epi16) __TDCC_EACH2 (i, hsubs_epi16) __TDCC_EACH2 (i, madd_epi16) __TDCC_EACH2 (i, maddubs_epi16)
__TDCC_EACH2 (i, mulhi_epi16) __TDCC_EACH2 (i, mulhi_epu16) __TDCC_EACH2 (i, mulhrs_epi16) __TDCC_EACH2 (i, mul_epi32)
__TDCC_EACH2 (i, mul_epu32) __TDCC_EACH2 (i, sad_epu8) __TDCC_EACH2 (i, shuffle_epi8) __TDCC_EACH3 (i, blendv_epi8)
__TDCC_EACH1 (i, abs_epi8) __TDCC_EACH1 (i, abs_epi16) __TDCC_EACH1 (i, abs_epi32) __TDCC_MASK (i, epi8, 16)
#define __TDCC_SHIFT256(name, bits) __TDCC_HALVES (i, name##_epi##bits, __TDCC_HALF_BY, __m256i __a, __m128i __b) \
  __TDCC_HALVES (i, name##i_epi##bits, __TDCC_HALF_BY, __m256i __a, int __b)
#define __TDCC_SHIFT_LANES(name, bits, letter) __TDCC_SHIFT256 (name, bits) \
  __TDCC_VEX (__m128i, name##v_epi##bits, __m128i, vp##name##v##letter) __TDCC_EACH2 (i, name##v_epi##bits)
__TDCC_SHIFT256 (sll, 16) __TDCC_SHIFT_LANES (sll, 32, d) __TDCC_SHIFT_LANES (sll, 64, q)
__TDCC_SHIFT256 (srl, 16) __TDCC_SHIFT_LANES (srl, 32, d) __TDCC_SHIFT_LANES (srl, 64, q)
__TDCC_SHIFT256 (sra, 16) __TDCC_SHIFT_LANES (sra, 32, d)
__TDCC_256 (int, testz_si256, (__m256i __a, __m256i __b), __TDCC_HALF2 (i, testz_si128, 0) & __TDCC_HALF2 (i, testz_si128, 1))
__TDCC_256 (int, testc_si256, (__m256i __a, __m256i __b), _mm256_testz_si256 (~__a, __b))
__TDCC_256 (int, testnzc_si256, (__m256i __a, __m256i __b), !_mm256_testz_si256 (__a, __b) && !_mm256_testc_si256 (__a, __b))
#define _mm256_slli_si256(a, n) __TDCC_WITH1 (i, _mm_slli_si128, a, n, n)
#define _mm256_srli_si256(a, n) __TDCC_WITH1 (i, _mm_srli_si128, a, n, n)
#define _mm256_bslli_epi128 _mm256_slli_si256
#define _mm256_bsrli_epi128 _mm256_srli_si256
#define _mm256_shuffle_epi32(a, n) __TDCC_WITH1 (i, _mm_shuffle_epi32, a, n, n)
#define _mm256_shufflelo_epi16(a, n) __TDCC_WITH1 (i, _mm_shufflelo_epi16, a, n, n)
#define _mm256_shufflehi_epi16(a, n) __TDCC_WITH1 (i, _mm_shufflehi_epi16, a, n, n)
#define _mm256_alignr_epi8(a, b, n) __TDCC_WITH2 (i, _mm_alignr_epi8, a, b, n, n)
#define _mm256_mpsadbw_epu8(a, b, n) __TDCC_WITH2 (i, _mm_mpsadbw_epu8, a, b, (n) & 7, (n) >> 3 & 7)
#define _mm256_blend_epi16(a, b, n) __TDCC_WITH2 (i, _mm_blend_epi16, a, b, n, n)
#define _mm_blend_epi32(a, b, n) __TDCC_IMMEDIATE (__m128i, blendps, a, b, (n) & 15)
#define _mm256_blend_epi32(a, b, n) __TDCC_WITH2 (i, _mm_blend_epi32, a, b, n, (n) >> 4)

/* VAES and VPCLMULQDQ. */
#define __TDCC_ROUND(name) __TDCC_256 (__m256i, name##_epi128, (__m256i __a, __m256i __b), \
  __TDCC_JOIN (i, __TDCC_HALF2 (i, name##_si128, 0), __TDCC_HALF2 (i, name##_si128, 1)))
__TDCC_ROUND (aesenc) __TDCC_ROUND (aesenclast) __TDCC_ROUND (aesdec) __TDCC_ROUND (aesdeclast)
#define _mm256_clmulepi64_epi128(a, b, n) __TDCC_WITH2 (i, _mm_clmulepi64_si128, a, b, n, n)
#endif
