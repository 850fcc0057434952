// Every form of initialiser, for a static variable and for a local one.
#include <stdio.h>
#include <string.h>
#include <wchar.h>

static void dump(const void *start, size_t size) {
    printf("%zu ", size);
    for (size_t i = 0; i < size; i++) printf("%02x", ((const unsigned char *)start)[i]);
    puts("");
}

// The types have no padding, so that their bytes can be compared.
#define BOTH(declaration, ...) do { \
    { static declaration = __VA_ARGS__; dump(&x, sizeof x); } \
    { declaration = __VA_ARGS__; dump(&x, sizeof x); } \
} while (0)

struct pair { int a, b; };
struct nest { struct pair p[2]; char s[4]; int z; };
union choice { int whole; char bytes[4]; struct { short low, high; }; };
struct bits { unsigned a : 3, b : 9, c : 20; };
struct flexible { int count; short items[]; };

int numbers[10] = {1, 2, 3};
int *inside = &numbers[2] + 1, *before = numbers + 5 - 4;
const char *names[] = {"one", "two" + 1, &"three"[2], 0};
struct pair *literal = &(struct pair){5, 6}, copied = (struct pair){7, 8};
int *list = (int[]){9, 10, 11};
short from_literal[] = (short[]){12, 13};
long address = (long)&numbers[1], distance = &numbers[7] - &numbers[2];
int (*function)(const char *) = puts;
const int seven = 7;
int derived = seven * 2 + "abc"[1], exists = !!numbers, length = strlen("four");
struct flexible tail = {3, {4, 5, 6}};
struct node { struct node *next; } ring[2] = {{&ring[1]}, {ring}};
int tentative[];
int counter;

int main(void) {
    BOTH(int x, {3});
    BOTH(int x[], {1, [5] = 2, 3, [1] = 4});
    BOTH(int x[2][3], {1, 2, 3, 4});
    BOTH(int x[][2], {{1}, 2, 3, 4, [0][1] = 9});
    BOTH(int x[40], {[1 ... 30] = 7, [4] = 0, [10 ... 12] = 1});
    BOTH(short x[3][3], {[0 ... 1][1 ... 2] = 5});
    BOTH(char x[], "text\0\x41\101\n" "more");
    BOTH(char x[4], "full");
    BOTH(char x[200], {"short"});
    BOTH(unsigned char x[][4], {"ab", {"c"}, {1, 2}, "def"});
    BOTH(wchar_t x[], L"é" "€");
    BOTH(unsigned short x[], u"a\U0001F600");
    BOTH(char x[], u8"\u00e9");
    BOTH(struct pair x, {});
    BOTH(struct pair x, {b: 1});
    BOTH(struct pair x[], {[0 ... 2] = {1, 2}, [1].b = 3, 4, 5});
    BOTH(struct nest x, {1, 2, 3, 4, "ab", 5});
    BOTH(struct nest x, {.p[1].a = 1, 2, 'a', 'b', .p[0] = {3}});
    BOTH(struct nest x, {.p = {{1, 2}, {3, 4}}, .s = "abc", .p = {{5}}, .s[1] = 'x'});
    BOTH(union choice x, {-1});
    BOTH(union choice x, {.whole = -1, .bytes[1] = 1, .bytes[2] = 2});
    BOTH(union choice x[], {1, 2, {.high = 3}, [0].low = 4});
    BOTH(struct bits x[], {{1, 2, 3}, {.c = -1, .a = 7, .a = 2}, [2 ... 3].b = 5});

    printf("%d %d %s %s %d %d %d\n", *inside, *before, names[1], names[2], literal->b, copied.a, list[2]);
    printf("%d %ld %d %d %d %d\n", *(int *)address, distance, derived, exists, length, tail.items[2]);
    dump(from_literal, sizeof from_literal);
    function(ring[0].next->next == ring ? "ring" : "broken");
    struct pair p = {1, 2};
    struct nest mixed[3] = {p, 3, counter + 4, "x", 5, [2].p[1] = p, [1].z = tentative[0] + 6};
    dump(mixed, sizeof mixed);
    int once[50] = {[0 ... 40] = ++counter, 9};
    dump(once, sizeof once);
    for (int i = 0; i < 2; i++) {
        int fresh[30] = {i}, *temporary = (int[3]){1};
        printf("%d %d %d\n", fresh[0], fresh[29]++, temporary[2]++);
    }
    return 0;
}
