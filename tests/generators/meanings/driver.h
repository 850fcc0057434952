/* What the programs of the random meanings share. */
int printf(const char *, ...);
typedef unsigned long long u64;
typedef long vector __attribute__((vector_size(16)));
typedef union {
    u64 half[2];
    int i32;
    long long i64;
    float f32;
    double f64;
    vector v2i64;
} cell;

unsigned char memory[64];

/* Gives the memory and the states contents that follow from a number. */
static void start(int row) {
    for (int i = 0; i < 64; i++)
        memory[i] = (i + row) * 37 >> 1;
    __builtin_x86_set_states((vector){row * 0x9E3779B97F4A7C15, ~row * 0x0123456789ABCDEFull});
}

__attribute__((noinline)) static void show(const cell *out, int has_effects) {
    printf("%llx:%llx %llx:%llx", out[0].half[1], out[0].half[0], out[1].half[1], out[1].half[0]);
    if (has_effects) {
        vector last, first = (vector)__builtin_x86_get_states(&last);
        printf(" %lx %lx %lx:%lx ", first[0], first[1], last[1], last[0]);
        for (int i = 0; i < 64; i++)
            printf("%02x", memory[i]);
    }
    printf("\n");
}
