// As intrinsics.c, for AVX, AVX2, FMA and F16C, and for SSSE3 on 64 bits.
#include "hashes.h"

static union {
    union { __m256 f; __m256d d; __m256i i; } w;
    union { __m128 f; __m128d d; __m128i i; __m64 m; } v, halves[2];
    int ints[8];
} u[8], block[3], ints, longs;
static long long n[32];
static void *const memory = &block[1], *const other = &block[2];

#define SHOW(name, ...) VALUE(#name, _mm##name(__VA_ARGS__))
#define STORE(name, ...) { _mm##name(__VA_ARGS__); note(#name, block, sizeof block); }
#define FOUR(i) n[i], n[i + 1], n[i + 2], n[i + 3]
#define SIXTEEN(i) FOUR(i), FOUR(i + 4), FOUR(i + 8), FOUR(i + 12)

static void each(void) {
#define T(name) SHOW(name, u[0].w.d, u[1].w.d)
    T(256_add_pd) T(256_addsub_pd) T(256_and_pd) T(256_andnot_pd) T(256_div_pd) T(256_hadd_pd) T(256_hsub_pd)
    T(256_max_pd) T(256_min_pd) T(256_mul_pd) T(256_or_pd) T(256_sub_pd) T(256_xor_pd) T(256_unpackhi_pd)
    T(256_unpacklo_pd) T(256_testz_pd) T(256_testc_pd) T(256_testnzc_pd)
#undef T
#define T(name) SHOW(name, u[0].w.f, u[1].w.f)
    T(256_add_ps) T(256_addsub_ps) T(256_and_ps) T(256_andnot_ps) T(256_div_ps) T(256_hadd_ps) T(256_hsub_ps)
    T(256_max_ps) T(256_min_ps) T(256_mul_ps) T(256_or_ps) T(256_sub_ps) T(256_xor_ps) T(256_unpackhi_ps)
    T(256_unpacklo_ps) T(256_testz_ps) T(256_testc_ps) T(256_testnzc_ps)
#undef T
#define T(name) SHOW(name, u[0].w.d, u[1].w.d, 11)
    T(256_blend_pd) T(256_shuffle_pd) T(256_cmp_pd)
#undef T
#define T(name) SHOW(name, u[0].w.f, u[1].w.f, 0xb6)
    T(256_blend_ps) T(256_dp_ps) T(256_shuffle_ps)
#undef T
#define T(name) SHOW(name, u[0].w.d, u[1].w.d, u[2].w.d)
    T(256_blendv_pd) T(256_fmadd_pd) T(256_fmsub_pd) T(256_fnmadd_pd) T(256_fnmsub_pd) T(256_fmaddsub_pd)
    T(256_fmsubadd_pd)
#undef T
#define T(name) SHOW(name, u[0].w.f, u[1].w.f, u[2].w.f)
    T(256_blendv_ps) T(256_fmadd_ps) T(256_fmsub_ps) T(256_fnmadd_ps) T(256_fnmsub_ps) T(256_fmaddsub_ps)
    T(256_fmsubadd_ps)
#undef T
    SHOW(_cmp_pd, u[0].v.d, u[1].v.d, 11)
    SHOW(_cmp_sd, u[0].v.d, u[1].v.d, 11)
    SHOW(_cmp_ps, u[0].v.f, u[1].v.f, 11)
    SHOW(_cmp_ss, u[0].v.f, u[1].v.f, 11)
    SHOW(256_cmp_ps, u[0].w.f, u[1].w.f, 11)
#define T(name) SHOW(name, u[0].w.i)
    T(256_cvtsi256_si32) T(256_cvtepi32_ps) T(256_castsi256_ps) T(256_castsi256_pd) T(256_castsi256_si128)
    T(256_abs_epi8) T(256_abs_epi16) T(256_abs_epi32) T(256_movemask_epi8)
#undef T
#define T(name) SHOW(name, u[0].v.i)
    T(256_cvtepi32_pd) T(256_zextsi128_si256) T(256_cvtepi8_epi16) T(256_cvtepi8_epi32) T(256_cvtepi8_epi64)
    T(256_cvtepi16_epi32) T(256_cvtepi16_epi64) T(256_cvtepi32_epi64) T(256_cvtepu8_epi16) T(256_cvtepu8_epi32)
    T(256_cvtepu8_epi64) T(256_cvtepu16_epi32) T(256_cvtepu16_epi64) T(256_cvtepu32_epi64) T(256_broadcastb_epi8)
    T(256_broadcastw_epi16) T(256_broadcastd_epi32) T(256_broadcastq_epi64) T(_broadcastb_epi8) T(_broadcastw_epi16)
    T(_broadcastd_epi32) T(_broadcastq_epi64) T(_cvtph_ps) T(256_cvtph_ps)
#undef T
#define T(name) SHOW(name, u[0].w.d)
    T(256_cvtpd_ps) T(256_cvttpd_epi32) T(256_cvtpd_epi32) T(256_cvtsd_f64) T(256_movedup_pd) T(256_sqrt_pd)
    T(256_movemask_pd) T(256_castpd_ps) T(256_castpd_si256) T(256_castpd256_pd128)
#undef T
#define T(name) SHOW(name, u[0].w.f)
    T(256_cvtps_epi32) T(256_cvttps_epi32) T(256_cvtss_f32) T(256_movehdup_ps) T(256_moveldup_ps) T(256_rcp_ps)
    T(256_rsqrt_ps) T(256_sqrt_ps) T(256_movemask_ps) T(256_castps_pd) T(256_castps_si256) T(256_castps256_ps128)
#undef T
#define T(name) SHOW(name, u[0].v.f)
    T(256_cvtps_pd) T(256_zextps128_ps256) T(_broadcastss_ps) T(256_broadcastss_ps)
#undef T
    SHOW(256_extractf128_pd, u[0].w.d, 1)
    SHOW(256_extractf128_ps, u[0].w.f, 1)
#define T(name) SHOW(name, u[0].w.i, 1)
    T(256_extractf128_si256) T(256_extract_epi32) T(256_extract_epi16) T(256_extract_epi8) T(256_extract_epi64)
    T(256_extracti128_si256)
#undef T
    SHOW(_permutevar_pd, u[0].v.d, u[1].v.i)
    SHOW(256_permutevar_pd, u[0].w.d, u[1].w.i)
    SHOW(_permutevar_ps, u[0].v.f, u[1].v.i)
    SHOW(256_permutevar_ps, u[0].w.f, u[1].w.i)
    SHOW(256_permutevar8x32_ps, u[0].w.f, u[1].w.i)
    SHOW(_permute_pd, u[0].v.d, 2)
    SHOW(256_permute_pd, u[0].w.d, 11)
    SHOW(256_round_pd, u[0].w.d, 11)
    SHOW(_permute_ps, u[0].v.f, 0xb6)
    SHOW(256_permute_ps, u[0].w.f, 0xb6)
    SHOW(256_permute2f128_pd, u[0].w.d, u[1].w.d, 0x63)
    SHOW(256_permute2f128_ps, u[0].w.f, u[1].w.f, 0x63)
    SHOW(256_permute2f128_si256, u[0].w.i, u[1].w.i, 0x63)
    SHOW(256_permute2x128_si256, u[0].w.i, u[1].w.i, 0x63)
#define T(name) SHOW(name, memory)
    T(_broadcast_ss) T(256_broadcast_sd) T(256_broadcast_ss) T(256_broadcast_pd) T(256_broadcast_ps) T(256_load_pd)
    T(256_load_ps) T(256_loadu_pd) T(256_loadu_ps) T(256_load_si256) T(256_loadu_si256) T(256_lddqu_si256)
    T(256_stream_load_si256)
#undef T
    SHOW(256_insertf128_pd, u[0].w.d, u[1].v.d, 1)
    SHOW(256_insertf128_ps, u[0].w.f, u[1].v.f, 1)
    SHOW(256_insertf128_si256, u[0].w.i, u[1].v.i, 1)
    SHOW(256_inserti128_si256, u[0].w.i, u[1].v.i, 1)
#define T(name) SHOW(name, u[0].w.i, n[1], 1)
    T(256_insert_epi32) T(256_insert_epi16) T(256_insert_epi8) T(256_insert_epi64)
#undef T
#define T(name) STORE(name, memory, u[1].w.d)
    T(256_store_pd) T(256_storeu_pd) T(256_stream_pd)
#undef T
#define T(name) STORE(name, memory, u[1].w.f)
    T(256_store_ps) T(256_storeu_ps) T(256_stream_ps)
#undef T
#define T(name) STORE(name, memory, u[1].w.i)
    T(256_store_si256) T(256_storeu_si256) T(256_stream_si256)
#undef T
#define T(name) SHOW(name, memory, u[1].v.i)
    T(_maskload_pd) T(_maskload_ps) T(_maskload_epi32) T(_maskload_epi64)
#undef T
    STORE(_maskstore_pd, memory, u[1].v.i, u[2].v.d)
#define T(name) SHOW(name, memory, u[1].w.i)
    T(256_maskload_pd) T(256_maskload_ps) T(256_maskload_epi32) T(256_maskload_epi64)
#undef T
    STORE(256_maskstore_pd, memory, u[1].w.i, u[2].w.d)
    STORE(_maskstore_ps, memory, u[1].v.i, u[2].v.f)
    STORE(256_maskstore_ps, memory, u[1].w.i, u[2].w.f)
    SHOW(256_round_ps, u[0].w.f, 11)
    SHOW(256_cvtps_ph, u[0].w.f, 11)
#define T(name) SHOW(name, u[0].v.d, u[1].v.d)
    T(_testz_pd) T(_testc_pd) T(_testnzc_pd) T(256_set_m128d) T(256_setr_m128d)
#undef T
#define T(name) SHOW(name, u[0].v.f, u[1].v.f)
    T(_testz_ps) T(_testc_ps) T(_testnzc_ps) T(256_set_m128) T(256_setr_m128)
#undef T
#define T(name) SHOW(name, u[0].w.i, u[1].w.i)
    T(256_testz_si256) T(256_testc_si256) T(256_testnzc_si256) T(256_packs_epi32) T(256_packs_epi16) T(256_packus_epi32)
    T(256_packus_epi16) T(256_add_epi8) T(256_add_epi16) T(256_add_epi32) T(256_add_epi64) T(256_adds_epi8)
    T(256_adds_epi16) T(256_adds_epu8) T(256_adds_epu16) T(256_and_si256) T(256_andnot_si256) T(256_avg_epu8)
    T(256_avg_epu16) T(256_cmpeq_epi8) T(256_cmpeq_epi16) T(256_cmpeq_epi32) T(256_cmpeq_epi64) T(256_cmpgt_epi8)
    T(256_cmpgt_epi16) T(256_cmpgt_epi32) T(256_cmpgt_epi64) T(256_hadd_epi16) T(256_hadd_epi32) T(256_hadds_epi16)
    T(256_hsub_epi16) T(256_hsub_epi32) T(256_hsubs_epi16) T(256_maddubs_epi16) T(256_madd_epi16) T(256_max_epi8)
    T(256_max_epi16) T(256_max_epi32) T(256_max_epu8) T(256_max_epu16) T(256_max_epu32) T(256_min_epi8) T(256_min_epi16)
    T(256_min_epi32) T(256_min_epu8) T(256_min_epu16) T(256_min_epu32) T(256_mul_epi32) T(256_mulhrs_epi16)
    T(256_mulhi_epu16) T(256_mulhi_epi16) T(256_mullo_epi16) T(256_mullo_epi32) T(256_mul_epu32) T(256_or_si256)
    T(256_sad_epu8) T(256_shuffle_epi8) T(256_sign_epi8) T(256_sign_epi16) T(256_sign_epi32) T(256_sub_epi8)
    T(256_sub_epi16) T(256_sub_epi32) T(256_sub_epi64) T(256_subs_epi8) T(256_subs_epi16) T(256_subs_epu8)
    T(256_subs_epu16) T(256_unpackhi_epi8) T(256_unpackhi_epi16) T(256_unpackhi_epi32) T(256_unpackhi_epi64)
    T(256_unpacklo_epi8) T(256_unpacklo_epi16) T(256_unpacklo_epi32) T(256_unpacklo_epi64) T(256_xor_si256)
    T(256_permutevar8x32_epi32) T(256_sllv_epi32) T(256_sllv_epi64) T(256_srav_epi32) T(256_srlv_epi32)
    T(256_srlv_epi64)
#undef T
#define T(name) SHOW(name)
    T(256_setzero_pd) T(256_setzero_ps) T(256_setzero_si256)
#undef T
    SHOW(256_set_pd, u[0].v.f[0], u[1].v.f[0], u[2].v.f[0], u[3].v.f[0])
    SHOW(256_setr_pd, u[0].v.f[0], u[1].v.f[0], u[2].v.f[0], u[3].v.f[0])
    SHOW(256_set_ps, u[0].v.f[0], u[1].v.f[0], u[2].v.f[0], u[3].v.f[0], u[4].v.f[0], u[5].v.f[0], u[6].v.f[0], u[7].v.f[0])
    SHOW(256_setr_ps, u[0].v.f[0], u[1].v.f[0], u[2].v.f[0], u[3].v.f[0], u[4].v.f[0], u[5].v.f[0], u[6].v.f[0], u[7].v.f[0])
    SHOW(256_set_epi32, n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7])
    SHOW(256_setr_epi32, n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7])
    SHOW(256_set_epi16, SIXTEEN(0))
    SHOW(256_setr_epi16, SIXTEEN(0))
    SHOW(256_set_epi8, SIXTEEN(0), SIXTEEN(16))
    SHOW(256_setr_epi8, SIXTEEN(0), SIXTEEN(16))
    SHOW(256_set_epi64x, n[0], n[1], n[2], n[3])
    SHOW(256_setr_epi64x, n[0], n[1], n[2], n[3])
    SHOW(256_set1_pd, u[0].v.f[0])
    SHOW(256_set1_ps, u[0].v.f[0])
    SCALAR(_cvtsh_ss(n[0]))
