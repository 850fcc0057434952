#include "check.h"

__attribute__((weak)) void in_program(void);

__attribute__((constructor)) static void loaded(void) {
    USE();
    if (in_program)
        in_program();
}

void in_library(void) { USE(); }
