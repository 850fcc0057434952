#include <stdio.h>
#include <stdlib.h>

int main(void) {
    int a = 2;
    int b = 6;
    int result = __builtin_x86_max_qb(a, b);
    printf("%d\n", result);
}
