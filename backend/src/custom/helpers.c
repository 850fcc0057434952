/* What C has no operator for, each after those that it calls. Values are bits, floats too, and
   `bits` is the width of the operands. A blank line ends each. */

static __inline__ tdcc_u64 tdcc_ctpop(tdcc_u64 a, int bits) {
    int n = 0;
    for (; a; a &= a - 1) n++;
    (void)bits;
    return n;
}

static __inline__ tdcc_u64 tdcc_ctlz(tdcc_u64 a, int bits) {
    for (; a; a >>= 1) bits--;
    return bits;
}

static __inline__ tdcc_u64 tdcc_cttz(tdcc_u64 a, int bits) {
    int n = 0;
    while (n < bits && !(a >> n & 1)) n++;
    return n;
}

static __inline__ tdcc_u64 tdcc_bswap(tdcc_u64 a, int bits) {
    tdcc_u64 r = 0;
    for (; bits; bits -= 8, a >>= 8) r = r << 8 | (a & 255);
    return r;
}

static __inline__ tdcc_u64 tdcc_bitreverse(tdcc_u64 a, int bits) {
    tdcc_u64 r = 0;
    for (; bits; bits--, a >>= 1) r = r << 1 | (a & 1);
    return r;
}

static __inline__ tdcc_u64 tdcc_mulhu(tdcc_u64 a, tdcc_u64 b, int bits) {
    tdcc_u64 a0 = (tdcc_u32)a, a1 = a >> 32, b0 = (tdcc_u32)b, b1 = b >> 32;
    tdcc_u64 middle = a1 * b0 + (a0 * b0 >> 32);
    if (bits < 64) return a * b >> bits;
    return a1 * b1 + (middle >> 32) + ((a0 * b1 + (tdcc_u32)middle) >> 32);
}

static __inline__ tdcc_u64 tdcc_mulhs(tdcc_u64 a, tdcc_u64 b, int bits) {
    return tdcc_mulhu(a, b, bits) - (a >> (bits - 1)) * b - (b >> (bits - 1)) * a;
}

static __inline__ tdcc_u64 tdcc_clmul(tdcc_u64 a, tdcc_u64 b, int bits) {
    tdcc_u64 r = 0;
    while (bits--) r ^= (b >> bits & 1) * (a << bits);
    return r;
}

static __inline__ tdcc_u64 tdcc_saddsat(tdcc_u64 a, tdcc_u64 b, int bits) {
    tdcc_u64 r = a + b, top = (tdcc_u64)1 << (bits - 1);
    return (a ^ r) & (b ^ r) & top ? top - !(a & top) : r;
}

static __inline__ tdcc_u64 tdcc_ssubsat(tdcc_u64 a, tdcc_u64 b, int bits) {
    tdcc_u64 r = a - b, top = (tdcc_u64)1 << (bits - 1);
    return (a ^ r) & (a ^ b) & top ? top - !(a & top) : r;
}

static __inline__ tdcc_u64 tdcc_rotl(tdcc_u64 a, tdcc_u64 b, int bits) {
    b %= (tdcc_u64)bits;
    return b ? a << b | a >> ((tdcc_u64)bits - b) : a;
}

static __inline__ tdcc_u64 tdcc_fshl(tdcc_u64 a, tdcc_u64 b, tdcc_u64 c, int bits) {
    c %= (tdcc_u64)bits;
    return c ? a << c | b >> ((tdcc_u64)bits - c) : a;
}

static __inline__ tdcc_u64 tdcc_fshr(tdcc_u64 a, tdcc_u64 b, tdcc_u64 c, int bits) {
    c %= (tdcc_u64)bits;
    return c ? b >> c | a << ((tdcc_u64)bits - c) : b;
}

static __inline__ tdcc_u64 tdcc_sext_inreg(tdcc_u64 a, tdcc_u64 b, int bits) {
    tdcc_u64 top = (tdcc_u64)1 << (b - 1) % (tdcc_u64)bits;
    return ((a & (2 * top - 1)) ^ top) - top;
}

static __inline__ tdcc_u64 tdcc_load(tdcc_u64 address, int bytes) {
    tdcc_u64 r = 0;
    while (bytes--) r = r << 8 | ((const unsigned char *)address)[bytes];
    return r;
}

static __inline__ void tdcc_store(tdcc_u64 address, int bytes, tdcc_u64 a) {
    unsigned char *p = (unsigned char *)address;
    for (; bytes; bytes--, a >>= 8) *p++ = (unsigned char)a;
}

static __inline__ double tdcc_float(tdcc_u64 a, int bits) {
    union { tdcc_u32 u; float f; } narrow;
    union { tdcc_u64 u; double f; } wide;
    narrow.u = (tdcc_u32)a, wide.u = a;
    return bits == 32 ? narrow.f : wide.f;
}

static __inline__ tdcc_u64 tdcc_quiet(tdcc_u64 a, int bits) {
    /* The quiet form of a NaN, or 0 for a number. */
    if (bits == 32) return (a & 0x7fffffff) > 0x7f800000 ? a | 1 << 22 : 0;
    return a << 1 > (tdcc_u64)0x7ff << 53 ? a | (tdcc_u64)1 << 51 : 0;
}

static __inline__ tdcc_u64 tdcc_round(double x, int bits) {
    /* Being volatile, a product cannot be fused with a sum. A new NaN is negative, as on x86. */
    volatile union { tdcc_u32 u; float f; } narrow;
    volatile union { tdcc_u64 u; double f; } wide;
    wide.f = x;
    if (tdcc_quiet(wide.u, 64)) return bits == 32 ? 0xffc00000 : (tdcc_u64)0xfff8 << 48;
    if (bits == 64) return wide.u;
    narrow.f = (float)wide.f;
    return narrow.u;
}

