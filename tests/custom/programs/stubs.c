/* Runs each site of cases.inc by its stub and by a trap, from one random state, and compares the ends. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct state { unsigned long general[16], vector[16][2], red_zone[16]; };
void call_with(struct state *, void (*)(void));

#define CASE(index, ...) void Patch##index(void), Trap##index(void);
#include "cases.inc"
#undef CASE

/* Each mask has a bit for each register: those that may change, hold an address, or hold an index. */
static const struct { void (*stub)(void), (*trap)(void); unsigned free, pointers, indexes; } cases[] = {
#define CASE(index, ...) {Patch##index, Trap##index, __VA_ARGS__},
#include "cases.inc"
};

static void fill(void *bytes, size_t size) {
    while (size--)
        ((char *)bytes)[size] = rand();
}

int main(void) {
    int count = sizeof cases / sizeof *cases;
    for (int index = 0; index < count; index++) {
        char start[256], memory[256], after_stub[256];
        struct state by_stub, by_trap;
        fill(&by_stub, sizeof by_stub), fill(start, sizeof start);
        for (int number = 0; number < 16; number++) {
            if (cases[index].pointers >> number & 1)
                by_stub.general[number] = (unsigned long)(memory + 128 + number);
            if (cases[index].indexes >> number & 1)
                by_stub.general[number] = number % 4;
        }
        by_trap = by_stub;
        memcpy(memory, start, sizeof start), call_with(&by_stub, cases[index].stub);
        memcpy(after_stub, memory, sizeof start);
        memcpy(memory, start, sizeof start), call_with(&by_trap, cases[index].trap);
        for (int number = 0; number < 16; number++) {
            if (cases[index].free >> number & 1)
                by_trap.general[number] = by_stub.general[number];
            if (cases[index].free >> (16 + number) & 1)
                memcpy(by_trap.vector[number], by_stub.vector[number], 16);
        }
        if (memcmp(&by_stub, &by_trap, sizeof by_stub) || memcmp(memory, after_stub, sizeof start))
            return printf("case %d differs\n", index), 1;
    }
    printf("%d cases agree\n", count);
}
