// A packed record of one long double returns on the x87 stack, but as an argument it is only
// aligned to 8. `va_arg` and the caller must agree on that.
#include <stdarg.h>
#include <stdio.h>

struct __attribute__((packed)) box { long double value; };

static struct box last(int count, ...) {
    va_list list;
    va_start(list, count);
    while (count--) va_arg(list, long);
    struct box box = va_arg(list, struct box);
    va_end(list);
    return box;
}

int main(void) {
    printf("%Lg\n", last(6, 1L, 2L, 3L, 4L, 5L, 6L, (struct box){2.5}).value);
    return 0;
}
