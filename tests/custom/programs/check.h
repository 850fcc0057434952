#define _GNU_SOURCE
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Runs max_qb once, on values that the compiler cannot know. */
#define USE()                                                         \
    do {                                                              \
        volatile int a = 0x01FF7F80, b = 0x02008001;                  \
        if (__builtin_x86_max_qb(a, b) != 0x02FF8080) _exit(3);       \
    } while (0)

#define CHECK(condition)                                              \
    do {                                                              \
        if (!(condition)) printf("line %d\n", __LINE__), exit(4);     \
    } while (0)