#define T(name) SHOW(name, n[0])
    T(256_set1_epi32) T(256_set1_epi16) T(256_set1_epi8) T(256_set1_epi64x)
#undef T
    SHOW(256_zextpd128_pd256, u[0].v.d)
    SHOW(256_broadcastsd_pd, u[0].v.d)
#define T(name) SHOW(name, u[0].v.i, u[1].v.i)
    T(256_set_m128i) T(256_setr_m128i) T(_sllv_epi32) T(_sllv_epi64) T(_srav_epi32) T(_srlv_epi32) T(_srlv_epi64)
#undef T
#define T(name) SHOW(name, memory, other)
    T(256_loadu2_m128) T(256_loadu2_m128d) T(256_loadu2_m128i)
#undef T
    STORE(256_storeu2_m128, memory, other, u[2].w.f)
    STORE(256_storeu2_m128d, memory, other, u[2].w.d)
    STORE(256_storeu2_m128i, memory, other, u[2].w.i)
#define T(name) SHOW(name, u[0].w.i, u[1].w.i, 0xb6)
    T(256_mpsadbw_epu8) T(256_blend_epi16) T(256_blend_epi32)
#undef T
    SHOW(256_alignr_epi8, u[0].w.i, u[1].w.i, 11)
    SHOW(256_blendv_epi8, u[0].w.i, u[1].w.i, u[2].w.i)
