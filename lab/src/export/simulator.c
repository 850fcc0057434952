/* Made by `tdcc isa export --format=c`: decodes custom instructions and executes them.
   It is C99 and C++, and needs no header and no library. Call tdcc_step where your simulator meets
   an illegal instruction. */
@PRELUDE@
struct tdcc_cpu {
    /* In the order of their encodings: rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8 and so on. */
    tdcc_u64 gpr[16];
    /* The low half comes first. */
    tdcc_u64 xmm[16][2];
    tdcc_u64 rip;
    /* Each moves 1, 2, 4 or 8 little-endian bytes, and returns 0, or else a fault of your choice. */
    int (*load)(void *context, tdcc_u64 address, unsigned bytes, tdcc_u64 *value);
    int (*store)(void *context, tdcc_u64 address, unsigned bytes, tdcc_u64 value);
    void *context;
    /* What a callback returned during the last instruction. If it is not 0, no register changed. */
    int fault;
    /* The State records, lane by lane. Each thread has its own, and they start at zero. */
@STATES@};

struct tdcc_instruction {
    const char *name;
    unsigned length;
    /* The outs and then the ins: a register's number, or an immediate's bits. */
    tdcc_u32 operands[@OPERANDS@];
    /* The address, if it has one. A register is -1 if there is none, and base 16 is rip. */
    int base, index, scale;
    tdcc_s64 displacement;
    void (*execute)(struct tdcc_cpu *, const struct tdcc_instruction *);
};

static __inline__ tdcc_u64 tdcc_address(const struct tdcc_cpu *cpu, const struct tdcc_instruction *it) {
    tdcc_u64 base = it->base < 0 ? 0 : it->base == 16 ? cpu->rip : cpu->gpr[it->base];
    return base + (it->index < 0 ? 0 : cpu->gpr[it->index] << it->scale) + (tdcc_u64)it->displacement;
}

static __inline__ tdcc_u64 tdcc_read(struct tdcc_cpu *cpu, tdcc_u64 address, unsigned bytes) {
    tdcc_u64 value = 0;
    if (!cpu->fault) cpu->fault = cpu->load(cpu->context, address, bytes, &value);
    return value;
}

static __inline__ void tdcc_write(struct tdcc_cpu *cpu, tdcc_u64 address, unsigned bytes, tdcc_u64 value) {
    if (!cpu->fault) cpu->fault = cpu->store(cpu->context, address, bytes, value);
}
@FUNCTIONS@
/* An operand is `size` bytes of the body from `byte` on, shifted and masked. The bit `rex` of that
   prefix adds 8 to it, and then `implied` is added. */
struct tdcc_field { unsigned char byte, size, shift, rex, implied; tdcc_u32 mask; };

/* An instruction is its prefix if it has one, a REX prefix where it needs one, and its body. */
static const struct tdcc_encoding {
    const char *name;
    void (*execute)(struct tdcc_cpu *, const struct tdcc_instruction *);
    /* The bits of REX that are always set, and those that belong to operands. */
    unsigned char prefix, rex, free_rex, length;
    /* The ModRM byte that starts an address, or -1. Its SIB and displacement follow it at once. A
       rip-relative address counts from `trailing` bytes after those. */
    signed char modrm, trailing;
    const char *body, *mask;
    struct tdcc_field fields[@OPERANDS@];
} tdcc_encodings[] = {
@ENCODINGS@};

/* Reads an address from its ModRM byte on. Returns its length, or 0 if `size` is too small. */
static unsigned tdcc_decode_address(const unsigned char *code, unsigned size, unsigned rex, struct tdcc_instruction *it) {
    unsigned mode = code[0] >> 6, base = code[0] & 7, at = 1, bytes = mode == 2 ? 4 : mode, i;
    tdcc_u32 displacement = 0;
    if (mode == 3) return 0;
    if (base == 4) {
        if (size < 2) return 0;
        it->index = (int)((code[1] >> 3 & 7) | (rex & 2) << 2);
        if (it->index == 4) it->index = -1;
        it->scale = code[1] >> 6;
        base = code[at++] & 7;
    }
    it->base = (int)(base | (rex & 1) << 3);
    if (mode == 0 && base == 5) it->base = at == 1 ? 16 : -1, bytes = 4;
    if (size < at + bytes) return 0;
    for (i = 0; i < bytes; i++) displacement |= (tdcc_u32)code[at + i] << 8 * i;
    it->displacement = bytes == 1 ? (tdcc_s8)displacement : (tdcc_s32)displacement;
    return at + bytes;
}

static unsigned tdcc_match(const struct tdcc_encoding *e, const unsigned char *code, unsigned size, struct tdcc_instruction *it) {
    unsigned char body[@LENGTH@] = {0};
    unsigned at = 0, rex = 0, step, i, j;
    if (e->prefix && (size == 0 || code[at++] != e->prefix)) return 0;
    if (at < size && (code[at] & 0xf0) == 0x40) rex = code[at++] & 15;
    if ((rex & ~(unsigned)e->free_rex) != e->rex) return 0;
    it->base = it->index = -1, it->scale = 0, it->displacement = 0;
    for (i = 0; i < e->length; i++, at += step) {
        if (at >= size || ((body[i] = code[at]) ^ (unsigned char)e->body[i]) & (unsigned char)e->mask[i]) return 0;
        step = 1;
        if ((int)i != e->modrm) continue;
        if (!(step = tdcc_decode_address(code + at, size - at, rex, it))) return 0;
        if (it->base == 16) it->displacement += at + step + (unsigned)e->trailing;
    }
    for (i = 0; i < @OPERANDS@; i++) {
        const struct tdcc_field *f = &e->fields[i];
        tdcc_u32 bits = 0;
        for (j = 0; j < f->size; j++) bits |= (tdcc_u32)body[f->byte + j] << 8 * j;
        it->operands[i] = (bits >> f->shift & f->mask) + (rex & f->rex ? 8 : 0) + f->implied;
    }
    it->name = e->name, it->execute = e->execute;
    return it->length = at;
}

/* Returns the length of the custom instruction that starts `code`, or 0 if none does. It looks at
   no more than `size` bytes, and @LENGTH@ are always enough. */
unsigned tdcc_decode(const unsigned char *code, unsigned size, struct tdcc_instruction *it) {
    unsigned i;
    for (i = 0; i < sizeof tdcc_encodings / sizeof *tdcc_encodings; i++)
        if (tdcc_match(&tdcc_encodings[i], code, size, it)) return it->length;
    return 0;
}

/* Executes the instruction at `rip`, and moves on. Returns `fault`. */
int tdcc_execute(struct tdcc_cpu *cpu, const struct tdcc_instruction *it) {
    cpu->fault = 0;
    it->execute(cpu, it);
    if (!cpu->fault) cpu->rip += it->length;
    return cpu->fault;
}

/* Both steps. Returns the instruction's length, 0 if it is not custom, or -1 after a fault. */
int tdcc_step(struct tdcc_cpu *cpu, const unsigned char *code, unsigned size) {
    struct tdcc_instruction it;
    if (!tdcc_decode(code, size, &it)) return 0;
    return tdcc_execute(cpu, &it) ? -1 : (int)it.length;
}
