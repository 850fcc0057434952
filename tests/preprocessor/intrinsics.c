// Prints a hash of each intrinsic's results on random and on special operands.
#include "hashes.h"

static union { __m128 f; __m128d d; __m128i i; __m64 m; } v[16], block;
static long long n[16];
static void *const memory = &block;

#define SHOW(name, ...) VALUE(#name, _mm_##name(__VA_ARGS__))
#define STORE(name, ...) { _mm_##name(__VA_ARGS__); note(#name, memory, 16); }

static void each(void) {
#define T(name) SHOW(name)
    T(setzero_si64) T(setzero_ps) T(setzero_pd) T(setzero_si128)
#undef T
#define T(name) SHOW(name, v[0].d)
    T(cvtsd_f64) T(sqrt_pd) T(cvtpd_epi32) T(cvtpd_pi32) T(cvtpd_ps) T(cvttpd_epi32) T(cvttpd_pi32) T(cvtsd_si32)
    T(cvtsd_si64) T(cvttsd_si32) T(cvttsd_si64) T(movemask_pd) T(castpd_ps) T(castpd_si128) T(movedup_pd)
#undef T
#define T(name) SHOW(name, v[0].d, v[1].d)
    T(move_sd) T(add_pd) T(add_sd) T(sub_pd) T(sub_sd) T(mul_pd) T(mul_sd) T(div_pd) T(div_sd) T(sqrt_sd) T(min_pd)
    T(min_sd) T(max_pd) T(max_sd) T(and_pd) T(andnot_pd) T(or_pd) T(xor_pd) T(cmpeq_pd) T(cmplt_pd) T(cmple_pd)
    T(cmpgt_pd) T(cmpge_pd) T(cmpneq_pd) T(cmpnlt_pd) T(cmpnle_pd) T(cmpngt_pd) T(cmpnge_pd) T(cmpord_pd)
    T(cmpunord_pd) T(cmpeq_sd) T(cmplt_sd) T(cmple_sd) T(cmpgt_sd) T(cmpge_sd) T(cmpneq_sd) T(cmpnlt_sd)
    T(cmpnle_sd) T(cmpngt_sd) T(cmpnge_sd) T(cmpord_sd) T(cmpunord_sd) T(unpackhi_pd) T(unpacklo_pd) T(addsub_pd)
    T(hadd_pd) T(hsub_pd)
#undef T
    SHOW(blendv_pd, v[0].d, v[1].d, v[2].d)
#define T(name) SHOW(name, v[0].d, v[1].d, 1)
    T(shuffle_pd) T(round_sd) T(blend_pd) T(dp_pd)
#undef T
    SHOW(cvtss_sd, v[0].d, v[1].f)
    SHOW(round_pd, v[0].d, 1)
    SHOW(cvtsi32_sd, v[0].d, n[1])
    SHOW(cvtsi64_sd, v[0].d, n[1])
    SHOW(loadh_pd, v[0].d, memory)
    SHOW(loadl_pd, v[0].d, memory)
#define T(name) SHOW(name, v[0].f)
    T(sqrt_ss) T(rcp_ss) T(rsqrt_ss) T(sqrt_ps) T(rcp_ps) T(rsqrt_ps) T(cvtss_si32) T(cvt_ss2si) T(cvtss_si64)
    T(cvtps_pi32) T(cvt_ps2pi) T(cvttss_si32) T(cvtt_ss2si) T(cvttss_si64) T(cvttps_pi32) T(cvtt_ps2pi)
    T(cvtps_pi16) T(cvtps_pi8) T(movemask_ps) T(cvtss_f32) T(cvtps_epi32) T(cvttps_epi32) T(cvtps_pd) T(castps_pd)
    T(castps_si128) T(movehdup_ps) T(moveldup_ps)
#undef T
    SHOW(cvtsd_ss, v[0].f, v[1].d)
#define T(name) SHOW(name, v[0].f, v[1].f)
    T(add_ss) T(sub_ss) T(mul_ss) T(div_ss) T(min_ss) T(max_ss) T(add_ps) T(sub_ps) T(mul_ps) T(div_ps) T(min_ps)
    T(max_ps) T(and_ps) T(andnot_ps) T(or_ps) T(xor_ps) T(cmpeq_ss) T(cmplt_ss) T(cmple_ss) T(cmpgt_ss) T(cmpge_ss)
    T(cmpneq_ss) T(cmpnlt_ss) T(cmpnle_ss) T(cmpngt_ss) T(cmpnge_ss) T(cmpord_ss) T(cmpunord_ss) T(cmpeq_ps)
    T(cmplt_ps) T(cmple_ps) T(cmpgt_ps) T(cmpge_ps) T(cmpneq_ps) T(cmpnlt_ps) T(cmpnle_ps) T(cmpngt_ps) T(cmpnge_ps)
    T(cmpord_ps) T(cmpunord_ps) T(unpackhi_ps) T(unpacklo_ps) T(movehl_ps) T(movelh_ps) T(move_ss) T(addsub_ps)
    T(hadd_ps) T(hsub_ps)
#undef T
    SHOW(blendv_ps, v[0].f, v[1].f, v[2].f)
#define T(name) SHOW(name, v[0].f, v[1].f, 1)
    T(shuffle_ps) T(round_ss) T(blend_ps) T(dp_ps) T(insert_ps)
#undef T
    SHOW(cvtpi32_ps, v[0].f, v[1].m)
    SHOW(cvt_pi2ps, v[0].f, v[1].m)
    SHOW(round_ps, v[0].f, 1)
    SHOW(extract_ps, v[0].f, 1)
#define T(name) SHOW(name, v[0].f, n[1])
    T(cvtsi32_ss) T(cvt_si2ss) T(cvtsi64_ss)
#undef T
    SHOW(loadh_pi, v[0].f, memory)
    SHOW(loadl_pi, v[0].f, memory)
#define T(name) SHOW(name, v[0].i)
    T(cvtsi128_si32) T(cvtsi128_si64) T(movepi64_pi64) T(move_epi64) T(cvtepi32_pd) T(cvtepi32_ps) T(movemask_epi8)
    T(castsi128_ps) T(castsi128_pd) T(abs_epi8) T(abs_epi16) T(abs_epi32) T(minpos_epu16) T(cvtepi8_epi32)
    T(cvtepi16_epi32) T(cvtepi8_epi64) T(cvtepi32_epi64) T(cvtepi16_epi64) T(cvtepi8_epi16) T(cvtepu8_epi32)
    T(cvtepu16_epi32) T(cvtepu8_epi64) T(cvtepu32_epi64) T(cvtepu16_epi64) T(cvtepu8_epi16) T(aesimc_si128)
#undef T
#define T(name) SHOW(name, v[0].i, v[1].i)
    T(packs_epi16) T(packs_epi32) T(packus_epi16) T(unpackhi_epi8) T(unpackhi_epi16) T(unpackhi_epi32)
    T(unpackhi_epi64) T(unpacklo_epi8) T(unpacklo_epi16) T(unpacklo_epi32) T(unpacklo_epi64) T(add_epi8)
    T(add_epi16) T(add_epi32) T(add_epi64) T(adds_epi8) T(adds_epi16) T(adds_epu8) T(adds_epu16) T(sub_epi8)
    T(sub_epi16) T(sub_epi32) T(sub_epi64) T(subs_epi8) T(subs_epi16) T(subs_epu8) T(subs_epu16) T(madd_epi16)
    T(mulhi_epi16) T(mullo_epi16) T(mul_epu32) T(sll_epi16) T(sll_epi32) T(sll_epi64) T(sra_epi16) T(sra_epi32)
    T(srl_epi16) T(srl_epi32) T(srl_epi64) T(and_si128) T(andnot_si128) T(or_si128) T(xor_si128) T(cmpeq_epi8)
    T(cmpeq_epi16) T(cmpeq_epi32) T(cmplt_epi8) T(cmplt_epi16) T(cmplt_epi32) T(cmpgt_epi8) T(cmpgt_epi16)
    T(cmpgt_epi32) T(max_epi16) T(max_epu8) T(min_epi16) T(min_epu8) T(mulhi_epu16) T(avg_epu8) T(avg_epu16)
    T(sad_epu8) T(hadd_epi16) T(hadd_epi32) T(hadds_epi16) T(hsub_epi16) T(hsub_epi32) T(hsubs_epi16)
    T(maddubs_epi16) T(mulhrs_epi16) T(shuffle_epi8) T(sign_epi8) T(sign_epi16) T(sign_epi32) T(testz_si128)
    T(testc_si128) T(testnzc_si128) T(cmpeq_epi64) T(min_epi8) T(max_epi8) T(min_epu16) T(max_epu16) T(min_epi32)
    T(max_epi32) T(min_epu32) T(max_epu32) T(mullo_epi32) T(mul_epi32) T(packus_epi32) T(cmpgt_epi64)
    T(aesdec_si128) T(aesdeclast_si128) T(aesenc_si128) T(aesenclast_si128)
#undef T
    SHOW(blendv_epi8, v[0].i, v[1].i, v[2].i)
#define T(name) SHOW(name, v[0].i, v[1].i, 1)
    T(alignr_epi8) T(blend_epi16) T(mpsadbw_epu8) T(cmpistrm) T(cmpistri) T(cmpistra) T(cmpistrc) T(cmpistro)
    T(cmpistrs) T(cmpistrz) T(clmulepi64_si128)
#undef T
#define T(name) SHOW(name, v[0].i, 1)
    T(bsrli_si128) T(bslli_si128) T(srli_si128) T(slli_si128) T(extract_epi16) T(shufflehi_epi16) T(shufflelo_epi16)
    T(shuffle_epi32) T(extract_epi8) T(extract_epi32) T(extract_epi64) T(aeskeygenassist_si128)
#undef T
    SHOW(insert_epi16, v[0].i, 1, 1)
#define T(name) SHOW(name, v[0].i, n[1])
    T(slli_epi16) T(slli_epi32) T(slli_epi64) T(srai_epi16) T(srai_epi32) T(srli_epi16) T(srli_epi32) T(srli_epi64)
#undef T
#define T(name) SHOW(name, v[0].i, n[1], v[2].i, n[3], 1)
    T(cmpestrm) T(cmpestri) T(cmpestra) T(cmpestrc) T(cmpestro) T(cmpestrs) T(cmpestrz)
#undef T
#define T(name) SHOW(name, v[0].i, n[1], 1)
    T(insert_epi8) T(insert_epi32) T(insert_epi64)
#undef T
#define T(name) SHOW(name, v[0].m)
    T(cvtsi64_si32) T(cvtm64_si64) T(cvtpi16_ps) T(cvtpu16_ps) T(cvtpi8_ps) T(cvtpu8_ps) T(movemask_pi8)
    T(set1_epi64) T(movpi64_epi64) T(cvtpi32_pd)
#undef T
#define T(name) SHOW(name, v[0].m, v[1].m)
    T(packs_pi16) T(packs_pi32) T(packs_pu16) T(unpackhi_pi8) T(unpackhi_pi16) T(unpackhi_pi32) T(unpacklo_pi8)
    T(unpacklo_pi16) T(unpacklo_pi32) T(add_pi8) T(add_pi16) T(add_pi32) T(add_si64) T(adds_pi8) T(adds_pi16)
    T(adds_pu8) T(adds_pu16) T(sub_pi8) T(sub_pi16) T(sub_pi32) T(sub_si64) T(subs_pi8) T(subs_pi16) T(subs_pu8)
    T(subs_pu16) T(madd_pi16) T(mulhi_pi16) T(mullo_pi16) T(sll_pi16) T(sll_pi32) T(sll_si64) T(sra_pi16)
    T(sra_pi32) T(srl_pi16) T(srl_pi32) T(srl_si64) T(and_si64) T(andnot_si64) T(or_si64) T(xor_si64) T(cmpeq_pi8)
    T(cmpgt_pi8) T(cmpeq_pi16) T(cmpgt_pi16) T(cmpeq_pi32) T(cmpgt_pi32) T(cvtpi32x2_ps) T(max_pi16) T(max_pu8)
    T(min_pi16) T(min_pu8) T(mulhi_pu16) T(avg_pu8) T(avg_pu16) T(sad_pu8) T(set_epi64) T(setr_epi64) T(mul_su32)
#undef T
    SHOW(extract_pi16, v[0].m, 1)
    SHOW(shuffle_pi16, v[0].m, 1)
    SHOW(insert_pi16, v[0].m, 1, 1)
#define T(name) SHOW(name, v[0].m, n[1])
    T(slli_pi16) T(slli_pi32) T(slli_si64) T(srai_pi16) T(srai_pi32) T(srli_pi16) T(srli_pi32) T(srli_si64)
#undef T
#define T(name) SHOW(name, v[0].f[0])
    T(set_ss) T(set1_ps) T(set_ps1) T(set_sd) T(set1_pd) T(set_pd1)
#undef T
    SHOW(set_pd, v[0].f[0], v[1].f[0])
    SHOW(setr_pd, v[0].f[0], v[1].f[0])
    SHOW(set_ps, v[0].f[0], v[1].f[0], v[2].f[0], v[3].f[0])
    SHOW(setr_ps, v[0].f[0], v[1].f[0], v[2].f[0], v[3].f[0])
#define T(name) SHOW(name, n[0])
    T(popcnt_u32) T(popcnt_u64) T(cvtsi32_si64) T(cvtsi64_m64) T(set1_pi32) T(set1_pi16) T(set1_pi8) T(set1_epi32)
    T(set1_epi16) T(set1_epi8) T(cvtsi32_si128) T(cvtsi64_si128)
#undef T
#define T(name) SHOW(name, n[0], n[1])
    T(set_pi32) T(setr_pi32) T(crc32_u8) T(crc32_u16) T(crc32_u32) T(crc32_u64)
#undef T
#define T(name) SHOW(name, n[0], n[1], n[2], n[3])
    T(set_pi16) T(setr_pi16) T(set_epi32) T(setr_epi32)
#undef T
#define T(name) SHOW(name, n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7])
    T(set_pi8) T(setr_pi8) T(set_epi16) T(setr_epi16)
#undef T
    SHOW(set_epi8, n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11], n[12], n[13], n[14], n[15])
    SHOW(setr_epi8, n[0], n[1], n[2], n[3], n[4], n[5], n[6], n[7], n[8], n[9], n[10], n[11], n[12], n[13], n[14], n[15])