#define T(name) SHOW(name, u[0].w.i, 0xb6)
    T(256_shuffle_epi32) T(256_shufflehi_epi16) T(256_shufflelo_epi16) T(256_permute4x64_epi64)
#undef T
#define T(name) SHOW(name, u[0].w.i, 11)
    T(256_bslli_epi128) T(256_slli_si256) T(256_bsrli_epi128) T(256_srli_si256)
#undef T
#define T(name) SHOW(name, u[0].w.i, n[1])
    T(256_slli_epi16) T(256_slli_epi32) T(256_slli_epi64) T(256_srai_epi16) T(256_srai_epi32) T(256_srli_epi16)
    T(256_srli_epi32) T(256_srli_epi64)
#undef T
#define T(name) SHOW(name, u[0].w.i, u[1].v.i)
    T(256_sll_epi16) T(256_sll_epi32) T(256_sll_epi64) T(256_sra_epi16) T(256_sra_epi32) T(256_srl_epi16)
    T(256_srl_epi32) T(256_srl_epi64)
#undef T
    SHOW(_blend_epi32, u[0].v.i, u[1].v.i, 11)
    SHOW(256_permute4x64_pd, u[0].w.d, 0xb6)
    STORE(256_maskstore_epi32, memory, u[1].w.i, u[2].w.i)
    STORE(256_maskstore_epi64, memory, u[1].w.i, u[2].w.i)
    STORE(_maskstore_epi32, memory, u[1].v.i, u[2].v.i)
    STORE(_maskstore_epi64, memory, u[1].v.i, u[2].v.i)
