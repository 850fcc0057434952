/* SSE and SSE2, on GNU vectors, so that the optimiser sees through them. */
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED

#if __STDC_HOSTED__
#include <mm_malloc.h>
#endif

#define __TDCC_VECTOR(lane, name, size) typedef lane name __attribute__ ((__vector_size__ (size), __may_alias__))
__TDCC_VECTOR (int, __m64, 8);
__TDCC_VECTOR (float, __m128, 16);
__TDCC_VECTOR (double, __m128d, 16);
__TDCC_VECTOR (long long, __m128i, 16);
__TDCC_VECTOR (char, __v16qi, 16);
__TDCC_VECTOR (signed char, __v16qs, 16);
__TDCC_VECTOR (unsigned char, __v16qu, 16);
__TDCC_VECTOR (short, __v8hi, 16);
__TDCC_VECTOR (unsigned short, __v8hu, 16);
__TDCC_VECTOR (int, __v4si, 16);
__TDCC_VECTOR (unsigned, __v4su, 16);
__TDCC_VECTOR (long long, __v2di, 16);
__TDCC_VECTOR (unsigned long long, __v2du, 16);
__TDCC_VECTOR (float, __v4sf, 16);
__TDCC_VECTOR (double, __v2df, 16);
typedef __m64 __m64_u __attribute__ ((__aligned__ (1)));
typedef __m128 __m128_u __attribute__ ((__aligned__ (1)));
typedef __m128d __m128d_u __attribute__ ((__aligned__ (1)));
typedef __m128i __m128i_u __attribute__ ((__aligned__ (1)));

#define __TDCC_INLINE static __inline__ __attribute__ ((__always_inline__))
/* Functions whose arguments are __a and __b, of the result's type unless it says otherwise. */
#define __TDCC_CONVERT(to, name, from, ...) __TDCC_INLINE to _mm_##name (from __a) { return (to) (__VA_ARGS__); }
#define __TDCC_MIXED(to, name, first, second, ...) \
  __TDCC_INLINE to _mm_##name (first __a, second __b) { return (to) (__VA_ARGS__); }
#define __TDCC_BINARY(type, name, ...) __TDCC_MIXED (type, name, type, type, __VA_ARGS__)
#define __TDCC_OPERATOR(type, name, lanes, op) __TDCC_BINARY (type, name, (lanes) __a op (lanes) __b)
#define __TDCC_CALL(name, lanes, function) __TDCC_BINARY (__m128i, name, function ((lanes) __a, (lanes) __b))
#define __TDCC_PICK(type, name, lanes, ...) \
  __TDCC_BINARY (type, name, __builtin_shufflevector ((lanes) __a, (lanes) __b, __VA_ARGS__))
#define __TDCC_STORE(name, pointer, type, ...) __TDCC_INLINE void _mm_##name (pointer *__p, type __a) { __VA_ARGS__; }
/* A scalar at any address. */
#define __TDCC_AT(type, p) (((struct { type __value; } __attribute__ ((__packed__, __may_alias__)) *) (p))->__value)
#define __TDCC_LANES8(f, n, i) f (n, i), f (n, i + 1), f (n, i + 2), f (n, i + 3), \
  f (n, i + 4), f (n, i + 5), f (n, i + 6), f (n, i + 7)
#define __TDCC_FIELD(n, i) (((n) >> 2 * (i)) & 3)

