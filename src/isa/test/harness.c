/* The end of the program that `tdcc isa test` runs. It has its own names for the C library's
   functions, so that it agrees with whatever the user's file has declared or defined. */
int tdcc_open(const char *, int, ...) __asm__("open");
char *tdcc_map(long, unsigned long, int, int, int, long) __asm__("mmap");
unsigned tdcc_alarm(unsigned) __asm__("alarm");

int main(int tdcc_argc, char **tdcc_argv) {
    enum { tdcc_read_write = 3, tdcc_shared = 1, tdcc_private_anonymous = 0x22 };
    unsigned long tdcc_length = tdcc_header + (unsigned long)tdcc_count * tdcc_size;
    char *tdcc_file = tdcc_map(0, tdcc_length, tdcc_read_write, tdcc_shared, tdcc_open(tdcc_argv[tdcc_argc - 1], 2), 0);
    char *tdcc_block = tdcc_map(tdcc_address, tdcc_bytes, tdcc_read_write, tdcc_private_anonymous, -1, 0);
    char *tdcc_initial = tdcc_file + tdcc_header - tdcc_bytes;
    volatile unsigned *tdcc_done = (unsigned *)tdcc_file;
    if (tdcc_file == (char *)-1 || tdcc_block != (char *)tdcc_address) return 1;
    __builtin_memcpy(tdcc_block, tdcc_initial, tdcc_bytes);
    for (tdcc_done[1] = 1; *tdcc_done < tdcc_count; ++*tdcc_done) {
        char *tdcc_row = tdcc_file + tdcc_header + (unsigned long)*tdcc_done * tdcc_size;
        unsigned *tdcc_list = (unsigned *)(tdcc_row + tdcc_changes), tdcc_listed = 0, tdcc_at;
        if (*tdcc_done % 1000 == 0) tdcc_alarm(tdcc_seconds);
        tdcc_call(tdcc_row);
        for (tdcc_at = 0; tdcc_has_stores && tdcc_at < tdcc_bytes; tdcc_at++) {
            if (tdcc_block[tdcc_at] == tdcc_initial[tdcc_at]) continue;
            if (tdcc_listed < tdcc_most_changes)
                tdcc_list[tdcc_listed++] = (tdcc_at + 1) << 8 | (unsigned char)tdcc_block[tdcc_at];
            tdcc_block[tdcc_at] = tdcc_initial[tdcc_at];
        }
    }
    return 0;
}
