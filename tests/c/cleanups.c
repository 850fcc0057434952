// Jumps that leave many `cleanup` variables share their code.
#include <stdio.h>

static void show(int *value) { printf("%d ", *value); }
#define KEEP(n) int v##n __attribute__((cleanup(show))) = n
struct two { long a; double b; };

static struct two wander(int way) {
    KEEP(1);
    for (int round = 0; round < 2; round++) {
        KEEP(2); KEEP(3);
        if (way == 0) return (struct two){v2, v3};
    again:;
        char array[way + 1];
        KEEP(4); KEEP(5); KEEP(6); KEEP(7);
        array[way] = way;
        switch (array[way]) {
        case 1: break;
        case 2: { KEEP(8); continue; }
        case 3: { KEEP(9); way = 6; goto again; }
        case 4: goto out;
        case 5: return (struct two){v7, ({ KEEP(10); if (round) goto out; 0.5; })};
        case 6: { KEEP(11); KEEP(12); KEEP(13); KEEP(14); KEEP(15); goto near; }
        default: return (struct two){way, v4};
        }
        if (round) break;
    near:
        printf("near ");
    }
out:
    return (struct two){-1, way};
}

int main(void) {
    for (int way = 0; way < 8; way++) {
        struct two result = wander(way);
        printf("= %ld %g\n", result.a, result.b);
    }
}