#define T(name) SHOW(name, memory)
    T(load_ss) T(load1_ps) T(load_ps1) T(load_ps) T(loadu_ps) T(loadr_ps) T(load_pd) T(loadu_pd) T(load1_pd)
    T(load_sd) T(load_pd1) T(loadr_pd) T(load_si128) T(loadu_si128) T(loadl_epi64) T(loadu_si64) T(loadu_si32)
    T(loadu_si16) T(loaddup_pd) T(lddqu_si128) T(stream_load_si128)
#undef T
    STORE(maskmoveu_si128, v[0].i, v[1].i, memory)
    STORE(maskmove_si64, v[0].m, v[1].m, memory)
#define T(name) STORE(name, memory, v[1].d)
    T(store_pd) T(storeu_pd) T(store_sd) T(storel_pd) T(storeh_pd) T(store1_pd) T(store_pd1) T(storer_pd)
    T(stream_pd)
#undef T
#define T(name) STORE(name, memory, v[1].f)
    T(storeh_pi) T(storel_pi) T(store_ss) T(store_ps) T(storeu_ps) T(store1_ps) T(store_ps1) T(storer_ps)
    T(stream_ps)
#undef T
#define T(name) STORE(name, memory, v[1].i)
    T(store_si128) T(storeu_si128) T(storel_epi64) T(storeu_si64) T(storeu_si32) T(storeu_si16) T(stream_si128)
