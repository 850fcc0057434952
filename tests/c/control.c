// Statements: switches, jumps, statement expressions, cleanups, and arrays of variable length.
#include <alloca.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

void never_defined(void);

static int select_case(long x) {
    int result = 0;
    switch (x) {
        int skipped;
    case -5000000000: result = 1;
    default: result += 2; break;
    case 1: case 2: if (x == 1) { case 3: result += 4; } else result += 8;
        __attribute__((fallthrough));
    case 10 ... 20: return result + 16;
    case 1000 ... 100000: switch ((unsigned)x - 1001) { case -1u: return 32; } return 64;
    }
    return result;
}

static int duff(int count) {
    int done = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { done++;
    case 3: done++;
    case 2: done++;
    case 1: done++; } while (--rounds > 0);
    }
    return done;
}

static int interpret(const char *code) {
    static void *const steps[] = {&&stop, &&increment, &&twice};
    int value = 0;
    goto *steps[*code++ - '0'];
increment: value++; goto *steps[*code++ - '0'];
twice: value *= 2; goto *steps[*code++ - '0'];
stop: return value;
}

static int unused_label_address(void) {
here: return &&here != 0;
}

static void release(int *variable) { printf("release %d\n", *variable); *variable = -1; }
#define GUARDED __attribute__((cleanup(release))) int

static int cleanups(int stop) {
    GUARDED a = 1;
    for (GUARDED i = 10; i < 14; i++) {
        GUARDED b = i * 2;
        if (i == 10) continue;
        if (i == stop) goto out;
        if (i == stop - 5) return b;
        if (i == 13) break;
    }
    a = ({ GUARDED c = 5; c + 1; });
out:
    return a;
}

static int trace(int rows, int columns, int matrix[rows][columns]) {
    int sum = 0;
    for (int i = 0; i < rows; i++) sum += matrix[i][i];
    return sum + sizeof *matrix + (&matrix[2] - matrix);
}

static void arrays(int n) {
    typedef int row[n + 1];
    int before = n++;
    row grid[n], *second = grid + 1;
    for (int i = 0; i < n; i++) for (int j = 0; j <= before; j++) grid[i][j] = i * 10 + j;
    printf("%zu %zu %d %d\n", sizeof grid, sizeof(char[n][2]), (*second)[2], trace(n, n, grid));
    printf("%d\n", ((int (*)[n])(void *)grid)[1][1]);
    // Without release, these would overflow the stack.
    int rounds = 0;
again:;
    char large[n * 10000];
    memset(large, rounds, sizeof large);
    if (++rounds < 1000) goto again;
    for (int i = 0; i < 1000; i++) {
        _Alignas(64) char inner[n * 10000];
        inner[i] = (size_t)inner % 64;
        if (inner[i] == 0) continue;
        puts("misaligned");
    }
    printf("%d\n", large[5]);
}

static jmp_buf handler;
static _Noreturn void fail(int code) { longjmp(handler, code); }

#define FIRST_ZERO(text) ({ __label__ found; __auto_type at = (text); \
    for (;; at++) if (*at == '0') goto found; found: at; })

int main(void) {
    long inputs[] = {-5000000000, 0, 1, 2, 3, 15, 999, 1000, 100000};
    for (int i = 0; i < 9; i++) printf("%d %d\n", select_case(inputs[i]), duff(i + 1));
    printf("%d %d\n", interpret("1212120"), unused_label_address());
    printf("%d\n", cleanups(11)); printf("%d\n", cleanups(17)); printf("%d\n", cleanups(0));
    arrays(3);
    puts(strcpy(alloca(inputs[4] + 1), "abc"));
    volatile int tries = 0;
    switch (setjmp(handler)) { case 0: case 1: case 2: fail(++tries); }
    printf("%d %s %s\n", tries, FIRST_ZERO("a0b"), FIRST_ZERO("cd0"));

    if (0) never_defined();
    if (sizeof(int) == 4 || (never_defined(), 0)) puts("folded");
    switch (sizeof(long)) { case 4: never_defined(); break; case 8: puts("eight"); }
    if (0) { inside: puts("entered dead code"); } else if (tries++ == 3) goto inside;
    int calls = 0, x = ++calls ?: 9, y = (calls - 1) ?: 9;
    for (int i = 0; i < 4; i++) calls += 1 + ({ if (i == 1) continue; if (i == 3) break; i; });
    calls > 2 && printf("and\n");
    printf("%d %d %d %d\n", x, y, calls, __builtin_expect(calls > 1 && !y, 0) ? 1 : 2);
    __asm__ __volatile__("" ::: "memory");
    return calls;
}
