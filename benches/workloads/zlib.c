/* Compresses, expands and checksums three kinds of data. The argument is the size of each, in KB. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "zlib.h"

static unsigned next(void) {
  static unsigned state = 2463534242u;
  state ^= state << 13;
  state ^= state >> 17;
  return state ^= state << 5;
}

/* Words from a vocabulary, of which a few are common. */
static void make_text(unsigned char *data, size_t size) {
  static char words[4096][12];
  for (int word = 0; word < 4096; word++)
    for (int letter = 0, length = 2 + next() % 9; letter < length; letter++)
      words[word][letter] = "eeetttaaooiinnsshrdlcumwfgypbvk"[next() % 31];
  for (size_t at = 0; at < size;) {
    unsigned among = 1u << (3 + next() % 10);
    for (const char *letter = words[next() % among]; *letter && at < size;) data[at++] = *letter++;
    if (at < size) data[at++] = next() % 12 ? ' ' : '\n';
  }
}

/* Records of 16 bytes, with a counter and fields that change slowly. */
static void make_records(unsigned char *data, size_t size) {
  for (size_t at = 0; at < size; at++)
    data[at] = at % 16 < 2 ? at >> (4 + at % 16 * 8) : at < 16 || next() % 10 == 0 ? next() % 32 : data[at - 16];
}

/* A noisy signal, which hardly repeats. */
static void make_signal(unsigned char *data, size_t size) {
  for (size_t at = 0, level = 0; at < size; at++) data[at] = level += next() % 9 - 4;
}

int main(int argc, char **argv) {
  void (*makers[])(unsigned char *, size_t) = {make_text, make_records, make_signal};
  size_t size = 1024 * (size_t)(argc > 1 ? atoi(argv[1]) : 100);
  unsigned char *data = malloc(size), *packed = malloc(compressBound(size)), *back = malloc(size);
  for (int kind = 0; kind < 3; kind++) {
    makers[kind](data, size);
    for (int level = 1; level <= 7; level += 2) {
      uLongf packed_size = compressBound(size), back_size = size;
      if (compress2(packed, &packed_size, data, size, level) != Z_OK) return 1;
      for (int pass = 0; pass < 3; pass++)
        if (uncompress(back, &back_size, packed, packed_size) != Z_OK || memcmp(data, back, size)) return 2;
      printf("%d level %d: %lu bytes, %08lx %08lx\n", kind, level, packed_size,
             crc32(0, back, size), adler32(1, packed, packed_size));
    }
  }
}
