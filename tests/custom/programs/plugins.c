/* Loads two libraries and unloads them out of order, twice. It has no custom instruction itself. */
#include "check.h"
#include <dlfcn.h>

static void caught(int signal) { _exit(42); }

static void call(void *library) {
    CHECK(library);
    ((void (*)(void))dlsym(library, "in_library"))();
}

int main(void) {
    signal(SIGILL, caught);
    for (int round = 0; round < 2; round++) {
        void *one = dlopen("./libone.so", RTLD_NOW), *two = dlopen("./libtwo.so", RTLD_NOW);
        call(one);
        call(two);
        dlclose(one);
        call(two);
        dlclose(two);
    }
    puts("done");
    fflush(stdout);
    __builtin_trap();
}
