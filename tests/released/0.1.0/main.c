/* Prints what `mix` gives, and `other_mix` if the program has it. */
#include <signal.h>
#include <stdio.h>

unsigned long mix(unsigned, unsigned);
__attribute__((weak)) unsigned long other_mix(unsigned, unsigned);

static void greet(int signal) { puts("caught"); }

int main(int argc, char **argv) {
    signal(SIGILL, greet);
    printf("%016lx\n", mix(argc, 0xDEADBEEF));
    if (other_mix)
        printf("%016lx\n", other_mix(argc, 0xDEADBEEF));
    raise(SIGILL);
}
