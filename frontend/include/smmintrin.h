/* The extensions after SSE2 that work on 128 bits or on scalars. Most are `asm` statements, so they
   need no -m flag, and the program must see to it that the processor has them. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED
#include <emmintrin.h>

/* The operands' order differs between the two syntaxes. */
#define __TDCC_OPERANDS2(first, second) " {" second ", " first "|" first ", " second "}"
#define __TDCC_OPERANDS3(first, second, third) " {" third ", " second ", " first "|" first ", " second ", " third "}"
#define __TDCC_ASM1(to, name, from, mnemonic) __TDCC_INLINE to _mm_##name (from __a) { \
    to __r; __asm__ __volatile__ (#mnemonic __TDCC_OPERANDS2 ("%0", "%1") : "=x" (__r) : "x" (__a)); return __r; }
#define __TDCC_ASM2(type, name, mnemonic) __TDCC_INLINE type _mm_##name (type __a, type __b) { \
    __asm__ __volatile__ (#mnemonic __TDCC_OPERANDS2 ("%0", "%1") : "+x" (__a) : "x" (__b)); return __a; }
#define __TDCC_INTS(name, mnemonic) __TDCC_ASM2 (__m128i, name, mnemonic)
/* The third operand is always xmm0. */
#define __TDCC_ASM3(type, name, mnemonic) __TDCC_INLINE type _mm_##name (type __a, type __b, type __c) { \
    register type __third __asm__ ("xmm0") = __c; \
    __asm__ __volatile__ (#mnemonic __TDCC_OPERANDS3 ("%0", "%1", "%2") : "+&x" (__a) : "x" (__b), "x" (__third)); return __a; }
#define __TDCC_IMMEDIATE(type, mnemonic, a, b, n) (__extension__ ({ type __tdcc_result = (a); \
    __asm__ __volatile__ (#mnemonic __TDCC_OPERANDS3 ("%0", "%1", "%2") : "+x" (__tdcc_result) : "x" ((type) (b)), "n" ((n) & 255)); \
    __tdcc_result; }))

/* SSE3. */
#define _MM_DENORMALS_ZERO_OFF 0x0000
#define _MM_DENORMALS_ZERO_ON 0x0040
#define _MM_DENORMALS_ZERO_MASK 0x0040
__TDCC_CONTROL (_MM_GET_DENORMALS_ZERO_MODE, _MM_SET_DENORMALS_ZERO_MODE, _MM_DENORMALS_ZERO_MASK)
__TDCC_ASM2 (__m128, addsub_ps, addsubps) __TDCC_ASM2 (__m128, hadd_ps, haddps) __TDCC_ASM2 (__m128, hsub_ps, hsubps)
__TDCC_ASM2 (__m128d, addsub_pd, addsubpd) __TDCC_ASM2 (__m128d, hadd_pd, haddpd) __TDCC_ASM2 (__m128d, hsub_pd, hsubpd)
__TDCC_CONVERT (__m128, moveldup_ps, __m128, _mm_shuffle_ps (__a, __a, 0xa0))
__TDCC_CONVERT (__m128, movehdup_ps, __m128, _mm_shuffle_ps (__a, __a, 0xf5))
__TDCC_CONVERT (__m128d, movedup_pd, __m128d, _mm_unpacklo_pd (__a, __a))
#define _mm_loaddup_pd _mm_load1_pd
#define _mm_lddqu_si128 _mm_loadu_si128

/* SSSE3. */
__TDCC_INTS (shuffle_epi8, pshufb) __TDCC_INTS (maddubs_epi16, pmaddubsw) __TDCC_INTS (mulhrs_epi16, pmulhrsw)
__TDCC_INTS (hadd_epi16, phaddw) __TDCC_INTS (hadd_epi32, phaddd) __TDCC_INTS (hadds_epi16, phaddsw)
__TDCC_INTS (hsub_epi16, phsubw) __TDCC_INTS (hsub_epi32, phsubd) __TDCC_INTS (hsubs_epi16, phsubsw)
__TDCC_INTS (sign_epi8, psignb) __TDCC_INTS (sign_epi16, psignw) __TDCC_INTS (sign_epi32, psignd)
__TDCC_CONVERT (__m128i, abs_epi8, __m128i, __builtin_elementwise_abs ((__v16qs) __a))
__TDCC_CONVERT (__m128i, abs_epi16, __m128i, __builtin_elementwise_abs ((__v8hi) __a))
__TDCC_CONVERT (__m128i, abs_epi32, __m128i, __builtin_elementwise_abs ((__v4si) __a))
#define _mm_alignr_epi8(a, b, n) __TDCC_IMMEDIATE (__m128i, palignr, a, b, n)
#define __TDCC_HORIZONTAL(name, kind) __TDCC_PACK (name##_##kind, name##_e##kind)
#define __TDCC_SIGNS(kind) __TDCC_SAME (sign, kind) __TDCC_CONVERT (__m64, abs_##kind, __m64, __TDCC_LOW (_mm_abs_e##kind (__TDCC_WIDE (__a))))
__TDCC_HORIZONTAL (hadd, pi16) __TDCC_HORIZONTAL (hadd, pi32) __TDCC_HORIZONTAL (hadds, pi16)
__TDCC_HORIZONTAL (hsub, pi16) __TDCC_HORIZONTAL (hsub, pi32) __TDCC_HORIZONTAL (hsubs, pi16)
__TDCC_SIGNS (pi8) __TDCC_SIGNS (pi16) __TDCC_SIGNS (pi32) __TDCC_SAME (maddubs, pi16) __TDCC_SAME (mulhrs, pi16)
__TDCC_BINARY (__m64, shuffle_pi8, __TDCC_LOW (_mm_shuffle_epi8 (_mm_set1_epi64 (__a), __TDCC_WIDE (__b))))
#define _mm_alignr_pi8(a, b, n) __TDCC_LOW (_mm_srli_si128 (_mm_set_epi64 (a, b), n))

/* SSE4.1. */
__TDCC_EXTREMES (epi8, __v16qs) __TDCC_EXTREMES (epu16, __v8hu) __TDCC_EXTREMES (epi32, __v4si) __TDCC_EXTREMES (epu32, __v4su)
__TDCC_OPERATOR (__m128i, mullo_epi32, __v4su, *)
__TDCC_OPERATOR (__m128i, cmpeq_epi64, __v2di, ==)
__TDCC_INTS (mul_epi32, pmuldq) __TDCC_INTS (packus_epi32, packusdw)
__TDCC_ASM1 (__m128i, minpos_epu16, __m128i, phminposuw)
__TDCC_ASM3 (__m128i, blendv_epi8, pblendvb) __TDCC_ASM3 (__m128, blendv_ps, blendvps) __TDCC_ASM3 (__m128d, blendv_pd, blendvpd)
#define __TDCC_EXTEND(name, from, to, ...) __TDCC_CONVERT (__m128i, cvt##name, __m128i, \
  __builtin_convertvector (__builtin_shufflevector ((from) __a, (from) __a, __VA_ARGS__), to))