static __inline__ tdcc_u64 tdcc_result(double x, tdcc_u64 a, tdcc_u64 b, int bits) {
    /* The first NaN among the operands, or else x. */
    a = tdcc_quiet(a, bits), b = tdcc_quiet(b, bits);
    return a ? a : b ? b : tdcc_round(x, bits);
}

static __inline__ int tdcc_order(tdcc_u64 a, tdcc_u64 b, int bits) {
    double x = tdcc_float(a, bits), y = tdcc_float(b, bits);
    return tdcc_quiet(a, bits) || tdcc_quiet(b, bits) ? 3 : x < y ? 0 : x > y ? 2 : 1;
}

static __inline__ tdcc_u64 tdcc_fpextend(tdcc_u64 a, int bits) {
    if (tdcc_quiet(a, bits)) return a >> 31 << 63 | (tdcc_u64)0x7ff8 << 48 | a << 41 >> 12;
    return tdcc_round(tdcc_float(a, bits), 64);
}

static __inline__ tdcc_u64 tdcc_fpround(tdcc_u64 a, int bits) {
    if (tdcc_quiet(a, bits)) return a >> 63 << 31 | 0x7fc00000 | a << 12 >> 41;
    return tdcc_round(tdcc_float(a, bits), 32);
}

static __inline__ tdcc_u64 tdcc_fp_to_sint(double x, int bits) {
    /* What does not fit gives the most negative number of 32 or of 64 bits. */
    tdcc_u64 top = (tdcc_u64)1 << (bits == 64 ? 63 : 31);
    return x > -(double)top && x < (double)top ? (tdcc_u64)(tdcc_s64)x : top;
}

static __inline__ tdcc_u64 tdcc_fp_to_uint(double x, int bits) {
    tdcc_u64 top = (tdcc_u64)1 << 63;
    if (bits == 64 && x >= (double)top) return tdcc_fp_to_sint(x - (double)top, 64) ^ top;
    return tdcc_fp_to_sint(x, bits < 32 ? 32 : 64);
}

static __inline__ tdcc_u64 tdcc_fsqrt(tdcc_u64 a, int bits) {
    /* Bit by bit, so that no library is needed. */
    double x = tdcc_float(a, bits);
    tdcc_u64 m = tdcc_round(x, 64), one = (tdcc_u64)1 << 52, root = 0, rest = 0;
    int e = (int)(m >> 52), i;
    if (x < 0) return tdcc_round(tdcc_float(~(tdcc_u64)0, 64), bits);
    if (!(x > 0) || e == 0x7ff) return tdcc_result(x, a, a, bits);
    m = e ? m % one + one : m << 1;
    for (; m < one; m <<= 1) e--;
    if (e % 2 == 0) m <<= 1, e--;
    for (m <<= 10, i = 0; i < 54; i++, m <<= 2) {
        rest = rest << 2 | m >> 62, root <<= 1;
        if (rest > 2 * root) rest -= 2 * root + 1, root++;
    }
    return tdcc_round(tdcc_float((tdcc_u64)(e + 1021) / 2 * one + (root + 1) / 2, 64), bits);
}

static __inline__ tdcc_u64 tdcc_fma(tdcc_u64 a, tdcc_u64 b, tdcc_u64 c, int bits) {
    /* In integers, so that no library is needed. A bit that is shifted out sticks in bit 0. */
    __extension__ unsigned __int128 m[3], sum;
    int f = bits == 32 ? 23 : 52, e[3], i, big, exponent;
    tdcc_u64 top = (tdcc_u64)1 << (bits - 1), one = (tdcc_u64)1 << f, inf = top - one, x[3], r;
    double product = tdcc_float(a, bits) * tdcc_float(b, bits);
    x[0] = a, x[1] = b, x[2] = c;
    for (i = 0; i < 3; i++) {
        if (tdcc_quiet(x[i], bits)) return tdcc_quiet(x[i], bits);
        e[i] = (int)((x[i] & inf) >> f), m[i] = x[i] % one + (e[i] ? one : 0), e[i] += !e[i];
    }
    if (!m[0] || !m[1] || a % top == inf || b % top == inf)
        return tdcc_round(product + tdcc_float(c, bits), bits);
    if (!m[2] || c % top == inf) return m[2] ? c : tdcc_round(product, bits);
    m[1] *= m[0], e[1] += e[0] - (int)(inf >> f) / 2 - f, x[1] ^= a;
    for (i = 1; i < 3; i++)
        for (; !(m[i] >> 125); m[i] <<= 1) e[i]--;
    big = e[1] > e[2] || (e[1] == e[2] && m[1] > m[2]) ? 1 : 2, exponent = e[big] + 2;
    for (i = 3 - big; e[i] < e[big]; e[i]++) m[i] = m[i] >> 1 | (m[i] & 1);
    sum = (x[1] ^ x[2]) & top ? m[big] - m[i] : m[big] + m[i];
    if (!sum) return 0;
    for (; !(sum >> 126); sum <<= 1) exponent--;
    for (; sum >> (f + 3) || exponent < 1; exponent++) sum = sum >> 1 | (sum & 1);
    r = (tdcc_u64)(exponent - 1) * one + (tdcc_u64)(sum >> 2) + (sum & 2 && sum & 5);
    return (x[big] & top) | (exponent < (int)(inf >> f) ? r : inf);
}
