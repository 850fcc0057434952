/* MMX, computed in the low half of an SSE register, so the x87 registers stay untouched. */
#include <emmintrin.h>
#ifndef _MMINTRIN_H_INCLUDED
#define _MMINTRIN_H_INCLUDED

__TDCC_VECTOR (char, __v8qi, 8);
__TDCC_VECTOR (short, __v4hi, 8);
__TDCC_VECTOR (int, __v2si, 8);
__TDCC_CONVERT (__m128i, movpi64_epi64, __m64, (__m128i) { (long long) __a })
__TDCC_CONVERT (__m64, movepi64_pi64, __m128i, __a[0])
#define __TDCC_WIDE _mm_movpi64_epi64
#define __TDCC_LOW _mm_movepi64_pi64

#define __TDCC_HALF(name, whole) __TDCC_BINARY (__m64, name, __TDCC_LOW (_mm_##whole (__TDCC_WIDE (__a), __TDCC_WIDE (__b))))
#define __TDCC_SAME(name, kind) __TDCC_HALF (name##_##kind, name##_e##kind)
#define __TDCC_WIDTH(kind) __TDCC_SAME (add, kind) __TDCC_SAME (sub, kind) __TDCC_SAME (cmpeq, kind) \
  __TDCC_SAME (cmpgt, kind) __TDCC_SAME (unpacklo, kind) \
  __TDCC_BINARY (__m64, unpackhi_##kind, _mm_unpacklo_e##kind (__TDCC_WIDE (__a), __TDCC_WIDE (__b))[1])
#define __TDCC_SHIFT(name, kind, whole) __TDCC_HALF (name##_##kind, name##_##whole) \
  __TDCC_MIXED (__m64, name##i_##kind, __m64, int, __TDCC_LOW (_mm_##name##i_##whole (__TDCC_WIDE (__a), __b)))
#define __TDCC_PACK(name, whole) __TDCC_BINARY (__m64, name, __TDCC_LOW (_mm_##whole (_mm_setr_epi64 (__a, __b), _mm_setzero_si128 ())))

__TDCC_MIXED (__m128i, setr_epi64, __m64, __m64, (__m128i) { (long long) __a, (long long) __b })
__TDCC_MIXED (__m128i, set_epi64, __m64, __m64, _mm_setr_epi64 (__b, __a))
__TDCC_CONVERT (__m128i, set1_epi64, __m64, _mm_setr_epi64 (__a, __a))
__TDCC_WIDTH (pi8) __TDCC_WIDTH (pi16) __TDCC_WIDTH (pi32)
__TDCC_SAME (adds, pi8) __TDCC_SAME (adds, pu8) __TDCC_SAME (adds, pi16) __TDCC_SAME (adds, pu16)
__TDCC_SAME (subs, pi8) __TDCC_SAME (subs, pu8) __TDCC_SAME (subs, pi16) __TDCC_SAME (subs, pu16)
__TDCC_SAME (mullo, pi16) __TDCC_SAME (mulhi, pi16) __TDCC_SAME (mulhi, pu16) __TDCC_SAME (madd, pi16)
__TDCC_SAME (min, pu8) __TDCC_SAME (max, pu8) __TDCC_SAME (min, pi16) __TDCC_SAME (max, pi16)
__TDCC_SAME (avg, pu8) __TDCC_SAME (avg, pu16) __TDCC_SAME (sad, pu8)
__TDCC_HALF (add_si64, add_epi64) __TDCC_HALF (sub_si64, sub_epi64) __TDCC_HALF (mul_su32, mul_epu32)
__TDCC_HALF (and_si64, and_si128) __TDCC_HALF (andnot_si64, andnot_si128)
__TDCC_HALF (or_si64, or_si128) __TDCC_HALF (xor_si64, xor_si128)
__TDCC_SHIFT (sll, pi16, epi16) __TDCC_SHIFT (sll, pi32, epi32) __TDCC_SHIFT (sll, si64, epi64)
__TDCC_SHIFT (srl, pi16, epi16) __TDCC_SHIFT (srl, pi32, epi32) __TDCC_SHIFT (srl, si64, epi64)
__TDCC_SHIFT (sra, pi16, epi16) __TDCC_SHIFT (sra, pi32, epi32)
__TDCC_PACK (packs_pi16, packs_epi16) __TDCC_PACK (packs_pi32, packs_epi32) __TDCC_PACK (packs_pu16, packus_epi16)
__TDCC_SETS (__m64, pi8, __v8qi, char, 8)
__TDCC_SETS (__m64, pi16, __v4hi, short, 4)
__TDCC_MIXED (__m64, setr_pi32, int, int, (__v2si) { __a, __b })
__TDCC_MIXED (__m64, set_pi32, int, int, (__v2si) { __b, __a })
__TDCC_CONVERT (__m64, set1_pi32, int, (__v2si) { __a, __a })
__TDCC_INLINE __m64 _mm_setzero_si64 (void) { return (__m64) 0LL; }
__TDCC_INLINE void _mm_empty (void) {}
__TDCC_CONVERT (int, movemask_pi8, __m64, _mm_movemask_epi8 (__TDCC_WIDE (__a)))
#define _mm_extract_pi16(a, n) _mm_extract_epi16 (__TDCC_WIDE (a), (n) & 3)
#define _mm_insert_pi16(a, value, n) __TDCC_LOW (_mm_insert_epi16 (__TDCC_WIDE (a), value, (n) & 3))
#define _mm_shuffle_pi16(a, n) __TDCC_LOW (_mm_shufflelo_epi16 (__TDCC_WIDE (a), n))
__TDCC_STORE (stream_pi, __m64, __m64, *__p = __a)
__TDCC_INLINE void _mm_maskmove_si64 (__m64 __a, __m64 __mask, char *__p) {
  _mm_maskmoveu_si128 (__TDCC_WIDE (__a), __TDCC_WIDE (__mask), __p);
}

__TDCC_CONVERT (__m64, cvtsi32_si64, int, (__v2si) { __a })
__TDCC_CONVERT (int, cvtsi64_si32, __m64, ((__v2si) __a)[0])
__TDCC_CONVERT (__m64, cvtsi64_m64, long long, __a)
__TDCC_CONVERT (long long, cvtm64_si64, __m64, __a)
__TDCC_CONVERT (__m64, cvtps_pi32, __m128, __TDCC_LOW (_mm_cvtps_epi32 (_mm_movelh_ps (__a, __a))))
__TDCC_CONVERT (__m64, cvttps_pi32, __m128, __TDCC_LOW (_mm_cvttps_epi32 (_mm_movelh_ps (__a, __a))))
__TDCC_CONVERT (__m64, cvtpd_pi32, __m128d, __TDCC_LOW (_mm_cvtpd_epi32 (__a)))
__TDCC_CONVERT (__m64, cvttpd_pi32, __m128d, __TDCC_LOW (_mm_cvttpd_epi32 (__a)))
__TDCC_CONVERT (__m64, cvtps_pi16, __m128, __TDCC_LOW (_mm_packs_epi32 (_mm_cvtps_epi32 (__a), _mm_setzero_si128 ())))
__TDCC_CONVERT (__m64, cvtps_pi8, __m128, _mm_packs_pi16 (_mm_cvtps_pi16 (__a), _mm_setzero_si64 ()))
__TDCC_CONVERT (__m128d, cvtpi32_pd, __m64, _mm_cvtepi32_pd (__TDCC_WIDE (__a)))
__TDCC_MIXED (__m128, cvtpi32x2_ps, __m64, __m64, _mm_cvtepi32_ps (_mm_setr_epi64 (__a, __b)))
__TDCC_MIXED (__m128, cvtpi32_ps, __m128, __m64, _mm_shuffle_ps (_mm_cvtpi32x2_ps (__b, __b), __a, 0xe4))
#define __TDCC_FLOATS_OF(name, lanes) __TDCC_CONVERT (__m128, name, __m64, __builtin_convertvector ( \
  __builtin_shufflevector ((lanes) __TDCC_WIDE (__a), (lanes) { 0 }, 0, 1, 2, 3), __m128))
