#include <stdio.h>

typedef int lanes __attribute__((vector_size(16)));
int words[4] = {11, 22, 33, 44};
volatile int one = 1;

int main(void) {
    int a = 1000 * one, b = 77 * one, c = -5 * one;
    __builtin_x86_accumulate(a);
    __builtin_x86_clear_acc();
    __builtin_x86_accumulate(b);
    __builtin_x86_store_if(&words[1], c, one);
    __builtin_x86_store_if(0, c, !one);
    printf("%d %llx %d %d %x %g %d %d %lld %d %d %d\n", __builtin_x86_module(b, a), __builtin_x86_mix3(a, b, c),
           __builtin_x86_shift_add(a, b, 3), __builtin_x86_load_word((long long)words, 2 * one),
           __builtin_x86_add_loaded(b, &words[one + 2]), __builtin_x86_scale(a, 0.5, c), __builtin_x86_pick4(a, b, c, 9),
           __builtin_x86_bit_field(a, 24, 28), __builtin_x86_read_acc(), __builtin_x86_gray(b),
           __builtin_x86_sum_lanes((lanes){a, b, c, 1}), words[1]);
    return 0;
}
