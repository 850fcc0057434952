// flags: -std=c23
#include <stdarg.h>
#include "check.h"

constexpr int COUNT = 1'0 / 2;
constexpr struct point { int x, y; } ORIGIN = {3, 4};
static_assert(COUNT == 5 && ORIGIN.y == 4);
struct point { int x, y; };
struct list { struct list *next; struct { int a; }; };
struct list { struct list *next; struct { int a; }; };
enum small : unsigned char;
enum small : unsigned char { LOW, HIGH = 255 };
enum flag : bool { OFF, ON };
auto ratio = 1.5f;
alignas(64) thread_local int slot;

#define BOX(type) struct box_##type { type value; }
static int unbox(BOX(int) box, int) { return box.value; }

static int sum(...) {
    va_list list;
    va_start(list);
    int first = va_arg(list, int);
    return first + va_arg(list, int);
}

static int closed;
static void close_one(int *) { closed++; }
static unsigned _BitInt(100) twice(unsigned _BitInt(100) x, _BitInt(3) y) { return x * 2uwb + y; }
[[nodiscard, gnu::noinline]] static int *counter() { return &(static int){0}; }

constexpr struct { float f; unsigned char c; double d; } exact = {0.5, 255L, 1LL << 60};

enum { AGAIN = COUNT, ROW = ORIGIN.y };
static_assert(COUNT);
#if !(1wb && -1wb < 0 && -1uwb > 0 && u8'\377' == 255 && u'\xffff' - 65536 > 0 && 'ab' == 0x6162)
#error
#endif
union flexible { int words[]; char bytes[]; };

static int named_constants(int n) {
    constexpr int wide = 16;
    struct { alignas(wide) char c; unsigned bits : COUNT; } fields[] = {[COUNT] = {0, -1}};
    if (n)
        [[maybe_unused]] one: [[maybe_unused]] two: n += AGAIN - 1;
    for (static_assert(wide); false;) {}
    switch (n) {
    case COUNT: return fields[n].bits + sizeof fields + ROW + sizeof(union flexible);
    }
    return 0;
}

int main(int argc, char **) {
    constexpr int local = COUNT + 1;
    static char sized[local];
    const auto text = u8"a";
    typeof_unqual(text) other = nullptr;
    int cleared[argc + 3] = {};
    CHECK(sizeof sized == 6 && HAS_TYPE(ratio, float) && !other && other == nullptr && cleared[3] == 0);
    CHECK(HAS_TYPE(true, bool) && HAS_TYPE(u8'a', unsigned char) && !HAS_TYPE(nullptr, void *) && alignof(long) == 8);
    CHECK(sizeof HIGH == 1 && HAS_TYPE(HIGH, enum small) && (enum flag)(argc + 1) == ON && 0b1'01 == 5);
    CHECK(unbox((BOX(int)){7}, 0) == 7 && sum(1, 2) == 3 && counter() == counter());
    { [[gnu::cleanup(close_one)]] int a = 0; label: [[gnu::cleanup(close_one)]] int b = 0; end: }
    for ([[gnu::cleanup(close_one)]] int i = 0; i < 1; i++) {}
    CHECK(closed == 3 && named_constants(argc) == 31 + 96 + 4);

    unsigned _BitInt(4) nibble = 15;
    _BitInt(7) narrow = 63 + argc;
    CHECK(nibble + 1uwb == 0 && nibble + 1 == 16 && narrow == -64 && sizeof(-narrow) == 1 && ++nibble == 0);
    CHECK(twice(-argc, -1) == 0xffffffffffffffffffffffffduwb && sizeof(3wb) == 1 && alignof(_BitInt(65)) == 8);
    unsigned _BitInt(128) widest;
    CHECK(__builtin_sub_overflow(argc, 2, &widest) && !__builtin_mul_overflow(-1ul * argc, -1ul * argc, &widest));
    CHECK((_BitInt(9))(argc * 300.5) + 0 != 1000 && !(unsigned _BitInt(33))(0x200000000 * argc));
}