__TDCC_FLOATS_OF (cvtpi8_ps, __v16qs) __TDCC_FLOATS_OF (cvtpu8_ps, __v16qu)
__TDCC_FLOATS_OF (cvtpi16_ps, __v8hi) __TDCC_FLOATS_OF (cvtpu16_ps, __v8hu)

/* Second names. */
#define _mm_cvt_pi2ps _mm_cvtpi32_ps
#define _mm_cvt_ps2pi _mm_cvtps_pi32
#define _mm_cvtt_ps2pi _mm_cvttps_pi32
#define _mm_cvtsi64x_si64 _mm_cvtsi64_m64
#define _mm_set_pi64x _mm_cvtsi64_m64
#define _mm_cvtsi64_si64x _mm_cvtm64_si64
#define _m_empty _mm_empty
#define _m_from_int _mm_cvtsi32_si64
#define _m_from_int64 _mm_cvtsi64_m64
#define _m_to_int _mm_cvtsi64_si32
#define _m_to_int64 _mm_cvtm64_si64
#define _m_packssdw _mm_packs_pi32
#define _m_packsswb _mm_packs_pi16
#define _m_packuswb _mm_packs_pu16
#define _m_paddb _mm_add_pi8
#define _m_paddw _mm_add_pi16
#define _m_paddd _mm_add_pi32
#define _m_psubb _mm_sub_pi8
#define _m_psubw _mm_sub_pi16
#define _m_psubd _mm_sub_pi32
#define _m_pcmpeqb _mm_cmpeq_pi8
#define _m_pcmpeqw _mm_cmpeq_pi16
#define _m_pcmpeqd _mm_cmpeq_pi32
#define _m_pcmpgtb _mm_cmpgt_pi8
#define _m_pcmpgtw _mm_cmpgt_pi16
#define _m_pcmpgtd _mm_cmpgt_pi32
#define _m_paddsb _mm_adds_pi8
#define _m_paddsw _mm_adds_pi16
#define _m_psubsb _mm_subs_pi8
#define _m_psubsw _mm_subs_pi16
#define _m_paddusb _mm_adds_pu8
#define _m_paddusw _mm_adds_pu16
#define _m_psubusb _mm_subs_pu8
#define _m_psubusw _mm_subs_pu16
#define _m_pand _mm_and_si64
#define _m_pandn _mm_andnot_si64
#define _m_por _mm_or_si64
#define _m_pxor _mm_xor_si64
#define _m_pmaddwd _mm_madd_pi16
#define _m_pmulhw _mm_mulhi_pi16
#define _m_pmullw _mm_mullo_pi16
#define _m_pmulhuw _mm_mulhi_pu16
#define _m_psllw _mm_sll_pi16
#define _m_pslld _mm_sll_pi32
#define _m_psllq _mm_sll_si64
#define _m_psrlw _mm_srl_pi16
#define _m_psrld _mm_srl_pi32
#define _m_psrlq _mm_srl_si64
#define _m_psllwi _mm_slli_pi16
#define _m_pslldi _mm_slli_pi32
#define _m_psllqi _mm_slli_si64
#define _m_psrlwi _mm_srli_pi16
#define _m_psrldi _mm_srli_pi32
#define _m_psrlqi _mm_srli_si64
#define _m_psraw _mm_sra_pi16
#define _m_psrad _mm_sra_pi32
#define _m_psrawi _mm_srai_pi16
#define _m_psradi _mm_srai_pi32
#define _m_punpcklbw _mm_unpacklo_pi8
#define _m_punpcklwd _mm_unpacklo_pi16
#define _m_punpckldq _mm_unpacklo_pi32
#define _m_punpckhbw _mm_unpackhi_pi8
#define _m_punpckhwd _mm_unpackhi_pi16
#define _m_punpckhdq _mm_unpackhi_pi32
#define _m_maskmovq _mm_maskmove_si64
#define _m_pavgb _mm_avg_pu8
#define _m_pavgw _mm_avg_pu16
#define _m_pextrw _mm_extract_pi16
#define _m_pinsrw _mm_insert_pi16
#define _m_pmaxsw _mm_max_pi16
#define _m_pmaxub _mm_max_pu8
#define _m_pminsw _mm_min_pi16
#define _m_pminub _mm_min_pu8
#define _m_pmovmskb _mm_movemask_pi8
#define _m_psadbw _mm_sad_pu8
#define _m_pshufw _mm_shuffle_pi16
#endif
