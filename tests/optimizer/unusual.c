#include <stdio.h>
#include <sys/mman.h>

#define CASE __attribute__((noinline)) static int

typedef int ints __attribute__((vector_size(16)));
struct list { int count, *items; };

/* The address is based on `p`, although it equals one that is made from `end`. */
CASE through_a_length(char *restrict p, char *end, int k) {
    long length = end - p;
    p[k] = 1;
    (p + length)[-1] = 2;
    return p[k];
}

CASE already_vectors(ints step, int n) {
    ints sum = {1, 2, 3, 4};
    for (int i = 0; i < n; i++) sum += step;
    return sum[2];
}

CASE entered_by_computed_goto(int *p, int n) {
    int i = 0, sum = 0;
    void *volatile target = &&again;
    goto *target;
again:
    sum += p[i];
    if (++i < n) goto again;
    return sum;
}

/* The stores may reach the limit. */
CASE clear(struct list *list) {
    int i;
    for (i = 0; i < list->count; i++) list->items[i] = 0;
    return i;
}

/* These read up to the last byte before a page that is not there, and no further. */
CASE every_other(const short *p, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += p[2 * i];
    return sum;
}

CASE backwards(const short *p, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += p[-2 * i];
    return sum;
}

CASE guarded(const int *flags, const int *values, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        if (flags[i]) sum += values[i];
    return sum;
}

int main(void) {
    char text[8] = "";
    static int numbers[64] = {1, 1, 1, 1, 1};
    volatile int n = 32;
    printf("%d %d\n", through_a_length(text, text + n / 8, n / 8 - 1), already_vectors((ints){5, 6, 7, 8}, n));
    printf("%d\n", entered_by_computed_goto(numbers, n));

    static union { int items[64]; struct { int before[6]; struct list list; }; } both;
    both.list = (struct list){n, both.items};
    printf("%d %d\n", clear(&both.list), clear(&(struct list){n, both.items}));

    char *pages = mmap(0, 3 * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), *page = pages + 4096;
    mprotect(page, 4096, PROT_READ | PROT_WRITE);
    for (int i = 0; i < 4096; i++) page[i] = i * 7;
    printf("%d %d\n", every_other((short *)(page + 4096) - (2 * n - 1), n), backwards((short *)page + 2 * (n - 1), n));
    printf("%d\n", guarded(numbers, (int *)(page + 4096) - 5, n));
}