#define __TDCC_EXTENSIONS(kind, bytes, words, doublewords) \
  __TDCC_EXTEND (kind##8_epi16, bytes, __v8hi, 0, 1, 2, 3, 4, 5, 6, 7) __TDCC_EXTEND (kind##8_epi32, bytes, __v4si, 0, 1, 2, 3) \
  __TDCC_EXTEND (kind##8_epi64, bytes, __v2di, 0, 1) __TDCC_EXTEND (kind##16_epi32, words, __v4si, 0, 1, 2, 3) \
  __TDCC_EXTEND (kind##16_epi64, words, __v2di, 0, 1) __TDCC_EXTEND (kind##32_epi64, doublewords, __v2di, 0, 1)
__TDCC_EXTENSIONS (epi, __v16qs, __v8hi, __v4si)
__TDCC_EXTENSIONS (epu, __v16qu, __v8hu, __v4su)
__TDCC_MIXED (int, testz_si128, __m128i, __m128i, _mm_movemask_epi8 (_mm_cmpeq_epi8 (__a & __b, _mm_setzero_si128 ())) == 0xffff)
__TDCC_MIXED (int, testc_si128, __m128i, __m128i, _mm_testz_si128 (~__a, __b))
__TDCC_MIXED (int, testnzc_si128, __m128i, __m128i, !_mm_testz_si128 (__a, __b) && !_mm_testc_si128 (__a, __b))
__TDCC_CONVERT (int, test_all_ones, __m128i, _mm_testz_si128 (~__a, ~__a))
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
#define _mm_stream_load_si128 _mm_load_si128
#define _mm_blend_epi16(a, b, n) __TDCC_IMMEDIATE (__m128i, pblendw, a, b, n)
#define _mm_blend_ps(a, b, n) __TDCC_IMMEDIATE (__m128, blendps, a, b, n)
#define _mm_blend_pd(a, b, n) __TDCC_IMMEDIATE (__m128d, blendpd, a, b, n)
#define _mm_dp_ps(a, b, n) __TDCC_IMMEDIATE (__m128, dpps, a, b, n)
#define _mm_dp_pd(a, b, n) __TDCC_IMMEDIATE (__m128d, dppd, a, b, n)
#define _mm_mpsadbw_epu8(a, b, n) __TDCC_IMMEDIATE (__m128i, mpsadbw, a, b, n)
#define _mm_insert_ps(a, b, n) __TDCC_IMMEDIATE (__m128, insertps, a, b, n)
#define _mm_insert_epi8(a, value, n) __TDCC_INSERT (__v16qu, a, value, (n) & 15)
#define _mm_insert_epi32(a, value, n) __TDCC_INSERT (__v4si, a, value, (n) & 3)
#define _mm_insert_epi64(a, value, n) __TDCC_INSERT (__v2di, a, value, (n) & 1)
#define _mm_extract_epi8(a, n) ((int) ((__v16qu) (a))[(n) & 15])
#define _mm_extract_epi32(a, n) ((int) ((__v4si) (a))[(n) & 3])
#define _mm_extract_epi64(a, n) ((long long) ((__v2di) (a))[(n) & 1])
#define _mm_extract_ps _mm_extract_epi32
#define _MM_EXTRACT_FLOAT(to, a, n) { (to) = ((__v4sf) (a))[(n) & 3]; }
#define _MM_MK_INSERTPS_NDX(from, to, zeros) ((from) << 6 | (to) << 4 | (zeros))
#define _MM_PICK_OUT_PS(a, n) _mm_set_ss (((__v4sf) (a))[(n) & 3])
#define _MM_FROUND_TO_NEAREST_INT 0
#define _MM_FROUND_TO_NEG_INF 1
#define _MM_FROUND_TO_POS_INF 2
#define _MM_FROUND_TO_ZERO 3
#define _MM_FROUND_CUR_DIRECTION 4
#define _MM_FROUND_RAISE_EXC 0
#define _MM_FROUND_NO_EXC 8
#define _MM_FROUND_NINT 0
#define _MM_FROUND_FLOOR 1
#define _MM_FROUND_CEIL 2
#define _MM_FROUND_TRUNC 3
#define _MM_FROUND_RINT 4
#define _MM_FROUND_NEARBYINT 12
#define _mm_round_ps(a, n) __TDCC_IMMEDIATE (__m128, roundps, _mm_setzero_ps (), a, n)
#define _mm_round_pd(a, n) __TDCC_IMMEDIATE (__m128d, roundpd, _mm_setzero_pd (), a, n)
#define _mm_round_ss(a, b, n) __TDCC_IMMEDIATE (__m128, roundss, a, b, n)
#define _mm_round_sd(a, b, n) __TDCC_IMMEDIATE (__m128d, roundsd, a, b, n)
#define __TDCC_ROUNDING(name, mode) \
  __TDCC_CONVERT (__m128, name##_ps, __m128, _mm_round_ps (__a, mode)) __TDCC_BINARY (__m128, name##_ss, _mm_round_ss (__a, __b, mode)) \
  __TDCC_CONVERT (__m128d, name##_pd, __m128d, _mm_round_pd (__a, mode)) __TDCC_BINARY (__m128d, name##_sd, _mm_round_sd (__a, __b, mode))
__TDCC_ROUNDING (floor, _MM_FROUND_FLOOR)
__TDCC_ROUNDING (ceil, _MM_FROUND_CEIL)

/* SSE4.2. */
__TDCC_OPERATOR (__m128i, cmpgt_epi64, __v2di, >)
#define __TDCC_CRC(type, bits, data, sum) __TDCC_INLINE type _mm_crc32_u##bits (type __a, data __b) { \
    __asm__ __volatile__ ("crc32" __TDCC_OPERANDS2 (sum, "%1") : "+r" (__a) : "r" (__b)); return __a; }
__TDCC_CRC (unsigned, 8, unsigned char, "%0") __TDCC_CRC (unsigned, 16, unsigned short, "%0")
__TDCC_CRC (unsigned, 32, unsigned, "%0") __TDCC_CRC (unsigned long long, 64, unsigned long long, "%0")
#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0c
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40
/* `output` is the constraint of the one result that is wanted, and the rest is what else changes. */
#define __TDCC_STRINGS(type, mnemonic, output, a, a_length, b, b_length, n, ...) (__extension__ ({ type __tdcc_found; \
    __asm__ __volatile__ (#mnemonic __TDCC_OPERANDS3 ("%1", "%2", "%3") : output (__tdcc_found) \
      : "x" ((__m128i) (a)), "x" ((__m128i) (b)), "n" ((n) & 255), "a" ((int) (a_length)), "d" ((int) (b_length)) : __VA_ARGS__); \
    __tdcc_found; }))
#define _mm_cmpestri(a, la, b, lb, n) __TDCC_STRINGS (int, pcmpestri, "=c", a, la, b, lb, n, "cc")
#define _mm_cmpistri(a, b, n) __TDCC_STRINGS (int, pcmpistri, "=c", a, 0, b, 0, n, "cc")
#define _mm_cmpestrm(a, la, b, lb, n) __TDCC_STRINGS (__m128i, pcmpestrm, "=Yz", a, la, b, lb, n, "cc")
#define _mm_cmpistrm(a, b, n) __TDCC_STRINGS (__m128i, pcmpistrm, "=Yz", a, 0, b, 0, n, "cc")
#define _mm_cmpestra(a, la, b, lb, n) __TDCC_STRINGS (int, pcmpestri, "=@cca", a, la, b, lb, n, "rcx")
#define _mm_cmpistra(a, b, n) __TDCC_STRINGS (int, pcmpistri, "=@cca", a, 0, b, 0, n, "rcx")
#define _mm_cmpestrc(a, la, b, lb, n) __TDCC_STRINGS (int, pcmpestri, "=@ccc", a, la, b, lb, n, "rcx")
#define _mm_cmpistrc(a, b, n) __TDCC_STRINGS (int, pcmpistri, "=@ccc", a, 0, b, 0, n, "rcx")
#define _mm_cmpestro(a, la, b, lb, n) __TDCC_STRINGS (int, pcmpestri, "=@cco", a, la, b, lb, n, "rcx")
#define _mm_cmpistro(a, b, n) __TDCC_STRINGS (int, pcmpistri, "=@cco", a, 0, b, 0, n, "rcx")
#define _mm_cmpestrs(a, la, b, lb, n) __TDCC_STRINGS (int, pcmpestri, "=@ccs", a, la, b, lb, n, "rcx")
#define _mm_cmpistrs(a, b, n) __TDCC_STRINGS (int, pcmpistri, "=@ccs", a, 0, b, 0, n, "rcx")
#define _mm_cmpestrz(a, la, b, lb, n) __TDCC_STRINGS (int, pcmpestri, "=@ccz", a, la, b, lb, n, "rcx")
#define _mm_cmpistrz(a, b, n) __TDCC_STRINGS (int, pcmpistri, "=@ccz", a, 0, b, 0, n, "rcx")

/* AES, carry-less multiplication and SHA. */
__TDCC_INTS (aesenc_si128, aesenc) __TDCC_INTS (aesenclast_si128, aesenclast)
__TDCC_INTS (aesdec_si128, aesdec) __TDCC_INTS (aesdeclast_si128, aesdeclast)
__TDCC_ASM1 (__m128i, aesimc_si128, __m128i, aesimc)
#define _mm_aeskeygenassist_si128(a, n) __TDCC_IMMEDIATE (__m128i, aeskeygenassist, _mm_setzero_si128 (), a, n)
#define _mm_clmulepi64_si128(a, b, n) __TDCC_IMMEDIATE (__m128i, pclmulqdq, a, b, n)
__TDCC_INTS (sha1msg1_epu32, sha1msg1) __TDCC_INTS (sha1msg2_epu32, sha1msg2) __TDCC_INTS (sha1nexte_epu32, sha1nexte)
__TDCC_INTS (sha256msg1_epu32, sha256msg1) __TDCC_INTS (sha256msg2_epu32, sha256msg2)
__TDCC_ASM3 (__m128i, sha256rnds2_epu32, sha256rnds2)
#define _mm_sha1rnds4_epu32(a, b, n) __TDCC_IMMEDIATE (__m128i, sha1rnds4, a, b, n)

/* Scalars: POPCNT, LZCNT, BMI1, BMI2, carries and random numbers. */
#define __TDCC_SCALAR(type, name, parameters, ...) __TDCC_INLINE type name parameters { return __VA_ARGS__; }
#define __TDCC_GATHER(type, name, mnemonic) __TDCC_INLINE type name (type __a, type __b) { \
    __asm__ __volatile__ (#mnemonic __TDCC_OPERANDS3 ("%0", "%1", "%2") : "=r" (__a) : "r" (__a), "r" (__b)); return __a; }
#define __TDCC_CARRY(type, name, step) __TDCC_INLINE unsigned char name (unsigned char __carry, type __a, type __b, type *__p) { \
    type __part; return step (__a, __b, &__part) + step (__part, (type) (__carry != 0), __p); }
#define __TDCC_RANDOM(type, name, mnemonic) __TDCC_INLINE int name (type *__p) { \
    int __is_ready; __asm__ __volatile__ (#mnemonic " %0" : "=r" (*__p), "=@ccc" (__is_ready)); return __is_ready; }
#define __TDCC_SCALARS(type, bits, l) \
  __TDCC_SCALAR (type, _lzcnt_u##bits, (type __a), __a ? __builtin_clz##l (__a) : bits) \
  __TDCC_SCALAR (type, _tzcnt_u##bits, (type __a), __a ? __builtin_ctz##l (__a) : bits) \
  __TDCC_SCALAR (type, _blsi_u##bits, (type __a), __a & -__a) \
  __TDCC_SCALAR (type, _blsr_u##bits, (type __a), __a & (__a - 1)) \
  __TDCC_SCALAR (type, _blsmsk_u##bits, (type __a), __a ^ (__a - 1)) \
  __TDCC_SCALAR (type, _andn_u##bits, (type __a, type __b), ~__a & __b) \
  __TDCC_SCALAR (type, _bzhi_u##bits, (type __a, type __n), (__n & 255) < bits ? __a & (((type) 1 << (__n & 255)) - 1) : __a) \
  __TDCC_SCALAR (type, _bextr_u##bits, (type __a, unsigned __start, unsigned __n), \
    (__start & 255) < bits ? _bzhi_u##bits (__a >> (__start & 255), __n) : 0) \
  __TDCC_SCALAR (type, __tzcnt_u##bits, (type __a), _tzcnt_u##bits (__a)) __TDCC_SCALAR (type, __blsi_u##bits, (type __a), _blsi_u##bits (__a)) \
  __TDCC_SCALAR (type, __blsr_u##bits, (type __a), _blsr_u##bits (__a)) __TDCC_SCALAR (type, __blsmsk_u##bits, (type __a), _blsmsk_u##bits (__a)) \
  __TDCC_SCALAR (type, __andn_u##bits, (type __a, type __b), _andn_u##bits (__a, __b)) \
  __TDCC_SCALAR (type, __bextr_u##bits, (type __a, type __b), _bextr_u##bits (__a, __b, __b >> 8)) \
  __TDCC_GATHER (type, _pdep_u##bits, pdep) __TDCC_GATHER (type, _pext_u##bits, pext) \
  __TDCC_CARRY (type, _addcarry_u##bits, __builtin_add_overflow) __TDCC_CARRY (type, _addcarryx_u##bits, __builtin_add_overflow) \
  __TDCC_CARRY (type, _subborrow_u##bits, __builtin_sub_overflow) \
  __TDCC_RANDOM (type, _rdrand##bits##_step, rdrand) __TDCC_RANDOM (type, _rdseed##bits##_step, rdseed)
__TDCC_SCALARS (unsigned, 32, )
__TDCC_SCALARS (unsigned long long, 64, ll)
__TDCC_RANDOM (unsigned short, _rdrand16_step, rdrand) __TDCC_RANDOM (unsigned short, _rdseed16_step, rdseed)
__TDCC_CONVERT (int, popcnt_u32, unsigned, __builtin_popcount (__a))
__TDCC_CONVERT (long long, popcnt_u64, unsigned long long, __builtin_popcountll (__a))
__TDCC_SCALAR (unsigned long long, _mulx_u64, (unsigned long long __a, unsigned long long __b, unsigned long long *__high),
  *__high = (unsigned __int128) __a * __b >> 64, __a * __b)
__TDCC_SCALAR (unsigned short, __lzcnt16, (unsigned short __a), _lzcnt_u32 (__a) - 16)
__TDCC_SCALAR (unsigned short, __tzcnt_u16, (unsigned short __a), _tzcnt_u32 (__a | 0x10000))
#define __TDCC_ROTATIONS(type, letter, last) \
  __TDCC_SCALAR (type, __rol##letter, (type __a, int __n), __a << (__n & last) | __a >> (-__n & last)) \
  __TDCC_SCALAR (type, __ror##letter, (type __a, int __n), __a >> (__n & last) | __a << (-__n & last))
__TDCC_ROTATIONS (unsigned char, b, 7) __TDCC_ROTATIONS (unsigned short, w, 15)
__TDCC_ROTATIONS (unsigned, d, 31) __TDCC_ROTATIONS (unsigned long long, q, 63)
__TDCC_SCALAR (int, __bsfq, (long long __a), __builtin_ctzll (__a))
__TDCC_SCALAR (int, __bsrq, (long long __a), 63 - __builtin_clzll (__a))
__TDCC_SCALAR (int, _bit_scan_forward, (int __a), __builtin_ctz (__a))
__TDCC_SCALAR (int, _bit_scan_reverse, (int __a), 31 - __builtin_clz (__a))
__TDCC_SCALAR (int, _bswap, (int __a), __builtin_bswap32 (__a))
__TDCC_SCALAR (long long, _bswap64, (long long __a), __builtin_bswap64 (__a))
#define _popcnt32 _mm_popcnt_u32
#define _popcnt64 _mm_popcnt_u64
#define _tzcnt_u16 __tzcnt_u16
#define __bsfd _bit_scan_forward
#define __bsrd _bit_scan_reverse
#define __bswapd _bswap
#define __bswapq _bswap64
#define __popcntd _mm_popcnt_u32
#define __popcntq _mm_popcnt_u64
#define __pause _mm_pause
#define __crc32b _mm_crc32_u8
#define __crc32w _mm_crc32_u16
#define __crc32d _mm_crc32_u32
#define __crc32q _mm_crc32_u64
#define _rotwl(a, n) __rolw (a, n)
#define _rotwr(a, n) __rorw (a, n)
#define _rotl(a, n) __rold (a, n)
#define _rotr(a, n) __rord (a, n)
#define _lrotl(a, n) __rolq (a, n)
#define _lrotr(a, n) __rorq (a, n)
#define __lzcnt32 _lzcnt_u32
#define __lzcnt64 _lzcnt_u64

/* Registers that come in edx and eax. */
#define __TDCC_PAIR(name, parameters, mnemonic, ...) __TDCC_INLINE unsigned long long name parameters { \
    unsigned __low, __high; __asm__ __volatile__ (#mnemonic : "=a" (__low), "=d" (__high) __VA_ARGS__); \
    return (unsigned long long) __high << 32 | __low; }
__TDCC_PAIR (__rdtsc, (void), rdtsc, )
__TDCC_PAIR (__rdtscp, (unsigned *__processor), rdtscp, , "=c" (*__processor))
__TDCC_PAIR (__rdpmc, (int __index), rdpmc, : "c" (__index))
__TDCC_PAIR (_xgetbv, (unsigned __index), xgetbv, : "c" (__index))
#define _rdpmc __rdpmc
#define _rdtsc __rdtsc
#define _rdtscp __rdtscp
#endif