#define T(name) SHOW(name, memory, ints.v.i, 4)
    T(_i32gather_pd) T(256_i32gather_pd) T(_i32gather_ps) T(_i32gather_epi64) T(256_i32gather_epi64) T(_i32gather_epi32)
#undef T
    SHOW(_mask_i32gather_pd, u[0].v.d, memory, ints.v.i, u[3].v.d, 4)
    SHOW(256_mask_i32gather_pd, u[0].w.d, memory, ints.v.i, u[3].w.d, 4)
#define T(name) SHOW(name, memory, longs.v.i, 4)
    T(_i64gather_pd) T(_i64gather_ps) T(_i64gather_epi64) T(_i64gather_epi32)
#undef T
    SHOW(_mask_i64gather_pd, u[0].v.d, memory, longs.v.i, u[3].v.d, 4)
#define T(name) SHOW(name, memory, longs.w.i, 4)
    T(256_i64gather_pd) T(256_i64gather_ps) T(256_i64gather_epi64) T(256_i64gather_epi32)
#undef T
    SHOW(256_mask_i64gather_pd, u[0].w.d, memory, longs.w.i, u[3].w.d, 4)
    SHOW(_mask_i32gather_ps, u[0].v.f, memory, ints.v.i, u[3].v.f, 4)
    SHOW(256_i32gather_ps, memory, ints.w.i, 4)
    SHOW(256_i32gather_epi32, memory, ints.w.i, 4)
    SHOW(256_mask_i32gather_ps, u[0].w.f, memory, ints.w.i, u[3].w.f, 4)
    SHOW(_mask_i64gather_ps, u[0].v.f, memory, longs.v.i, u[3].v.f, 4)
    SHOW(256_mask_i64gather_ps, u[0].v.f, memory, longs.w.i, u[3].v.f, 4)
    SHOW(_mask_i32gather_epi64, u[0].v.i, memory, ints.v.i, u[3].v.i, 4)
    SHOW(_mask_i32gather_epi32, u[0].v.i, memory, ints.v.i, u[3].v.i, 4)
    SHOW(256_mask_i32gather_epi64, u[0].w.i, memory, ints.v.i, u[3].w.i, 4)
    SHOW(_mask_i64gather_epi64, u[0].v.i, memory, longs.v.i, u[3].v.i, 4)
    SHOW(_mask_i64gather_epi32, u[0].v.i, memory, longs.v.i, u[3].v.i, 4)
    SHOW(256_mask_i64gather_epi64, u[0].w.i, memory, longs.w.i, u[3].w.i, 4)
    SHOW(256_mask_i32gather_epi32, u[0].w.i, memory, ints.w.i, u[3].w.i, 4)
    SHOW(256_mask_i64gather_epi32, u[0].v.i, memory, longs.w.i, u[3].v.i, 4)
