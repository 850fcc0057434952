// flags: -fexceptions -pthread
#include <pthread.h>
#include "check.h"

static int twice(int x) { return 2 * x; }
static int (*choose(void))(int) { return twice; }
int chosen(int) __attribute__((ifunc("choose")));

void first(void) {}
__attribute__((aligned(4096))) void on_a_page(void) {}
void late(void) {}
void late(void) __attribute__((aligned(512)));
__attribute__((copy(on_a_page))) void like_it(void) {}
__attribute__((target("avx2"), optimize("O3", "no-stack-protector"))) int faster(int x) { return x; }

static char trail[8];
static void note(char *letter) { trail[strlen(trail)] = *letter; }
static void leave(char *letter) { note(letter), pthread_exit(0); }
#define ON_EXIT(function, name) char name __attribute__((cleanup(function))) = #name[0]

static void inner(int size) {
    ON_EXIT(note, c);
    char array[size];
    ON_EXIT(leave, b);
    ON_EXIT(note, a);
}

static void *thread(void *unused) {
    ON_EXIT(note, e);
    { ON_EXIT(note, d); inner(strlen(trail) + 1); }
    ON_EXIT(note, z);
    return unused;
}

int main(void) {
    void (*volatile functions[])(void) = {on_a_page, like_it, late};
    CHECK((long)functions[0] % 4096 == 0 && (long)functions[1] % 4096 == 0 && (long)functions[2] % 512 == 0);
    int (*volatile pointer)(int) = chosen;
    CHECK(chosen(4) == 8 && pointer(faster(5)) == 10 && pointer == chosen);
    pthread_t handle;
    pthread_create(&handle, 0, thread, 0);
    pthread_join(handle, 0);
    CHECK(!strcmp(trail, "abcde"));
}
