/* The library's constructor calls this program before the program's own constructors run. */
#include "check.h"

void in_library(void);

static int calls;

void in_program(void) {
    USE();
    calls++;
}

int main(void) {
    signal(SIGILL, SIG_DFL);
    in_library();
    in_program();
    printf("%d\n", calls);
}