#undef T
    STORE(stream_pi, memory, v[1].m)
    STORE(stream_si32, memory, n[1])
    STORE(stream_si64, memory, n[1])
#define T(k) SHOW(shuffle_ps, v[0].f, v[1].f, k) SHOW(shuffle_epi32, v[0].i, k) SHOW(shufflehi_epi16, v[0].i, k) \
    SHOW(shufflelo_epi16, v[0].i, k) SHOW(slli_si128, v[0].i, k) SHOW(srli_si128, v[0].i, k) SHOW(srai_epi16, v[0].i, k) \
    SHOW(alignr_epi8, v[0].i, v[1].i, k) SHOW(slli_epi32, v[0].i, k) SHOW(srli_epi64, v[0].i, k)
    T(0) T(7) T(16) T(0xb4)
    SHOW(comilt_ss, v[2].f, v[3].f) SHOW(ucomige_sd, v[2].d, v[3].d) SHOW(comineq_sd, v[2].d, v[2].d)
    SHOW(floor_ps, v[0].f) SHOW(ceil_sd, v[0].d, v[1].d) SHOW(test_all_ones, v[0].i)
    unsigned long long wide;
    SCALAR(_lzcnt_u32(n[0])) SCALAR(_tzcnt_u64(n[0])) SCALAR(_bextr_u64(n[0], n[1], n[2])) SCALAR(_bzhi_u32(~n[0], n[1]))
    SCALAR(_pdep_u64(n[0], n[1])) SCALAR(_pext_u32(n[0], n[1])) SCALAR(_blsmsk_u32(n[0])) SCALAR(_rotl(n[0], n[1]))
    SCALAR(_addcarry_u64(n[0] & 1, n[1], ~n[2], &wide)) SCALAR(wide) SCALAR(_subborrow_u64(n[0] & 1, n[1], n[2], &wide))
    SCALAR(wide) SCALAR(_mulx_u64(n[0], n[1], &wide)) SCALAR(wide) SCALAR(_MM_GET_ROUNDING_MODE())
    SCALAR(__rolb(n[0], n[1])) SCALAR(_rotwr(n[0], n[1])) SCALAR(_lrotl(n[0], n[1])) SCALAR(__lzcnt16(n[0]))
    SCALAR(__tzcnt_u16(n[0])) SCALAR(__bextr_u32(n[0], n[1])) SCALAR(__bsrq(n[0] | 1)) SCALAR(_MM_PICK_OUT_PS(v[1].f, 2))
    _MM_TRANSPOSE4_PS(v[0].f, v[1].f, v[2].f, v[3].f);
    note("transpose", v, 64);
}

int main(void) {
    for (int round = 0; round < 60; round++) {
        for (int i = 0; i < 16; i++)
            n[i] = round % 2 ? next() : next() % 70, v[i].i = operand(round, i == 0);
        block = v[5], count = 0;
        each();
    }
    print_hashes();
}