/* What floats and doubles have alike. p and s end the names of the packed and the scalar forms. */
#define __TDCC_ARITHMETIC(type, p, s, name, op) \
  __TDCC_BINARY (type, name##_##p, __a op __b) \
  __TDCC_BINARY (type, name##_##s, __a[0] = __a[0] op __b[0], __a)
#define __TDCC_COMPARE(type, ints, p, s, name, test) \
  __TDCC_BINARY (type, cmp##name##_##p, test (__a, __b)) \
  __TDCC_INLINE type _mm_cmp##name##_##s (type __a, type __b) { \
    ints __result = (ints) __a; \
    __result[0] = -(test (__a[0], __b[0]) & 1); \
    return (type) __result; \
  }
#define __TDCC_RELATION(type, s, name, op, quiet) \
  __TDCC_MIXED (int, comi##name##_##s, type, type, __a[0] op __b[0]) \
  __TDCC_MIXED (int, ucomi##name##_##s, type, type, quiet (__a[0], __b[0]))
#define __TDCC_EQ(a, b) (a == b)
#define __TDCC_NEQ(a, b) (a != b)
#define __TDCC_LT(a, b) (a < b)
#define __TDCC_LE(a, b) (a <= b)
#define __TDCC_GT(a, b) (a > b)
#define __TDCC_GE(a, b) (a >= b)
#define __TDCC_NLT(a, b) ~(a < b)
#define __TDCC_NLE(a, b) ~(a <= b)
#define __TDCC_NGT(a, b) ~(a > b)
#define __TDCC_NGE(a, b) ~(a >= b)
#define __TDCC_ORD(a, b) ((a == a) & (b == b))
#define __TDCC_UNORD(a, b) ((a != a) | (b != b))
#define __TDCC_LOGIC(type, p) \
  __TDCC_OPERATOR (type, and_##p, __v2du, &) \
  __TDCC_OPERATOR (type, or_##p, __v2du, |) \
  __TDCC_OPERATOR (type, xor_##p, __v2du, ^) \
  __TDCC_BINARY (type, andnot_##p, ~(__v2du) __a & (__v2du) __b) \
  __TDCC_INLINE type _mm_setzero_##p (void) { return (type) { 0 }; } \
  __TDCC_INLINE type _mm_undefined_##p (void) { return (type) { 0 }; }
#define __TDCC_FLOATS(type, lane, ints, p, s, bits) \
  __TDCC_LOGIC (type, p) \
  __TDCC_ARITHMETIC (type, p, s, add, +) __TDCC_ARITHMETIC (type, p, s, sub, -) \
  __TDCC_ARITHMETIC (type, p, s, mul, *) __TDCC_ARITHMETIC (type, p, s, div, /) \
  __TDCC_BINARY (type, min_##p, __builtin_ia32_min##p (__a, __b)) \
  __TDCC_BINARY (type, min_##s, __builtin_ia32_min##s (__a, __b)) \
  __TDCC_BINARY (type, max_##p, __builtin_ia32_max##p (__a, __b)) \
  __TDCC_BINARY (type, max_##s, __builtin_ia32_max##s (__a, __b)) \
  __TDCC_CONVERT (type, sqrt_##p, type, __builtin_elementwise_sqrt (__a)) \
  __TDCC_COMPARE (type, ints, p, s, eq, __TDCC_EQ) __TDCC_COMPARE (type, ints, p, s, neq, __TDCC_NEQ) \
  __TDCC_COMPARE (type, ints, p, s, lt, __TDCC_LT) __TDCC_COMPARE (type, ints, p, s, nlt, __TDCC_NLT) \
  __TDCC_COMPARE (type, ints, p, s, le, __TDCC_LE) __TDCC_COMPARE (type, ints, p, s, nle, __TDCC_NLE) \
  __TDCC_COMPARE (type, ints, p, s, gt, __TDCC_GT) __TDCC_COMPARE (type, ints, p, s, ngt, __TDCC_NGT) \
  __TDCC_COMPARE (type, ints, p, s, ge, __TDCC_GE) __TDCC_COMPARE (type, ints, p, s, nge, __TDCC_NGE) \
  __TDCC_COMPARE (type, ints, p, s, ord, __TDCC_ORD) __TDCC_COMPARE (type, ints, p, s, unord, __TDCC_UNORD) \
  __TDCC_RELATION (type, s, eq, ==, __TDCC_EQ) __TDCC_RELATION (type, s, neq, !=, __TDCC_NEQ) \
  __TDCC_RELATION (type, s, lt, <, __builtin_isless) __TDCC_RELATION (type, s, le, <=, __builtin_islessequal) \
  __TDCC_RELATION (type, s, gt, >, __builtin_isgreater) __TDCC_RELATION (type, s, ge, >=, __builtin_isgreaterequal) \
  __TDCC_CONVERT (int, movemask_##p, type, __builtin_ia32_movmsk##p (__a)) \
  __TDCC_CONVERT (lane, cvt##s##_f##bits, type, __a[0]) \
  __TDCC_CONVERT (int, cvt##s##_si32, type, __builtin_ia32_cvt##s##2si (__a)) \
  __TDCC_CONVERT (int, cvtt##s##_si32, type, __builtin_ia32_cvtt##s##2si (__a)) \
  __TDCC_CONVERT (long long, cvt##s##_si64, type, __builtin_ia32_cvt##s##2si64 (__a)) \
  __TDCC_CONVERT (long long, cvtt##s##_si64, type, __builtin_ia32_cvtt##s##2si64 (__a)) \
  __TDCC_MIXED (type, cvtsi32_##s, type, int, __a[0] = __b, __a) \
  __TDCC_MIXED (type, cvtsi64_##s, type, long long, __a[0] = __b, __a) \
  __TDCC_CONVERT (type, set_##s, lane, (type) { __a }) \
  __TDCC_CONVERT (type, load_##p, const lane *, *(const type *) __a) \
  __TDCC_CONVERT (type, loadu_##p, const lane *, *(const type##_u *) __a) \
  __TDCC_CONVERT (type, load_##s, const lane *, (type) { __TDCC_AT (lane, __a) }) \
  __TDCC_CONVERT (type, load1_##p, const lane *, _mm_set1_##p (__TDCC_AT (lane, __a))) \
  __TDCC_STORE (store_##p, lane, type, *(type *) __p = __a) \
  __TDCC_STORE (stream_##p, lane, type, *(type *) __p = __a) \
  __TDCC_STORE (storeu_##p, lane, type, *(type##_u *) __p = __a) \
  __TDCC_STORE (store_##s, lane, type, __TDCC_AT (lane, __p) = __a[0]) \
  __TDCC_STORE (store1_##p, lane, type, *(type##_u *) __p = _mm_set1_##p (__a[0]))

__TDCC_CONVERT (__m128, set1_ps, float, (__m128) { __a, __a, __a, __a })
__TDCC_CONVERT (__m128d, set1_pd, double, (__m128d) { __a, __a })
__TDCC_FLOATS (__m128, float, __v4si, ps, ss, 32)
__TDCC_FLOATS (__m128d, double, __v2di, pd, sd, 64)

/* Floats. */
__TDCC_PICK (__m128, move_ss, __m128, 4, 1, 2, 3)
__TDCC_PICK (__m128, unpacklo_ps, __m128, 0, 4, 1, 5)
__TDCC_PICK (__m128, unpackhi_ps, __m128, 2, 6, 3, 7)
__TDCC_PICK (__m128, movelh_ps, __m128, 0, 1, 4, 5)
__TDCC_PICK (__m128, movehl_ps, __m128, 6, 7, 2, 3)
__TDCC_CONVERT (__m128, sqrt_ss, __m128, __a[0] = __builtin_elementwise_sqrt (__a[0]), __a)
__TDCC_CONVERT (__m128, rcp_ps, __m128, __builtin_ia32_rcpps (__a))
__TDCC_CONVERT (__m128, rsqrt_ps, __m128, __builtin_ia32_rsqrtps (__a))
__TDCC_CONVERT (__m128, rcp_ss, __m128, _mm_move_ss (__a, _mm_rcp_ps (__a)))
__TDCC_CONVERT (__m128, rsqrt_ss, __m128, _mm_move_ss (__a, _mm_rsqrt_ps (__a)))
__TDCC_INLINE __m128 _mm_setr_ps (float __a, float __b, float __c, float __d) { return (__m128) { __a, __b, __c, __d }; }
__TDCC_INLINE __m128 _mm_set_ps (float __d, float __c, float __b, float __a) { return (__m128) { __a, __b, __c, __d }; }
#define _MM_SHUFFLE(d, c, b, a) ((d) << 6 | (c) << 4 | (b) << 2 | (a))
#define _mm_shuffle_ps(a, b, n) __builtin_shufflevector ((__m128) (a), (__m128) (b), \
  __TDCC_FIELD (n, 0), __TDCC_FIELD (n, 1), 4 + __TDCC_FIELD (n, 2), 4 + __TDCC_FIELD (n, 3))
__TDCC_CONVERT (__m128, loadr_ps, const float *, _mm_shuffle_ps (_mm_load_ps (__a), _mm_load_ps (__a), 0x1b))
__TDCC_STORE (storer_ps, float, __m128, _mm_store_ps (__p, _mm_shuffle_ps (__a, __a, 0x1b)))
#define _MM_TRANSPOSE4_PS(r0, r1, r2, r3) do { \
    __m128 __low01 = _mm_unpacklo_ps (r0, r1), __low23 = _mm_unpacklo_ps (r2, r3); \
    __m128 __high01 = _mm_unpackhi_ps (r0, r1), __high23 = _mm_unpackhi_ps (r2, r3); \
    (r0) = _mm_movelh_ps (__low01, __low23), (r1) = _mm_movehl_ps (__low23, __low01); \
    (r2) = _mm_movelh_ps (__high01, __high23), (r3) = _mm_movehl_ps (__high23, __high01); \
  } while (0)

/* Doubles. */
__TDCC_PICK (__m128d, move_sd, __m128d, 2, 1)
__TDCC_PICK (__m128d, unpacklo_pd, __m128d, 0, 2)
__TDCC_PICK (__m128d, unpackhi_pd, __m128d, 1, 3)
__TDCC_BINARY (__m128d, sqrt_sd, __a[0] = __builtin_elementwise_sqrt (__b[0]), __a)
__TDCC_MIXED (__m128d, setr_pd, double, double, (__m128d) { __a, __b })
__TDCC_MIXED (__m128d, set_pd, double, double, (__m128d) { __b, __a })
#define _MM_SHUFFLE2(b, a) ((b) << 1 | (a))
#define _mm_shuffle_pd(a, b, n) __builtin_shufflevector ((__m128d) (a), (__m128d) (b), (n) & 1, 2 + ((n) >> 1 & 1))
__TDCC_CONVERT (__m128d, loadr_pd, const double *, (__m128d) { __a[1], __a[0] })
__TDCC_MIXED (__m128d, loadl_pd, __m128d, const double *, __a[0] = __TDCC_AT (double, __b), __a)
__TDCC_MIXED (__m128d, loadh_pd, __m128d, const double *, __a[1] = __TDCC_AT (double, __b), __a)
__TDCC_STORE (storer_pd, double, __m128d, _mm_store_pd (__p, _mm_shuffle_pd (__a, __a, 1)))
__TDCC_STORE (storel_pd, double, __m128d, __TDCC_AT (double, __p) = __a[0])
__TDCC_STORE (storeh_pd, double, __m128d, __TDCC_AT (double, __p) = __a[1])
__TDCC_MIXED (__m128, loadl_pi, __m128, const __m64 *, _mm_loadl_pd ((__m128d) __a, (const double *) __b))
__TDCC_MIXED (__m128, loadh_pi, __m128, const __m64 *, _mm_loadh_pd ((__m128d) __a, (const double *) __b))
__TDCC_STORE (storel_pi, __m64, __m128, _mm_storel_pd ((double *) __p, (__m128d) __a))
__TDCC_STORE (storeh_pi, __m64, __m128, _mm_storeh_pd ((double *) __p, (__m128d) __a))

/* Conversions and casts. */
__TDCC_CONVERT (__m128, cvtepi32_ps, __m128i, __builtin_convertvector ((__v4si) __a, __m128))
__TDCC_CONVERT (__m128d, cvtepi32_pd, __m128i,
  __builtin_convertvector (__builtin_shufflevector ((__v4si) __a, (__v4si) __a, 0, 1), __m128d))
__TDCC_CONVERT (__m128d, cvtps_pd, __m128, __builtin_convertvector (__builtin_shufflevector (__a, __a, 0, 1), __m128d))
__TDCC_CONVERT (__m128, cvtpd_ps, __m128d, __builtin_ia32_cvtpd2ps (__a))
__TDCC_CONVERT (__m128i, cvtps_epi32, __m128, __builtin_ia32_cvtps2dq (__a))
__TDCC_CONVERT (__m128i, cvttps_epi32, __m128, __builtin_ia32_cvttps2dq (__a))
__TDCC_CONVERT (__m128i, cvtpd_epi32, __m128d, __builtin_ia32_cvtpd2dq (__a))
__TDCC_CONVERT (__m128i, cvttpd_epi32, __m128d, __builtin_ia32_cvttpd2dq (__a))
__TDCC_MIXED (__m128, cvtsd_ss, __m128, __m128d, __a[0] = __b[0], __a)
__TDCC_MIXED (__m128d, cvtss_sd, __m128d, __m128, __a[0] = __b[0], __a)
__TDCC_CONVERT (__m128i, cvtsi32_si128, int, (__v4si) { __a })
__TDCC_CONVERT (__m128i, cvtsi64_si128, long long, (__v2di) { __a })
__TDCC_CONVERT (int, cvtsi128_si32, __m128i, ((__v4si) __a)[0])
__TDCC_CONVERT (long long, cvtsi128_si64, __m128i, __a[0])
__TDCC_CONVERT (__m128, castpd_ps, __m128d, __a)
__TDCC_CONVERT (__m128, castsi128_ps, __m128i, __a)
__TDCC_CONVERT (__m128d, castps_pd, __m128, __a)
__TDCC_CONVERT (__m128d, castsi128_pd, __m128i, __a)
__TDCC_CONVERT (__m128i, castps_si128, __m128, __a)
__TDCC_CONVERT (__m128i, castpd_si128, __m128d, __a)

/* Integers. A shift by the width or more moves all bits out. */
#define __TDCC_SUMS(bits, lanes) \
  __TDCC_OPERATOR (__m128i, add_epi##bits, lanes, +) __TDCC_OPERATOR (__m128i, sub_epi##bits, lanes, -)
#define __TDCC_TESTS(bits, lanes) __TDCC_OPERATOR (__m128i, cmpeq_epi##bits, lanes, ==) \
  __TDCC_OPERATOR (__m128i, cmpgt_epi##bits, lanes, >) __TDCC_OPERATOR (__m128i, cmplt_epi##bits, lanes, <)
#define __TDCC_SATURATING(kind, lanes) \
  __TDCC_CALL (adds_##kind, lanes, __builtin_elementwise_add_sat) __TDCC_CALL (subs_##kind, lanes, __builtin_elementwise_sub_sat)
#define __TDCC_EXTREMES(kind, lanes) \
  __TDCC_CALL (min_##kind, lanes, __builtin_elementwise_min) __TDCC_CALL (max_##kind, lanes, __builtin_elementwise_max)
#define __TDCC_SHIFTS(bits, lanes, letter) \
  __TDCC_CALL (sll_epi##bits, lanes, __builtin_ia32_psll##letter##128) \
  __TDCC_CALL (srl_epi##bits, lanes, __builtin_ia32_psrl##letter##128) \
  __TDCC_MIXED (__m128i, slli_epi##bits, __m128i, int, (unsigned) __b < bits ? (lanes) __a << __b : (lanes) { 0 }) \
  __TDCC_MIXED (__m128i, srli_epi##bits, __m128i, int, (unsigned) __b < bits ? (lanes) __a >> __b : (lanes) { 0 })
#define __TDCC_SIGNED_SHIFTS(bits, lanes, letter) \
  __TDCC_CALL (sra_epi##bits, lanes, __builtin_ia32_psra##letter##128) \
  __TDCC_MIXED (__m128i, srai_epi##bits, __m128i, int, (lanes) __a >> ((unsigned) __b < bits ? __b : bits - 1))
__TDCC_LOGIC (__m128i, si128)
__TDCC_SUMS (8, __v16qu) __TDCC_SUMS (16, __v8hu) __TDCC_SUMS (32, __v4su) __TDCC_SUMS (64, __v2du)
__TDCC_TESTS (8, __v16qs) __TDCC_TESTS (16, __v8hi) __TDCC_TESTS (32, __v4si)
__TDCC_SATURATING (epi8, __v16qs) __TDCC_SATURATING (epu8, __v16qu)
__TDCC_SATURATING (epi16, __v8hi) __TDCC_SATURATING (epu16, __v8hu)
__TDCC_EXTREMES (epu8, __v16qu) __TDCC_EXTREMES (epi16, __v8hi)
__TDCC_SHIFTS (16, __v8hu, w) __TDCC_SHIFTS (32, __v4su, d) __TDCC_SHIFTS (64, __v2du, q)
__TDCC_SIGNED_SHIFTS (16, __v8hi, w) __TDCC_SIGNED_SHIFTS (32, __v4si, d)
__TDCC_OPERATOR (__m128i, mullo_epi16, __v8hu, *)
__TDCC_CALL (mulhi_epi16, __v8hi, __builtin_ia32_pmulhw128)
__TDCC_CALL (mulhi_epu16, __v8hi, __builtin_ia32_pmulhuw128)
__TDCC_CALL (mul_epu32, __v4si, __builtin_ia32_pmuludq128)
__TDCC_CALL (madd_epi16, __v8hi, __builtin_ia32_pmaddwd128)
__TDCC_CALL (avg_epu8, __v16qi, __builtin_ia32_pavgb128)
__TDCC_CALL (avg_epu16, __v8hi, __builtin_ia32_pavgw128)
__TDCC_CALL (sad_epu8, __v16qi, __builtin_ia32_psadbw128)
__TDCC_CALL (packs_epi16, __v8hi, __builtin_ia32_packsswb128)
__TDCC_CALL (packs_epi32, __v4si, __builtin_ia32_packssdw128)
__TDCC_CALL (packus_epi16, __v8hi, __builtin_ia32_packuswb128)
__TDCC_CONVERT (int, movemask_epi8, __m128i, __builtin_ia32_pmovmskb128 ((__v16qi) __a))

__TDCC_PICK (__m128i, unpacklo_epi8, __v16qi, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23)
__TDCC_PICK (__m128i, unpackhi_epi8, __v16qi, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31)
__TDCC_PICK (__m128i, unpacklo_epi16, __v8hi, 0, 8, 1, 9, 2, 10, 3, 11)
__TDCC_PICK (__m128i, unpackhi_epi16, __v8hi, 4, 12, 5, 13, 6, 14, 7, 15)
__TDCC_PICK (__m128i, unpacklo_epi32, __v4si, 0, 4, 1, 5)
__TDCC_PICK (__m128i, unpackhi_epi32, __v4si, 2, 6, 3, 7)
__TDCC_PICK (__m128i, unpacklo_epi64, __v2di, 0, 2)
__TDCC_PICK (__m128i, unpackhi_epi64, __v2di, 1, 3)
__TDCC_CONVERT (__m128i, move_epi64, __m128i, __builtin_shufflevector (__a, (__m128i) { 0 }, 0, 2))
#define __TDCC_FIELDS(n, i) i + __TDCC_FIELD (n, 0), i + __TDCC_FIELD (n, 1), i + __TDCC_FIELD (n, 2), i + __TDCC_FIELD (n, 3)
#define __TDCC_REORDER(lanes, a, ...) ((__m128i) __builtin_shufflevector ((lanes) (a), (lanes) { 0 }, __VA_ARGS__))
#define _mm_shuffle_epi32(a, n) __TDCC_REORDER (__v4si, a, __TDCC_FIELDS (n, 0))
#define _mm_shufflelo_epi16(a, n) __TDCC_REORDER (__v8hi, a, __TDCC_FIELDS (n, 0), 4, 5, 6, 7)
#define _mm_shufflehi_epi16(a, n) __TDCC_REORDER (__v8hi, a, 0, 1, 2, 3, __TDCC_FIELDS (n, 4))
/* Sixteen bytes of `high` above `low`, from the byte n on. */
#define __TDCC_PLUS(n, i) (n) + i
#define __TDCC_WINDOW(low, high, n) ((__m128i) __builtin_shufflevector ((__v16qi) (low), (__v16qi) (high), \
  __TDCC_LANES8 (__TDCC_PLUS, n, 0), __TDCC_LANES8 (__TDCC_PLUS, n, 8)))
#define __TDCC_BYTES(n) (((n) & 255) < 16 ? (n) & 255 : 16)
#define _mm_srli_si128(a, n) __TDCC_WINDOW (a, (__v16qi) { 0 }, __TDCC_BYTES (n))
#define _mm_slli_si128(a, n) __TDCC_WINDOW ((__v16qi) { 0 }, a, 16 - __TDCC_BYTES (n))
#define _mm_extract_epi16(a, n) ((int) ((__v8hu) (a))[(n) & 7])
#define __TDCC_INSERT(lanes, a, value, n) (__extension__ ({ \
    lanes __tdcc_lanes = (lanes) (a); __tdcc_lanes[n] = (value); (__m128i) __tdcc_lanes; }))
#define _mm_insert_epi16(a, value, n) __TDCC_INSERT (__v8hu, a, value, (n) & 7)

#define __TDCC_UP4(type, x) type x##0, type x##1, type x##2, type x##3
#define __TDCC_DOWN4(type, x) type x##3, type x##2, type x##1, type x##0
#define __TDCC_UP8(type, x) __TDCC_UP4 (type, x##a), __TDCC_UP4 (type, x##b)
#define __TDCC_DOWN8(type, x) __TDCC_DOWN4 (type, x##b), __TDCC_DOWN4 (type, x##a)
#define __TDCC_UP16(type, x) __TDCC_UP8 (type, x##a), __TDCC_UP8 (type, x##b)
#define __TDCC_DOWN16(type, x) __TDCC_DOWN8 (type, x##b), __TDCC_DOWN8 (type, x##a)
#define __TDCC_SETS(type, kind, lanes, lane, count) \
  __TDCC_INLINE type _mm_setr_##kind (__TDCC_UP##count (lane, __e)) { return (type) (lanes) { __TDCC_UP##count (, __e) }; } \
  __TDCC_INLINE type _mm_set_##kind (__TDCC_DOWN##count (lane, __e)) { return (type) (lanes) { __TDCC_UP##count (, __e) }; } \
  __TDCC_CONVERT (type, set1_##kind, lane, (lanes) { 0 } | __a)
__TDCC_SETS (__m128i, epi8, __v16qi, char, 16)
__TDCC_SETS (__m128i, epi16, __v8hi, short, 8)
__TDCC_SETS (__m128i, epi32, __v4si, int, 4)
__TDCC_MIXED (__m128i, set_epi64x, long long, long long, (__m128i) { __b, __a })
__TDCC_CONVERT (__m128i, set1_epi64x, long long, (__m128i) { __a, __a })

__TDCC_CONVERT (__m128i, load_si128, const __m128i *, *__a)
__TDCC_CONVERT (__m128i, loadu_si128, const __m128i_u *, *__a)
__TDCC_CONVERT (__m128i, loadl_epi64, const __m128i_u *, (__m128i) { __TDCC_AT (long long, __a) })
__TDCC_CONVERT (__m128i, loadu_si64, const void *, (__m128i) { __TDCC_AT (long long, __a) })
__TDCC_CONVERT (__m128i, loadu_si32, const void *, (__v4si) { __TDCC_AT (int, __a) })
__TDCC_CONVERT (__m128i, loadu_si16, const void *, (__v4si) { __TDCC_AT (unsigned short, __a) })
__TDCC_STORE (store_si128, __m128i, __m128i, *__p = __a)
__TDCC_STORE (storeu_si128, __m128i_u, __m128i, *__p = __a)
__TDCC_STORE (storel_epi64, __m128i_u, __m128i, __TDCC_AT (long long, __p) = __a[0])
__TDCC_STORE (storeu_si64, void, __m128i, __TDCC_AT (long long, __p) = __a[0])
__TDCC_STORE (storeu_si32, void, __m128i, __TDCC_AT (int, __p) = ((__v4si) __a)[0])
__TDCC_STORE (storeu_si16, void, __m128i, __TDCC_AT (short, __p) = ((__v8hi) __a)[0])
/* Going past the cache is only a hint, so these are plain stores. */
__TDCC_STORE (stream_si128, __m128i, __m128i, *__p = __a)
__TDCC_STORE (stream_si32, int, int, *__p = __a)
__TDCC_STORE (stream_si64, long long, long long, *__p = __a)
__TDCC_INLINE void _mm_maskmoveu_si128 (__m128i __a, __m128i __mask, char *__p) {
  int __i;
  for (__i = 0; __i < 16; __i++)
    if (((__v16qs) __mask)[__i] < 0)
      __p[__i] = ((__v16qi) __a)[__i];
}

/* The cache, and the control and status register. */
enum _mm_hint { _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0 };
#define _mm_prefetch(p, hint) __builtin_prefetch (p, (hint) >> 2 & 1, (hint) & 3)
__TDCC_INLINE void _mm_pause (void) { __builtin_ia32_pause (); }
__TDCC_INLINE void _mm_sfence (void) { __builtin_ia32_sfence (); }
__TDCC_INLINE void _mm_lfence (void) { __builtin_ia32_lfence (); }
__TDCC_INLINE void _mm_mfence (void) { __builtin_ia32_mfence (); }
__TDCC_INLINE void _mm_clflush (const void *__p) { __asm__ __volatile__ ("clflush %0" : : "m" (*(const char *) __p) : "memory"); }
__TDCC_INLINE void _mm_setcsr (unsigned __bits) { __asm__ __volatile__ ("ldmxcsr %0" : : "m" (__bits) : "memory"); }
__TDCC_INLINE unsigned _mm_getcsr (void) {
  unsigned __bits;
  __asm__ __volatile__ ("stmxcsr %0" : "=m" (__bits) : : "memory");
  return __bits;
}
#define _MM_EXCEPT_INVALID 0x0001
#define _MM_EXCEPT_DENORM 0x0002
#define _MM_EXCEPT_DIV_ZERO 0x0004
#define _MM_EXCEPT_OVERFLOW 0x0008
#define _MM_EXCEPT_UNDERFLOW 0x0010
#define _MM_EXCEPT_INEXACT 0x0020
#define _MM_EXCEPT_MASK 0x003f
#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000
#define __TDCC_CONTROL(get, set, mask) \
  __TDCC_INLINE unsigned get (void) { return _mm_getcsr () & mask; } \
  __TDCC_INLINE void set (unsigned __bits) { _mm_setcsr ((_mm_getcsr () & ~mask) | __bits); }
__TDCC_CONTROL (_MM_GET_EXCEPTION_STATE, _MM_SET_EXCEPTION_STATE, _MM_EXCEPT_MASK)
__TDCC_CONTROL (_MM_GET_EXCEPTION_MASK, _MM_SET_EXCEPTION_MASK, _MM_MASK_MASK)
__TDCC_CONTROL (_MM_GET_ROUNDING_MODE, _MM_SET_ROUNDING_MODE, _MM_ROUND_MASK)
__TDCC_CONTROL (_MM_GET_FLUSH_ZERO_MODE, _MM_SET_FLUSH_ZERO_MODE, _MM_FLUSH_ZERO_MASK)

/* Second names. */
#define _mm_set_ps1 _mm_set1_ps
#define _mm_set_pd1 _mm_set1_pd
#define _mm_load_ps1 _mm_load1_ps
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_ps1 _mm_store1_ps
#define _mm_store_pd1 _mm_store1_pd
#define _mm_bslli_si128 _mm_slli_si128
#define _mm_bsrli_si128 _mm_srli_si128
#define _mm_cvt_ss2si _mm_cvtss_si32
#define _mm_cvtt_ss2si _mm_cvttss_si32
#define _mm_cvt_si2ss _mm_cvtsi32_ss
#define _mm_cvtsi64x_ss _mm_cvtsi64_ss
#define _mm_cvtsi64x_sd _mm_cvtsi64_sd
#define _mm_cvtsi64x_si128 _mm_cvtsi64_si128
#define _mm_cvtss_si64x _mm_cvtss_si64
#define _mm_cvttss_si64x _mm_cvttss_si64
#define _mm_cvtsd_si64x _mm_cvtsd_si64
#define _mm_cvttsd_si64x _mm_cvttsd_si64
#define _mm_cvtsi128_si64x _mm_cvtsi128_si64

#include <mmintrin.h>
#endif
