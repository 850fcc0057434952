/* The "lighten" blend of two RGBA images: max_qb does a whole pixel at once. */
#include <stdio.h>
#include <string.h>

enum { WIDTH = 64, HEIGHT = 48, PIXELS = WIDTH * HEIGHT };

static unsigned gradient[PIXELS], rings[PIXELS], blended[PIXELS];
static unsigned char expected[4 * PIXELS];

static unsigned rgba(unsigned red, unsigned green, unsigned blue, unsigned alpha) {
    return (red & 255) | (green & 255) << 8 | (blue & 255) << 16 | alpha << 24;
}

static void lighten(unsigned *out, const unsigned *a, const unsigned *b, int pixels) {
    for (int i = 0; i < pixels; i++)
        out[i] = __builtin_x86_max_qb(a[i], b[i]);
}

static void lighten_bytes(unsigned char *out, const unsigned char *a, const unsigned char *b, int bytes) {
    for (int i = 0; i < bytes; i++)
        out[i] = a[i] > b[i] ? a[i] : b[i];
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            int distance = (x - 32) * (x - 32) + (y - 24) * (y - 24);
            gradient[y * WIDTH + x] = rgba(4 * x, 5 * y, 128, 255 - x);
            rings[y * WIDTH + x] = rgba(distance, distance / 2, 255 - distance, 5 * y);
        }
    }
    lighten(blended, gradient, rings, PIXELS);
    lighten_bytes(expected, (unsigned char *)gradient, (unsigned char *)rings, 4 * PIXELS);
    if (memcmp(blended, expected, sizeof expected) != 0) {
        puts("max_qb and the byte loop differ");
        return 1;
    }
    printf("%d pixels agree; the middle one is %08x\n", PIXELS, blended[PIXELS / 2 + WIDTH / 2]);
    return 0;
}