#define T(name) SHOW(name, u[0].v.d, u[1].v.d, u[2].v.d)
    T(_fmadd_pd) T(_fmadd_sd) T(_fmsub_pd) T(_fmsub_sd) T(_fnmadd_pd) T(_fnmadd_sd) T(_fnmsub_pd) T(_fnmsub_sd)
    T(_fmaddsub_pd) T(_fmsubadd_pd)
#undef T
#define T(name) SHOW(name, u[0].v.f, u[1].v.f, u[2].v.f)
    T(_fmadd_ps) T(_fmadd_ss) T(_fmsub_ps) T(_fmsub_ss) T(_fnmadd_ps) T(_fnmadd_ss) T(_fnmsub_ps) T(_fnmsub_ss)
    T(_fmaddsub_ps) T(_fmsubadd_ps)
#undef T
    SCALAR(_cvtss_sh(u[0].v.f[0], 11))
    SHOW(_cvtps_ph, u[0].v.f, 11)
#define T(name) SHOW(name, u[0].v.m, u[1].v.m)
    T(_hadd_pi16) T(_hadd_pi32) T(_hadds_pi16) T(_hsub_pi16) T(_hsub_pi32) T(_hsubs_pi16) T(_maddubs_pi16)
    T(_mulhrs_pi16) T(_shuffle_pi8) T(_sign_pi8) T(_sign_pi16) T(_sign_pi32)
#undef T
    SHOW(_alignr_pi8, u[0].v.m, u[1].v.m, 11)
#define T(name) SHOW(name, u[0].v.m)
    T(_abs_pi8) T(_abs_pi16) T(_abs_pi32)
#undef T
    SHOW(256_permute2x128_si256, u[0].w.i, u[1].w.i, 0x81)
    SHOW(256_alignr_epi8, _mm256_slli_si256(u[0].w.i, 3), _mm256_alignr_epi8(u[1].w.i, u[2].w.i, 20), 5)
}

int main(void) {
    for (int round = 0; round < 60; round++) {
        for (int i = 0; i < 32; i++)
            n[i] = round % 2 ? next() : next() % 70;
        for (int i = 0; i < 16; i++)
            u[i / 2].halves[i % 2].i = operand(round, i < 2);
        for (int i = 0; i < 8; i++)
            ints.ints[i] = next() % 16 - 8, longs.w.i[i / 2] = next() % 16 - 8;
        block[0] = u[5], block[1] = u[6], block[2] = u[7], count = 0;
        each();
    }
    print_hashes();
}
