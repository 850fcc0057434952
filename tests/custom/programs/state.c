/* Shows what the runtime did to the process: whether SIGILL is caught, and code left writable. */
#include "check.h"

int main(void) {
    char line[512];
    unsigned long caught;
    USE();
    FILE *status = fopen("/proc/self/status", "r"), *maps = fopen("/proc/self/maps", "r");
    while (fgets(line, sizeof line, status))
        if (sscanf(line, "SigCgt: %lx", &caught) == 1)
            puts(caught >> (SIGILL - 1) & 1 ? "trapping" : "native");
    while (fgets(line, sizeof line, maps))
        CHECK(!strstr(line, " rwx"));
}
